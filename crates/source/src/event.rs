//! What a source tells its follower.

use groundswell_cascade::StreamPost;
use groundswell_core::{Error, Micros, Result};
use groundswell_input::Tally;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Takes a source's events. Its failure ends the following.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(Event) -> Result<()>;

/// News from a source.
#[derive(Debug)]
pub enum Event {
    /// Records have arrived.
    Posts(Batch),
    /// Jetstream's events that change the follower graph, each a line with its time. They come before the batch whose
    /// cursor covers them.
    Follows(Vec<(Micros, Vec<u8>)>),
    /// A connection is open.
    Connected {
        /// The server, without any secret of its address.
        host: String,
    },
    /// A connection has failed, and another will be tried.
    Disconnected {
        /// What went wrong, without any secret.
        cause: String,
    },
    /// The server no longer has the posts of a period.
    Gap {
        /// The time of the last record before it.
        from: Micros,
        /// The time of the first record after it.
        to: Micros,
    },
}

/// The posts among some records.
#[derive(Debug)]
pub struct Batch {
    /// The posts, in order of arrival. There may be none.
    pub posts: Vec<StreamPost>,
    /// What the records held. Its `bad_rows` were skipped.
    pub tally: Tally,
    /// Following from this gives every later record.
    pub cursor: String,
}

pub(crate) fn encode_cursor(cursor: &impl Serialize) -> String {
    serde_json::to_string(cursor).expect("a cursor is made of numbers and strings")
}

/// The cursor of a batch, or `None` for the empty one that starts a source.
pub(crate) fn decode_cursor<Cursor: DeserializeOwned>(text: &str) -> Result<Option<Cursor>> {
    let cursor = (!text.is_empty()).then(|| serde_json::from_str(text)).transpose();
    cursor.map_err(|_| {
        Error::BadInput("the board has followed another kind of source; start a new board".into())
    })
}
