//! A row group that is being read, a block of rows at a time.

use std::borrow::Cow;

use parquet::file::reader::{FileReader, SerializedFileReader};

use super::basic::HashtagLists;
use super::block::Block;
use super::catch_panic;
use super::decoder::Decoder;
use super::file::SharedFile;
use crate::fields::{Column, PlannedCell};
use crate::values::Parsed;

const BLOCK_ROWS: usize = 4_096;

pub(crate) struct Group {
    pub(super) cells: Cells,
    pub(super) hashtag_lists: HashtagLists,
    rows_left: usize,
}

/// The current block of each field that is read.
pub(super) struct Cells(Vec<OpenField>);

struct OpenField {
    index: usize,
    /// A Hive partition has none, since its block never changes.
    decoder: Option<Decoder>,
    block: Block,
    /// Whether it is a list from which a path takes one item, as `coordinates.0` does.
    is_indexed: bool,
}

impl Group {
    pub(super) fn new(
        file: &SerializedFileReader<SharedFile>,
        index: usize,
        partitions: &[Vec<u8>],
        cells: &[&PlannedCell],
    ) -> Parsed<Self> {
        catch_panic(|| {
            let group = file.get_row_group(index)?;
            let mut fields = Vec::new();
            for cell in cells {
                let (decoder, block) = match cell.index.checked_sub(group.num_columns()) {
                    Some(partition) => (None, Block::constant(&partitions[partition], BLOCK_ROWS)),
                    None => (Some(Decoder::new(&*group, cell)?), Block::default()),
                };
                let is_indexed = cell.node.has_indices && decoder.as_ref().is_some_and(Decoder::has_lists);
                fields.push(OpenField { index: cell.index, decoder, block, is_indexed });
            }
            let rows_left = group.metadata().num_rows().try_into()?;
            Ok(Self { cells: Cells(fields), hashtag_lists: HashtagLists::default(), rows_left })
        })
    }

    /// Decodes the next block, and returns its number of rows, which is zero at the group's end.
    pub fn next_block(&mut self) -> Parsed<usize> {
        let rows = self.rows_left.min(BLOCK_ROWS);
        self.rows_left -= rows;
        for field in &mut self.cells.0 {
            if let Some(decoder) = &mut field.decoder {
                catch_panic(|| decoder.read(rows, &mut field.block))?;
            }
        }
        Ok(rows)
    }
}

impl Cells {
    fn field(&self, index: usize) -> Option<&OpenField> {
        self.0.iter().find(|field| field.index == index)
    }

    /// The block of each column, given the index of each column's field.
    pub fn blocks(&self, indices: &[(Column, usize)]) -> Vec<(Column, &Block)> {
        indices.iter().filter_map(|&(column, index)| Some((column, &self.field(index)?.block))).collect()
    }

    /// A field's value in one row of the block, as delimited text would hold it.
    pub fn text(&self, index: usize, row: usize) -> Cow<'_, [u8]> {
        let Some(OpenField { block, is_indexed, .. }) = self.field(index) else { return Cow::default() };
        match block.number(row) {
            Some(number) => number.to_string().into_bytes().into(),
            None if *is_indexed && !block.text(row).is_empty() => {
                let items = String::from_utf8_lossy(block.text(row));
                format!("{:?}", Vec::from_iter(items.split(' '))).into_bytes().into()
            }
            None => block.text(row).into(),
        }
    }
}
