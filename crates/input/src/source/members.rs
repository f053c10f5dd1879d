//! The files of a container, as streams.
//!
//! In the libraries a member borrows its container, and cannot be shared among threads. So each container is unpacked
//! on a thread of its own, which sends the bytes on through bounded channels and ends once nobody receives them.

use std::io::{self, BufWriter, Cursor, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{IntoIter, Receiver, SyncSender, sync_channel};

use super::stream::{ExpansionBudget, Reader};

const MAX_MEMBERS: usize = 100_000;
const PIECE_BYTES: usize = 64 << 10;

pub(super) type Members = IntoIter<io::Result<Member>>;

pub(super) struct Member {
    /// What follows the container's name in this file's.
    pub name: String,
    /// The container's format.
    pub layer: &'static str,
    /// Whether it is CSV that we made of another format.
    pub is_converted: bool,
    pub reader: Reader,
}

pub(super) struct Sender {
    members: SyncSender<io::Result<Member>>,
    budget: ExpansionBudget,
    count: usize,
}

/// Runs `unpack` on a new thread, and gives what it sends.
pub(super) fn members(
    budget: ExpansionBudget,
    unpack: impl FnOnce(&mut Sender) -> io::Result<()> + Send + 'static,
) -> Members {
    let (members, receiver) = sync_channel(0);
    std::thread::spawn(move || {
        let mut sender = Sender { members, budget, count: 0 };
        if let Err(error) = catch_panic(|| unpack(&mut sender)) {
            sender.members.send(Err(error)).ok();
        }
    });
    receiver.into_iter()
}

/// A library that panics on a damaged file must not look like that file's end.
fn catch_panic(work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(io::Error::other("it is damaged")))
}

impl Sender {
    /// Sends a file as `write` produces it.
    pub fn file(
        &mut self,
        name: String,
        layer: &'static str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        self.send(name, layer, false, write)
    }

    /// Sends a table as CSV.
    pub fn table(
        &mut self,
        name: String,
        layer: &'static str,
        write: impl FnOnce(&mut csv::Writer<&mut dyn Write>) -> io::Result<()>,
    ) -> io::Result<()> {
        self.send(name, layer, true, |bytes| {
            let mut table = csv::WriterBuilder::new().flexible(true).from_writer(bytes);
            write(&mut table).and_then(|()| table.flush())
        })
    }

    fn send(
        &mut self,
        name: String,
        layer: &'static str,
        is_converted: bool,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        self.count += 1;
        if self.count > MAX_MEMBERS {
            return Err(io::Error::other(format!(
                "it has more files than the limit of {MAX_MEMBERS}; unpack it"
            )));
        }
        let (pieces, receiver) = sync_channel(4);
        let reader = Box::new(PieceReader { pieces: receiver, current: Cursor::default() });
        self.members
            .send(Ok(Member { name, layer, is_converted, reader }))
            .or(Err(io::ErrorKind::BrokenPipe))?;
        let mut writer =
            BufWriter::with_capacity(PIECE_BYTES, PieceWriter(pieces.clone(), self.budget.clone()));
        if let Err(error) = catch_panic(|| write(&mut writer).and_then(|()| writer.flush())) {
            // The reader of a file that is passed over is gone, and the next file may still be wanted.
            pieces.send(Err(error)).ok();
        }
        Ok(())
    }
}

struct PieceWriter(SyncSender<io::Result<Vec<u8>>>, ExpansionBudget);

impl Write for PieceWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.spend(bytes.len())?;
        self.0.send(Ok(bytes.to_vec())).or(Err(io::ErrorKind::BrokenPipe))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct PieceReader {
    pieces: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl Read for PieceReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64
            && let Ok(piece) = self.pieces.recv()
        {
            self.current = Cursor::new(piece?);
        }
        self.current.read(buffer)
    }
}
