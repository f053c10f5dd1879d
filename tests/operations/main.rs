//! The operator's commands: `backup`, `restore` and `status`.

#![allow(clippy::unwrap_used)]

mod backup;
#[path = "../common/mod.rs"]
mod common;
mod status;
