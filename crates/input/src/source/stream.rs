//! Readers of bytes, and what their failures mean.

use std::io::{self, Read, Seek};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use groundswell_core::{Error, Progress, Result};

/// An archive may expand to this many times its size, and by `FREE_BYTES` more.
const MAX_EXPANSION: i64 = 200;
const FREE_BYTES: i64 = 256 << 20;

pub(crate) type Reader = Box<dyn Read + Send>;

/// Reads what has arrived, which is nothing only at the end.
pub(crate) fn read_some(reader: &mut impl Read, buffer: &mut [u8], name: &str) -> Result<usize> {
    loop {
        match reader.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result.map_err(|error| read_failure(name, &error)),
        }
    }
}

pub(super) fn read_failure(name: &str, error: &io::Error) -> Error {
    if let Some(wrapped) = Error::wrapped_in(error) {
        return wrapped;
    }
    Error::BadInput(match error.kind() {
        io::ErrorKind::UnexpectedEof => format!("{name} is truncated ({error}); fetch or compress it again"),
        _ => format!("cannot read {name}: {error}"),
    })
}

/// How many more bytes the archives of one source may expand to.
#[derive(Clone)]
pub(super) struct ExpansionBudget(Arc<AtomicI64>);

impl ExpansionBudget {
    pub fn new() -> Self {
        Self(Arc::new(AtomicI64::new(FREE_BYTES)))
    }

    pub fn spend(&self, bytes: usize) -> io::Result<()> {
        if self.0.fetch_sub(bytes as i64, Relaxed) >= 0 {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "it expands past the limit of {MAX_EXPANSION} times its size; unpack it first"
        )))
    }
}

/// Reports the bytes of a source as they are read, which adds to its budget.
pub(super) struct Counted<R> {
    pub reader: R,
    pub progress: Progress,
    pub budget: ExpansionBudget,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.budget.0.fetch_add(length as i64 * MAX_EXPANSION, Relaxed);
        // Cancellation is noticed between chunks, where it is not mistaken for a damaged file.
        self.progress.advance(length as u64).ok();
        Ok(length)
    }
}

impl<R: Seek> Seek for Counted<R> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}

/// Spends a budget on the bytes that pass through it.
pub(super) struct Limited<R>(pub R, pub ExpansionBudget);

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.spend(length).map(|()| length)
    }
}
