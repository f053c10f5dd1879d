//! A graph's name, and the versions that it has had. There is no I/O here.

use std::time::SystemTime;

use groundswell_core::{Error, Result};
use serde::{Deserialize, Serialize};

const MAX_NAME_BYTES: usize = 63;

/// How many versions are kept for rolling back. Each is a whole copy on the coordinator's disk.
const EARLIER_VERSIONS: usize = 2;

/// What the catalog holds of a name, as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct NameRecord {
    pub(crate) name: String,
    #[serde(flatten)]
    pub(crate) current: GraphVersion,
    /// The versions that it can be rolled back to, oldest first.
    #[serde(default)]
    pub(crate) earlier: Vec<GraphVersion>,
    /// The last job that changed it, which must not do so again if it is resumed.
    pub(crate) job: String,
    /// That job's output.
    #[serde(default)]
    pub(crate) output: String,
}

/// One version of a named graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GraphVersion {
    /// Counts from 1.
    #[serde(rename = "version", default = "first_version")]
    pub(crate) number: u64,
    pub(crate) fingerprint: String,
    pub(crate) time: SystemTime,
}

fn first_version() -> u64 {
    1
}

impl NameRecord {
    /// The record after `job` has given the name to a graph.
    pub(crate) fn switched(before: Option<&Self>, name: &str, fingerprint: &str, job: &str) -> Self {
        let number = before.map_or(first_version(), |before| before.current.number + 1);
        let mut earlier = Vec::from_iter(before.into_iter().flat_map(Self::versions).cloned());
        earlier.drain(..earlier.len().saturating_sub(EARLIER_VERSIONS));
        let current = GraphVersion { number, fingerprint: fingerprint.into(), time: SystemTime::now() };
        Self { name: name.into(), current, earlier, job: job.into(), output: String::new() }
    }

    /// The record without its present version, which must be `from` unless that is 0.
    pub(crate) fn rolled_back(mut self, from: u64) -> Result<Self> {
        let (name, number) = (&self.name, self.current.number);
        if from != 0 && from != number {
            return Err(Error::NotReady(format!(
                "graph {name} is at version {number}, not at version {from}"
            )));
        }
        self.current = self.earlier.pop().ok_or_else(|| {
            Error::NotReady(format!("graph {name} is at version {number}, and no earlier version is kept"))
        })?;
        Ok(self)
    }

    /// Every version that is kept, oldest first.
    pub(crate) fn versions(&self) -> impl Iterator<Item = &GraphVersion> {
        self.earlier.iter().chain([&self.current])
    }
}

/// Fails unless this is a valid name for a graph.
pub(crate) fn check_spelling(name: &str) -> Result<()> {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    let is_valid = name.starts_with(is_plain) && name.chars().all(|c| is_plain(c) || "._-".contains(c));
    if is_valid && name.len() <= MAX_NAME_BYTES {
        return Ok(());
    }
    Err(Error::BadInput(format!(
        "a graph's name is up to {MAX_NAME_BYTES} letters, digits, dots, hyphens and underscores, and starts with a \
         letter or a digit"
    )))
}
