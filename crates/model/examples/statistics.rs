//! Reads cases as JSON on standard input and prints their statistics, for benches/evaluate_check.py.

use groundswell_model::{
    average_precision, best_cut, information_gain, precision_recall_curve, quantile_bins, spearman,
};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Case {
    values: Vec<f64>,
    sizes: Vec<f64>,
    labels: Vec<bool>,
    bins: usize,
    negative_weight: f64,
}

fn statistics(Case { values, sizes, labels, bins, negative_weight }: Case) -> Value {
    let curve = precision_recall_curve(&values, &labels);
    json!({
        "average precision": average_precision(&values, &labels),
        "precision": curve.iter().map(|cut| cut.precision).collect::<Vec<_>>(),
        "recall": curve.iter().map(|cut| cut.recall).collect::<Vec<_>>(),
        "best weighted F": best_cut(&values, &labels, negative_weight).map(|cut| cut.f_measure()),
        "Spearman": spearman(&values, &sizes),
        "information gain": information_gain(&quantile_bins(&values, bins), &labels),
    })
}

fn main() -> serde_json::Result<()> {
    let cases: Vec<Case> = serde_json::from_reader(std::io::stdin().lock())?;
    println!("{}", cases.into_iter().map(statistics).collect::<Value>());
    Ok(())
}
