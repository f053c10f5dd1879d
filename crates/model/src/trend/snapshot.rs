//! All that a trend model is told of one hashtag at one time.

use groundswell_cascade::{LatestPost, Slot, Tracker};
use groundswell_core::Micros;
use groundswell_features::{Platform, TREND_FEATURES, trend_column};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// The graph is asked about the authors of this many of the latest counted posts.
const LATEST_POSTS: usize = 200;

/// Where the paces at H, H/4 and H/16 are among the inputs, each as (1 + pace) / (1 + target).
pub(super) const PACES_TO_TARGET: [usize; 3] =
    [trend_column("pace_to_target"), trend_column("pace_4_to_target"), trend_column("pace_16_to_target")];

/// Its serialised form is part of the format of a checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub time: Micros,
    /// Its UTF-8 bytes, without `#`.
    pub hashtag: Box<[u8]>,
    pub slot: Slot,
    pub reached_at: Micros,
    pub recent: u32,
    /// The counted posts of the horizon before the last.
    pub before: f32,
    pub usual: f64,
    pub target: u64,
    /// The values of [`TREND_FEATURES`], and then any from the graph.
    pub inputs: Vec<f32>,
    /// The posts that the graph has yet to be asked about.
    pub unasked: Vec<LatestPost>,
    /// The counted posts of the next horizon, once that has passed.
    pub outcome: u32,
}

impl Snapshot {
    /// Some active hashtags at the tracker's present.
    pub fn of_all(tracker: &Tracker, slots: &[Slot], platform: &Platform, with_graph: bool) -> Vec<Self> {
        let latest_posts = tracker.latest_posts(slots, if with_graph { LATEST_POSTS } else { 0 });
        slots
            .iter()
            .zip(latest_posts)
            .map(|(&slot, latest)| Self::of(tracker, slot, platform, latest))
            .collect()
    }

    fn of(tracker: &Tracker, slot: Slot, platform: &Platform, unasked: Vec<LatestPost>) -> Self {
        let (moment, reached_at) = tracker.moment(slot, platform);
        Self {
            time: tracker.now().unwrap_or(0),
            hashtag: tracker.name(slot).into(),
            slot,
            reached_at,
            recent: tracker.recent(slot),
            before: moment.before() as f32,
            usual: moment.usual,
            target: moment.target,
            inputs: TREND_FEATURES.iter().map(|feature| (feature.value)(&moment) as f32).collect(),
            unasked,
            outcome: 0,
        }
    }

    /// Whether it is below half of its target, where a forecast is news.
    pub fn is_early(&self) -> bool {
        2 * u64::from(self.recent) < self.target
    }

    pub fn took_off(&self) -> bool {
        u64::from(self.outcome) >= self.target
    }

    pub fn has_graph_inputs(&self) -> bool {
        self.inputs.len() > TREND_FEATURES.len()
    }

    /// The logarithm of its pace at H/16 against its target: the best ranking that needs no training.
    pub fn pace(&self) -> f32 {
        self.inputs[PACES_TO_TARGET[2]].ln()
    }

    /// A number that depends on the hashtag alone.
    pub fn hashtag_hash(&self) -> u64 {
        xxh3_64(&self.hashtag)
    }
}
