//! One file whose format is known. Any number of threads can read it together.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use groundswell_core::{Error, Progress, Result};

use crate::chunks::{Chunk, Chunks};
use crate::fields::Refusal;
use crate::formats::parquet::Parquet;
use crate::formats::{Layout, has_only_follow_events};
use crate::lock::lock;
use crate::output::Output;
use crate::source::{Content, Opened};
use crate::table::Table;
use crate::{EdgeOrder, Format, Kind, Options, Position, Tally};

/// A chunk may give many batches, so each has this many batch numbers to itself.
const BATCHES_PER_CHUNK: u64 = 1 << 20;

pub(crate) struct Input {
    pub name: String,
    pub kind: Kind,
    pub body: Body,
    skips_bad_rows: bool,
}

pub(crate) enum Body {
    Text {
        layout: Box<Layout>,
        chunks: Mutex<Chunks>,
    },
    /// `counted` says that the file's bytes are already in the progress.
    Parquet {
        parquet: Box<Parquet>,
        next_group: AtomicUsize,
        counted: bool,
    },
}

/// A thread's buffers.
#[derive(Default)]
pub(crate) struct Workspace {
    chunk: Chunk,
    pub output: Output,
}

/// A file that was opened, or why it does not hold what it is read for.
pub(crate) type Recognised = Result<Input, Mismatch>;

pub(crate) struct Mismatch {
    pub error: Error,
    /// Whether it only lacks columns, and so may hold something else.
    pub lacks_columns: bool,
}

/// A failure, and the batch where it happened. The earliest is the one to report.
pub(crate) type Failure = (u64, Error);

/// Takes the output of a chunk.
pub(crate) type Consumer<'a> = &'a mut dyn FnMut(&mut Output) -> Result<()>;

impl Input {
    /// Opens a file as the first of `kinds` that fits it.
    pub fn open(opened: Opened, kinds: &[Kind], options: &Options, is_live: bool) -> Result<Recognised> {
        let name = opened.name;
        let fit = match opened.content {
            Content::Parquet { file, counted } => first_fit(kinds, |kind| {
                let parquet = Box::new(Parquet::open(&file, &name, kind, options)?);
                Ok(Body::Parquet { parquet, next_group: AtomicUsize::new(0), counted })
            }),
            Content::Text(reader) => {
                recognise_text(Chunks::new(name.clone(), reader, is_live), &name, kinds, options)?
            }
        };
        Ok(match fit {
            Ok((body, kind)) => {
                let mut input = Self { name, kind, body, skips_bad_rows: options.skip_bad_rows };
                let is_of_platform = input.format().is_json() && input.format() != Format::Json;
                input.skips_bad_rows |= options.skip_bad_platform_records && is_of_platform;
                Ok(input)
            }
            Err(refusal) => Err(Mismatch {
                lacks_columns: matches!(refusal, Refusal::MissingColumn(_)),
                error: Error::BadInput(format!("{name}: {}", refusal.into_message())),
            }),
        })
    }

    pub fn format(&self) -> Format {
        match &self.body {
            Body::Text { layout, .. } => layout.format(),
            Body::Parquet { .. } => Format::Parquet,
        }
    }

    pub fn table(&self) -> Option<&Table> {
        match &self.body {
            Body::Text { layout, .. } => layout.table(),
            Body::Parquet { parquet, .. } => Some(&parquet.table),
        }
    }

    /// Whether it is too small to share among threads.
    pub fn is_short(&self) -> bool {
        match &self.body {
            Body::Text { chunks, .. } => lock(chunks).is_short(),
            Body::Parquet { parquet, .. } => parquet.group_count() <= 1,
        }
    }

    /// Parses chunks until none is left, numbering their batches from `start` on. After a failure the other threads
    /// finish the chunks that they have, since only those could hold an earlier failure.
    pub fn drain(
        &self,
        start: Position,
        workspace: &mut Workspace,
        progress: &Progress,
        consumer: Consumer<'_>,
    ) -> Result<Tally, Failure> {
        let mut tally = Tally::default();
        let mut emit = |output: &mut Output| {
            progress.check()?;
            self.emit(output, consumer).map(|()| tally += output.tally)
        };
        let drained = match &self.body {
            Body::Text { layout, chunks } => {
                self.drain_text(layout, chunks, start, workspace, &mut emit).map_err(|error| {
                    lock(chunks).stop();
                    (workspace.chunk.number, error)
                })
            }
            Body::Parquet { parquet, next_group, counted } => {
                let groups = std::iter::repeat_with(|| next_group.fetch_add(1, Relaxed));
                groups.take_while(|&group| group < parquet.group_count()).try_for_each(|group| {
                    let bytes = if *counted { 0 } else { parquet.group_bytes(group) };
                    let drained = self.drain_group(parquet, group, start, &mut workspace.output, &mut emit);
                    drained.and_then(|()| progress.advance(bytes)).map_err(|error| {
                        next_group.store(parquet.group_count(), Relaxed);
                        (group as u64, error)
                    })
                })
            }
        };
        drained.map(|()| tally)
    }

