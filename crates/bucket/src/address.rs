//! `s3://bucket/key`.

use std::fmt;
use std::str::FromStr;

use groundswell_core::{Error, Result};
use object_store::path::Path;
use serde::{Deserialize, Serialize};

use crate::key;

const SCHEME: &str = "s3://";

/// An object, a folder of objects or a whole bucket.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Address {
    pub(crate) bucket: String,
    pub(crate) key: Path,
}

impl Address {
    /// Whether a user means a bucket by this text, and not a local path.
    pub fn is_meant_by(text: &str) -> bool {
        text.starts_with(SCHEME)
    }

    /// Reads an entry of an allow-list, where `s3://` may be left out.
    pub fn from_allowed(entry: &str) -> Result<Address> {
        format!("{SCHEME}{}", entry.strip_prefix(SCHEME).unwrap_or(entry)).parse()
    }

    /// Whether `other` is this address or lies below it. Keys are compared by whole parts.
    pub(crate) fn contains(&self, other: &Address) -> bool {
        self.bucket == other.bucket && other.key.prefix_matches(&self.key)
    }

    pub(crate) fn with_key(&self, key: Path) -> Address {
        Address { bucket: self.bucket.clone(), key }
    }

    /// The address of a name in this folder. `Path::join` would percent-encode the name, and the object
    /// would keep that spelling.
    pub fn join(&self, name: &str) -> Result<Address> {
        format!("{}/{name}", self.to_string().trim_end_matches('/')).parse()
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Address> {
        let refuse = |cause: &str| Error::BadInput(format!("{text:?} {cause}; write s3://BUCKET/KEY"));
        let rest = text.strip_prefix(SCHEME).ok_or_else(|| refuse("is not in a bucket"))?;
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        // The name becomes part of a URL as it stands.
        let is_plain = bucket.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
        if !is_plain || !bucket.starts_with(|first: char| first.is_ascii_alphanumeric()) {
            return Err(refuse("names no valid bucket"));
        }
        let key = key::parse(key)
            .ok_or_else(|| refuse("has a key with `/` first, `.`, `..` or a control character"))?;
        Ok(Address { bucket: bucket.to_owned(), key })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{SCHEME}{}/{}", self.bucket, self.key)
    }
}

impl TryFrom<String> for Address {
    type Error = Error;

    fn try_from(text: String) -> Result<Address> {
        text.parse()
    }
}

impl From<Address> for String {
    fn from(address: Address) -> String {
        address.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Access, Buckets};

    #[test]
    fn addresses_that_could_leave_their_folder_are_refused() {
        for text in
            ["s3://", "s3:///a", "s3://../a", "s3://b?x=/a", "s3://b@c/a", "s3://b/a/../c", "s3://b//a"]
        {
            assert!(matches!(text.parse::<Address>(), Err(Error::BadInput(_))), "{text}");
        }
    }

    #[test]
    fn the_allow_list_matches_whole_names() {
        let allowed = ["posts", "s3://lake/team/"].map(|entry| Address::from_allowed(entry).unwrap());
        let buckets = Buckets::only(allowed.to_vec(), Access::default());
        for text in ["s3://posts", "s3://posts/a/b.csv", "s3://lake/team", "s3://lake/team/é ü.csv"] {
            assert_eq!(buckets.permit(&text.parse().unwrap()), Ok(()));
            assert!(Buckets::default().permit(&text.parse().unwrap()).is_err());
        }
        for text in ["s3://posts2/a", "s3://lake", "s3://lake/teammate/a", "s3://other/posts"] {
            assert!(matches!(buckets.permit(&text.parse().unwrap()), Err(Error::Denied(_))), "{text}");
        }
    }
}
