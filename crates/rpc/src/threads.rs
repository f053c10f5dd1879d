//! Separate rayon pools for separate jobs.
//!
//! A rayon thread takes new work only when it has none left, so in one shared pool a job that computes for minutes,
//! or whose threads wait for input, would hold up all others. With a pool each, the system shares out the cores.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Each pool, with the owner that used it last. One that nobody is using goes to the next new owner.
static POOLS: Mutex<Vec<(String, Arc<ThreadPool>)>> = Mutex::new(Vec::new());

/// Runs `work`, and all that it gives to rayon, on threads that only `owner` uses meanwhile. They are as many as
/// `--threads` says. The work keeps the caller's tracing span and tokio runtime.
pub fn on_threads_of<T: Send>(owner: &str, work: impl FnOnce() -> T + Send) -> T {
    let Some(pool) = pool_of(owner) else { return work() };
    let (span, runtime) = (tracing::Span::current(), tokio::runtime::Handle::try_current().ok());
    pool.install(|| {
        let _in_runtime = runtime.as_ref().map(tokio::runtime::Handle::enter);
        span.in_scope(work)
    })
}

/// Returns `None` if the system allows no more threads, in which case the shared pool does the work.
fn pool_of(owner: &str) -> Option<Arc<ThreadPool>> {
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let own = pools.iter().position(|(last_owner, _)| last_owner == owner);
    if let Some(place) = own.or_else(|| pools.iter().position(|(_, pool)| Arc::strong_count(pool) == 1)) {
        pools[place].0 = owner.into();
        return Some(pools[place].1.clone());
    }
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build().ok()?);
    pools.push((owner.into(), pool.clone()));
    Some(pool)
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    #[test]
    fn an_owner_whose_threads_are_all_busy_holds_up_no_other() {
        let everyone = Barrier::new(rayon::current_num_threads() + 1);
        let wait_twice = || [(); 2].map(|()| everyone.wait());
        thread::scope(|scope| {
            scope.spawn(|| on_threads_of("large", || rayon::broadcast(|_| wait_twice())));
            everyone.wait();
            assert_eq!(on_threads_of("small", || rayon::join(|| 1, || 2)), (1, 2));
            everyone.wait();
        });
    }
}
