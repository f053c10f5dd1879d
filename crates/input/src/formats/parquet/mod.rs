//! Apache Parquet. Only the columns that are needed are read, and threads take a row group each.

mod bare;
mod column;
mod dictionary;
mod file;

use std::borrow::Cow;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::basic::{ConvertedType, Type};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};
use percent_encoding::percent_decode_str;

use crate::fields::{
    COLUMN_COUNT, Column, Columns, Field, Mapping, Node, Plan, Record, Refusal, Row, Syntax,
};
use crate::output::Output;
use crate::table::{Table, Types};
use crate::values::{Parsed, shown};
use crate::{Kind, Options};
use bare::HashtagLists;
use column::{Block, Decoder, time_scale};
use file::SharedFile;

const BLOCK_ROWS: u64 = 4_096;
/// The columns that take a whole number as it is.
const NUMERIC: Columns = {
    use Column::*;
    Columns::of(&[Follower, Followee, Time, User, Id, RepostOf, Mentions])
};

/// The current block of each column.
type Blocks<'a> = [&'a Block; COLUMN_COUNT];

pub(crate) struct Parquet {
    reader: SerializedFileReader<SharedFile>,
    /// The values of the Hive partition columns, whose fields follow the file's own.
    partitions: Vec<Vec<u8>>,
    pub table: Table,
}

/// A row group being read.
pub(crate) struct Group {
    cells: Cells,
    rows_left: u64,
    lists: HashtagLists,
}

/// The place, the decoder and the current block of each field that is read. A partition has no decoder.
struct Cells(Vec<(usize, Option<Decoder>, Block)>);

impl Parquet {
    pub fn open(file: File, name: &str, kind: Kind, options: &Options) -> Result<Self, Refusal> {
        let reader = guarded(|| SerializedFileReader::new(SharedFile::new(file)?))?;
        let schema = reader.metadata().file_metadata().schema_descr_ptr();
        let (mut fields, mut partitions) = (fields(&schema), Vec::new());
        for (key, value) in name.rsplit(['/', '\\']).skip(1).filter_map(|folder| folder.split_once('=')) {
            let partition = Field::named(key);
            if !fields.iter().any(|field| field.has_name_of(&partition)) {
                fields.push(partition);
                partitions
                    .push(percent_decode_str(&value.replace("__HIVE_DEFAULT_PARTITION__", "")).collect());
            }
        }
        let mapping = Mapping::new(kind, Syntax::Table, fields, options).or_edges();
        mapping.check(Columns::default(), options)?;
        let mut types = Types::default();
        for (place, node) in
            Plan::new(&mapping).cells.iter().filter(|(place, _)| *place < schema.num_columns())
        {
            check_type(&schema.column(*place), node.columns, &mapping.fields[*place])?;
            if time_scale(&schema.column(*place)).is_some() {
                types.times = types.times | node.columns;
            }
            if matches!(schema.column(*place).physical_type(), Type::INT32 | Type::INT64) {
                types.numbers = types.numbers | node.columns;
            }
        }
        let table =
            Table::new(mapping, types, options, |plan, column| sample(&reader, &partitions, plan, column))?;
        Ok(Self { reader, partitions, table })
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
        Group::new(&self.reader, index, &self.partitions, self.table.plan.cells.iter())
    }

    /// Pushes the `rows` rows of a group's current block. A bad row's offset is its index there.
    pub fn push_block(&self, group: &mut Group, rows: usize, output: &mut Output) {
        let (absent, mut record) = (Block::default(), Record::default());
        let (Group { cells, lists, .. }, table) = (group, &self.table);
        let blocks =
            table.plan.places.map(|places| places.map(|place| cells.block(place).unwrap_or(&absent)));
        if let Some(blocks) = blocks.as_ref().filter(|_| output.spellings.is_none())
            && (table.is_bare_follows() && bare::push_follows(blocks, rows, output).is_some()
                || table.is_bare_posts() && bare::push_posts(blocks, rows, table, lists, output).is_some())
        {
            return;
        }
        output.keep_posts(0);
        for row in 0..rows {
            if let Some(blocks) = &blocks
                && self.table.try_push(&BlockRow { blocks, row, columns: self.table.columns }, output)
            {
                continue;
            }
            let read = record.read_cells(&self.table.plan, |place| cells.cell(place, row));
            read.and_then(|()| self.table.push_cells(&record, output))
                .unwrap_or_else(|cause| output.reject(row, cause));
        }
    }
}

