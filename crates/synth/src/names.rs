//! Readable names for hashtags and geographies. Distinct numbers get distinct names.

use crate::output::push_number;

pub const GEOGRAPHIES: usize = PLACE_STARTS.len() * PLACE_ENDS.len();

const PLACE_STARTS: [&str; 13] = [
    "Alder", "Brack", "Corve", "Dun", "Elder", "Fal", "Glim", "Harrow", "Isen", "Kestrel", "Lorn", "Mar",
    "Nether",
];
const PLACE_ENDS: [&str; 7] = ["mark", "vale", "shore", "wick", "moor", "haven", "reach"];

pub const EVERYDAY: [&str; 8] = ["news", "music", "sport", "jobs", "art", "food", "travel", "books"];

pub const SPAM: [&str; 2] = ["freecoins", "followback"];
const CLUBS: [&str; 2] = ["club", "fans"];

// The two lists' lengths share no factor, so counting through both at once meets every pair.
const QUALITIES: [&str; 41] = [
    "amber", "bold", "brisk", "calm", "cosmic", "crisp", "daily", "dizzy", "early", "fancy", "first",
    "fuzzy", "giant", "glad", "grand", "green", "happy", "hidden", "icy", "jolly", "last", "loud", "lucky",
    "mellow", "neon", "odd", "open", "paper", "proud", "quiet", "rapid", "royal", "rusty", "secret",
    "silver", "slow", "sunny", "tiny", "urban", "velvet", "wild",
];
const THINGS: [&str; 43] = [
    "anthem", "bakeoff", "bike", "bridge", "cactus", "choir", "comet", "dance", "derby", "eclipse", "fair",
    "ferry", "fox", "friday", "garden", "goal", "harbour", "hat", "jam", "kite", "lantern", "llama", "march",
    "moon", "noodle", "otter", "parade", "picnic", "pixel", "quiz", "rally", "river", "robot", "soup",
    "storm", "summit", "taco", "tide", "tram", "vote", "waffle", "walk", "yeti",
];

#[derive(Clone, Copy)]
pub enum Hashtag {
    /// One that spreads by contagion: `#velvetotter`.
    Spreading(u64),
    /// One that is always in use: `#music`.
    Everyday(u64),
    /// One that is always in use, and sometimes surges: `#cometclub`.
    Recurring(u64),
    /// One that bots push: `#freecoins`.
    Spam(u64),
    /// One of the long tail: `#lomeva`.
    LongTail(u64),
}

impl Hashtag {
    /// Appends the name, without its `#`.
    pub fn push(self, text: &mut Vec<u8>) {
        match self {
            Hashtag::Spreading(number) => push_numbered_pair(number, &QUALITIES, &THINGS, text),
            Hashtag::Recurring(number) => push_numbered_pair(number, &THINGS, &CLUBS, text),
            Hashtag::Spam(number) => text.extend_from_slice(SPAM[number as usize].as_bytes()),
            Hashtag::Everyday(number) => text.extend_from_slice(EVERYDAY[number as usize].as_bytes()),
            Hashtag::LongTail(number) => {
                // Three syllables at least. No other hashtag is made of these syllables alone.
                let mut rest = number + 60 * 60;
                while rest > 0 {
                    let syllable = (rest % 60) as usize;
                    text.extend_from_slice(&[b"lmvzbdfjnrst"[syllable % 12], b"aeiou"[syllable % 5]]);
                    rest /= 60;
                }
            }
        }
    }
}

pub fn push_geography(number: usize, text: &mut Vec<u8>) {
    push_pair(number, &PLACE_STARTS, &PLACE_ENDS, text);
}

/// A pair, and a number once every pair has been used.
fn push_numbered_pair(number: u64, starts: &[&str], ends: &[&str], text: &mut Vec<u8>) {
    push_pair(number as usize, starts, ends, text);
    let round = number / (starts.len() * ends.len()) as u64;
    if round > 0 {
        push_number(round + 1, text);
    }
}

fn push_pair(number: usize, starts: &[&str], ends: &[&str], text: &mut Vec<u8>) {
    text.extend_from_slice(starts[number % starts.len()].as_bytes());
    text.extend_from_slice(ends[number % ends.len()].as_bytes());
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn distinct_hashtags_have_distinct_names() {
        let spreading =
            (0..10_000).flat_map(|number| [Hashtag::Spreading(number), Hashtag::Recurring(number)]);
        let everyday = (0..EVERYDAY.len() as u64).map(Hashtag::Everyday);
        let mut names = HashSet::new();
        for hashtag in spreading.chain(everyday).chain((0..300_000).map(Hashtag::LongTail)) {
            let mut name = Vec::new();
            hashtag.push(&mut name);
            assert!(names.insert(name));
        }
    }
}
