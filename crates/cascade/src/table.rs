//! The table of hashtags, which never keeps an alert waiting for all of it.
//!
//! It is cut into segments, so that it grows a little at a time. It is saved a segment at a time too, as it
//! stood when the saving began: a count that is about to change is saved first, out of its turn.

use foldhash::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

const SEGMENTS: usize = 256;

/// A count of any kind for each hashtag.
pub struct HashtagTable<Count> {
    /// By the hashtag's UTF-8 bytes, without `#`.
    segments: Vec<HashMap<Box<[u8]>, Entry<Count>>>,
    /// How many savings have begun.
    saving: u32,
    /// The segments from this one on are still to be saved.
    next_segment: usize,
    /// Hashtags and their counts that have been saved and not yet taken.
    saved: Vec<u8>,
}

struct Entry<Count> {
    count: Count,
    /// The latest saving that needs nothing more of it.
    done_for: u32,
}

impl<Count> Default for HashtagTable<Count> {
    fn default() -> Self {
        let segments = std::iter::repeat_with(HashMap::default).take(SEGMENTS).collect();
        Self { segments, saving: 0, next_segment: SEGMENTS, saved: Vec::new() }
    }
}

impl<Count: Default + Serialize> HashtagTable<Count> {
    /// Reads all that one saving gave, in which each count is a `Stored`.
    pub fn from_bytes<Stored: DeserializeOwned + Into<Count>>(mut bytes: &[u8]) -> postcard::Result<Self> {
        let mut hashtags = Self::default();
        while !bytes.is_empty() {
            let ((hashtag, saved), rest) = postcard::take_from_bytes::<(&[u8], Stored)>(bytes)?;
            hashtags.change(hashtag, |count| *count = saved.into());
            bytes = rest;
        }
        Ok(hashtags)
    }

    /// Changes a hashtag's count, which is empty if it had none.
    #[inline]
    pub fn change<T>(&mut self, hashtag: &[u8], change: impl FnOnce(&mut Count) -> T) -> T {
        let segment = &mut self.segments[segment_of(hashtag)];
        let entry = match segment.get_mut(hashtag) {
            Some(entry) => entry,
            None => segment
                .entry(hashtag.into())
                .or_insert(Entry { count: Count::default(), done_for: self.saving }),
        };
        entry.save(hashtag, self.saving, &mut self.saved);
        change(&mut entry.count)
    }

    /// A hashtag's count, if it has one.
    #[inline]
    pub fn get(&self, hashtag: &[u8]) -> Option<&Count> {
        self.segments[segment_of(hashtag)].get(hashtag).map(|entry| &entry.count)
    }

    /// Drops hashtags, also from a saving that has not come to them.
    pub fn retain(&mut self, keep: impl Fn(&Count) -> bool) {
        self.segments.iter_mut().for_each(|segment| segment.retain(|_, entry| keep(&entry.count)));
    }

    /// Every hashtag and its count, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &Count)> {
        self.segments.iter().flatten().map(|(hashtag, entry)| (&**hashtag, &entry.count))
    }

    /// How many hashtags it has.
    pub fn size(&self) -> usize {
        self.segments.iter().map(HashMap::len).sum()
    }

    /// Begins a saving. The one before must have ended.
    pub fn begin_saving(&mut self) {
        (self.saving, self.next_segment) = (self.saving + 1, 0);
    }

    /// Saves another segment, and gives what has been saved since the last call. `None` is the end.
    pub fn save_more(&mut self) -> Option<Vec<u8>> {
        for (hashtag, entry) in self.segments.get_mut(self.next_segment)? {
            entry.save(hashtag, self.saving, &mut self.saved);
        }
        self.next_segment += 1;
        Some(std::mem::take(&mut self.saved))
    }
}

#[inline]
fn segment_of(hashtag: &[u8]) -> usize {
    xxh3_64(hashtag) as usize % SEGMENTS
}

impl<Count: Serialize> Entry<Count> {
    #[inline]
    fn save(&mut self, hashtag: &[u8], saving: u32, saved: &mut Vec<u8>) {
        if std::mem::replace(&mut self.done_for, saving) != saving {
            let pair = (serde_bytes::Bytes::new(hashtag), &self.count);
            *saved = postcard::to_extend(&pair, std::mem::take(saved)).expect("a count can always be packed");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    type Hashtags = HashtagTable<u64>;

    fn posts(hashtags: &Hashtags) -> BTreeMap<Vec<u8>, u64> {
        hashtags.iter().map(|(hashtag, count)| (hashtag.into(), *count)).collect()
    }

    #[test]
    fn a_saving_holds_the_counts_as_they_were_when_it_began() {
        let (mut hashtags, mut post) = (Hashtags::default(), 0u64);
        let mut add_posts = |hashtags: &mut Hashtags, count: u64| {
            for _ in 0..count {
                post += 1;
                hashtags.change((post * post % (post / 3 + 1)).to_string().as_bytes(), |count| *count += 1);
            }
        };
        for _ in 0..3 {
            add_posts(&mut hashtags, 3_000);
            let (expected, mut saved) = (posts(&hashtags), Vec::new());
            hashtags.begin_saving();
            while let Some(part) = hashtags.save_more() {
                saved.extend(part);
                add_posts(&mut hashtags, 20);
            }
            assert!(
                posts(&Hashtags::from_bytes::<u64>(&saved).unwrap()) == expected
                    && posts(&hashtags) != expected
            );
        }
    }
}
