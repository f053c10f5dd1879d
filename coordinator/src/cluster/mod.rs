//! The workers: who is up, who holds what, and asking them.
//!
//! Each worker has a task that tends it: ask what it holds, send what is missing, take away what is
//! spare. Repair, scaling and a wiped disk are all that one loop. The tasks write what they learn to a
//! [`View`], which jobs read to choose whom to ask and wait on when there is nobody.

mod ask;
mod boundary;
mod discover;
mod placement;
mod reconcile;
mod view;
mod votes;

use tokio::sync::watch;

pub(crate) use ask::Asker;
pub(crate) use view::View;

use crate::catalog::InUse;
use crate::{Config, Workers};

/// A handle to the view, and to what the tending tasks share.
#[derive(Clone)]
pub(crate) struct Roster {
    view: watch::Sender<View>,
    in_use: InUse,
    /// Whether the workers read the coordinator's own files.
    shares_files: bool,
}

impl Roster {
    /// Starts finding and tending the workers.
    pub(crate) fn start(workers: Workers, config: &Config, in_use: InUse) -> Self {
        let view = watch::Sender::new(View::new(config.replicas, config.worker_grace));
        let roster = Self { view, in_use, shares_files: matches!(workers, Workers::Embedded(_)) };
        tokio::spawn(discover::run(roster.clone(), workers));
        roster
    }

    /// Notes that a graph's files have just been written, so that any damage to them is past.
    pub(crate) fn forget_damage(&self, fingerprint: &str) {
        self.view.send_if_modified(|view| view.damaged.remove(fingerprint).is_some());
    }

    /// The workers as they were last seen. Do not hold this across an await.
    pub(crate) fn view(&self) -> watch::Ref<'_, View> {
        self.view.borrow()
    }
}
