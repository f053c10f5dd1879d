//! Each author's record: how often they post, and how the hashtags that they took up went on to grow.

use foldhash::HashMap;
use groundswell_core::{Key, Micros, prefetch_whole};
use groundswell_features::{PostTraits, TrendSettings};
use serde::{Deserialize, Serialize};

/// What is left of an author's record with each new outcome, and of everyone's.
const AUTHOR_DECAY: f32 = 0.98;
const PLATFORM_DECAY: f32 = 0.9999;
/// A record counts as if it began with this much weight of ordinary outcomes.
const PRIOR_WEIGHT: f32 = 3.0;
/// The long time scale of an author's posts is this many times τ.
const LONG_SCALE: Micros = 4;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Authors {
    authors: Vec<Author>,
    everyone: Record,
    #[serde(skip)]
    indices: HashMap<Key, u32>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Author {
    key: Key,
    record: Record,
    last_post: Micros,
    /// Σ exp(−age / scale) over their counted posts as of the last, at a long scale and at one horizon.
    posts: [f32; 2],
}

/// Weighted sums over outcomes, each of which is the logarithm of a hashtag's growth over one horizon.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Record {
    weight: f32,
    growth: f32,
    gains: f32,
}

impl Record {
    #[inline]
    fn add(&mut self, weight: f32, growth: f32, decay: f32) {
        self.weight = self.weight * decay + weight;
        self.growth = self.growth * decay + weight * growth;
        self.gains = self.gains * decay + weight * growth.max(0.0);
    }
}

impl Authors {
    /// Works out where each author is, after they were read from a file or some were removed.
    pub fn reindex(&mut self) {
        self.indices = self.authors.iter().map(|author| author.key).zip(0..).collect();
    }

    /// An author's index, which may still be the `cached` one.
    #[inline]
    pub fn find(&self, key: Key, cached: u32) -> Option<u32> {
        let is_there = self.authors.get(cached as usize).is_some_and(|author| author.key == key);
        if is_there { Some(cached) } else { self.indices.get(&key).copied() }
    }

    /// The same, adding an author who is new.
    #[inline]
    pub fn find_or_add(&mut self, key: Key, cached: u32) -> u32 {
        self.find(key, cached).unwrap_or_else(|| {
            self.authors.push(Author { key, ..Author::default() });
            *self.indices.entry(key).or_insert(self.authors.len() as u32 - 1)
        })
    }

    /// Makes room for this many in all.
    pub fn reserve(&mut self, authors: usize) {
        self.authors.reserve(authors.saturating_sub(self.authors.len()));
    }

    #[inline]
    pub fn prefetch(&self, index: u32) {
        self.authors.get(index as usize).into_iter().for_each(prefetch_whole);
    }

    /// Notes a post at `time`, and gives its author's traits. One with no post since `idle_before` starts anew. The
    /// data began with a post at `first_post`.
    #[inline]
    pub fn note_post(
        &mut self,
        index: u32,
        time: Micros,
        first_post: Micros,
        idle_before: Micros,
        settings: &TrendSettings,
    ) -> PostTraits {
        let author = &mut self.authors[index as usize];
        let [long, horizon] = [LONG_SCALE * settings.memory(), settings.horizon].map(|scale| scale as f32);
        if author.last_post < idle_before || author.posts[0] == 0.0 {
            *author = Author {
                key: author.key,
                last_post: time - LONG_SCALE * settings.memory(),
                ..Author::default()
            };
        }
        let pause = (time - author.last_post) as f32;
        let posts =
            [author.posts[0] * (-pause / long).exp(), author.posts[1] * (-(pause / horizon).min(30.0)).exp()];
        (author.last_post, author.posts) = (time, posts.map(|posts| posts + 1.0));
        // Early in the data everyone would look like a newcomer.
        let seen = 1.0 - (-((time - first_post) as f32 + horizon) / long).exp();

        let record = author.record;
        let usual_growth = self.everyone.growth / (self.everyone.weight + 1.0);
        PostTraits {
            author_growth: (record.growth - usual_growth * record.weight) / (record.weight + PRIOR_WEIGHT),
            author_gains: record.gains / (record.weight + PRIOR_WEIGHT),
            author_activity: [1.0 + posts[0] / seen, 1.0 + posts[1], 0.01 + pause.min(long) / horizon]
                .map(f32::ln),
            ..PostTraits::default()
        }
    }

    /// Notes that a hashtag had `before` recent posts when an author took it up, and `after` a horizon later.
    /// An author who has been forgotten since has no index.
    #[inline]
    pub fn note_outcome(&mut self, index: Option<u32>, before: u32, after: u32) {
        // Being early tells more than joining a crowd.
        let weight = (before as f32).sqrt().recip();
        let growth = ((1.0 + after as f32) / (1.0 + before as f32)).ln();
        self.everyone.add(weight, growth, PLATFORM_DECAY);
        if let Some(index) = index {
            self.authors[index as usize].record.add(weight, growth, AUTHOR_DECAY);
        }
    }

    /// An estimate of the memory that they take, with room to grow.
    pub fn bytes(&self) -> usize {
        self.authors.len() * (size_of::<Author>() * 3 / 2 + 2 * size_of::<(Key, u32)>())
    }

    /// Forgets a share of the authors, those who have posted least of late.
    pub fn forget_quietest(&mut self, share: f64, now: Micros, settings: &TrendSettings) {
        let scale = (LONG_SCALE * settings.memory()) as f32;
        // The bits of a positive float sort as it does.
        let rank = |author: &Author| {
            let posts = author.posts[0] * ((author.last_post - now) as f32 / scale).exp();
            (posts.to_bits(), author.key.stable_hash() as u32)
        };
        let mut ranks = Vec::from_iter(self.authors.iter().map(rank));
        let forgotten = (ranks.len() as f64 * share) as usize;
        let first_kept = (forgotten < ranks.len()).then(|| *ranks.select_nth_unstable(forgotten).1);
        self.retain(|author| first_kept.is_some_and(|first| rank(author) >= first));
    }

    pub fn remove_idle(&mut self, idle_before: Micros) {
        self.retain(|author| author.last_post >= idle_before);
    }

    fn retain(&mut self, keep: impl Fn(&Author) -> bool) {
        self.authors.retain(keep);
        if self.authors.len() != self.indices.len() {
            self.indices = HashMap::default();
            self.reindex();
        }
    }
}
