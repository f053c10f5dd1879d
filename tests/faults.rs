//! Faults at random moments of load and replay, against real processes.
//!
//! Each round is seeded by its number. `GROUNDSWELL_FAULT_ROUNDS=200` runs more than the usual few, and
//! `--nocapture` shows the counts.

#![allow(clippy::unwrap_used)]

mod common;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::time::Instant;

use common::{Cluster, Sandbox, eventually};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const SETTINGS: &str = "--predict-at 50 --viral-at 200";

#[derive(Clone, Copy, Debug)]
enum Fault {
    KillWorker,
    RestartWorker,
    StopWorker,
    WipeWorker,
    CorruptShard,
    TruncateShard,
    RestartCoordinator,
    StopCoordinator,
}

const FAULTS: [Fault; 8] = {
    use Fault::*;
    [
        KillWorker,
        RestartWorker,
        StopWorker,
        WipeWorker,
        CorruptShard,
        TruncateShard,
        RestartCoordinator,
        StopCoordinator,
    ]
};

/// Hurts the cluster. Worker 0 is never left down, so that every job can finish.
fn inflict(fault: Fault, cluster: &mut Cluster, sandbox: &Sandbox, rng: &mut StdRng) {
    let lasts = matches!(fault, Fault::KillWorker | Fault::StopWorker | Fault::TruncateShard);
    let worker = &mut cluster.workers[rng.random_range(usize::from(lasts)..3)];
    let shard = worker
        .shards()
        .choose(rng)
        .and_then(|name| File::options().write(true).open(sandbox.path(name)).ok());
    match (fault, shard) {
        (Fault::KillWorker, _) => worker.kill(),
        (Fault::RestartWorker, _) => worker.restart(),
        (Fault::StopWorker, _) if worker.is_running() => worker.signal("STOP"),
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
        (Fault::RestartCoordinator, _) => cluster.coordinator.restart(),
        (Fault::StopCoordinator, _) => {
            cluster.coordinator.signal("STOP");
            std::thread::sleep(std::time::Duration::from_millis(rng.random_range(50..800)));
            cluster.coordinator.signal("CONT");
        }
        (Fault::StopWorker | Fault::CorruptShard | Fault::TruncateShard, _) => {}
    }
}

#[test]
fn every_acknowledged_job_gives_the_same_result_whatever_goes_wrong() {
    let rounds = std::env::var("GROUNDSWELL_FAULT_ROUNDS").map_or(6, |rounds| rounds.parse().unwrap());
    let sandbox = Sandbox::new();
    sandbox.ok("synth --users 30000 --out .");
    let expected =
        sandbox.features(&format!("--follows follows.csv --users users.csv --posts posts.csv {SETTINGS}"));
    let extract =
        format!("extract --follows server:follows.csv --users users.csv --posts server:posts.csv {SETTINGS}");

    let mut counts = BTreeMap::<String, usize>::new();
    let mut usual_time = None;
    for round in 0..=rounds {
        let mut rng = StdRng::seed_from_u64(round);
        let flags = format!("--replicas {} --worker-grace 0.5 --memory 8MiB", rng.random_range(1..=2));
        let mut cluster = Cluster::start(&sandbox, 3, &flags);
        let (job, began) = (cluster.detach(&extract), Instant::now());
        // Round 0 has no fault, and measures how long the faults of the others have to strike in.
        if let Some(usual_time) = usual_time {
            let faults = rng.random_range(1..=3);
            for _ in 0..faults {
                std::thread::sleep(std::time::Duration::mul_f64(
                    usual_time,
                    rng.random::<f64>() / f64::from(faults),
                ));
                let step = cluster.job(&job)["progress"]["step"].as_str().unwrap_or("no step").to_owned();
                let fault = *FAULTS.choose(&mut rng).unwrap();
                inflict(fault, &mut cluster, &sandbox, &mut rng);
                for counted in [format!("fault {fault:?}"), format!("during {step}")] {
                    *counts.entry(counted).or_default() += 1;
                }
            }
        }
        let ended = eventually("the job to end", || {
            Some(cluster.job(&job)).filter(|job| job["end_time"].is_string())
        });
        usual_time.get_or_insert(began.elapsed());
        assert_eq!(ended["state"], "JOB_STATE_SUCCEEDED", "round {round}: {ended}");
        assert!(cluster.features_of(&job) == expected, "round {round}");
        *counts.entry("queries asked again".into()).or_default() +=
            cluster.coordinator.events("a query failed, and will be asked again").len();

        let names: Vec<_> =
            cluster.workers.iter().chain([&cluster.coordinator]).map(|server| server.name.clone()).collect();
        drop(cluster);
        for name in names {
            fs::remove_dir_all(sandbox.path(&name)).ok();
            fs::remove_file(sandbox.path(&format!("{name}.log"))).unwrap();
        }
    }
    println!("{rounds} rounds, each with the identical result: {counts:#?}");
}
