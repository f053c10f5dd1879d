//! The files of a made-up world in a folder, and the marker that tells them from real data.
//!
//! They look like real input by design, so only their exact contents show that they may be replaced. The
//! marker has a line with the checksum of each.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use clap::ValueEnum;
use groundswell_core::{IoContext, Progress, Result, Unit};
use groundswell_synth::{Checksummed, World};

use crate::client::{check_replaceable, first_bytes};

pub(crate) const MARKER: &str = "MADE-UP.txt";
const MARKER_START: &str = "`groundswell synth` made up";

/// One of a world's files.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum WorldFile {
    Follows,
    Users,
    Posts,
}

impl WorldFile {
    pub(crate) fn file(self) -> &'static str {
        ["follows.csv", "users.csv", "posts.csv"][self as usize]
    }

    pub(crate) fn write(
        self,
        world: &World,
        out: &mut (dyn Write + Send),
        progress: &Progress,
    ) -> Result<()> {
        [World::write_follows, World::write_users, World::write_posts][self as usize](world, out, progress)
    }
}

/// Writes some parts and the marker into `staging`, provided that they may replace what is in `out`.
pub(crate) fn stage(
    world: &World,
    parts: &[WorldFile],
    staging: &Path,
    out: &Path,
    progress: &Progress,
) -> Result<()> {
    let marker = Marker::read(&out.join(MARKER))?;
    for &part in parts {
        let path = out.join(part.file());
        check_replaceable(&path, || marker.describes(part, &path, progress))?;
    }
    let mut text =
        format!("{MARKER_START} these files, and may overwrite them while their checksums match.\n");
    for &part in WorldFile::value_variants() {
        if !parts.contains(&part) {
            // A file that this run leaves alone keeps its record.
            text.extend(marker.lines_about(part).map(|line| format!("{line}\n")));
            continue;
        }
        let path = staging.join(part.file());
        let mut file = Checksummed::new(Box::new(File::create(&path).at(&path)?));
        part.write(world, &mut file, progress)?;
        text += &format!("{}\n{} {world:?}\n", checksum_line(part, &file), part.file());
    }
    fs::write(staging.join(MARKER), text).at(staging)
}

/// The text of a folder's marker, which is empty if there is none.
struct Marker(String);

impl Marker {
    fn read(path: &Path) -> Result<Self> {
        check_replaceable(path, || Ok(first_bytes(path)?.starts_with(MARKER_START.as_bytes())))?;
        Ok(Self(if path.exists() { fs::read_to_string(path).reading(path)? } else { String::new() }))
    }

    /// The lines that begin with a part's name: its checksum, and the world that it is from.
    fn lines_about(&self, part: WorldFile) -> impl Iterator<Item = &str> {
        self.0.lines().filter(move |line| line.starts_with(part.file()))
    }

    /// Whether a file is exactly the part that was written.
    fn describes(&self, part: WorldFile, path: &Path, progress: &Progress) -> Result<bool> {
        let Some(recorded) = self.lines_about(part).next() else { return Ok(false) };
        let (file, mut found) = (File::open(path).reading(path)?, Checksummed::new(Box::new(io::sink())));
        progress.begin("checking earlier files", Unit::Bytes, Some(file.metadata().reading(path)?.len()));
        while let bytes @ 1.. = io::copy(&mut (&file).take(1 << 24), &mut found).reading(path)? {
            progress.advance(bytes)?;
        }
        Ok(checksum_line(part, &found) == recorded)
    }
}

/// The marker's line for a file with these contents.
fn checksum_line(part: WorldFile, contents: &Checksummed) -> String {
    format!("{} XXH3 {:016x}", part.file(), contents.checksum())
}
