//! The numbers that define a world, and the sizes that have names.

use std::fmt;
use std::str::FromStr;

use groundswell_core::{Error, Result};

const MIN_USERS: u64 = 100;
const MAX_USERS: u64 = 1_000_000_000;
const MAX_POSTS: u64 = 100_000_000_000;

/// A world of a known size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// 1,000 users.
    Tiny,
    /// 16,000 users, and some 300 hashtags to learn from.
    Demo,
    /// 500,000 users, 100 million follows and 14 million posts.
    Medium,
    /// Ten times medium.
    Large,
    /// The paper's data: 7.7 million users, 3.5 billion follows and 220 million posts.
    Paper,
}

impl Size {
    /// The sizes' names, smallest first.
    pub const NAMES: [&str; 5] = ["tiny", "demo", "medium", "large", "paper"];
    const ALL: [Size; 5] = [Size::Tiny, Size::Demo, Size::Medium, Size::Large, Size::Paper];
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(name: &str) -> Result<Size> {
        Ok(Size::ALL[position_of(name, &Size::NAMES, "size")?])
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(Size::NAMES[*self as usize])
    }
}

/// What user ids look like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IdStyle {
    /// Numbers of ten digits.
    #[default]
    TenDigit,
    /// Numbers of 19 digits, like snowflake ids.
    NineteenDigit,
    /// Text like Bluesky's: `did:plc:` and 24 letters and digits.
    Did,
}

impl IdStyle {
    /// The styles' names.
    pub const NAMES: [&str; 3] = ["10-digit", "19-digit", "did"];
    const ALL: [IdStyle; 3] = [IdStyle::TenDigit, IdStyle::NineteenDigit, IdStyle::Did];
}

impl FromStr for IdStyle {
    type Err = Error;

    fn from_str(name: &str) -> Result<IdStyle> {
        Ok(IdStyle::ALL[position_of(name, &IdStyle::NAMES, "id style")?])
    }
}

impl fmt::Display for IdStyle {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(IdStyle::NAMES[*self as usize])
    }
}

fn position_of(name: &str, names: &[&str], kind: &str) -> Result<usize> {
    let unknown =
        || Error::BadInput(format!("no {kind} is called {name:?}; choose from {}", names.join(", ")));
    names.iter().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(unknown)
}

/// A made-up world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct World {
    /// How many users there are.
    pub users: u64,
    /// How many rows the follows file has, repeats included.
    pub follows: u64,
    /// How many posts there are.
    pub posts: u64,
    /// Another seed gives another world of the same size.
    pub seed: u64,
    /// What user ids look like.
    pub ids: IdStyle,
}

impl World {
    /// When every world begins, in Unix time: 2025-03-01 00:00 UTC.
    pub const FIRST_SECOND: u64 = 1_740_787_200;
    /// How long every world lasts.
    pub const DAYS: u64 = 30;

    /// The world of a named size.
    pub fn of(size: Size) -> World {
        match size {
            Size::Tiny => World::scaled(1_000),
            Size::Demo => World::scaled(16_000),
            Size::Medium => World::scaled(500_000),
            Size::Large => World::scaled(5_000_000),
            Size::Paper => World { follows: 3_500_000_000, posts: 220_000_000, ..World::scaled(7_700_000) },
        }
    }

    /// A world of that many users, with follows and posts to match.
    pub fn scaled(users: u64) -> World {
        let follows_each = (users.isqrt() * 2 / 5).clamp(1, 200);
        let (follows, posts) = (users.saturating_mul(follows_each), users.saturating_mul(28));
        World { users, follows, posts, seed: 1, ids: IdStyle::default() }
    }

    /// Fails if no world has these numbers.
    pub fn check(&self) -> Result<()> {
        let within = |what: &str, count: u64, fewest: u64, most: u64| {
            if (fewest..=most).contains(&count) {
                return Ok(());
            }
            Err(Error::BadInput(format!("this world cannot have {count} {what}; ask for {fewest} to {most}")))
        };
        within("users", self.users, MIN_USERS, MAX_USERS)?;
        within("follows", self.follows, self.users, self.users * (self.users / 8))?;
        within("posts", self.posts, 1, MAX_POSTS)
    }

    /// The prediction threshold n and the virality threshold M that suit this world's hashtags.
    pub fn suited_thresholds(&self) -> (u32, u64) {
        match self.users {
            500_000.. => (1_500, 10_000),
            100_000.. => (300, 2_000),
            5_000.. => (50, 200),
            _ => (20, 80),
        }
    }

    /// The threshold n that suits this world. Communities and hashtags are scaled to it.
    pub(crate) fn notable_posts(&self) -> f64 {
        f64::from(self.suited_thresholds().0)
    }

    /// How many hashtags are in steady use, at about n / 2 posts a day, and surge now and then.
    pub(crate) fn recurring_hashtags(&self) -> u32 {
        (self.posts as f64 / (500.0 * self.notable_posts())).ceil() as u32
    }

    pub(crate) fn mean_followers(&self) -> f64 {
        self.follows as f64 / self.users as f64
    }
}
