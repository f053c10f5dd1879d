//! What every end-to-end test shares: a folder to run the real binary in, and clusters of real processes.

#![allow(dead_code, unused_imports, clippy::unwrap_used, reason = "each test file uses a part of this")]

mod board;
mod cluster;
mod table;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub use board::{BoardClient, BoardResults, split_rows};
pub use cluster::{Cluster, Server};
pub use table::Table;

/// Only a hang takes this long, however busy the machine is.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// The arguments that extract the world of [`Sandbox::with_world`], but for its graph.
pub const POSTS: &str = "--posts posts.csv --predict-at 20 --viral-at 80";
/// That world's graph.
pub const GRAPH: &str = "--follows follows.csv --users users.csv";

/// A folder that commands run in, with a temporary folder of its own.
pub struct Sandbox(TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        fs::create_dir(sandbox.path("tmp")).unwrap();
        sandbox
    }

    /// With the follows.csv, users.csv and posts.csv of a thousand made-up users.
    pub fn with_world() -> Self {
        let sandbox = Self::new();
        sandbox.ok("synth --size tiny --out .");
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn table(&self, name: &str) -> Table {
        Table::parse(&self.read(name))
    }

    /// The names in a folder, sorted. A folder that does not exist has none.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The paths of the files in a folder and in its folders.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let paths = |name: String| match format!("{folder}/{name}") {
            inner if self.path(&inner).is_dir() => {
                self.files(&inner).iter().map(|it| format!("{name}/{it}")).collect()
            }
            _ => vec![name],
        };
        self.list(folder).into_iter().flat_map(paths).collect()
    }

    /// The binary with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        self.command_under("", arguments)
    }

    /// The same, started by another program such as `ip netns exec NAME`.
    pub fn command_under(&self, launcher: &str, arguments: &str) -> Command {
        let binary = binary();
        let mut words = launcher.split_whitespace().chain([binary.as_str()]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("TMPDIR", self.path("tmp"));
        command.envs(std::env::vars().filter(|(name, _)| name.starts_with("MIMALLOC_")));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.status, Some(0), "{arguments}\n{}", ran.stderr);
        ran.stdout
    }

    /// Runs a command that must end with status 2, saying each of `words`.
    #[track_caller]
    pub fn refused(&self, arguments: &str, words: &[&str]) {
        self.run(arguments).assert_failed(2, words);
    }

    /// Runs `extract`, and returns the features.csv that it wrote.
    #[track_caller]
    pub fn features(&self, arguments: &str) -> String {
        self.ok(&format!("extract {arguments} --out extracted"));
        self.read("extracted/features.csv")
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn assert_failed(&self, status: i32, words: &[&str]) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        for word in words {
            assert!(self.stderr.contains(word), "{word:?} is not in:\n{}", self.stderr);
        }
    }
}

/// The binary under test: the one that `GROUNDSWELL` names, or else this build's.
fn binary() -> String {
    let path = std::env::var("GROUNDSWELL").unwrap_or(env!("CARGO_BIN_EXE_groundswell").into());
    std::path::absolute(path).unwrap().display().to_string()
}

/// A sandbox with a copy of one folder of golden files. The input of them all is in the first.
pub fn golden(version: &str) -> Sandbox {
    fn copy(from: &Path, sandbox: &Sandbox, to: &str) {
        for entry in from.read_dir().unwrap().map(Result::unwrap) {
            let name = format!("{to}/{}", entry.file_name().display());
            if entry.path().is_dir() {
                copy(&entry.path(), sandbox, &name);
            } else {
                sandbox.write(&name, std::fs::read(entry.path()).unwrap());
            }
        }
    }
    let sandbox = Sandbox::new();
    for folder in ["v1", version] {
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(folder), &sandbox, ".");
    }
    sandbox
}

/// Waits until `look` finds something.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Waits until `holds`.
#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || holds().then_some(()));
}

/// Sends a process a signal, such as "TERM".
pub fn signal(process: u32, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
}

/// A path in the shared data.
pub fn shared(path: &str) -> String {
    let folder = std::env::var_os("GROUNDSWELL_SHARED").expect("GROUNDSWELL_SHARED names the shared folder");
    Path::new(&folder).join(path).display().to_string()
}
