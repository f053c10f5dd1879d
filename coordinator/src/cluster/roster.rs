//! The actor that owns the [`View`] of the workers. It makes every change, and publishes the result.

use std::sync::Arc;

use groundswell_proto::worker::Coordinator;
use groundswell_rpc::Actor;
use tokio::sync::watch;

use super::view::View;
use crate::catalog::InUse;
use crate::{Config, Workers};

/// A handle to the actor, and what the reconcilers share.
#[derive(Clone)]
pub(crate) struct Roster {
    owner: Actor<watch::Sender<View>>,
    view: watch::Receiver<View>,
    pub(super) in_use: InUse,
    /// What the workers are told of their coordinator.
    pub(super) identity: Arc<Coordinator>,
    /// Whether the workers read the coordinator's own files.
    pub(super) shares_files: bool,
}

impl Roster {
    /// Starts the actor, with no worker on the roster yet.
    pub(crate) fn spawn(
        workers: &Workers,
        config: &Config,
        in_use: InUse,
        mut identity: Coordinator,
    ) -> Self {
        if let Workers::Remote { takes_over_from: Some(lost), .. } = workers {
            identity.takes_over_from.clone_from(lost);
        }
        let (sender, view) = watch::channel(View::new(config.replicas, config.worker_grace));
        Self {
            owner: Actor::spawn(sender),
            view,
            in_use,
            identity: Arc::new(identity),
            shares_files: matches!(workers, Workers::Embedded(_)),
        }
    }

    /// Has the actor change the view. Readers see the change by the time that this returns.
    pub(super) async fn update(&self, change: impl FnOnce(&mut View) + Send + 'static) {
        self.owner.call(|view| view.send_modify(change)).await;
    }

    /// Notes that a graph's files have just been written or sent, so that any damage to them is past.
    pub(crate) async fn forget_damage(&self, fingerprint: &str) {
        let fingerprint = fingerprint.to_owned();
        self.update(move |view| _ = view.damaged.remove(&fingerprint)).await;
    }

    /// The workers as they were last seen. Do not hold this across an await.
    pub(crate) fn view(&self) -> watch::Ref<'_, View> {
        self.view.borrow()
    }

    /// The view, for a reader that waits for its changes.
    pub(super) fn subscribe(&self) -> watch::Receiver<View> {
        self.view.clone()
    }
}
