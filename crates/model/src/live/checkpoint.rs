//! The state of a run, saved for the next to carry on from.
//!
//! The body is a [`FeedState`] and then the counts of one kind of model. Those of a forecaster or the paper's
//! forest are followed by their hashtags, one after another to the end.

use groundswell_cascade::HashtagTable;
use groundswell_core::{Error, Result};
use groundswell_input::IdCase;

use super::checkpoint_v1;
use super::engine::{CHECKPOINT, Counts};
use super::feed::FeedState;
use super::trend::TrendState;
use super::virality::{Entry, ViralityState};

type Contents = (FeedState, Counts<ViralityState, TrendState>);

/// The counts, forecasts and waiting posts of earlier runs.
pub struct Checkpoint {
    pub(super) name: String,
    pub(super) contents: Contents,
}

impl Checkpoint {
    /// Reads the bytes of a file, which messages call `name`.
    pub fn from_bytes(file: &[u8], name: &str) -> Result<Self> {
        let opened = CHECKPOINT.open(file, &[(1, read_v1), (2, read_v2)]);
        let refuse = |cause| Error::BadInput(format!("{name}: {cause}; remove it to start counting anew"));
        Ok(Self { name: name.into(), contents: opened.map_err(refuse)?.contents })
    }

    /// How the ids of its users were turned into keys.
    pub fn id_case(&self) -> IdCase {
        id_case(self.contents.0.has_exact_ids)
    }

    /// The same for the bytes of a file, without reading its counts. `None` if it cannot be opened.
    pub fn id_case_of(file: &[u8]) -> Option<IdCase> {
        let opened =
            CHECKPOINT.open(file, &[(1, |_| Some(true)), (2, |body| postcard::from_bytes(body).ok())]);
        opened.ok().map(|opened| id_case(opened.contents))
    }
}

fn id_case(is_exact: bool) -> IdCase {
    if is_exact { IdCase::Exact } else { IdCase::Ignored }
}

fn read_v1(body: &[u8]) -> Option<Contents> {
    let (feed, state) = checkpoint_v1::read(body)?;
    feed.clues.is_valid().then_some((feed, Counts::Virality(state)))
}

fn read_v2(body: &[u8]) -> Option<Contents> {
    let ((feed, mut counts), rest): (Contents, _) = postcard::take_from_bytes(body).ok()?;
    match &mut counts {
        Counts::Virality(state) => state.hashtags = HashtagTable::from_bytes::<Entry>(rest).ok()?,
        Counts::Trend(state) => state.iter_mut().try_for_each(|state| state.restore())?,
    }
    feed.clues.is_valid().then_some((feed, counts))
}
