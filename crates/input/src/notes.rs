//! What a summary says about how files were read.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use groundswell_core::count;

use crate::Kind;
use crate::lock::lock;

/// How many files that are read in different ways are described.
const MAX_LAYOUTS: usize = 10;

/// Collects notes from any number of readings. Its clones share them.
#[derive(Clone, Debug, Default)]
pub struct Notes(Arc<Mutex<Collected>>);

#[derive(Debug, Default)]
struct Collected {
    /// The files that are read in each way.
    layouts: BTreeMap<(Kind, String), BTreeSet<String>>,
    warnings: BTreeSet<String>,
}

impl Notes {
    pub(crate) fn add_file(&self, name: &str, kind: Kind, fields: String) {
        lock(&self.0).layouts.entry((kind, fields)).or_default().insert(name.to_owned());
    }

    /// Adds a sentence about something that may make the results wrong.
    pub fn warn(&self, warning: String) {
        lock(&self.0).warnings.insert(warning);
    }

    /// Warns that a users file gives this many users more than one geography.
    pub fn warn_of_repeated_users(&self, users: u64) {
        self.warn(format!(
            "The users file lists users more than once with different geographies; the last row counts for {} of them.",
            count(users)
        ));
    }

    /// A line for each way in which files were read: which field as what, and which were ignored.
    pub fn fields(&self) -> Vec<String> {
        let line = |((_, fields), files): (&(Kind, String), &BTreeSet<String>)| {
            let others =
                if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
            format!("{}{others}: {fields}", files.first().map_or("", String::as_str))
        };
        lock(&self.0).layouts.iter().take(MAX_LAYOUTS).map(line).collect()
    }

    /// The warnings, in a fixed order.
    pub fn warnings(&self) -> Vec<String> {
        lock(&self.0).warnings.iter().cloned().collect()
    }
}
