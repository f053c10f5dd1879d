//! How single hashtags spread, from their first post to their last. docs/explain.md has the definitions.
//!
//! A [`Spread`] is all that is known of one hashtag. Its adopters are known by rank, so whoever exposed an adopter
//! always has a lower one, and the exposures form a forest that one pass in either direction can walk.

mod comparison;
mod exposure;
mod files;
mod geography;
mod graphml;
mod order;
mod spread;
mod tables;

pub use comparison::{Comparison, Conductance, NoConductance, Peers};
pub use exposure::{Evidence, Exposure, References};
pub use files::{FILES, PAGE};
pub use geography::{GeographyShare, geography_shares};
pub use order::FollowOrder;
pub use spread::{Adopter, Explanation, Spread};
