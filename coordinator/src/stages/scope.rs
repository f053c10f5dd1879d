//! The part of the graph that a study looks at: some geographies, the largest component, or all of it.

use groundswell_core::{Error, NO_GEOGRAPHY, Result, UserSet};
use groundswell_dataset::Settings;
use groundswell_graph::{Communities, Users, find_communities, geography_identity, largest_component};

use super::Context;

/// How many geographies a message lists.
const NAMES_SHOWN: usize = 12;

#[derive(Default)]
pub(super) struct Scope {
    /// For each user, the commonest geography among their neighbours. Empty unless that was asked for.
    pub(super) inferred: Vec<u32>,
    /// How often that is the known one, of the users who have both.
    pub(super) inference_accuracy: Option<f64>,
    /// The only users whose posts count.
    pub(super) authors: Option<UserSet>,
    /// The only users whose edges count.
    pub(super) counted: Option<UserSet>,
}

impl Scope {
    pub(super) fn of(context: &Context, settings: &Settings) -> Result<Self> {
        let stored = context.stored_graph()?;
        let (graph, mut scope) = (stored.graph()?, Self::default());
        let users = &graph.users;
        if users.geography_names.is_empty() && (settings.infer_geography || !settings.geographies.is_empty())
        {
            return Err(Error::BadInput(
                "no user of this graph has a geography; load it with --users FILE".into(),
            ));
        }
        if settings.infer_geography {
            scope.inferred = context.runtime.block_on(context.asker()?.commonest_geographies(users))?;
            let pairs =
                || users.geographies.iter().zip(&scope.inferred).filter(|&(a, b)| *a.max(b) != NO_GEOGRAPHY);
            let (right, tested) =
                (pairs().filter(|(known, inferred)| known == inferred).count(), pairs().count());
            scope.inference_accuracy = (tested > 0).then(|| right as f64 / tested as f64);
        }
        if !settings.geographies.is_empty() {
            scope.authors = Some(scope.users_in(&settings.geographies, users)?);
            scope.counted = scope.authors.clone();
        }
        if settings.largest_scc {
            let shards = graph.open_shards(&stored.folder)?;
            scope.counted =
                Some(largest_component(&shards, &users.keys, scope.counted.as_ref(), &context.progress)?);
        }
        Ok(scope)
    }

    /// The communities of the users whose edges count.
    pub(super) fn communities(&self, context: &Context) -> Result<Communities> {
        let stored = context.stored_graph()?;
        find_communities(
            &stored.graph()?.open_shards(&stored.folder)?,
            self.counted.as_ref(),
            &context.progress,
        )
    }

    fn users_in(&self, names: &[String], users: &Users) -> Result<UserSet> {
        let known = &users.geography_names;
        let find = |name: &String| {
            let found = known.binary_search_by_key(&geography_identity(name), |it| geography_identity(it));
            found.map(|geography| geography as u32).map_err(|near| {
                let shown = known.iter().skip(near.saturating_sub(NAMES_SHOWN / 2)).take(NAMES_SHOWN);
                Error::BadInput(format!(
                    "no user has the geography {name:?}; some that exist are {:?}",
                    Vec::from_iter(shown)
                ))
            })
        };
        let wanted: Vec<u32> = names.iter().map(find).collect::<Result<_>>()?;
        Ok(UserSet::of(users.count(), |user| match users.geographies[user as usize] {
            NO_GEOGRAPHY => {
                self.inferred.get(user as usize).is_some_and(|inferred| wanted.contains(inferred))
            }
            known => wanted.contains(&known),
        }))
    }
}
