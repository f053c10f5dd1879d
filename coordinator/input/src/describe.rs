//! Tells how a file will be read, from its first rows.

use groundswell_core::{Error, Progress, Result};

use crate::chunks::Chunks;
use crate::columns::Mapping;
use crate::formats::delimited;
use crate::{Format, Kind, Options, Source};

/// How a file will be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// What it holds.
    pub kind: Kind,
    /// Its format.
    pub format: Format,
    /// "gzip" or "zstd".
    pub compression: Option<&'static str>,
    /// The separator of delimited text.
    pub separator: Option<char>,
    /// Our name and the file's name for each column that is read.
    pub columns: Vec<(String, String)>,
    /// The first rows as read, with a cell for each of `columns`.
    pub rows: Vec<Vec<String>>,
}

/// Looks at the start of a source.
pub fn describe(source: Source, options: &Options) -> Result<Description> {
    let opened = source.open(&Progress::default())?;
    let mut chunks = Chunks::new(opened.name.clone(), opened.reader, false);
    let head = chunks.head()?;
    let (names, mut at) = delimited::header(head);
    let attempt = |kind| Mapping::new(kind, &names, options).map(|mapping| (kind, mapping));
    let found = attempt(Kind::Follows).or_else(|_| attempt(Kind::Users)).or_else(|_| attempt(Kind::Posts));
    let (kind, mapping) = found.map_err(|cause| Error::BadInput(format!("{}: {cause}", opened.name)))?;
    let mut rows = Vec::new();
    while at < head.len() && rows.len() < 5 {
        let (cells, length) = delimited::header(&head[at..]);
        rows.push(mapping.places.iter().filter_map(|place| cells.get((*place)?).cloned()).collect());
        at += length;
    }
    Ok(Description {
        kind,
        format: Format::Csv,
        compression: opened.compression,
        separator: Some(','),
        columns: mapping.named,
        rows,
    })
}
