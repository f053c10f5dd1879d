//! Reconciles one worker: asks what it holds, sends what is missing, removes what is spare.

use std::collections::BTreeSet;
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
use super::view::{Client, Health, Member};
use crate::catalog::StoredGraph;

const POLL_EVERY: Duration = Duration::from_millis(500);

// Keepalive notices a dead worker within seconds. These are for one that is alive but stuck.
const INVENTORY_TIMEOUT: Duration = Duration::from_secs(30);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(600);

/// Reconciles the worker at `address` for as long as it is on the roster.
pub(super) async fn run(roster: Roster, address: String, client: Client, wakeup: Arc<Notify>) {
    let mut in_use = roster.in_use.clone();
    let mut reconciler = ShardReconciler { roster, address, client };
    // A later worker at the same address has a task of its own.
    while reconciler
        .roster
        .view()
        .members
        .get(&reconciler.address)
        .is_some_and(|it| Arc::ptr_eq(&it.wakeup, &wakeup))
    {
        let graphs: Vec<_> = in_use.borrow_and_update().iter().filter_map(Weak::upgrade).collect();
        if let Err(status) = reconciler.reconcile(graphs).await {
            let cause = explain(&status);
            let mark_down = move |member: &mut Member, address: &str| {
                if !matches!(member.health, Health::Down { .. }) {
                    tracing::warn!(worker = address, cause, "worker down");
                }
                member.mark_down(cause);
            };
            reconciler.update(mark_down).await;
        }
        tokio::select! {
            () = tokio::time::sleep(POLL_EVERY) => {}
            () = wakeup.notified() => {}
            Ok(()) = in_use.changed() => {}
        }
    }
}

struct ShardReconciler {
    roster: Roster,
    address: String,
    client: Client,
}

impl ShardReconciler {
    async fn reconcile(&mut self, graphs: Vec<Arc<StoredGraph>>) -> Result<(), Status> {
        let (id, mut spare) = self.take_inventory().await?;
        for stored in &graphs {
            let fingerprint = stored.fingerprint();
            let Some(placement) = self.roster.view().placement(stored) else { return Ok(()) };
            let held = spare.iter_mut().find(|held| held.fingerprint == fingerprint);
            let mut missing = BTreeSet::from_iter(
                (0..).zip(&placement).filter(|(_, ids)| ids.contains(&id)).map(|it| it.0),
            );
            if let Some(held) = held {
                held.indices.iter().for_each(|shard| _ = missing.remove(shard));
                // A copy is spare only once those that replace it are in place.
                let view = self.roster.view();
                held.indices.retain(|&shard| {
                    let (wanted, holders) = (placement.get(shard as usize), view.holders(fingerprint, shard));
                    wanted.is_none_or(|ids| {
                        !ids.is_empty() && ids.iter().all(|it| *it != id && holders.contains(it))
                    })
                });
            }
            for shard in missing {
                if !self.send(stored, shard).await? {
                    break;
                }
            }
        }
        self.drop_shards(spare).await
    }

    /// Returns the worker's id and what it holds.
    async fn take_inventory(&mut self) -> Result<(u64, Vec<Shards>), Status> {
        let mut inventory =
            within(INVENTORY_TIMEOUT, self.client.get_inventory(GetInventoryRequest {})).await?.into_inner();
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
                self.update(move |member, _| _ = member.held.entry(fingerprint).or_default().insert(index))
                    .await;
                Ok(true)
            }
            Err(status) if status.code() == Code::ResourceExhausted => {
                tracing::warn!(worker = self.address, cause = status.message(), "worker refused a shard");
                let refusal = (Instant::now(), status.message().to_owned());
                self.update(|member, _| member.refusal = Some(refusal)).await;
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

    async fn drop_shards(&mut self, mut shards: Vec<Shards>) -> Result<(), Status> {
        shards.retain(|it| !it.indices.is_empty());
        if shards.is_empty() {
            return Ok(());
        }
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
