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
    check_given_names(options).map_err(Error::BadInput)?;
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
        |&place: &usize| place < 2 || all[place] == Hashtags || rows.iter().any(|row| !row[place].is_empty());
    let shown: Vec<usize> = (0..all.len()).filter(is_shown).collect();
    let name = |column| if column == Latitude { "coordinates" } else { input.kind.our_name(column) };
    let cell = |text: &String| text[..text.floor_char_boundary(SHOWN_CELL_BYTES)].to_owned();
    Ok(Description {
        kind: input.kind,
        format: input.format(),
        layers,
        separator: if let Body::Text { layout, .. } = &input.body { layout.separator() } else { None },
        columns: shown.iter().map(|&place| name(all[place])).collect(),
        rows: rows.iter().map(|row| shown.iter().map(|&place| cell(&row[place])).collect()).collect(),
    })
}

/// What was read from a row's column.
fn cell(output: &Output, row: usize, column: Column) -> Option<String> {
    let spelt = |key: Key| match output.spellings.as_ref().and_then(|spellings| spellings.get(&key)) {
        Some(text) if key.high != 0 => text.clone(),
        None if key.high != 0 => "(derived)".to_owned(),
        _ => { key.low }.to_string(),
    };
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let batch = &output.posts;
    let clue = |kind| {
        batch.clues.iter().find(|it| it.post as usize == row && it.kind == kind).map(|it| it.text.clone())
    };
    if let Some(change) = output.follows.changes.get(row) {
        return match column {
            Column::Follower => Some(spelt(change.user)),
            Column::Followee => change.action.followee().map(spelt),
            _ => Some(change.action.word().to_owned()),
        };
    }
    match (column, batch.posts.get(row)) {
        (Column::Operation, _) => None,
        (Column::Follower, _) => Some(spelt(output.follows.followers[row])),
        (Column::Followee, _) => Some(spelt(output.follows.followees[row])),
        (Column::User, None) => Some(spelt(output.users.users[row])),
        (_, None) => Some(text(output.users.geographies.get(row))),
        (Column::Time, Some(post)) => {
            Timestamp::from_microsecond(post.time).ok().map(|time| time.to_string())
        }
        (Column::User, Some(post)) => Some(spelt(post.user)),
        (Column::Id, Some(post)) => post.id.map(spelt),
        (Column::Hashtags, Some(post)) => {
            let hashtags =
                post.hashtags.clone().map(|index| format!("#{}", text(batch.hashtags.get(index as usize))));
            Some(hashtags.collect::<Vec<_>>().join(" "))
        }
        (Column::Mentions, Some(post)) => {
            let mentions = post.mentions.clone().map(|index| spelt(batch.mentions[index as usize]));
            Some(mentions.collect::<Vec<_>>().join(" "))
        }
        (Column::RepostOf, Some(post)) => match post.repost {
            Repost::No => None,
            Repost::Of(author) => Some(spelt(author)),
            Repost::OfUnknown => Some("(unknown)".to_owned()),
        },
        (Column::TimeZone, _) => clue(ClueKind::ProfileZone),
        (Column::Location, _) => clue(ClueKind::Location),
        _ => clue(ClueKind::CoordinateZone),
    }
}
