//! Twitter API v1.1: tweets, search responses and the notices that streams mix in.

use serde::Deserialize;

use super::parse::{Object, parse, required, time};
use super::text::Text;
use crate::output::Output;
use crate::values::{Parsed, place};
use crate::{ClueKind, Repost};

/// The keys of a stream's messages that are not tweets.
pub(super) const NOTICES: [&str; 10] = [
    "delete",
    "limit",
    "scrub_geo",
    "status_withheld",
    "user_withheld",
    "disconnect",
    "warning",
    "info",
    "friends",
    "errors",
];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Tweet<'a> {
    /// A search response has these, and nothing else of a tweet.
    statuses: Option<Vec<Tweet<'a>>>,
    id: Text<'a>,
    id_str: Text<'a>,
    created_at: Text<'a>,
    timestamp_ms: Text<'a>,
    user: Option<User<'a>>,
    entities: Option<Entities<'a>>,
    extended_tweet: Option<Box<Tweet<'a>>>,
    retweeted_status: Option<Box<Tweet<'a>>>,
    coordinates: Option<Point>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct User<'a> {
    id: Text<'a>,
    id_str: Text<'a>,
    time_zone: Text<'a>,
    location: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Entities<'a> {
    hashtags: Option<Vec<Hashtag<'a>>>,
    user_mentions: Option<Vec<User<'a>>>,
}

#[derive(Deserialize)]
struct Hashtag<'a> {
    #[serde(borrow)]
    text: Text<'a>,
}

/// A point of GeoJSON.
#[derive(Deserialize)]
pub(super) struct Point {
    /// Longitude, then latitude.
    coordinates: Option<(f64, f64)>,
}

impl Point {
    pub fn zone(&self) -> Option<&'static str> {
        self.coordinates.and_then(|(longitude, latitude)| place::zone_at(longitude, latitude))
    }
}

pub(super) fn push(record: &[u8], output: &mut Output) -> Parsed<()> {
    let tweet: Tweet<'_> = parse(record)?;
    if let Some(statuses) = &tweet.statuses {
        return statuses.iter().try_for_each(|status| push_tweet(status, output));
    }
    if tweet.user.is_none() && parse::<Object<'_>>(record)?.keys().any(|key| NOTICES.contains(&&**key)) {
        output.tally.notices += 1;
        return Ok(());
    }
    push_tweet(&tweet, output)
}

fn push_tweet(tweet: &Tweet<'_>, output: &mut Output) -> Parsed<()> {
    let user = tweet.user.as_ref().ok_or("the post has no user")?;
    // Only streams have timestamp_ms. With it, a tweet's time would depend on how it was fetched.
    let posted = time(tweet.created_at.or(&tweet.timestamp_ms), "created_at")?;
    let author = output.id(required(user.id(), "user.id")?)?;
    let id =
        Some(tweet.id_str.or(&tweet.id)).filter(|id| !id.is_empty()).map(|id| output.id(id)).transpose()?;
    let original = tweet.retweeted_status.as_deref();
    let repost = match original.map(|original| original.user.as_ref().map_or(&[][..], User::id)) {
        None => Repost::No,
        Some([]) => Repost::OfUnknown,
        Some(original_author) => Repost::Of(output.id(original_author)?),
    };
    let entities =
        original.and_then(Tweet::entities).or(tweet.entities()).ok_or("the post has no entities")?;
    for hashtag in entities.hashtags.iter().flatten() {
        output.push_hashtag(&hashtag.text)?;
    }
    // A mention of a deleted account may have no id.
    for mentioned in
        entities.user_mentions.iter().flatten().filter(|user| original.is_none() && !user.id().is_empty())
    {
        output.push_mention_of(mentioned.id())?;
    }
    output.push_clue(ClueKind::ProfileZone, user.time_zone.as_str());
    if let Some(zone) = tweet.coordinates.as_ref().and_then(Point::zone) {
        output.push_clue(ClueKind::CoordinateZone, &place::twitter_name(zone));
    }
    output.push_clue(ClueKind::Location, user.location.as_str());
    output.finish_post(posted, author, id, repost);
    Ok(())
}

impl<'a> Tweet<'a> {
    /// Those of the whole text, where it is longer than 140 characters.
    fn entities(&self) -> Option<&Entities<'a>> {
        self.extended_tweet
            .as_ref()
            .and_then(|extended| extended.entities.as_ref())
            .or(self.entities.as_ref())
    }
}

impl User<'_> {
    /// Tools written in JavaScript round `id`, and leave `id_str` whole.
    fn id(&self) -> &[u8] {
        self.id_str.or(&self.id)
    }
}
