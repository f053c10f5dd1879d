//! Tells how a file will be read, from its first rows.

use std::collections::HashMap;

use groundswell_core::{Error, Key, Progress, Result};
use jiff::Timestamp;

use crate::columns::check_given_names;
use crate::input::{Body, Input, Workspace};
use crate::output::Output;
use crate::{ClueKind, Format, Kind, Options, Repost, Source};

const SHOWN_ROWS: usize = 5;

/// How a file will be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// What it holds.
    pub kind: Kind,
    /// Its format.
    pub format: Format,
    /// "gzip" or "zstd".
    pub compression: Option<&'static str>,
    /// The separator of delimited text.
    pub separator: Option<char>,
    /// Our name and the file's name for each column that is read.
    pub columns: Vec<(String, String)>,
    /// The first rows as read, with a cell for each of `columns`.
    pub rows: Vec<Vec<String>>,
}

/// Looks at the start of a source.
pub fn describe(source: Source, options: &Options) -> Result<Description> {
    check_given_names(options).map_err(Error::BadInput)?;
    let progress = Progress::default();
    let opened = source.open(options, &progress)?;
    let compression = opened.compression;
    let (input, kind) = Input::open(opened, &[Kind::Posts, Kind::Users, Kind::Follows], options, false)?;
    let columns =
        input.table().map_or_else(|| platform_columns(input.format(), kind), |table| table.mapping.pairs());

    let mut workspace = Workspace::default();
    // Bad rows are left for the reading of the whole file to report.
    workspace.output.skip_bad_rows = true;
    workspace.output.spellings = Some(HashMap::new());
    let mut rows = Vec::new();
    let drained = input.drain(0, &mut workspace, &progress, &mut |output| {
        let row = |row| columns.iter().map(|(ours, _)| cell(output, kind, row, ours)).collect();
        rows.extend((0..output.rows().min(SHOWN_ROWS - rows.len())).map(row));
        if rows.is_empty() && output.tally.bad_rows == 0 { Ok(()) } else { Err(Error::Cancelled) }
    });
    if let Err((_, error)) = drained
        && error != Error::Cancelled
    {
        return Err(error);
    }
    let separator = if let Body::Text { layout, .. } = &input.body { layout.separator() } else { None };
    Ok(Description { kind, format: input.format(), compression, separator, columns, rows })
}

fn platform_columns(format: Format, kind: Kind) -> Vec<(String, String)> {
    if kind == Kind::Follows {
        return vec![
            ("follower".to_owned(), "did".to_owned()),
            ("followee".to_owned(), "subject".to_owned()),
            ("action".to_owned(), "operation".to_owned()),
        ];
    }
    let theirs: &[&str] = match format {
        Format::TwitterV1 => &[
            "created_at",
            "user.id",
            "entities.hashtags",
            "retweeted_status.user.id",
            "entities.user_mentions",
            "id",
            "user.time_zone",
            "user.location",
        ],
        Format::TwitterV2 => {
            &["created_at", "author_id", "entities.hashtags", "referenced_tweets", "entities.mentions", "id"]
        }
        Format::Bluesky => {
            &["time_us", "did", "facets, tags", "subject.uri", "facets", "did, collection, rkey"]
        }
        Format::Mastodon => &["created_at", "account.acct", "tags", "reblog.account.acct", "mentions", "uri"],
        Format::Weng => &["time", "user", "first word"],
        Format::Csv | Format::Unquoted | Format::Json | Format::Parquet => &[],
    };
    let ours = ["time", "user", "hashtags", "repost_of", "mentions", "id", "time_zone", "location"];
    ours.iter().zip(theirs).map(|(&ours, &theirs)| (ours.to_owned(), theirs.to_owned())).collect()
}

/// What was read from a row's column, whose name is `ours`.
fn cell(output: &Output, kind: Kind, row: usize, ours: &str) -> String {
    let spelt = |key: Key| match output.spellings.as_ref().and_then(|spellings| spellings.get(&key)) {
        Some(text) if key.high != 0 => text.clone(),
        _ => { key.low }.to_string(),
    };
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let batch = &output.posts;
    let clue = |kind| {
        batch
            .clues
            .iter()
            .find(|clue| clue.post as usize == row && clue.kind == kind)
            .map(|clue| clue.text.clone())
    };
    let cell = match (kind, ours, batch.posts.get(row)) {
        (Kind::Follows, _, _) if let Some(change) = output.follows.changes.get(row) => match ours {
            "follower" => Some(spelt(change.user)),
            "followee" => change.action.followee().map(spelt),
            "action" => Some(change.action.word().to_owned()),
            _ => None,
        },
        (Kind::Follows, "follower", _) => Some(spelt(output.follows.followers[row])),
        (Kind::Follows, "followee", _) => Some(spelt(output.follows.followees[row])),
        (Kind::Users, "user", _) => Some(spelt(output.users.users[row])),
        (Kind::Users, _, _) => Some(text(output.users.geographies.get(row))),
        (_, _, None) => None,
        (_, "time", Some(post)) => Timestamp::from_microsecond(post.time).ok().map(|time| time.to_string()),
        (_, "user", Some(post)) => Some(spelt(post.user)),
        (_, "id", Some(post)) => post.id.map(spelt),
        (_, "hashtags" | "text", Some(post)) => {
            let hashtags =
                post.hashtags.clone().map(|index| format!("#{}", text(batch.hashtags.get(index as usize))));
            Some(hashtags.collect::<Vec<_>>().join(" "))
        }
        (_, "mentions", Some(post)) => {
            let mentions = post.mentions.clone().map(|index| spelt(batch.mentions[index as usize]));
            Some(mentions.collect::<Vec<_>>().join(" "))
        }
        (_, "is_repost", Some(post)) => Some((post.repost != Repost::No).to_string()),
        (_, "repost_of", Some(post)) => match post.repost {
            Repost::No => None,
            Repost::Of(author) => Some(spelt(author)),
            Repost::OfUnknown => Some("(unknown)".to_owned()),
        },
        (_, "time_zone", _) => clue(ClueKind::ProfileZone),
        (_, "location", _) => clue(ClueKind::Location),
        _ => clue(ClueKind::CoordinateZone),
    };
    cell.unwrap_or_default()
}
