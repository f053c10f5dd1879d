//! A field that a file has, and how names are compared.

use smallvec::SmallVec;

/// A column of a table, or the path to a value in JSON.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub path: Vec<String>,
    /// The path as names are compared.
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
