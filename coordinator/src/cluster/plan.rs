//! What one worker is to be sent and what it is to give up, worked out from the view.

use std::collections::BTreeSet;
use std::sync::Arc;

use groundswell_proto::worker::Shards;

use super::view::View;
use crate::catalog::StoredGraph;

pub(super) struct Plan {
    /// The shards that it holds and no longer needs.
    pub(super) spare: Vec<Shards>,
    /// The shards that it would hold if it had room, by graph. The graph that lacks the fewest bytes comes first, so
    /// that a small job does not wait for a large graph to cross a slow link.
    pub(super) missing: Vec<(Arc<StoredGraph>, Vec<u32>)>,
}

impl Plan {
    /// The plan for the worker with this id, once shards can be placed. `graphs` are those in use.
    pub(super) fn new(view: &View, graphs: &[Arc<StoredGraph>], id: u64, held: Vec<Shards>) -> Option<Self> {
        let mut plan = Self { spare: held, missing: Vec::new() };
        for stored in graphs {
            let fingerprint = stored.fingerprint();
            let with_room = view.placement(stored, Some(id))?;
            let placed_here = (0..).zip(&with_room).filter(|(_, ids)| ids.contains(&id));
            let mut missing = BTreeSet::from_iter(placed_here.map(|(shard, _)| shard));
            if let Some(held) = plan.spare.iter_mut().find(|held| held.fingerprint == fingerprint) {
                held.indices.iter().for_each(|shard| _ = missing.remove(shard));
                let placement = if view.is_full(id) { view.placement(stored, None)? } else { with_room };
                // A copy is spare only once those that replace it are in place.
                held.indices.retain(|&shard| {
                    let (wanted, holders) = (placement.get(shard as usize), view.holders(fingerprint, shard));
                    wanted.is_none_or(|ids| {
                        !ids.is_empty() && ids.iter().all(|it| *it != id && holders.contains(it))
                    })
                });
            }
            plan.missing.extend((!missing.is_empty()).then(|| (stored.clone(), Vec::from_iter(missing))));
        }
        plan.spare.retain(|shards| !shards.indices.is_empty());
        plan.missing.sort_by_cached_key(|(stored, shards)| {
            shards.iter().map(|&shard| stored.manifest.shards[shard as usize].bytes).sum::<u64>()
        });
        Some(plan)
    }
}
