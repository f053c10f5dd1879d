//! Other names of users, such as the handle of a user who has an id.

use foldhash::HashMap;
use groundswell_core::Key;

use super::links::Aliasing;
use crate::{PostBatch, Repost};

const MAX_LIVE_ALIASES: usize = 3_000_000;

/// The user whom each alias stands for.
#[derive(Default)]
pub(super) struct Aliases(HashMap<Key, Key>);

impl Aliases {
    /// Forgets all aliases if there are too many, since a stream never ends.
    pub fn limit_size(&mut self) {
        if self.0.len() > MAX_LIVE_ALIASES {
            self.0.clear();
        }
    }

    /// A handle that has passed from one account to another stands for the account with the lowest key.
    pub fn learn(&mut self, aliases: &[(Key, Key)]) {
        for &(alias, user) in aliases.iter().filter(|(alias, user)| alias.high != 0 && alias != user) {
            self.0.entry(alias).and_modify(|known| *known = user.min(*known)).or_insert(user);
        }
    }

    /// Replaces the aliases in a batch with the users whom they stand for.
    pub fn apply(&self, batch: &mut PostBatch, aliasing: Option<Aliasing>) {
        let Some(aliasing) = aliasing.filter(|_| !self.0.is_empty()) else { return };
        let user = |key: Key| self.0.get(&key).copied().unwrap_or(key);
        let mut mentions = Vec::with_capacity(batch.mentions.len());
        for post in &mut batch.posts {
            if aliasing == Aliasing::Everyone {
                post.user = user(post.user);
            }
            if let Repost::Of(author) = &mut post.repost {
                *author = user(*author);
            }
            let first = mentions.len();
            for mentioned in post.mentions.clone().map(|index| user(batch.mentions[index as usize])) {
                if !mentions[first..].contains(&mentioned) {
                    mentions.push(mentioned);
                }
            }
            post.mentions = first as u32..mentions.len() as u32;
        }
        batch.mentions = mentions;
    }
}
