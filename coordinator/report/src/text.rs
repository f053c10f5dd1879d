//! The study in a terminal.

use groundswell_study::Study;

/// The feature-set table and the skipped parts. Every line ends in a newline.
pub fn text(study: &Study) -> String {
    let mut lines = vec!["Features    AUC  95% interval  Precision  Recall      F  Best F".to_owned()];
    for (name, set) in &study.feature_sets {
        lines.push(format!(
            "{name:<8}  {:.3}   {:.3}–{:.3}      {:.3}   {:.3}  {:.3}   {:.3}",
            set.auc,
            set.auc_interval.low,
            set.auc_interval.high,
            set.precision,
            set.recall,
            set.f_measure,
            set.best_f_measure
        ));
    }
    lines.extend(study.skipped.iter().map(|skipped| format!("Skipped {}: {}", skipped.part, skipped.reason)));
    lines.join("\n") + "\n"
}
