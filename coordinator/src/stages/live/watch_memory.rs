//! Keeps a watch within the coordinator's budget of memory. It reserves more as its counts grow, and forgets the
//! quietest hashtags once there is no more to be had.

use groundswell_core::{Result, count};
use groundswell_model::{Live, MOST_BYTES_OF_A_POST, Prediction};

use crate::memory::{MIB, Reservation};
use crate::stages::Context;

/// The threads and buffers of a watch, and the latest posts' fingerprints.
const FIXED_BYTES: usize = 38 * MIB;
/// What each user of its graph takes beside the graph's own table.
const USER_BYTES: usize = 5;
const LEAST_FOR_COUNTS: usize = 4 * MIB;
/// Near their limit, the counts are measured when they may have grown by one part in this many.
const MEASURE_ONE_IN: usize = 20;

pub(super) struct WatchMemory<'a> {
    context: &'a Context,
    /// Only the last may still be waiting.
    reservations: Vec<Reservation>,
    fixed_bytes: usize,
    /// The number of posts from which the counts may be past their limit.
    measure_at: u64,
    has_said_so: bool,
    pub forgotten_hashtags: usize,
}

impl<'a> WatchMemory<'a> {
    pub fn new(context: &'a Context, first: Reservation, graph_users: u64) -> Self {
        Self {
            context,
            reservations: vec![first],
            fixed_bytes: FIXED_BYTES + graph_users as usize * USER_BYTES,
            measure_at: 0,
            has_said_so: false,
            forgotten_hashtags: 0,
        }
    }

    /// Makes room for more posts, which may add to `alerts`. `say` gets anything that the user should know.
    pub fn make_room(
        &mut self,
        live: &mut Live,
        alerts: &mut Vec<Prediction>,
        say: impl Fn(String) -> Result<()>,
    ) -> Result<()> {
        let posts = live.feed.counts().counted + live.feed.intake.waiting() as u64;
        if posts < self.measure_at {
            return Ok(());
        }
        let mut used = live.bytes();
        while used > self.limit(live) / 4 * 3 {
            if let Some(waiting) = self.reservations.last().filter(|last| last.granted().is_none()) {
                if used <= self.limit(live) {
                    break;
                }
                wait_for(waiting, self.context, &say)?;
            } else if let Some(more) = self.context.core.memory.reserve_more(self.granted() / 2) {
                self.reservations.push(more);
            } else {
                break;
            }
        }
        if used > self.limit(live) {
            if live.feed.originals.bytes() > self.granted() / 3 {
                live.feed.originals.forget_older();
            }
            self.forgotten_hashtags += live.shrink_to(self.limit(live), alerts)?;
            used = live.bytes();
            if !std::mem::replace(&mut self.has_said_so, true) {
                say(format!(
                    "To stay within the {}MiB that --memory leaves it, this watch forgets its quietest hashtags and \
                     authors from now on. One that returns starts from nothing.\n",
                    count(self.granted() / MIB)
                ))?;
            }
        }
        let headroom = self.limit(live).saturating_sub(used).max(self.limit(live) / MEASURE_ONE_IN);
        self.measure_at = posts + (headroom / MOST_BYTES_OF_A_POST) as u64;
        Ok(())
    }

    fn granted(&self) -> usize {
        self.reservations.iter().filter_map(Reservation::granted).sum()
    }

    /// What the counts may take. As much again is for tables that are growing, and for a checkpoint.
    fn limit(&self, live: &Live) -> usize {
        let free = self.granted().saturating_sub(self.fixed_bytes + live.feed.originals.bytes());
        (free / 2).max(LEAST_FOR_COUNTS)
    }
}

/// The bytes of a reservation. If it has to wait for them, it says so first.
pub(super) fn wait_for(
    reservation: &Reservation,
    context: &Context,
    say: impl Fn(String) -> Result<()>,
) -> Result<usize> {
    if reservation.granted().is_none() {
        say("Waiting for memory that running jobs hold.\n".into())?;
    }
    context.runtime.block_on(reservation.wait(&context.progress, || context.core.check_not_draining()))
}
