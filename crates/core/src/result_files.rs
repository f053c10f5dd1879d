//! How to tell a result that Groundswell wrote from another file of the same name.
//!
//! A result is known by how it begins. That takes no record beside the files, so it holds for the results
//! of every release, in a folder or a bucket, and after they have been copied.

/// How many of a file's first bytes it takes to recognise it. The header of features.csv fits well within them.
pub const HEAD_BYTES: usize = 4096;

/// Each result's path, and how its text begins. A new result needs a line here, or no rerun could replace it.
/// White space is ignored, and `%` stands for any text.
const SIGNATURES: &[(&str, &str)] = &[
    ("features.csv", "hashtag,posts,viral,adopters,"),
    ("summary.json", r#"{"format_version":%,"rows_fingerprint":"#),
    ("series.bin", "GSW-SERS"),
    ("metrics.json", r#"{"format_version":"#),
    ("report.html", "<!DOCTYPEhtml>%<title>Groundswell"),
    ("model.gsm", "GSWMODEL"),
    ("predictions.csv", "hashtag,probability,expected_posts,expected_low,expected_high,"),
    ("history.csv", "time,hashtag,probability"),
    ("explain.html", "<!DOCTYPEhtml>%<title>Groundswell"),
    ("spread.csv", "hashtag,posts,adopters,reposts,viral,first_post,"),
    ("adopters.csv", "hashtag,adopter,user,handle,adopted_at,"),
    ("adopters.graphml", "<?xml%<!--WrittenbyGroundswell-->"),
    ("curves.csv", "hashtag,post,time,adopters,conductance"),
    ("conductance.csv", "hashtag,post,conductance,viral_lower,"),
    ("geographies.csv", "hashtag,geography,adopters,posts,reached_at,"),
    ("state.gsc", "GSWSTATE"),
    ("out-of-fold.csv", "hashtag,viral,repeat,fold,"),
    ("figures/%.svg", "<svg%<desc>DrawnbyGroundswell</desc>"),
    ("tables/%.tex", "%WrittenbyGroundswell."),
    ("tables/backtest.csv", "ranking,auc,auc_low,auc_high,chance,"),
    ("tables/backtest-steps.csv", "trained_at,hashtags,took_off,"),
    ("tables/beyond-speed.csv", "features,auc,auc_low,auc_high,gain,"),
    ("tables/correlation.csv", "feature,group,spearman_"),
    ("tables/data.csv", "counted,number"),
    ("tables/feature-sets.csv", "features,auc,auc_low,auc_high,precision,"),
    ("tables/gains.csv", "features,compared_with,gain,"),
    ("tables/information-gain.csv", "feature,group,bits,direction"),
    ("tables/largest-geographies.csv", "geography,users"),
    ("tables/largest-hashtags.csv", "hashtag,posts"),
    ("tables/thresholds.csv", "features,auc_"),
    ("tables/trend-alerts.csv", "alert_at,alerts,false_alerts,"),
    ("tables/trend-calibration.csv", "from,to,moments,forecast,observed"),
    ("tables/trend-skill.csv", "ranking,skill"),
    ("tables/trend-steps.csv", "trained_at,early_moments,took_off,"),
];

/// Where a result lies under `--out`. The API's names are plain, so those of the report's figures and tables begin
/// with their kind, and become files in a folder for each.
pub fn relative_path(name: &str) -> String {
    let in_folder = |kind: &str| Some(format!("{kind}s/{}", name.strip_prefix(kind)?.strip_prefix('-')?));
    in_folder("figure").or_else(|| in_folder("table")).unwrap_or_else(|| name.into())
}

/// Whether any job writes a file of this name or relative path.
pub fn is_result_name(name: &str) -> bool {
    signature(name).is_some()
}

/// Whether a file with this name or relative path, and these first bytes, is one that a job wrote.
pub fn is_result(name: &str, head: &[u8]) -> bool {
    let head = String::from_iter(String::from_utf8_lossy(head).split_ascii_whitespace());
    signature(name).is_some_and(|signature| {
        let (start, later) = signature.split_once('%').unwrap_or((signature, ""));
        head.strip_prefix(start).is_some_and(|rest| rest.contains(later))
    })
}

fn signature(name: &str) -> Option<&'static str> {
    let path = relative_path(name);
    let matches = |known: &str| match known.split_once('%') {
        Some((start, end)) => path.starts_with(start) && path.ends_with(end),
        None => known == path,
    };
    SIGNATURES.iter().find(|(known, _)| matches(known)).map(|(_, signature)| *signature)
}

/// The results of a job in words, with its figures and tables as their two folders.
pub fn listed(names: &[String]) -> String {
    let entry =
        |name: &String| String::from(relative_path(name).split_inclusive('/').next().unwrap_or_default());
    let mut entries = Vec::from_iter(names.iter().map(entry));
    entries.sort_by_key(|entry| entry.ends_with('/').then(|| entry.clone()));
    entries.dedup();
    entries.join(", ")
}

/// Why a command will not write to a place that is taken.
#[derive(Clone, Copy, Debug)]
pub enum Occupant {
    /// One of the command's inputs is there.
    Input,
    /// A file that Groundswell did not write is there.
    Foreign,
}

impl Occupant {
    /// The refusal to replace `file`.
    pub fn refusal(self, file: impl std::fmt::Display) -> crate::Error {
        let cause = match self {
            Self::Input => "is an input of this command",
            Self::Foreign => "is not as Groundswell wrote it and may be real data",
        };
        crate::Error::BadInput(format!(
            "{file} {cause}, so it will not be replaced; move it, or choose another folder"
        ))
    }
}
