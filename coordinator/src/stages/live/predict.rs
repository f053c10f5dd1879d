//! The stage that ranks the hashtags of some files.

use std::fs::File;

use groundswell_core::{Error, IoContext, Result};
use groundswell_forecast::length_in_words;
use groundswell_live::{Alert, write_predictions};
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
    let live = &forecasting.live;
    live.check_geography()?;
    // A day's few newcomers are no reason to stop a count that has been going well.
    if live.knows_no_author() && spec.state.is_empty() {
        return Err(Error::BadInput(words::no_known_author("the")));
    }

    let ranking = live.ranking(*all);
    write_predictions(&ranking, &context.out.join("predictions.csv"))?;
    if spec.keep_state {
        let path = context.out.join(STATE_FILE);
        File::create(&path).and_then(|file| live.save(file)).at(&path)?;
    }

    let settings = model.settings()?;
    let (n, m) = (count(settings.predict_at.into()), count(settings.viral_at));
    let horizon = length_in_words(settings.horizon_micros);
    let which = if *all { String::new() } else { format!(" in the last {horizon} and are still below {m}") };
    Ok([
        forecasting.summary(),
        line("Model", &format!("n {n}, M {m}, horizon {horizon}: {}", model.question())),
        line("Ranked", &format!("{} that reached {n} posts{which}", count(ranking.len() as u64))),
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
    let header =
        ["Hashtag", "Chance", "Posts", "Expected", "80% within", "As of its nth post"].map(String::from);
    let rows: Vec<[String; 6]> = std::iter::once(header).chain(ranking.iter().map(row)).collect();
    let [a, b, c, d, e] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let lines = rows.iter().map(|[hashtag, chance, posts, expected, within, drivers]| {
        format!("{hashtag:<a$}  {chance:>b$}  {posts:>c$}  {expected:>d$}  {within:>e$}  {drivers}\n")
    });
    format!("\n{}", lines.collect::<String>())
}
