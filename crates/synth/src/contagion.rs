//! The life of one hashtag: a branching process on the follower graph, with fading novelty.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use crate::World;
use crate::names::Hashtag;
use crate::network::Network;
use crate::popularity::User;
use crate::post::{HOUR, MENTION_SHARE, Millis, Post, SPAN};
use crate::rng::{Rng, Stream};

/// How likely an exposed user is to use a hashtag that they have used before.
const REPEAT_CHANCE: f64 = 0.15;

/// The posts in the world for each hashtag that is born, in multiples of n. About one in three reaches n.
const NOTABLE_SIZES_PER_BIRTH: f64 = 4.2;

/// One birth in this many is no new hashtag, but a surge of a recurring one.
const BIRTHS_FOR_EACH_SURGE: u64 = 12;

/// How many hashtags are born in the world's 30 days.
pub fn births(world: &World) -> u64 {
    // Attention is limited: where feeds are crowded, fewer hashtags get a start. The power is fitted so
    // that a world of the paper's size has about as many rows as the paper's data.
    let attention = (200.0 / world.mean_followers()).min(1.0).powf(1.31);
    (attention * world.posts as f64 / world.notable_posts() / NOTABLE_SIZES_PER_BIRTH).ceil() as u64
}

/// A hashtag's hidden parameters, which are not written out.
struct Parameters {
    /// How many people bring it in from outside the network.
    seeds: u32,
    /// How many followers an average user's post persuades while the hashtag is new.
    infectivity: f64,
    /// The mean delay between a post and those that it causes.
    delay: f64,
    /// The age at which infectivity has fallen to 1/e.
    decay_time: f64,
    /// How likely it is to make sense in another community.
    breadth: f64,
    /// The share of its followers' posts that are reposts.
    repost_share: f64,
}

impl Parameters {
    fn draw(world: &World, rng: &mut Rng) -> Parameters {
        let delay = rng.between(0.4, 2.5) * HOUR as f64;
        let breadth = rng.between(0.02, 1.0);
        Parameters {
            seeds: (world.notable_posts() * rng.between(0.05, 0.2)).ceil() as u32,
            // A hashtag that suits only one community spreads faster in it, so a fast start is a poor guide.
            infectivity: rng.between(1.8, 3.35) * 2.0 / (1.0 + breadth),
            delay,
            decay_time: delay * rng.between(3.0, 10.0),
            breadth,
            repost_share: rng.between(0.3, 0.8),
        }
    }
}

/// All posts of hashtag `number`, in time order.
pub fn spread(world: &World, network: &Network, number: u64, birth: Millis) -> Vec<Post> {
    let rng = &mut Rng::new(world.seed, Stream::Contagion).of(number);
    let parameters = Parameters::draw(world, rng);
    let hashtag = match number % BIRTHS_FOR_EACH_SURGE {
        0 => Hashtag::Recurring(rng.below(world.recurring_hashtags()).into()),
        _ => Hashtag::Spreading(number),
    };
    let origin = rng.below(network.users);

    // Who is about to post, when, and after seeing whose post.
    let mut pending: BinaryHeap<Reverse<(Millis, User, Option<User>)>> = BinaryHeap::new();
    for _ in 0..parameters.seeds {
        let is_from_anywhere = rng.chance(parameters.breadth);
        let user = if is_from_anywhere { rng.below(network.users) } else { network.neighbour(origin, rng) };
        pending.push(Reverse((birth + rng.wait(parameters.decay_time / 2.0) as Millis, user, None)));
    }

    let mut adopters = HashSet::new();
    let mut posts = Vec::new();
    while let Some(Reverse((time, user, source))) = pending.pop()
        && time < SPAN
    {
        if !adopters.insert(user) && !rng.chance(REPEAT_CHANCE) {
            continue;
        }
        let repost_of = source.filter(|_| rng.chance(parameters.repost_share));
        let mention = (repost_of.is_none() && rng.chance(MENTION_SHARE))
            .then(|| source.unwrap_or_else(|| network.any_follower(user, rng)));
        posts.push(Post { time, user, hashtags: [Some(hashtag), None], repost_of, mention });

        let novelty = (-((time - birth) as f64) / parameters.decay_time).exp();
        // Large audiences are less attentive.
        let reach = (f64::from(network.followers(user)) / world.mean_followers()).sqrt();
        for _ in 0..rng.round(parameters.infectivity * novelty * reach) {
            let follower = network.any_follower(user, rng);
            if network.community(follower) == network.community(user) || rng.chance(parameters.breadth) {
                pending.push(Reverse((time + rng.wait(parameters.delay) as Millis, follower, Some(user))));
            }
        }
    }
    posts
}
