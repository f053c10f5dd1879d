//! Joins the posts of a stream to a graph: who their users are in it, and where they are.

use foldhash::HashMap;
use groundswell_core::{Key, Micros, Names, UserId};
use groundswell_graph::Users;
use groundswell_input::ClueKind;
use serde::{Deserialize, Serialize};

use crate::record::{CLUE_KINDS, UNKNOWN_USER};
use crate::track::Track;
use crate::{CompleteCascade, GeographyResolver, PostUsers};

/// The latest clue of each kind that each user gave, in a form that outlives the graph.
#[derive(Default, Serialize, Deserialize)]
pub struct Clues {
    texts: Vec<String>,
    of_users: HashMap<Key, [Option<u32>; CLUE_KINDS.len()]>,
}

impl Clues {
    /// Whether nobody has given one.
    pub fn is_empty(&self) -> bool {
        self.of_users.is_empty()
    }

    /// Whether clues that were read from a file all have their texts.
    pub fn is_sound(&self) -> bool {
        self.of_users.values().flatten().flatten().all(|&text| (text as usize) < self.texts.len())
    }
}

/// An geographies that goes by users' keys.
pub struct Whereabouts<'a> {
    users: &'a Users,
    geographies: GeographyResolver,
    clues: Clues,
    /// The texts of `clues`, as the geographies takes them.
    names: Names,
    text_numbers: HashMap<String, u32>,
    /// Users who gave a clue but whom the graph lacks, numbered after those that it has.
    strangers: HashMap<Key, UserId>,
}

impl<'a> Whereabouts<'a> {
    /// Starts from an geographies of `users`, and from the clues of earlier posts.
    pub fn new(users: &'a Users, geographies: GeographyResolver, clues: Clues) -> Self {
        let mut names = Names::default();
        let text_numbers = clues.texts.iter().map(|text| (text.clone(), names.add(text))).collect();
        let mut earlier: Vec<_> = clues.of_users.iter().map(|(&user, &texts)| (texts, user)).collect();
        earlier.sort_unstable();
        let mut whereabouts =
            Self { users, geographies, clues, names, text_numbers, strangers: HashMap::default() };
        for (texts, user) in earlier {
            let given = CLUE_KINDS.into_iter().zip(texts).filter_map(|(kind, text)| Some((kind, text?)));
            given.for_each(|(kind, text)| whereabouts.tell_atlas(user, kind, text));
        }
        whereabouts
    }

    /// The clues so far.
    pub fn clues(&self) -> &Clues {
        &self.clues
    }

    /// Takes in what a post tells of its author.
    pub fn learn(&mut self, user: Key, kind: ClueKind, text: String) {
        let text = *self.text_numbers.entry(text).or_insert_with_key(|text| {
            self.clues.texts.push(text.clone());
            self.names.add(text)
        });
        if self.clues.of_users.entry(user).or_default()[kind as usize].replace(text) != Some(text) {
            self.tell_atlas(user, kind, text);
        }
    }

    /// The cascade of some posts in time order, each with the platform's count of posts before it.
    pub fn ripen(&mut self, posts: impl Iterator<Item = (Micros, PostUsers, u64)>) -> CompleteCascade {
        let mut passers_by = HashMap::default();
        let mut number = |user: Key| {
            let next = self.users.count() + (self.strangers.len() + passers_by.len()) as UserId;
            let known = self.users.find(user).or_else(|| self.strangers.get(&user).copied());
            known.unwrap_or_else(|| *passers_by.entry(user).or_insert(next))
        };
        let mut track = Track::default();
        for (time, voice, platform_posts) in posts {
            let author = number(voice.author);
            let original = voice.original.map(|user| user.map_or(UNKNOWN_USER, &mut number));
            track.add(time, author, original, voice.mentions.into_iter().map(&mut number), platform_posts);
        }
        track.mark_threshold(&mut self.geographies);
        track.ripen(0)
    }

    fn tell_atlas(&mut self, user: Key, kind: ClueKind, text: u32) {
        let next = self.users.count() + self.strangers.len() as UserId;
        let number = self.users.find(user).unwrap_or_else(|| *self.strangers.entry(user).or_insert(next));
        self.geographies.learn(number, kind, text, &self.names);
    }
}
