//! Made-up worlds of users, follows and spreading hashtags.
//!
//! A [`World`] is five numbers, and its three files are functions of them: each can be written alone,
//! streams out in memory that does not grow with the follows, and is the same for any number of threads.
//!
//! **Users** live in communities of equal size, and communities in geographies of very unequal size. One
//! user in twelve does not tell their geography.
//!
//! **Follows.** Follower counts are heavy-tailed (log-logistic). Half of an ordinary user's followers are
//! of the same community, a quarter of the same geography and the rest from anywhere; a celebrity's are
//! nearly all from anywhere. No list is stored: a user's kth follower is computed from the seed. Rows come
//! in mixed order, and a tenth of them are repeats, as when crawls overlap.
//!
//! **Hashtags** are born at a steady rate over 30 days. Each has hidden parameters: how many people bring it
//! in from outside, how catchy it is, how soon it goes stale, how fast it moves, and how well it travels
//! between communities. A post tempts some of its author's followers, who post or repost in turn. A hashtag
//! that does not travel uses up its community and dies; one that travels, or reaches a celebrity while it
//! is fresh, may go viral. Nothing else decides that, and no feature is planted.
//!
//! **Chatter** fills the rest of the posts: untagged ones, a few everyday hashtags that are there from the
//! first hour, and a long tail of hashtags used a handful of times. **Recurring** hashtags are in steady
//! use too, and now and then spread like a new one. Six **bots** push two hashtags in bursts. All posting
//! follows a daily rhythm.
//!
//! ```
//! use groundswell_core::Progress;
//! use groundswell_synth::{Size, World};
//!
//! let mut csv = Vec::new();
//! World::of(Size::Tiny).write_follows(&mut csv, &Progress::default())?;
//! assert!(csv.starts_with(b"follower,followee\n"));
//! # Ok::<(), groundswell_core::Error>(())
//! ```

mod chatter;
mod checksum;
mod contagion;
mod files;
mod follows;
mod ids;
mod names;
mod network;
mod output;
mod popularity;
mod post;
mod posts;
mod rng;
mod users;
mod world;

pub use checksum::Checksummed;
pub use world::{IdStyle, Size, World};
