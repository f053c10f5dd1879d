//! A running `groundswell watch`.

use std::fs::File;
use std::io::Write;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::common::{Sandbox, eventually, until};
use crate::{MODEL, alerts};

/// A watch whose standard input stays open. It is killed when dropped.
pub struct Watching<'a> {
    sandbox: &'a Sandbox,
    pub process: Child,
}

impl<'a> Watching<'a> {
    pub fn start(sandbox: &'a Sandbox, arguments: &str) -> Self {
        Self::start_with(sandbox, &format!("{MODEL} {arguments}"))
    }

    pub fn start_with(sandbox: &'a Sandbox, arguments: &str) -> Self {
        let [out, err] = ["alerts", "notes"].map(|name| File::create(sandbox.path(name)).unwrap());
        let mut command = sandbox.command(&format!("watch --posts - {arguments}"));
        let process = command.stdin(Stdio::piped()).stdout(out).stderr(err).spawn().unwrap();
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
        let ended = eventually("the watch to end", || self.process.try_wait().unwrap());
        assert_eq!(ended.code(), status, "{}", self.sandbox.read("notes"));
        alerts(&self.sandbox.read("alerts"))
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
