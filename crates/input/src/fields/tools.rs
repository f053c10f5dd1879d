//! The fields that known platforms and collection tools write.
//!
//! A tool is listed only if the usual names are not enough. Each column has paths, separated by spaces, and a row
//! takes the first path that has a value in it. The values of paths that are joined by `+` are all used.
//! `key[type=x]` keeps the objects whose `type` is `x`, and a number is an index in a list. A column with an empty
//! list of paths is not read. One whose paths the file lacks is looked for under its usual names.

use std::sync::LazyLock;

use super::column::Column::{self, *};
use super::column::{Kind, Names};
use super::field::Field;
use crate::Format;

#[derive(Debug)]
pub(crate) struct Tool {
    pub name: &'static str,
    pub kind: Kind,
    /// The name that `--format` has for its JSON.
    pub format: Format,
    /// Fields that identify it when a file has them all. `|` separates such sets.
    pub signature: &'static str,
    /// The key under which a response or an event holds its rows.
    pub rows: &'static str,
    /// A key and the value that it has, if it is there, in a record that holds rows.
    pub only_if: Option<(&'static str, &'static str)>,
    pub fields: Names,
    /// The author's handle, where it is needed only to show who they are.
    pub shown_handle: &'static str,
    /// Lists beside the rows, each with the column on which its objects join a row, and their fields.
    pub includes: &'static [(&'static str, Column, Names)],
    /// Whether every repost holds its original, so that any other post is no repost.
    pub embeds_originals: bool,
}

const POSTS: Tool = Tool {
    name: "",
    kind: Kind::Posts,
    format: Format::Json,
    signature: "",
    rows: "",
    only_if: None,
    fields: &[],
    shown_handle: "",
    includes: &[],
    embeds_originals: false,
};

const JETSTREAM: Tool = Tool {
    name: "Bluesky Jetstream",
    format: Format::Bluesky,
    signature: "did time_us kind|did $type",
    rows: "payload",
    // Times are the server's, since clients can forge `createdAt`.
    fields: &[
        (Time, "time_us time"),
        (WrittenAt, "commit.record.createdAt record.createdAt"),
        (User, "did"),
        (Id, "commit.rkey rkey"),
        (Collection, "commit.collection collection"),
        (Operation, "commit.operation operation"),
        (
            Hashtags,
            "commit.record.facets.features.tag+commit.record.tags record.facets.features.tag+record.tags",
        ),
        (Mentions, "commit.record.facets.features.did record.facets.features.did"),
        (OriginalId, "commit.record.subject.uri record.subject.uri"),
    ],
    ..POSTS
};

const TAP: Tool = Tool {
    name: "Bluesky Tap",
    signature: "did collection rkey action",
    rows: "record",
    fields: &[
        (Time, "record.createdAt"),
        (User, "did"),
        (Id, "rkey"),
        (Collection, "collection"),
        (Operation, "action"),
        (Hashtags, "record.facets.features.tag+record.tags"),
        (Mentions, "record.facets.features.did"),
        (OriginalId, "record.subject.uri"),
        (Notice, "identity"),
    ],
    ..JETSTREAM
};

