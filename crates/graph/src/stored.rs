//! A loaded graph on disk: a folder of shard files, the users, any record keys, and a manifest.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use groundswell_core::envelope::Format;
use groundswell_core::{Error, IoContext, Result};
use groundswell_input::IdCase;
use groundswell_shard::Shard;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{GraphSummary, Users};

const USERS_FILE: &str = "users.gsu";
/// Version 1 has the same layout, and holds the keys of ids whose letter case was kept.
const USERS_FORMAT: Format = Format { name: "table of users", magic: *b"GSWUSERS", version: 2 };

/// What a graph is made of. Whoever keeps the graph keeps this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// Its fingerprint and counts.
    pub summary: GraphSummary,
    /// Its shards, in order.
    pub shards: Vec<ShardFile>,
}

/// One shard's file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShardFile {
    /// The checksum that ends the file.
    pub checksum: u64,
    /// Its length.
    pub bytes: u64,
}

/// A graph with its users in memory. Its edges stay in the shard files.
#[derive(Debug)]
pub struct Graph {
    /// What it is made of.
    pub manifest: Manifest,
    /// Its users.
    pub users: Users,
    /// How their ids were turned into keys. Posts must be read in the same way.
    pub id_case: IdCase,
}

/// Where a shard lies in a graph's folder.
pub fn shard_path(folder: &Path, shard: u32) -> PathBuf {
    folder.join(format!("{shard:03}.gss"))
}

impl Graph {
    /// Writes the users beside the shards, and fills in the fingerprint.
    pub(crate) fn store(
        folder: &Path,
        users: Users,
        id_case: IdCase,
        shards: Vec<ShardFile>,
        records_checksum: Option<u64>,
        summary: GraphSummary,
    ) -> Result<Self> {
        let path = folder.join(USERS_FILE);
        let body = postcard::to_stdvec(&users).map_err(|error| Error::Internal(error.to_string()))?;
        let format =
            if id_case == IdCase::Exact { Format { version: 1, ..USERS_FORMAT } } else { USERS_FORMAT };
        let users_checksum = File::create(&path).and_then(|file| format.write(file, &[&body])).at(&path)?;
        let checksums: Vec<u64> = shards
            .iter()
            .map(|shard| shard.checksum)
            .chain([users_checksum])
            .chain(records_checksum)
            .collect();
        let fingerprint = format!("{:032x}", xxh3_128(bytemuck::cast_slice(&checksums)));
        Ok(Self {
            manifest: Manifest { summary: GraphSummary { fingerprint, ..summary }, shards },
            users,
            id_case,
        })
    }

    /// Reads the users of the graph in `folder`.
    pub fn open(folder: &Path, manifest: Manifest) -> Result<Self> {
        let path = folder.join(USERS_FILE);
        let file = fs::read(&path).at(&path)?;
        let opened = USERS_FORMAT.open(
            &file,
            &[
                (1, |body| Some((postcard::from_bytes(body).ok()?, IdCase::Exact))),
                (2, |body| Some((postcard::from_bytes(body).ok()?, IdCase::Ignored))),
            ],
        );
        let (users, id_case) = opened.map_err(|error| damaged(&path, error))?.contents;
        Ok(Self { manifest, users, id_case })
    }

    /// The hash of the stored users and shards, which names this version of the graph.
    pub fn fingerprint(&self) -> &str {
        &self.manifest.summary.fingerprint
    }

    /// Maps the shard files in `folder`.
    pub fn open_shards(&self, folder: &Path) -> Result<Vec<Shard>> {
        let paths =
            (0..self.manifest.shards.len() as u32).into_par_iter().map(|shard| shard_path(folder, shard));
        paths.map(|path| Shard::open(&path).map_err(|error| damaged(&path, error))).collect()
    }
}

pub(crate) fn damaged(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::Internal(format!("{}: {error}; load the graph again", path.display()))
}
