//! The names of the authors of posts, which their keys do not keep.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use groundswell_core::Key;

use crate::joins::links::Aliasing;
use crate::lock::lock;
use crate::output::Output;

/// Collects names from any number of readings. Its clones share them.
#[derive(Clone, Debug, Default)]
pub struct UserNames(Arc<Mutex<Collected>>);

#[derive(Debug, Default)]
struct Collected {
    /// The ids that are not numbers.
    ids: HashMap<Key, String>,
    handles: HashMap<Key, String>,
}

impl UserNames {
    /// An author's id, as the posts spell it.
    pub fn id(&self, user: Key) -> String {
        lock(&self.0).ids.get(&user).cloned().unwrap_or_else(|| { user.low }.to_string())
    }

    /// A user's handle, if the posts give one beside the id.
    pub fn handle(&self, user: Key) -> Option<String> {
        lock(&self.0).handles.get(&user).cloned()
    }

    /// Takes the spellings that a batch was read with.
    pub(crate) fn add(&self, output: &mut Output) {
        let Some(spellings) = &mut output.spellings else { return };
        let Collected { ids, handles } = &mut *lock(&self.0);
        let keep = |names: &mut _, user, spelt: Key| {
            if let Some(spelling) = spellings.get(&spelt) {
                keep_first(names, user, without_sign(spelling));
            }
        };
        for &(alias, user) in output.links.aliases.iter().filter(|(alias, user)| alias != user) {
            match output.links.aliasing {
                Some(Aliasing::Everyone) => keep(ids, user, user),
                _ => keep(handles, user, alias),
            }
        }
        for post in &output.posts.posts {
            keep(ids, post.user, post.user);
        }
        spellings.clear();
    }
}

/// Records the spelling of a user that sorts first. The first to arrive would vary, since batches come in any order.
pub(crate) fn keep_first(names: &mut HashMap<Key, String>, user: Key, spelling: &str) {
    if names.get(&user).is_none_or(|known| without_sign(spelling) < without_sign(known)) {
        names.insert(user, spelling.to_owned());
    }
}

fn without_sign(name: &str) -> &str {
    name.trim().trim_start_matches('@')
}
