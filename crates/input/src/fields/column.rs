//! Our columns, and the usual names for them in other people's files.

use std::fmt;
use std::ops::BitOrAssign;
use std::sync::{LazyLock, OnceLock};

use super::field::Field;
use Column::*;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    /// A list of those who follow `User`.
    Followers,
    /// A list of those whom `User` follows.
    Followees,
    /// Whether an edge is directed.
    Direction,
    Time,
    /// The day, where `Time` is only the time of day.
    Date,
    UtcOffset,
    User,
    /// Another name of `User`, by which other posts may refer to them.
    Handle,
    Hashtags,
    Text,
    Id,
    RepostOf,
    RepostOfHandle,
    IsRepost,
    OriginalId,
    OriginalHashtags,
    OriginalText,
    /// Who reposted, where the rest of the row describes the original.
    RepostedBy,
    /// When they reposted.
    RepostedAt,
    Mentions,
    MentionHandles,
    Truncated,
    TimeZone,
    Location,
    Latitude,
    Longitude,
    /// Marks a record of a stream that is no post.
    Notice,
    /// The kind of record in a Bluesky event.
    Collection,
    /// Whether a row creates or deletes something.
    Operation,
    /// When its author says that it was written, where `Time` is the server's.
    WrittenAt,
    /// Flags, each of which says that moderators have restricted the author.
    Restrictions,
    Geography,
}

pub(crate) const COLUMN_COUNT: usize = Geography as usize + 1;

/// A set of columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Columns(u64);

impl Columns {
    /// Those that may have several values.
    pub const LISTS: Self =
        Self::of(&[Followers, Followees, Hashtags, OriginalHashtags, Mentions, MentionHandles, Restrictions]);

    #[inline(always)]
    pub const fn of(columns: &[Column]) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < columns.len() {
            bits |= 1 << columns[index] as u32;
            index += 1;
        }
        Self(bits)
    }

    #[inline(always)]
    pub fn insert(&mut self, column: Column) {
        *self |= Self::of(&[column]);
    }

    #[inline(always)]
    pub fn has(self, column: Column) -> bool {
        self.0 >> column as u32 & 1 == 1
    }

    #[inline(always)]
    pub fn has_any(self, columns: &[Column]) -> bool {
        self.0 & Self::of(columns).0 != 0
    }

    #[inline(always)]
    pub fn is_within(self, others: Self) -> bool {
        self.0 & !others.0 == 0
    }
}

impl BitOrAssign for Columns {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<Column> for Columns {
    fn from_iter<I: IntoIterator<Item = Column>>(columns: I) -> Self {
        Self::of(&Vec::from_iter(columns))
    }
}

/// For each column, names separated by spaces, the most trusted first.
pub(crate) type Names = &'static [(Column, &'static str)];

const TIME_NAMES: &str = "time created_at timestamp datetime time_us timestamp_ms created_utc posted_at created \
    tweet_time post_time unix_time epoch ts time_utc date timestamp_utc unix_timestamp create_time created_time \
    published_at publish_date date_posted tweet_date post_date created_at_utc datetime_utc date_utc";

