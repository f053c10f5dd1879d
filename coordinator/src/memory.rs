//! The one budget of memory that jobs, watches and boards share.
//!
//! Watches and boards do not end, so between them they may have three quarters of it, and one that does not fit is
//! refused. A job spills what it cannot hold, so it takes its share of whatever they leave. Reservations are granted
//! in order, and one waits while running jobs have the memory that it needs.

use std::collections::BTreeMap;
use std::time::Duration;

use groundswell_core::{Error, Progress, Result};
use tokio::sync::watch;

use crate::Config;

pub(crate) const MIB: usize = 1 << 20;

/// A watch starts with this fraction of a shared budget, and with no less than `LEAST_FOR_A_WATCH`.
const WATCH_DIVISOR: usize = 32;
const LEAST_FOR_A_WATCH: usize = 48 * MIB;
/// By default, a board on a shared budget gets this fraction of it on top of its fixed needs.
const BOARD_DIVISOR: usize = 8;
const CHECK_CANCELLED_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub(crate) struct MemoryBudget(watch::Sender<Ledger>);

/// A part of the budget, which is given back when this is dropped.
pub(crate) struct Reservation {
    budget: MemoryBudget,
    number: u64,
}

struct Ledger {
    total: usize,
    running_jobs: usize,
    /// A coordinator inside a command has one user, who gets the whole budget.
    is_shared: bool,
    last_number: u64,
    requests: BTreeMap<u64, Request>,
}

struct Request {
    holder: Holder,
    /// The bytes that a watch or a board asks for. A job asks for no amount, and takes what it is given.
    wanted: Option<usize>,
    granted: Option<usize>,
}

#[derive(PartialEq)]
enum Holder {
    Job,
    Watch,
    Board(String),
}

impl MemoryBudget {
    pub(crate) fn new(config: &Config) -> Self {
        Self(watch::Sender::new(Ledger::new(config.memory, config.running_jobs, config.is_server())))
    }

    pub(crate) fn reserve_for_job(&self) -> Reservation {
        self.reservation(self.update(|ledger| ledger.add(Holder::Job, None)))
    }

    /// The memory of a board that names no amount. It takes `fixed` bytes whatever its posts, and needs `least` more.
    pub(crate) fn default_for_board(&self, fixed: usize, least: usize) -> usize {
        let ledger = self.0.borrow();
        let share = if ledger.is_shared { ledger.total / BOARD_DIVISOR } else { ledger.total };
        (fixed + share.max(least)).min(ledger.limit_for_watches_and_boards())
    }

    /// Refuses a board that does not fit beside the watches and the boards of other names.
    pub(crate) fn check_board(&self, name: &str, bytes: usize) -> Result<()> {
        self.0.borrow().check_fits(&Holder::Board(name.into()), bytes)
    }

    pub(crate) fn reserve_for_board(&self, name: &str, bytes: usize) -> Reservation {
        self.reservation(self.update(|ledger| ledger.add(Holder::Board(name.into()), Some(bytes))))
    }

    pub(crate) fn reserve_for_watch(&self) -> Result<Reservation> {
        let number = self.update(|ledger| {
            let share = if ledger.is_shared { ledger.total / WATCH_DIVISOR } else { ledger.total };
            let bytes = share.max(LEAST_FOR_A_WATCH);
            ledger.check_fits(&Holder::Watch, bytes).map(|()| ledger.add(Holder::Watch, Some(bytes)))
        });
        number.map(|number| self.reservation(number))
    }

    /// Reserves up to `wanted` more bytes for a watch that has grown, unless watches and boards are at their limit.
    pub(crate) fn reserve_more(&self, wanted: usize) -> Option<Reservation> {
        let number = self.update(|ledger| {
            let bytes = wanted.min(ledger.available_to(&Holder::Watch));
            (bytes >= MIB).then(|| ledger.add(Holder::Watch, Some(bytes)))
        });
        number.map(|number| self.reservation(number))
    }

    fn reservation(&self, number: u64) -> Reservation {
        Reservation { budget: self.clone(), number }
    }

    /// Changes the ledger, and wakes the reservations that wait.
    fn update<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> T {
        let mut result = None;
        self.0.send_modify(|ledger| result = Some(change(ledger)));
        result.expect("send_modify always calls its closure")
    }
}

impl Reservation {
    /// Its bytes, unless it is still waiting for them.
    pub(crate) fn granted(&self) -> Option<usize> {
        self.budget.0.borrow().requests[&self.number].granted
    }

    /// Waits for its bytes, and shows the wait in `progress`. It fails if that is cancelled.
    pub(crate) async fn wait(&self, progress: &Progress) -> Result<usize> {
        let mut changes = self.budget.0.subscribe();
        loop {
            let granted = self.granted();
            progress.wait_for(granted.is_none().then(|| "memory that others hold (see --memory)".into()));
            if let Some(bytes) = granted {
                return Ok(bytes);
            }
            progress.check()?;
            tokio::time::timeout(CHECK_CANCELLED_EVERY, changes.changed()).await.ok();
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.update(|ledger| ledger.remove(self.number));
    }
}

impl Ledger {
    fn new(total: usize, running_jobs: usize, is_shared: bool) -> Self {
        Self { total, running_jobs, is_shared, last_number: 0, requests: BTreeMap::new() }
    }

