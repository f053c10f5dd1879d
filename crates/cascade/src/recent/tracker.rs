//! The state machine: posts go in, time moves on, and any hashtag can be read at the present.

mod forgetting;
mod lookup;
mod prefetch;

use std::cell::Cell;
use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use groundswell_core::{DAY, Key, Micros};
use groundswell_features::{Activity, Moment, Platform, PostTraits, TrendSettings};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::authors::Authors;
use super::pairs::Pairs;
use crate::named_log::{NOT_CACHED, NamedLog};
use crate::post::Post;
use crate::post_ref::{HashtagRef, PostRef};
use crate::record::HashtagId;

/// A hashtag has grown when this share of its recent posts came since it last did.
const GROWTH_SHARE: u32 = 8;
/// Idle hashtags and authors are removed this many times in the time that they take to expire.
const SWEEPS: Micros = 8;
const OVER_A_YEAR: Micros = 400 * DAY;

/// A hashtag's place in a [`Tracker`]. It stays the hashtag's for two horizons after its last post at least.
pub type Slot = u32;

/// A counted post's time and author, and whether it is a repost.
pub type LatestPost = (Micros, Key, bool);

/// The counted posts of every hashtag. Its serialised form is part of the format of a checkpoint.
#[derive(Serialize, Deserialize)]
pub struct Tracker {
    settings: TrendSettings,
    expiry: Expiry,
    now: Option<Micros>,
    swept_at: Option<Micros>,
    platform: Activity,
    authors: Authors,
    /// By slot. A free one has no name.
    hashtags: Vec<Hashtag>,
    /// The counted posts of the last horizon, oldest first, and how many have left it.
    recent: VecDeque<CountedPost>,
    aged_out: u64,
    /// The hashtags that have grown since they were last taken.
    grown: Vec<Slot>,
    #[serde(skip)]
    index: Index,
}

/// How long an idle hashtag or author is remembered, and how long a hashtag that has ever been active.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Expiry {
    usual: Micros,
    once_active: Micros,
}

impl Expiry {
    #[inline]
    fn has_expired(self, activity: &Activity, now: Micros, predict_at: u32) -> bool {
        let expire_after = if activity.peak() >= predict_at { self.once_active } else { self.usual };
        activity.span().is_some_and(|(_, last_post)| now - last_post > expire_after)
    }
}

/// What can be worked out from the rest.
#[derive(Default)]
struct Index {
    slots: HashMap<Box<[u8]>, Slot>,
    free: Vec<Slot>,
    pairs: Pairs,
    active: HashSet<Slot>,
}

#[derive(Default, Serialize, Deserialize)]
struct Hashtag {
    name: Box<[u8]>,
    activity: Activity,
    /// When it last became active, and when it last stopped being so.
    active_since: Micros,
    inactive_since: Option<Micros>,
    posts_since_grown: u32,
    /// The number of its last counted post, among all, from 1.
    last_counted: u64,
    /// Its number in the log that has cached its slot, if one has.
    #[serde(skip)]
    number_in_log: Option<HashtagId>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct CountedPost {
    time: Micros,
    author: Key,
    slot: Slot,
    /// The hashtag's recent posts, this one included.
    recent: u32,
    is_repost: bool,
    /// The number of the hashtag's counted post before this one.
    previous: u64,
    /// Where its author was last found.
    #[serde(skip)]
    author_index: u32,
}

impl Tracker {
    /// Starts before the first post.
    pub fn new(settings: TrendSettings, expire_after: Option<Micros>) -> Self {
        let mut tracker = Self {
            settings,
            expiry: Expiry::default(),
            now: None,
            swept_at: None,
            platform: Activity::default(),
            authors: Authors::default(),
            hashtags: Vec::new(),
            recent: VecDeque::new(),
            aged_out: 0,
            grown: Vec::new(),
            index: Index::default(),
        };
        tracker.configure(settings.viral_at, expire_after);
        tracker
    }

    /// Makes a tracker that was read from a file usable, unless its parts do not fit together.
    pub fn restore(&mut self) -> Option<()> {
        self.authors.reindex();
        let mut recent = vec![0; self.hashtags.len()];
        for post in &self.recent {
            *recent.get_mut(post.slot as usize)? += 1;
            self.index.pairs.insert((post.slot, post.author));
        }
        for (slot, hashtag) in (0..).zip(&self.hashtags) {
            if hashtag.activity.span().is_none() {
                self.index.free.push(slot);
            } else {
                self.index.slots.insert(hashtag.name.clone(), slot);
            }
            self.index.active.extend((hashtag.activity.recent() >= self.settings.predict_at).then_some(slot));
        }
        let is_valid =
            self.hashtags.iter().map(|it| it.activity.recent()).eq(recent) && self.settings.horizon > 0;
        (is_valid && self.grown.iter().all(|&slot| self.has_slot(slot))).then_some(())
    }

