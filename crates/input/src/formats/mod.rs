//! One module for each format, and the choice among those that are text.

mod delimited;
mod json;
pub(crate) mod parquet;
pub(crate) mod weng;

use crate::chunks::{Head, after_last_line};
use crate::fields::Refusal;
use crate::output::Output;
use crate::table::Table;
use crate::{EdgeOrder, Format, Kind, Options};
use delimited::Delimited;
pub use delimited::{TextRow, TextTable};
use json::Json;
pub(crate) use json::has_only_follow_events;

const ONE_PERSONS_ARCHIVE: &str =
    "it is one person's archive, in which no hashtag can spread; collect the posts of many users";

/// How a text file is laid out.
pub(crate) enum Layout {
    Delimited(Delimited),
    Json(Json),
    Weng(weng::Timeline),
    Empty,
}

impl Layout {
    /// Recognises the layout from the start of a file. `None` means that more of the file is needed.
    pub fn recognise(
        head: Head<'_>,
        name: &str,
        kind: Kind,
        options: &Options,
    ) -> Result<Option<Self>, Refusal> {
        if head.text.trim_ascii().is_empty() {
            return Ok(head.is_all.then_some(Self::Empty));
        }
        if let Some(cause) = why_unreadable(head.text) {
            return Err(cause.into());
        }
        if json::is_json(head.text, kind, options) {
            return Ok(Json::recognise(head, kind, options)?.map(Self::Json));
        }
        if kind == Kind::Posts
            && let Some(timeline) = weng::Timeline::recognise(head, name, options)?
        {
            return Ok(Some(Self::Weng(timeline)));
        }
        let edges = options.edges.or(weng::is_graph(name).then_some(EdgeOrder::Mutual));
        Ok(Delimited::recognise(head, name, kind, &Options { edges, ..options.clone() })?
            .map(Self::Delimited))
    }

    pub fn format(&self) -> Format {
        match self {
            Self::Delimited(delimited) => delimited.format(),
            Self::Empty => Format::Csv,
            Self::Json(json) => json.table.as_ref().map_or(Format::Json, |table| table.mapping.format()),
            Self::Weng(_) => Format::Weng,
        }
    }

    pub fn table(&self) -> Option<&Table> {
        match self {
            Self::Delimited(delimited) => Some(&delimited.table),
            Self::Json(json) => json.table.as_ref(),
            Self::Weng(_) | Self::Empty => None,
        }
    }

    pub fn separator(&self) -> Option<char> {
        if let Self::Delimited(delimited) = self { Some(delimited.separator().into()) } else { None }
    }

    /// Where the first record starts.
    pub fn start(&self) -> usize {
        if let Self::Delimited(delimited) = self { delimited.start } else { 0 }
    }

    /// A first line that may count the nodes and the edges, and its number of edges. It is an edge itself if the file
    /// turns out to have another number.
    pub fn count_line(&self) -> Option<&(Vec<u8>, u64)> {
        if let Self::Delimited(delimited) = self { delimited.count_line.as_ref() } else { None }
    }

    /// The byte that a whole file ends in, if there is one.
    pub fn closing_byte(&self) -> Option<u8> {
        matches!(self, Self::Json(json) if json.is_array).then_some(b']')
    }

    /// The end of the last whole record.
    pub fn end_of_records(&self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Delimited(delimited) => delimited.end_of_records(text),
            Self::Json(json) => json.end_of_records(text),
            Self::Weng(_) | Self::Empty => after_last_line(text),
        }
    }

    pub fn parse(&self, text: &[u8], output: &mut Output) {
        match self {
            Self::Delimited(delimited) => delimited.parse(text, output),
            Self::Json(json) => json.parse(text, output),
            Self::Weng(timeline) => timeline.parse(text, output),
            Self::Empty => {}
        }
    }
}

/// Why a text that starts this way is of no format that can be read, if it is one of the known cases.
fn why_unreadable(text: &[u8]) -> Option<&'static str> {
    if text.starts_with(b"window.YTD.") {
        Some(ONE_PERSONS_ARCHIVE)
    } else if text.starts_with(b"{'") || text.starts_with(b"[{'") {
        Some("it holds Python dictionaries as print shows them; write them with json.dumps")
    } else if text.iter().take(16).filter(|&&byte| byte == 0).count() > 1 {
        Some(
            "it is binary, or UTF-16 without a byte-order mark; save it as UTF-8 text, or pass --encoding utf-16le",
        )
    } else {
        None
    }
}
