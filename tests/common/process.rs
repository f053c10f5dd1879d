//! Running processes, and how they ended.

use std::io::Read;
use std::ops::{Deref, DerefMut};
use std::process::{Child, Command, Output};

use super::{assert_says, eventually};

/// A child process, which is killed as by `kill -9` when it is dropped.
pub struct Process(Child);

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    /// Sends it a signal, such as "TERM".
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for it to end by itself, and returns its exit status.
    #[track_caller]
    pub fn ended(&mut self) -> Option<i32> {
        eventually("a process to end", || self.try_wait().unwrap()).code()
    }

    /// Waits for it to end by itself. Its outputs must be pipes, and it must write no more than they hold.
    #[track_caller]
    pub fn output(mut self) -> Ran {
        let (status, mut stdout, mut stderr) = (self.ended(), String::new(), String::new());
        self.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        self.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        Ran { status, stdout, stderr }
    }
}

impl Deref for Process {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.0
    }
}

impl DerefMut for Process {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.0
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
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
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn assert_failed(&self, status: i32, phrases: &[&str]) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert_says(&self.stderr, phrases);
    }
}
