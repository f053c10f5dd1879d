//! What the data cannot show, in the same words on the page and in the terminal.

use groundswell_model::{Backtest, ForecastBand, miscalibrated};
use groundswell_study::{Estimate, GraphCoverage, Study};

use crate::added_groups;
use crate::numbers::{count, counted, duration, listed, percent, share};

/// With fewer hashtags of either outcome than this, one or two of them decide an AUC.
const MIN_ROWS_PER_OUTCOME: usize = 20;

/// A hashtag that takes longer than this to reach M is long-lived rather than viral in the usual sense.
const LONG_LIVED_SECONDS: f64 = 30.0 * 86_400.0;

pub struct Caveat {
    pub topic: &'static str,
    pub text: String,
}

/// Those that apply, the most serious first.
pub fn all(study: &Study) -> Vec<Caveat> {
    let leaks = study.leaks.iter().map(|leak| ("A likely leak", Some(added_groups::leak(leak))));
    let others = [
        (
            "Too few hashtags",
            too_few_rows(study).map(|why| format!("The figures are mostly luck, since {why}.")),
        ),
        ("The graph is too sparse", sparse_graph(study).map(|graph| graph_coverage(study, graph))),
        ("Calibration failed", study.backtest.as_ref().and_then(calibration)),
        ("“Viral” means long-lived here", long_lived(study)),
        ("One account’s work", single_accounts(study)),
        ("Empty cells", empty_cells(study)),
    ];
    leaks.chain(others).filter_map(|(topic, text)| Some(Caveat { topic, text: text? })).collect()
}

/// Why a backtest can support no verdict, if so.
pub fn too_few_take_offs(backtest: &Backtest) -> Option<String> {
    too_few(backtest.positives, backtest.rows, ["took off", "did not take off"])
}

/// Why random folds can support no verdict, if so.
pub fn too_few_rows(study: &Study) -> Option<String> {
    too_few(study.viral, study.rows, ["went viral", "did not go viral"])
}

fn too_few(positives: usize, rows: usize, [did, did_not]: [&str; 2]) -> Option<String> {
    let (scarcer, outcome) =
        if positives <= rows - positives { (positives, did) } else { (rows - positives, did_not) };
    (scarcer < MIN_ROWS_PER_OUTCOME).then(|| {
        format!(
            "only {scarcer} of {} {outcome}, and a verdict needs {MIN_ROWS_PER_OUTCOME}",
            counted(rows, "hashtag")
        )
    })
}

/// Why a gain from the graph's features is inconclusive, if it is. A sparse graph can hide a gain but cannot cause one.
pub fn graph_gain_inconclusive(study: &Study, gain: Estimate) -> Option<String> {
    let may_be_hidden = gain.interval.low <= 0.0 && sparse_graph(study).is_some();
    too_few_rows(study).or(may_be_hidden.then(|| "the graph covers too few adopters".into()))
}

/// The graph's coverage, if it is too little to judge groups N and C by.
pub fn sparse_graph(study: &Study) -> Option<GraphCoverage> {
    study.diagnostics.graph.filter(|graph| graph.is_too_sparse)
}

fn graph_coverage(study: &Study, graph: GraphCoverage) -> String {
    let posts = study.summary.as_ref().map(|summary| &summary.posts);
    let missing = posts.filter(|posts| posts.authors_missing_from_graph > 0).map(|posts| {
        format!(
            "It lacks {} of {}. ",
            count(posts.authors_missing_from_graph),
            counted(posts.authors, "author")
        )
    });
    format!(
        "{}{} of the hashtags have a follow among their adopters, and {} of adopters follow an earlier one. So the \
         data cannot tell whether the network and conductance features would help with a fuller graph.",
        missing.unwrap_or_default(),
        percent(share(graph.rows_with_edges, study.rows)),
        percent(graph.exposed_share)
    )
}

/// How the forecaster's calibration failed, if it did.
pub fn calibration(backtest: &Backtest) -> Option<String> {
    let bins = backtest.calibration.iter();
    failed_calibration(bins.map(|bin| ForecastBand {
        cases: bin.rows as f64,
        forecast: bin.forecast,
        observed: bin.observed,
    }))
}

/// How the calibration of any model failed, if it did.
pub fn failed_calibration(bands: impl Iterator<Item = ForecastBand>) -> Option<String> {
    let band = miscalibrated(&Vec::from_iter(bands))?;
    Some(format!(
        "Forecasts that averaged {} came true {} of the time. Use the probabilities to rank hashtags, and not as odds.",
        percent(band.forecast),
        percent(band.observed)
    ))
}

fn long_lived(study: &Study) -> Option<String> {
    let seconds =
        study.diagnostics.median_seconds_to_viral.filter(|&seconds| seconds > LONG_LIVED_SECONDS)?;
    Some(format!(
        "The median viral hashtag took {} from its first post to count as one. So the random folds measure which \
         hashtags last, more than which ones surge.",
        duration(seconds)
    ))
}

fn single_accounts(study: &Study) -> Option<String> {
    let (rows, viral) = (study.diagnostics.single_account_rows, study.diagnostics.single_account_viral);
    (rows > 0).then(|| {
        format!(
            "For {} ({}), {} of them viral, one account wrote every post that the features see. Their adopters \
             column in features.csv is 1, and you may delete those rows.",
            counted(rows, "hashtag"),
            percent(share(rows, study.rows)),
            count(viral)
        )
    })
}

fn empty_cells(study: &Study) -> Option<String> {
    let names = Vec::from_iter(
        study.diagnostics.user_columns_with_empty_cells.iter().map(|name| format!("{name:?}")),
    );
    (!names.is_empty()).then(|| {
        format!(
            "The empty cells of {} count as 0. If that is not what they mean, fill them in.",
            listed(&names)
        )
    })
}
