//! Drives the reading: threads take turns to cut a chunk, and parse it on their own.

use std::sync::{Mutex, PoisonError};

use groundswell_core::{Error, Progress, Result};
use rayon::prelude::*;

use crate::chunks::{Chunk, Chunks, count_lines};
use crate::columns::Mapping;
use crate::formats::delimited;
use crate::rows::Batch;
use crate::{FollowBatch, Options, Position, PostBatch, Source, Tally, UserBatch};

/// Reads follows. `sink` is called from many threads, in any order.
pub fn read_follows(
    sources: Vec<Source>,
    options: &Options,
    progress: &Progress,
    sink: &(dyn Fn(&FollowBatch) -> Result<()> + Sync),
) -> Result<Tally> {
    read(sources, options, progress, sink)
}

/// Reads posts. `sink` is called from many threads, in any order.
pub fn read_posts(
    sources: Vec<Source>,
    options: &Options,
    progress: &Progress,
    sink: &(dyn Fn(&PostBatch) -> Result<()> + Sync),
) -> Result<Tally> {
    read(sources, options, progress, sink)
}

/// Reads users. `sink` is called from many threads, in any order.
pub fn read_users(
    sources: Vec<Source>,
    options: &Options,
    progress: &Progress,
    sink: &(dyn Fn(&UserBatch) -> Result<()> + Sync),
) -> Result<Tally> {
    read(sources, options, progress, sink)
}

/// Reads an endless stream of posts in order, handing each batch over as soon as its lines have arrived.
pub fn follow_posts(
    source: Source,
    options: &Options,
    progress: &Progress,
    sink: &mut dyn FnMut(&PostBatch) -> Result<()>,
) -> Result<Tally> {
    let file = File::open::<PostBatch>(0, source, options, progress, true)?;
    file.drain(options, progress, sink).map_err(|(_, error)| error)
}

fn read<B: Batch>(
    sources: Vec<Source>,
    options: &Options,
    progress: &Progress,
    sink: &(dyn Fn(&B) -> Result<()> + Sync),
) -> Result<Tally> {
    let mut tally = Tally::default();
    for (index, source) in (0..).zip(sources) {
        let file = File::open::<B>(index, source, options, progress, false)?;
        let threads = (0..rayon::current_num_threads()).into_par_iter();
        let mut outcomes: Vec<_> =
            threads.map(|_| file.drain(options, progress, &mut |batch| sink(batch))).collect();
        outcomes.sort_by_key(|outcome| outcome.as_ref().err().map(|(chunk, _)| *chunk));
        for outcome in outcomes {
            tally += outcome.map_err(|(_, error)| error)?;
        }
    }
    Ok(tally)
}

struct File {
    index: u32,
    name: String,
    mapping: Mapping,
    width: usize,
    chunks: Mutex<Chunks>,
}

impl File {
    fn open<B: Batch>(
        index: u32,
        source: Source,
        options: &Options,
        progress: &Progress,
        eager: bool,
    ) -> Result<Self> {
        let opened = source.open(progress)?;
        let name = opened.name;
        let mut chunks = Chunks::new(name.clone(), opened.reader, eager);
        let (names, length) = delimited::header(chunks.head()?);
        chunks.skip(length);
        let mapping = Mapping::new(B::KIND, &names, options)
            .map_err(|cause| Error::BadInput(format!("{name}: {cause}")))?;
        Ok(Self { index, name, mapping, width: names.len(), chunks: Mutex::new(chunks) })
    }

    fn drain<B: Batch>(
        &self,
        options: &Options,
        progress: &Progress,
        sink: &mut dyn FnMut(&B) -> Result<()>,
    ) -> Result<Tally, (u64, Error)> {
        let (mut chunk, mut batch, mut tally) = (Chunk::default(), B::default(), Tally::default());
        let chunks = || self.chunks.lock().unwrap_or_else(PoisonError::into_inner);
        while chunks().next(&mut chunk, delimited::cut).map_err(|error| (u64::MAX, error))? {
            batch.restart(Position { file: self.index, batch: chunk.number });
            let parsed = self.parse(&chunk, &mut batch, options, &mut tally);
            parsed
                .and_then(|()| progress.check())
                .and_then(|()| sink(&batch))
                .map_err(|error| (chunk.number, error))?;
            tally.rows += batch.rows() as u64;
        }
        Ok(tally)
    }

    fn parse<B: Batch>(
        &self,
        chunk: &Chunk,
        batch: &mut B,
        options: &Options,
        tally: &mut Tally,
    ) -> Result<()> {
        let (text, mut cells, mut next) = (chunk.text(), Vec::new(), 0);
        while next < text.len() {
            let start = next;
            next += delimited::split(&text[start..], &mut cells);
            if cells.iter().all(|cell| cell.is_empty()) {
                continue;
            }
            let pushed = if cells.len() == self.width {
                batch.push(|column| self.mapping.places[column as usize].map_or(&[], |place| &cells[place]))
            } else {
                Err(format!("the row has {} cells and the header {}", cells.len(), self.width))
            };
            match pushed {
                Ok(()) => {}
                Err(_) if options.skip_bad_rows => tally.bad_rows += 1,
                Err(cause) => {
                    let line = chunk.lines_before + count_lines(&text[..start]) + 1;
                    return Err(Error::BadInput(format!(
                        "{}, line {line}: {cause}. Mend the row, or pass --skip-bad-rows",
                        self.name
                    )));
                }
            }
        }
        Ok(())
    }
}
