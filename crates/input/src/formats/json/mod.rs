//! JSON: one object to a line, an array, indented documents, or server-sent events.

mod bluesky;
mod frames;
mod node_link;
mod wrapper;

use super::delimited::is_header;
use crate::chunks::{Head, lines};
use crate::fields::{Column, Columns, FlatReader, Plan, Record, Refusal, container_end, fields_of};
use crate::output::Output;
use crate::table::{ColumnTypes, Table};
use crate::values::Parsed;
use crate::{Format, Kind, Options};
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
    let mut bytes = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    let starts_as_json = matches!(
        [bytes.next(), bytes.next()],
        [Some(b'{'), Some(b'"' | b'}') | None] | [Some(b'['), Some(b'{' | b']') | None]
    );
    let searched = if options.format.is_some_and(Format::is_json) { usize::MAX } else { 3 };
    // Below a table's header, a line that looks like an object is only a row.
    let has_object_first = || {
        let above = lines(head).take(searched).position(|(_, line)| is_object(line));
        above.is_some_and(|above| !lines(head).take(above).any(|(_, line)| is_header(line, kind, options)))
    };
    starts_as_json || is_event_stream(head) || has_object_first()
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
        let end = if head.is_all { head.text.len() } else { framing.end_of_records(head.text).unwrap_or(0) };
        let mut records = Vec::new();
        framing.for_each(&head.text[..end], &mut |_, record| {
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

    pub fn end_of_records(&self, text: &[u8]) -> Option<usize> {
        self.framing.end_of_records(text)
    }

    pub fn parse(&self, text: &[u8], output: &mut Output) {
        let (mut flat, mut record) = (FlatReader::new(), Record::default());
        self.framing.for_each(text, &mut |start, json| match json {
            Some(json) => {
                if let Err(cause) = self.push(json, start, &mut flat, &mut record, output) {
                    output.reject(start, cause);
                }
            }
            None => output.tally.notices += 1,
        });
    }

    /// Pushes the rows of the record that starts at `offset`.
    fn push<'a>(
        &self,
        json: &'a [u8],
        offset: usize,
        flat: &mut FlatReader<'a>,
        record: &mut Record<'a>,
        output: &mut Output,
    ) -> Parsed<()> {
        let Some(table) = &self.table else { return record.read_json(&Plan::default(), json) };
        let mapping = &table.mapping;
        if mapping.format() == Format::Bluesky {
            return bluesky::push(json, offset, table, record, output);
        }
        let may_be_flat = mapping.tool.is_none() && mapping.wrapper.is_empty();
        if may_be_flat && flat.read(&table.plan, json).is_some_and(|row| table.try_push(row, output)) {
            return Ok(());
        }
        let first_follow = output.follows.followers.len();
        record.read_json(&table.plan, json)?;
        table.push_record(record, offset, output);
        if mapping.needs_order && !mapping.wrapper.is_empty() {
            node_link::replace_indices(json, first_follow, output)?;
        }
        Ok(())
    }
}

/// Works out how a file's rows are read from its first records.
fn table(records: &[&[u8]], is_live: bool, kind: Kind, options: &Options) -> Result<Table, Refusal> {
    let mut fields = fields_of(records.iter().take(1).copied());
    let mut mapping = wrapper::mapping(&fields, kind, options);
    // How a stream is read must not depend on how much of it has arrived.
    if !is_live || !mapping.is_complete() {
        fields = fields_of(records.iter().take(SAMPLED_RECORDS).copied());
        mapping = wrapper::mapping(&fields, kind, options);
    }
    if !mapping.is_complete() && records.len() > SAMPLED_RECORDS {
        fields = fields_of(records.iter().copied());
        mapping = wrapper::mapping(&fields, kind, options);
    }
    // A post may leave out its hashtags, and a stream cannot wait for one that has some.
    let excused =
        if is_live || mapping.tool.is_some() { Columns::of(&[Column::Hashtags]) } else { Columns::default() };
    if !mapping.is_complete()
        && let Some(refusal) = wrapper::known_refusal(&fields, kind, options)
    {
        return Err(refusal);
    }
    wrapper::check_wrapper(&mapping, &fields, options)?;
    let has_no_rows_yet =
        mapping.tool.is_some() && (mapping.fields.is_empty() || mapping.format() == Format::Bluesky);
    if !has_no_rows_yet {
        mapping.check(excused, options)?;
    }
    let options = options.mutual_if(mapping.needs_order && node_link::is_undirected(records[0]));
    Table::new(mapping, ColumnTypes::default(), &options, &|plan, _| {
        Box::new(records.iter().filter_map(move |json| {
            let mut record = Record::default();
            record.read_json(&plan, json).ok().map(|()| record)
        }))
    })
}
