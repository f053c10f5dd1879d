//! Our columns, and the names that they go by in other people's files.

use std::fmt;

use crate::Options;
use crate::values::{Parsed, shown};

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Who follows whom.
    Follows,
    /// Posts.
    Posts,
    /// Users' geographies.
    Users,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Follows => "follows",
            Self::Posts => "posts",
            Self::Users => "users",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    Follower,
    Followee,
    Action,
    RecordKey,
    Time,
    User,
    Hashtags,
    Text,
    Id,
    RepostOf,
    IsRepost,
    Mentions,
    TimeZone,
    Location,
    Latitude,
    Longitude,
    Geography,
}

pub(crate) const COLUMN_COUNT: usize = Column::Geography as usize + 1;

const TIME_NAMES: &str = "time created_at timestamp datetime time_us timestamp_ms created_utc posted_at created \
                          tweet_time post_time unix_time epoch ts date";

/// For each column, our name and then the usual ones, the most trusted first.
const FOLLOWS: &[(Column, &str)] = &[
    (Column::Follower, "follower follower_id follower_did follower_user_id followers followed_by"),
    (
        Column::Followee,
        "followee followee_id followee_did followee_user_id followed followed_id following following_id follows",
    ),
    (Column::Time, TIME_NAMES),
    (Column::Action, "action operation"),
    (Column::RecordKey, "rkey record_key follow_uri"),
];
const POSTS: &[(Column, &str)] = &[
    (Column::Time, TIME_NAMES),
    (
        Column::User,
        "user user_id user_id_str author_id author account_id uid did author_did from_user_id username \
                    screen_name user_screen_name handle account acct from_user",
    ),
    (Column::Hashtags, "hashtags hashtag tags tag entities_hashtags hashtags_text hashtags_tag"),
    (Column::Text, "text full_text tweet_text tweet content body message"),
    (Column::Id, "id post_id tweet_id status_id id_str uri"),
    (
        Column::RepostOf,
        "repost_of retweet_of retweeted_user_id retweet_user_id reposted_user_id retweeted_user \
                        retweeted_author_id original_author original_author_id",
    ),
    (Column::IsRepost, "is_repost is_retweet"),
    (
        Column::Mentions,
        "mentions mention user_mentions mentioned_users mentioned_user_ids mentions_user_id mentions_id user_mentions_id",
    ),
    (Column::TimeZone, "time_zone user_time_zone tz geography"),
    (Column::Location, "location user_location author_location"),
    (Column::Latitude, "latitude lat"),
    (Column::Longitude, "longitude lon lng long"),
];
const USERS: &[(Column, &str)] = &[
    (
        Column::User,
        "user user_id user_id_str id id_str author_id author account_id uid did username screen_name handle \
                    account acct",
    ),
    (
        Column::Geography,
        "geography time_zone user_time_zone tz country country_code region community geo state city location",
    ),
];

/// Beside a follower or a followee, a column with one of these names is the other.
const OTHER_END_NAMES: &str = "user user_id account account_id";

/// Why a file cannot be read as some kind.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// It lacks a column, so it may be of another kind.
    MissingColumn(String),
    Other(String),
}

impl From<String> for Refusal {
    fn from(cause: String) -> Self {
        Self::Other(cause)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::MissingColumn(cause) | Self::Other(cause)) = self;
        formatter.write_str(cause)
    }
}

/// Which of a file's columns is read as which of ours.
#[derive(Clone, Debug)]
pub(crate) struct Mapping {
    pub kind: Kind,
    /// The file's names for all of its columns.
    pub names: Vec<String>,
    pub places: [Option<usize>; COLUMN_COUNT],
}

impl Mapping {
    /// Matches what it can. [`Self::check`] tells whether that is enough.
    pub fn new(kind: Kind, names: Vec<String>, options: &Options) -> Self {
        let mut mapping = Self { kind, names, places: [None; COLUMN_COUNT] };
        let mut wanted = kind.columns().to_vec();
        wanted.retain(|&(column, usual)| {
            let unneeded = kind == Kind::Follows && column == Column::Time && options.follows_until.is_none();
            !unneeded && !given_names(options, usual).any(str::is_empty)
        });
        for &(column, usual) in &wanted {
            mapping.claim(column, given_names(options, usual));
        }
        for &(column, usual) in &wanted {
            mapping.claim(column, usual.split(' '));
        }
        if mapping.has(Column::Follower) != mapping.has(Column::Followee) {
            mapping.claim(Column::Follower, OTHER_END_NAMES.split(' '));
            mapping.claim(Column::Followee, OTHER_END_NAMES.split(' '));
        }
        if mapping.has(Column::Hashtags) {
            mapping.places[Column::Text as usize] = None;
        }
        mapping
    }