fn check_type(column: &ColumnDescriptor, read_as: Columns, field: &Field) -> Parsed<()> {
    let is_decimal = column.converted_type() == ConvertedType::DECIMAL;
    let is_integer = matches!(column.physical_type(), Type::INT32 | Type::INT64) && column.type_scale() == 0;
    let name = || shown(field.name().as_bytes());
    if column.physical_type() == Type::FIXED_LEN_BYTE_ARRAY || is_decimal && !is_integer {
        return Err(format!(
            "the column {} holds decimals or UUIDs; cast it to text or to an integer",
            name()
        ));
    }
    let is_single =
        [Column::Follower, Column::Followee, Column::Time, Column::User, Column::RepostOf, Column::Geography];
    if column.max_rep_level() > 0 && read_as.has_any(&is_single) {
        return Err(format!("the column {} holds lists; explode it to a row for each value", name()));
    }
    Ok(())
}

/// One column of the first group's rows. A damaged block ends them, and is reported when its rows are read.
fn sample(
    reader: &SerializedFileReader<SharedFile>,
    partitions: &[Vec<u8>],
    plan: Arc<Plan>,
    column: Column,
) -> impl Iterator<Item = Record<'static>> + use<> {
    let cells = plan.cells.iter().filter(|(_, node)| node.columns.has(column));
    let mut group =
        (reader.num_row_groups() > 0).then(|| Group::new(reader, 0, partitions, cells).ok()).flatten();
    let mut rows = 0..0;
    std::iter::from_fn(move || {
        let group = group.as_mut()?;
        if rows.is_empty() {
            rows = 0..group.next_block().ok()?;
        }
        let (row, mut record) = (rows.next()?, Record::default());
        record.read_cells(&plan, |place| group.cells.cell(place, row).into_owned().into()).ok();
        Some(record)
    })
}

impl Group {
    fn new<'a>(
        reader: &SerializedFileReader<SharedFile>,
        index: usize,
        partitions: &[Vec<u8>],
        read: impl Iterator<Item = &'a (usize, Node)>,
    ) -> Parsed<Self> {
        guarded(|| {
            let reader = reader.get_row_group(index)?;
            let mut cells = Vec::new();
            for (place, node) in read {
                cells.push(match place.checked_sub(reader.num_columns()) {
                    Some(partition) => {
                        (*place, None, Block::constant(&partitions[partition], BLOCK_ROWS as usize))
                    }
                    None => {
                        let decoder = Decoder::new(&*reader, *place, node.columns.is_within(NUMERIC))?;
                        (*place, Some(decoder), Block::default())
                    }
                });
            }
            let rows_left = reader.metadata().num_rows().try_into()?;
            Ok(Self { cells: Cells(cells), rows_left, lists: HashtagLists::default() })
        })
    }

    /// Decodes the next block, and tells how many rows it has: none at the group's end.
    pub fn next_block(&mut self) -> Parsed<usize> {
        let rows = self.rows_left.min(BLOCK_ROWS);
        self.rows_left -= rows;
        for (_, decoder, block) in &mut self.cells.0 {
            guarded(|| decoder.as_mut().map_or(Ok(()), |decoder| decoder.read(rows as usize, block)))?;
        }
        Ok(rows as usize)
    }
}

impl Cells {
    fn block(&self, place: usize) -> Option<&Block> {
        self.0.iter().find(|(own, ..)| *own == place).map(|(.., block)| block)
    }

    fn cell(&self, place: usize, row: usize) -> Cow<'_, [u8]> {
        let Some(block) = self.block(place) else { return Cow::default() };
        block.number(row).map_or(block.text(row).into(), |number| number.to_string().into_bytes().into())
    }
}

struct BlockRow<'a> {
    blocks: &'a Blocks<'a>,
    row: usize,
    columns: Columns,
}

impl Row for BlockRow<'_> {
    #[inline(always)]
    fn stated(&self) -> Columns {
        self.columns
    }

    #[inline(always)]
    fn text(&self, column: Column) -> &[u8] {
        self.blocks[column as usize].text(self.row)
    }

    #[inline(always)]
    fn number(&self, column: Column) -> Option<u64> {
        self.blocks[column as usize].number(self.row)
    }
}

/// The field of each leaf: `user.id` for a field of a struct, and the list's own name for its items.
fn fields(schema: &SchemaDescriptor) -> Vec<Field> {
    let name = |column: &ColumnDescriptor| {
        let is_wrapper = |part: &str| {
            column.max_rep_level() > 0
                && matches!(part, "list" | "bag" | "array" | "element" | "item" | "array_element")
        };
        let parts = column.path().parts().iter().enumerate();
        let parts: Vec<_> =
            parts.filter(|(depth, part)| *depth == 0 || !is_wrapper(part)).map(|(_, part)| &**part).collect();
        Field::named(&parts.join("."))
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
        "it is truncated, damaged or not compressed with Snappy, zstd, gzip or LZ4 ({cause}); write it again"
    ))
}
