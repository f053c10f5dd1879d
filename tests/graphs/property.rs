//! Any series of updates gives the features of loading the final edges afresh.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::naive::{NaiveGraph, jetstream, table};
use crate::common::{Cluster, GRAPH, Sandbox, golden, until};

const POSTS: &str = "--posts posts.csv --predict-at 10 --viral-at 40";

/// Random updates to the golden world, and what they should come to.
struct Series<'a> {
    sandbox: &'a Sandbox,
    rng: StdRng,
    users: Vec<String>,
    graph: NaiveGraph,
    geographies: String,
    /// The files of changes so far.
    files: Vec<String>,
}

impl<'a> Series<'a> {
    fn new(sandbox: &'a Sandbox, seed: u64) -> Self {
        let pairs = |name: &str| {
            let text = sandbox.read(name);
            let pairs = text.lines().skip(1).map(|line| line.split_once(',').unwrap());
            Vec::from_iter(pairs.map(|(first, second)| (first.to_owned(), second.to_owned())))
        };
        let edges =
            pairs("follows.csv").into_iter().filter(|(follower, followee)| follower != followee).collect();
        let known = pairs("users.csv").into_iter().map(|(user, _)| user);
        Self {
            sandbox,
            rng: StdRng::seed_from_u64(seed),
            users: known.chain((0..300).map(|index| format!("did:plc:new{index}"))).collect(),
            graph: NaiveGraph { edges, ..NaiveGraph::default() },
            geographies: sandbox.read("users.csv"),
            files: Vec::new(),
        }
    }

    /// Writes the files of another update, and returns its command.
    fn next(&mut self) -> String {
        let first_file = self.files.len();
        for _ in 0..self.rng.random_range(1..4) {
            let (for_jetstream, count) = (self.rng.random(), self.rng.random_range(1..400));
            let change = |_| self.graph.change_at_random(&mut self.rng, &self.users, for_jetstream);
            let changes = Vec::from_iter((0..count).map(change));
            let (name, time) = (format!("changes-{}", self.files.len()), 1_000 * self.files.len() as u64);
            let text = if for_jetstream {
                jetstream(&changes, 1_750_000_000_000_000 + time)
            } else {
                table(&changes)
            };
            self.sandbox.write(&name, text);
            self.files.push(name);
        }
        let mut command = format!("graph update world --follows {}", self.files[first_file..].join(" "));
        if self.rng.random() {
            let mut row = |_| {
                let user = &self.users[self.rng.random_range(0..self.users.len())];
                format!("{user},{} land\n", ["A", "M", "Z"][self.rng.random_range(0..3)])
            };
            let rows = String::from_iter((0..40).map(&mut row));
            self.sandbox.write(&format!("users-{first_file}"), format!("user,geography\n{rows}"));
            self.geographies += &rows;
            command += &format!(" --users users-{first_file}");
        }
        command
    }

    /// The features of the edges as they should be now, loaded afresh.
    fn expected(&self, flags: &str) -> String {
        self.sandbox.write("final.csv", self.graph.csv());
        self.sandbox.write("final-users.csv", &self.geographies);
        self.sandbox.features(&format!("--follows final.csv --users final-users.csv {POSTS} {flags}"))
    }

    #[track_caller]
    fn assert_matches(&self, target: &str, flags: &str, what: &str) {
        let counts = || {
            let summary = self.sandbox.json("extracted/summary.json");
            [summary["graph"]["edges"].clone(), summary["posts"]["authors_missing_from_graph"].clone()]
        };
        let expected = (self.expected(flags), counts());
        let features = self.sandbox.features(&format!("--graph world {POSTS} {flags} {target}"));
        assert!((features, counts()) == expected, "{what}");
        let record_keys = &self.sandbox.json("extracted/summary.json")["graph"]["record_keys"];
        assert_eq!(*record_keys, self.graph.records.len(), "{what}");
    }
}

#[test]
fn updates_equal_a_fresh_load_and_so_does_loading_all_their_files_at_once() {
    for seed in 0..6 {
        let sandbox = golden("v1");
        let mut series = Series::new(&sandbox, seed);
        sandbox.ok(&format!("graph load world {GRAPH} --data graphs"));
        for (step, flags) in ["", "--infer-geography", "--largest-scc", ""].into_iter().enumerate() {
            sandbox.ok(&format!("{} --data graphs", series.next()));
            series.assert_matches("--data graphs", flags, &format!("seed {seed}, update {step}"));
        }
        let files = series.files.join(" ");
        sandbox.ok(&format!(
            "graph load world --follows {files} follows.csv --users final-users.csv --data at-once"
        ));
        series.assert_matches("--data at-once", "", &format!("seed {seed}, at once"));
    }
}

#[test]
fn a_graph_of_the_first_release_is_updated_on_any_number_of_workers_through_kills() {
    for (seed, workers) in [(10, 1), (11, 2), (12, 5)] {
        let sandbox = golden("v1");
        let mut series = Series::new(&sandbox, seed);
        let mut cluster = Cluster::start(&sandbox, workers, "--max-running 3");
        // Without its workers, the first update writes its shards and cannot switch to them.
        cluster.workers.iter_mut().for_each(|worker| worker.kill());
        let mut jobs = Vec::from_iter((0..3).map(|_| cluster.detach(&series.next())));
        cluster.until_stuck(&jobs[0]);
        assert_eq!(cluster.status()["graphs"][0]["version"], 1);
        cluster.coordinator.kill();
        cluster.workers.iter_mut().for_each(|worker| worker.restart());
        cluster.coordinator.restart();
        // These kills fall wherever the updates happen to be.
        for _ in 0..3 {
            jobs.push(cluster.detach(&series.next()));
            std::thread::sleep(std::time::Duration::from_millis(series.rng.random_range(0..400)));
            cluster.coordinator.restart();
        }
        for (index, job) in jobs.iter().enumerate() {
            let output = cluster.ok(&format!("fetch {job} --out fetched"));
            assert!(output.contains(&format!("Updated world to version {}.", index + 2)), "{output}");
        }
        series.assert_matches(&cluster.to(""), "", &format!("seed {seed}"));
        until("three versions to be left", || sandbox.list("coordinator/graphs").len() == 3);
    }
}
