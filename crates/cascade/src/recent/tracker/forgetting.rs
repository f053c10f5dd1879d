//! Keeps a tracker within a limit of memory. Sizes come from lengths and never from capacities, so a tracker that
//! was read from a file forgets just what the one that was saved would have.

use xxhash_rust::xxh3::xxh3_64;

use super::{CountedPost, Hashtag, Slot, Tracker};
use crate::recent::pairs::Pair;

/// A recent post in the queue and in the table of pairs, both of which may be half full.
const POST_BYTES: usize = 2 * (size_of::<CountedPost>() + size_of::<Pair>());
/// A hashtag in its slot and in the table of names.
const HASHTAG_BYTES: usize = size_of::<Hashtag>() + 2 * size_of::<(Box<[u8]>, Slot)>();

impl Hashtag {
    fn bytes(&self) -> usize {
        let names = 2 * self.name.len().next_multiple_of(16);
        HASHTAG_BYTES + names + 2 * self.activity.heap_bytes() + self.activity.recent() as usize * POST_BYTES
    }
}

impl Tracker {
    /// An estimate of the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.authors.bytes() + self.all().map(|(slot, _)| self.hashtags[slot as usize].bytes()).sum::<usize>()
    }

    /// Forgets the quietest hashtags and authors until it takes no more than `limit`. Active hashtags go last.
    /// Returns the slots that are now free, in order.
    pub fn forget_quietest(&mut self, limit: usize) -> Vec<Slot> {
        let (now, bytes) = (self.now.unwrap_or(0), self.bytes());
        if bytes <= limit {
            return Vec::new();
        }
        // A forecast loses less by a forgotten author than by a forgotten hashtag, so authors get a third at most.
        let share_kept = (limit as f64 / bytes as f64).min(limit as f64 / 3.0 / self.authors.bytes() as f64);
        self.authors.forget_quietest(1.0 - share_kept, now, &self.settings);

        // The bits of a positive float sort as it does.
        let rank = |(slot, name): (Slot, &[u8])| {
            let weight = self.hashtags[slot as usize].activity.weight(now, &self.settings) as f32;
            (self.index.active.contains(&slot), weight.to_bits(), xxh3_64(name), slot)
        };
        let mut quietest = Vec::from_iter(self.all().map(rank));
        quietest.sort_unstable();
        let (mut bytes, mut freed) = (self.bytes(), Vec::new());
        for (.., slot) in quietest {
            if bytes <= limit {
                break;
            }
            let hashtag = std::mem::take(&mut self.hashtags[slot as usize]);
            bytes -= hashtag.bytes();
            self.index.slots.remove(&hashtag.name);
            self.index.active.remove(&slot);
            freed.push(slot);
        }
        freed.sort_unstable();
        self.index.free.extend(&freed);
        self.grown.retain(|slot| freed.binary_search(slot).is_err());
        self.drop_posts_of_free_slots();
        freed
    }

    /// The posts that remain are numbered anew, since each names the one before it by its place in the queue.
    fn drop_posts_of_free_slots(&mut self) {
        let Self { recent, hashtags, index, aged_out, .. } = self;
        hashtags.iter_mut().for_each(|hashtag| hashtag.last_counted = 0);
        let mut number = *aged_out;
        recent.retain_mut(|post| {
            let hashtag = &mut hashtags[post.slot as usize];
            if hashtag.activity.span().is_none() {
                index.pairs.remove((post.slot, post.author));
                return false;
            }
            number += 1;
            post.previous = std::mem::replace(&mut hashtag.last_counted, number);
            true
        });
    }
}
