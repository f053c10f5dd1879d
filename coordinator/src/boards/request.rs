//! What a board's thread is asked.

use groundswell_core::{Micros, Result};
use groundswell_proto::v1::{GetHashtagResponse, HashtagMatch};
use tokio::sync::{mpsc, oneshot};

use super::entry::Change;

pub(super) type Mailbox = mpsc::Sender<Request>;

pub(super) enum Request {
    /// The reply comes once the change is on disk, and tells whether it was new.
    Change(Change, Option<oneshot::Sender<Result<bool>>>),
    /// Jetstream's follow events, each a line with its time.
    Follows(Vec<(Micros, Vec<u8>)>),
    /// How the source is doing, in words.
    SourceState(String),
    Hashtag(String, oneshot::Sender<Result<GetHashtagResponse>>),
    Search(String, usize, oneshot::Sender<Result<Vec<HashtagMatch>>>),
}
