//! Gets exactly one answer for each shard of a graph, whatever happens to the workers meanwhile.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::join_all;
use groundswell_core::{Error, Progress, Result};
use groundswell_proto::worker::Shards;
use groundswell_rpc::explain;
use tonic::{Code, Response, Status, Streaming};

use super::Roster;
use super::reconcile::within;
use super::view::{Client, Member, View};
use crate::catalog::StoredGraph;

/// This limit catches a worker that answers pings but not the query.
const QUERY_TIMEOUT: Duration = Duration::from_secs(120);

/// How often a wait looks for a cancellation, and how long a failure holds back the next try.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A wait for workers is shown in the job's progress once it has lasted this long.
const SHOW_WAIT_AFTER: Duration = Duration::from_secs(1);

/// Asks the workers about one graph, for one job.
#[derive(Clone)]
pub(crate) struct Asker {
    pub(crate) roster: Roster,
    pub(crate) stored: Arc<StoredGraph>,
    pub(crate) job_id: String,
    pub(crate) progress: Progress,
    /// How long it may go without progress towards an answer before it gives up.
    pub(crate) timeout: Duration,
}

/// The shards to ask of each worker, by address.
type Assignment = BTreeMap<String, (Client, Vec<u32>)>;

/// The shards that no worker holds, and what a job that needs them is waiting for, in words.
struct MissingShards {
    shards: Vec<u32>,
    awaited: String,
}

impl Asker {
    /// Waits until every shard is on a worker that is up.
    pub(crate) async fn wait_until_usable(&self) -> Result<()> {
        self.assign(&self.all_shards(), &mut Instant::now()).await.map(drop)
    }

    /// Makes `call` to the workers until their answers cover every shard once, and returns the pieces.
    /// `covered` reads, from an answer's last piece, which shards the answer covers.
    pub(super) async fn ask<Piece, Call>(
        &self,
        call: impl Fn(Client, Shards) -> Call,
        covered: fn(&Piece) -> &Option<Shards>,
    ) -> Result<Vec<Piece>>
    where
        Call: Future<Output = Result<Response<Streaming<Piece>>, Status>>,
    {
        let (mut pending, mut pieces, mut last_progress_at) = (self.all_shards(), Vec::new(), Instant::now());
        while !pending.is_empty() {
            let assignment = self.assign(&pending, &mut last_progress_at).await?;
            let calls =
                assignment.into_iter().map(|(address, (client, indices))| {
                    let shards = Shards { fingerprint: self.stored.fingerprint().into(), indices };
                    let call = call(client, shards.clone());
                    async move {
                        (within(QUERY_TIMEOUT, whole_answer(call, &shards, covered)).await, address, shards)
                    }
                });
            let answers = tokio::select! {
                answers = join_all(calls) => answers,
                cancelled = self.cancellation() => return Err(cancelled),
            };
            let mut failure = None;
            for (answer, address, shards) in answers {
                match answer {
                    Ok(answer) => {
                        pieces.extend(answer);
                        shards.indices.iter().for_each(|shard| _ = pending.remove(shard));
                        last_progress_at = Instant::now();
                    }
                    Err(status) => failure = Some(self.report_failure(address, &status).await),
                }
            }
            if let Some(failure) = failure {
                self.check_timeout(last_progress_at, &format!("an answer; {failure}"))?;
                tokio::time::sleep(POLL_INTERVAL).await;
            }
        }
        Ok(pieces)
    }

    fn all_shards(&self) -> BTreeSet<u32> {
        (0..self.stored.manifest.shards.len() as u32).collect()
    }

