//! A running `groundswell watch`.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use super::{Process, Sandbox, until};

/// A watch whose standard input stays open. Its outputs go to the files `alerts` and `notes`.
pub struct Watch<'a> {
    sandbox: &'a Sandbox,
    pub process: Process,
}

impl<'a> Watch<'a> {
    pub fn start(sandbox: &'a Sandbox, arguments: &str) -> Self {
        let [out, err] = ["alerts", "notes"].map(|name| File::create(sandbox.path(name)).unwrap());
        let mut command = sandbox.command(&format!("watch --posts - {arguments}"));
        let process = Process::spawn(command.stdin(Stdio::piped()).stdout(out).stderr(err));
        Self { sandbox, process }
    }

    pub fn send(&mut self, text: &str) {
        self.process.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub fn until_alert(&self, hashtag: &str) {
        until("an alert", || self.sandbox.read("alerts").contains(&format!("\"{hashtag}\"")));
    }

    pub fn until_note(&self, words: &str) {
        until(words, || self.sandbox.read("notes").contains(words));
    }

    /// Ends its input, and returns its alerts.
    #[track_caller]
    pub fn finish(mut self) -> Vec<Value> {
        self.process.stdin.take();
        self.ended(Some(0))
    }

    /// Waits for it to end with a status, and returns its alerts.
    #[track_caller]
    pub fn ended(mut self, status: Option<i32>) -> Vec<Value> {
        assert_eq!(self.process.ended(), status, "{}", self.sandbox.read("notes"));
        alerts(&self.sandbox.read("alerts"))
    }
}

/// The alerts in what `watch` printed.
pub fn alerts(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
