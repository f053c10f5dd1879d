//! The tables of a [`Tracker`] are larger than the caches, and counting a post waits on each in turn. Looking up
//! many posts together beforehand lets those waits overlap.

use std::hint::black_box;

use groundswell_core::prefetch;

use super::{Hashtag, Slot, Tracker};
use crate::post::Post;
use crate::stream_post::StreamPost;

/// More than this would push the first out of the cache again.
const MOST_LEAVING: usize = 256;

impl Tracker {
    /// Brings into the cache what some posts will change, and what will age out before the last of them.
    pub fn prefetch<'a>(&self, posts: impl DoubleEndedIterator<Item = &'a StreamPost> + Clone) {
        let Some(last) = posts.clone().next_back() else { return };
        let named = posts.flat_map(|post| post.hashtags().map(|name| (name, post.users.author)));
        let coming = named.filter_map(|(name, author)| Some((*self.index.slots.get(name)?, author)));
        let leaving = self.recent.iter().take_while(|post| post.time <= last.time - self.settings.horizon);
        let pairs =
            Vec::from_iter(coming.chain(leaving.take(MOST_LEAVING).map(|post| (post.slot, post.author))));
        pairs.iter().for_each(|&(slot, _)| self.prefetch_hashtag(slot));
        black_box(pairs.iter().filter(|pair| self.index.pairs.contains(pair)).count());
        black_box(pairs.iter().filter(|&&(_, author)| self.authors.knows(author)).count());
    }

    fn prefetch_hashtag(&self, slot: Slot) {
        let Hashtag { name, activity, last_counted, .. } = &self.hashtags[slot as usize];
        prefetch(name);
        prefetch(last_counted);
        activity.prefetch();
    }
}
