//! Reconciles one worker: asks what it holds, sends what is missing, removes what is spare.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use futures::stream::{self, Stream, StreamExt};
use groundswell_graph::shard_path;
use groundswell_proto::VERSION;
use groundswell_proto::worker::*;
use groundswell_rpc::{explain, pieces};
use groundswell_shard::Shard;
use tokio::sync::Notify;
use tonic::{Code, Status};

use super::Roster;
use super::plan::Plan;
use super::view::{Client, Health, Member};
use crate::catalog::{InUse, StoredGraph};

const POLL_EVERY: Duration = Duration::from_millis(500);

// Keepalive notices a dead worker within seconds. These are for one that is alive but stuck.
const INVENTORY_TIMEOUT: Duration = Duration::from_secs(30);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(600);

/// How long after a worker failed to store a shard it is tried with another.
const REFUSAL_BACKOFF: Duration = Duration::from_secs(30);

/// Reconciles the worker at `address` for as long as it is on the roster.
pub(super) async fn run(roster: Roster, address: String, client: Client, wakeup: Arc<Notify>) {
    let in_use = roster.in_use.clone();
    let mut reconciler = ShardReconciler { roster, address, client, in_use, refused_at: None };
    while reconciler.is_on_roster(&wakeup) {
        match reconciler.reconcile().await {
            Ok(Pass::Complete) => {}
            Ok(Pass::NeedsNewPlan) => continue,
            Err(status) => reconciler.mark_down(explain(&status)).await,
        }
        tokio::select! {
            () = tokio::time::sleep(POLL_EVERY) => {}
            () = wakeup.notified() => {}
            Ok(()) = reconciler.in_use.changed() => {}
        }
    }
}

struct ShardReconciler {
    roster: Roster,
    address: String,
    client: Client,
    in_use: InUse,
    /// When the worker failed to store a shard, unless it may have gained room since.
    refused_at: Option<Instant>,
}

/// How one round of reconciling ended.
enum Pass {
    Complete,
    /// There may be more to send, but the plan has to be made again first.
    NeedsNewPlan,
}

impl ShardReconciler {
    /// A later worker at the same address has a task of its own, and is told apart by that task's `wakeup`.
    fn is_on_roster(&self, wakeup: &Arc<Notify>) -> bool {
        self.roster.view().members.get(&self.address).is_some_and(|it| Arc::ptr_eq(&it.wakeup, wakeup))
    }

    async fn reconcile(&mut self) -> Result<Pass, Status> {
        let (id, held) = self.take_inventory().await?;
        let graphs = Vec::from_iter(self.in_use.borrow_and_update().iter().filter_map(Weak::upgrade));
        let Some(Plan { spare, missing }) = Plan::new(&self.roster.view(), &graphs, id, held) else {
            return Ok(Pass::Complete);
        };
        let planned_at = Instant::now();
        self.drop_shards(spare).await?;
        if missing.is_empty() && self.roster.view().is_full(id) {
            self.update(|member, _| member.refusal = None).await;
        }
        for (stored, shards) in missing {
            for shard in shards {
                let is_backing_off = self.refused_at.is_some_and(|time| time.elapsed() < REFUSAL_BACKOFF);
                if is_backing_off || !self.send(&stored, shard).await? {
                    break;
                }
                if planned_at.elapsed() > POLL_EVERY || self.in_use.has_changed().unwrap_or(false) {
                    return Ok(Pass::NeedsNewPlan);
                }
            }
        }
        Ok(Pass::Complete)
    }

    async fn mark_down(&mut self, cause: String) {
        // It may come back with a larger disk.
        self.refused_at = None;
        self.update(move |member, address| {
            if !matches!(member.health, Health::Down { .. }) {
                tracing::warn!(worker = address, cause, "worker down");
            }
            member.mark_down(cause);
        })
        .await;
    }

