//! From the API's options for reading files to the reader's own.

use std::str::FromStr;

use groundswell_core::{Error, Result};
use groundswell_input::Options;
use groundswell_model::Checkpoint;
use groundswell_proto::v1::{ForecastSpec, ReadOptions};
use groundswell_rpc::micros;

use super::Context;
use super::words::line;

pub(super) fn parse(options: &Option<ReadOptions>) -> Result<Options> {
    let options = options.clone().unwrap_or_default();
    Ok(Options {
        skip_bad_rows: options.skip_bad_rows,
        format: word(&options.format)?,
        columns: options.columns.into_iter().collect(),
        edges: word(&options.edges)?,
        follows_until: options.follows_until.map(micros::of_timestamp),
        date_order: word(&options.date_order)?,
        time_unit: word(&options.time_unit)?,
        encoding: word(&options.encoding)?,
        id_case: word(&options.id_case)?.unwrap_or_default(),
        ..Options::default()
    })
}

/// A choice that the API spells as a word, and leaves empty for the default.
pub(super) fn word<Choice: FromStr<Err = Error>>(word: &str) -> Result<Option<Choice>> {
    (!word.is_empty()).then(|| word.parse()).transpose()
}

impl Context {
    /// Users are named as in the job's graph, once it has one.
    pub(super) fn read_options(&self, options: &Option<ReadOptions>) -> Result<Options> {
        let mut options =
            Options { scratch: Some(self.scratch.clone()), notes: self.notes.clone(), ..parse(options)? };
        if let Some(stored) = &self.graph {
            options.id_case = stored.graph()?.id_case;
        }
        Ok(options)
    }

    /// How to read the graph of a forecast, so that its state finds the users that it has counted.
    pub(super) fn read_as_its_state(&self, spec: &ForecastSpec) -> Result<Option<ReadOptions>> {
        let mut read = spec.read.clone().unwrap_or_default();
        if let Some(state) = spec.state.first()
            && let Some(case) = Checkpoint::id_case_of(&self.whole_file(state)?)
        {
            read.id_case = case.to_string();
        }
        Ok(Some(read))
    }

    /// How the stage's files have been read, for a person.
    pub(super) fn reading_notes(&self) -> String {
        let fields = self.notes.fields().into_iter().map(|fields| line("Fields", &fields));
        fields.chain(self.notes.warnings().iter().map(|warning| line("Warning", warning))).collect()
    }
}
