//! The one budget of memory that jobs, watches and boards share.
//!
//! Watches and boards do not end, so between them they may have three quarters of it, and one that does not fit is
//! refused. A job spills what it cannot hold, so it takes its share of whatever they leave. Claims are granted in
//! order, and one waits while running jobs have the memory that it needs.

use std::collections::BTreeMap;

use groundswell_core::{Error, Progress, Result};
use tokio::sync::watch;

use crate::Config;

pub(crate) const MIB: usize = 1 << 20;

/// The least that a watch starts with. On a larger budget it starts with one part in 32.
const LEAST_FOR_A_WATCH: usize = 48 * MIB;
const WATCH_ONE_IN: usize = 32;
const CHECK_CANCELLED_EVERY: std::time::Duration = std::time::Duration::from_millis(100);

#[derive(Clone)]
pub(crate) struct MemoryBudget(watch::Sender<Ledger>);

/// A claim on the budget, which is given back when this is dropped.
pub(crate) struct Reservation {
    budget: MemoryBudget,
    number: u64,
}

struct Ledger {
    total: usize,
    running_jobs: usize,
    /// A coordinator inside a command has one user, who gets all of it.
    is_shared: bool,
    next_number: u64,
    claims: BTreeMap<u64, Claim>,
}

struct Claim {
    /// The board that it is for, if any.
    board: String,
    /// What a watch or a board asks for. A job takes what it is given.
    lasting: Option<usize>,
    granted: Option<usize>,
}

impl MemoryBudget {
    pub(crate) fn new(config: &Config) -> Self {
        Self(watch::Sender::new(Ledger::new(config.memory, config.running_jobs, config.is_server())))
    }

    pub(crate) fn reserve_for_job(&self) -> Reservation {
        self.reserve("", None)
    }

    /// What a board has, if it asked for `wanted`. By default that is a job's share.
    pub(crate) fn of_board(&self, wanted: Option<u64>) -> usize {
        let ledger = self.0.borrow();
        wanted.map_or((ledger.total / ledger.running_jobs).min(ledger.most_lasting()), |it| it as usize)
    }

    /// Refuses a board that does not fit beside the watches and the boards of other names.
    pub(crate) fn check_board(&self, name: &str, wanted: Option<u64>) -> Result<()> {
        let bytes = self.of_board(wanted);
        self.0.borrow().check_room(name, bytes, "give it a smaller --memory, stop another")
    }

    pub(crate) fn reserve_for_board(&self, name: &str, wanted: Option<u64>) -> Reservation {
        self.reserve(name, Some(self.of_board(wanted)))
    }

    pub(crate) fn reserve_for_watch(&self) -> Result<Reservation> {
        let mut number = Err(Error::Cancelled);
        self.0.send_modify(|ledger| {
            let first = if ledger.is_shared { ledger.total / WATCH_ONE_IN } else { ledger.total };
            let bytes = first.max(LEAST_FOR_A_WATCH);
            number = ledger.check_room("", bytes, "stop another").map(|()| ledger.add("", Some(bytes)));
        });
        Ok(Reservation { budget: self.clone(), number: number? })
    }

    /// Up to so much more for a watch that has grown, unless watches and boards have all that they may.
    pub(crate) fn reserve_more(&self, wanted: usize) -> Option<Reservation> {
        let mut number = None;
        self.0.send_if_modified(|ledger| {
            let bytes = Some(wanted.min(ledger.room_beside(""))).filter(|&bytes| bytes >= MIB);
            number = bytes.map(|bytes| ledger.add("", Some(bytes)));
            number.is_some()
        });
        Some(Reservation { budget: self.clone(), number: number? })
    }

    fn reserve(&self, board: &str, lasting: Option<usize>) -> Reservation {
        let mut number = 0;
        self.0.send_modify(|ledger| number = ledger.add(board, lasting));
        Reservation { budget: self.clone(), number }
    }
}

impl Reservation {
    /// Its bytes, unless it is still waiting for them.
    pub(crate) fn granted(&self) -> Option<usize> {
        self.budget.0.borrow().claims[&self.number].granted
    }

