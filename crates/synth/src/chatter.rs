//! The posts that belong to no spreading hashtag.

use std::ops::Range;

use crate::World;
use crate::names::{EVERYDAY, Hashtag, SPAM};
use crate::network::Network;
use crate::popularity::User;
use crate::post::{HOUR, MENTION_SHARE, Millis, Post, SPAN};
use crate::rng::{Rng, Stream};

const REPOST_SHARE: f64 = 0.2;
const EVERYDAY_SHARE: f64 = 0.12;
const RECURRING_SHARE: f64 = 0.03;
/// Bots make this share of the posts in the first hour of every eight, with a few accounts and hashtags.
const BOT_SHARE: f64 = 0.06;
const BOTS: u32 = 6;
const LONG_TAIL_SHARE: f64 = 0.65;

/// Post `number` of the world, somewhere in the given period.
pub fn post(world: &World, network: &Network, number: u64, period: &Range<Millis>) -> Post {
    let rng = &mut Rng::new(world.seed, Stream::Chatter).of(number);
    let time = period.start + (rng.fraction() * (period.end - period.start) as f64) as Millis;
    if (time / HOUR).is_multiple_of(8) && rng.chance(BOT_SHARE) {
        let user = network.users - 1 - rng.below(BOTS);
        let hashtags = [Some(Hashtag::Spam(rng.below(SPAM.len() as u32).into())), None];
        return Post { time, user, hashtags, repost_of: None, mention: None };
    }
    // The well followed post more.
    let author = rng.skewed_below(world.users) as User;
    let hashtags = [rng.chance(LONG_TAIL_SHARE).then(|| long_tail(world, time, rng)), lasting(world, rng)];
    if rng.chance(REPOST_SHARE) {
        let user = network.any_follower(author, rng);
        return Post { time, user, hashtags, repost_of: Some(author), mention: None };
    }
    let mention = rng.chance(MENTION_SHARE).then(|| network.any_follower(author, rng));
    Post { time, user: author, hashtags, repost_of: None, mention }
}

/// Now and then, one of the hashtags that are in use from the first day to the last.
fn lasting(world: &World, rng: &mut Rng) -> Option<Hashtag> {
    if rng.chance(RECURRING_SHARE) {
        return Some(Hashtag::Recurring(rng.below(world.recurring_hashtags()).into()));
    }
    rng.chance(EVERYDAY_SHARE).then(|| Hashtag::Everyday(rng.skewed_below(EVERYDAY.len() as u64)))
}

/// One of the hashtags in passing use at that time. New ones keep coming, and each lasts about a day.
fn long_tail(world: &World, time: Millis, rng: &mut Rng) -> Hashtag {
    // The paper's data has a hashtag for every 25 posts. A small world has more, to keep each far below n.
    let all = world.posts as f64 / (world.notable_posts() / 8.0).min(25.0);
    let in_use = (all / 30.0) as u64;
    let newest = in_use + (all * time as f64 / SPAN as f64) as u64;
    Hashtag::LongTail(newest - rng.skewed_below(in_use))
}