    fn limit_for_watches_and_boards(&self) -> usize {
        if self.is_shared { self.total / 4 * 3 } else { self.total }
    }

    /// What a new watch or board can have. A board replaces any other of its name, so it can have that one's memory.
    fn available_to(&self, holder: &Holder) -> usize {
        let is_replaced = |other: &Request| matches!(holder, Holder::Board(_)) && other.holder == *holder;
        let taken =
            self.requests.values().filter(|other| !is_replaced(other)).filter_map(|other| other.wanted);
        self.limit_for_watches_and_boards().saturating_sub(taken.sum())
    }

    fn check_fits(&self, holder: &Holder, bytes: usize) -> Result<()> {
        let available = self.available_to(holder);
        if bytes <= available {
            return Ok(());
        }
        let [needed, available, limit] =
            [bytes, available, self.limit_for_watches_and_boards()].map(|it| it / MIB);
        let (what, advice) = match holder {
            Holder::Board(_) => ("board", "give it a smaller --memory, stop another"),
            _ => ("watch", "stop another"),
        };
        if !self.is_shared {
            return Err(Error::BadInput(format!("this {what} needs a --memory of {needed}MiB or more")));
        }
        Err(Error::Full(format!(
            "this {what} needs {needed}MiB of memory, and {available}MiB is left of the {limit}MiB that watches and \
             boards may have; {advice}, or raise the coordinator's --memory"
        )))
    }

    fn add(&mut self, holder: Holder, wanted: Option<usize>) -> u64 {
        self.last_number += 1;
        self.requests.insert(self.last_number, Request { holder, wanted, granted: None });
        self.grant();
        self.last_number
    }

    fn remove(&mut self, number: u64) {
        self.requests.remove(&number);
        self.grant();
    }

    /// Grants the waiting requests in order, up to the first that running jobs leave no memory for.
    fn grant(&mut self) {
        let (total, limit, jobs) = (self.total, self.limit_for_watches_and_boards(), self.running_jobs);
        let mut held: usize = self.requests.values().filter_map(|it| it.granted).sum();
        let mut held_by_watches_and_boards: usize =
            self.requests.values().filter_map(|it| it.granted.and(it.wanted)).sum();
        for request in self.requests.values_mut().filter(|it| it.granted.is_none()) {
            if !self.is_shared {
                request.granted = request.wanted.or(Some(total));
                continue;
            }
            let bytes = match request.wanted {
                // Only the end of another watch or board can make it fit, so jobs need not wait behind it.
                Some(bytes) if held_by_watches_and_boards + bytes > limit => continue,
                Some(bytes) => bytes,
                None => {
                    let (share, least) =
                        ((total - held_by_watches_and_boards) / jobs, (total - limit) / jobs);
                    share.min(total - held).max(least)
                }
            };
            if held + bytes > total {
                break;
            }
            request.granted = Some(bytes);
            held += bytes;
            held_by_watches_and_boards += request.wanted.unwrap_or(0);
        }
        metrics::gauge!("groundswell_memory_reserved_bytes").set(held as f64);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn granted(ledger: &Ledger) -> Vec<Option<usize>> {
        ledger.requests.values().map(|request| request.granted).collect()
    }

    fn board(name: &str) -> Holder {
        Holder::Board(name.into())
    }

    #[test]
    fn a_board_waits_for_running_jobs_and_later_jobs_share_the_rest() {
        let mut ledger = Ledger::new(1000, 2, true);
        let [first, second] = [ledger.add(Holder::Job, None), ledger.add(Holder::Job, None)];
        ledger.add(board("news"), Some(400));
        assert_eq!(granted(&ledger), [Some(500), Some(500), None]);
        ledger.remove(first);
        ledger.add(Holder::Job, None);
        assert_eq!(granted(&ledger), [Some(500), Some(400), None]);
        ledger.remove(second);
        ledger.add(Holder::Job, None);
        assert_eq!(granted(&ledger), [Some(400), Some(300), Some(300)]);
    }

    #[test]
    fn a_board_that_does_not_fit_holds_no_job_up() {
        let mut ledger = Ledger::new(1000, 2, true);
        let replaced = ledger.add(board("news"), Some(700));
        assert!(
            ledger.check_fits(&board("other"), 100).is_err()
                && ledger.check_fits(&board("news"), 750).is_ok()
        );
        ledger.add(board("news"), Some(750));
        ledger.add(Holder::Job, None);
        assert_eq!(granted(&ledger), [Some(700), None, Some(150)]);
        ledger.remove(replaced);
        assert_eq!(granted(&ledger), [Some(750), Some(150)]);
    }
}
