//! JSON: one object to a line, an array, or indented documents. The keys tell whose format it is.

mod bluesky;
mod flat;
mod frames;
mod keys;
mod mastodon;
mod parse;
mod plain;
mod text;
mod twitter_v1;
mod twitter_v2;

use super::delimited::is_header;
use crate::chunks::{Head, after_last_line, lines};
use crate::columns::{Mapping, Refusal};
use crate::output::{BadRow, Output};
use crate::table::Table;
use crate::{Format, Kind, Options};
pub(crate) use bluesky::has_only_follow_events;
use groundswell_core::Micros;
use parse::{Object, parse};
use plain::Plain;

pub(crate) struct Json {
    pub format: Format,
    pub is_array: bool,
    kind: Kind,
    one_to_a_line: bool,
    follows_until: Option<Micros>,
    plain: Option<Plain>,
}

fn is_of_json(format: Format) -> bool {
    !matches!(format, Format::Csv | Format::Unquoted | Format::Parquet | Format::Weng)
}

pub(super) fn is_json(head: &[u8], kind: Kind, options: &Options) -> bool {
    let mut signs = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    let starts_so = matches!(
        [signs.next(), signs.next()],
        [Some(b'{'), Some(b'"' | b'}') | None] | [Some(b'['), Some(b'{' | b']') | None]
    );
    let is_asked_for = options.format.is_some_and(is_of_json);
    let searched = if is_asked_for { usize::MAX } else { 3 };
    // Below a table's header, a line that looks like an object is only a row.
    let is_object = |line: &[u8]| line.starts_with(b"{\"");
    let decisive =
        || lines(head).take(searched).find(|(_, line)| is_object(line) || is_header(line, kind, options));
    starts_so || decisive().is_some_and(|(_, line)| is_object(line))
}

impl Json {
    pub fn recognise(head: Head<'_>, kind: Kind, options: &Options) -> Result<Option<Self>, Refusal> {
        let is_array = head.text.trim_ascii_start().starts_with(b"[");
        let first_line = lines(head.whole_lines()).next();
        let one_to_a_line = !is_array
            && lines(head.whole_lines())
                .take(3)
                .any(|(_, line)| line[0] == b'{' && parse::<Object>(line).is_ok());
        let records: Vec<&[u8]> = if one_to_a_line {
            lines(head.whole_lines()).map(|(_, line)| line).collect()
        } else {
            frames::records(head.text).map(|record| &head.text[record]).collect()
        };
        let objects = || records.iter().filter_map(|record| parse::<Object>(record).ok());
        // Until its line ends, one whole object does not tell whether the rest are one to a line.
        let is_unsettled =
            objects().next().is_none() || !is_array && first_line.is_none() && records.len() < 2;
        if is_unsettled && !head.is_all {
            return Ok(None);
        }
        let is_plain = |object: &Object<'_>| {
            // A bare tweet of API v2 looks like a table's row, and a later one may show what it is.
            !object.contains_key("author_id")
                && Mapping::new(kind, object.keys().cloned().collect(), options).is_complete()
        };
        let decisive = objects().take(20).find(|object| platform(object).is_some() || is_plain(object));
        let recognised = decisive.as_ref().and_then(platform);
        let asked_for = options.format.filter(|&format| is_of_json(format));
        let format = match kind {
            Kind::Posts => asked_for.or(recognised),
            Kind::Follows | Kind::Users => recognised.filter(|_| asked_for != Some(Format::Json)),
        };
        let format = format.unwrap_or(Format::Json);
        let mut plain = None;
        if format == Format::Json && objects().next().is_some() {
            plain = match Plain::new(&objects, head.is_live, kind, options) {
                Err(_) if head.can_grow() && head.text.len() < 4 << 20 => return Ok(None),
                plain => Some(plain?),
            };
        } else if format != Format::Json
            && kind != Kind::Posts
            && (format, kind) != (Format::Bluesky, Kind::Follows)
        {
            return Err(format!("it holds {format} posts, not {kind}; pass it as --posts").into());
        }
        Ok(Some(Self { format, is_array, kind, one_to_a_line, follows_until: options.follows_until, plain }))
    }

    pub fn table(&self) -> Option<&Table> {
        self.plain.as_ref().map(|plain| &plain.table)
    }

    pub fn cut(&self, text: &[u8]) -> Option<usize> {
        if self.one_to_a_line {
            after_last_line(text)
        } else {
            frames::records(text).last().map(|record| record.end)
        }
    }

    pub fn parse(&self, text: &[u8], output: &mut Output) -> Result<(), BadRow> {
        if self.one_to_a_line {
            return lines(text).try_for_each(|(start, line)| self.push(start, line, output));
        }
        let mut end = 0;
        for record in frames::records(text) {
            end = record.end;
            self.push(record.start, &text[record], output)?;
        }
        let rest = frames::after_padding(text, end);
        if rest < text.len() { self.push(rest, &text[rest..], output) } else { Ok(()) }
    }

    fn push(&self, start: usize, record: &[u8], output: &mut Output) -> Result<(), BadRow> {
        let (posts_before, tally_before) = (output.posts.posts.len(), output.tally);
        let pushed = match (&self.plain, self.format) {
            _ if !record.trim_ascii_start().starts_with(b"{") => Err("it is not a JSON object".to_owned()),
            (Some(plain), _) => plain.push(record, output),
            (_, Format::TwitterV1) => twitter_v1::push(record, output),
            (_, Format::TwitterV2) => twitter_v2::push(record, output),
            (_, Format::Mastodon) => mastodon::push(record, output),
            (_, Format::Bluesky) if self.kind == Kind::Follows => {
                bluesky::push_follow(record, self.follows_until, output)
            }
            (_, Format::Bluesky) => bluesky::push_post(record, output),
            _ => parse::<Object>(record).map(drop),
        };
        pushed.or_else(|cause| {
            output.keep_posts(posts_before);
            output.tally = tally_before;
            output.reject(start, cause)
        })
    }
}

/// The platform whose record this is.
fn platform(object: &Object<'_>) -> Option<Format> {
    let has = |key: &str| object.contains_key(key);
    let nests = |key: &str| object.get(key).is_some_and(|value| value.get().starts_with(['{', '[']));
    if has("did") && (has("time_us") && has("kind") || has("$type")) || has("$type") && nests("payload") {
        Some(Format::Bluesky)
    } else if nests("account") && has("created_at") {
        Some(Format::Mastodon)
    } else if nests("user") && has("created_at")
        || nests("statuses")
        || object.len() == 1 && twitter_v1::NOTICES.into_iter().any(nests)
    {
        Some(Format::TwitterV1)
    } else if has("author_id")
        && ["entities", "referenced_tweets", "edit_history_tweet_ids", "__twarc"].into_iter().any(nests)
        || ["data", "errors", "meta"].into_iter().any(nests)
            && object.keys().all(|key| twitter_v2::RESPONSE_KEYS.contains(&&**key))
    {
        Some(Format::TwitterV2)
    } else {
        None
    }
}