    /// Waits until each shard has a holder, and spreads them over those.
    async fn assign(&self, shards: &BTreeSet<u32>, last_progress_at: &mut Instant) -> Result<Assignment> {
        let mut view = self.roster.subscribe();
        let (began, mut fewest_missing) = (Instant::now(), None);
        loop {
            let attempt = self.try_assign(&view.borrow_and_update(), shards)?;
            let MissingShards { shards: missing, awaited } = match attempt {
                Ok(assignment) => {
                    self.progress.wait_for(None);
                    return Ok(assignment);
                }
                Err(missing) => missing,
            };
            if fewest_missing.is_some_and(|fewest| missing.len() < fewest) {
                *last_progress_at = Instant::now();
            }
            fewest_missing = Some(missing.len().min(fewest_missing.unwrap_or(usize::MAX)));
            if last_progress_at.elapsed() >= self.timeout
                && let Some(time) = view.borrow().last_transfer_towards(&self.stored, &missing)
            {
                *last_progress_at = time.max(*last_progress_at);
            }
            self.check_timeout(*last_progress_at, &awaited)?;
            if began.elapsed() > SHOW_WAIT_AFTER {
                self.progress.wait_for(Some(awaited));
            }
            tokio::time::timeout(POLL_INTERVAL, view.changed()).await.ok();
        }
    }

    /// Gives each shard to the holder that has been given the fewest so far. It fails if the graph's files are damaged.
    fn try_assign(&self, view: &View, shards: &BTreeSet<u32>) -> Result<Result<Assignment, MissingShards>> {
        let fingerprint = self.stored.fingerprint();
        let (mut assignment, mut missing) = (Assignment::new(), Vec::new());
        for &shard in shards {
            let holders = view.members.iter().filter(|(_, member)| member.holds(fingerprint, shard));
            let load = |address: &String| assignment.get(address).map_or(0, |(_, shards)| shards.len());
            let Some((address, member)) = holders.min_by_key(|(address, _)| load(address)) else {
                missing.push(shard);
                continue;
            };
            let (_, assigned) =
                assignment.entry(address.clone()).or_insert_with(|| (member.client.clone(), Vec::new()));
            assigned.push(shard);
        }
        if missing.is_empty() {
            return Ok(Ok(assignment));
        }
        if let Some(cause) = view.damaged.get(fingerprint) {
            return Err(Error::Internal(cause.clone()));
        }
        let workers = view.describe();
        let up = workers.iter().filter(|worker| worker.up).count();
        let problem = workers.iter().find(|worker| !worker.problem.is_empty());
        let problem =
            problem.map(|worker| format!("; {}: {}", worker.address, worker.problem)).unwrap_or_default();
        let awaited =
            format!("a worker to hold {} shards ({up} of {} up{problem})", missing.len(), workers.len());
        Ok(Err(MissingShards { shards: missing, awaited }))
    }

    fn check_timeout(&self, last_progress_at: Instant, awaited: &str) -> Result<()> {
        self.progress.check()?;
        if last_progress_at.elapsed() < self.timeout {
            return Ok(());
        }
        Err(Error::Unavailable(format!("gave up after waiting {} s for {awaited}", self.timeout.as_secs())))
    }

    /// Stops asking a worker until its reconciler has polled it again. Returns what went wrong.
    async fn report_failure(&self, address: String, status: &Status) -> String {
        let cause = explain(status);
        tracing::warn!(worker = address, cause, "a query failed, and will be asked again");
        metrics::counter!("groundswell_query_retries_total").increment(1);
        let (failure, code) = (format!("{address}: {cause}"), status.code());
        let mark = move |member: &mut Member, _: &str| {
            match code {
                Code::NotFound => member.held.clear(),
                _ => member.mark_down(cause),
            }
            member.wakeup.notify_one();
        };
        self.roster.update(move |view| view.update_member(&address, mark)).await;
        failure
    }

    async fn cancellation(&self) -> Error {
        while self.progress.check().is_ok() {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        Error::Cancelled
    }
}

/// All pieces of an answer, provided that it ends by naming just what was asked.
async fn whole_answer<Piece>(
    call: impl Future<Output = Result<Response<Streaming<Piece>>, Status>>,
    asked: &Shards,
    covered: fn(&Piece) -> &Option<Shards>,
) -> Result<Vec<Piece>, Status> {
    let (mut stream, mut pieces) = (call.await?.into_inner(), Vec::new());
    while let Some(piece) = stream.message().await? {
        pieces.push(piece);
    }
    if pieces.last().and_then(|last| covered(last).as_ref()) != Some(asked) {
        return Err(Status::data_loss("its answer does not cover the shards that it was asked about"));
    }
    Ok(pieces)
}
