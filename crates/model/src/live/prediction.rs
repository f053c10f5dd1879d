//! A hashtag's forecast, as an alert and as a row of predictions.csv or history.csv.

use std::fs::File;
use std::path::{Path, PathBuf};

use groundswell_core::{IoContext, Micros, Result, rfc3339};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const COLUMNS: [&str; 8] = [
    "hashtag",
    "probability",
    "expected_posts",
    "expected_low",
    "expected_high",
    "posts",
    "reached_at",
    "drivers",
];
const TREND_COLUMNS: [&str; 2] = ["usual_posts", "target"];

/// What a model makes of a hashtag. docs/forecasting.md says what each field means for each kind of model.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The hashtag, with its `#`.
    pub hashtag: String,
    /// The chance that it takes off, unless there is too little history to tell.
    pub probability: Option<f64>,
    /// Likewise the low end, the median and the high end of its posts.
    pub expected: Option<[u64; 3]>,
    /// Its posts so far, or in the last horizon.
    pub posts: u64,
    /// When it last reached n.
    pub reached_at: Micros,
    /// The reasons, in words.
    pub drivers: String,
    /// What only a trend forecast has.
    pub trend: Option<TrendColumns>,
}

/// The part of a prediction that only a trend forecast has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrendColumns {
    /// When the forecast holds.
    pub time: Micros,
    /// The hashtag's posts in a usual horizon.
    pub usual_posts: f64,
    /// The posts that it needs in the next horizon to take off.
    pub target: u64,
    /// Its pace against the target, which ranks it where there is no probability.
    pub pace: f64,
}

impl Prediction {
    /// A name that is the same whenever this alert is raised again.
    pub fn id(&self) -> String {
        let time = self.trend.map_or(self.reached_at, |trend| trend.time);
        format!("{:016x}", xxh3_64_with_seed(self.hashtag.as_bytes(), time as u64))
    }

    /// What a ranking goes by.
    pub(super) fn score(&self) -> f64 {
        self.probability.or(self.trend.map(|trend| trend.pace)).unwrap_or(0.0)
    }
}

/// A CSV file of predictions that is being written.
pub struct PredictionsFile {
    out: csv::Writer<File>,
    path: PathBuf,
}

impl PredictionsFile {
    /// Creates the file, and writes a header that has a time first if it `is_history`.
    pub fn create(path: &Path, is_history: bool, is_trend: bool) -> Result<Self> {
        let mut out = csv::Writer::from_writer(File::create(path).at(path)?);
        let trend_columns = TREND_COLUMNS.into_iter().filter(|_| is_trend);
        let header = is_history.then_some("time").into_iter().chain(COLUMNS).chain(trend_columns);
        out.write_record(header).map_err(Into::into).at(path)?;
        Ok(Self { out, path: path.into() })
    }

    /// Adds a ranking, which in a history has a time.
    pub fn add(&mut self, time: Option<Micros>, ranking: &[Prediction]) -> Result<()> {
        let time = time.map(rfc3339);
        let mut write = || {
            for Prediction { hashtag, probability, expected, posts, reached_at, drivers, trend } in ranking {
                let [low, median, high] = expected.map_or([None; 3], |sizes| sizes.map(Some));
                let row = (hashtag, probability, median, low, high, posts, rfc3339(*reached_at), drivers);
                let trend = trend.map(|trend| (trend.usual_posts, trend.target));
                self.out.serialize((time.as_slice(), row, trend.as_slice()))?;
            }
            self.out.flush()
        };
        write().at(&self.path)
    }
}
