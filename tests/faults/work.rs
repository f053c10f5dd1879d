//! The work of a round. Every step is safe to repeat, so a restored coordinator is given the same work again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::common::{BoardClient, BoardResults, GRAPH, PATIENCE, Sandbox, eventually, split_rows};

const THRESHOLDS: &str = "--predict-at 10 --viral-at 40";
const PUSHES: usize = 4;
/// Those of [`Work::run`]: five submissions, the ends of four jobs, and the pushes.
pub const STEPS: usize = 9 + PUSHES;

/// The input of every round.
pub struct World {
    files: Sandbox,
    pushes: Vec<String>,
    /// What `extract` gives without a cluster.
    features: String,
}

impl World {
    pub fn new() -> Self {
        let files = Sandbox::new();
        files.ok("synth --users 1000 --posts 6000 --out .");
        files
            .ok(&format!("train {GRAPH} --posts posts.csv --horizon 2d --predict-at 3 --viral-at 8 --out ."));
        for (name, follows) in
            ["first.csv", "second.csv"].iter().zip(split_rows(&files.read("follows.csv"), 2))
        {
            files.write(name, follows);
        }
        let features = files.features(&format!("{GRAPH} --posts posts.csv {THRESHOLDS}"));
        Self { pushes: split_rows(&files.read("posts.csv"), PUSHES), features, files }
    }

    pub fn folder(&self) -> String {
        self.files.path("").display().to_string()
    }
}

/// What a coordinator has acknowledged.
#[derive(Clone, Default)]
pub struct Acknowledged {
    /// The id of each job, by its request id.
    jobs: BTreeMap<&'static str, String>,
    pushes: usize,
}

/// The clients of one coordinator.
pub struct Work<'a> {
    world: &'a World,
    sandbox: &'a Sandbox,
    address: String,
    acknowledged: Mutex<Acknowledged>,
    /// The calls that are under way, and that are no job.
    calls: Mutex<BTreeSet<&'static str>>,
    pub steps_done: AtomicUsize,
}

impl<'a> Work<'a> {
    /// The coordinator must know of all that was `acknowledged`.
    pub fn new(world: &'a World, sandbox: &'a Sandbox, address: &str, acknowledged: Acknowledged) -> Self {
        let (calls, steps_done) = Default::default();
        Self { world, sandbox, address: address.into(), acknowledged: acknowledged.into(), calls, steps_done }
    }

    /// Runs a job on files, jobs on a named graph and a board side by side, and checks the results of the jobs.
    pub fn run(&self) {
        std::thread::scope(|threads| {
            threads.spawn(|| self.extract("files", "--follows server:@follows.csv --users @users.csv"));
            threads.spawn(|| {
                self.job("load", "graph load world --follows @first.csv --users @users.csv");
                let updated = self.job("update", "graph update world --follows @second.csv");
                assert!(updated.contains("to version 2."), "{updated}");
                self.extract("named", "--graph world");
            });
            self.feed_board();
        });
    }

    /// Checks that all that was acknowledged is still there, and gives the board's results.
    pub fn results(&self) -> BoardResults {
        let status: serde_json::Value = serde_json::from_str(&self.ok("status --json")).unwrap();
        let jobs = status["jobs"].as_array().unwrap();
        let kept = BTreeSet::from_iter(jobs.iter().map(|job| job["id"].as_str().unwrap().to_owned()));
        assert_eq!(kept, self.acknowledged.lock().unwrap().jobs.values().cloned().collect());
        assert_eq!(status["graphs"][0]["version"], 2);
        self.board().results_after(&self.world.pushes[PUSHES - 1])
    }

    /// Adds a backup to the folder `backups`, and returns what it must hold.
    pub fn back_up(&self) -> Acknowledged {
        let acknowledged = self.acknowledged.lock().unwrap().clone();
        self.during("backup", || self.ok("backup --out backups"));
        acknowledged
    }

    pub fn calls_under_way(&self) -> BTreeSet<&'static str> {
        self.calls.lock().unwrap().clone()
    }

    fn extract(&self, name: &'static str, graph: &str) {
        self.job(name, &format!("extract {graph} --posts server:@posts.csv {THRESHOLDS}"));
        assert!(
            self.sandbox.read(&format!("{name}/features.csv")) == self.world.features,
            "the features of {name}"
        );
    }

    fn job(&self, name: &'static str, command: &str) -> String {
        let id = self.submit(name, &format!("{command} --request-id {name}"));
        let output = self.ok(&format!("fetch {id} --out {name}"));
        self.steps_done.fetch_add(1, SeqCst);
        output
    }

    fn submit(&self, name: &'static str, command: &str) -> String {
        let id = self.ok(&format!("{command} --detach")).trim().to_owned();
        let earlier = self.acknowledged.lock().unwrap().jobs.insert(name, id.clone());
        assert!(earlier.is_none_or(|earlier| earlier == id), "the job {name} was lost");
        self.steps_done.fetch_add(1, SeqCst);
        id
    }

    fn feed_board(&self) {
        let files = "--follows @follows.csv --users @users.csv --model @model.gsm";
        self.submit("board", &format!("serve --source push {files} --keep-model --alert-at 0.2"));
        let (board, acknowledged) = (self.board(), self.acknowledged.lock().unwrap().pushes);
        board.wait_until_serving();
        for (index, posts) in self.world.pushes.iter().enumerate() {
            let is_repeated = self.during("push", || board.push(posts));
            assert!(is_repeated || index >= acknowledged, "push {index} was lost");
            self.acknowledged.lock().unwrap().pushes = index + 1;
            self.steps_done.fetch_add(1, SeqCst);
        }
    }

    fn board(&self) -> BoardClient {
        BoardClient::new(&self.address, "main")
    }

    fn during<T>(&self, name: &'static str, call: impl FnOnce() -> T) -> T {
        self.calls.lock().unwrap().insert(name);
        let answer = call();
        self.calls.lock().unwrap().remove(name);
        answer
    }

    /// Runs a command, in which `@` stands for the world's folder. One that finds no coordinator is run again.
    fn ok(&self, command: &str) -> String {
        let arguments =
            format!("{} --coordinator {}", command.replace('@', &self.world.folder()), self.address);
        let ran = eventually("the coordinator", || {
            Some(self.sandbox.run_under(&format!("timeout {}", PATIENCE.as_secs()), &arguments))
                .filter(|ran| !ran.stderr.contains("no answer from a coordinator"))
        });
        assert_eq!(ran.status, Some(0), "{command}\n{}", ran.stderr);
        ran.stdout
    }
}
