//! The study in a terminal.

use groundswell_core::length_in_words;
use groundswell_model::Backtest;
use groundswell_study::{Study, Validation};

use crate::numbers::{count, counted, duration, listed, percent, range, score};
use crate::sections::{Ranking, rankings};
use crate::{added_groups, caveats, verdict};

/// The backtest, the feature-set table, the verdict with its caveats, and the skipped parts. Every line ends in a newline.
pub fn text(study: &Study) -> String {
    let skipped =
        study.skipped.iter().map(|skipped| format!("Skipped {}: {}.\n", skipped.part, skipped.reason));
    let forward = study.backtest.as_ref().map(backtest).unwrap_or_default();
    let blocks = [forward, feature_sets(study), conclusion(study), skipped.collect()];
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<String>>().join("\n")
}

fn conclusion(study: &Study) -> String {
    let verdict = study.backtest.as_ref().map(|backtest| {
        let why = caveats::too_few_take_offs(backtest).map(|why| format!(" Forward in time, {why}."));
        format!("Do the first posts tell? {}{}\n", verdict::of(study), why.unwrap_or_default())
    });
    let caveats =
        caveats::all(study).into_iter().map(|caveat| format!("{}. {}\n", caveat.topic, caveat.text));
    verdict.into_iter().chain(caveats).collect()
}

fn feature_sets(study: &Study) -> String {
    let hashtags = format!("{}, {} of them viral", counted(study.rows, "hashtag"), count(study.viral));
    if study.feature_sets.is_empty() {
        return format!("Studied {hashtags}.\n");
    }
    let Validation { folds, repeats, .. } = study.protocol;
    let repeated = if repeats > 1 { format!(", done {repeats} times,") } else { String::new() };
    let mut text = format!("The paper's forest, in {folds}-fold cross-validation{repeated} on {hashtags}:\n");
    text += "  Features      AUC  95% interval  Precision  Recall      F  Best F\n";
    for (name, set) in &study.feature_sets {
        let [auc, precision, recall, f, best_f] =
            [set.auc, set.precision, set.recall, set.f_measure, set.best_f_measure].map(score);
        let interval = range(set.auc_interval);
        text += &format!("  {name:<10}{auc:>7}{interval:>14}{precision:>11}{recall:>8}{f:>7}{best_f:>8}\n");
    }
    if !study.user_columns.is_empty() {
        let names = Vec::from_iter(study.user_columns.iter().map(|name| format!("{name:?}")));
        text += &format!("U is what you added: {}.\n", listed(&names));
    }
    let gains = ['K', 'U'].into_iter().flat_map(|letter| added_groups::gains(study, letter));
    text.extend(gains.map(|line| line + "\n"));
    text
}

fn backtest(backtest: &Backtest) -> String {
    let mut text = format!(
        "Forward in time, on {}, of which {} reached {} within {}:\n",
        counted(backtest.rows, "hashtag"),
        count(backtest.positives),
        counted(backtest.viral_at, "post"),
        length_in_words(backtest.horizon_micros)
    );
    let top = format!("Top {} right", backtest.top);
    text += &format!("  Ranking           AUC  95% interval{top:>13}  Median warning\n");
    for Ranking { name, skill, .. } in rankings(backtest) {
        let (auc, interval, right) =
            (score(skill.auc), range(skill.interval), percent(skill.precision_at_top));
        let warning = skill.lead.as_ref().map_or("none".into(), |lead| duration(lead.median_seconds));
        text += &format!("  {name:<14}{auc:>7}{interval:>14}{right:>13}{warning:>16}\n");
    }
    text += &format!("  {:<14}{:>7}{:>14}\n", "Random", score(backtest.chance), range(backtest.luck));
    text += "AUC is the area under the precision-recall curve.\n";
    if backtest.chance < backtest.luck.low {
        text +=
            "Random's AUC is the share that took off. With so few take-offs, random rankings score more.\n";
    }
    text
}
