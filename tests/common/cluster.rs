//! Coordinators and workers as real processes on real sockets. They are killed when dropped.

use std::process::Stdio;

use groundswell_rpc::{Connection, Dial};
use serde_json::Value;

use super::{Answer, Http, Process, Ran, Sandbox, eventually, until};

pub struct Server<'a> {
    sandbox: &'a Sandbox,
    /// Its data folder, and the stem of its log.
    pub name: String,
    launcher: String,
    /// Its verb and flags, which a test may change before a restart.
    pub arguments: String,
    pub address: String,
    process: Option<Process>,
}

impl<'a> Server<'a> {
    pub fn start(sandbox: &'a Sandbox, name: &str, arguments: &str) -> Self {
        Self::start_under(sandbox, name, "", arguments)
    }

    /// Starts a server on a free port. On Linux it gets a loopback address of its own, so that nothing
    /// takes its port while it is restarted.
    fn start_under(sandbox: &'a Sandbox, name: &str, launcher: &str, arguments: &str) -> Self {
        let [a, b, c] = [(); 3].map(|()| rand::random_range(1..255));
        let host = if cfg!(target_os = "linux") { format!("127.{a}.{b}.{c}") } else { "127.0.0.1".into() };
        Self::start_at(sandbox, name, launcher, &format!("{host}:0"), arguments)
    }

    pub fn start_at(
        sandbox: &'a Sandbox,
        name: &str,
        launcher: &str,
        address: &str,
        arguments: &str,
    ) -> Self {
        let [name, launcher, address, arguments] = [name, launcher, address, arguments].map(String::from);
        let mut server = Self { sandbox, name, launcher, arguments, address, process: None };
        server.restart();
        server
    }

    /// Kills it if it is running, and starts it at the same address on the same folder.
    pub fn restart(&mut self) {
        self.kill();
        let Self { name, arguments, address, .. } = &*self;
        let log = self.sandbox.open_log(&format!("{name}.log"));
        let starts = self.events("listening").len();
        let arguments = format!("{arguments} --listen {address} --data {name} --log-format json");
        let mut command = self.sandbox.command_under(&self.launcher, &arguments);
        self.process = Some(Process::spawn(command.stdin(Stdio::null()).stderr(log)));
        self.address = eventually("a server to listen", || {
            assert!(self.is_running(), "{} did not start:\n{}", self.name, self.log());
            Some(self.events("listening").get(starts)?["address"].as_str()?.to_owned())
        });
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        self.process = None;
    }

    pub fn signal(&self, name: &str) {
        self.process.as_ref().unwrap().signal(name);
    }

    pub fn is_running(&mut self) -> bool {
        self.process.as_mut().is_some_and(|process| process.try_wait().unwrap().is_none())
    }

    /// Waits for it to end by itself, and returns its exit status.
    pub fn ended(&mut self) -> Option<i32> {
        self.process.as_mut().unwrap().ended()
    }

    pub fn log(&self) -> String {
        self.sandbox.read(&format!("{}.log", self.name))
    }

    /// The lines of its log with this message.
    pub fn events(&self, message: &str) -> Vec<Value> {
        let log = self.log();
        log.lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|it| it["message"] == message)
            .collect()
    }

    /// Asks its admin port, which needs the flag `--admin-listen`.
    pub fn get_admin(&self, path: &str) -> Answer {
        let address = self.events("serving metrics").pop().unwrap()["admin"].take();
        Http(address.as_str().unwrap().into()).call("GET", path, &[], "")
    }

    /// The shard files that a worker holds.
    pub fn shards(&self) -> Vec<String> {
        let names = self.sandbox.list(&self.name).into_iter();
        names.filter(|name| name.ends_with(".gss")).map(|name| format!("{}/{name}", self.name)).collect()
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let last_lines = Vec::from_iter(log.lines().skip(log.lines().count().saturating_sub(30)));
            eprintln!("---- {}\n{}", self.name, last_lines.join("\n"));
        }
    }
}

pub struct Cluster<'a> {
    pub coordinator: Server<'a>,
    pub workers: Vec<Server<'a>>,
}

impl<'a> Cluster<'a> {
    /// Starts some workers, and a coordinator with these flags whose data root is the sandbox.
    pub fn start(sandbox: &'a Sandbox, workers: usize, flags: &str) -> Self {
        let workers: Vec<_> = (0..workers)
            .map(|index| Server::start(sandbox, &format!("worker-{index}"), "worker --log-level debug"))
            .collect();
        let addresses = Vec::from_iter(workers.iter().map(|worker| worker.address.as_str())).join(",");
        let root = if flags.contains("--data-root") { "" } else { "--data-root ." };
        let coordinator = Server::start(
            sandbox,
            "coordinator",
            &format!("coordinator --workers {addresses} {root} {flags}"),
        );
        Self { coordinator, workers }
    }

    /// Starts one worker, and a coordinator that runs under a launcher and has no data root.
    pub fn start_under(sandbox: &'a Sandbox, launcher: &str, flags: &str) -> Self {
        let worker = Server::start(sandbox, "worker", "worker");
        let arguments = format!("coordinator --workers {} {flags}", worker.address);
        let coordinator = Server::start_under(sandbox, "coordinator", launcher, &arguments);
        Self { coordinator, workers: vec![worker] }
    }

    /// Arguments, with the flag that sends them here.
    pub fn to(&self, arguments: &str) -> String {
        format!("{arguments} --coordinator {}", self.coordinator.address)
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.coordinator.sandbox.run(&self.to(arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.coordinator.sandbox.ok(&self.to(arguments))
    }

    /// Submits a job without waiting for it, and returns its id.
    #[track_caller]
    pub fn detach(&self, arguments: &str) -> String {
        self.ok(&format!("{arguments} --detach")).trim().into()
    }

    pub fn status(&self) -> Value {
        serde_json::from_str(&self.ok("status --json")).unwrap()
    }

    pub fn job(&self, id: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("status {id} --json"))).unwrap()
    }

    /// Waits until a job is waiting for a worker.
    pub fn until_stuck(&self, id: &str) {
        until("the job to wait for a worker", || {
            self.job(id)["waiting_for"].as_str().unwrap().contains("a worker")
        });
    }

    /// Waits for a job, and returns its features.csv.
    #[track_caller]
    pub fn features_of(&self, id: &str) -> String {
        self.ok(&format!("fetch {id} --out fetched"));
        self.coordinator.sandbox.read("fetched/features.csv")
    }

    /// Runs `extract`, and returns the features.csv that it wrote.
    #[track_caller]
    pub fn features(&self, arguments: &str) -> String {
        self.features_of(&self.detach(&format!("extract {arguments}")))
    }

    /// For a generated client. Call it inside a runtime.
    pub fn connection(&self) -> Connection {
        Dial::default().connect(&self.coordinator.address).unwrap()
    }
}
