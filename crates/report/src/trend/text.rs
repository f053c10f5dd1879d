//! A trend model's backtest in a terminal.

use groundswell_model::TrendTraining;

use super::rankings::{NO_BACKTEST, default_alerts, graph_effect, rankings, take_offs};
use crate::chart::standalone::Bar;
use crate::numbers::{count, counted, percent, score};

/// What a trend model learned from, and how it fared. Every line ends in a newline.
pub fn trend_text(training: &TrendTraining) -> String {
    let mut text = format!("Trained a trend model on {}.\n", counted(training.moments, "moment"));
    let Some(backtest) = &training.backtest else { return text + NO_BACKTEST + "\n" };
    let early: usize = backtest.steps.iter().map(|step| step.early).sum();
    text += &format!(
        "Forward in time, on {}, of which {} took off:\n",
        counted(early, "early moment"),
        count(take_offs(backtest))
    );
    text += "  Ranking              Skill\n";
    for Bar { name, value: skill, .. } in rankings(&backtest.skill) {
        text += &format!("  {name:<19}{:>7}\n", score(skill));
    }
    text.extend(graph_effect(&backtest.skill).map(|effect| effect + "\n"));
    text += &format!(
        "The error in expected posts is {}, against {} for no change. The 80% interval held {} of outcomes.\n",
        score(backtest.error.model),
        score(backtest.error.no_change),
        percent(backtest.coverage)
    );
    text.extend(default_alerts(backtest).map(|record| {
        let (alerts, wrong) = (counted(record.alerts, "alert"), count(record.false_alerts));
        format!(
            "A threshold of {} would have raised {alerts}, {wrong} of them false.\n",
            percent(record.alert_at)
        )
    }));
    text
}
