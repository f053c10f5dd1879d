//! Formats text in parallel, and writes it in order.

use std::io::{self, ErrorKind, Write};

use groundswell_core::{Error, IoContext, Progress, Result, Unit};
use rayon::prelude::*;

/// Rows in a piece of text: few enough for a core's cache.
pub const PIECE_ROWS: u64 = 16_384;

/// One CSV file that is being written.
pub struct Output<'a> {
    out: &'a mut (dyn Write + Send),
    progress: &'a Progress,
    /// Pieces that are written while the next ones are made.
    ready: Vec<Vec<u8>>,
    spare: Vec<Vec<u8>>,
}

impl<'a> Output<'a> {
    pub fn begin(
        step: &'static str,
        header: &str,
        rows: u64,
        out: &'a mut (dyn Write + Send),
        progress: &'a Progress,
    ) -> Output<'a> {
        progress.begin(step, Unit::Items, Some(rows));
        Output { out, progress, ready: vec![format!("{header}\n").into_bytes()], spare: Vec::new() }
    }

    /// Adds pieces `0..pieces`. `make` appends a piece's text and returns how many rows that is.
    pub fn add(&mut self, pieces: u64, make: impl Fn(u64, &mut Vec<u8>) -> usize + Sync) -> Result<()> {
        let at_once = 8 * rayon::current_num_threads();
        for first in (0..pieces).step_by(at_once) {
            self.spare.resize_with(at_once.min((pieces - first) as usize), Vec::new);
            let make_all = || {
                let made = self.spare.par_iter_mut().enumerate().map(|(offset, text)| {
                    text.clear();
                    make(first + offset as u64, text)
                });
                made.sum::<usize>()
            };
            let (written, rows) = rayon::join(|| write_all(self.out, &self.ready), make_all);
            output_error(written)?;
            std::mem::swap(&mut self.ready, &mut self.spare);
            self.progress.advance(rows as u64)?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        output_error(write_all(self.out, &self.ready).and_then(|()| self.out.flush()))
    }
}

fn write_all(out: &mut (dyn Write + Send), pieces: &[Vec<u8>]) -> io::Result<()> {
    pieces.iter().try_for_each(|piece| out.write_all(piece))
}

fn output_error(written: io::Result<()>) -> Result<()> {
    match written {
        // Whoever reads the pipe has seen enough, as `head` does.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Error::Cancelled),
        other => other.at("the output"),
    }
}

pub fn push_number(number: u64, text: &mut Vec<u8>) {
    text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}
