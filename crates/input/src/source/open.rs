//! Opens a source, layer by layer, down to the text or Parquet files in it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, Write};
use std::path::PathBuf;

use bzip2::read::MultiBzDecoder;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use groundswell_core::{Error, IoContext, Progress, Result};
use lzma_rust2::XzReader;

use super::members::Members;
use super::stream::{Counted, ExpansionBudget, Limited, Reader, read_failure, read_some};
use super::{archive, xml_graph};
use crate::Options;

/// How many compressions and archives may lie around a file.
const MAX_LAYERS: usize = 4;
const MAX_XZ_MEMORY_KIB: u32 = 2 << 20;
/// The offset after a tar file's magic number.
const TAR_MAGIC_END: usize = 262;

/// A file or a stream to read once.
pub struct Source {
    name: String,
    origin: Origin,
}

enum Origin {
    Path(PathBuf),
    Stream(Reader),
}

/// A file that has been decompressed and taken out of any archives.
pub(crate) struct Opened {
    pub name: String,
    /// The compressions and archives that it was in, the outermost first.
    pub layers: Vec<&'static str>,
    pub content: Content,
}

pub(crate) enum Content {
    /// UTF-8, or bytes that are taken for it.
    Text(Reader),
    /// Parquet is read from its end, so it needs a real file. `counted` says that its bytes are already
    /// in the progress.
    Parquet { file: File, counted: bool },
}

impl Opened {
    /// Whether it is one sheet of a workbook, whose other sheets may hold something else.
    pub fn is_sheet(&self) -> bool {
        self.layers.last() == Some(&archive::WORKBOOK)
    }
}

impl Source {
    /// A file, a FIFO or a device. `name` is what messages show.
    pub fn file(name: String, path: PathBuf) -> Self {
        Self { name, origin: Origin::Path(path) }
    }

