//! Each author's record: how often they post, and how the hashtags that they took up went on to grow.

use foldhash::HashMap;
use groundswell_core::{Key, Micros};
use groundswell_features::{PostTraits, TrendSettings};
use serde::{Deserialize, Serialize};

/// What is left of an author's record with each new outcome, and of everyone's.
const AUTHOR_DECAY: f32 = 0.98;
const PLATFORM_DECAY: f32 = 0.9999;
/// A record counts as if it began with this much weight of ordinary outcomes.
const PRIOR_WEIGHT: f32 = 3.0;
/// The long scale of an author's posts is this many times τ.
const MEMORIES: Micros = 4;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Authors {
    authors: HashMap<Key, Author>,
    everyone: Record,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Author {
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
    /// Notes a post, and gives its author's traits. One with no post since `idle_before` starts anew. The data began
    /// with a post at `first_post`.
    #[inline]
    pub fn note_post(
        &mut self,
        author: Key,
        [first_post, idle_before, time]: [Micros; 3],
        settings: &TrendSettings,
    ) -> PostTraits {
        let author = self.authors.entry(author).or_default();
        let [long, horizon] = [MEMORIES * settings.memory(), settings.horizon].map(|scale| scale as f32);
        if author.last_post < idle_before || author.posts[0] == 0.0 {
            *author = Author { last_post: time - MEMORIES * settings.memory(), ..Author::default() };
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
    #[inline]
    pub fn note_outcome(&mut self, author: Key, before: u32, after: u32) {
        // Being early tells more than joining a crowd.
        let weight = (before as f32).sqrt().recip();
        let growth = ((1.0 + after as f32) / (1.0 + before as f32)).ln();
        self.everyone.add(weight, growth, PLATFORM_DECAY);
        if let Some(Author { record, .. }) = self.authors.get_mut(&author) {
            record.add(weight, growth, AUTHOR_DECAY);
        }
    }

    /// An estimate of the memory that they take, in a table that is half full.
    pub fn bytes(&self) -> usize {
        self.authors.len() * 2 * size_of::<(Key, Author)>()
    }

    /// Forgets a share of the authors, those who have posted least of late.
    pub fn forget_quietest(&mut self, share: f64, now: Micros, settings: &TrendSettings) {
        let scale = (MEMORIES * settings.memory()) as f32;
        // The bits of a positive float sort as it does.
        let rank = |key: &Key, author: &Author| {
            (
                (author.posts[0] * ((author.last_post - now) as f32 / scale).exp()).to_bits(),
                key.stable_hash() as u32,
            )
        };
        let mut ranks = Vec::from_iter(self.authors.iter().map(|(key, author)| rank(key, author)));
        let forgotten = (ranks.len() as f64 * share) as usize;
        let first_kept = (forgotten < ranks.len()).then(|| *ranks.select_nth_unstable(forgotten).1);
        self.authors.retain(|key, author| first_kept.is_some_and(|first| rank(key, author) >= first));
        // Removals leave marks in the table that would make it grow.
        self.authors = std::mem::take(&mut self.authors).into_iter().collect();
    }

    #[inline]
    pub fn knows(&self, author: Key) -> bool {
        self.authors.get(&author).is_some_and(|author| author.posts[0] > 0.0)
    }

    pub fn remove_idle(&mut self, idle_before: Micros) {
        self.authors.retain(|_, author| author.last_post >= idle_before);
    }
}