    /// Changes M, which no count depends on, and the time after which an idle hashtag or author starts anew. By
    /// default that is long enough for no usual level to show it, and for a hashtag to meet its anniversary.
    pub fn configure(&mut self, viral_at: u64, expire_after: Option<Micros>) {
        self.settings.viral_at = viral_at;
        let usual = expire_after.unwrap_or(20 * self.settings.memory()).max(2 * self.settings.horizon);
        self.expiry = Expiry {
            usual,
            once_active: if expire_after.is_some() { usual } else { usual.max(OVER_A_YEAR) },
        };
    }

    /// What it counts for.
    pub fn settings(&self) -> &TrendSettings {
        &self.settings
    }

    /// The present, which no post is after.
    pub fn now(&self) -> Option<Micros> {
        self.now
    }

    /// The time of the first post and the last.
    pub fn span(&self) -> Option<(Micros, Micros)> {
        self.platform.span()
    }

    /// How many hashtags it holds.
    pub fn size(&self) -> usize {
        self.index.slots.len()
    }

    /// Makes room for a log's hashtags and authors, so that growing does not hold them twice for a moment.
    pub fn reserve_for(&mut self, log: &NamedLog) {
        self.hashtags.reserve(log.hashtags.len().saturating_sub(self.hashtags.len()));
        self.authors.reserve(log.users.len());
    }

    /// Moves the present on to a time, unless it is past that.
    #[inline]
    pub fn advance_to(&mut self, time: Micros) {
        if Some(time) <= self.now {
            return;
        }
        self.now = Some(time);
        while let Some(post) = self.recent.pop_front_if(|post| post.time <= time - self.settings.horizon) {
            self.age_out(post);
        }
        if time - *self.swept_at.get_or_insert(time) > self.expiry.usual / SWEEPS {
            self.swept_at = Some(time);
            self.remove_idle(time);
        }
    }

    /// Counts a row for those of its hashtags that are new to it, and for the platform if it is a new post. One
    /// that is late counts as made now.
    #[inline(always)]
    pub fn add(&mut self, post: PostRef, is_new: bool, hashtags: &[HashtagRef]) {
        self.advance_to(post.time());
        let time = self.now.unwrap_or(post.time());
        if is_new {
            self.platform.add(time, &PostTraits::default(), &self.settings);
        }
        let mut counted = SmallVec::<[Slot; 8]>::new();
        for &hashtag in hashtags {
            let slot = self.slot_of(hashtag);
            if self.index.pairs.insert((slot, post.author())) {
                counted.push(slot);
            }
        }
        if counted.is_empty() {
            return;
        }
        let (author_index, traits) = self.note_author(post, time, hashtags.len());
        let (author, is_repost) = (post.author(), post.is_repost());
        for &slot in &counted {
            let (recent, previous) = self.count_for(slot, time, &traits);
            self.recent.push_back(CountedPost {
                time,
                author,
                slot,
                recent,
                is_repost,
                previous,
                author_index,
            });
        }
    }

    /// Adds a post to its author's record. Returns the author's index and the post's traits.
    #[inline]
    fn note_author(&mut self, post: PostRef, time: Micros, hashtags: usize) -> (u32, PostTraits) {
        let cache = post.author_cache();
        let index = self.authors.find_or_add(post.author(), cache.map_or(NOT_CACHED, Cell::get));
        cache.inspect(|cache| cache.set(index));
        let first_post = self.span().map_or(time, |(first, _)| first);
        let idle_before = time.saturating_sub(self.expiry.usual);
        let traits = PostTraits {
            repost: post.is_repost().into(),
            mention: post.has_mentions().into(),
            hashtags: (hashtags as f32).ln(),
            ..self.authors.note_post(index, time, first_post, idle_before, &self.settings)
        };
        (index, traits)
    }

    /// Adds the next counted post to its hashtag. Returns the hashtag's recent posts, and the number of its last one
    /// before this.
    #[inline]
    fn count_for(&mut self, slot: Slot, time: Micros, traits: &PostTraits) -> (u32, u64) {
        let (hashtag, predict_at) = (&mut self.hashtags[slot as usize], self.settings.predict_at);
        if self.expiry.has_expired(&hashtag.activity, time, predict_at) {
            *hashtag = Hashtag { name: std::mem::take(&mut hashtag.name), ..Hashtag::default() };
        }
        hashtag.activity.add(time, traits, &self.settings);
        let recent = hashtag.activity.recent();
        if recent == predict_at {
            self.index.active.insert(slot);
            // A post that comes just as another ages out leaves no break.
            if hashtag.inactive_since != Some(time) {
                hashtag.active_since = time;
            }
        }
        hashtag.posts_since_grown += 1;
        if recent >= predict_at && hashtag.posts_since_grown >= recent / GROWTH_SHARE {
            hashtag.posts_since_grown = 0;
            self.grown.push(slot);
        }
        let number = self.aged_out + self.recent.len() as u64 + 1;
        (recent, std::mem::replace(&mut hashtag.last_counted, number))
    }

