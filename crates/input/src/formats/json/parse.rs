//! Parses one record, and says what is wrong with it.

use std::collections::BTreeMap;

use groundswell_core::Micros;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::values::time::TimeRules;
use crate::values::{Parsed, utf8};

/// An object with its values left unparsed.
pub(super) type Object<'a> = BTreeMap<String, &'a RawValue>;

pub(super) fn parse<'a, T: Deserialize<'a>>(record: &'a [u8]) -> Parsed<T> {
    serde_json::from_str(utf8(record)?).map_err(json_fault)
}

#[cold]
pub(super) fn json_fault(error: serde_json::Error) -> String {
    if error.is_eof() {
        return "the JSON is cut short".to_owned();
    }
    format!(
        "the JSON is malformed, or nested deeper than the limit of 128: {error:.200} of the record",
        error = error.to_string()
    )
}

/// The time in the field `name` of a platform's record.
pub(super) fn time(text: &[u8], name: &str) -> Parsed<Micros> {
    TimeRules::default().parse(required(text, name)?)
}

pub(super) fn required<'a>(text: &'a [u8], name: &str) -> Parsed<&'a [u8]> {
    if text.is_empty() { Err(format!("the post has no {name}")) } else { Ok(text) }
}
