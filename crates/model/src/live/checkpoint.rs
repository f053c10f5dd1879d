//! The state of a run, saved for the next to carry on from.

use groundswell_cascade::Clues;
use groundswell_core::envelope::{Format, Unfinished};
use groundswell_core::{Error, Result};
use groundswell_dataset::Settings;
use groundswell_input::RecentPosts;
use serde::{Deserialize, Serialize};

use crate::live::counts::Counts;
use crate::live::hashtags::Hashtags;

const FORMAT: Format = Format { name: "checkpoint", magic: *b"GSWSTATE", version: 1 };

const IN_MEMORY: &str = "plain data can always be written to a vector";

/// The counts, forecasts and clues of earlier runs.
#[derive(Deserialize)]
pub struct Checkpoint {
    pub(crate) counted_for: CountedFor,
    /// The checksum of the model of the last run.
    pub(crate) model: u64,
    pub(crate) counts: Counts,
    pub(crate) clues: Clues,
    pub(crate) originals: RecentPosts,
}

/// The settings that counts depend on. The others may change from one model to the next.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct CountedFor {
    predict_at: u32,
    geographies: Vec<String>,
}

impl CountedFor {
    pub fn of(settings: &Settings) -> Self {
        Self { predict_at: settings.predict_at, geographies: settings.geographies.clone() }
    }

    pub fn check(&self, settings: &Settings) -> Result<()> {
        let words = |Self { predict_at, geographies }: &Self| match geographies.join(", ") {
            everywhere if everywhere.is_empty() => format!("n = {predict_at}"),
            geographies => format!("n = {predict_at} in {geographies}"),
        };
        if *self == Self::of(settings) {
            return Ok(());
        }
        Err(Error::BadInput(format!(
            "the state was counted for {}, and this model has {}; give it a --state folder of its own",
            words(self),
            words(&Self::of(settings))
        )))
    }
}

impl Checkpoint {
    /// Reads the bytes of a file, which messages call `name`.
    pub fn from_bytes(file: &[u8], name: &str) -> Result<Self> {
        let refuse =
            |cause: String| Error::BadInput(format!("{name}: {cause}; remove it to start counting anew"));
        let opened = FORMAT.open(file, &[(1, Self::read_v1)]);
        Ok(opened.map_err(|refusal| refuse(refusal.to_string()))?.contents)
    }

    fn read_v1(body: &[u8]) -> Option<Self> {
        let (mut checkpoint, rest): (Self, _) = postcard::take_from_bytes(body).ok()?;
        checkpoint.counts.hashtags = Hashtags::from_bytes(rest).ok()?;
        checkpoint.clues.is_sound().then_some(checkpoint)
    }
}

/// A [`Checkpoint`] that is being made, while counting goes on.
pub struct Saving {
    /// All but the hashtags, until that has been given.
    head: Vec<u8>,
    file: Option<Unfinished>,
}

impl Saving {
    /// Takes the fields of a [`Checkpoint`], without having to own them.
    pub(crate) fn begin(fields: (CountedFor, u64, &Counts, &Clues, &RecentPosts)) -> Self {
        let (mut head, fields) = (Vec::new(), postcard::to_stdvec(&fields).expect(IN_MEMORY));
        let mut file = FORMAT.begin(&mut head).expect(IN_MEMORY);
        file.append(&mut head, &fields).expect(IN_MEMORY);
        Self { head, file: Some(file) }
    }

    pub(crate) fn next_part(&mut self, hashtags: &mut Hashtags) -> Option<Vec<u8>> {
        let mut part = std::mem::take(&mut self.head);
        match hashtags.save_more() {
            Some(saved) => self.file.as_mut()?.append(&mut part, &saved).expect(IN_MEMORY),
            None => _ = self.file.take()?.finish(&mut part).expect(IN_MEMORY),
        }
        Some(part)
    }
}
