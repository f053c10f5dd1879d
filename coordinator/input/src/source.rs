//! Where bytes come from, and how they are unpacked into UTF-8.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use groundswell_core::{IoContext, Progress, Result};

pub(crate) type Reader = Box<dyn Read + Send>;

/// A file or a stream to read once.
pub struct Source {
    name: String,
    origin: Origin,
}

enum Origin {
    Path(PathBuf),
    Stream(Reader),
}

/// A source, unpacked.
pub(crate) struct Opened {
    pub name: String,
    pub compression: Option<&'static str>,
    pub reader: Reader,
}

impl Source {
    /// A file, a FIFO or a device. `name` is what messages show.
    pub fn file(name: String, path: PathBuf) -> Self {
        Self { name, origin: Origin::Path(path) }
    }

    /// Bytes that are already flowing. `name` is what messages show.
    pub fn stream(name: String, reader: Box<dyn Read + Send>) -> Self {
        Self { name, origin: Origin::Stream(reader) }
    }

    pub(crate) fn open(self, progress: &Progress) -> Result<Opened> {
        let name = self.name;
        let reader = match self.origin {
            Origin::Path(path) => Box::new(File::open(path).reading(&name)?),
            Origin::Stream(reader) => reader,
        };
        let counted = Box::new(Counted { reader, progress: progress.clone() });
        let (compression, unpacked) = unpack(counted).reading(&name)?;
        let reader = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked);
        Ok(Opened { name, compression, reader: Box::new(reader) })
    }
}

fn unpack(mut reader: Reader) -> io::Result<(Option<&'static str>, Reader)> {
    let mut magic = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(reader);
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => (Some("gzip"), Box::new(MultiGzDecoder::new(whole))),
        [0x28, 0xb5, 0x2f, 0xfd] => (Some("zstd"), Box::new(zstd::Decoder::new(whole)?)),
        _ => (None, Box::new(whole)),
    })
}

/// Reports the bytes that pass through it.
struct Counted {
    reader: Reader,
    progress: Progress,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        // Cancellation is noticed between chunks, where it is not mistaken for a damaged file.
        self.progress.advance(length as u64).ok();
        Ok(length)
    }
}

/// A file itself, or a folder's files at any depth in sorted order, without hidden files and markers
/// such as `_SUCCESS`.
pub fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
    if !fs::metadata(path).reading(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut entries = fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>).reading(path)?;
    entries.retain(|entry| !matches!(entry.file_name().as_encoded_bytes(), [b'.' | b'_', ..]));
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        files.extend(files_under(&entry.path())?);
    }
    Ok(files)
}
