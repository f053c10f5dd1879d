//! The few nouns that all of the coordinator's crates share.

mod error;
mod key;
mod progress;
mod words;

pub use error::{Error, IoContext, Result};
pub use key::Key;
pub use progress::{Progress, Step, Unit};
pub use words::{count, length_in_words};

/// A moment, counted from the Unix epoch, or a length of time, in microseconds.
pub type Micros = i64;

/// One second.
pub const SECOND: Micros = 1_000_000;

/// A length of time in seconds.
pub fn seconds(length: Micros) -> f64 {
    length as f64 / SECOND as f64
}
