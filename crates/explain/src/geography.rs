//! How a hashtag's adopters are spread over geographies.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use groundswell_core::Micros;

use crate::Adopter;

/// A hashtag's part in one geography.
pub struct GeographyShare {
    /// The geography.
    pub name: String,
    /// Its adopters.
    pub adopters: u32,
    /// Their posts with the hashtag.
    pub posts: u64,
    /// When the first of them adopted.
    pub reached_at: Micros,
    /// Its share of all users with a geography, adopters or not.
    pub share_of_users: f64,
}

/// The geographies of some adopters, the largest first. `users` counts all users in each.
pub fn geography_shares(adopters: &[Adopter], users: &BTreeMap<String, u64>) -> Vec<GeographyShare> {
    let (located, mut shares) = (users.values().sum::<u64>() as f64, BTreeMap::new());
    for adopter in adopters {
        let Some(name) = &adopter.geography else { continue };
        let share = shares.entry(name).or_insert_with(|| GeographyShare {
            name: name.clone(),
            adopters: 0,
            posts: 0,
            reached_at: adopter.adopted_at,
            share_of_users: users.get(name).map_or(0.0, |&users| users as f64 / located),
        });
        share.adopters += 1;
        share.posts += u64::from(adopter.posts);
    }
    let mut shares = Vec::from_iter(shares.into_values());
    shares.sort_by_key(|share| Reverse(share.adopters));
    shares
}
