//! Whether the tasks that a server cannot work without are all alive. Nothing restarts one that panicked,
//! since its state is lost: the process reports that it is not live, and is restarted as a whole.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio::task::JoinHandle;

static HAS_PANICKED: AtomicBool = AtomicBool::new(false);

/// Whether no actor or other supervised task of this process has panicked.
pub fn is_live() -> bool {
    !HAS_PANICKED.load(Relaxed)
}

/// Makes [`is_live`] false if the task panics. The task may end in any other way.
pub fn supervise(name: &'static str, task: JoinHandle<()>) {
    tokio::spawn(async move {
        if task.await.is_err_and(|error| error.is_panic()) {
            HAS_PANICKED.store(true, Relaxed);
            tracing::error!(task = name, "a task panicked, so this process must be restarted");
        }
    });
}
