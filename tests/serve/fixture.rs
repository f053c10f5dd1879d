//! A board's process, and an HTTP client that sends exactly the headers that a test gives it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::common::{PATIENCE, Sandbox, eventually};

pub const SETTINGS: &str = "--horizon 1d --predict-at 5 --viral-at 20";

/// `serve` without a cluster, on the folder `board`. It is killed when dropped.
pub struct Board {
    pub http: Http,
    pub process: Child,
}

/// The address of an HTTP port.
pub struct Http(pub String);

pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Board {
    pub fn start(sandbox: &Sandbox, flags: &str) -> Self {
        let log = File::options().create(true).append(true).open(sandbox.path("board.log")).unwrap();
        let mut command =
            sandbox.command(&format!("serve --source push --data board --http 127.0.0.1:0 {flags}"));
        let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next();
        let line = line.unwrap_or_else(|| panic!("{}", sandbox.read("board.log"))).unwrap();
        Self { http: Http(line.split('/').nth(2).unwrap().into()), process }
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

    /// The whole ranking, once it is as of the latest of some posts.
    pub fn trends_after(&self, csv: &str) -> Vec<Value> {
        let latest = csv.lines().skip(1).map(time_of).max().unwrap();
        let is_latest = |time: &Value| Some(time.as_str()?.parse::<jiff::Timestamp>().ok()? == latest);
        eventually("the ranking", || {
            let trends = self.get("/trends?limit=1000");
            is_latest(&trends["as_of"])?.then(|| trends["hashtags"].as_array().unwrap().clone())
        })
    }

    /// Oldest first.
    pub fn alerts(&self) -> Vec<Value> {
        self.get("/alerts?limit=1000")["alerts"].as_array().unwrap().iter().rev().cloned().collect()
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

impl Http {
    /// It speaks HTTP/1.0, so that no answer comes in chunks.
    pub fn send(&self, method: &str, path: &str, headers: &[&str], body: &[u8]) -> TcpStream {
        let mut head = format!("{method} {path} HTTP/1.0\r\n");
        for (name, value) in [("Host", self.0.clone()), ("Content-Length", body.len().to_string())] {
            if !headers.iter().any(|header| header.starts_with(name)) {
                head += &format!("{name}: {value}\r\n");
            }
        }
        headers.iter().for_each(|header| head += &format!("{header}\r\n"));
        let mut stream = TcpStream::connect(&self.0).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(&[head.as_bytes(), b"\r\n", body].concat()).unwrap();
        stream
    }

    pub fn call(&self, method: &str, path: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Answer {
        let mut text = String::new();
        self.send(method, path, headers, body.as_ref()).read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Answer {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            head: head.into(),
            body: body.into(),
        }
    }
}

impl Answer {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}

fn time_of(row: &str) -> jiff::Timestamp {
    jiff::Timestamp::from_second(row.split(',').next().unwrap().parse().unwrap()).unwrap()
}

/// Some days of posts in time order, as a file for each day. Each day two of eight new hashtags take off, and
/// their first hours give them away. The hashtags' names have markup in them.
pub fn days(count: i64) -> Vec<String> {
    days_with_gaps(count, [1800, 4000])
}

/// The same, with the seconds between the first posts of the hashtags that take off, and of the others.
pub fn days_with_gaps(count: i64, gaps: [i64; 2]) -> Vec<String> {
    let day = |day: i64| {
        let mut posts = Vec::new();
        for hashtag in 0..8 {
            let (size, gap) =
                if (day + hashtag) % 4 == 0 { (60, gaps[0]) } else { (6 + (day + hashtag) % 5, gaps[1]) };
            let start = hashtag * 3000 + day * 131 % 900;
            let time = |post: i64| start + post.min(10) * gap + (post - 10).max(0) * 400;
            posts.extend((0..size).map(|post| (time(post), (day * 7 + post * 13) % 997, hashtag)));
        }
        posts.sort_unstable();
        let row = |(time, user, hashtag)| {
            format!("{},u{user},<!d{day}&h{hashtag}>\n", 1_700_006_400 + day * 86_400 + time)
        };
        "time,user,hashtags\n".to_owned() + &String::from_iter(posts.into_iter().map(row))
    };
    (0..count).map(day).collect()
}

/// The same posts as one file.
pub fn joined(days: &[String]) -> String {
    let rows = days.iter().flat_map(|day| day.lines().skip(1)).map(|row| format!("{row}\n"));
    "time,user,hashtags\n".to_owned() + &String::from_iter(rows)
}

/// A sandbox with the posts of `days(40)` as posts.csv, and a model of them as model/model.gsm.
pub fn with_model() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("posts.csv", joined(&days(40)));
    sandbox.ok(&format!("train --posts posts.csv {SETTINGS} --out model"));
    sandbox
}

pub const FIXED_MODEL: &str = "--model model/model.gsm --keep-model";
