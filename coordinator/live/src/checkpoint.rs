//! The state of a run, saved for the next to carry on from.

use std::io::Write;

use groundswell_core::{Error, Result};
use groundswell_dataset::Settings;
use groundswell_envelope::Format;
use groundswell_input::RecentPosts;
use groundswell_posts::Clues;
use serde::{Deserialize, Serialize};

use crate::counts::Counts;

const FORMAT: Format = Format { name: "checkpoint", magic: *b"GSWSTATE", version: 1 };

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
        let body = FORMAT.open(file).map_err(|refusal| refuse(refusal.to_string()))?.body;
        let checkpoint = postcard::from_bytes(body).ok().filter(|it: &Self| it.clues.is_sound());
        checkpoint.ok_or_else(|| refuse("this checkpoint is damaged: its parts do not fit together".into()))
    }
}

/// A [`Checkpoint`] that is still to be written. Counting can go on meanwhile.
pub struct Snapshot(Vec<u8>);

impl Snapshot {
    /// Takes the fields of a [`Checkpoint`], without having to own them.
    pub(crate) fn of(fields: (CountedFor, u64, &Counts, &Clues, &RecentPosts)) -> Result<Self> {
        // Measured first, since alerts wait for this, and growing would copy it all again.
        let size = postcard::serialize_with_flavor(&fields, postcard::ser_flavors::Size::default());
        let body = size.and_then(|size| postcard::to_extend(&fields, Vec::with_capacity(size)));
        body.map(Self).map_err(|error| Error::Internal(error.to_string()))
    }

    /// Writes the file.
    pub fn write(self, out: impl Write) -> std::io::Result<()> {
        FORMAT.write(out, &[&self.0]).map(drop)
    }
}
