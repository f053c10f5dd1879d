//! Faults at random moments of jobs, graph updates, a board's pushes and a backup, against real processes.
//!
//! Each round is seeded by its number, and `--nocapture` shows the counts. These variables set the run:
//!
//! | Variable | Default | Meaning |
//! |---|---|---|
//! | `GROUNDSWELL_FAULT_ROUNDS` | 8 | How many rounds |
//! | `GROUNDSWELL_FAULT_FIRST` | 1 | The number of the first |
//! | `GROUNDSWELL_FAULT_AT_ONCE` | 4 | How many run side by side. A round spends most of its time waiting. |
//! | `GROUNDSWELL` | This build | The binary to test |
//!
//! `TMPDIR=/dev/shm` and `MIMALLOC_ALLOW_THP=0` spare each short-lived process its syncs and its huge pages.

mod fault;
mod work;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use work::{Acknowledged, STEPS, Work, World};

use crate::common::{BoardResults, Cluster, Sandbox, Server};

/// Restoring nearly doubles the cost of a round.
const BACKUP_ONE_IN: u64 = 4;

/// A fault, and the kinds of work that were under way when it was injected.
struct Injection(fault::Fault, BTreeSet<String>);

#[test]
fn all_acknowledged_work_gives_the_same_result_whatever_goes_wrong() {
    let setting = |name: &str, default: u64| {
        std::env::var(format!("GROUNDSWELL_FAULT_{name}")).map_or(default, |value| value.parse().unwrap())
    };
    let (first, rounds) = (setting("FIRST", 1), setting("ROUNDS", 8));
    let world = World::new();
    let expected = run_without_faults(&world, &Sandbox::new(), Acknowledged::default());
    assert!(expected.alerts.len() >= 5 && !expected.trends.is_empty(), "{expected:?}");

    let next = AtomicU64::new(first);
    let run_rounds = || {
        let numbers =
            std::iter::repeat_with(|| next.fetch_add(1, SeqCst)).take_while(|&it| it < first + rounds);
        let run =
            |number| catch_unwind(AssertUnwindSafe(|| round(number, &world, &expected))).map_err(|_| number);
        Vec::from_iter(
            numbers.map(|number| run(number).inspect_err(|_| eprintln!("round {number} has failed"))),
        )
    };
    let outcomes = thread::scope(|threads| {
        let threads = Vec::from_iter((0..setting("AT_ONCE", 4)).map(|_| threads.spawn(run_rounds)));
        Vec::from_iter(threads.into_iter().flat_map(|thread| thread.join().unwrap()))
    });

    let injections = Vec::from_iter(outcomes.iter().flatten().flatten());
    let mut counts = BTreeMap::<String, usize>::new();
    for Injection(fault, work) in &injections {
        for counted in work.iter().map(|work| format!("during {work}")).chain([format!("fault {fault:?}")]) {
            *counts.entry(counted).or_default() += 1;
        }
    }
    let (faults, struck) =
        (injections.len(), injections.iter().filter(|Injection(_, work)| !work.is_empty()).count());
    println!("{rounds} rounds with {faults} faults, of which {struck} struck running work: {counts:#?}");
    let failed = Vec::from_iter(outcomes.iter().filter_map(|outcome| outcome.as_ref().err()));
    assert!(failed.is_empty(), "these rounds failed: {failed:?}");
    assert!(2 * struck > faults, "most faults must strike running work");
}

/// Does the work under faults. Some rounds take a backup meanwhile, and then do the work again from that.
fn round(number: u64, world: &World, expected: &BoardResults) -> Vec<Injection> {
    let (mut rng, sandbox) = (StdRng::seed_from_u64(number), Sandbox::new());
    let mut cluster = start(world, &sandbox, 3, rng.random_range(1..=2));
    let work = &Work::new(world, &sandbox, &cluster.coordinator.address, Acknowledged::default());
    let faults = rng.random_range(1..=3);
    let mut moments = Vec::from_iter((0..faults).map(|_| rng.random_range(1.0..STEPS as f64)));
    moments.sort_by(f64::total_cmp);
    // A backup is short, so every other one starts when a fault is due.
    let backup_at = if rng.random() { moments[0] } else { rng.random_range(1.0..STEPS as f64) };

    let began = Instant::now();
    let (injections, backed_up) = thread::scope(|threads| {
        let running = Arc::new(threads.spawn(|| work.run()));
        let backup = number.is_multiple_of(BACKUP_ONE_IN).then(|| {
            let running = running.clone();
            threads.spawn(move || {
                wait_for(backup_at, work, &running, began);
                work.back_up()
            })
        });
        let injections = Vec::from_iter(moments.iter().map(|&moment| {
            wait_for(moment, work, &running, began);
            let mut under_way = running_stages(&cluster.coordinator);
            under_way.extend(work.calls_under_way().into_iter().map(String::from));
            Injection(fault::inject_any(&mut cluster, &sandbox, &mut rng), under_way)
        }));
        (injections, backup.map(|backup| backup.join().unwrap()))
    });
    assert_eq!(work.results(), *expected);
    drop(cluster);

    if let Some(acknowledged) = backed_up {
        let other = Sandbox::new();
        other.ok(&format!("restore {} --data coordinator", sandbox.path("backups").display()));
        assert_eq!(run_without_faults(world, &other, acknowledged), *expected);
    }
    injections
}

fn run_without_faults(world: &World, sandbox: &Sandbox, acknowledged: Acknowledged) -> BoardResults {
    let cluster = start(world, sandbox, 1, 1);
    let work = Work::new(world, sandbox, &cluster.coordinator.address, acknowledged);
    work.run();
    work.results()
}

fn start<'a>(world: &World, sandbox: &'a Sandbox, workers: usize, replicas: usize) -> Cluster<'a> {
    let flags = format!("--replicas {replicas} --worker-grace 0.5 --data-root {}", world.folder());
    Cluster::start(sandbox, workers, &flags)
}

/// Waits until the work has come so many steps, which keeps pace with any machine. The fraction of a step is
/// measured by the steps so far, and ends with the next one.
fn wait_for(steps: f64, work: &Work, running: &ScopedJoinHandle<()>, began: Instant) {
    let wait_until = |is_due: &dyn Fn(f64) -> bool| {
        while !running.is_finished() && !is_due(work.steps_done.load(SeqCst) as f64) {
            thread::sleep(Duration::from_millis(3));
        }
    };
    let whole = steps.floor();
    wait_until(&|done| done >= whole);
    let due = Instant::now() + began.elapsed().mul_f64(steps.fract() / whole);
    wait_until(&|done| done > whole || Instant::now() >= due);
}

/// The stages that the present process has begun and not ended, by its log. A board's is left out: it never ends.
fn running_stages(coordinator: &Server) -> BTreeSet<String> {
    let mut stages = BTreeMap::new();
    for line in
        coordinator.log().lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok())
    {
        let job = line["job"].as_str().or(line["span"]["job"].as_str()).unwrap_or_default().to_owned();
        match line["message"].as_str().unwrap_or_default() {
            "starting a stage" => _ = stages.insert(job, line["stage"].as_str().unwrap().to_owned()),
            "succeeded" | "resuming" => _ = stages.remove(&job),
            _ => {}
        }
    }
    stages.into_values().filter(|stage| stage != "board").map(|stage| format!("the {stage} stage")).collect()
}
