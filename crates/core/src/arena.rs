//! String arenas: many short texts in one allocation.

use std::ops::Range;

use serde::{Deserialize, Serialize};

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
    #[inline]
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

/// The texts of one batch of input, as bytes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Texts {
    /// The texts, joined. In a batch, each is valid UTF-8.
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl Texts {
    /// Adds a text.
    pub fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
        self.ends.push(self.bytes.len() as u32);
    }

    /// The UTF-8 bytes of the text at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.start(index)..self.ends[index] as usize]
    }

    #[inline(always)]
    fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    /// The UTF-8 bytes of each text.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.ends.len()).map(|index| self.get(index))
    }

    /// How many texts there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Adds bytes without checking that they are UTF-8.
    #[inline(always)]
    pub fn push_bytes(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len() as u32);
    }

    /// The same for the first `length` bytes of `source`, which is faster if they are few.
    #[inline(always)]
    pub fn push_prefix(&mut self, source: &[u8], length: usize) {
        self.extend_bytes(source, length);
        self.ends.push(self.bytes.len() as u32);
    }

    /// Adds the texts of `other` at `indices`.
    #[inline(always)]
    pub fn extend_from(&mut self, other: &Self, indices: Range<usize>) {
        let (start, end) = (other.start(indices.start), other.start(indices.end));
        let shift = self.bytes.len().wrapping_sub(start) as u32;
        self.extend_bytes(&other.bytes[start..], end - start);
        let count = self.ends.len() + indices.len();
        match other.ends[indices.start..].first_chunk::<4>().filter(|_| indices.len() <= 4) {
            Some(&ends) => self.ends.extend_from_slice(&ends.map(|end| end.wrapping_add(shift))),
            None => self.ends.extend(other.ends[indices].iter().map(|end| end.wrapping_add(shift))),
        }
        self.ends.truncate(count);
    }

    /// A few bytes are copied as exactly 32, and the surplus is dropped, since a copy of varying length mispredicts a
    /// branch.
    #[inline(always)]
    fn extend_bytes(&mut self, source: &[u8], length: usize) {
        let total = self.bytes.len() + length;
        match source.first_chunk::<32>().filter(|_| length <= 32) {
            Some(chunk) => self.bytes.extend_from_slice(chunk),
            None => self.bytes.extend_from_slice(&source[..length]),
        }
        self.bytes.truncate(total);
    }

    /// Keeps the first `count` texts.
    #[inline]
    pub fn truncate(&mut self, count: usize) {
        self.ends.truncate(count);
        self.bytes.truncate(self.ends.last().map_or(0, |&end| end as usize));
    }
}