    /// Gives `column`, if it has no place yet, the first free one with a name among `candidates`.
    pub fn claim<'a>(&mut self, column: Column, mut candidates: impl Iterator<Item = &'a str>) {
        if !self.has(column) {
            self.places[column as usize] = candidates.find_map(|candidate| {
                (0..self.names.len()).find(|&place| {
                    same_name(&self.names[place], candidate) && !self.places.contains(&Some(place))
                })
            });
        }
    }

    pub fn has(&self, column: Column) -> bool {
        self.places[column as usize].is_some()
    }

    pub fn column_at(&self, place: usize) -> Option<Column> {
        let mut columns = self.kind.columns().iter().map(|&(column, _)| column);
        columns.find(|&column| self.places[column as usize] == Some(place))
    }

    pub fn name_of(&self, column: Column) -> Option<&str> {
        self.places[column as usize].map(|place| &*self.names[place])
    }

    /// Our name and the file's for each column that is read.
    pub fn pairs(&self) -> Vec<(String, String)> {
        let columns = self.kind.columns().iter();
        columns
            .filter_map(|&(column, usual)| {
                Some((our_name(usual).to_owned(), self.name_of(column)?.to_owned()))
            })
            .collect()
    }

    /// The columns that no row can do without.
    pub fn required(&self) -> &'static [Column] {
        match self.kind {
            Kind::Follows => &[Column::Follower, Column::Followee],
            Kind::Posts if self.has(Column::Text) => &[Column::Time, Column::User, Column::Text],
            Kind::Posts => &[Column::Time, Column::User, Column::Hashtags],
            Kind::Users => &[Column::User, Column::Geography],
        }
    }

    /// Whether every required column has a place.
    pub fn is_complete(&self) -> bool {
        self.required().iter().all(|&column| self.has(column))
    }

    pub fn check(&self, options: &Options) -> Result<(), Refusal> {
        for &(column, usual) in self.kind.columns() {
            let ours = our_name(usual);
            let asked_for = self.kind == Kind::Posts
                && column != Column::Text
                && given_names(options, usual).any(|name| !name.is_empty());
            match self.name_of(column) {
                None if asked_for || self.required().contains(&column) => {
                    let names: Vec<_> =
                        self.names.iter().take(20).map(|name| shown(name.as_bytes())).collect();
                    return Err(Refusal::MissingColumn(format!(
                        "{} need a column \"{ours}\", and the file has {}; add a header that names it, or pass --column {ours}=NAME",
                        self.kind,
                        names.join(", ")
                    )));
                }
                Some(theirs) if self.names.iter().filter(|name| *name == theirs).count() > 1 => {
                    return Err(
                        format!("two columns are named {}; rename one", shown(theirs.as_bytes())).into()
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Kind {
    pub(crate) fn columns(self) -> &'static [(Column, &'static str)] {
        match self {
            Self::Follows => FOLLOWS,
            Self::Posts => POSTS,
            Self::Users => USERS,
        }
    }
}

fn our_name(usual: &str) -> &str {
    usual.split(' ').next().unwrap_or(usual)
}

/// What `--column` calls the column whose usual names are `usual`.
pub(crate) fn given_names<'a>(options: &'a Options, usual: &'a str) -> impl Iterator<Item = &'a str> {
    options
        .columns
        .iter()
        .filter(move |(ours, _)| same_name(ours, our_name(usual)))
        .map(|(_, theirs)| &**theirs)
}

/// Fails if `--column` names a column that we do not have.
pub(crate) fn check_given_names(options: &Options) -> Parsed<()> {
    let mut known: Vec<_> =
        [FOLLOWS, POSTS, USERS].concat().iter().map(|(_, usual)| our_name(usual)).collect();
    known.sort_unstable();
    known.dedup();
    match options.columns.iter().find(|(ours, _)| !known.iter().any(|name| same_name(name, ours))) {
        Some((ours, theirs)) => {
            Err(format!("--column {ours}={theirs}: the name before = is one of {}", known.join(", ")))
        }
        None => Ok(()),
    }
}

/// Compares without regard to case, spaces or punctuation, so that `User ID` is `user_id`.
pub(crate) fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes()
            .filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric())
            .map(|byte| byte.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}
