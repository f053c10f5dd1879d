//! A field that a file has, and how names are compared.

use smallvec::SmallVec;

/// A column of a table, or the path to a value in JSON.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub path: Vec<String>,
    /// The path without case, spaces or punctuation, which is how names are compared.
    letters: SmallVec<[u8; 32]>,
}

impl Field {
    pub fn new(path: Vec<String>) -> Self {
        Self { letters: path.iter().flat_map(|key| letters(key.as_bytes())).collect(), path }
    }

    /// The field of a column's name, in which dots separate the keys.
    pub fn named(name: &str) -> Self {
        Self::new(name.split('.').map(str::to_owned).collect())
    }

    pub fn name(&self) -> String {
        self.path.join(".")
    }

    /// The fields of names that are separated by spaces.
    pub fn all_named(names: &str) -> Vec<Self> {
        names.split_whitespace().map(Self::named).collect()
    }

    #[inline]
    pub fn has_name_of(&self, other: &Self) -> bool {
        self.letters.first() == other.letters.first() && self.letters == other.letters
    }

    /// Whether it is `outer`, or lies inside it.
    #[inline]
    pub fn is_under(&self, outer: &Self) -> bool {
        self.letters.iter().zip(&outer.letters).all(|(own, letter)| own == letter)
            && self.path.len() >= outer.path.len()
            && self.path.iter().zip(&outer.path).all(|(own, key)| same_name(own, key))
    }
}

/// Splits `key[name=value]` into its key and its condition.
pub(super) fn split_condition(key: &str) -> (&str, Option<(&str, &str)>) {
    let parts = key.strip_suffix(']').and_then(|key| key.split_once('['));
    match parts.and_then(|(key, condition)| Some((key, condition.split_once('=')?))) {
        Some((key, condition)) => (key, Some(condition)),
        None => (key, None),
    }
}

/// The field that a path's condition tests: `a.type` for `a[type=x].b`.
pub(super) fn tested_path(path: &[String]) -> Option<Vec<String>> {
    path.iter().enumerate().find_map(|(depth, key)| {
        let (key, Some((name, _))) = split_condition(key) else { return None };
        Some([&path[..depth], &[key.to_owned(), name.to_owned()]].concat())
    })
}

/// Compares without regard to case, spaces or punctuation, so that `User ID` is `user_id`.
pub(crate) fn same_name(one: impl AsRef<[u8]>, other: impl AsRef<[u8]>) -> bool {
    letters(one.as_ref()).eq(letters(other.as_ref()))
}

fn letters(name: &[u8]) -> impl Iterator<Item = u8> {
    name.iter()
        .copied()
        .filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric())
        .map(|byte| byte.to_ascii_lowercase())
}
