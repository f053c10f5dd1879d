//! Where bytes come from, and how they are decompressed, taken out of archives and decoded into UTF-8.

mod archive;
mod folder;
mod members;
mod open;
mod stream;
mod workbook;
mod xml_graph;

pub use folder::{files_under, permitted_files_under};
pub use open::Source;
pub(crate) use open::{Content, Opened};
pub(crate) use stream::{Reader, read_some};
