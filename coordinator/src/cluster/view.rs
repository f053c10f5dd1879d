//! The workers as they were last seen.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use groundswell_proto::v1;
use groundswell_proto::worker::GetInventoryResponse;
use groundswell_proto::worker::worker_service_client::WorkerServiceClient;
use groundswell_rpc::Connection;
use tokio::sync::Notify;

use super::placement;
use crate::catalog::StoredGraph;

pub(super) type Client = WorkerServiceClient<Connection>;

pub(crate) struct View {
    /// The workers, by address.
    pub(super) members: BTreeMap<String, Member>,
    /// Why a name gave no address, by name.
    pub(super) unresolved: BTreeMap<String, String>,
    /// Why a graph's own files cannot be sent, by fingerprint.
    pub(super) damaged: HashMap<String, String>,
    pub(super) grace: Duration,
    replicas: usize,
}

pub(super) struct Member {
    /// The `HOST:PORT` that it was found by.
    pub(super) name: String,
    pub(super) client: Client,
    /// Wakes its reconciler.
    pub(super) wakeup: Arc<Notify>,
    pub(super) health: Health,
    /// Its last answer, if it ever gave one.
    pub(super) inventory: Option<GetInventoryResponse>,
    /// The shards that it can be asked about, by fingerprint. Empty unless it is up.
    pub(super) held: HashMap<String, BTreeSet<u32>>,
    /// Why it failed to store a shard. Until it takes one again it counts as full.
    pub(super) refusal: Option<String>,
    /// When it last took a shard, of any graph.
    pub(super) took_shard_at: Option<Instant>,
}

#[derive(PartialEq)]
pub(super) enum Health {
    Unknown,
    Up,
    Down { since: Instant, cause: String },
}

impl Member {
    pub(super) fn new(name: String, connection: Connection) -> Self {
        let (client, wakeup, held) = (Client::new(connection), Arc::default(), HashMap::new());
        Self {
            name,
            client,
            wakeup,
            health: Health::Unknown,
            inventory: None,
            held,
            refusal: None,
            took_shard_at: None,
        }
    }

    pub(super) fn id(&self) -> Option<u64> {
        self.inventory.as_ref().map(|inventory| inventory.id)
    }

    pub(super) fn holds(&self, fingerprint: &str, shard: u32) -> bool {
        self.held.get(fingerprint).is_some_and(|held| held.contains(&shard))
    }

    pub(super) fn mark_down(&mut self, cause: String) {
        let since = if let Health::Down { since, .. } = self.health { since } else { Instant::now() };
        self.health = Health::Down { since, cause };
        self.held.clear();
    }

    pub(super) fn is_down_for(&self, time: Duration) -> bool {
        matches!(self.health, Health::Down { since, .. } if since.elapsed() >= time)
    }

    fn problem(&self) -> Option<&String> {
        if let Health::Down { cause, .. } = &self.health { Some(cause) } else { self.refusal.as_ref() }
    }
}

impl View {
    pub(super) fn new(replicas: usize, grace: Duration) -> Self {
        let (members, unresolved, damaged) = Default::default();
        Self { members, unresolved, damaged, grace, replicas }
    }

    /// Changes the worker at an address, if it is still on the roster.
    pub(super) fn update_member(&mut self, address: &str, change: impl FnOnce(&mut Member, &str)) {
        let Some(member) = self.members.get_mut(address) else { return };
        let was_unknown = member.health == Health::Unknown;
        change(member, address);
        // Placement was waiting for this first answer.
        if was_unknown && self.members.values().all(|member| member.health != Health::Unknown) {
            self.members.values().for_each(|member| member.wakeup.notify_one());
        }
    }

    /// For each of a graph's shards, the ids of the workers that should hold it. Nothing is placed until
    /// every worker has been asked once, or the quickest to answer would be sent everything. The worker
    /// `with_room` is taken to have room, even if it is full.
    pub(super) fn placement(&self, stored: &StoredGraph, with_room: Option<u64>) -> Option<Vec<Vec<u64>>> {
        if self.members.values().any(|member| member.health == Health::Unknown) {
            return None;
        }
        let present = || self.members.values().filter(|it| !it.is_down_for(self.grace));
        let held = |member: &Member| member.held.get(stored.fingerprint()).cloned().unwrap_or_default();
        let full = present().filter(|it| it.refusal.is_some() && it.id() != with_room);
        let full = full.filter_map(|member| Some((member.id()?, held(member)))).collect();
        let ids = present().filter_map(Member::id).collect();
        Some(placement::place(stored.manifest.shards.len(), &ids, &full, self.replicas))
    }

    pub(super) fn is_full(&self, id: u64) -> bool {
        self.members.values().any(|member| member.id() == Some(id) && member.refusal.is_some())
    }

    /// When a worker that should hold one of these shards last received any shard. While such transfers go on, a job
    /// that waits for these is making progress.
    pub(super) fn last_transfer_towards(&self, stored: &StoredGraph, shards: &[u32]) -> Option<Instant> {
        let placement = self.placement(stored, None)?;
        let due: BTreeSet<u64> =
            shards.iter().flat_map(|&shard| &placement[shard as usize]).copied().collect();
        let members = self.members.values().filter(|member| member.id().is_some_and(|id| due.contains(&id)));
        members.filter_map(|member| member.took_shard_at).max()
    }

    /// The ids of the workers that can be asked about a shard.
    pub(super) fn holders(&self, fingerprint: &str, shard: u32) -> BTreeSet<u64> {
        self.members
            .values()
            .filter(|member| member.holds(fingerprint, shard))
            .filter_map(Member::id)
            .collect()
    }

    /// The fewest copies that any of a graph's shards has.
    pub(crate) fn copies(&self, stored: &StoredGraph) -> usize {
        let shards = 0..stored.manifest.shards.len() as u32;
        shards.map(|shard| self.holders(stored.fingerprint(), shard).len()).min().unwrap_or(0)
    }

    /// How many workers there are, up or down.
    pub(crate) fn size(&self) -> usize {
        self.describe().len()
    }

    /// The workers for `status`. An address that never answered is left out if another of the same name
    /// did, as when a host has an IPv6 address that nothing listens on.
    pub(crate) fn describe(&self) -> Vec<v1::Worker> {
        let has_answered = |name: &str| self.members.values().any(|it| it.name == name && it.id().is_some());
        let is_shown = |address: &str, it: &Member| {
            it.id().is_some() || !address.starts_with('[') || !has_answered(&it.name)
        };
        let members = self.members.iter().filter(|(address, member)| is_shown(address, member));
        let members = members.map(|(address, member)| {
            let inventory = member.inventory.as_ref();
            v1::Worker {
                address: address.clone(),
                up: member.health == Health::Up,
                problem: member.problem().cloned().unwrap_or_default(),
                version: inventory.map(|it| it.version.clone()).unwrap_or_default(),
                shards: member.held.values().map(|held| held.len() as u32).sum(),
                stored_bytes: inventory.map_or(0, |it| it.stored_bytes),
                free_bytes: inventory.map_or(0, |it| it.free_bytes),
            }
        });
        let unresolved = self.unresolved.iter().map(|(name, cause)| v1::Worker {
            address: name.clone(),
            problem: cause.clone(),
            ..v1::Worker::default()
        });
        members.chain(unresolved).collect()
    }
}
