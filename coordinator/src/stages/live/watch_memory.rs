//! Keeps a watch within the coordinator's budget of memory. It reserves more as its counts grow, and forgets the
//! quietest hashtags once there is no more to be had.

use groundswell_core::{Error, Progress, Result, count};
use groundswell_model::{Live, Prediction};
use groundswell_proto::v1::watch_hashtags_response::Event;
use tokio::runtime::Handle;

use super::measuring::posts_until_next_measurement;
use crate::Core;
use crate::memory::{MIB, Reservation};
use crate::stages::Context;

/// The threads and buffers of a watch, and the latest posts' fingerprints.
const FIXED_BYTES: usize = 38 * MIB;
/// What each user of its graph takes beside the graph's own table.
const USER_BYTES: usize = 5;
const LEAST_FOR_COUNTS: usize = 4 * MIB;

/// Sends an event to the client of a watch. It fails once the client has gone.
pub(crate) type SendEvent<'a> = &'a dyn Fn(Event) -> Result<()>;

pub(super) struct WatchMemory<'a> {
    context: &'a Context,
    send: SendEvent<'a>,
    /// Only the last may still be waiting.
    reservations: Vec<Reservation>,
    fixed_bytes: usize,
    /// The number of posts at which the counts are measured next.
    measure_at: usize,
    has_warned: bool,
    pub forgotten_hashtags: usize,
}

impl<'a> WatchMemory<'a> {
    pub fn new(context: &'a Context, first: Reservation, send: SendEvent<'a>) -> Self {
        let graph_users = context.graph().map_or(0, |stored| stored.manifest.summary.users);
        Self {
            context,
            send,
            reservations: vec![first],
            fixed_bytes: FIXED_BYTES + graph_users as usize * USER_BYTES,
            measure_at: 0,
            has_warned: false,
            forgotten_hashtags: 0,
        }
    }

    /// How many posts may be added before [`Self::make_room`] has to be called.
    pub fn posts_that_fit(&self, live: &Live) -> usize {
        self.measure_at.saturating_sub(posts_so_far(live))
    }

    /// Makes room for more posts. Doing so may count the posts that wait, and so add to `alerts`.
    pub fn make_room(&mut self, live: &mut Live, alerts: &mut Vec<Prediction>) -> Result<()> {
        if self.posts_that_fit(live) > 0 {
            return Ok(());
        }
        let mut used = live.bytes();
        self.reserve_for(used, live)?;
        if used > self.limit(live) {
            self.forget(live, alerts)?;
            used = live.bytes();
        }
        self.measure_at = posts_so_far(live) + posts_until_next_measurement(used, self.limit(live));
        Ok(())
    }

    /// Asks for more memory once the counts take three quarters of their limit, and waits for it once they are over.
    fn reserve_for(&mut self, used: usize, live: &Live) -> Result<()> {
        let Context { core, progress, .. } = self.context;
        while used > self.limit(live) / 4 * 3 {
            if let Some(waiting) = self.reservations.last().filter(|last| last.granted().is_none()) {
                if used <= self.limit(live) {
                    break;
                }
                wait_for_memory(core, waiting, progress, self.send)?;
            } else if let Some(more) = core.memory.reserve_more(self.granted() / 2) {
                self.reservations.push(more);
            } else {
                break;
            }
        }
        Ok(())
    }

    fn forget(&mut self, live: &mut Live, alerts: &mut Vec<Prediction>) -> Result<()> {
        if live.feed.originals.bytes() > self.granted() / 3 {
            live.feed.originals.forget_older();
        }
        self.forgotten_hashtags += live.shrink_to(self.limit(live), alerts)?;
        if std::mem::replace(&mut self.has_warned, true) {
            return Ok(());
        }
        (self.send)(Event::Note(format!(
            "To stay within the {}MiB that --memory leaves it, this watch forgets its quietest hashtags and authors \
             from now on. One that returns starts from nothing.\n",
            count(self.granted() / MIB)
        )))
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

fn posts_so_far(live: &Live) -> usize {
    live.feed.counts().counted as usize + live.feed.intake.waiting()
}

/// Returns the bytes of a watch's reservation. If it has to wait for them, it tells the client first.
pub(crate) fn wait_for_memory(
    core: &Core,
    reservation: &Reservation,
    progress: &Progress,
    send: SendEvent,
) -> Result<usize> {
    if reservation.granted().is_none() {
        send(Event::Note("Waiting for memory that running jobs hold.\n".into()))?;
    }
    let granted = core.draining.run_until_cancelled(reservation.wait(progress));
    Handle::current().block_on(granted).ok_or(Error::Cancelled)?
}
