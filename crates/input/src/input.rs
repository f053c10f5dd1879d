//! One source, opened and recognised. Any number of threads can drain it together.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use groundswell_core::{Error, Progress, Result};

use crate::chunks::{Chunk, Chunks};
use crate::columns::Refusal;
use crate::formats::parquet::Parquet;
use crate::formats::{Layout, has_only_follow_events};
use crate::lock::lock;
use crate::output::{BadRow, Output};
use crate::source::{Content, Opened};
use crate::table::Table;
use crate::{Format, Kind, Options, Position, Tally};

pub(crate) struct Input {
    pub name: String,
    pub body: Body,
}

pub(crate) enum Body {
    Text { layout: Box<Layout>, chunks: Mutex<Chunks> },
    Parquet { parquet: Box<Parquet>, next_group: AtomicUsize, counted: bool },
}

/// A thread's buffers.
#[derive(Default)]
pub(crate) struct Workspace {
    chunk: Chunk,
    pub output: Output,
}

/// A failure, and the batch where it happened. The earliest is the one to report.
pub(crate) type Failure = (u64, Error);

/// Takes the output of a chunk.
pub(crate) type Consumer<'a> = &'a mut dyn FnMut(&mut Output) -> Result<()>;

impl Input {
    /// Opens a source as the first of `kinds` that fits it, and tells which that is.
    pub fn open(opened: Opened, kinds: &[Kind], options: &Options, is_live: bool) -> Result<(Self, Kind)> {
        let name = opened.name;
        let refusal = |cause| Error::BadInput(format!("{name}: {cause}"));
        let (body, kind) = match opened.content {
            Content::Parquet { file, counted } => {
                let open =
                    |kind| Parquet::open(file.try_clone().map_err(|error| error.to_string())?, kind, options);
                let (parquet, kind) = first_fit(kinds, open).map_err(refusal)?;
                (Body::Parquet { parquet: Box::new(parquet), next_group: AtomicUsize::new(0), counted }, kind)
            }
            Content::Text(reader) => {
                let mut chunks = Chunks::new(name.clone(), reader, is_live);
                loop {
                    chunks.grow_head()?;
                    let kinds = if kinds.len() > 1 && has_only_follow_events(chunks.head().text) {
                        &[Kind::Follows]
                    } else {
                        kinds
                    };
                    let recognised =
                        first_fit(kinds, |kind| Layout::recognise(chunks.head(), &name, kind, options));
                    match recognised.map_err(refusal)? {
                        (Some(layout), kind) => {
                            chunks.skip(layout.start());
                            break (
                                Body::Text { layout: Box::new(layout), chunks: Mutex::new(chunks) },
                                kind,
                            );
                        }
                        (None, _) if chunks.head().is_all => {
                            return Err(refusal("it has no header".to_owned()));
                        }
                        (None, _) => {}
                    }
                }
            }
        };
        Ok((Self { name, body }, kind))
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

    /// Parses chunks until none is left. After a failure other threads finish the chunks that they have,
    /// which are all that could hold an earlier one.
    pub fn drain(
        &self,
        file: u32,
        workspace: &mut Workspace,
        progress: &Progress,
        consumer: Consumer<'_>,
    ) -> Result<Tally, Failure> {
        let mut tally = Tally::default();
        let mut emit = |output: &mut Output| {
            if self.table().is_some_and(|table| table.mutual) {
                output.make_mutual();
            }
            output.tally.rows = output.rows() as u64;
            progress.check()?;
            consumer(output)?;
            tally += output.tally;
            Ok(())
        };
        let drained = match &self.body {
            Body::Text { layout, chunks } => {
                self.drain_text(layout, chunks, file, workspace, &mut emit).map_err(|error| {
                    lock(chunks).stop();
                    (workspace.chunk.number, error)
                })
            }
            Body::Parquet { parquet, next_group, counted } => {
                let groups = std::iter::repeat_with(|| next_group.fetch_add(1, Relaxed));
                groups.take_while(|&group| group < parquet.group_count()).try_for_each(|group| {
                    let bytes = if *counted { 0 } else { parquet.group_bytes(group) };
                    let drained = self.drain_group(parquet, group, file, &mut workspace.output, &mut emit);
                    drained.and_then(|()| progress.advance(bytes)).map_err(|error| {
                        next_group.store(parquet.group_count(), Relaxed);
                        (group as u64, error)
                    })
                })
            }
        };
        drained.map(|()| tally)
    }

    fn drain_text(
        &self,
        layout: &Layout,
        chunks: &Mutex<Chunks>,
        file: u32,
        workspace: &mut Workspace,
        consumer: Consumer<'_>,
    ) -> Result<()> {
        let Workspace { chunk, output } = workspace;
        while lock(chunks).next(chunk, |text| layout.cut(text))? {
            output.resume = None;
            for batch in chunk.number << 20.. {
                output.restart(Position { file, batch });
                layout
                    .parse(chunk.text(), output)
                    .map_err(|bad| self.bad_row("line", chunk.line_at(bad.offset), &bad))?;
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
        file: u32,
        output: &mut Output,
        consumer: Consumer<'_>,
    ) -> Result<()> {
        let refusal = |cause| Error::BadInput(format!("{}: {cause}", self.name));
        let mut group = parquet.group(index).map_err(refusal)?;
        let mut first_row = parquet.rows_before(index);
        while let rows @ 1.. = group.next_block().map_err(refusal)? {
            output.restart(Position { file, batch: first_row });
            let pushed = parquet.push_block(&group, rows, output);
            pushed.map_err(|bad| self.bad_row("row", first_row + bad.offset as u64 + 1, &bad))?;
            consumer(output)?;
            first_row += rows as u64;
        }
        Ok(())
    }

    fn bad_row(&self, unit: &str, number: u64, bad: &BadRow) -> Error {
        Error::BadInput(format!(
            "{}, {unit} {number}: {}. Mend the row, or pass --skip-bad-rows",
            self.name, bad.cause
        ))
    }
}

/// What `open` gives for the first kind that it accepts. If it accepts none, the refusal that says most.
fn first_fit<T>(
    kinds: &[Kind],
    mut open: impl FnMut(Kind) -> Result<T, Refusal>,
) -> Result<(T, Kind), String> {
    let mut refusals = Vec::new();
    for &kind in kinds {
        match open(kind) {
            Ok(opened) => return Ok((opened, kind)),
            Err(cause) => refusals.push(cause),
        }
    }
    let is_specific = |refusal: &&Refusal| matches!(refusal, Refusal::Other(_));
    Err(refusals.iter().find(is_specific).or(refusals.first()).map(Refusal::to_string).unwrap_or_default())
}
