//! A board without a cluster, as a real process that is asked over HTTP.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use jiff::Timestamp;
use serde_json::Value;

use super::{Http, Process, Sandbox, eventually};

/// `serve` on the folder `board`, with its log in board.log. It is killed when dropped.
pub struct Board {
    pub http: Http,
    pub process: Process,
}

impl Board {
    /// Starts a board that is pushed to.
    pub fn start(sandbox: &Sandbox, flags: &str) -> Self {
        Self::once_serving(sandbox, Self::spawn(sandbox, "", &format!("--source push {flags}")))
    }

    /// Starts the process, without waiting for it to serve.
    pub fn spawn(sandbox: &Sandbox, launcher: &str, flags: &str) -> Process {
        let mut serve =
            sandbox.command_under(launcher, &format!("serve --data board --http 127.0.0.1:0 {flags}"));
        Process::spawn(serve.stdout(Stdio::piped()).stderr(sandbox.open_log("board.log")))
    }

    /// Waits until a process from [`Board::spawn`] prints its address.
    pub fn once_serving(sandbox: &Sandbox, mut process: Process) -> Self {
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let http = Http::named_in(&line).unwrap_or_else(|| panic!("{}", sandbox.read("board.log")));
        Self { http, process }
    }

    /// A call about the board, such as "/trends".
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.http.call("GET", &format!("/v1/boards/main{path}"), &[], "").json()
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Value {
        self.http.call("POST", &format!("/v1/boards/main{path}"), &[], body).json()
    }

    pub fn count(&self, name: &str) -> u64 {
        self.get("")["board"]["counts"][name].as_u64().unwrap()
    }

    /// Waits until the ranking is as of a time, and returns all of it.
    pub fn trends_at(&self, time: Timestamp) -> Vec<Value> {
        eventually("the ranking", || {
            let trends = self.get("/trends?limit=1000");
            let as_of: Timestamp = trends["as_of"].as_str()?.parse().unwrap();
            (as_of == time).then(|| trends["hashtags"].as_array().unwrap().clone())
        })
    }

    /// The ranking as of the latest post of a CSV text, whose rows start with their time in seconds.
    pub fn trends_after(&self, csv: &str) -> Vec<Value> {
        let times = csv.lines().skip(1).map(|row| row.split(',').next().unwrap().parse::<i64>().unwrap());
        self.trends_at(Timestamp::from_second(times.max().unwrap()).unwrap())
    }

    /// The log of alerts, oldest first.
    pub fn alerts(&self) -> Vec<Value> {
        self.get("/alerts?limit=1000")["alerts"].as_array().unwrap().iter().rev().cloned().collect()
    }
}
