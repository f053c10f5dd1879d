//! From the API's options for reading files to the reader's own.

use std::str::FromStr;

use groundswell_core::{Error, Result};
use groundswell_input::Options;
use groundswell_proto::v1::ReadOptions;
use groundswell_rpc::micros;

pub(super) fn parse(options: &Option<ReadOptions>) -> Result<Options> {
    let options = options.clone().unwrap_or_default();
    Ok(Options {
        skip_bad_rows: options.skip_bad_rows,
        format: word(&options.format)?,
        columns: options.columns.into_iter().collect(),
        edges: word(&options.edges)?,
        follows_until: options.follows_until.map(micros::of_timestamp),
        date_order: word(&options.date_order)?,
        time_unit: word(&options.time_unit)?,
        encoding: word(&options.encoding)?,
        id_case: word(&options.id_case)?.unwrap_or_default(),
        ..Options::default()
    })
}

/// A choice that the API spells as a word, and leaves empty for the default.
pub(super) fn word<Choice: FromStr<Err = Error>>(word: &str) -> Result<Option<Choice>> {
    (!word.is_empty()).then(|| word.parse()).transpose()
}
