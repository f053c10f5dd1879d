//! X API v2, as twarc2 saves it: pages, streamed responses or flattened tweets.
//!
//! A retweet's own text is cut short, so its hashtags come from the original: in `includes`, or
//! inside `referenced_tweets` once flattened.

use std::fmt;

use foldhash::HashMap;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::parse::{json_fault, parse, required, time};
use super::text::Text;
use super::twitter_v1::Point;
use crate::output::Output;
use crate::values::Parsed;
use crate::{ClueKind, Repost};

pub(super) const RESPONSE_KEYS: [&str; 6] =
    ["data", "includes", "errors", "meta", "matching_rules", "__twarc"];

/// A tweet, a reference to one, or a response that holds some. One type for all lets a record be parsed
/// in one pass.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Tweet<'a> {
    #[serde(deserialize_with = "one_or_many")]
    data: Vec<Tweet<'a>>,
    includes: Option<Box<Includes<'a>>>,
    errors: Option<IgnoredAny>,
    meta: Option<IgnoredAny>,
    #[serde(rename = "type")]
    relation: Text<'a>,
    id: Text<'a>,
    created_at: Text<'a>,
    author_id: Text<'a>,
    author: Option<Box<User<'a>>>,
    text: Option<&'a RawValue>,
    entities: Option<Entities<'a>>,
    /// The whole of a long post.
    note_tweet: Option<Box<Tweet<'a>>>,
    referenced_tweets: Option<Vec<Tweet<'a>>>,
    geo: Option<Geo>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Includes<'a> {
    tweets: Vec<Tweet<'a>>,
    users: Vec<User<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct User<'a> {
    id: Text<'a>,
    username: Text<'a>,
    location: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Entities<'a> {
    hashtags: Option<Vec<Hashtag<'a>>>,
    mentions: Option<Vec<User<'a>>>,
}

#[derive(Deserialize)]
struct Hashtag<'a> {
    #[serde(borrow)]
    tag: Text<'a>,
}

#[derive(Deserialize)]
struct Geo {
    coordinates: Option<Point>,
}

/// What a response includes, by id and by handle.
#[derive(Default)]
struct Included<'a> {
    tweets: HashMap<&'a [u8], &'a Tweet<'a>>,
    users: HashMap<&'a [u8], &'a User<'a>>,
    handles: HashMap<Vec<u8>, &'a User<'a>>,
}

pub(super) fn push(record: &[u8], output: &mut Output) -> Parsed<()> {
    let record: Tweet<'_> = parse(record)?;
    if record.data.is_empty() && record.id.is_empty() && (record.errors.is_some() || record.meta.is_some()) {
        output.tally.notices += 1;
        return Ok(());
    }
    let mut included = Included::default();
    if record.data.is_empty() {
        return push_tweet(&record, &included, output);
    }
    let (tweets, users) =
        record.includes.as_ref().map_or((&[][..], &[][..]), |all| (&all.tweets, &all.users));
    included.tweets.extend(record.data.iter().chain(tweets).map(|tweet| (&*tweet.id, tweet)));
    included.users.extend(users.iter().map(|user| (&*user.id, user)));
    included.handles.extend(users.iter().map(|user| (user.username.to_ascii_lowercase(), user)));
    record.data.iter().try_for_each(|tweet| push_tweet(tweet, &included, output))
}

fn push_tweet(tweet: &Tweet<'_>, included: &Included<'_>, output: &mut Output) -> Parsed<()> {
    let posted = time(&tweet.created_at, "created_at, which the API sends only if tweet.fields asks for it")?;
    let author = output.id(required(
        tweet.author_id(),
        "author_id, which the API sends only if tweet.fields asks for it",
    )?)?;
    let id = output.id(required(&tweet.id, "id")?)?;
    let reference =
        tweet.referenced_tweets.iter().flatten().find(|reference| *reference.relation == *b"retweeted");
    let mut mentions = tweet.entities().into_iter().flat_map(|entities| entities.mentions.iter().flatten());
    let repost = if let Some(reference) = reference {
        let original = included.tweets.get(&*reference.id).copied().unwrap_or(reference);
        let is_resolved = original.text.is_some() || original.entities.is_some();
        output.tally.unresolved_reposts += u64::from(!is_resolved);
        push_hashtags(if is_resolved { original } else { tweet }, output)?;
        // A retweet's text starts with a mention of the original's author.
        let first_mention = || mentions.next().and_then(|user| included.id_of(user));
        match Some(original.author_id()).filter(|id| !id.is_empty()).or_else(first_mention) {
            Some(original_author) => Repost::Of(output.id(original_author)?),
            None => Repost::OfUnknown,
        }
    } else {
        push_hashtags(tweet, output)?;
        for user in mentions {
            match included.id_of(user) {
                Some(id) => output.push_mention_of(id)?,
                None => output.push_mention_of(&[b"@", &*user.username].concat())?,
            }
        }
        Repost::No
    };
    if let Some(zone) = tweet.geo.as_ref().and_then(|geo| geo.coordinates.as_ref()?.zone()) {
        output.push_clue(ClueKind::CoordinateZone, zone);
    }
    if let Some(profile) = tweet.author.as_deref().or(included.users.get(tweet.author_id()).copied()) {
        output.push_clue(ClueKind::Location, profile.location.as_str());
    }
    output.finish_post(posted, author, Some(id), repost);
    Ok(())
}

fn push_hashtags(tweet: &Tweet<'_>, output: &mut Output) -> Parsed<()> {
    match (tweet.entities(), tweet.note_tweet.as_ref().and_then(|note| note.text).or(tweet.text)) {
        (Some(entities), _) => {
            entities.hashtags.iter().flatten().try_for_each(|hashtag| output.push_hashtag(&hashtag.tag))
        }
        // The API sends entities only if asked to.
        (None, Some(text)) => output.push_hashtags_of_text(&Text::of(text).map_err(json_fault)?),
        (None, None) => Ok(()),
    }
}

impl<'a> Tweet<'a> {
    fn entities(&self) -> Option<&Entities<'a>> {
        self.note_tweet.as_ref().and_then(|note| note.entities.as_ref()).or(self.entities.as_ref())
    }

    fn author_id(&self) -> &[u8] {
        self.author.as_ref().map_or(&self.author_id, |author| self.author_id.or(&author.id))
    }
}

impl Included<'_> {
    /// Older responses name a mentioned user only by handle.
    fn id_of<'a>(&'a self, mentioned: &'a User<'_>) -> Option<&'a [u8]> {
        if !mentioned.id.is_empty() {
            return Some(&mentioned.id);
        }
        self.handles.get(&*mentioned.username.to_ascii_lowercase()).map(|user| &*user.id)
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Tweet<'de>>, D::Error> {
    struct OneOrMany;

    impl<'de> Visitor<'de> for OneOrMany {
        type Value = Vec<Tweet<'de>>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a tweet or an array of tweets")
        }

        fn visit_map<M: MapAccess<'de>>(self, tweet: M) -> Result<Self::Value, M::Error> {
            Ok(vec![Tweet::deserialize(MapAccessDeserializer::new(tweet))?])
        }

        fn visit_seq<S: SeqAccess<'de>>(self, tweets: S) -> Result<Self::Value, S::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(tweets))
        }
    }

    deserializer.deserialize_any(OneOrMany)
}
