//! How ids, times, hashtags and places are spelt.

mod cell;
mod date;
mod decimal;
pub(crate) mod escape;
mod hashtag;
pub(crate) mod id;
pub(crate) mod list;
pub(crate) mod place;
pub(crate) mod text;
pub(crate) mod time;

pub use cell::case_folded;
pub(crate) use cell::{
    Parsed, check_length, cleaned, is_missing, is_one_of, is_spreadsheet_error, shown, utf8,
};
pub use hashtag::normalise_hashtag;
pub use id::user_key;
pub use time::parse_time;
