//! The few nouns that all of Groundswell's crates share.

mod arena;
pub mod envelope;
mod error;
mod key;
mod prefetch;
mod printable;
mod progress;
pub mod result_files;
mod users;
mod words;

pub use arena::{Names, Texts};
pub use error::{Error, IoContext, Result, root_cause};
pub use key::Key;
pub use prefetch::{CACHE_LINE, prefetch, prefetch_whole};
pub use printable::{is_unprintable, printable};
pub use progress::{Progress, Step, Unit};
pub use users::{NO_GEOGRAPHY, UserId, UserSet};
pub use words::{
    count, counted, first_few, length_in_words, listed, rfc3339, spreadsheet_text, time_in_words,
};

/// A moment, counted from the Unix epoch, or a length of time, in microseconds.
pub type Micros = i64;

/// One second.
pub const SECOND: Micros = 1_000_000;
/// One minute.
pub const MINUTE: Micros = 60 * SECOND;
/// One hour.
pub const HOUR: Micros = 60 * MINUTE;
/// One day.
pub const DAY: Micros = 24 * HOUR;

/// A length of time in seconds.
#[inline]
pub fn seconds(length: Micros) -> f64 {
    length as f64 / SECOND as f64
}
