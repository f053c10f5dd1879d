//! The options for reading files.

use std::fmt;
use std::fs::File;
use std::path::PathBuf;
use std::str::FromStr;

use groundswell_core::{Error, IoContext, Micros, Result};

use crate::{Notes, RecentPosts, UserNames};

/// How to read the files of one job. A setting that does not concern a file leaves it alone.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `--skip-bad-rows`: count and skip malformed rows.
    pub skip_bad_rows: bool,
    /// The same, but only in a platform's own format, whose records any stranger can write.
    pub skip_bad_platform_records: bool,
    /// `--format`: the format, in place of the one recognised.
    pub format: Option<Format>,
    /// `--column OURS=THEIRS`.
    pub columns: Vec<(String, String)>,
    /// `--edges`: who follows whom in an edge list that does not say.
    pub edges: Option<EdgeOrder>,
    /// `--follows-until`: leave out the follow events after this time.
    pub follows_until: Option<Micros>,
    /// `--date-order`: how to read 01/02/2024.
    pub date_order: Option<DateOrder>,
    /// `--time-unit`: what a time that is a plain number counts.
    pub time_unit: Option<TimeUnit>,
    /// `--encoding`: the encoding of text without a byte-order mark, in place of UTF-8.
    pub encoding: Option<Encoding>,
    /// `--id-case`: whether user ids that differ only in letter case are one user.
    pub id_case: IdCase,
    /// Where to say how the files were read.
    pub notes: Notes,
    /// The folder for temporary files, in place of the system's.
    pub scratch: Option<PathBuf>,
    /// The posts of earlier readings, to which this one adds its own.
    pub recent_posts: Option<RecentPosts>,
    /// Where to keep the names of the authors of files of posts, if they are wanted.
    pub user_names: Option<UserNames>,
}

impl Options {
    pub(crate) fn scratch_folder(&self) -> PathBuf {
        self.scratch.clone().unwrap_or_else(std::env::temp_dir)
    }

    /// The same options, but with `--edges mutual` if a file says that its edges are undirected.
    pub(crate) fn mutual_if(&self, is_undirected: bool) -> Self {
        Self { edges: if is_undirected { Some(EdgeOrder::Mutual) } else { self.edges }, ..self.clone() }
    }

    /// A file without a name, which is gone once closed, however the process ends.
    pub(crate) fn scratch_file(&self) -> Result<File> {
        tempfile::tempfile_in(self.scratch_folder()).at(self.scratch_folder())
    }
}

/// A text encoding.
#[derive(Clone, Copy, Debug)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        encoding.map(Self).ok_or_else(|| {
            Error::BadInput(format!(
                "{label:?} is not an encoding; some are windows-1252, macintosh, shift_jis, gbk and utf-16le"
            ))
        })
    }
}

/// Defines the values of a flag, with their spellings.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($(#[$value_doc:meta])* $value:ident = $spelling:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$value_doc])* $value,)*
        }

        impl $name {
            /// Every spelling.
            pub const NAMES: &'static [&'static str] = &[$($spelling),*];
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                match text {
                    $($spelling => Ok(Self::$value),)*
                    _ => Err(Error::BadInput(format!("{text:?} is not one of {}", Self::NAMES.join(", ")))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(match self { $(Self::$value => $spelling,)* })
            }
        }
    };
}

choices! {
    /// A file format.
    Format {
        /// Delimited text, with any usual separator.
        Csv = "csv",
        /// Delimited text in which a quote opens no cell, so that each line is a row.
        Unquoted = "unquoted",
        /// An edge list without a header, whose columns after the second are ignored.
        Edges = "edges",
        /// Adjacency lists: each row is a user and any number of their neighbours.
        Adjacency = "adjacency",
        /// Apache Parquet.
        Parquet = "parquet",
        /// JSON objects whose keys are column names.
        Json = "json",
        /// Twitter API v1.1.
        TwitterV1 = "twitter-v1",
        /// X API v2, as twarc2 saves it.
        TwitterV2 = "twitter-v2",
        /// Bluesky Jetstream events.
        Bluesky = "bluesky",
        /// Mastodon statuses.
        Mastodon = "mastodon",
        /// The hashtag timelines of Weng et al.
        Weng = "weng",
    }
}

impl Format {
    pub(crate) fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::TwitterV1 | Self::TwitterV2 | Self::Bluesky | Self::Mastodon)
    }
}

choices! {
    /// How user ids are compared.
    #[derive(Default)]
    IdCase {
        /// `Ann` and `ann` are one user.
        #[default]
        Ignored = "ignored",
        /// They are two users.
        Exact = "exact",
    }
}

choices! {
    /// What the row `A B` of an edge list means.
    EdgeOrder {
        /// A follows B.
        FollowerFirst = "follower-first",
        /// B follows A.
        FolloweeFirst = "followee-first",
        /// Each follows the other.
        Mutual = "mutual",
    }
}

choices! {
    /// What 01/02/2024 means.
    DateOrder {
        /// The first of February.
        DayFirst = "day-first",
        /// The second of January.
        MonthFirst = "month-first",
    }
}

choices! {
    /// What a time that is a plain number counts.
    TimeUnit {
        /// Seconds since 1970.
        Seconds = "seconds",
        /// Milliseconds since 1970.
        Milliseconds = "milliseconds",
        /// Microseconds since 1970.
        Microseconds = "microseconds",
        /// Nanoseconds since 1970.
        Nanoseconds = "nanoseconds",
        /// Days since 30 December 1899, as spreadsheets count.
        SpreadsheetDays = "spreadsheet-days",
    }
}
