//! The stage that ranks the hashtags of some files.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use comfy_table::CellAlignment;
use groundswell_core::{Error, IoContext, Micros, Result, SECOND};
use groundswell_model::{AnyModel, Live, LiveOptions, Prediction, PredictionsFile, Purpose};
use groundswell_proto::STATE_FILE;
use groundswell_proto::v1::PredictSpec;

use super::forecasting::Forecasting;
use super::options;
use super::stored::read_model;
use crate::stages::words::{count, line};
use crate::stages::{Context, require};

/// How many hashtags the terminal shows.
const SHOWN: usize = 10;
/// The most times that history.csv may have.
const MOST_STEPS: Micros = 1_000_000;

/// history.csv, while the posts are counted.
struct History {
    file: PredictionsFile,
    step: Micros,
    /// The next multiple of the step to be written.
    next: Option<Micros>,
}

pub(crate) fn check(spec: &PredictSpec) -> Result<()> {
    let forecast = spec.forecast.clone().unwrap_or_default();
    step(spec.every)?;
    options::parse(&forecast, Purpose::Ranking).and(require(&forecast.posts, "posts"))
}

pub(crate) fn run(context: &Context, PredictSpec { forecast, all, every }: &PredictSpec) -> Result<String> {
    let spec = forecast.clone().unwrap_or_default();
    let model = read_model(context, &spec)?;
    let is_trend = !matches!(model, Some(AnyModel::Virality(_)));
    let live_options = LiveOptions { ranks_all: *all, ..options::parse(&spec, Purpose::Ranking)? };
    let mut forecasting = Forecasting::open(context, &spec, model.as_ref(), live_options)?;
    let posts = forecasting.read(&spec.posts)?;
    let start_history = |step| History::start(&context.out, step, posts.span, is_trend);
    let mut history = step(*every)?.map(start_history).transpose()?;

    // The state then keeps the posts uncounted, so that a later run can choose better settings from more of them.
    let leaves_settings_open = !forecasting.choose_settings(&posts)? && spec.keep_state;
    match &mut history {
        _ if leaves_settings_open => forecasting.enqueue(&posts, |_| Ok(()))?,
        Some(history) => forecasting.enqueue(&posts, |live| history.count_ready(live))?,
        None => forecasting.play(&posts, |_| Ok(()))?,
    }
    if spec.keep_state {
        save(&mut forecasting.live, &context.out.join(STATE_FILE))?;
    }
    match &mut history {
        Some(history) => history.count_ready(&mut forecasting.live)?,
        None => forecasting.live.advance(None)?,
    }
    forecasting.live.finish(None)?;
    forecasting.check_authors(!spec.state.is_empty())?;

    let live = &mut forecasting.live;
    let now = live.now().unwrap_or(0);
    history.map(|mut history| history.write_before(now + 1, live)).transpose()?;
    let ranking = live.ranking(now)?;
    PredictionsFile::create(&context.out.join("predictions.csv"), false, is_trend)?.add(None, &ranking)?;
    let ranked = line("Ranked", &live.describe_ranking(ranking.len()));
    let shown = table(&ranking[..ranking.len().min(SHOWN)], is_trend);
    Ok([forecasting.summary(), forecasting.description().concat(), ranked, shown].concat())
}

fn step(every: Option<prost_types::Duration>) -> Result<Option<Micros>> {
    options::micros(every, "--every", SECOND)
}

impl History {
    fn start(out: &Path, step: Micros, (first, last): (Micros, Micros), is_trend: bool) -> Result<Self> {
        if (last - first) / step > MOST_STEPS {
            let most = count(MOST_STEPS);
            return Err(Error::BadInput(format!(
                "the posts span over {most} times --every; give a longer one"
            )));
        }
        Ok(Self {
            file: PredictionsFile::create(&out.join("history.csv"), true, is_trend)?,
            step,
            next: None,
        })
    }

    /// Counts the posts that are ready, and stops at each multiple of the step among them.
    fn count_ready(&mut self, live: &mut Live) -> Result<()> {
        for post in std::mem::take(&mut live.feed.intake.ready) {
            // An earlier run has written the multiples up to its last post.
            let first =
                || (live.now().unwrap_or(post.time - 1).div_euclid(self.step) + 1).saturating_mul(self.step);
            if *self.next.get_or_insert_with(first) < post.time {
                self.write_before(post.time, live)?;
            }
            live.feed.intake.ready.push_back(post);
        }
        live.advance(None)
    }

    fn write_before(&mut self, end: Micros, live: &mut Live) -> Result<()> {
        live.advance(None)?;
        while let Some(time) = self.next.filter(|&time| time < end) {
            self.file.add(Some(time), &live.ranking(time)?)?;
            self.next = Some(time.saturating_add(self.step));
        }
        Ok(())
    }
}

fn save(live: &mut Live, path: &Path) -> Result<()> {
    // The next run may bring a newer graph.
    live.ask_graph_now()?;
    let (mut file, mut saving) = (File::create(path).at(path)?, live.begin_saving());
    while let Some(part) = live.save_more(&mut saving) {
        file.write_all(&part).at(path)?;
    }
    Ok(())
}

fn table(ranking: &[Prediction], is_trend: bool) -> String {
    if ranking.is_empty() {
        return String::new();
    }
    let row = |Prediction { hashtag, probability, expected, posts, drivers, trend, .. }: &Prediction| {
        // No forecast is certain, whatever rounding makes of it.
        let chance = probability.map_or("-".into(), |it| format!("{:.1}%", (100.0 * it).min(99.9)));
        let sizes = expected.map(|sizes| sizes.map(count));
        let sizes =
            sizes.map_or(["-".into(), "-".into()], |[low, median, high]| [median, format!("{low}–{high}")]);
        let trend = trend.map(|trend| [count(trend.usual_posts.round() as u64), count(trend.target)]);
        let leading = [hashtag.replace(char::is_control, "\u{fffd}"), chance, count(*posts)];
        Vec::from_iter(
            leading.into_iter().chain(trend.into_iter().flatten()).chain(sizes).chain([drivers.clone()]),
        )
    };
    let heading: &[&str] = match is_trend {
        true => &["Hashtag", "Chance", "Recent", "Usual", "Target", "Expected", "80% within", "Why"],
        false => &["Hashtag", "Chance", "Posts", "Expected", "80% within", "As of its nth post"],
    };
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING).add_row(heading).add_rows(ranking.iter().map(row));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    let numbers = table.column_iter_mut().skip(1).take(heading.len() - 2);
    numbers.for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    format!("\n{}\n", table.trim_fmt())
}
