//! Joins Weng et al.'s retweets and mentions to their posts, on hashtag, time and actor.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashMap;
use groundswell_core::{Key, Micros};
use rayon::prelude::*;

use crate::{PostBatch, Repost};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum InteractionKind {
    Retweet,
    Mention,
}

/// An entry of the retweet file or the mention file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Interaction {
    pub post: Key,
    pub kind: InteractionKind,
    pub target: Key,
}

pub(crate) fn post_key(hashtag: Key, time: Micros, actor: Key) -> Key {
    let highs = u64::from(hashtag.high) << 32 | u64::from(actor.high);
    Key::text([hashtag.low, time as u64, actor.low, highs].map(u64::to_le_bytes).as_flattened())
}

pub(crate) struct Interactions {
    sorted: Vec<Interaction>,
    /// Where each post's interactions start.
    starts: HashMap<Key, usize>,
    matched: Vec<AtomicBool>,
}

impl Interactions {
    pub fn new(mut sorted: Vec<Interaction>) -> Self {
        sorted.par_sort_unstable();
        let starts =
            sorted.iter().enumerate().rev().map(|(index, interaction)| (interaction.post, index)).collect();
        Self { starts, matched: sorted.iter().map(|_| AtomicBool::new(false)).collect(), sorted }
    }

    pub fn unmatched(&self) -> u64 {
        self.matched.iter().filter(|matched| !matched.load(Relaxed)).count() as u64
    }

    /// Where a user posts a hashtag twice in a second, each post takes one retweet and the first all mentions.
    pub fn apply(&self, batch: &mut PostBatch) {
        if self.sorted.is_empty() {
            return;
        }
        let mut duplicates_seen: HashMap<usize, usize> = HashMap::default();
        for post in &mut batch.posts {
            let key =
                post_key(Key::text(batch.hashtags.get(post.hashtags.start as usize)), post.time, post.user);
            let first_mention = batch.mentions.len();
            if let Some(&start) = self.starts.get(&key) {
                let duplicates = duplicates_seen.entry(start).or_default();
                let interaction_at =
                    |index: usize| self.sorted.get(index).filter(|interaction| interaction.post == key);
                if let Some(retweet) = interaction_at(start + *duplicates)
                    .filter(|interaction| interaction.kind == InteractionKind::Retweet)
                {
                    post.repost = Repost::Of(retweet.target);
                    self.matched[start + *duplicates].store(true, Relaxed);
                }
                let own = (start..)
                    .map_while(|index| Some((index, interaction_at(index).filter(|_| *duplicates == 0)?)));
                for (index, mention) in
                    own.filter(|(_, interaction)| interaction.kind == InteractionKind::Mention)
                {
                    if batch.mentions[first_mention..].last() != Some(&mention.target) {
                        batch.mentions.push(mention.target);
                    }
                    self.matched[index].store(true, Relaxed);
                }
                *duplicates += 1;
            }
            post.mentions = first_mention as u32..batch.mentions.len() as u32;
        }
    }
}
