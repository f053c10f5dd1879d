//! Tokens, keys and other secrets, given as a value or in a file.

use std::path::{Path, PathBuf};

use groundswell_core::IoContext;
use groundswell_rpc::Token;

use crate::{Failure, Outcome};

/// A token given as a value, or else in a file.
pub(crate) fn token(value: &Option<String>, file: &Option<PathBuf>) -> Outcome<Option<Token>> {
    secret(value, file)?.map(|text| text.parse().map_err(Failure::wrong_call)).transpose()
}

/// A secret given as a value, or else in a file.
pub(crate) fn secret(value: &Option<String>, file: &Option<PathBuf>) -> Outcome<Option<String>> {
    match (value, file) {
        (None, Some(file)) => Ok(Some(std::fs::read_to_string(file).reading(file)?)),
        _ => Ok(value.clone()),
    }
}

pub(crate) fn read_file(path: &Path) -> Outcome<Vec<u8>> {
    Ok(std::fs::read(path).reading(path)?)
}
