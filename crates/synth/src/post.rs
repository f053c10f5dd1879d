//! A post, and the clock of the world that it is in.

use crate::World;
use crate::names::Hashtag;
use crate::popularity::User;

/// Milliseconds since the world began, on a clock that runs slow at night: posts are even in it.
pub type Moment = u64;

pub const HOUR: Moment = 3_600_000;
pub const DAY: Moment = 24 * HOUR;
pub const SPAN: Moment = World::DAYS * DAY;

/// The share of posts, reposts aside, that mention someone.
pub const MENTION_SHARE: f64 = 0.25;

pub struct Post {
    pub time: Moment,
    pub user: User,
    pub hashtags: [Option<Hashtag>; 2],
    pub repost_of: Option<User>,
    pub mention: Option<User>,
}
