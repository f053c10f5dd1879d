//! Random numbers that do not depend on the order in which things are generated.
//!
//! Every follower, hashtag and post has a generator of its own, keyed by the seed and its number, so it can be
//! made on any thread and in any order. It is SplitMix64, which costs nothing to start, and whose
//! sequence no library upgrade can change.

const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// What a generator is for. Each use has an independent stream of numbers.
#[derive(Clone, Copy)]
pub enum Stream {
    Ids,
    Followers,
    RowOrder,
    Profiles,
    Contagion,
    Chatter,
}

#[derive(Clone, Copy)]
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64, stream: Stream) -> Rng {
        Rng(scramble(seed)).of(stream as u64)
    }

    /// The generator of one numbered thing.
    #[inline]
    pub fn of(self, number: u64) -> Rng {
        Rng(scramble(self.0 ^ number.wrapping_mul(GOLDEN_STEP)))
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_STEP);
        scramble(self.0)
    }

    #[inline]
    pub fn below(&mut self, limit: u32) -> u32 {
        (((self.bits() >> 32) * u64::from(limit)) >> 32) as u32
    }

    /// From 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.fraction() < probability
    }

    /// Between two positive bounds, evenly on a logarithmic scale.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.fraction())
    }

    /// Below the limit, with small numbers likelier.
    pub fn skewed_below(&mut self, limit: u64) -> u64 {
        (self.fraction().powi(2) * limit as f64) as u64
    }

    /// An exponential waiting time.
    pub fn wait(&mut self, mean: f64) -> f64 {
        -mean * (1.0 - self.fraction()).ln()
    }

    /// One of the two whole numbers around `mean`, so that the average is `mean`.
    pub fn round(&mut self, mean: f64) -> u32 {
        (mean + self.fraction()) as u32
    }
}

#[inline]
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
