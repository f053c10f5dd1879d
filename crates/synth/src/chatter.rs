//! The posts that belong to no spreading hashtag.

use std::ops::Range;

use crate::World;
use crate::names::{EVERYDAY, Hashtag};
use crate::network::Network;
use crate::popularity::User;
use crate::post::{MENTION_SHARE, Moment, Post, SPAN};
use crate::rng::{Purpose, Rng};

const REPOST_SHARE: f64 = 0.2;
const EVERYDAY_SHARE: f64 = 0.12;
const FLEETING_SHARE: f64 = 0.65;

/// Post `number` of the world, somewhere in the given period.
pub fn post(world: &World, network: &Network, number: u64, period: &Range<Moment>) -> Post {
    let rng = &mut Rng::new(world.seed, Purpose::Chatter).of(number);
    let time = period.start + (rng.fraction() * (period.end - period.start) as f64) as Moment;
    // The well followed post more.
    let author = rng.skewed_below(world.users) as User;
    let hashtags = [
        rng.chance(FLEETING_SHARE).then(|| fleeting(world, time, rng)),
        rng.chance(EVERYDAY_SHARE).then(|| Hashtag::Everyday(rng.skewed_below(EVERYDAY.len() as u64))),
    ];
    if rng.chance(REPOST_SHARE) {
        let user = network.any_follower(author, rng);
        return Post { time, user, hashtags, repost_of: Some(author), mention: None };
    }
    let mention = rng.chance(MENTION_SHARE).then(|| network.any_follower(author, rng));
    Post { time, user: author, hashtags, repost_of: None, mention }
}

/// One of the hashtags in passing use at that time. New ones keep coming, and each lasts about a day.
fn fleeting(world: &World, time: Moment, rng: &mut Rng) -> Hashtag {
    // The paper's data has a hashtag for every 25 posts. A small world has more, to keep each far below n.
    let all = world.posts as f64 / (world.notable_posts() / 8.0).min(25.0);
    let in_use = (all / 30.0) as u64;
    let newest = in_use + (all * time as f64 / SPAN as f64) as u64;
    Hashtag::Fleeting(newest - rng.skewed_below(in_use))
}
