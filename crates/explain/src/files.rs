//! The files of an explanation. Their names are the same for any hashtags, and each holds all of them.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use groundswell_core::{IoContext, Result};

use crate::{Explanation, graphml, tables};

/// The name of the page, which the caller writes.
pub const PAGE: &str = "explain.html";

/// The names of all of the files.
pub const FILES: &[&str] = &{
    let (mut names, mut index) = ([PAGE; DATA_FILES.len() + 1], 0);
    while index < DATA_FILES.len() {
        names[index] = DATA_FILES[index].0;
        index += 1;
    }
    names
};

type WriteFile = fn(&Explanation, &mut dyn Write) -> io::Result<()>;

const DATA_FILES: [(&str, WriteFile); 6] = [
    ("adopters.csv", tables::adopters),
    ("adopters.graphml", graphml::write),
    ("conductance.csv", tables::conductance),
    ("curves.csv", tables::curves),
    ("geographies.csv", tables::geographies),
    ("spread.csv", tables::spread),
];

impl Explanation {
    /// Writes all files but the page.
    pub fn write(&self, folder: &Path) -> Result<()> {
        DATA_FILES.into_iter().try_for_each(|(name, write)| {
            let path = folder.join(name);
            let mut file = BufWriter::new(File::create(&path).at(&path)?);
            write(self, &mut file).and_then(|()| file.flush()).at(&path)
        })
    }
}
