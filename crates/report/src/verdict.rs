//! The study's answer, which rests on the backtest alone: random folds let a forest learn from the future.

use groundswell_model::{Backtest, Skill};
use groundswell_study::{Part, Study};

use crate::caveats::too_few_take_offs;

/// A ranking whose AUC is less than this many times that of chance tells only a little.
const MIN_CLEAR_LIFT: f64 = 1.5;

const CANNOT_TELL: &str = "The data cannot tell.";

/// Whether a hashtag's first posts tell that it will take off.
pub fn of(study: &Study) -> &'static str {
    match &study.backtest {
        Some(backtest) => forward_in_time(backtest),
        None if study.skipped.iter().any(|skipped| skipped.part == Part::Backtest) => CANNOT_TELL,
        None => "A verdict needs the backtest, which was not run.",
    }
}

pub fn beats_luck(skill: &Skill, backtest: &Backtest) -> bool {
    skill.auc > backtest.luck.high
}

fn forward_in_time(backtest: &Backtest) -> &'static str {
    let Backtest { forecaster, pace, paper, .. } = backtest;
    // The best of three rankings would be biased upwards, so the forest counts only if it is clearly the best.
    let paper_leads = backtest.gain_over_paper.high < 0.0 && paper.auc > pace.auc;
    let best = if paper_leads {
        paper
    } else if pace.auc > forecaster.auc {
        pace
    } else {
        forecaster
    };
    if too_few_take_offs(backtest).is_some() {
        CANNOT_TELL
    } else if !beats_luck(best, backtest) {
        "Not clearly. Forward in time, luck might do as well."
    } else if best.auc < MIN_CLEAR_LIFT * backtest.chance {
        "Only a little."
    } else if paper_leads || backtest.gain_over_pace.low > 0.0 {
        "Yes, and they tell more than their pace alone."
    } else {
        "Yes, but their pace alone tells about as much."
    }
}
