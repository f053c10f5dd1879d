//! The handles that the API and the running jobs share.

use std::sync::Arc;

use groundswell_core::{Error, Result};
use groundswell_proto::v1::graph_choice::Source;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_rpc::Actor;
use tokio_util::sync::CancellationToken;

use crate::boards::Boards;
use crate::catalog::{GraphCatalog, StoredGraph};
use crate::cluster::Roster;
use crate::inputs::Inputs;
use crate::jobs::Jobs;
use crate::memory::MemoryBudget;
use crate::watch_list::WatchList;
use crate::{Config, spec};

pub(crate) struct Core {
    pub(crate) config: Config,
    pub(crate) catalog: Actor<GraphCatalog>,
    pub(crate) roster: Roster,
    pub(crate) inputs: Inputs,
    pub(crate) jobs: Jobs,
    pub(crate) memory: MemoryBudget,
    pub(crate) boards: Boards,
    pub(crate) watches: WatchList,
    /// Cancelled when no more jobs may start.
    pub(crate) draining: CancellationToken,
}

impl Core {
    /// Fails once no more work may start.
    pub(crate) fn check_not_draining(&self) -> Result<()> {
        let draining = || Error::Unavailable("the coordinator is shutting down; try again shortly".into());
        if self.draining.is_cancelled() { Err(draining()) } else { Ok(()) }
    }

    /// Leases the graph that a spec names, if it names one.
    pub(crate) async fn lease_graph_of(&self, kind: &Kind) -> Result<Option<Arc<StoredGraph>>> {
        let Some(Source::Name(name)) = spec::graph_source(kind).cloned() else { return Ok(None) };
        self.catalog.call(move |catalog| catalog.lease_named(&name)).await.map(Some)
    }
}
