//! The entries of a board's log. Their serialised form is version 1 of its format.

use groundswell_cascade::StreamPost;
use groundswell_core::{Error, Key, Micros, Result};
use groundswell_input::{IdCase, normalise_hashtag, user_key};
use groundswell_model::ModelUpdate;
use groundswell_rpc::micros::now;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

const LONGEST_NAME_BYTES: usize = 1024;

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// When it was made, by the clock.
    pub time: Micros,
    pub change: Change,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Change {
    Posts {
        posts: Vec<StreamPost>,
        skipped: u64,
        origin: Origin,
    },
    Gap {
        from: Micros,
        to: Micros,
    },
    Hidden {
        item: HiddenItem,
        is_hidden: bool,
    },
    Model(Box<ModelUpdate>),
    /// The counts have outgrown this many bytes.
    Forget {
        limit: u64,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Origin {
    Source {
        cursor: String,
    },
    Push {
        /// A hash of its bytes, by which a retry is known.
        digest: u128,
        /// Those bytes, if they are Bluesky's events, whose posts later reposts may name.
        events: Option<ByteBuf>,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum HiddenItem {
    /// Without its `#`.
    Hashtag(String),
    /// Its key, and how it was spelt.
    Account(Key, String),
}

impl Entry {
    pub fn new(change: Change) -> Self {
        Self { time: now(), change }
    }

    pub fn posts(&self) -> usize {
        if let Change::Posts { posts, .. } = &self.change { posts.len() } else { 0 }
    }
}

impl Change {
    /// The hash of the bytes that were pushed, if it is a push.
    pub fn push_digest(&self) -> Option<u128> {
        if let Self::Posts { origin: Origin::Push { digest, .. }, .. } = self { Some(*digest) } else { None }
    }
}

impl HiddenItem {
    /// Reads whichever of the two is given.
    pub fn parse(hashtag: &str, account: &str, case: IdCase) -> Result<Self> {
        if hashtag.len() + account.len() > LONGEST_NAME_BYTES {
            return Err(Error::BadInput(format!(
                "a hashtag or an account has {LONGEST_NAME_BYTES} bytes at most"
            )));
        }
        match (normalise_hashtag(hashtag), account.trim()) {
            (Some(hashtag), "") => Ok(Self::Hashtag(hashtag)),
            (None, account) if !account.is_empty() => {
                Ok(Self::Account(user_key(account, case)?, account.into()))
            }
            _ => Err(Error::BadInput("give either a hashtag or an account".into())),
        }
    }
}
