//! The one list of a trend forecast's inputs from posts: each one's name, theme and value.
//!
//! Trees go only by the order of values, so these are plain ratios and not logarithms.

use super::moment::Moment;
use Theme::{
    Adopters, Anniversary, Cycle, Distance, History, Mentions, OtherHashtags, Pace, Platform, Regulars,
    Reposts,
};

/// One input of a trend model.
pub struct TrendFeature {
    /// Its name.
    pub name: &'static str,
    /// What it tells of.
    pub theme: Theme,
    /// Its value.
    pub value: fn(&Moment) -> f64,
}

/// What several inputs tell of together. A forecast's drivers name each theme once at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    /// Whether it is speeding up.
    Pace,
    /// How far it is from its target.
    Distance,
    /// Its own past.
    History,
    /// What it did a day and a week ago.
    Cycle,
    /// What it did a year ago.
    Anniversary,
    /// How busy the platform is, and is about to be.
    Platform,
    /// Its share of reposts.
    Reposts,
    /// Its share of posts that mention someone.
    Mentions,
    /// How many hashtags its posts have.
    OtherHashtags,
    /// Its adopters' record.
    Adopters,
    /// How often its adopters post.
    Regulars,
    /// Its adopters' followers.
    Audience,
    /// The follows among its adopters.
    Ties,
    /// Where its adopters are.
    Geography,
}

/// The order is part of the formats of trend models and checkpoints.
#[rustfmt::skip]
pub const TREND_FEATURES: [TrendFeature; 44] = [
    feature(Distance, "recent", |it| it.recent()),
    feature(Distance, "target", |it| it.target as f64),
    feature(Distance, "share_of_target", |it| it.against_target(it.recent())),
    feature(Pace, "pace", |it| it.against_recent(it.pace(1.0))),
    feature(Pace, "pace_4", |it| it.against_recent(it.pace(1.0 / 4.0))),
    feature(Pace, "pace_16", |it| it.against_recent(it.pace(1.0 / 16.0))),
    feature(Pace, "pace_64", |it| it.against_recent(it.pace(1.0 / 64.0))),
    feature(Pace, "pace_to_target", |it| it.against_target(it.pace(1.0))),
    feature(Pace, "pace_4_to_target", |it| it.against_target(it.pace(1.0 / 4.0))),
    feature(Pace, "pace_16_to_target", |it| it.against_target(it.pace(1.0 / 16.0))),
    feature(Pace, "since_last_post", |it| it.horizons_since(it.activity.last_post)),
    feature(History, "pace_over_4", |it| it.against_recent(it.pace(4.0))),
    feature(History, "pace_over_16", |it| it.against_recent(it.pace(16.0))),
    feature(History, "before", |it| it.against_recent(it.before())),
    feature(History, "before_that", |it| it.against_recent(it.posts_from(3 * it.horizon()))),
    feature(History, "usual", |it| it.against_recent(it.usual)),
    feature(History, "peak", |it| it.against_recent(it.activity.peak.into())),
    feature(History, "total", |it| it.against_recent(it.activity.timeline.total() as f64)),
    // Capped, or these would tell the date.
    feature(History, "age", |it| it.horizons_since(it.activity.first_post).min(20.0)),
    feature(History, "active_for", |it| it.horizons_since(it.active_since).min(20.0)),
    feature(Cycle, "next_a_day_ago", |it| it.against_recent(it.cycle_posts(0)[0])),
    feature(Cycle, "last_a_day_ago", |it| it.against_recent(it.cycle_posts(0)[1])),
    feature(Cycle, "next_a_week_ago", |it| it.against_recent(it.cycle_posts(1)[0])),
    feature(Cycle, "last_a_week_ago", |it| it.against_recent(it.cycle_posts(1)[1])),
    feature(Anniversary, "peak_a_year_ago", |it| it.peak_a_year_ago() / it.target as f64),
    feature(Platform, "platform_pace_over_4", |it| it.platform.paces[1]),
    feature(Platform, "platform_pace_4", |it| it.platform.paces[3]),
    feature(Platform, "platform_pace_16", |it| it.platform.paces[4]),
    feature(Platform, "platform_growth_a_day_ago", |it| it.platform.cycle_growth[0]),
    feature(Platform, "platform_growth_a_week_ago", |it| it.platform.cycle_growth[1]),
    feature(Platform, "day_cosine", |it| it.platform.clock[0][0]),
    feature(Platform, "day_sine", |it| it.platform.clock[0][1]),
    feature(Platform, "week_cosine", |it| it.platform.clock[1][0]),
    feature(Platform, "week_sine", |it| it.platform.clock[1][1]),
    feature(Reposts, "reposts", |it| it.mean(0, |post| post.repost)),
    feature(Mentions, "mentions", |it| it.mean(0, |post| post.mention)),
    feature(OtherHashtags, "hashtags_in_a_post", |it| it.mean(0, |post| post.hashtags)),
    feature(Adopters, "adopters_growth", |it| it.mean(0, |post| post.author_growth)),
    feature(Adopters, "adopters_growth_4", |it| it.mean(1, |post| post.author_growth)),
    feature(Adopters, "adopters_gains", |it| it.mean(0, |post| post.author_gains)),
    feature(Adopters, "adopters_gains_4", |it| it.mean(1, |post| post.author_gains)),
    feature(Regulars, "adopters_activity", |it| it.mean(0, |post| post.author_activity[0])),
    feature(Regulars, "adopters_recent_activity", |it| it.mean(0, |post| post.author_activity[1])),
    feature(Regulars, "adopters_pause", |it| it.mean(0, |post| post.author_activity[2])),
];

/// Where a feature is in [`TREND_FEATURES`]. In a constant, a wrong name fails the build.
pub const fn trend_column(name: &str) -> usize {
    let mut column = 0;
    while !TREND_FEATURES[column].name.eq_ignore_ascii_case(name) {
        column += 1;
    }
    column
}

const fn feature(theme: Theme, name: &'static str, value: fn(&Moment) -> f64) -> TrendFeature {
    TrendFeature { name, theme, value }
}
