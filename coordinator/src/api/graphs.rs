//! GraphService.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use groundswell_core::{Error, Key, Progress, Result};
use groundswell_features::conductance;
use groundswell_proto::v1::graph_service_server::GraphService;
use groundswell_proto::v1::*;
use tonic::{Request, Response};

use super::{Api, Reply, reply, require_admin};
use crate::blocking;
use crate::catalog::{GraphCatalog, StoredGraph};
use crate::cluster::Asker;
use crate::graph_name::NameRecord;

const MAX_SET_SIZE: usize = 100_000;

/// A direct call has a caller waiting, so it gives the workers less time than a job does.
const MAX_WAIT: Duration = Duration::from_secs(30);

#[tonic::async_trait]
impl GraphService for Api {
    async fn get_graph(&self, request: Request<GetGraphRequest>) -> Reply<GetGraphResponse> {
        let named = self.0.catalog.call(move |catalog| catalog.named(&request.get_ref().name)).await;
        reply(named.map(|named| GetGraphResponse { graph: Some(self.describe(named)) }))
    }

    async fn list_graphs(&self, _: Request<ListGraphsRequest>) -> Reply<ListGraphsResponse> {
        Ok(Response::new(ListGraphsResponse { graphs: self.graphs().await }))
    }

    async fn delete_graph(&self, request: Request<DeleteGraphRequest>) -> Reply<DeleteGraphResponse> {
        require_admin(&request)?;
        let deleted = self.0.catalog.call(move |catalog| catalog.delete(&request.get_ref().name)).await;
        reply(deleted.map(|()| DeleteGraphResponse {}))
    }

    async fn rollback_graph(&self, request: Request<RollbackGraphRequest>) -> Reply<RollbackGraphResponse> {
        require_admin(&request)?;
        let RollbackGraphRequest { name, from_version } = request.into_inner();
        let named = self.0.catalog.call(move |catalog| catalog.roll_back(&name, from_version)).await;
        reply(named.map(|named| RollbackGraphResponse { graph: Some(self.describe(named)) }))
    }

    async fn measure_boundary(
        &self,
        request: Request<MeasureBoundaryRequest>,
    ) -> Reply<MeasureBoundaryResponse> {
        reply(self.measure(request.into_inner()).await)
    }
}

impl Api {
    pub(super) async fn graphs(&self) -> Vec<Graph> {
        self.0.catalog.call(GraphCatalog::list).await.into_iter().map(|named| self.describe(named)).collect()
    }

    fn describe(&self, (record, stored): (NameRecord, Arc<StoredGraph>)) -> Graph {
        // A command's own workers read the one stored copy as soon as they are asked to.
        let copies = if self.0.config.is_server() { self.0.roster.view().copies(&stored) } else { 1 };
        let manifest = &stored.manifest;
        Graph {
            name: record.name,
            fingerprint: stored.fingerprint().into(),
            users: manifest.summary.users,
            edges: manifest.summary.edges,
            shards: manifest.shards.len() as u32,
            bytes: manifest.shards.iter().map(|shard| shard.bytes).sum(),
            copies: copies as u32,
            usable: copies > 0,
            load_time: Some(record.current.time.into()),
            version: record.current.number,
            earlier_versions: record.earlier.len() as u32,
            record_keys: manifest.summary.record_keys,
        }
    }

    async fn measure(
        &self,
        MeasureBoundaryRequest { graph, users }: MeasureBoundaryRequest,
    ) -> Result<MeasureBoundaryResponse> {
        if users.len() > MAX_SET_SIZE {
            return Err(Error::BadInput(format!("a set has {MAX_SET_SIZE} users at most")));
        }
        let stored = self.0.catalog.call(move |catalog| catalog.lease_named(&graph)).await?;
        let looked_up = stored.clone();
        let (known, distinct) = blocking(move || {
            let graph = looked_up.graph()?;
            let keys: BTreeSet<Key> = users
                .iter()
                .map(|user| groundswell_input::user_key(user, graph.id_case))
                .collect::<Result<_>>()?;
            Ok((Vec::from_iter(keys.iter().filter_map(|&key| graph.users.find(key))), keys.len()))
        })
        .await?;

        let asker = Asker {
            roster: self.0.roster.clone(),
            stored,
            job_id: String::new(),
            progress: Progress::default(),
            timeout: self.0.config.worker_wait.min(MAX_WAIT),
        };
        let answers = asker.boundaries(&[&known], None).await?.remove(0);
        let set = blocking(|| answers.sum()).await?;
        Ok(MeasureBoundaryResponse {
            volume: set.volume(),
            boundary_edges: set.volume() - set.inside(),
            conductance: conductance(set.volume(), set.inside()),
            unknown_users: (distinct - known.len()) as u32,
        })
    }
}
