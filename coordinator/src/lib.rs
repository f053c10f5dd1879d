//! The coordinator: keeps graphs, places their shards on workers, and runs jobs against them.
//!
//! Three things change while it runs, and each has one owner. The [`catalog`] knows the graphs, the
//! [`cluster`]'s roster knows who holds which shard, and the queue of [`jobs`] knows what is to be done.
//! A job is a few [`stages`], each of which ends in files; the [`api`] is how jobs come and go. One that
//! does not end is among the [`boards`], which [`http`] also serves. A command
//! without `--coordinator` runs all of this too, inside its own process.

mod api;
mod backup;
mod blocking;
mod boards;
mod catalog;
mod cluster;
mod config;
mod disk;
mod graph_name;
mod grpc_status;
mod handles;
mod http;
mod inputs;
mod jobs;
mod json;
mod last_success;
mod memory;
mod spec;
mod stages;
mod watch_list;

use std::sync::Arc;

use futures::future::BoxFuture;
use groundswell_core::Result;
use groundswell_rpc::{Actor, Server};
use tokio_util::sync::CancellationToken;

pub use backup::{Backup, has_journal, restore};
pub use config::{Config, Mode, Workers};
pub use grpc_status::{code_of, status_of};
pub use http::HttpServer;
pub use json::to_json;
pub use stages::planned_results;

use blocking::blocking;
use boards::Boards;
use catalog::GraphCatalog;
use cluster::Roster;
use handles::Core;
use inputs::Inputs;
use jobs::Jobs;
use memory::MemoryBudget;

/// A coordinator that has read its journal and taken up its unfinished jobs.
pub struct Coordinator(Arc<Core>);

impl Coordinator {
    /// Opens the stores, starts looking after the workers, and resumes what the journal holds.
    pub async fn open(config: Config, workers: Workers) -> Result<Self> {
        let (opening, memory) = (config.clone(), MemoryBudget::new(&config));
        let for_jobs = memory.clone();
        let (identity, catalog, inputs, jobs) = blocking(move || {
            backup::check_not_restoring(opening.graph_folder())?;
            let (catalog_store, journal) = disk::open_stores(&opening)?;
            let identity = cluster::identity(&opening, &journal)?;
            backup::remove_old_snapshots(&opening.data)?;
            last_success::report_stored(&journal)?;
            let mut catalog = GraphCatalog::open(&opening, catalog_store)?;
            let inputs = Inputs::open(&opening)?;
            let jobs = Jobs::open(&opening, journal, inputs.uploads.clone(), for_jobs, &mut catalog)?;
            catalog.sweep();
            Ok((identity, catalog, inputs, jobs))
        })
        .await?;
        let roster = Roster::spawn(&workers, &config, catalog.in_use(), identity);
        cluster::start_discovery(roster.clone(), workers).await;
        let draining = CancellationToken::new();
        let core = Arc::new(Core {
            config,
            catalog: Actor::spawn(catalog),
            roster,
            inputs,
            jobs,
            memory,
            boards: Boards::default(),
            watches: Default::default(),
            draining,
        });
        jobs::start_running(&core);
        Ok(Self(core))
    }

    /// Serves the page and the boards over HTTP, until the future is dropped.
    pub fn serve_http(&self, server: HttpServer) -> Result<BoxFuture<'static, ()>> {
        Ok(Box::pin(http::serve(self.0.clone(), server)?))
    }

    /// Serves the public API. Once told to drain, it returns when the running jobs have ended.
    ///
    /// The future is boxed so that the server is compiled with this crate, and not with its caller.
    pub fn serve(self, server: Server) -> BoxFuture<'static, Result<()>> {
        Box::pin(self.serve_until_drained(server))
    }

    async fn serve_until_drained(self, server: Server) -> Result<()> {
        let core = self.0;
        let draining = server.draining.clone();
        // A server in its caller's process also ends when that caller hangs up, and its tasks must end with it.
        let _drain_at_the_end = core.draining.clone().drop_guard();
        let drained = async {
            draining.cancelled().await;
            core.draining.cancel();
            core.jobs.idle().await;
            core.catalog.call(GraphCatalog::sweep).await;
        };
        tokio::select! {
            served = api::serve(&core, server, drained) => served,
            error = core.jobs.journal_failure() => Err(error),
        }
    }
}
