//! Joins the posts of a stream to a graph: who their users are in it, and where they are.

use std::sync::Arc;

use foldhash::HashMap;
use groundswell_core::{Key, Names, UserId};
use groundswell_graph::Graph;
use groundswell_input::ClueKind;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::complete::{CascadePost, CompleteCascade};
use crate::count::FirstPosts;
use crate::geography::GeographyResolver;
use crate::record::CLUE_KINDS;

/// What a user and a text take in all the tables that hold them.
const USER_BYTES: usize = 140;
const TEXT_BYTES: usize = 180;

/// The latest clue of each kind that each user gave, in a form that outlives the graph. That form is part of
/// every version of the format of a checkpoint.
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
    pub fn is_valid(&self) -> bool {
        self.of_users.values().flatten().flatten().all(|&text| (text as usize) < self.texts.len())
    }
}

/// A graph's users and their geographies, by key.
pub struct StreamUsers {
    graph: Arc<Graph>,
    /// What the resolver started from.
    inferred: Vec<u32>,
    geographies: GeographyResolver,
    clues: Clues,
    /// The texts of `clues`, as the resolver takes them.
    names: Names,
    text_numbers: HashMap<String, u32>,
    /// Users who gave a clue but whom the graph lacks, numbered after those that it has.
    outside_graph: HashMap<Key, UserId>,
}

impl StreamUsers {
    /// Starts from the geographies of a graph's users, from any `inferred` ones, and from the clues of earlier posts.
    pub fn new(graph: Arc<Graph>, inferred: Vec<u32>, clues: Clues) -> Self {
        let geographies = GeographyResolver::new(&graph.users, inferred.clone());
        let mut names = Names::default();
        let text_numbers = clues.texts.iter().map(|text| (text.clone(), names.add(text))).collect();
        let mut earlier: Vec<_> = clues.of_users.iter().map(|(&user, &texts)| (texts, user)).collect();
        earlier.sort_unstable();
        let mut stream_users = Self {
            graph,
            inferred,
            geographies,
            clues,
            names,
            text_numbers,
            outside_graph: HashMap::default(),
        };
        for (texts, user) in earlier {
            given(texts).for_each(|(kind, text)| stream_users.resolve_clue(user, kind, text));
        }
        stream_users
    }

    /// The clues so far.
    pub fn clues(&self) -> &Clues {
        &self.clues
    }

    /// The same, for another graph to take over.
    pub fn into_clues(self) -> Clues {
        self.clues
    }

    /// The graph that they are looked up in.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// An estimate of the memory that the clues take.
    pub fn bytes(&self) -> usize {
        let texts: usize = self.clues.texts.iter().map(|text| TEXT_BYTES + 3 * text.len()).sum();
        self.clues.of_users.len() * USER_BYTES + texts
    }

    /// Forgets the clues of all but a share of the users: first those outside the graph, the earliest first. A user's
    /// next post gives their clues again.
    pub fn forget_clues(&mut self, share_kept: f64) {
        let Clues { texts, of_users } = std::mem::take(&mut self.clues);
        let rank = |user: &Key| (self.outside_graph.get(user).copied().unwrap_or(UserId::MAX), *user);
        let mut users = Vec::from_iter(of_users);
        users.sort_by_cached_key(|(user, _)| rank(user));
        users.drain(..(users.len() as f64 * (1.0 - share_kept)) as usize);
        *self = Self::new(self.graph.clone(), std::mem::take(&mut self.inferred), Clues::default());
        for (user, clues) in users {
            given(clues).for_each(|(kind, text)| self.learn(user, kind, &texts[text as usize]));
        }
    }

    /// Takes in what a post tells of its author.
    pub fn learn(&mut self, user: Key, kind: ClueKind, text: &str) {
        let text = self.text_numbers.get(text).copied().unwrap_or_else(|| {
            self.clues.texts.push(text.into());
            *self.text_numbers.entry(text.into()).or_insert(self.names.add(text))
        });
        if self.clues.of_users.entry(user).or_default()[kind as usize].replace(text) != Some(text) {
            self.resolve_clue(user, kind, text);
        }
    }

    /// The cascades of some lists of posts in time order.
    pub fn cascades(
        &mut self,
        lists: impl IndexedParallelIterator<Item = Vec<CascadePost<Key>>>,
    ) -> Vec<CompleteCascade> {
        let numbered: Vec<_> = lists.map(|posts| self.numbered(&posts)).collect();
        numbered.iter().map(|posts| CompleteCascade::new(posts, &mut self.geographies)).collect()
    }

    /// The cascade of a hashtag's first posts.
    pub fn first_cascade(&mut self, first_posts: &FirstPosts) -> CompleteCascade {
        CompleteCascade::new(&self.numbered(&first_posts.unpack()), &mut self.geographies)
    }

    /// Users whom neither the graph nor a clue has named get numbers that hold for these posts alone.
    fn numbered(&self, posts: &[CascadePost<Key>]) -> Vec<CascadePost<UserId>> {
        let keys = Vec::from_iter(posts.iter().flat_map(|(_, users, _)| users.iter()));
        let (mut in_graph, mut unknown) = (self.graph.users.find_all(&keys).into_iter(), HashMap::default());
        let mut number = |user: Key| {
            let next = self.graph.users.count() + (self.outside_graph.len() + unknown.len()) as UserId;
            let known = in_graph.next().flatten().or_else(|| self.outside_graph.get(&user).copied());
            known.unwrap_or_else(|| *unknown.entry(user).or_insert(next))
        };
        posts.iter().map(|(time, users, before)| (*time, users.map(&mut number), *before)).collect()
    }

    fn resolve_clue(&mut self, user: Key, kind: ClueKind, text: u32) {
        let next = self.graph.users.count() + self.outside_graph.len() as UserId;
        let number =
            self.graph.users.find(user).unwrap_or_else(|| *self.outside_graph.entry(user).or_insert(next));
        self.geographies.learn(number, kind, text, &self.names);
    }
}

fn given(texts: [Option<u32>; CLUE_KINDS.len()]) -> impl Iterator<Item = (ClueKind, u32)> {
    CLUE_KINDS.into_iter().zip(texts).filter_map(|(kind, text)| Some((kind, text?)))
}