    /// A stream, such as standard input or an upload. `name` is what messages show.
    pub fn stream(name: String, reader: Box<dyn Read + Send>) -> Self {
        Self { name, origin: Origin::Stream(reader) }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Calls `each` with the file, or with each file of an archive in turn.
    pub(crate) fn for_each_file(
        self,
        options: &Options,
        progress: &Progress,
        each: &mut dyn FnMut(Opened) -> Result<()>,
    ) -> Result<()> {
        let (name, budget) = (self.name, ExpansionBudget::new());
        let mut opener = Opener { options, progress, budget: budget.clone(), each };
        let reader: Reader = match self.origin {
            Origin::Stream(reader) => reader,
            Origin::Path(path) => {
                let mut file = File::open(path).reading(&name)?;
                let magic = read_magic(&mut file).reading(&name)?;
                let layer = Layer::of(&magic);
                // These two are read from their end, so a file on disk needs no copy.
                if matches!(layer, Layer::Parquet | Layer::Zip) && file.metadata().reading(&name)?.is_file() {
                    return opener.open_file(name, Vec::new(), layer, file, false);
                }
                Box::new(Cursor::new(magic).chain(file))
            }
        };
        opener.open(name, Vec::new(), Box::new(Counted { reader, progress: progress.clone(), budget }))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
    Zip,
    Tar,
    Xml,
    Parquet,
    Unsupported(&'static str),
    Text,
}

impl Layer {
    fn of(magic: &[u8]) -> Self {
        let text = magic.strip_prefix("\u{feff}".as_bytes()).unwrap_or(magic).trim_ascii_start();
        match magic {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Self::Bzip2,
            [0xfd, b'7', b'z', b'X', ..] => Self::Xz,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [b'P', b'A', b'R', b'1', ..] => Self::Parquet,
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                Self::Unsupported("an .xls or encrypted workbook; save it as .xlsx or CSV")
            }
            [b'7', b'z', 0xbc, 0xaf, ..] | [b'R', b'a', b'r', b'!', ..] => {
                Self::Unsupported("a 7-Zip or RAR archive; unpack it")
            }
            _ if magic.get(257..TAR_MAGIC_END) == Some(b"ustar") && magic.contains(&0) => Self::Tar,
            _ if ["<?xml", "<graphml", "<gexf"].iter().any(|start| text.starts_with(start.as_bytes())) => {
                Self::Xml
            }
            _ => Self::Text,
        }
    }
}

/// The first bytes. It waits for no more than a line or an object, which may be all that a live stream has yet.
fn read_magic(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::new();
    let mut rest = BufReader::with_capacity(TAR_MAGIC_END, reader);
    let is_unsettled = |magic: &[u8]| {
        magic.len() < TAR_MAGIC_END
            && Layer::of(magic) == Layer::Text
            && (magic.contains(&0) || !magic.iter().any(|byte| b"\r\n{".contains(byte)))
    };
    while (magic.len() < 4 || is_unsettled(&magic))
        && let arrived @ [_, ..] = rest.fill_buf()?
    {
        let length = arrived.len();
        magic.extend_from_slice(arrived);
        rest.consume(length);
    }
    Ok(magic)
}

struct Opener<'a> {
    options: &'a Options,
    progress: &'a Progress,
    budget: ExpansionBudget,
    each: &'a mut dyn FnMut(Opened) -> Result<()>,
}

impl Opener<'_> {
    fn open(&mut self, name: String, mut layers: Vec<&'static str>, mut reader: Reader) -> Result<()> {
        let refusal = |cause: &str| Err(Error::BadInput(format!("{name}: it is {cause}")));
        if layers.len() > MAX_LAYERS {
            return refusal(&format!(
                "compressed or archived more times than the limit of {MAX_LAYERS}; unpack it"
            ));
        }
        let magic = read_magic(&mut reader).map_err(|error| read_failure(&name, &error))?;
        let layer = Layer::of(&magic);
        let whole = Cursor::new(magic).chain(reader);
        let (label, inner): (_, Reader) = match layer {
            Layer::Gzip => ("gzip", Box::new(MultiGzDecoder::new(whole))),
            Layer::Zstd => {
                let mut decoder = zstd::Decoder::new(whole).reading(&name)?;
                // Public dumps are often compressed with --long=31.
                decoder.window_log_max(31).reading(&name)?;
                ("zstd", Box::new(decoder))
            }
            Layer::Bzip2 => ("bzip2", Box::new(MultiBzDecoder::new(whole))),
            Layer::Xz => {
                ("xz", Box::new(XzReader::new_mem_limit(BufReader::new(whole), true, MAX_XZ_MEMORY_KIB)))
            }
            Layer::Tar => {
                return self.open_members(&name, &layers, archive::tar(whole, self.budget.clone()));
            }
            Layer::Xml => {
                return self.open_members(&name, &layers, xml_graph::edges(whole, self.budget.clone()));
            }
            Layer::Zip | Layer::Parquet => {
                let limited = Limited(whole, self.budget.clone());
                let file = spool(limited, &name, self.options, self.progress)?;
                return self.open_file(name, layers, layer, file, true);
            }
            Layer::Unsupported(what) => return refusal(what),
            Layer::Text => {
                let mut decoder = DecodeReaderBytesBuilder::new();
                decoder.encoding(self.options.encoding.map(|it| it.0)).bom_override(true);
                let text = decoder.utf8_passthru(true).strip_bom(true).build(whole);
                return (self.each)(Opened { name, layers, content: Content::Text(Box::new(text)) });
            }
        };
        // Text that is compressed just once, with gzip or zstd, may expand to any size.
        let is_limited = !layers.is_empty() || matches!(layer, Layer::Bzip2 | Layer::Xz);
        layers.push(label);
        self.open(
            name,
            layers,
            if is_limited { Box::new(Limited(inner, self.budget.clone())) } else { inner },
        )
    }

    fn open_file(
        &mut self,
        name: String,
        layers: Vec<&'static str>,
        layer: Layer,
        mut file: File,
        counted: bool,
    ) -> Result<()> {
        if layer == Layer::Parquet {
            return (self.each)(Opened { name, layers, content: Content::Parquet { file, counted } });
        }
        file.rewind().reading(&name)?;
        // A copy has been counted already.
        let (progress, budget) = if counted {
            (Progress::default(), ExpansionBudget::new())
        } else {
            (self.progress.clone(), self.budget.clone())
        };
        let members = archive::zip(Counted { reader: file, progress, budget }, self.budget.clone());
        self.open_members(&name, &layers, members)
    }

    fn open_members(&mut self, name: &str, layers: &[&'static str], members: Members) -> Result<()> {
        let mut count = 0;
        for member in members {
            let member = member.map_err(|error| read_failure(name, &error))?;
            let (name, layers) = (format!("{name}{}", member.name), [layers, &[member.layer]].concat());
            count += 1;
            if member.is_converted {
                (self.each)(Opened { name, layers, content: Content::Text(member.reader) })?;
            } else {
                self.open(name, layers, member.reader)?;
            }
        }
        if count == 0 { Err(Error::BadInput(format!("{name} holds no data files"))) } else { Ok(()) }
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
