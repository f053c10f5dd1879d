//! Where each user is, as far as is known at this point in the posts.
//!
//! In order of trust: the users file, the profile's time zone, the time zone of a post's coordinates,
//! the commonest geography among users whose profiles give the same location, and the neighbours'.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use groundswell_core::{NO_GEOGRAPHY, Names, UserId, prefetch};
use groundswell_graph::{Users, geography_identity};
use groundswell_input::ClueKind;

use crate::summary::{Counted, GeographySummary};

const TOP_GEOGRAPHIES: usize = 20;

/// The geography of every user.
#[derive(Default)]
pub struct GeographyResolver {
    from_file: Vec<u32>,
    from_neighbours: Vec<u32>,
    from_posts: Vec<Profile>,
    /// For each location text, how many users with it are known to be in each geography.
    locations: HashMap<u32, HashMap<u32, u32>>,
    /// The commonest geography of each location, once asked for and until it may have changed.
    commonest: HashMap<u32, Option<u32>>,
    /// The geography of each clue's text that has named a zone.
    zones: HashMap<u32, u32>,
    names: Vec<String>,
    by_identity: HashMap<String, u32>,
}

/// The latest clue of each kind that a user's posts gave.
#[derive(Clone, Copy, Default, PartialEq)]
struct Profile {
    zone: Option<u32>,
    coordinate_zone: Option<u32>,
    location: Option<u32>,
}

impl GeographyResolver {
    /// Starts from the users file, and from each user's inferred geography if there is any.
    pub fn new(users: &Users, from_neighbours: Vec<u32>) -> Self {
        Self {
            from_file: users.geographies.clone(),
            from_neighbours,
            names: users.geography_names.clone(),
            by_identity: users.geography_names.iter().map(|name| geography_identity(name)).zip(0..).collect(),
            ..Self::default()
        }
    }

    /// Takes each user's community for their geography.
    pub fn of_communities(of_users: Vec<u32>) -> Self {
        Self { from_file: of_users, ..Self::default() }
    }

    /// Takes in what a post tells of its author. `text` is a number in `clues`.
    pub(crate) fn learn(&mut self, user: UserId, kind: ClueKind, text: u32, clues: &Names) {
        if self.from_posts.len() <= user as usize {
            self.from_posts.resize(user as usize + 1, Profile::default());
        }
        let mut profile = self.from_posts[user as usize];
        match kind {
            ClueKind::ProfileZone => profile.zone = Some(self.zone(text, clues)),
            ClueKind::CoordinateZone => profile.coordinate_zone = Some(self.zone(text, clues)),
            ClueKind::Location => profile.location = Some(text),
        }
        if profile != self.from_posts[user as usize] {
            self.count_at_location(user, -1);
            self.from_posts[user as usize] = profile;
            self.count_at_location(user, 1);
        }
    }

    /// Starts fetching what locating a user will read first.
    #[inline]
    pub(crate) fn prefetch(&self, user: UserId) {
        self.from_file.get(user as usize).into_iter().for_each(prefetch);
    }

    /// The user's geography.
    #[inline]
    pub(crate) fn locate(&mut self, user: UserId) -> Option<u32> {
        // Nearly always the first answers, and this way it is inlined.
        lookup(&self.from_file, user).or_else(|| Some(self.locate_with_source(user)?.0))
    }

    /// The name of the user's geography.
    pub fn name_of(&mut self, user: UserId) -> Option<&str> {
        self.locate(user).map(|geography| &*self.names[geography as usize])
    }

    /// How many users each geography has.
    pub fn users_by_name(&mut self) -> BTreeMap<String, u64> {
        self.count_users().1.into_iter().map(|counted| (counted.name, counted.count)).collect()
    }

    /// Counts the users with a geography, by source and by the largest geographies.
    pub fn summary(&mut self) -> GeographySummary {
        let (sources, mut top) = self.count_users();
        top.sort_unstable_by(|a, b| (b.count, &a.name).cmp(&(a.count, &b.name)));
        top.truncate(TOP_GEOGRAPHIES);
        GeographySummary { sources, top, inference_accuracy: None }
    }

    fn count_users(&mut self) -> (BTreeMap<String, u64>, Vec<Counted>) {
        let (mut sources, mut users_in) = (BTreeMap::new(), vec![0; self.names.len()]);
        for user in 0..self.from_file.len().max(self.from_posts.len()) as UserId {
            if let Some((geography, source)) = self.locate_with_source(user) {
                *sources.entry(source).or_insert(0) += 1;
                users_in[geography as usize] += 1;
            }
        }
        let counted = self.names.iter().zip(users_in).filter(|(_, count)| *count > 0);
        let sources = sources.into_iter().map(|(source, count)| (source.to_owned(), count)).collect();
        (sources, counted.map(|(name, count)| Counted { name: name.clone(), count }).collect())
    }

    #[inline]
    fn locate_with_source(&mut self, user: UserId) -> Option<(u32, &'static str)> {
        self.known(user)
            .or_else(|| Some((self.by_location(user)?, "profile location")))
            .or_else(|| Some((lookup(&self.from_neighbours, user)?, "neighbours")))
    }

    /// The geography that the user stated, or that their coordinates did.
    #[inline]
    fn known(&self, user: UserId) -> Option<(u32, &'static str)> {
        let profile = || self.from_posts.get(user as usize);
        (lookup(&self.from_file, user).map(|geography| (geography, "users file")))
            .or_else(|| Some((profile()?.zone?, "profile time zone")))
            .or_else(|| Some((profile()?.coordinate_zone?, "coordinates")))
    }

    fn by_location(&mut self, user: UserId) -> Option<u32> {
        let location = self.from_posts.get(user as usize)?.location?;
        *self.commonest.entry(location).or_insert_with(|| {
            let counts = self.locations.get(&location)?.iter().filter(|(_, count)| **count > 0);
            let commonest =
                counts.max_by_key(|&(&geography, count)| (count, Reverse(&self.names[geography as usize])));
            commonest.map(|(&geography, _)| geography)
        })
    }

    fn count_at_location(&mut self, user: UserId, change: i32) {
        let Some((location, (geography, _))) = self.from_posts[user as usize].location.zip(self.known(user))
        else {
            return;
        };
        let count = self.locations.entry(location).or_default().entry(geography).or_default();
        *count = count.saturating_add_signed(change);
        self.commonest.remove(&location);
    }

    fn zone(&mut self, text: u32, clues: &Names) -> u32 {
        *self.zones.entry(text).or_insert_with(|| {
            *self.by_identity.entry(geography_identity(clues.get(text))).or_insert_with(|| {
                self.names.push(clues.get(text).to_owned());
                self.names.len() as u32 - 1
            })
        })
    }
}

#[inline]
fn lookup(geographies: &[u32], user: UserId) -> Option<u32> {
    geographies.get(user as usize).copied().filter(|&geography| geography != NO_GEOGRAPHY)
}
