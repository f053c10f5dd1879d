//! A post, and the clock of the world that it is in.

use crate::World;
use crate::names::Hashtag;
use crate::popularity::User;

/// Milliseconds since the world began, before the daily rhythm is applied. Posts are spread evenly over this time.
pub type Millis = u64;

pub const HOUR: Millis = 3_600_000;
pub const DAY: Millis = 24 * HOUR;
pub const SPAN: Millis = World::DAYS * DAY;

/// The share of posts, reposts aside, that mention someone.
pub const MENTION_SHARE: f64 = 0.25;

pub struct Post {
    pub time: Millis,
    pub user: User,
    pub hashtags: [Option<Hashtag>; 2],
    pub repost_of: Option<User>,
    pub mention: Option<User>,
}
