//! The lists of hashtags and users that a job is to keep or leave out.

use std::collections::HashSet;
use std::sync::Arc;

use groundswell_core::{Key, Result, UserSet};
use groundswell_graph::Graph;
use groundswell_input::IdCase;
use groundswell_proto::v1::Input;

use super::Context;

/// The hashtags in some files, without `#`.
pub(super) fn read_hashtags(context: &Context, lists: &[Input]) -> Result<HashSet<String>> {
    let lists = context
        .read("reading lists of hashtags", lists)?
        .into_iter()
        .map(groundswell_input::read_hashtag_list);
    Ok(lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Whose posts count.
#[derive(Default)]
pub(crate) struct AuthorFilter {
    excluded: foldhash::HashSet<Key>,
    /// The only users of a graph who count, if not all do.
    pub only: Option<(Arc<Graph>, UserSet)>,
}

impl AuthorFilter {
    /// Reads the lists of `--exclude-users`.
    pub fn read(
        context: &Context,
        excluded: &[Input],
        case: IdCase,
        only: Option<(Arc<Graph>, UserSet)>,
    ) -> Result<Self> {
        let lists = context
            .read("reading lists of users", excluded)?
            .into_iter()
            .map(|list| groundswell_input::read_user_list(list, case));
        Ok(Self { excluded: lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect(), only })
    }

    pub fn keeps_all(&self) -> bool {
        self.excluded.is_empty() && self.only.is_none()
    }

    pub fn keeps(&self, author: Key) -> bool {
        let is_among = |(graph, only): &(Arc<Graph>, UserSet)| {
            graph.users.find(author).is_some_and(|user| only.contains(user))
        };
        !self.excluded.contains(&author) && self.only.as_ref().is_none_or(is_among)
    }
}
