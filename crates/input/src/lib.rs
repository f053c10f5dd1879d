//! Reads follows, posts and users for Groundswell.
//!
//! A [`Source`] is decompressed, its first lines tell its format, and the rest is cut into chunks of whole
//! records that threads parse side by side. Every format ends in the same batches.

mod batch;
mod chunks;
mod describe;
mod fields;
mod follow_change;
mod formats;
mod input;
mod joins;
mod list_file;
mod lock;
mod notes;
mod options;
mod output;
mod read;
mod recent_posts;
mod references;
mod scan;
mod source;
mod table;
mod tally;
mod user_names;
mod values;

pub use batch::{Clue, ClueKind, FollowBatch, Position, Post, PostBatch, Repost, Sink, UserBatch};
pub use describe::{Description, describe};
pub use fields::Kind;
pub use follow_change::{FollowAction, FollowChange, RecordKey, Timing};
pub use formats::{TextRow, TextTable};
pub use list_file::{read_hashtag_list, read_user_list};
pub use notes::Notes;
pub use options::{DateOrder, EdgeOrder, Encoding, Format, IdCase, Options, TimeUnit};
pub use read::{follow_posts, read_follows, read_posts, read_users};
pub use recent_posts::RecentPosts;
pub use source::{Source, files_under, permitted_files_under};
pub use tally::Tally;
pub use user_names::UserNames;
pub use values::{case_folded, normalise_hashtag, parse_time, user_key};
