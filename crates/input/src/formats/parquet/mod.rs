//! Apache Parquet. Only the columns that are needed are read, and threads take a row group each.

mod basic;
mod block;
mod decoder;
mod dictionary;
mod file;
mod group;
mod levels;
mod schema;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::fields::{CellRow, Column, Columns, Mapping, Plan, Record, Refusal, Syntax};
use crate::output::Output;
use crate::table::{Records, Table};
use crate::values::Parsed;
use crate::{Kind, Options};
use file::SharedFile;
use group::Group;

pub(crate) struct Parquet {
    reader: SerializedFileReader<SharedFile>,
    /// The values of the Hive partition columns, whose fields follow the file's own.
    partitions: Vec<Vec<u8>>,
    pub table: Table,
}

impl Parquet {
    pub fn open(file: &File, name: &str, kind: Kind, options: &Options) -> Result<Self, Refusal> {
        let reader = catch_panic(|| SerializedFileReader::new(SharedFile::new(file.try_clone()?)?))?;
        let schema = reader.metadata().file_metadata().schema_descr();
        let mut fields = schema::fields(schema);
        let partitions = schema::add_partitions(name, &mut fields);
        let mapping = Mapping::new(kind, Syntax::Parquet, fields, options).or_edges();
        mapping.check(Columns::default(), options)?;
        let types = schema::column_types(schema, &mapping)?;
        let table =
            Table::new(mapping, types, options, &|plan, column| sample(&reader, &partitions, plan, column))?;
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
        Group::new(&self.reader, index, &self.partitions, &Vec::from_iter(&self.table.plan.cells))
    }

    /// Pushes the `rows` rows of a group's current block. A bad row's offset is its index in the block.
    pub fn push_block(&self, group: &mut Group, rows: usize, output: &mut Output) {
        let (Group { cells, hashtag_lists, .. }, table) = (group, &self.table);
        let blocks = table.plan.whole_cells.as_ref().map(|whole| cells.blocks(whole));
        if let Some(blocks) = &blocks
            && basic::push_block(blocks, rows, table, hashtag_lists, output).is_some()
        {
            return;
        }
        output.keep_posts(0);
        let (mut cell_row, mut record) = (CellRow::new(table.columns), Record::default());
        for row in 0..rows {
            if let Some(blocks) = &blocks {
                for &(column, block) in blocks {
                    cell_row.set_text(column, block.text(row));
                    cell_row.set_number(column, block.number(row));
                }
                if table.try_push(&cell_row, output) {
                    continue;
                }
            }
            let read = record.read_cells(&table.plan, &|index| cells.text(index, row));
            if let Err(cause) = read.and_then(|()| table.push_cells(&record, output)) {
                output.reject(row, cause);
            }
        }
    }
}

/// One column of the first group's rows. A damaged block ends them, and is reported when its rows are read.
fn sample(
    reader: &SerializedFileReader<SharedFile>,
    partitions: &[Vec<u8>],
    plan: Arc<Plan>,
    column: Column,
) -> Records<'static> {
    let cells = Vec::from_iter(plan.cells.iter().filter(|cell| cell.node.columns.has(column)));
    let mut group =
        if reader.num_row_groups() > 0 { Group::new(reader, 0, partitions, &cells).ok() } else { None };
    let mut rows = 0..0;
    Box::new(std::iter::from_fn(move || {
        let group = group.as_mut()?;
        if rows.is_empty() {
            rows = 0..group.next_block().ok()?;
        }
        let (row, mut record) = (rows.next()?, Record::default());
        record.read_cells(&plan, &|index| group.cells.text(index, row).into_owned().into()).ok();
        Some(record)
    }))
}

/// Runs the library, which panics on some damaged pages.
fn catch_panic<T>(work: impl FnOnce() -> parquet::errors::Result<T>) -> Parsed<T> {
    let cause = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "a page cannot be decoded".to_owned(),
    };
    Err(format!(
        "it is truncated, damaged or not compressed with Snappy, zstd, gzip or LZ4 ({cause}); write it again"
    ))
}
