//! The columns that a model reads, and the scale on which it sees each.

use groundswell_core::{Error, Result, seconds};
use groundswell_dataset::{Dataset, Row, Settings};
use groundswell_features::{Group, PAPER_COLUMNS};
use serde::{Deserialize, Serialize};

use crate::Matrix;

/// The column that the forecaster starts from, and that the untrained baseline ranks by.
pub(crate) const PACE: &str = "pace";

/// One input of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Input {
    name: String,
    scale: Scale,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Scale {
    Plain,
    /// The logarithm, after adding this offset to keep values near zero finite.
    Log(f64),
    /// The log-odds of the value as a share of this whole. Unlike a logarithm, it tells apart the paces just below
    /// n, which sharp bursts have.
    PartOf(f64),
}

impl Scale {
    fn apply(self, value: f64) -> f64 {
        let scaled = match self {
            Self::Plain => value,
            Self::Log(offset) => (value + offset).ln(),
            Self::PartOf(whole) => (value / (whole - value + whole * 1e-9)).ln(),
        };
        if scaled.is_finite() { scaled } else { 0.0 }
    }
}

/// A model's inputs, in its own order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inputs(Vec<Input>);

impl Inputs {
    /// The forecaster's inputs, with [`PACE`] first.
    pub fn of_forecaster(settings: &Settings) -> Self {
        let paces = [PACE, "pace_slow", "pace_4", "pace_16", "pace_64"];
        let lengths = ["seconds_to_threshold", "seconds_last_half", "seconds_last_quarter"];
        let shares = ["platform_share", "platform_share_last_half", "platform_share_last_quarter"];
        let audiences = ["most_followers", "reach", "reach_16"];
        let plain = [
            "acceleration",
            "burstiness",
            "recent_new_authors",
            "recent_reposts",
            "recent_log_followers",
            "log_followers_stdev",
            "recent_isolated",
            "recent_log_exposures",
            "reach_growth",
            "mentions",
            "density",
            "self_initiated_ratio",
            "conductance",
        ];
        let groups: [(&[&str], Scale); 5] = [
            (&paces, Scale::PartOf(settings.predict_at.into())),
            (&lengths, Scale::Log(seconds(settings.horizon_micros) * 1e-4)),
            (&shares, Scale::Log(0.0)),
            (&audiences, Scale::Log(1.0)),
            (&plain, Scale::Plain),
        ];
        let inputs = groups
            .into_iter()
            .flat_map(|(names, scale)| names.iter().map(move |&name| Input { name: name.into(), scale }));
        Self(inputs.collect())
    }

    /// The paper's features, less any group that the dataset leaves empty.
    pub fn of_paper(dataset: &Dataset) -> Self {
        let groups = Group::ALL.into_iter().filter(|&group| dataset.has_group(group));
        let names = groups.flat_map(|group| &PAPER_COLUMNS[group.columns()]);
        Self(names.map(|&name| Input { name: name.into(), scale: Scale::Plain }).collect())
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(|input| input.name.as_str())
    }

    /// Where each input is among `columns`. Fails with the names of those that are not.
    pub fn locate(&self, columns: &[&str]) -> Result<Vec<usize>> {
        let position = |name: &str| columns.iter().position(|&column| column == name);
        self.names().map(position).collect::<Option<_>>().ok_or_else(|| {
            let missing: Vec<&str> = self.names().filter(|name| position(name).is_none()).collect();
            Error::BadInput(format!("the model needs features that are missing: {}", missing.join(", ")))
        })
    }

    /// One row's inputs, from features at the places that [`Self::locate`] gave.
    pub fn read(&self, places: &[usize], features: &[f64]) -> Vec<f64> {
        self.0.iter().zip(places).map(|(input, &place)| input.scale.apply(features[place])).collect()
    }

    /// The inputs of some of a dataset's rows.
    pub fn matrix<'a>(&self, dataset: &Dataset, rows: impl Iterator<Item = &'a Row>) -> Result<Matrix> {
        let places = self.locate(&dataset.column_names().collect::<Vec<_>>())?;
        // The paper's features were checked when the table was read, and an empty one counts as 0.
        let read = |row: &Row| {
            let is_empty =
                |&(_, &place): &(&str, &usize)| place >= PAPER_COLUMNS.len() && row.features[place].is_nan();
            match self.names().zip(&places).find(is_empty) {
                Some((name, _)) => Err(Error::BadInput(format!("`{name}` is empty for {:?}", row.hashtag))),
                None => Ok(self.read(&places, &row.features)),
            }
        };
        let cells: Vec<Vec<f64>> = rows.map(read).collect::<Result<_>>()?;
        Ok(Matrix::from_fn(cells.len(), places.len(), |row, column| cells[row][column]))
    }
}