// In these tables our own name comes first.
const FOLLOWS: Names = &[
    (Follower, "follower follower_id follower_did follower_user_id"),
    (Followee, "followee followee_id followee_did followee_user_id followed followed_id following_id"),
    (Followers, "followers follower_ids followers_ids followed_by"),
    (
        Followees,
        "followees following follows followee_ids following_ids followings friends friend_ids friends_ids",
    ),
    (User, "user user_id account account_id id screen_name username"),
    (Direction, "direction type"),
    (Operation, "action operation"),
    (Id, "rkey record_key follow_uri"),
    (Time, TIME_NAMES),
];
const POSTS: Names = &[
    (Time, TIME_NAMES),
    (Date, "date day tweet_date post_date created_date date_utc"),
    (UtcOffset, "utc_offset"),
    (
        User,
        "user user_id user_id_str author_id author account_id uid did author_did from_user_id user_did username \
         screen_name user_screen_name handle account acct from_user user_username author_username author_handle \
         user_handle from_user_name owner_username",
    ),
    (
        Handle,
        "handle screen_name user_screen_name user_username author_username username user_handle author_handle \
         from_user_name",
    ),
    (Hashtags, "hashtags hashtag tags tag entities.hashtags hashtags_text hashtags_tag hashtag_names"),
    (Text, "text full_text tweet_text tweet content body message raw_content caption post_text"),
    (Id, "id post_id tweet_id status_id id_str uri"),
    (
        RepostOf,
        "repost_of retweet_of retweeted_user_id retweet_user_id reposted_user_id retweeted_user \
         retweeted_author_id original_author original_author_id retweeted_status_user_id",
    ),
    (RepostOfHandle, "repost_of_handle retweet_screen_name retweeted_username retweeted_screen_name"),
    (IsRepost, "is_repost is_retweet"),
    (
        OriginalId,
        "original_id retweeted_id retweet_id retweet_status_id retweeted_status_id retweet_tweet_id",
    ),
    (OriginalHashtags, "original_hashtags"),
    (OriginalText, "original_post_text retweet_text retweeted_text retweeted_status_text"),
    (RepostedBy, "reposted_by_user"),
    (RepostedAt, "reposted_at"),
    (
        Mentions,
        "mentions mention user_mentions mentioned_users mentioned_user_ids mentions_user_id mentions_id \
         user_mentions_id mentioned_ids entities.user_mentions entities.mentions",
    ),
    (MentionHandles, "mention_handles mentions_screen_name mentioned_names"),
    (Truncated, "truncated"),
    (TimeZone, "time_zone user_time_zone tz geography"),
    (Location, "location user_location author_location"),
    (Latitude, "latitude lat"),
    (Longitude, "longitude lon lng long"),
];
const USERS: Names = &[
    (
        User,
        "user user_id user_id_str id id_str author_id author account_id uid did username screen_name handle \
         account acct",
    ),
    (
        Geography,
        "geography time_zone user_time_zone tz country country_code region community geo state city location",
    ),
];

/// Names for the two ends of an edge that do not say who follows whom.
pub(super) static ENDS: LazyLock<[(Column, Vec<Field>); 2]> = LazyLock::new(|| {
    let first = "source source_id src from from_id from_node_id from_user user1 user_a node1 node_a id1 vertex1 u a \
        person user user_id";
    let second = "target target_id dst dest destination to to_id to_node_id to_user user2 user_b node2 node_b id2 \
        vertex2 v b friend friend_id";
    [(Follower, Field::all_named(first)), (Followee, Field::all_named(second))]
});

impl Kind {
    pub(crate) fn columns(self) -> Names {
        match self {
            Self::Follows => FOLLOWS,
            Self::Posts => POSTS,
            Self::Users => USERS,
        }
    }

    /// The usual names of one of its columns, ours first.
    pub(crate) fn names_of(self, column: Column) -> &'static [Field] {
        static NAMES: [OnceLock<[Vec<Field>; COLUMN_COUNT]>; 3] = [const { OnceLock::new() }; 3];
        let parse = || {
            let mut fields = [const { Vec::new() }; COLUMN_COUNT];
            self.columns()
                .iter()
                .for_each(|&(column, names)| fields[column as usize] = Field::all_named(names));
            fields
        };
        &NAMES[self as usize].get_or_init(parse)[column as usize]
    }

    /// What `--column` calls one of its columns.
    pub(crate) fn our_name(self, column: Column) -> &'static str {
        self.names_of(column).first().map_or("", |ours| &ours.path[0])
    }
}

impl Column {
    /// Where this column's field holds objects: the keys to read in them, and the column of each.
    pub fn item_keys(self) -> impl Iterator<Item = (&'static str, Self)> {
        const IDS: &[&str] = &["id_str", "id", "did", "acct"];
        const HANDLES: &[&str] = &["screen_name", "username"];
        let (own, handles, handle_column): (&[&str], &[&str], _) = match self {
            Hashtags | OriginalHashtags => (&["text", "tag", "name"], &[], self),
            Mentions => (IDS, HANDLES, MentionHandles),
            User | RepostOf | Follower | Followee | Followers | Followees => (IDS, HANDLES, self),
            _ => (&[], &[], self),
        };
        own.iter().map(move |&key| (key, self)).chain(handles.iter().map(move |&key| (key, handle_column)))
    }
}