    /// The active hashtags, in no order.
    pub fn active(&self) -> impl ExactSizeIterator<Item = Slot> {
        self.index.active.iter().copied()
    }

    /// The hashtags that have become active, or grown by an eighth, since the last call.
    pub fn take_grown(&mut self) -> Vec<Slot> {
        let mut grown = std::mem::take(&mut self.grown);
        grown.sort_unstable();
        grown.dedup();
        grown.retain(|slot| self.index.active.contains(slot));
        grown
    }

    /// Whether a hashtag was in use already as the posts began, and that is too recent to know its usual level.
    pub fn lacks_usual_level(&self, slot: Slot) -> bool {
        let first_posts = self.span().zip(self.hashtags[slot as usize].activity.span());
        first_posts.is_some_and(|((start, _), (first_post, _))| {
            first_post - start < self.settings.time_of(1)
                && self.now < Some(start + 2 * self.settings.horizon)
        })
    }

    /// The platform at the present.
    pub fn platform(&self) -> Platform {
        Platform::at(self.now.unwrap_or(0), &self.platform, &self.settings)
    }

    /// An active hashtag at the present, and when it last became active.
    pub fn moment<'a>(&'a self, slot: Slot, platform: &'a Platform) -> (Moment<'a>, Micros) {
        let Hashtag { activity, active_since, .. } = &self.hashtags[slot as usize];
        (Moment::new(activity, *active_since, platform), *active_since)
    }

    /// Whether a slot from a file is one of its own.
    pub fn has_slot(&self, slot: Slot) -> bool {
        (slot as usize) < self.hashtags.len()
    }

    /// A hashtag's UTF-8 bytes, without `#`.
    pub fn name(&self, slot: Slot) -> &[u8] {
        &self.hashtags[slot as usize].name
    }

    /// A hashtag's counted posts in the last horizon.
    pub fn recent(&self, slot: Slot) -> u32 {
        self.hashtags[slot as usize].activity.recent()
    }

    /// The latest of those for each of some hashtags, up to so many, oldest first.
    pub fn latest_posts(&self, slots: &[Slot], most: usize) -> Vec<Vec<LatestPost>> {
        let numbered = |number: u64| self.recent.get(number.checked_sub(self.aged_out + 1)? as usize);
        let lengths = slots.iter().map(|&slot| most.min(self.recent(slot) as usize));
        let mut latest = Vec::from_iter(lengths.clone().map(Vec::with_capacity));
        let mut numbers = Vec::from_iter(slots.iter().map(|&slot| self.hashtags[slot as usize].last_counted));
        // Each post names the one before it, so the hashtags take turns, and their waits for memory overlap.
        for _turn in 0..lengths.max().unwrap_or(0) {
            for (latest, number) in latest.iter_mut().zip(&mut numbers) {
                if let Some(post) = numbered(*number) {
                    latest.push((post.time, post.author, post.is_repost));
                    *number = post.previous;
                }
            }
        }
        latest.iter_mut().for_each(|posts| posts.reverse());
        latest
    }

    #[inline]
    fn slot_of(&mut self, hashtag: HashtagRef) -> Slot {
        let Some((number, cache)) = hashtag.slot_cache() else { return self.slot_by_name(hashtag.name()) };
        if self.hashtags.get(cache.get() as usize).is_none_or(|it| it.number_in_log != Some(number)) {
            cache.set(self.slot_by_name(hashtag.name()));
            self.hashtags[cache.get() as usize].number_in_log = Some(number);
        }
        cache.get()
    }

    #[inline]
    fn slot_by_name(&mut self, name: &[u8]) -> Slot {
        if let Some(&slot) = self.index.slots.get(name) {
            return slot;
        }
        let slot = self.index.free.pop().unwrap_or_else(|| {
            self.hashtags.push(Hashtag::default());
            self.hashtags.len() as Slot - 1
        });
        self.hashtags[slot as usize].name = name.into();
        self.index.slots.insert(name.into(), slot);
        slot
    }

    #[inline]
    fn age_out(&mut self, post: CountedPost) {
        let hashtag = &mut self.hashtags[post.slot as usize];
        if hashtag.activity.recent() == self.settings.predict_at {
            hashtag.inactive_since = Some(post.time + self.settings.horizon);
            self.index.active.remove(&post.slot);
        }
        hashtag.activity.age_out(post.time, &self.settings);
        let author = self.authors.find(post.author, post.author_index);
        self.authors.note_outcome(author, post.recent, hashtag.activity.recent());
        self.index.pairs.remove((post.slot, post.author));
        self.aged_out += 1;
    }

    fn remove_idle(&mut self, now: Micros) {
        self.authors.remove_idle(now.saturating_sub(self.expiry.usual));
        for (slot, hashtag) in (0..).zip(&mut self.hashtags) {
            if self.expiry.has_expired(&hashtag.activity, now, self.settings.predict_at) {
                self.index.slots.remove(&std::mem::take(hashtag).name);
                self.index.free.push(slot);
            }
        }
    }
}
