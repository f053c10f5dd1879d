//! Follows the versions of a named graph, for a watch or a board.

use std::sync::Arc;

use groundswell_core::Result;
use groundswell_proto::v1::{BoardGraph, ForecastSpec, graph_choice};
use tokio::sync::watch;

use super::forecasting::Forecasting;
use crate::catalog::{GraphCatalog, StoredGraph};
use crate::stages::{Context, words};

pub(crate) struct NamedGraph {
    pub name: String,
    /// The number of the version in use, or 0.
    version: u64,
    switches: watch::Receiver<()>,
}

impl NamedGraph {
    /// The name that a forecast gives its graph, if it does.
    pub fn name_in(spec: &ForecastSpec) -> Option<&str> {
        match spec.graph.as_ref()?.source.as_ref()? {
            graph_choice::Source::Name(name) => Some(name),
            graph_choice::Source::Files(_) => None,
        }
    }

    pub fn follow(context: &Context, name: &str) -> Self {
        let mut switches = context.runtime.block_on(context.core.catalog.call(GraphCatalog::switches));
        switches.mark_changed();
        Self { name: name.into(), version: 0, switches }
    }

    /// Moves a forecast to the name's present version, if that is new, and returns what there is to say of it. It calls
    /// `before_moving` once nothing more is wanted of the old graph. A name that is deleted changes nothing.
    pub fn catch_up<'a>(
        &mut self,
        forecasting: &mut Forecasting<'a>,
        before_moving: impl FnOnce(&Forecasting<'a>, &Arc<StoredGraph>) -> Result<()>,
    ) -> Result<Option<Move>> {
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
        if forecasting.graph.as_ref().is_some_and(|in_use| in_use.fingerprint() == stored.fingerprint()) {
            self.version = version;
            return Ok(None);
        }
        if stored.graph()?.id_case != forecasting.options.id_case {
            return Ok(Some(Move::Refused(format!(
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
        Ok(Some(Move::Made(format!("Moved to version {version} of graph {}: {size}.", self.name))))
    }

    /// The graph that a forecast reads, which may have no name.
    pub fn describe(named: Option<&Self>, forecasting: &Forecasting) -> Option<BoardGraph> {
        let summary = &forecasting.graph.as_ref()?.manifest.summary;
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

/// What came of a new version, in words.
pub(crate) enum Move {
    Made(String),
    Refused(String),
}
