//! The study in a terminal.

use groundswell_core::length_in_words;
use groundswell_model::Backtest;
use groundswell_study::Study;

use crate::added_groups;
use crate::numbers::{count, counted, duration, listed, percent, range, score};

/// The feature-set table, the backtest and the skipped parts. Every line ends in a newline.
pub fn text(study: &Study) -> String {
    let skipped =
        study.skipped.iter().map(|skipped| format!("Skipped {}: {}.\n", skipped.part, skipped.reason));
    let blocks =
        [feature_sets(study), study.backtest.as_ref().map(backtest).unwrap_or_default(), skipped.collect()];
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<String>>().join("\n")
}

fn feature_sets(study: &Study) -> String {
    let hashtags = format!("{}, {} of them viral", counted(study.rows, "hashtag"), count(study.viral));
    if study.feature_sets.is_empty() {
        return format!("Studied {hashtags}.\n");
    }
    let mut text =
        format!("The paper's forest, in {}-fold cross-validation on {hashtags}:\n", study.protocol.folds);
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
    text.extend(gains.chain(study.leaks.iter().map(added_groups::leak)).map(|line| line + "\n"));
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
    let methods = [
        ("Forecaster", &backtest.forecaster),
        ("Recent pace", &backtest.pace),
        ("Paper's forest", &backtest.paper),
    ];
    for (name, skill) in methods {
        let (auc, interval, right) =
            (score(skill.auc), range(skill.interval), percent(skill.precision_at_top));
        let warning = skill.lead.as_ref().map_or("none".into(), |lead| duration(lead.median_seconds));
        text += &format!("  {name:<14}{auc:>7}{interval:>14}{right:>13}{warning:>16}\n");
    }
    text + &format!("  {:<14}{:>7}\n", "Random", score(backtest.chance))
}
