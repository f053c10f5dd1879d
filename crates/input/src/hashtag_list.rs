//! A file that lists hashtags.

use std::io::read_to_string;

use groundswell_core::{Error, IoContext, Progress, Result};

use crate::source::Content;
use crate::values::{list, normalise_hashtag, utf8};
use crate::{Options, Source};

/// The normalised hashtags of a file that has one on each line, or in its first column.
pub fn read_hashtag_list(source: Source) -> Result<Vec<String>> {
    let opened = source.open(&Options::default(), &Progress::default())?;
    let refusal = |cause| Error::BadInput(format!("{}: {cause}", opened.name));
    let Content::Text(reader) = opened.content else {
        return Err(refusal("a list of hashtags is a text file with one on each line".to_owned()));
    };
    let text = read_to_string(reader).reading(&opened.name)?;
    let mut hashtags = Vec::new();
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        let cell = line.split([',', ';', '\t']).next().unwrap_or(line).trim().trim_matches('"');
        if index == 0 && ["hashtag", "hashtags", "tag", "tags"].contains(&&*cell.to_ascii_lowercase()) {
            continue;
        }
        let add = |item: &[u8]| utf8(item).map(|item| hashtags.extend(normalise_hashtag(item)));
        list::for_each_item(cell.as_bytes(), add).map_err(refusal)?;
    }
    Ok(hashtags)
}
