//! Apache Parquet. Only the columns that are needed are read, and threads take a row group each.

mod column;
mod dictionary;
mod file;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use groundswell_core::Key;
use parquet::basic::{ConvertedType, Type};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};

use crate::columns::{COLUMN_COUNT, Column, Mapping, Refusal};
use crate::output::{BadRow, Output};
use crate::table::{Row, Table};
use crate::values::{Parsed, shown};
use crate::{Kind, Options, TimeUnit};
use column::{Block, Decoder, time_scale};
use file::SharedFile;

const BLOCK_ROWS: u64 = 4_096;

pub(crate) struct Parquet {
    reader: SerializedFileReader<SharedFile>,
    pub table: Table,
}

/// A row group being read.
pub(crate) struct Group {
    decoders: Vec<(Column, Decoder)>,
    blocks: [Block; COLUMN_COUNT],
    rows_left: u64,
}

impl Parquet {
    pub fn open(file: File, kind: Kind, options: &Options) -> Result<Self, Refusal> {
        let reader = guarded(|| SerializedFileReader::new(SharedFile::new(file)?))?;
        let schema = reader.metadata().file_metadata().schema_descr_ptr();
        let table = Table::new(Mapping::new(kind, names(&schema), options), options)?;
        for place in table.mapping.places.into_iter().flatten() {
            let column = schema.column(place);
            let is_decimal = column.converted_type() == ConvertedType::DECIMAL;
            let is_integer =
                matches!(column.physical_type(), Type::INT32 | Type::INT64) && column.type_scale() == 0;
            if column.physical_type() == Type::FIXED_LEN_BYTE_ARRAY || is_decimal && !is_integer {
                let name = shown(table.mapping.names[place].as_bytes());
                return Err(format!(
                    "the column {name} holds decimals or UUIDs; cast it to text or to an integer"
                )
                .into());
            }
            if column.max_rep_level() > 0
                && !matches!(table.mapping.column_at(place), Some(Column::Hashtags | Column::Mentions))
            {
                let name = shown(table.mapping.names[place].as_bytes());
                return Err(
                    format!("the column {name} holds lists; explode it to a row for each value").into()
                );
            }
        }
        let mut parquet = Self { reader, table };
        match parquet.table.mapping.places[Column::Time as usize] {
            Some(place) if time_scale(&schema.column(place)).is_some() => {
                parquet.table.times.unit = Some(TimeUnit::Microseconds)
            }
            Some(_) if parquet.group_count() > 0 => parquet.learn_times()?,
            _ => {}
        }
        Ok(parquet)
    }

    fn learn_times(&mut self) -> Parsed<()> {
        let mut group = self.group(0)?;
        group.decoders.retain(|(column, _)| *column == Column::Time);
        // A damaged block ends the sample here, and is reported when its rows are read.
        let blocks = std::iter::from_fn(|| {
            let rows = group.next_block().ok().filter(|&rows| rows > 0)?;
            let block = &group.blocks[Column::Time as usize];
            let spelt = |row| {
                block
                    .number(row)
                    .map_or_else(|| block.text(row).to_vec(), |time| time.to_string().into_bytes())
            };
            Some((0..rows).map(spelt).collect::<Vec<_>>())
        });
        self.table.learn_times(&mut blocks.flatten())
    }

    pub fn group_count(&self) -> usize {
        self.reader.num_row_groups()
    }

    /// How many bytes of the file a row group takes.
    pub fn group_bytes(&self, index: usize) -> u64 {
        let columns = self.reader.metadata().row_group(index).columns().iter();
        columns.fold(0, |bytes, column| bytes.saturating_add_signed(column.compressed_size()))
    }

    pub fn rows_before(&self, group: usize) -> u64 {
        let groups = self.reader.metadata().row_groups()[..group].iter();
        groups.fold(0, |rows, group| rows.saturating_add_signed(group.num_rows()))
    }

    pub fn group(&self, index: usize) -> Parsed<Group> {
        guarded(|| {
            let reader = self.reader.get_row_group(index)?;
            let mut decoders = Vec::new();
            for &(column, _) in self.table.mapping.kind.columns() {
                let Some(place) = self.table.mapping.places[column as usize] else { continue };
                use Column::{Followee, Follower, Id, Mentions, RepostOf, Time, User};
                let takes_numbers =
                    matches!(column, Follower | Followee | Time | User | Id | RepostOf | Mentions);
                decoders.push((column, Decoder::new(&*reader, place, takes_numbers)?));
            }
            Ok(Group {
                decoders,
                blocks: Default::default(),
                rows_left: reader.metadata().num_rows().try_into()?,
            })
        })
    }

    /// Pushes the `rows` rows of a group's current block. A bad row's offset is its index there.
    pub fn push_block(&self, group: &Group, rows: usize, output: &mut Output) -> Result<(), BadRow> {
        let ends = [Column::Follower, Column::Followee].map(|column| &group.blocks[column as usize]);
        if self.table.is_bare_follows()
            && ends.iter().all(|block| block.numbers.len() == rows && block.nulls.is_empty())
        {
            let [followers, followees] =
                ends.map(|block| block.numbers.iter().map(|&id| Key::number(id as u64)));
            output.follows.followers.extend(followers);
            output.follows.followees.extend(followees);
            return Ok(());
        }
        for row in 0..rows {
            self.table
                .push(&BlockRow { blocks: &group.blocks, row }, output)
                .or_else(|cause| output.reject(row, cause))?;
        }
        Ok(())
    }
}

impl Group {
    /// Decodes the next block, and tells how many rows it has: none at the group's end.
    pub fn next_block(&mut self) -> Parsed<usize> {
        let rows = self.rows_left.min(BLOCK_ROWS);
        self.rows_left -= rows;
        for (column, decoder) in &mut self.decoders {
            guarded(|| decoder.read(rows as usize, &mut self.blocks[*column as usize]))?;
        }
        Ok(rows as usize)
    }
}

struct BlockRow<'a> {
    blocks: &'a [Block; COLUMN_COUNT],
    row: usize,
}

impl Row for BlockRow<'_> {
    #[inline(always)]
    fn text(&self, column: Column) -> &[u8] {
        self.blocks[column as usize].text(self.row)
    }

    #[inline(always)]
    fn number(&self, column: Column) -> Option<u64> {
        self.blocks[column as usize].number(self.row)
    }
}

/// The name of each leaf: `user.id` for a field of a struct, and the list's own name for its items.
fn names(schema: &SchemaDescriptor) -> Vec<String> {
    let name = |column: &ColumnDescriptor| {
        let is_wrapper = |part: &str| {
            column.max_rep_level() > 0
                && matches!(part, "list" | "bag" | "array" | "element" | "item" | "array_element")
        };
        let parts = column.path().parts().iter().enumerate();
        let parts: Vec<_> =
            parts.filter(|(depth, part)| *depth == 0 || !is_wrapper(part)).map(|(_, part)| &**part).collect();
        parts.join(".")
    };
    schema.columns().iter().map(|column| name(column)).collect()
}

/// Runs the library, which panics on some damaged pages.
fn guarded<T>(work: impl FnOnce() -> parquet::errors::Result<T>) -> Parsed<T> {
    let cause = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "a page cannot be decoded".to_owned(),
    };
    Err(format!(
        "it is truncated, damaged or not packed with Snappy, zstd, gzip or LZ4 ({cause}); write it again"
    ))
}
