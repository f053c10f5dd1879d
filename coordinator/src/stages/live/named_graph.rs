//! Follows the versions of a named graph, for a watch or a board.

use std::sync::Arc;

use groundswell_core::Result;
use groundswell_proto::v1::BoardGraph;
use tokio::sync::watch;

use super::forecasting::Forecasting;
use crate::catalog::{GraphCatalog, StoredGraph};
use crate::stages::{Context, words};

pub(crate) struct NamedGraph {
    name: String,
    /// The number of the version in use, or 0.
    version: u64,
    switches: watch::Receiver<()>,
}

impl NamedGraph {
    pub fn follow(context: &Context, name: &str) -> Self {
        let mut switches = context.runtime.block_on(context.core.catalog.call(GraphCatalog::switches));
        switches.mark_changed();
        Self { name: name.into(), version: 0, switches }
    }

    /// Moves a forecast to the name's current version, if that has changed. It calls `before_moving` after the last
    /// query to the old graph. If the name was deleted, the forecast keeps its graph.
    pub fn catch_up<'a>(
        &mut self,
        forecasting: &mut Forecasting<'a>,
        before_moving: impl FnOnce(&Forecasting<'a>, &Arc<StoredGraph>) -> Result<()>,
    ) -> Result<Option<VersionChange>> {
        if !self.switches.has_changed().unwrap_or(false) {
            return Ok(None);
        }
        self.switches.mark_unchanged();
        let (context, name) = (forecasting.context, self.name.clone());
        let present = move |catalog: &mut GraphCatalog| {
            Some((catalog.named(&name).ok()?.0.current.number, catalog.lease_named(&name).ok()?))
        };
        let Some((version, stored)) = context.runtime.block_on(context.core.catalog.call(present)) else {
            return Ok(None);
        };
        if context.graph().is_some_and(|in_use| in_use.fingerprint() == stored.fingerprint()) {
            self.version = version;
            return Ok(None);
        }
        if stored.graph()?.id_case != forecasting.options.id_case {
            return Ok(Some(VersionChange::Refused(format!(
                "Version {version} of graph {} compares the letter case of ids in another way than these counts, so \
                 it is not used. Load it again with --id-case {}.",
                self.name, forecasting.options.id_case
            ))));
        }
        forecasting.live.ask_graph_now()?;
        before_moving(forecasting, &stored)?;
        let size = words::graph_size(&stored.manifest.summary);
        forecasting.move_to(stored)?;
        self.version = version;
        Ok(Some(VersionChange::Adopted(format!(
            "Moved to version {version} of graph {}: {size}.",
            self.name
        ))))
    }

    /// The graph that a forecast reads, which may have no name.
    pub fn describe(named: Option<&Self>, context: &Context) -> Option<BoardGraph> {
        let summary = &context.graph()?.manifest.summary;
        let (name, version) = named.map(|it| (it.name.clone(), it.version)).unwrap_or_default();
        Some(BoardGraph {
            name,
            version,
            users: summary.users,
            edges: summary.edges,
            skipped_records: summary.bad_rows,
        })
    }
}

/// What happened when the name got another version, with a message for a person.
pub(crate) enum VersionChange {
    Adopted(String),
    Refused(String),
}
