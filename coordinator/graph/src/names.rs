//! Numbers for texts that must be shown again: hashtags and geographies.

use groundswell_core::Key;
use groundswell_input::Texts;
use serde::{Deserialize, Serialize};

use crate::Numbering;

/// Millions of short names, by number, in one allocation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names {
    joined: String,
    ends: Vec<usize>,
}

impl Names {
    /// Adds a name, and returns its number.
    pub fn add(&mut self, name: &str) -> u32 {
        self.joined.push_str(name);
        self.ends.push(self.joined.len());
        self.ends.len() as u32 - 1
    }

    /// The name with `number`.
    pub fn get(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.joined[start..self.ends[number as usize]]
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The names, in order of number.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.count() as u32).map(|number| self.get(number))
    }
}

impl Numbering<Names> {
    /// Fills `numbers` with the number of each text, and keeps the texts that are new.
    pub fn number_texts(&self, texts: &Texts, numbers: &mut Vec<u32>) {
        let keys: Vec<Key> = texts.iter().map(Key::text).collect();
        self.number(&keys, numbers, |names, index| names.add(&String::from_utf8_lossy(texts.get(index))));
    }
}
