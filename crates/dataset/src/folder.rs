//! Writes and reads a folder of features.

use std::path::Path;

use groundswell_core::Result;

use crate::file_names::FEATURES_FILE;
use crate::{Dataset, read, side_files, write};

impl Dataset {
    /// Writes [`crate::FILES`] into a folder that exists. Without a summary, it writes features.csv alone.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let (table, side_files) = rayon::join(
            || write::features(self, &folder.join(FEATURES_FILE)),
            || side_files::write(self, folder),
        );
        table.and(side_files)
    }

    /// Reads a folder, or a features.csv under any name with the side files that belong to it.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_named(path, &|file| file.display().to_string())
    }

    /// The same for copies, where `name_of` gives what messages call each file.
    pub fn read_named(path: &Path, name_of: &dyn Fn(&Path) -> String) -> Result<Self> {
        let table = if path.is_dir() { path.join(FEATURES_FILE) } else { path.to_owned() };
        let mut dataset = read::features(&table, name_of(&table))?;
        side_files::attach(&mut dataset, &table, name_of)?;
        Ok(dataset)
    }
}
