//! The rankings that a backtest compares, and what is said of them on the page and in the terminal alike.

use groundswell_model::{AlertRecord, DEFAULT_ALERT_AT, TrendBacktest, TrendSkills};

/// Below this many early take-offs, skills differ by luck as much as by merit.
pub const FEW_TAKE_OFFS: usize = 50;
pub const NO_BACKTEST: &str = "There is no backtest: no stretch of the posts had both enough before it to learn \
                               from and three early take-offs to find.";

/// Each ranking's name, colour and skill, the model first.
pub fn rankings(skill: &TrendSkills) -> Vec<(&'static str, &'static str, f64)> {
    let paces = ["Pace over H", "Pace over H/4", "Pace over H/16"].into_iter().zip(skill.paces);
    [("Trend model", "red", skill.model)]
        .into_iter()
        .chain(skill.posts_alone.map(|skill| ("…without the graph", "amber", skill)))
        .chain(paces.map(|(name, skill)| (name, "blue", skill)))
        .chain([("Mastodon’s rule", "teal", skill.mastodon), ("Random", "grey", skill.chance)])
        .collect()
}

/// What the graph did for the skill, if there was one.
pub fn graph_effect(skill: &TrendSkills) -> Option<String> {
    let gain = 100.0 * (skill.model / skill.posts_alone? - 1.0);
    Some(format!(
        "The graph {} the skill by {:.0}%.",
        if gain < 0.0 { "lowered" } else { "raised" },
        gain.abs()
    ))
}

/// The alerts that `watch` would have raised by default.
pub fn default_alerts(backtest: &TrendBacktest) -> Option<&AlertRecord> {
    backtest.alerts.iter().find(|record| record.alert_at == DEFAULT_ALERT_AT)
}

/// The early take-offs that the skill rests on.
pub fn take_offs(backtest: &TrendBacktest) -> usize {
    backtest.steps.iter().map(|step| step.early_take_offs).sum()
}
