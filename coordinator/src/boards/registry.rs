//! The boards that are ready for readers, by name.

use std::collections::BTreeMap;

use groundswell_proto::v1::Board;
use tokio::sync::watch;

use super::handle::BoardHandle;

/// Each entry is written only by the job that has locked that board's folder.
#[derive(Default)]
pub(crate) struct Boards(watch::Sender<BTreeMap<String, BoardHandle>>);

/// A board is listed until this is dropped.
pub(super) struct Listing<'a> {
    boards: &'a Boards,
    name: String,
}

impl Boards {
    pub(crate) fn get(&self, name: &str) -> Option<BoardHandle> {
        self.0.borrow().get(name).cloned()
    }

    pub(crate) fn describe(&self) -> Vec<Board> {
        self.0.borrow().values().map(BoardHandle::describe).collect()
    }

    pub(super) fn list(&self, name: &str, board: BoardHandle) -> Listing<'_> {
        self.0.send_modify(|boards| _ = boards.insert(name.into(), board));
        Listing { boards: self, name: name.into() }
    }
}

impl Drop for Listing<'_> {
    fn drop(&mut self) {
        self.boards.0.send_modify(|boards| _ = boards.remove(&self.name));
    }
}
