//! The reasons for a trend forecast, in words.
//!
//! Each theme has one measure, and so one phrase at most. The phrase states a fact about the hashtag, and is given
//! only if the theme moved the score the way that this fact would lead a reader to expect.

use groundswell_features::{FEATURES, TREND_FEATURES, Theme, trend_column};
use serde::{Deserialize, Serialize};

use super::graph_inputs::GRAPH_INPUTS;
use super::sample::Weighted;
use super::snapshot::Snapshot;
use crate::statistics::quantile;
use crate::wording::{MAX_DRIVERS, raised_and_lowered};

/// A theme that moved the log-odds by less than this is not named.
const SMALLEST_EFFECT: f32 = 0.15;
/// Typical values are taken from about this many moments.
const SAMPLED: usize = 500;

struct Reason {
    theme: Theme,
    /// The input that says whether the theme is low or high.
    measure: usize,
    /// It is low below the first and high above the second. By default, the quartiles in training.
    bounds: Option<[f32; 2]>,
    /// For a low value and for a high one: the words if it lowered the score, and if it raised it. Empty words are
    /// for what would make no sense as a reason.
    phrases: [[&'static str; 2]; 2],
}

#[rustfmt::skip]
const REASONS: [Reason; 14] = [
    within([0.6, 1.3], rising(Theme::Pace, trend_column("pace_16"), "having slowed down", "a fast pace of late")),
    within([0.4, 0.7], rising(Theme::Distance, trend_column("share_of_target"), "the distance to its target", "its recent size")),
    Reason { theme: Theme::History, measure: trend_column("usual"), bounds: Some([0.33, 0.7]), phrases: [
        ["a rise that may not last", "being far above its usual level"],
        ["being no busier than usual", "a steady following"],
    ] },
    within([0.0, 1.2], rising(Theme::Cycle, trend_column("next_a_week_ago"), "", "more posts at this time last week")),
    within([0.0, 0.5], rising(Theme::Anniversary, trend_column("peak_a_year_ago"), "", "a peak at this time last year")),
    within([0.8, 1.25], rising(Theme::Platform, trend_column("platform_growth_a_week_ago"),
        "a quiet time ahead on the platform", "a busy time ahead on the platform")),
    either_way(Theme::Reposts, trend_column("reposts"), "few reposts", "many reposts"),
    either_way(Theme::Mentions, trend_column("mentions"), "few mentions", "many mentions"),
    either_way(Theme::OtherHashtags, trend_column("hashtags_in_a_post"), "use on its own", "use beside other hashtags"),
    rising(Theme::Adopters, trend_column("adopters_growth"),
        "adopters whose hashtags tend to fade", "adopters whose hashtags tend to grow"),
    either_way(Theme::Regulars, trend_column("adopters_activity"), "adopters who seldom post", "adopters who post often"),
    rising(Theme::Audience, graph_column("recent_log_followers"), "adopters with few followers", "well-followed adopters"),
    either_way(Theme::Ties, graph_column("density"), "few follows among its adopters", "close-knit adopters"),
    either_way(Theme::Geography, graph_column("adoption_entropy"), "keeping to few regions", "a spread over regions"),
];

/// A theme of which more is better.
const fn rising(theme: Theme, measure: usize, low: &'static str, high: &'static str) -> Reason {
    Reason { theme, measure, bounds: None, phrases: [[low, ""], ["", high]] }
}

/// A theme whose effect depends on the platform.
const fn either_way(theme: Theme, measure: usize, low: &'static str, high: &'static str) -> Reason {
    Reason { theme, measure, bounds: None, phrases: [[low; 2], [high; 2]] }
}

const fn within(bounds: [f32; 2], reason: Reason) -> Reason {
    Reason { bounds: Some(bounds), ..reason }
}

const fn graph_column(name: &str) -> usize {
    let mut index = 0;
    while !FEATURES[GRAPH_INPUTS[index].1].name.eq_ignore_ascii_case(name) {
        index += 1;
    }
    TREND_FEATURES.len() + index
}

/// Each input's lower and upper quartile in training. Part of the format of a trend model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Typical(Vec<[f32; 2]>);

impl Typical {
    pub fn of(rows: &[Weighted], inputs: usize) -> Self {
        let quartiles = |input: usize| {
            let sample = rows.iter().step_by(rows.len().div_ceil(SAMPLED));
            let mut values = Vec::from_iter(sample.map(|row| f64::from(row.moment.inputs[input])));
            values.sort_unstable_by(f64::total_cmp);
            [0.25, 0.75].map(|share| quantile(&values, share) as f32)
        };
        Self((0..inputs).map(quartiles).collect())
    }

    pub fn inputs(&self) -> usize {
        self.0.len()
    }
}

/// The reasons for a ranking by pace alone.
pub(crate) fn pace_drivers(snapshot: &Snapshot) -> String {
    drivers(snapshot, &[], None)
}

/// `effects` are how far the trees moved the score for each input. Pace's own part is added here.
pub(super) fn drivers(snapshot: &Snapshot, effects: &[f32], typical: Option<&Typical>) -> String {
    let themes =
        TREND_FEATURES.iter().map(|feature| feature.theme).chain(GRAPH_INPUTS.iter().map(|input| input.0));
    let mut of_themes = [0.0; REASONS.len()];
    themes.zip(effects).for_each(|(theme, effect)| of_themes[theme as usize] += effect);

    let cause = |reason: &Reason| {
        let value = *snapshot.inputs.get(reason.measure)?;
        let [low, high] = reason.bounds.or_else(|| typical?.0.get(reason.measure).copied())?;
        let is_high = (value < low || value > high).then_some(value > high)?;
        let by_pace = match reason.theme {
            Theme::Pace | Theme::Distance => (value / (low * high).sqrt()).ln(),
            _ => 0.0,
        };
        let effect: f32 = of_themes[reason.theme as usize] + by_pace;
        let phrase = reason.phrases[usize::from(is_high)][usize::from(effect > 0.0)];
        (!phrase.is_empty() && effect.abs() >= SMALLEST_EFFECT).then_some((phrase, effect.into()))
    };
    let mut causes: Vec<(&str, f64)> = REASONS.iter().filter_map(cause).collect();
    causes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    causes.truncate(MAX_DRIVERS);
    raised_and_lowered(&causes)
}
