//! A field that a file has, and how names are compared.

/// A column of a table, or the path to a value in JSON.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub path: Vec<String>,
    /// The path as names are compared.
    letters: Vec<u8>,
}

impl Field {
    pub fn new(path: Vec<String>) -> Self {
        Self { letters: path.iter().flat_map(|key| letters(key)).collect(), path }
    }

    /// The field of a column's name, in which dots separate the keys.
    pub fn named(name: &str) -> Self {
        Self::new(name.split('.').map(str::to_owned).collect())
    }

    pub fn name(&self) -> String {
        self.path.join(".")
    }

    #[inline]
    pub fn is_named(&self, name: &str) -> bool {
        self.letters.len() <= name.len()
            && !differ_at_once(&self.letters, name.as_bytes())
            && letters(name).eq(self.letters.iter().copied())
    }

    /// Whether it is the field at a dotted path, or lies inside it.
    pub fn is_under(&self, path: &str) -> bool {
        let mut own = self.path.iter();
        !differ_at_once(&self.letters, path.as_bytes())
            && path.split('.').all(|key| own.next().is_some_and(|own| same_name(own, key)))
    }
}

/// Compares without regard to case, spaces or punctuation, so that `User ID` is `user_id`.
pub(crate) fn same_name(one: &str, other: &str) -> bool {
    !differ_at_once(one.as_bytes(), other.as_bytes()) && letters(one).eq(letters(other))
}

/// Most names that are compared start with different letters.
#[inline(always)]
fn differ_at_once(one: &[u8], other: &[u8]) -> bool {
    matches!((one, other), ([one @ b'a'..=b'z', ..], [other @ b'a'..=b'z', ..]) if one != other)
}

fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes()
        .filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric())
        .map(|byte| byte.to_ascii_lowercase())
}
