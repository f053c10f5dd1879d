//! Puts a column's values into their rows.
//!
//! Parquet stores only the values that are present, and two levels for each entry. The definition level tells whether
//! the entry is null, and the repetition level is zero where a row starts and higher where a list goes on.

use std::io;

use groundswell_core::Texts;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArrayType, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::ColumnDescPtr;

use super::block::Block;
use crate::values::is_missing;

/// The levels of the rows that were read last.
pub(super) struct Levels {
    pub column: ColumnDescPtr,
    rows: usize,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    condition: Option<Box<Condition>>,
}

/// Keeps the objects of a list in which another field has one of some values, as `[type=retweeted]` asks.
struct Condition {
    reader: ColumnReaderImpl<ByteArrayType>,
    levels: Levels,
    wanted: Vec<String>,
}

impl Levels {
    pub fn new(group: &dyn RowGroupReader, index: usize) -> Self {
        let column = group.metadata().schema_descr().column(index);
        Self { column, rows: 0, definitions: Vec::new(), repetitions: Vec::new(), condition: None }
    }

    /// Leaves out the values of objects in which the field at `index` is not among `wanted`.
    pub fn set_condition(
        &mut self,
        group: &dyn RowGroupReader,
        index: usize,
        wanted: &[String],
    ) -> Result<()> {
        let levels = Self::new(group, index);
        let ColumnReader::ByteArrayColumnReader(reader) = group.get_column_reader(index)? else {
            return Err(ParquetError::General(format!("the column {} is not text", levels.column.path())));
        };
        self.condition = Some(Box::new(Condition { reader, levels, wanted: wanted.to_vec() }));
        Ok(())
    }

    /// Whether each row is one value or null, so that [`Self::spread`] can be used.
    pub fn is_scalar(&self) -> bool {
        self.column.max_rep_level() == 0 && self.condition.is_none()
    }

    /// Reads the levels of the next rows, and returns the values that are present.
    pub fn read<T: DataType>(&mut self, reader: &mut ColumnReaderImpl<T>, rows: usize) -> Result<Vec<T::T>> {
        let mut values = Vec::with_capacity(rows);
        self.rows = rows;
        self.definitions.clear();
        self.repetitions.clear();
        let (read, ..) = reader.read_records(
            rows,
            Some(&mut self.definitions),
            Some(&mut self.repetitions),
            &mut values,
        )?;
        if read == rows { Ok(values) } else { Err(ParquetError::EOF("a column has too few rows".to_owned())) }
    }

    /// Moves the values of a scalar column to their rows, and puts `null` in the other rows.
    pub fn spread<T: Copy>(&self, values: &mut Vec<T>, nulls: &mut Vec<bool>, null: T) {
        let (mut left, present) = (values.len(), self.column.max_def_level());
        if left == self.rows {
            return;
        }
        nulls.extend(self.definitions.iter().map(|&level| level != present));
        values.resize(self.rows, null);
        let values = &mut values[..];
        for (row, &is_null) in nulls.iter().enumerate().rev() {
            left -= usize::from(!is_null);
            values[row] = std::hint::select_unpredictable(is_null, null, values[left]);
        }
    }

    /// Gives each row of `block` a text. `write` writes the value that [`Self::read`] returned at an index.
    pub fn write_texts(
        &mut self,
        block: &mut Block,
        write: &dyn Fn(usize, &mut Vec<u8>) -> io::Result<()>,
    ) -> Result<()> {
        let (mut outcomes, object_level) = match &mut self.condition {
            Some(condition) => {
                (condition.test(self.rows)?.into_iter(), condition.levels.column.max_rep_level())
            }
            None => (Default::default(), -1),
        };
        let (mut texts, mut row, mut is_wanted) = (Texts::default(), Vec::new(), true);
        for (entry, value) in self.entries().enumerate() {
            if self.repetition(entry) <= object_level {
                is_wanted = outcomes.next() == Some(true);
            }
            if let Some(value) = value.filter(|_| is_wanted) {
                write(value, &mut row)?;
            }
            if self.repetition(entry + 1) > 0 {
                row.push(b' ');
                continue;
            }
            // A list of the one item `nan` is not a missing list.
            if !self.repetitions.is_empty() && !row.is_empty() && is_missing(&row) {
                row.push(b',');
            }
            texts.push_bytes(row.trim_ascii());
            row.clear();
        }
        block.indices.extend(0..texts.len() as i32);
        block.texts = texts.into();
        Ok(())
    }

    /// The index of each entry's value, unless the entry is null.
    fn entries(&self) -> impl Iterator<Item = Option<usize>> {
        let (present, mut values) = (self.column.max_def_level(), 0..);
        (0..self.definitions.len().max(self.rows)).map(move |entry| {
            if self.definitions.get(entry).is_none_or(|&level| level == present) {
                values.next()
            } else {
                None
            }
        })
    }

    fn repetition(&self, entry: usize) -> i16 {
        self.repetitions.get(entry).copied().unwrap_or(0)
    }
}

impl Condition {
    /// Whether each object of the next rows is wanted. A list without objects counts as one that is not.
    fn test(&mut self, rows: usize) -> Result<Vec<bool>> {
        let values = self.levels.read(&mut self.reader, rows)?;
        let is_wanted =
            |index: usize| self.wanted.iter().any(|wanted| wanted.as_bytes() == values[index].data());
        Ok(self.levels.entries().map(|value| value.is_some_and(is_wanted)).collect())
    }
}
