//! A JSON value taken as text, since ids come as strings in one file and as numbers in the next.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A string without its quotes and escapes, nothing for `null`, or any other value as it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Text<'a>(pub Cow<'a, str>);

impl Text<'_> {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// This text, or `other` if this one is empty.
    pub fn or<'b>(&'b self, other: &'b Self) -> &'b Self {
        if self.is_empty() { other } else { self }
    }
}

impl Deref for Text<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl<'a> Text<'a> {
    pub fn of(raw: &'a RawValue) -> serde_json::Result<Self> {
        let written = raw.get();
        Ok(Self(match written.as_bytes() {
            b"null" => "".into(),
            [b'"', inside @ .., b'"'] if memchr::memchr(b'\\', inside).is_none() => {
                written[1..=inside.len()].into()
            }
            [b'"', ..] => serde_json::Deserializer::from_str(written).deserialize_bytes(Lossy)?.into(),
            _ => written.into(),
        }))
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::of(<&RawValue>::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// Platforms cut texts in the middle of an emoji, which leaves half of a surrogate pair.
struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}
