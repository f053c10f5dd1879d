//! Which column each key of a JSON table stands for.

use crate::columns::{Column, same_name};

pub(super) struct Keys {
    /// The keys that the head of the file has, and then the names that a column may first appear under later.
    pub all: Vec<(String, Option<Column>)>,
    /// How many are of the head.
    pub seen: usize,
}

impl Keys {
    #[inline]
    pub fn column(&self, key: &[u8]) -> Option<Column> {
        let is_key =
            |name: &str| name.len() == key.len() && name.bytes().zip(key).all(|(one, other)| one == *other);
        self.all.iter().find(|(name, _)| is_key(name)).or_else(|| self.spelled_otherwise(key))?.1
    }

    /// A late column is as free in its spelling as one in the head.
    #[cold]
    fn spelled_otherwise(&self, key: &[u8]) -> Option<&(String, Option<Column>)> {
        let key = str::from_utf8(key).ok()?;
        self.all[self.seen..].iter().find(|(name, _)| same_name(name, key))
    }
}
