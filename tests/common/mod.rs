//! What every end-to-end test shares: a folder to run the real binary in, and clusters of real processes.

mod board;
mod board_client;
mod cluster;
mod http;
mod process;
mod table;
mod watch;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub use board::Board;
pub use board_client::{BoardClient, BoardResults};
pub use cluster::{Cluster, Server};
pub use http::{Answer, Http};
pub use process::{Process, Ran};
pub use table::{Table, split_rows};
pub use watch::{Watch, alerts};

/// Only a hang takes this long, however busy the machine is.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// The arguments that extract the world of [`Sandbox::with_world`], but for its graph.
pub const POSTS: &str = "--posts posts.csv --predict-at 20 --viral-at 80";
/// That world's graph.
pub const GRAPH: &str = "--follows follows.csv --users users.csv";

/// A folder that commands run in, with a temporary folder of its own.
pub struct Sandbox(TempDir);

/// Files that take long to make. The first test that needs them makes them, and every test gets a copy.
pub struct Prepared(OnceLock<Vec<(String, Vec<u8>)>>);

impl Prepared {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn copy(&self, prepare: impl FnOnce() -> Sandbox) -> Sandbox {
        let files = self.0.get_or_init(|| {
            let prepared = prepare();
            prepared.files(".").into_iter().map(|name| (name.clone(), prepared.bytes(&name))).collect()
        });
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, bytes)| sandbox.write(name, bytes));
        sandbox
    }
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

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn table(&self, name: &str) -> Table {
        Table::parse(&self.read(name))
    }

    /// The rows of a CSV file as JSON objects, in which a cell that holds a number is a number.
    pub fn rows(&self, name: &str) -> Vec<Value> {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        let header = reader.headers().unwrap().clone();
        let cell = |text: &str| serde_json::from_str(text).unwrap_or(Value::from(text));
        reader.records().map(|row| header.iter().zip(row.unwrap().iter().map(cell)).collect()).collect()
    }

    /// Opens a file for a process to append its log to.
    pub fn open_log(&self, name: &str) -> File {
        File::options().create(true).append(true).open(self.path(name)).unwrap()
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
        self.run_under("", arguments)
    }

    pub fn run_under(&self, launcher: &str, arguments: &str) -> Ran {
        self.command_under(launcher, arguments).output().unwrap().into()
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

/// Asserts that a text contains each of some phrases.
#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}

/// The binary under test: the one that `GROUNDSWELL` names, or else this build's.
fn binary() -> String {
    let path = std::env::var("GROUNDSWELL").unwrap_or(env!("CARGO_BIN_EXE_groundswell").into());
    std::path::absolute(path).unwrap().display().to_string()
}

/// A sandbox with a copy of one folder of golden files, on top of a copy of `v1`, which has the input of them all.
pub fn golden(version: &str) -> Sandbox {
    fn copy(from: &Path, sandbox: &Sandbox, to: &str) {
        for entry in from.read_dir().unwrap().map(Result::unwrap) {
            let name = format!("{to}/{}", entry.file_name().display());
            if entry.path().is_dir() {
                copy(&entry.path(), sandbox, &name);
            } else {
                sandbox.write(&name, fs::read(entry.path()).unwrap());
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

/// A path in the shared data.
pub fn shared(path: &str) -> String {
    let folder = std::env::var_os("GROUNDSWELL_SHARED").expect("GROUNDSWELL_SHARED names the shared folder");
    Path::new(&folder).join(path).display().to_string()
}
