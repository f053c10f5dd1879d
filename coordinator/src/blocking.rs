//! Runs blocking work on other threads, and turns their panics into errors.

use groundswell_core::{Error, Result};

/// Runs work that blocks, off the async threads. A panic in it fails only that work.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let span = tracing::Span::current();
    let done = tokio::task::spawn_blocking(move || span.in_scope(work)).await;
    done.map_err(bug)?
}

/// The outcome of a thread's work. A panic in it fails only that work.
pub(crate) fn outcome_of<T>(thread: std::thread::JoinHandle<Result<T>>) -> Result<T> {
    thread.join().unwrap_or_else(|_| Err(bug("a thread panicked")))
}

/// The error for something that should never happen.
pub(crate) fn bug(cause: impl std::fmt::Display) -> Error {
    Error::Internal(format!("this is a bug in Groundswell: {cause}"))
}
