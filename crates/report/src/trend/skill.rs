//! A trend model's skill beside that of the baselines, overall and at each step of its backtest.

use groundswell_core::{length_in_words, rfc3339};
use groundswell_model::{TrendBacktest, TrendTraining};
use maud::{Markup, html};

use super::rankings::{graph_effect, rankings};
use crate::chart::{bar, standalone};
use crate::export::Exports;
use crate::numbers::{count, counted, date, percent};
use crate::table::Table;

/// Defines "active" and "takes off".
pub fn terms(training: &TrendTraining) -> Markup {
    let settings = training.settings;
    html! {
        "A hashtag is active when " (counted(settings.predict_at, "author")) " used it in the last horizon, H, of "
        (length_in_words(settings.horizon)) ". It takes off if in the next it reaches its target: "
        (counted(settings.viral_at, "author")) ", or three times its usual number if that is more."
    }
}

pub fn body(training: &TrendTraining, backtest: &TrendBacktest, exports: &mut Exports) -> Markup {
    html! {
        p {
            (terms(training)) " The posts give " (counted(training.moments, "moment")) ", one for each active hashtag "
            "every H/8. In " (count(training.early)) " it was early, below half of its target, and "
            (count(training.early_take_offs)) " of those took off."
            @if training.share_of_hashtags < 1.0 { " These are from a random " (percent(training.share_of_hashtags)) " of the hashtags." }
        }
        div.pair { (skills(backtest, exports)) (steps(backtest, exports)) }
    }
}

fn skills(backtest: &TrendBacktest, exports: &mut Exports) -> Markup {
    const TITLE: &str = "Skill at picking early take-offs";
    let rankings = rankings(&backtest.skill);
    let best = rankings.iter().map(|ranking| ranking.value).fold(f64::MIN_POSITIVE, f64::max);
    let cells = Vec::from_iter(rankings.iter().map(|ranking| bar(ranking.style, ranking.value / best, None)));
    let note = html! {
        "The area under the precision-recall curve of the early moments, as the mean over the steps. "
        (graph_effect(&backtest.skill).unwrap_or_default())
        (exports.svg_link("trend-skill", standalone::bars(TITLE, "Area under the precision-recall curve", &rankings, None)))
    };
    let table = Table::of("trend-skill", TITLE, rankings)
        .text("ranking", "Ranking", |ranking| ranking.name.clone())
        .score("skill", "Skill", |ranking| ranking.value);
    exports.table_with_bars(&table.finish(), &cells, note)
}

fn steps(backtest: &TrendBacktest, exports: &mut Exports) -> Markup {
    let table = Table::of("trend-steps", "Skill at each step", &backtest.steps)
        .text("trained_at", "", |step| rfc3339(step.cut_micros))
        .text("", "Trained on", |step| date(step.cut_micros))
        .count("early_moments", "", |step| step.early)
        .count("took_off", "", |step| step.early_take_offs)
        .text("", "Took off", |step| format!("{}/{}", count(step.early_take_offs), count(step.early)))
        .score("model", "Model", |step| step.skill.model)
        .score("best_pace", "Best pace", |step| step.skill.best_pace());
    let note = "At each step a model learned from the outcomes known by then, and forecast the moments up to the next.";
    exports.table(&table.finish(), note)
}
