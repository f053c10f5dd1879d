//! Retrains a board's model while the board goes on.

use std::thread::JoinHandle;
use std::time::Instant;

use groundswell_core::{Error, Progress, Result};
use groundswell_model::{Live, ModelUpdate};

use crate::blocking::outcome_of;

#[derive(Default)]
pub(super) struct Training {
    under_way: Option<(Instant, JoinHandle<Result<Option<ModelUpdate>>>)>,
    /// How many moments there were when the last retraining began.
    moments_at_last_start: u64,
    /// Each is followed by a pause as long as it took. That matters only when posts come faster than real time.
    paused_until: Option<Instant>,
}

impl Training {
    /// Starts a retraining if one is due. Cancelling `stop` ends it early.
    pub fn start_if_due(&mut self, live: &mut Live, stop: &Progress) {
        if self.under_way.is_some() || self.paused_until > Some(Instant::now()) {
            return;
        }
        let Some(retrainer) = live.retrainer(&mut self.moments_at_last_start) else { return };
        // In the shared pool, the board's own parallel work would queue behind it.
        let (threads, stop) = (rayon::current_num_threads().div_ceil(2), stop.clone());
        let train = move || {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.map_err(|error| Error::Internal(error.to_string()))?.install(|| retrainer.run(&stop))
        };
        self.under_way = Some((Instant::now(), std::thread::spawn(train)));
    }

    /// What came of a retraining that has ended. One that fails leaves the model as it is.
    pub fn take_finished(&mut self) -> Option<ModelUpdate> {
        let (began, thread) = self.under_way.take_if(|(_, thread)| thread.is_finished())?;
        self.paused_until = Some(Instant::now() + began.elapsed());
        let update =
            outcome_of(thread).inspect_err(|error| tracing::error!(%error, "cannot retrain")).ok()??;
        let retraining = update.retraining()?;
        let [skill, previous_skill] = retraining.skills.map_or([None; 2], |skills| skills.map(Some));
        let outcome = if retraining.is_adopted { "adopted a new model" } else { "kept the model in use" };
        tracing::info!(moments = retraining.moments, skill, previous_skill, "{outcome}");
        Some(update)
    }
}
