//! The tables of a [`Tracker`] are larger than the caches, and counting a post waits on each in turn. Looking up
//! many posts together beforehand lets those waits overlap.

use groundswell_core::prefetch_whole;
use smallvec::SmallVec;

use super::{Slot, Tracker};
use crate::named_log::{CachedIndex, NOT_CACHED};
use crate::post::Post;
use crate::post_ref::PostRef;

/// More than this would push the first out of the cache again.
const MOST_LEAVING: usize = 256;

impl Tracker {
    /// Brings into the cache what some posts will change, and what will age out before the last of them.
    #[inline]
    pub fn prefetch<'a>(&self, posts: impl Iterator<Item = PostRef<'a>>) {
        let cached = |cache: &CachedIndex| Some(cache.get()).filter(|&index| index != NOT_CACHED);
        let (mut slots, mut last_time) = (SmallVec::<[Slot; 128]>::new(), None);
        for post in posts {
            last_time = Some(post.time());
            for hashtag in post.hashtags() {
                let author = post.author_cache().and_then(cached);
                let author = author.or_else(|| self.authors.find(post.author(), NOT_CACHED));
                author.inspect(|&index| self.authors.prefetch(index));
                let slot = hashtag.slot_cache().and_then(|(_, cache)| cached(cache));
                if let Some(slot) = slot.or_else(|| self.find(hashtag.name())) {
                    prefetch_whole(&self.hashtags[slot as usize]);
                    self.index.pairs.prefetch((slot, post.author()));
                    slots.push(slot);
                }
            }
        }
        let leaving =
            self.recent.iter().take_while(|post| Some(post.time + self.settings.horizon) <= last_time);
        for post in leaving.take(MOST_LEAVING) {
            self.authors.prefetch(post.author_index);
            prefetch_whole(&self.hashtags[post.slot as usize]);
            self.index.pairs.prefetch((post.slot, post.author));
        }
        slots.iter().for_each(|&slot| self.hashtags[slot as usize].activity.prefetch_timeline());
    }
}
