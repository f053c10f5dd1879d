//! The faults, and how each is injected.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::time::Duration;

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use crate::common::{Cluster, Sandbox};

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    KillWorker,
    RestartWorker,
    StopWorker,
    WipeWorker,
    CorruptShard,
    TruncateShard,
    RestartCoordinator,
    StopCoordinator,
}

/// A coordinator's restart can interrupt the most kinds of work, so it is listed three times.
const FAULTS: [Fault; 10] = {
    use Fault::*;
    [
        KillWorker,
        RestartWorker,
        StopWorker,
        WipeWorker,
        CorruptShard,
        TruncateShard,
        RestartCoordinator,
        RestartCoordinator,
        RestartCoordinator,
        StopCoordinator,
    ]
};

/// Injects one of the faults that are possible now. Worker 0 is never left down, so that every
/// job can finish.
pub fn inject_any(cluster: &mut Cluster, sandbox: &Sandbox, rng: &mut StdRng) -> Fault {
    loop {
        let fault = *FAULTS.choose(rng).unwrap();
        if inject(fault, cluster, sandbox, rng) {
            return fault;
        }
    }
}

fn inject(fault: Fault, cluster: &mut Cluster, sandbox: &Sandbox, rng: &mut StdRng) -> bool {
    let lasts = matches!(fault, Fault::KillWorker | Fault::StopWorker | Fault::TruncateShard);
    let worker = &mut cluster.workers[rng.random_range(usize::from(lasts)..3)];
    let shard = worker
        .shards()
        .choose(rng)
        .and_then(|name| File::options().write(true).open(sandbox.path(name)).ok());
    match (fault, shard) {
        (Fault::RestartCoordinator, _) => cluster.coordinator.restart(),
        (Fault::StopCoordinator, _) => {
            cluster.coordinator.signal("STOP");
            std::thread::sleep(Duration::from_millis(rng.random_range(50..800)));
            cluster.coordinator.signal("CONT");
        }
        (Fault::RestartWorker, _) => worker.restart(),
        _ if !worker.is_running() => return false,
        (Fault::KillWorker, _) => worker.kill(),
        (Fault::StopWorker, _) => worker.signal("STOP"),
        (Fault::WipeWorker, _) => {
            // Under a running worker, and then before a start.
            fs::remove_dir_all(sandbox.path(&worker.name)).ok();
            if rng.random() {
                worker.restart();
            }
        }
        (Fault::CorruptShard, Some(shard)) => {
            let at = rng.random_range(0..shard.metadata().unwrap().len().max(1));
            shard.write_all_at(&rng.random::<[u8; 32]>(), at).unwrap();
        }
        (Fault::TruncateShard, Some(shard)) => shard.set_len(shard.metadata().unwrap().len() / 2).unwrap(),
        (Fault::CorruptShard | Fault::TruncateShard, None) => return false,
    }
    true
}
