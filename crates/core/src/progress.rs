//! How long work reports how far it is, and learns that it should stop.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// What a step counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// Shards, posts, forests and the like.
    #[default]
    Items,
    /// Bytes of input.
    Bytes,
}

/// A view of the step under way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// What is being done, such as "reading posts".
    pub name: &'static str,
    /// What `done` and `total` count.
    pub unit: Unit,
    /// How much is done.
    pub done: u64,
    /// How much there is to do, if that is known.
    pub total: Option<u64>,
    /// How long the step has run.
    pub elapsed: Duration,
    /// What the step is waiting for, if it is held up.
    pub waiting_for: Option<String>,
}

/// A handle shared by the threads that do a job and by whoever watches it.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    step: Mutex<(Step, Option<Instant>)>,
    done: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// Starts the next step.
    pub fn begin(&self, name: &'static str, unit: Unit, total: Option<u64>) {
        let mut step = self.lock();
        *step = (Step { name, unit, total, ..Step::default() }, Some(Instant::now()));
        self.0.done.store(0, Relaxed);
    }

    /// Records work done, and fails if the job was cancelled. Call it at least once a second.
    pub fn advance(&self, amount: u64) -> Result<()> {
        self.0.done.fetch_add(amount, Relaxed);
        self.check()
    }

    /// Fails if the job was cancelled.
    pub fn check(&self) -> Result<()> {
        if self.0.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Tells the work to stop.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Says what the step is waiting for, or that it no longer waits.
    pub fn wait_for(&self, what: Option<String>) {
        self.lock().0.waiting_for = what;
    }

    /// The step under way.
    pub fn step(&self) -> Step {
        let (step, began) = &*self.lock();
        let elapsed = began.map(|began| began.elapsed()).unwrap_or_default();
        Step { done: self.0.done.load(Relaxed), elapsed, ..step.clone() }
    }

    fn lock(&self) -> MutexGuard<'_, (Step, Option<Instant>)> {
        self.0.step.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
