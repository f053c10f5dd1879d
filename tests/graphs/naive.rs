//! Random changes to a graph, and what they leave when they are applied one by one to plain sets.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IteratorRandom;

pub type Edge = (String, String);

#[derive(Clone, Debug)]
pub enum Change {
    Follow(Edge, Option<String>),
    Unfollow(Edge),
    DeleteRecord(String, String),
    DeleteAccount(String),
}

#[derive(Clone, Default)]
pub struct NaiveGraph {
    pub edges: BTreeSet<Edge>,
    /// The followee of each follower and record key.
    pub records: BTreeMap<(String, String), String>,
}

impl NaiveGraph {
    pub fn apply(&mut self, change: &Change) {
        match change.clone() {
            Change::Follow((follower, followee), _) if follower == followee => {}
            Change::Follow((follower, followee), record) => {
                self.records.extend(record.map(|record| ((follower.clone(), record), followee.clone())));
                self.edges.insert((follower, followee));
            }
            Change::Unfollow(edge) => {
                self.records.retain(|(follower, _), followee| (follower, &*followee) != (&edge.0, &edge.1));
                self.edges.remove(&edge);
            }
            Change::DeleteRecord(follower, record) => {
                if let Some(followee) = self.records.remove(&(follower.clone(), record))
                    && !self.records.iter().any(|((from, _), to)| (from, to) == (&follower, &followee))
                {
                    self.edges.remove(&(follower, followee));
                }
            }
            Change::DeleteAccount(user) => {
                self.records.retain(|(follower, _), followee| *follower != user && *followee != user);
                self.edges.retain(|(follower, followee)| *follower != user && *followee != user);
            }
        }
    }

    /// Makes up a change and applies it. Many concern an edge that has a record, so that changes pile up there.
    pub fn change_at_random(&mut self, rng: &mut StdRng, users: &[String], for_jetstream: bool) -> Change {
        let mut user = || users[rng.random_range(0..users.len())].clone();
        let any_edge = (user(), user());
        let record = self.records.iter().choose(rng);
        let edge = match rng.random_range(0..3) {
            0 => record.map(|((follower, _), followee)| (follower.clone(), followee.clone())),
            1 => self.edges.iter().choose(rng).cloned(),
            _ => None,
        };
        let (edge, new_key) = (edge.unwrap_or(any_edge), format!("3k{:x}", rng.random::<u64>()));
        let change = match (rng.random_range(0..100), record) {
            (0, _) => Change::DeleteAccount(edge.0),
            (1..4, _) => Change::DeleteRecord(edge.0, new_key),
            (4..25, Some(((follower, key), _))) => Change::DeleteRecord(follower.clone(), key.clone()),
            (25..50, _) if !for_jetstream => Change::Unfollow(edge),
            _ => Change::Follow(edge, (for_jetstream || rng.random()).then_some(new_key)),
        };
        self.apply(&change);
        change
    }

    pub fn csv(&self) -> String {
        let rows = self.edges.iter().map(|(follower, followee)| format!("{follower},{followee}\n"));
        "follower,followee\n".to_owned() + &String::from_iter(rows)
    }
}

pub fn table(changes: &[Change]) -> String {
    let row = |change: &Change| match change {
        Change::Follow((from, to), key) => {
            format!("follow,{from},{to},{}\n", key.clone().unwrap_or_default())
        }
        Change::Unfollow((from, to)) => format!("unfollow,{from},{to},\n"),
        Change::DeleteRecord(from, key) => format!("unfollow,{from},,{key}\n"),
        Change::DeleteAccount(user) => format!("delete_account,{user},,\n"),
    };
    "action,follower,followee,rkey\n".to_owned() + &String::from_iter(changes.iter().map(row))
}

/// Events a microsecond apart, in both wire forms by turns.
pub fn jetstream(changes: &[Change], first_time: u64) -> String {
    let event = |(time, change): (u64, &Change)| {
        let commit = |operation: &str, key: &str| {
            format!(r#""operation":"{operation}","collection":"app.bsky.graph.follow","rkey":"{key}""#)
        };
        let (did, kind, fields) = match change {
            Change::Follow((from, to), Some(key)) => {
                (from, "commit", format!(r#"{},"record":{{"subject":"{to}"}}"#, commit("create", key)))
            }
            Change::DeleteRecord(from, key) => (from, "commit", commit("delete", key)),
            Change::DeleteAccount(user) => (user, "account", r#""active":false,"status":"deleted""#.into()),
            _ => panic!("Jetstream cannot say {change:?}"),
        };
        let nested = format!(r#""{kind}":{{{fields}}}"#);
        if time % 2 == 0 {
            return format!("{{\"did\":\"{did}\",\"time_us\":{time},\"kind\":\"{kind}\",{nested}}}\n");
        }
        let time = jiff::Timestamp::from_microsecond(time as i64).unwrap();
        let fields = if kind == "commit" { fields } else { nested };
        let head = format!(
            r#""$type":"network.bsky.jetstream.subscribeEvents#{kind}","did":"{did}","time":"{time}""#
        );
        format!("{{\"$type\":\"message\",\"payload\":{{{head},{fields}}}}}\n")
    };
    (first_time..).zip(changes).map(event).collect()
}
