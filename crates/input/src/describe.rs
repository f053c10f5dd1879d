//! Tells how a file will be read, from its first rows.

use std::collections::HashMap;

use groundswell_core::{Error, Key, Progress, Result};
use jiff::Timestamp;

use crate::fields::{Column, check_given_names};
use crate::input::{Body, Input, Workspace};
use crate::output::Output;
use crate::read::for_each_input;
use crate::{ClueKind, Format, Kind, Notes, Options, Position, Repost, Source};

const SHOWN_ROWS: usize = 5;
const SHOWN_CELL_BYTES: usize = 200;

/// How a file will be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// What it holds.
    pub kind: Kind,
    /// Its format.
    pub format: Format,
    /// The compressions and containers around it, the outermost first.
    pub layers: Vec<&'static str>,
    /// The separator of delimited text.
    pub separator: Option<char>,
    /// What each cell of `rows` is.
    pub columns: Vec<&'static str>,
    /// The first rows as read, before any join.
    pub rows: Vec<Vec<String>>,
}

/// Looks at the start of a source, or of the first file in an archive.
pub fn describe(source: Source, options: &Options) -> Result<Description> {
    check_given_names(options)?;
    // Bad rows and notes are left for the reading of the whole file to report.
    let options = Options { skip_bad_rows: true, notes: Notes::default(), ..options.clone() };
    let mut description = None;
    let kinds = [Kind::Posts, Kind::Users, Kind::Follows];
    let stopped =
        for_each_input(source, &kinds, &options, &Progress::default(), false, &mut |input, layers| {
            description = Some(describe_input(&input, layers, &options)?);
            Err(Error::Cancelled)
        });
    description.ok_or_else(|| stopped.err().unwrap_or(Error::Cancelled))
}

fn describe_input(input: &Input, layers: Vec<&'static str>, options: &Options) -> Result<Description> {
    use Column::*;
    let mut workspace = Workspace::default();
    (workspace.output.spellings, workspace.output.id_case) = (Some(HashMap::new()), options.id_case);
    let all: &[Column] = match input.kind {
        Kind::Follows => &[Follower, Followee, Operation],
        Kind::Posts => &[Time, User, Hashtags, Id, RepostOf, Mentions, TimeZone, Location, Latitude],
        Kind::Users => &[User, Geography],
    };
    let mut rows: Vec<Vec<String>> = Vec::new();
    let drained = input.drain(Position::default(), &mut workspace, &Progress::default(), &mut |output| {
        let row = |row| all.iter().map(|&column| cell(output, row, column).unwrap_or_default()).collect();
        rows.extend((0..output.rows().min(SHOWN_ROWS)).map(row));
        if rows.is_empty() && output.tally.bad_rows == 0 { Ok(()) } else { Err(Error::Cancelled) }
    });
    if let Err((_, error)) = drained
        && error != Error::Cancelled
    {
        return Err(error);
    }
    let is_shown =
        |&index: &usize| index < 2 || all[index] == Hashtags || rows.iter().any(|row| !row[index].is_empty());
    let shown: Vec<usize> = (0..all.len()).filter(is_shown).collect();
    let name = |column| if column == Latitude { "coordinates" } else { input.kind.our_name(column) };
    let cell = |text: &String| text[..text.floor_char_boundary(SHOWN_CELL_BYTES)].to_owned();
    Ok(Description {
        kind: input.kind,
        format: input.format(),
        layers,
        separator: if let Body::Text { layout, .. } = &input.body { layout.separator() } else { None },
        columns: shown.iter().map(|&index| name(all[index])).collect(),
        rows: rows.iter().map(|row| shown.iter().map(|&index| cell(&row[index])).collect()).collect(),
    })
}

/// What was read from a row's column.
fn cell(output: &Output, row: usize, column: Column) -> Option<String> {
    let name = |key| spelling(output, key);
    if let Some(change) = output.follows.changes.get(row) {
        return match column {
            Column::Follower => Some(name(change.user)),
            Column::Followee => change.action.followee().map(name),
            _ => Some(change.action.word().to_owned()),
        };
    }
    match column {
        _ if row < output.posts.posts.len() => post_cell(output, row, column),
        Column::Follower => Some(name(output.follows.followers[row])),
        Column::Followee => Some(name(output.follows.followees[row])),
        Column::User => Some(name(output.users.users[row])),
        Column::Geography => Some(String::from_utf8_lossy(output.users.geographies.get(row)).into_owned()),
        _ => None,
    }
}

fn post_cell(output: &Output, row: usize, column: Column) -> Option<String> {
    let (batch, post) = (&output.posts, &output.posts.posts[row]);
    let name = |key| spelling(output, key);
    let hashtag = |index| format!("#{}", String::from_utf8_lossy(batch.hashtags.get(index as usize)));
    let mention = |index| name(batch.mentions[index as usize]);
    let clue = |kind| {
        batch.clues.iter().find(|it| it.post as usize == row && it.kind == kind).map(|it| it.text.clone())
    };
    match column {
        Column::Time => Timestamp::from_microsecond(post.time).ok().map(|time| time.to_string()),
        Column::User => Some(name(post.user)),
        Column::Id => post.id.map(name),
        Column::Hashtags => Some(Vec::from_iter(post.hashtags.clone().map(hashtag)).join(" ")),
        Column::Mentions => Some(Vec::from_iter(post.mentions.clone().map(mention)).join(" ")),
        Column::RepostOf if post.repost == Repost::OfUnknown => Some("(unknown)".to_owned()),
        Column::RepostOf => post.repost.author().map(name),
        Column::TimeZone => clue(ClueKind::ProfileZone),
        Column::Location => clue(ClueKind::Location),
        _ => clue(ClueKind::CoordinateZone),
    }
}

/// An id as the file spells it.
fn spelling(output: &Output, key: Key) -> String {
    if key.high == 0 {
        return { key.low }.to_string();
    }
    let spelling = output.spellings.as_ref().and_then(|spellings| spellings.get(&key));
    spelling.map_or("(derived)", String::as_str).to_owned()
}
