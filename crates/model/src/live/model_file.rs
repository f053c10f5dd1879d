//! model.gsm. Version 1 holds a forecaster or the paper's forest, and version 2 a trend model.

use std::fs::{self, File};
use std::path::Path;

use groundswell_core::envelope::Format;
use groundswell_core::{Error, IoContext, Result};

use crate::trend::TrendModel;
use crate::virality::Model;

const FORMAT: Format = Format { name: "model", magic: *b"GSWMODEL", version: 2 };

/// A model of either kind.
#[derive(Clone, Debug, PartialEq)]
pub enum AnyModel {
    /// It judges a new hashtag once, at its nth post.
    Virality(Box<Model>),
    /// It judges any hashtag at any moment.
    Trend(Box<TrendModel>),
}

impl AnyModel {
    /// Writes the model's file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let (version, body) = match self {
            Self::Virality(model) => (1, postcard::to_stdvec(model)),
            Self::Trend(model) => (2, postcard::to_stdvec(model)),
        };
        let body = body.map_err(|error| Error::Internal(error.to_string()))?;
        Format { version, ..FORMAT }.write(File::create(path).at(path)?, &[&body]).map(drop).at(path)
    }

    /// Reads a file that [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&fs::read(path).reading(path)?, &path.display().to_string())
    }

    /// Reads the bytes of such a file, which messages call `name`.
    pub fn from_bytes(file: &[u8], name: &str) -> Result<Self> {
        let virality = |body: &[u8]| {
            postcard::from_bytes(body).ok().filter(Model::is_valid).map(Box::new).map(Self::Virality)
        };
        let trend = |body: &[u8]| {
            postcard::from_bytes(body).ok().filter(TrendModel::is_valid).map(Box::new).map(Self::Trend)
        };
        let refuse = |cause| Error::BadInput(format!("{name}: {cause}; `groundswell train` makes a model"));
        let mut opened = FORMAT.open(file, &[(1, virality), (2, trend)]).map_err(refuse)?;
        if let Self::Virality(model) = &mut opened.contents {
            model.checksum = opened.checksum;
        }
        Ok(opened.contents)
    }
}
