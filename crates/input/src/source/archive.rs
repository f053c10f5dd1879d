//! Zip and tar archives. Their files are read like those of a folder, in the order in which they are stored.

use std::io::{self, BufReader, Read, Seek};

use zip::ZipArchive;

use super::folder::is_hidden;
use super::members::{Members, members};
use super::stream::ExpansionBudget;
use super::workbook;

pub(super) use workbook::WORKBOOK;

/// Whether a path is that of data, not of a hidden file or of the notes that come with a data set.
fn is_data(path: &str) -> bool {
    let mut parts = path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "." | "..")).peekable();
    let name = parts.peek().map(|name| name.to_ascii_lowercase()).unwrap_or_default();
    !["readme", "license", "licence"].iter().any(|start| name.starts_with(start))
        && !parts.any(|part| is_hidden(part.as_bytes()))
}

pub(super) fn zip(file: impl Read + Seek + Send + 'static, budget: ExpansionBudget) -> Members {
    members(budget, |sender| {
        let damaged = |error| io::Error::other(format!("it is a truncated or damaged zip archive ({error})"));
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        if archive.has_overlapping_files()? {
            return Err(io::Error::other("its files overlap, so it is damaged"));
        }
        if archive.index_for_name("xl/workbook.xml").is_some() {
            return workbook::send_sheets(archive, sender);
        }
        if archive.index_for_name("mimetype").or(archive.index_for_name("[Content_Types].xml")).is_some() {
            return Err(io::Error::other(
                "it is an office document other than .xlsx; save it as .xlsx or CSV",
            ));
        }
        for index in 0..archive.len() {
            let mut file = archive.by_index(index)?;
            let name = file.name()?.into_owned();
            if file.is_file() && is_data(&name) {
                sender.file(format!("/{name}"), "zip", |bytes| io::copy(&mut file, bytes).map(drop))?;
            }
        }
        Ok(())
    })
}

pub(super) fn tar(stream: impl Read + Send + 'static, budget: ExpansionBudget) -> Members {
    members(budget, |sender| {
        let mut archive = tar::Archive::new(stream);
        for entry in archive.entries()? {
            let mut entry = entry?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            if entry.header().entry_type().is_file() && is_data(&name) {
                sender.file(format!("/{name}"), "tar", |bytes| {
                    let is_whole = io::copy(&mut entry, bytes)? == entry.size();
                    if is_whole { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
                })?;
            }
        }
        // A whole archive ends in two empty blocks, of which one has been read. A checksum may follow them.
        let rest = io::copy(&mut archive.into_inner(), &mut io::sink())?;
        if rest > 0 { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    })
}