/// A file is read as the first tool whose signature fits it.
pub(crate) const TOOLS: &[Tool] = &[
    JETSTREAM,
    Tool {
        kind: Kind::Follows,
        fields: &[
            (Follower, "did"),
            (Followee, "commit.record.subject record.subject"),
            (Time, "time_us time"),
            (Id, "commit.rkey rkey"),
            (Collection, "commit.collection collection"),
            (Operation, "commit.operation operation"),
            (Notice, "account.status"),
        ],
        ..JETSTREAM
    },
    TAP,
    Tool {
        kind: Kind::Follows,
        fields: &[
            (Follower, "did"),
            (Followee, "record.subject"),
            (Id, "rkey"),
            (Collection, "collection"),
            (Operation, "action"),
            (Notice, "identity"),
        ],
        ..TAP
    },
    Tool {
        name: "Bluesky posts",
        shown_handle: "author.handle",
        signature: "uri author.did record",
        rows: "posts",
        fields: &[
            (Time, "indexedAt record.createdAt"),
            (User, "author.did"),
            (Handle, ""),
            (Id, "uri"),
            (Hashtags, "record.facets.features.tag+record.tags"),
            (Mentions, "record.facets.features.did"),
        ],
        ..POSTS
    },
    Tool {
        name: "Bluesky feed",
        shown_handle: "post.author.handle",
        signature: "post.uri post.author.did post.record",
        rows: "feed",
        fields: &[
            (Time, "post.indexedAt post.record.createdAt"),
            (User, "post.author.did"),
            (Id, "post.uri"),
            (Hashtags, "post.record.facets.features.tag+post.record.tags"),
            (Mentions, "post.record.facets.features.did"),
            (RepostedBy, "reason.by.did"),
            (RepostedAt, "reason.indexedAt"),
        ],
        ..POSTS
    },
    Tool {
        name: "Bluesky follows",
        kind: Kind::Follows,
        signature: "subject.did followers|subject.did follows",
        fields: &[(User, "subject.did"), (Followers, "followers.did"), (Followees, "follows.did")],
        ..POSTS
    },
    Tool {
        name: "Mastodon",
        format: Format::Mastodon,
        signature: "account.acct created_at|account created_at reblog",
        rows: "payload",
        only_if: Some(("event", "update")),
        // Numeric ids differ from one server to the next, so a post is its `uri`.
        fields: &[
            (Time, "created_at"),
            (User, "account.acct"),
            (Handle, "account.url"),
            (Restrictions, "account.limited+account.suspended"),
            (Id, "uri id"),
            (Hashtags, "tags"),
            (Text, ""),
            (RepostOf, "reblog.account.acct"),
            (RepostOfHandle, "reblog.account.url"),
            (OriginalHashtags, "reblog.tags"),
            (Mentions, "mentions.acct"),
            (MentionHandles, "mentions.url"),
            (Notice, "event"),
        ],
        embeds_originals: true,
        ..POSTS
    },
    Tool {
        name: "twarc-csv",
        signature: "author_id referenced_tweets.retweeted.id",
        fields: &[
            (User, "author_id"),
            (Id, "edit_history_tweet_ids.0 id"),
            (OriginalId, "referenced_tweets.retweeted.id"),
            (Longitude, "geo.coordinates.coordinates.0"),
            (Latitude, "geo.coordinates.coordinates.1"),
        ],
        ..POSTS
    },
    Tool {
        name: "X API v2",
        format: Format::TwitterV2,
        signature: "id author_id created_at text|author_id entities|author_id referenced_tweets|\
                    author_id referenced_posts|edit_history_tweet_ids|edit_history_post_ids",
        rows: "data",
        fields: &[
            (Time, "created_at"),
            (User, "author_id author.id"),
            (Handle, "author.username"),
            // Every version of an edited post lists the first version's id first.
            (Id, "edit_history_tweet_ids.0 edit_history_post_ids.0 id"),
            (Hashtags, "note_tweet.entities.hashtags note_post.entities.hashtags entities.hashtags"),
            (Text, "note_tweet.text note_post.text text"),
            (Mentions, "note_tweet.entities.mentions note_post.entities.mentions entities.mentions"),
            (
                OriginalId,
                "referenced_tweets[type=retweeted].id referenced_posts[type=retweeted].id \
                 referenced_posts[type=reposted].id",
            ),
            (
                RepostOf,
                "referenced_tweets[type=retweeted].author_id referenced_tweets[type=retweeted].author.id \
                 referenced_posts[type=retweeted].author_id",
            ),
            (
                OriginalHashtags,
                "referenced_tweets[type=retweeted].note_tweet.entities.hashtags \
                 referenced_tweets[type=retweeted].entities.hashtags \
                 referenced_posts[type=retweeted].note_post.entities.hashtags \
                 referenced_posts[type=retweeted].entities.hashtags",
            ),
            (
                OriginalText,
                "referenced_tweets[type=retweeted].note_tweet.text referenced_tweets[type=retweeted].text \
                 referenced_posts[type=retweeted].note_post.text referenced_posts[type=retweeted].text",
            ),
            (Location, "author.location"),
            (Longitude, "geo.coordinates.coordinates.0"),
            (Latitude, "geo.coordinates.coordinates.1"),
            (Notice, "errors meta"),
        ],
        includes: &[
            ("includes.tweets", OriginalId, INCLUDED_POST),
            ("includes.posts", OriginalId, INCLUDED_POST),
            ("includes.users", User, &[(User, "id"), (Handle, "username"), (Location, "location")]),
        ],
        ..POSTS
    },
    Tool {
        name: "twarc2 follows",
        kind: Kind::Follows,
        signature: "__twarc.url data.username|__twarc.url username",
        fields: &[(User, "__twarc.url"), (Followers, "data.id id")],
        ..POSTS
    },
    Tool {
        name: "Twitter API v1.1",
        shown_handle: "user.screen_name",
        format: Format::TwitterV1,
        signature: "created_at user entities|created_at user.id_str|created_at user retweeted_status.user",
        rows: "statuses",
        // Tools written in JavaScript round `id`, and leave `id_str` whole.
        fields: &[
            (Time, "created_at timestamp_ms"),
            (User, "user.id_str user.id user"),
            (Handle, ""),
            (Id, "edit_history.initial_tweet_id id_str id"),
            (Hashtags, "extended_tweet.entities.hashtags entities.hashtags"),
            (Text, "extended_tweet.full_text full_text text"),
            (Mentions, "extended_tweet.entities.user_mentions entities.user_mentions"),
            (RepostOf, "retweeted_status.user.id_str retweeted_status.user.id"),
            (OriginalId, "retweeted_status.id_str retweeted_status.id"),
            (
                OriginalHashtags,
                "retweeted_status.extended_tweet.entities.hashtags retweeted_status.entities.hashtags",
            ),
            (
                OriginalText,
                "retweeted_status.extended_tweet.full_text retweeted_status.full_text retweeted_status.text",
            ),
            (Truncated, "retweeted_status.truncated truncated"),
            (TimeZone, "user.time_zone"),
            (Location, "user.location"),
            (Longitude, "coordinates.coordinates.0"),
            (Latitude, "coordinates.coordinates.1"),
            (
                Notice,
                "delete limit scrub_geo status_withheld user_withheld disconnect warning info friends errors",
            ),
        ],
        embeds_originals: true,
        ..POSTS
    },
    Tool {
        name: "Zeeschuimer, X",
        signature: "rest_id legacy.created_at",
        fields: &[
            (Time, "legacy.created_at"),
            (User, "core.user_results.result.rest_id legacy.user_id_str"),
            (Id, "edit_control.initial_tweet_id edit_control.edit_tweet_ids.0 rest_id"),
            (Hashtags, "note_tweet.note_tweet_results.result.entity_set.hashtags legacy.entities.hashtags"),
            (
                Mentions,
                "note_tweet.note_tweet_results.result.entity_set.user_mentions legacy.entities.user_mentions",
            ),
            (
                RepostOf,
                "legacy.retweeted_status_result.result.legacy.user_id_str \
                 legacy.retweeted_status_result.result.tweet.legacy.user_id_str",
            ),
            (
                OriginalHashtags,
                "legacy.retweeted_status_result.result.note_tweet.note_tweet_results.result.entity_set.hashtags \
                 legacy.retweeted_status_result.result.legacy.entities.hashtags \
                 legacy.retweeted_status_result.result.tweet.legacy.entities.hashtags",
            ),
            (Location, "core.user_results.result.legacy.location core.user_results.result.location.location"),
        ],
        embeds_originals: true,
        ..POSTS
    },
    Tool {
        name: "Zeeschuimer, TikTok",
        signature: "createTime desc author",
        fields: &[
            (Time, "createTime"),
            (User, "author.id authorId"),
            (Id, "id"),
            (Hashtags, "textExtra.hashtagName"),
            (Text, "desc"),
            (Mentions, "textExtra.userId"),
        ],
        ..POSTS
    },
    Tool {
        name: "snscrape",
        shown_handle: "user.username",
        signature: "date user retweetedTweet",
        fields: &[
            (Time, "date"),
            (User, "user.id user"),
            (Handle, ""),
            (Text, "rawContent content"),
            (RepostOf, "retweetedTweet.user.id"),
            (OriginalHashtags, "retweetedTweet.hashtags"),
            (OriginalText, "retweetedTweet.rawContent retweetedTweet.content"),
            (Location, "user.location"),
            (Longitude, "coordinates.longitude"),
            (Latitude, "coordinates.latitude"),
        ],
        embeds_originals: true,
        ..POSTS
    },
    Tool {
        name: "twint",
        signature: "tweet user_rt_id|tweet conversation_id timezone",
        // `timezone` is that of the collecting machine.
        fields: &[
            (Time, "created_at"),
            (UtcOffset, "timezone"),
            (TimeZone, ""),
            (IsRepost, "retweet"),
            (RepostOf, "user_rt_id"),
        ],
        ..POSTS
    },
    Tool {
        name: "TCAT",
        signature: "from_user_name from_user_id|from_user_name from_user_timezone",
        fields: &[(TimeZone, "from_user_timezone")],
        ..POSTS
    },
    Tool {
        name: "4CAT, X",
        signature: "thread_id body author is_retweet",
        // A retweet's `body` is whole, but its `hashtags` are those of the text that X cut short.
        fields: &[(Time, "unix_timestamp"), (Handle, "author"), (Hashtags, "")],
        ..POSTS
    },
    Tool {
        name: "4CAT",
        signature: "thread_id body author",
        fields: &[(Time, "unix_timestamp"), (Handle, "author")],
        ..POSTS
    },
    Tool {
        name: "minet, Bluesky",
        shown_handle: "user_handle",
        signature: "uri user_did timestamp_utc",
        fields: &[
            (Time, "timestamp_utc"),
            (User, "user_did"),
            (Handle, ""),
            (Mentions, "mentioned_user_dids"),
            (RepostedBy, "repost_by_user_did"),
            (RepostedAt, "repost_timestamp_utc"),
        ],
        ..POSTS
    },
    Tool {
        name: "minet",
        signature: "timestamp_utc local_time",
        fields: &[(Time, "timestamp_utc")],
        ..POSTS
    },
    Tool {
        name: "Twitter's information operations",
        signature: "tweetid userid tweet_time",
        // Coordinates are redacted to `present` or `absent`.
        fields: &[(Location, "user_reported_location"), (Latitude, ""), (Longitude, "")],
        ..POSTS
    },
    Tool {
        name: "FiveThirtyEight",
        signature: "external_author_id publish_date",
        fields: &[(User, "author"), (IsRepost, "retweet")],
        ..POSTS
    },
    Tool {
        name: "Bright Data",
        signature: "user_posted date_posted",
        fields: &[(Time, "date_posted"), (User, "user_posted"), (Text, "description")],
        ..POSTS
    },
    Tool {
        name: "NodeXL",
        signature: "vertex_1 tweet_date_utc",
        fields: &[
            (Time, "tweet_date_utc"),
            (User, "vertex_1"),
            (Hashtags, "hashtags_in_tweet"),
            (Id, "imported_id"),
        ],
        ..POSTS
    },
];

const INCLUDED_POST: Names = &[
    (OriginalId, "id"),
    (RepostOf, "author_id"),
    (OriginalHashtags, "note_tweet.entities.hashtags note_post.entities.hashtags entities.hashtags"),
    (OriginalText, "note_tweet.text note_post.text text"),
];

/// The tools whose signatures a file's fields fit.
pub(super) fn identified_by(fields: &[Field]) -> impl Iterator<Item = &'static Tool> {
    static SIGNATURES: LazyLock<Vec<(&Tool, Vec<Field>)>> = LazyLock::new(|| {
        let sets =
            |tool: &'static Tool| tool.signature.split('|').map(move |set| (tool, Field::all_named(set)));
        TOOLS.iter().flat_map(sets).collect()
    });
    let has = |wanted| fields.iter().any(|field| field.is_under(wanted));
    SIGNATURES.iter().filter(move |(_, signature)| signature.iter().all(has)).map(|(tool, _)| *tool)
}

/// A column's paths, each with its rank.
pub(crate) fn ranked(paths: &'static str) -> impl Iterator<Item = (u16, &'static str)> {
    (1..).zip(paths.split_whitespace()).flat_map(|(rank, sum)| sum.split('+').map(move |path| (rank, path)))
}
