//! Where bytes come from, and how they are decompressed into UTF-8.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use groundswell_core::{Error, IoContext, Progress, Result};

use crate::Options;

const PARQUET_MAGIC: &[u8] = b"PAR1";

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
    pub content: Content,
}

pub(crate) enum Content {
    /// UTF-8, or bytes that are taken for it.
    Text(Reader),
    /// Parquet is read from its end, so it needs a real file. `counted` says that its bytes are already
    /// in the progress.
    Parquet { file: File, counted: bool },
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

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn open(self, options: &Options, progress: &Progress) -> Result<Opened> {
        let name = self.name;
        let (magic, rest): (_, Reader) = match self.origin {
            Origin::Stream(mut reader) => (read_magic(&mut reader).reading(&name)?, reader),
            Origin::Path(path) => {
                let mut file = File::open(path).reading(&name)?;
                let magic = read_magic(&mut file).reading(&name)?;
                if magic == PARQUET_MAGIC && file.metadata().reading(&name)?.is_file() {
                    return Ok(Opened {
                        name,
                        compression: None,
                        content: Content::Parquet { file, counted: false },
                    });
                }
                (magic, Box::new(file))
            }
        };
        let packed =
            Counted { reader: Box::new(Cursor::new(magic.clone()).chain(rest)), progress: progress.clone() };
        let (compression, mut unpacked) = unpack(&magic, packed).reading(&name)?;
        let magic = read_magic(&mut unpacked).map_err(|error| read_failure(&name, &error))?;
        let whole = Cursor::new(magic.clone()).chain(unpacked);
        let content = if magic == PARQUET_MAGIC {
            Content::Parquet { file: spool(whole, &name, options, progress)?, counted: true }
        } else {
            Content::Text(Box::new(
                DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(whole),
            ))
        };
        Ok(Opened { name, compression, content })
    }
}

fn read_magic(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::new();
    reader.take(4).read_to_end(&mut magic)?;
    Ok(magic)
}

fn unpack(magic: &[u8], packed: Counted) -> io::Result<(Option<&'static str>, Reader)> {
    let refusal = |what| Err(io::Error::other(format!("it is {what}")));
    match magic {
        [0x1f, 0x8b, ..] => Ok((Some("gzip"), Box::new(MultiGzDecoder::new(packed)))),
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            let mut decoder = zstd::Decoder::new(packed)?;
            // Public dumps are often compressed with --long=31.
            decoder.window_log_max(31)?;
            Ok((Some("zstd"), Box::new(decoder)))
        }
        b"PK\x03\x04" | b"\xd0\xcf\x11\xe0" => {
            refusal("a zip archive or a workbook; unpack it, or save it as CSV")
        }
        [b'B', b'Z', b'h', b'1'..=b'9'] | b"\xfd7zX" | b"7z\xbc\xaf" => {
            refusal("packed with bzip2, xz or 7-Zip; unpack it into a pipe, or pack it with gzip or zstd")
        }
        _ => Ok((None, Box::new(packed))),
    }
}

/// Copies a stream to a temporary file.
fn spool(mut reader: impl Read, name: &str, options: &Options, progress: &Progress) -> Result<File> {
    let mut file = options.scratch_file()?;
    let mut buffer = vec![0; 1 << 16];
    while let length @ 1.. = read_some(&mut reader, &mut buffer, name)? {
        file.write_all(&buffer[..length]).at(options.scratch_folder())?;
        progress.check()?;
    }
    Ok(file)
}

/// Reads what has arrived, which is nothing only at the end.
pub(crate) fn read_some(reader: &mut impl Read, buffer: &mut [u8], name: &str) -> Result<usize> {
    loop {
        match reader.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result.map_err(|error| read_failure(name, &error)),
        }
    }
}

fn read_failure(name: &str, error: &io::Error) -> Error {
    if let Some(wrapped) = Error::wrapped_in(error) {
        return wrapped;
    }
    Error::BadInput(match error.kind() {
        io::ErrorKind::UnexpectedEof => format!("{name} is truncated ({error}); fetch or pack it again"),
        _ => format!("cannot read {name}: {error}"),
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
    permitted_files_under(path, &|_| Ok(()))
}

/// The same, asking `permit` about each file and folder before looking at it.
pub fn permitted_files_under(path: &Path, permit: &dyn Fn(&Path) -> Result<()>) -> Result<Vec<PathBuf>> {
    permit(path)?;
    if !fs::metadata(path).reading(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut entries = fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>).reading(path)?;
    entries.retain(|entry| {
        let name = entry.file_name();
        !matches!(name.as_encoded_bytes(), [b'.' | b'_', ..] | b"Thumbs.db" | b"desktop.ini")
    });
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        files.extend(permitted_files_under(&entry.path(), permit)?);
    }
    Ok(files)
}