    /// Waits for its bytes, for as long as `keep_waiting` succeeds, and tells `progress` why.
    pub(crate) async fn wait(
        &self,
        progress: &Progress,
        keep_waiting: impl Fn() -> Result<()>,
    ) -> Result<usize> {
        let mut changes = self.budget.0.subscribe();
        loop {
            let granted = self.granted();
            progress.wait_for(granted.is_none().then(|| "memory that others hold (see --memory)".into()));
            if let Some(bytes) = granted {
                return Ok(bytes);
            }
            progress.check().and_then(|()| keep_waiting())?;
            tokio::time::timeout(CHECK_CANCELLED_EVERY, changes.changed()).await.ok();
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.0.send_modify(|ledger| ledger.remove(self.number));
    }
}

impl Ledger {
    fn new(total: usize, running_jobs: usize, is_shared: bool) -> Self {
        Self { total, running_jobs, is_shared, next_number: 0, claims: BTreeMap::new() }
    }

    fn most_lasting(&self) -> usize {
        if self.is_shared { self.total / 4 * 3 } else { self.total }
    }

    /// What is left for watches and boards, once `board` has given back its own.
    fn room_beside(&self, board: &str) -> usize {
        let others = self.claims.values().filter(|claim| board.is_empty() || claim.board != board);
        self.most_lasting().saturating_sub(others.filter_map(|claim| claim.lasting).sum())
    }

    fn check_room(&self, board: &str, bytes: usize, way_out: &str) -> Result<()> {
        let [needed, room, most] = [bytes, self.room_beside(board), self.most_lasting()].map(|it| it / MIB);
        let what = if board.is_empty() { "watch" } else { "board" };
        match bytes <= self.room_beside(board) {
            true => Ok(()),
            false if !self.is_shared => {
                Err(Error::BadInput(format!("this {what} needs a --memory of {needed}MiB or more")))
            }
            false => Err(Error::Full(format!(
                "this {what} needs {needed}MiB of memory, and {room}MiB is left of the {most}MiB that watches and \
                 boards may have; {way_out}, or raise the coordinator's --memory"
            ))),
        }
    }

    fn add(&mut self, board: &str, lasting: Option<usize>) -> u64 {
        self.next_number += 1;
        self.claims.insert(self.next_number, Claim { board: board.into(), lasting, granted: None });
        self.grant();
        self.next_number
    }

    fn remove(&mut self, number: u64) {
        self.claims.remove(&number);
        self.grant();
    }

    fn grant(&mut self) {
        let (total, most_lasting, jobs) = (self.total, self.most_lasting(), self.running_jobs);
        let mut held: usize = self.claims.values().filter_map(|claim| claim.granted).sum();
        let mut lasting: usize = self.claims.values().filter_map(|it| it.granted.and(it.lasting)).sum();
        for claim in self.claims.values_mut().filter(|claim| claim.granted.is_none()) {
            if !self.is_shared {
                claim.granted = claim.lasting.or(Some(total));
                continue;
            }
            let bytes = match claim.lasting {
                // Only another watch or board can make room for it, so it holds no job up.
                Some(bytes) if lasting + bytes > most_lasting => continue,
                Some(bytes) => bytes,
                None => ((total - lasting) / jobs).min(total - held).max((total - most_lasting) / jobs),
            };
            if held + bytes > total {
                break;
            }
            claim.granted = Some(bytes);
            (held, lasting) = (held + bytes, lasting + claim.lasting.unwrap_or(0));
        }
        metrics::gauge!("groundswell_memory_reserved_bytes").set(held as f64);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn granted(ledger: &Ledger) -> Vec<Option<usize>> {
        ledger.claims.values().map(|claim| claim.granted).collect()
    }

    #[test]
    fn a_board_waits_for_running_jobs_and_later_jobs_share_the_rest() {
        let mut ledger = Ledger::new(1000, 2, true);
        let [first, second] = [ledger.add("", None), ledger.add("", None)];
        ledger.add("news", Some(400));
        assert_eq!(granted(&ledger), [Some(500), Some(500), None]);
        ledger.remove(first);
        ledger.add("", None);
        assert_eq!(granted(&ledger), [Some(500), Some(400), None]);
        ledger.remove(second);
        ledger.add("", None);
        assert_eq!(granted(&ledger), [Some(400), Some(300), Some(300)]);
    }

    #[test]
    fn a_board_that_does_not_fit_holds_no_job_up() {
        let mut ledger = Ledger::new(1000, 2, true);
        let replaced = ledger.add("news", Some(700));
        assert!(ledger.check_room("other", 100, "").is_err() && ledger.check_room("news", 750, "").is_ok());
        ledger.add("news", Some(750));
        ledger.add("", None);
        assert_eq!(granted(&ledger), [Some(700), None, Some(150)]);
        ledger.remove(replaced);
        assert_eq!(granted(&ledger), [Some(750), Some(150)]);
    }
}
