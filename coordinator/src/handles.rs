//! The handles that the API and the running jobs share.

use groundswell_rpc::Actor;
use tokio_util::sync::CancellationToken;

use crate::Config;
use crate::boards::Boards;
use crate::catalog::GraphCatalog;
use crate::cluster::Roster;
use crate::inputs::Inputs;
use crate::jobs::Jobs;

pub(crate) struct Core {
    pub(crate) config: Config,
    pub(crate) catalog: Actor<GraphCatalog>,
    pub(crate) roster: Roster,
    pub(crate) inputs: Inputs,
    pub(crate) jobs: Jobs,
    pub(crate) boards: Boards,
    /// Cancelled when no more jobs may start.
    pub(crate) draining: CancellationToken,
}
