//! How to tell a result that Groundswell wrote from another file of the same name.
//!
//! A result is known by how it begins. That takes no record beside the files, so it holds for the results
//! of every release, in a folder or a bucket, and after they have been copied.

/// How many of a file's first bytes [`is_result`] needs.
pub const HEAD_BYTES: usize = 1024;

/// Each result's name, and how its text begins. A new result needs a line here, or no rerun could replace it.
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
];

/// Whether any job writes a file of this name.
pub fn is_result_name(name: &str) -> bool {
    SIGNATURES.iter().any(|(known, _)| *known == name)
}

/// Whether a file with this name and these first bytes is one that a job wrote.
pub fn is_result(name: &str, head: &[u8]) -> bool {
    let head = String::from_iter(String::from_utf8_lossy(head).split_ascii_whitespace());
    SIGNATURES.iter().filter(|(known, _)| *known == name).any(|(_, signature)| {
        let (start, later) = signature.split_once('%').unwrap_or((signature, ""));
        head.strip_prefix(start).is_some_and(|rest| rest.contains(later))
    })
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
