//! The worker's gRPC service. Anything heavy leaves the async threads, so health checks are answered.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use futures::stream::{self, BoxStream, StreamExt};
use groundswell_proto::worker::worker_service_server::WorkerService;
use groundswell_proto::worker::*;
use groundswell_rpc::{Actor, on_threads_of};
use groundswell_shard::Shard;
use prost::Message;
use tempfile::TempPath;
use tokio::io::AsyncWriteExt;
use tonic::{Request, Response, Status, Streaming};
use tracing::Instrument;

use crate::store::{ARRIVING, Store, path_of};
use crate::{Storage, boundary, votes};

type Reply<T> = Result<Response<T>, Status>;
type Pieces<T> = BoxStream<'static, Result<T, Status>>;

pub(crate) struct Service {
    pub(crate) store: Actor<Store>,
    pub(crate) storage: Storage,
}

#[tonic::async_trait]
impl WorkerService for Service {
    type QueryBoundaryStream = Pieces<QueryBoundaryResponse>;
    type CountVotesStream = Pieces<CountVotesResponse>;

    async fn get_inventory(&self, request: Request<GetInventoryRequest>) -> Reply<GetInventoryResponse> {
        let location = request.remote_addr().map_or("in this process".into(), |it| format!("at {}", it.ip()));
        // A coordinator sends and removes shards only by an inventory that it has just taken.
        let inventory = move |store: &mut Store| {
            let admitted = store.ownership.admit(request.into_inner().coordinator, &location, Instant::now());
            admitted.map(|()| store.inventory()).map_err(Status::failed_precondition)
        };
        self.store.call(inventory).await.map(Response::new)
    }

    async fn put_shard(&self, request: Request<Streaming<PutShardRequest>>) -> Reply<PutShardResponse> {
        let mut pieces = request.into_inner();
        let head = pieces.message().await?.unwrap_or_default();
        if head.fingerprint.is_empty() || !head.fingerprint.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Status::invalid_argument("a fingerprint is hexadecimal"));
        }
        let name = (head.fingerprint, head.index);
        let path = match &self.storage {
            Storage::Shared => PathBuf::from(head.shared_path),
            Storage::Folder(folder) => {
                let path = path_of(folder, &name);
                let arrived = receive(folder, pieces).await?;
                // A file under a shard's name is always that shard, whenever the process dies.
                open_checked(arrived.to_path_buf(), head.checksum).await?;
                arrived.persist(&path).map_err(|error| disk_failure(error.error))?;
                path
            }
        };
        let shard = open_checked(path, head.checksum).await?;
        self.store.call(|store| store.insert(name, shard)).await;
        Ok(Response::new(PutShardResponse {}))
    }

    async fn drop_shards(&self, request: Request<DropShardsRequest>) -> Reply<DropShardsResponse> {
        let drop = |store: &mut Store| {
            for Shards { fingerprint, indices } in request.into_inner().shards {
                indices.into_iter().for_each(|index| store.remove(&(fingerprint.clone(), index)));
            }
        };
        self.store.call(drop).await;
        Ok(Response::new(DropShardsResponse {}))
    }

    async fn query_boundary(
        &self,
        request: Request<QueryBoundaryRequest>,
    ) -> Reply<Self::QueryBoundaryStream> {
        let query = request.into_inner();
        let (hashtags, query_bytes) = (query.hashtags.len(), query.encoded_len() as u64);
        let span = tracing::info_span!("boundary", job = query.job_id, hashtags, query_bytes);
        metrics::counter!("groundswell_worker_received_bytes_total").increment(query_bytes);
        self.answer(query.job_id.clone(), query.shards.clone(), |shards| Ok(boundary::answer(query, shards)))
            .instrument(span)
            .await
    }

    async fn count_votes(&self, request: Request<CountVotesRequest>) -> Reply<Self::CountVotesStream> {
        let request = request.into_inner();
        let span = tracing::info_span!("votes", job = request.job_id, users = request.users);
        self.answer(request.job_id.clone(), request.shards.clone(), |shards| votes::answer(request, shards))
            .instrument(span)
            .await
    }
}

impl Service {
    /// Computes an answer from some shards, and sends it only if their files were sound all along.
    async fn answer<Piece: Message + 'static>(
        &self,
        job: String,
        wanted: Option<Shards>,
        compute: impl FnOnce(&[Arc<Shard>]) -> Result<Vec<Piece>, Status> + Send + 'static,
    ) -> Reply<Pieces<Piece>> {
        let began = Instant::now();
        let shards = self.store.call(|store| store.get(&wanted.unwrap_or_default())).await?;
        let pieces = off_thread(move || {
            let check = || match shards.iter().all(|shard| shard.is_unchanged()) {
                true => Ok(()),
                false => Err(Status::not_found("one of its shard files has changed")),
            };
            check()?;
            let pieces = on_threads_of(&job, || compute(&shards))?;
            check().map(|()| pieces)
        });
        let pieces = pieces.await?;

        let bytes: usize = pieces.iter().map(Message::encoded_len).sum();
        // A board asks several times a second for as long as it runs.
        tracing::debug!(bytes, millis = began.elapsed().as_millis() as u64, "answered");
        metrics::counter!("groundswell_worker_sent_bytes_total").increment(bytes as u64);
        metrics::histogram!("groundswell_worker_query_seconds").record(began.elapsed());
        Ok(Response::new(stream::iter(pieces).map(Ok).boxed()))
    }
}

/// Writes a shard's pieces to a file that is removed unless it is kept. It is not synced: it is a copy,
/// and is checked at every start.
async fn receive(folder: &Path, mut pieces: Streaming<PutShardRequest>) -> Result<TempPath, Status> {
    tokio::fs::create_dir_all(folder).await.map_err(disk_failure)?;
    let (file, path) =
        tempfile::Builder::new().suffix(ARRIVING).tempfile_in(folder).map_err(disk_failure)?.into_parts();
    let mut file = tokio::fs::File::from_std(file);
    while let Some(piece) = pieces.message().await? {
        file.write_all(&piece.data).await.map_err(disk_failure)?;
    }
    file.flush().await.map_err(disk_failure)?;
    Ok(path)
}

/// Opens a shard, which must have this checksum.
async fn open_checked(path: PathBuf, checksum: u64) -> Result<Shard, Status> {
    let is_expected = move |shard: &Shard| shard.checksum() == checksum;
    let damaged = || Status::data_loss("the shard does not match its checksum");
    off_thread(move || Shard::open(&path).ok().filter(is_expected).ok_or_else(damaged)).await
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Status> + Send + 'static,
) -> Result<T, Status> {
    tokio::task::spawn_blocking(work).await.map_err(|panic| Status::internal(panic.to_string()))?
}

fn disk_failure(error: io::Error) -> Status {
    Status::resource_exhausted(format!("it cannot store a shard: {error}"))
}
