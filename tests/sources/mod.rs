//! Boards that follow stand-ins for the live sources.

mod follows;
mod kills;
#[path = "../../crates/source/tests/following/stand_in/mod.rs"]
mod stand_in;

use jiff::Timestamp;
use serde_json::Value;

use crate::common::{Board, Process, Sandbox};
use stand_in::{Kind, Record, TOKEN};

/// Starts a board's process, without waiting for it to serve. Only a Mastodon server is given the token.
fn spawn_board(sandbox: &Sandbox, source: &str, flags: &str) -> Process {
    let launcher =
        if source.starts_with("http") { &format!("env GROUNDSWELL_SOURCE_TOKEN={TOKEN}") } else { "" };
    Board::spawn(sandbox, launcher, &format!("--source {source} {flags}"))
}

fn start_board(sandbox: &Sandbox, source: &str, flags: &str) -> Board {
    Board::once_serving(sandbox, spawn_board(sandbox, source, flags))
}

fn is_counted(record: &&Record) -> bool {
    matches!(record.kind, Kind::Post | Kind::Repost(..))
}

/// The ranking, once the board has counted the last of some records.
fn trends_after(records: &[Record], board: &Board) -> Vec<Value> {
    board.trends_at(Timestamp::from_microsecond(records.iter().rfind(is_counted).unwrap().time).unwrap())
}
