//! Locking that ignores poisoning.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A thread that panics takes the whole reading with it, so poisoning tells nothing more.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