    /// Returns the worker's id and what it holds.
    async fn take_inventory(&mut self) -> Result<(u64, Vec<Shards>), Status> {
        let request = GetInventoryRequest { coordinator: Some(Coordinator::clone(&self.roster.identity)) };
        let mut inventory = within(INVENTORY_TIMEOUT, self.client.get_inventory(request)).await?.into_inner();
        if inventory.protocol != PROTOCOL {
            let theirs = inventory.version;
            return Err(Status::failed_precondition(format!(
                "its release, {theirs}, cannot work with the coordinator's, {VERSION}; run the same on both"
            )));
        }
        let (id, held) = (inventory.id, std::mem::take(&mut inventory.held));
        let indices =
            |shards: &Shards| (shards.fingerprint.clone(), shards.indices.iter().copied().collect());
        let by_fingerprint = held.iter().map(indices).collect();
        self.update(move |member, address| {
            if member.health != Health::Up {
                tracing::info!(worker = address, "worker up");
            }
            member.health = Health::Up;
            member.held = by_fingerprint;
            member.inventory = Some(inventory);
        })
        .await;
        Ok((id, held))
    }

    /// Sends one shard, and tells whether the worker took it.
    async fn send(&mut self, stored: &StoredGraph, index: u32) -> Result<bool, Status> {
        let (fingerprint, path) = (stored.fingerprint().to_owned(), shard_path(&stored.folder, index));
        let file = stored.manifest.shards[index as usize];
        let mut head = PutShardRequest {
            fingerprint: fingerprint.clone(),
            index,
            checksum: file.checksum,
            ..Default::default()
        };
        let mut own_copy = None;
        if self.roster.shares_files {
            head.shared_path = path.to_string_lossy().into();
        } else {
            own_copy = tokio::fs::File::open(&path).await.ok();
        }

        match within(TRANSFER_TIMEOUT, self.client.put_shard(transfer(head, own_copy))).await {
            Ok(_) => {
                metrics::counter!("groundswell_shards_sent_total").increment(1);
                self.roster.forget_damage(&fingerprint).await;
                self.update(move |member, _| {
                    member.held.entry(fingerprint).or_default().insert(index);
                    (member.refusal, member.took_shard_at) = (None, Some(Instant::now()));
                })
                .await;
                Ok(true)
            }
            Err(status) if status.code() == Code::ResourceExhausted => {
                self.refused_at = Some(Instant::now());
                self.update(move |member, address| {
                    if member.refusal.replace(status.message().into()).is_none() {
                        tracing::warn!(worker = address, cause = status.message(), "worker refused a shard");
                    }
                })
                .await;
                Ok(false)
            }
            Err(status) if status.code() == Code::DataLoss => {
                let own_copy = tokio::task::spawn_blocking(move || Shard::open(&path).map(drop)).await;
                if let Ok(Err(error)) = own_copy {
                    let cause = format!(
                        "the coordinator's own copy of shard {index} is lost ({error}); load the graph again"
                    );
                    self.roster.update(|view| _ = view.damaged.insert(fingerprint, cause)).await;
                }
                Ok(false)
            }
            Err(status) => Err(status),
        }
    }

    async fn drop_shards(&mut self, shards: Vec<Shards>) -> Result<(), Status> {
        if shards.is_empty() {
            return Ok(());
        }
        self.refused_at = None;
        let dropped = shards.clone();
        self.update(|member, _| {
            for Shards { fingerprint, indices } in dropped {
                member.held.entry(fingerprint).or_default().retain(|index| !indices.contains(index));
            }
        })
        .await;
        within(INVENTORY_TIMEOUT, self.client.drop_shards(DropShardsRequest { shards })).await.map(drop)
    }

    async fn update(&self, change: impl FnOnce(&mut Member, &str) + Send + 'static) {
        let address = self.address.clone();
        self.roster.update(move |view| view.update_member(&address, change)).await;
    }
}

/// A shard's name and then its bytes. A file that cannot be read is cut short, which fails the worker's check.
fn transfer(
    head: PutShardRequest,
    file: Option<tokio::fs::File>,
) -> impl Stream<Item = PutShardRequest> + Send {
    let bytes = stream::iter(file).flat_map(pieces).scan((), |(), piece| std::future::ready(piece.ok()));
    stream::iter([head]).chain(bytes.map(|data| PutShardRequest { data, ..PutShardRequest::default() }))
}

/// A call that fails if it takes too long.
pub(super) async fn within<T>(
    limit: Duration,
    call: impl Future<Output = Result<T, Status>>,
) -> Result<T, Status> {
    let late = || Status::deadline_exceeded(format!("it gave no answer in {} s", limit.as_secs()));
    tokio::time::timeout(limit, call).await.unwrap_or_else(|_| Err(late()))
}
