//! The stage that ranks the hashtags of some files.

use std::fs::File;
use std::io::Write;

use comfy_table::CellAlignment;
use groundswell_core::{Error, IoContext, Result, length_in_words};
use groundswell_model::{Alert, write_predictions};
use groundswell_proto::STATE_FILE;
use groundswell_proto::v1::PredictSpec;

use super::{Forecasting, read_model};
use crate::stages::words::{self, count, line};
use crate::stages::{Context, require};

/// How many hashtags the terminal shows.
const SHOWN: usize = 10;

pub(crate) fn check(spec: &PredictSpec) -> Result<()> {
    let forecast = spec.forecast.clone().unwrap_or_default();
    super::check(&forecast).and(require(&forecast.posts, "posts")).and(require(&forecast.model, "model"))
}

pub(crate) fn run(context: &Context, PredictSpec { forecast, all }: &PredictSpec) -> Result<String> {
    let spec = forecast.clone().unwrap_or_default();
    let model = read_model(context, &spec)?;
    let mut forecasting = Forecasting::open(context, &spec, &model, true)?;
    forecasting.play(&spec.posts)?;
    let (summary, live) = (forecasting.summary(), &mut forecasting.live);
    live.check_geography()?;
    // A day's few newcomers are no reason to stop a count that has been going well.
    if live.knows_no_author() && spec.state.is_empty() || live.is_of_other_users() {
        return Err(Error::BadInput(words::no_known_author("the")));
    }

    let ranking = live.ranking(*all);
    write_predictions(&ranking, &context.out.join("predictions.csv"))?;
    if spec.keep_state {
        let path = context.out.join(STATE_FILE);
        let (mut file, mut saving) = (File::create(&path).at(&path)?, live.begin_saving());
        while let Some(part) = live.save_more(&mut saving) {
            file.write_all(&part).at(&path)?;
        }
    }

    let settings = model.settings()?;
    let (n, m) = (count(settings.predict_at), count(settings.viral_at));
    let horizon = length_in_words(settings.horizon_micros);
    let which = match live.now().filter(|_| !all) {
        Some(now) => format!(" in the {horizon} up to {}, and are still below {m}", words::time(now)),
        None => String::new(),
    };
    Ok([
        summary,
        line("Model", &format!("n {n}, M {m}, horizon {horizon}: {}", model.question())),
        line("Ranked", &format!("{} that reached {n} posts{which}", count(ranking.len() as u64))),
        forecasting.stray_dates,
        live.doubts().iter().map(|doubt| line("Warning", doubt)).collect(),
        table(&ranking[..ranking.len().min(SHOWN)]),
    ]
    .concat())
}

fn table(ranking: &[Alert]) -> String {
    if ranking.is_empty() {
        return String::new();
    }
    let row = |Alert { hashtag, posts, forecast, .. }: &Alert| {
        [
            hashtag.replace(char::is_control, "\u{fffd}"),
            format!("{:.1}%", 100.0 * forecast.probability),
            count(*posts),
            count(forecast.expected_posts),
            format!("{}–{}", count(forecast.expected_low), count(forecast.expected_high)),
            forecast.drivers.clone(),
        ]
    };
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING);
    table.add_row(["Hashtag", "Chance", "Posts", "Expected", "80% within", "As of its nth post"]);
    table.add_rows(ranking.iter().map(row));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table
        .column_iter_mut()
        .skip(1)
        .take(4)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    format!("\n{}\n", table.trim_fmt())
}
