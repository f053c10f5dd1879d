//! Boards that follow stand-ins for the live sources.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod follows;
mod kills;
#[path = "../../crates/source/tests/following/stand_in/mod.rs"]
mod stand_in;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use common::{Sandbox, eventually};
use stand_in::{Kind, Record, TOKEN};

/// `serve`, which is killed as by `kill -9` when dropped.
struct Serving(Child);

impl Serving {
    fn start(sandbox: &Sandbox, source: &str, flags: &str) -> Self {
        let log = File::options().create(true).append(true).open(sandbox.path("log")).unwrap();
        let mut command =
            sandbox.command(&format!("serve --source {source} --data board --http 127.0.0.1:0 {flags}"));
        if source.starts_with("http") {
            command.env("GROUNDSWELL_SOURCE_TOKEN", TOKEN);
        }
        Self(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap())
    }

    /// Waits until it answers, and returns where.
    fn address(&mut self, sandbox: &Sandbox) -> String {
        let mut line = String::new();
        BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        line.split('/').nth(2).unwrap_or_else(|| panic!("{}", sandbox.read("log"))).into()
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn get(address: &str, path: &str) -> Value {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "GET /v1/boards/main{path} HTTP/1.0\r\nhost: {address}\r\n\r\n").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
}

fn is_counted(record: &&Record) -> bool {
    matches!(record.kind, Kind::Post | Kind::Repost(..))
}

/// The list, once the board has counted the last of some records.
fn trends_after(records: &[Record], address: &str) -> Value {
    let last = records.iter().rfind(is_counted).unwrap().time;
    eventually("a post to be counted", || {
        let trends = get(address, "/trends?limit=1000");
        let as_of: jiff::Timestamp = trends["as_of"].as_str()?.parse().unwrap();
        (as_of.as_microsecond() == last).then_some(trends)
    })
}
