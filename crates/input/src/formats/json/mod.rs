//! JSON: one object to a line, an array, indented documents, or server-sent events.

mod bluesky;
mod frames;
mod rows;

use std::sync::Arc;

use super::delimited::is_header;
use crate::chunks::{Head, lines};
use crate::fields::{Column, Columns, FlatRow, Plan, Record, Refusal, container_end, fields_of};
use crate::output::Output;
use crate::table::{Table, Types};
use crate::{EdgeOrder, Format, Kind, Options};
pub(crate) use bluesky::has_only_follow_events;
use frames::Framing;

/// How many records are looked at to match the fields, if they are enough.
const SAMPLED_RECORDS: usize = 50;
/// How far into a file a required field is looked for.
const SEARCHED_BYTES: usize = 4 << 20;

pub(crate) struct Json {
    /// `None` if the file has no object.
    pub table: Option<Table>,
    pub is_array: bool,
    framing: Framing,
}

fn is_event_stream(head: &[u8]) -> bool {
    let first = lines(head).map(|(_, line)| line).find(|line| !line.starts_with(b":"));
    first.map_or(head.starts_with(b":"), |line| {
        [&b"event:"[..], b"data: {", b"data:{"].iter().any(|it| line.starts_with(it))
    })
}

/// Whether a line starts like an object, or like a string that holds one.
fn is_object(line: &[u8]) -> bool {
    line.starts_with(b"{\"") || line.starts_with(b"\"{\\\"")
}

pub(super) fn is_json(head: &[u8], kind: Kind, options: &Options) -> bool {
    let mut signs = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    let starts_so = matches!(
        [signs.next(), signs.next()],
        [Some(b'{'), Some(b'"' | b'}') | None] | [Some(b'['), Some(b'{' | b']') | None]
    );
    let searched = if options.format.is_some_and(Format::is_json) { usize::MAX } else { 3 };
    // Below a table's header, a line that looks like an object is only a row.
    let has_object_first = || {
        let above = lines(head).take(searched).position(|(_, line)| is_object(line));
        above.is_some_and(|above| !lines(head).take(above).any(|(_, line)| is_header(line, kind, options)))
    };
    starts_so || is_event_stream(head) || has_object_first()
}

impl Json {
    pub fn recognise(head: Head<'_>, kind: Kind, options: &Options) -> Result<Option<Self>, Refusal> {
        let is_array = head.text.trim_ascii_start().starts_with(b"[");
        let is_whole = |line: &[u8]| {
            line[0] == b'{' && container_end(line, 0) == Some(line.len()) || line.starts_with(b"\"{")
        };
        let framing = if is_event_stream(head.text) {
            Framing::Events
        } else if !is_array && lines(head.whole_lines()).take(3).any(|(_, line)| is_whole(line)) {
            Framing::Lines
        } else {
            Framing::Objects
        };
        let end = if head.is_all { head.text.len() } else { framing.cut(head.text).unwrap_or(0) };
        let mut records = Vec::new();
        framing.for_each(&head.text[..end], |_, record| {
            records
                .extend(record.map(<[u8]>::trim_ascii).filter(|record| record.len() > 1 && is_whole(record)));
        });
        // Until its line ends, one whole object does not tell whether the rest are one to a line.
        let is_unsettled =
            records.is_empty() || !is_array && head.whole_lines().is_empty() && records.len() < 2;
        if is_unsettled && !head.is_all {
            return Ok(None);
        }
        if records.is_empty() {
            return Ok(Some(Self { table: None, is_array, framing }));
        }
        match table(&records, head.is_live, kind, options) {
            Err(Refusal::Ambiguous(_)) if head.can_grow() => Ok(None),
            Err(_) if head.can_grow() && head.text.len() < SEARCHED_BYTES => Ok(None),
            table => Ok(Some(Self { table: Some(table?), is_array, framing })),
        }
    }

    pub fn cut(&self, text: &[u8]) -> Option<usize> {
        self.framing.cut(text)
    }

    pub fn parse(&self, text: &[u8], output: &mut Output) {
        let mut record = Record::default();
        let empty = Plan::default();
        let plan = self.table.as_ref().map_or(&empty, |table| &table.plan);
        let events = self.table.as_ref().filter(|table| table.mapping.format() == Format::Bluesky);
        let general = self
            .table
            .as_ref()
            .filter(|table| table.mapping.tool.is_none() && table.mapping.wrapper.is_empty());
        let mut flat = FlatRow::new();
        self.framing.for_each(text, |start, json| {
            if let (Some(table), Some(json)) = (general, json)
                && flat.fill(plan, json).is_some()
                && table.try_push(&flat, output)
            {
                return;
            }
            let Some(json) =
                json.filter(|json| events.is_none_or(|it| bluesky::may_matter(json, it.mapping.kind)))
            else {
                output.tally.notices += 1;
                return;
            };
            match (record.read_json(plan, json), events, &self.table) {
                (Err(cause), ..) => output.reject(start, cause),
                (Ok(()), Some(table), _) => bluesky::push(&record, table, start, output),
                (Ok(()), None, Some(table)) => table.push_record(&record, start, output),
                (Ok(()), None, None) => {}
            }
        });
    }
}

fn table<'a>(records: &[&'a [u8]], is_live: bool, kind: Kind, options: &Options) -> Result<Table, Refusal> {
    let mut fields = fields_of(records.iter().take(1).copied());
    let mut mapping = rows::mapping(&fields, kind, options);
    // How a stream is read must not depend on how much of it has arrived.
    if !is_live || !mapping.is_complete() {
        fields = fields_of(records.iter().take(SAMPLED_RECORDS).copied());
        mapping = rows::mapping(&fields, kind, options);
    }
    if !mapping.is_complete() && records.len() > SAMPLED_RECORDS {
        fields = fields_of(records.iter().copied());
        mapping = rows::mapping(&fields, kind, options);
    }
    // A post may leave out its hashtags, and a stream cannot wait for one that has some.
    let excused =
        if is_live || mapping.tool.is_some() { Columns::of(&[Column::Hashtags]) } else { Columns::default() };
    if !mapping.is_complete()
        && let Some(refusal) = rows::known_refusal(&fields, kind, options)
    {
        return Err(refusal);
    }
    rows::check_wrapper(&mapping, &fields, options)?;
    let has_no_rows_yet =
        mapping.tool.is_some() && (mapping.fields.is_empty() || mapping.format() == Format::Bluesky);
    if !has_no_rows_yet {
        mapping.check(excused, options)?;
    }
    let read = |plan: &Plan, json: &'a [u8]| {
        let mut record = Record::default();
        record.read_json(plan, json).ok().map(|()| record)
    };
    // Node-link JSON says beside its edges whether they are directed.
    let is_undirected =
        mapping.needs_order && Record::outer_value(records[0], "directed").as_deref() == Some(b"false");
    let options =
        Options { edges: is_undirected.then_some(EdgeOrder::Mutual).or(options.edges), ..options.clone() };
    Table::new(mapping, Types::default(), &options, |plan: Arc<Plan>, _| {
        records.iter().filter_map(move |json| read(&plan, json))
    })
}
