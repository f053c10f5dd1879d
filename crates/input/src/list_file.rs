//! A file that lists hashtags or users.

use std::io::read_to_string;

use groundswell_core::{Error, IoContext, Key, Progress, Result};

use crate::source::{Content, Opened};
use crate::values::{list, normalise_hashtag, user_key, utf8};
use crate::{IdCase, Options, Source};

/// The normalised hashtags of a file that has one on each line, or in its first column.
pub fn read_hashtag_list(source: Source) -> Result<Vec<String>> {
    read_list(source, &["hashtag", "hashtags", "tag", "tags"], |item| Ok(normalise_hashtag(item)))
}

/// The users of such a file.
pub fn read_user_list(source: Source, case: IdCase) -> Result<Vec<Key>> {
    read_list(source, &["user", "users", "id", "author"], |item| user_key(item, case).map(Some))
}

fn read_list<Item>(
    source: Source,
    headers: &[&str],
    parse: impl Fn(&str) -> Result<Option<Item>>,
) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    source.for_each_file(&Options::default(), &Progress::default(), &mut |opened| {
        read_file(opened, headers, &parse).map(|more| items.extend(more))
    })?;
    Ok(items)
}

fn read_file<Item>(
    opened: Opened,
    headers: &[&str],
    parse: impl Fn(&str) -> Result<Option<Item>>,
) -> Result<Vec<Item>> {
    let name = opened.name;
    let Content::Text(reader) = opened.content else {
        return Err(Error::BadInput(format!("{name}: a list is a text file with one entry on each line")));
    };
    let text = read_to_string(reader).reading(&name)?;
    let mut items = Vec::new();
    for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
        let cell = line.split([',', ';', '\t']).next().unwrap_or(line).trim().trim_matches('"');
        if index == 0 && headers.contains(&&*cell.to_ascii_lowercase()) {
            continue;
        }
        let mut add = |item: &[u8]| {
            parse(utf8(item)?).map(|item| items.extend(item)).map_err(|error| error.to_string())
        };
        list::for_each_item(cell.as_bytes(), &mut add)
            .map_err(|cause| Error::BadInput(format!("{name}, line {}: {cause}", index + 1)))?;
    }
    Ok(items)
}