    /// Ends the reading of a file whose rows add up to `tally`.
    pub fn finish(&self, tally: &mut Tally, output: &mut Output, consumer: Consumer<'_>) -> Result<()> {
        let rows = if self.order() == EdgeOrder::Mutual { tally.rows / 2 } else { tally.rows };
        if self.kind == Kind::Follows && tally.bad_rows > rows {
            return Err(Error::BadInput(format!(
                "{}: {} rows are bad and only {rows} are follows, so what is left is not its graph; run without \
                 --skip-bad-rows to see the first",
                self.name, tally.bad_rows
            )));
        }
        // A first line that turns out not to count the edges is an edge itself.
        if let Body::Text { layout, .. } = &self.body
            && let Some((line, _)) = layout.count_line().filter(|(_, edges)| *edges != rows + tally.bad_rows)
        {
            self.restart(output, Position::default(), 0);
            layout.parse(line, output);
            self.emit(output, consumer)?;
            *tally += output.tally;
        }
        Ok(())
    }

    fn order(&self) -> EdgeOrder {
        self.table().and_then(|table| table.order).unwrap_or(EdgeOrder::FollowerFirst)
    }

    fn restart(&self, output: &mut Output, start: Position, batch: u64) {
        output.restart(Position { batch: start.batch.wrapping_add(batch), ..start });
        if let Some(table) = self.table() {
            table.prepare(output);
        }
    }

    fn emit(&self, output: &mut Output, consumer: Consumer<'_>) -> Result<()> {
        output.orient_follows(self.order());
        output.tally.rows = output.rows() as u64;
        consumer(output)
    }

    fn drain_text(
        &self,
        layout: &Layout,
        chunks: &Mutex<Chunks>,
        start: Position,
        workspace: &mut Workspace,
        consumer: Consumer<'_>,
    ) -> Result<()> {
        let Workspace { chunk, output } = workspace;
        while lock(chunks).next(chunk, |text| layout.end_of_records(text))? {
            output.resume = None;
            for batch in chunk.number * BATCHES_PER_CHUNK.. {
                self.restart(output, start, batch);
                layout.parse(chunk.text(), output);
                self.check_rows(output, |offset| format!("line {}", chunk.line_at(offset)))?;
                consumer(output)?;
                if output.resume.is_none() {
                    break;
                }
            }
        }
        if layout.closing_byte().is_some_and(|closing| closing != lock(chunks).last_byte) {
            return Err(Error::BadInput(format!(
                "{} is truncated: its array is never closed; fetch it again",
                self.name
            )));
        }
        Ok(())
    }

    fn drain_group(
        &self,
        parquet: &Parquet,
        index: usize,
        start: Position,
        output: &mut Output,
        consumer: Consumer<'_>,
    ) -> Result<()> {
        let refusal = |cause| Error::BadInput(format!("{}: {cause}", self.name));
        let mut group = parquet.group(index).map_err(refusal)?;
        let mut first_row = parquet.rows_before(index);
        while let rows @ 1.. = group.next_block().map_err(refusal)? {
            self.restart(output, start, first_row);
            parquet.push_block(&mut group, rows, output);
            self.check_rows(output, |offset| format!("row {}", first_row + offset as u64 + 1))?;
            consumer(output)?;
            first_row += rows as u64;
        }
        Ok(())
    }

    /// Fails if a batch has a bad row that is not to be skipped. `locate` names the row at an offset.
    fn check_rows(&self, output: &Output, locate: impl Fn(usize) -> String) -> Result<()> {
        let Some(bad) = output.bad_row.as_ref().filter(|bad| bad.is_fatal || !self.skips_bad_rows) else {
            return Ok(());
        };
        // Skipping many rows of a graph would leave another graph.
        let is_one_of_many =
            self.kind == Kind::Follows && output.tally.bad_rows > 1 + output.rows() as u64 / 100;
        let advice = match (bad.is_fatal, is_one_of_many) {
            (true, _) => "",
            (false, true) => ". Other rows are bad too, so fix the file",
            (false, false) => ". Fix the row, or pass --skip-bad-rows",
        };
        Err(Error::BadInput(format!("{}, {}: {}{advice}", self.name, locate(bad.offset), bad.cause)))
    }
}

/// Reads as much of a text as it takes to recognise its layout.
fn recognise_text(
    mut chunks: Chunks,
    name: &str,
    kinds: &[Kind],
    options: &Options,
) -> Result<Result<(Body, Kind), Refusal>> {
    loop {
        chunks.grow_head()?;
        let head = chunks.head();
        let kinds =
            if kinds.len() > 1 && has_only_follow_events(head.text) { &[Kind::Follows] } else { kinds };
        match first_fit(kinds, |kind| Layout::recognise(head, name, kind, options)) {
            Ok((Some(layout), kind)) => {
                chunks.skip(layout.start());
                return Ok(Ok((Body::Text { layout: Box::new(layout), chunks: Mutex::new(chunks) }, kind)));
            }
            Ok((None, _)) if head.is_all => return Ok(Err("it has no header".into())),
            Ok((None, _)) => {}
            Err(refusal) => return Ok(Err(refusal)),
        }
    }
}

/// What `open` gives for the first kind that it accepts. If the file lacks columns for all, it fails as the first.
fn first_fit<T>(
    kinds: &[Kind],
    mut open: impl FnMut(Kind) -> Result<T, Refusal>,
) -> Result<(T, Kind), Refusal> {
    let mut first = None;
    for &kind in kinds {
        match open(kind) {
            Ok(opened) => return Ok((opened, kind)),
            Err(lacking @ Refusal::MissingColumn(_)) => first = first.or(Some(lacking)),
            Err(refusal) => return Err(refusal),
        }
    }
    Err(first.unwrap_or_else(|| "it holds nothing that is read".into()))
}
