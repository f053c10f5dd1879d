//! The rankings that a backtest compares, and the sentences that the page and the terminal share.

use groundswell_model::{AlertRecord, DEFAULT_ALERT_AT, TrendBacktest, TrendSkills};

use crate::chart::standalone::Bar;

/// Below this many early take-offs, differences in skill are mostly noise.
pub const MIN_TAKE_OFFS: usize = 50;
pub const NO_BACKTEST: &str = "There is no backtest: no stretch of the posts had both enough before it to learn \
                               from and three early take-offs to find.";

/// Each ranking's name, colour and skill, the model first.
pub fn rankings(skill: &TrendSkills) -> Vec<Bar<'static>> {
    let paces = ["Pace over H", "Pace over H/4", "Pace over H/16"].into_iter().zip(skill.paces);
    [("Trend model", "red", skill.model)]
        .into_iter()
        .chain(skill.posts_alone.map(|skill| ("…without the graph", "amber", skill)))
        .chain(paces.map(|(name, skill)| (name, "blue", skill)))
        .chain([("Mastodon’s rule", "teal", skill.mastodon), ("Random", "grey", skill.chance)])
        .map(|(name, style, value)| Bar { name: name.into(), style, value })
        .collect()
}

/// What the graph did for the skill, if there was one.
pub fn graph_effect(skill: &TrendSkills) -> Option<String> {
    let gain = 100.0 * (skill.model / skill.posts_alone? - 1.0);
    Some(match gain.round() {
        1.0.. => format!("The graph raised the skill by {gain:.0}%."),
        ..=-1.0 => format!("The graph lowered the skill by {:.0}%.", -gain),
        _ => "The graph changed the skill by less than 1%.".into(),
    })
}

/// The alerts that `watch` would have raised by default.
pub fn default_alerts(backtest: &TrendBacktest) -> Option<&AlertRecord> {
    backtest.alerts.iter().find(|record| record.alert_at == DEFAULT_ALERT_AT)
}

/// The early take-offs that the skill rests on.
pub fn take_offs(backtest: &TrendBacktest) -> usize {
    backtest.steps.iter().map(|step| step.early_take_offs).sum()
}
