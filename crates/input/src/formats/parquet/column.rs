//! Decodes one Parquet column, a block of rows at a time, into whole numbers or text.

use std::io::Write;
use std::sync::Arc;

use groundswell_core::Texts;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::dictionary::Indexed;
use crate::values::is_missing;
use crate::values::time::DAY;

/// What a column's integers are multiplied and divided by to give microseconds, if they are times.
pub(super) fn time_scale(column: &ColumnDescriptor) -> Option<(i64, i64)> {
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(time)), _) => Some(unit_scale(&time.unit)),
        (_, ConvertedType::TIMESTAMP_MILLIS) => Some((1_000, 1)),
        (_, ConvertedType::TIMESTAMP_MICROS) => Some((1, 1)),
        (_, ConvertedType::DATE) => Some((DAY, 1)),
        _ => (column.physical_type() == Type::INT96).then_some((1, 1)),
    }
}

fn unit_scale(unit: &TimeUnit) -> (i64, i64) {
    match unit {
        TimeUnit::MILLIS => (1_000, 1),
        TimeUnit::MICROS => (1, 1),
        TimeUnit::NANOS => (1, 1_000),
    }
}

/// A block of a column's rows.
#[derive(Default)]
pub(super) struct Block {
    /// The value of each row, if the block is all whole numbers from zero up. Otherwise empty.
    pub numbers: Vec<i64>,
    /// Which rows are null; empty if none is, or if null rows have an empty text of their own.
    pub nulls: Vec<bool>,
    /// Otherwise each row's place among `words`.
    pub indices: Vec<i32>,
    /// The column's dictionary, or else the block's rows as text, the items of a list separated by spaces.
    pub words: Arc<Texts>,
}

impl Block {
    /// A block whose rows all hold one text.
    pub fn constant(text: &[u8], rows: usize) -> Self {
        let mut words = Texts::default();
        words.push_bytes(text);
        Self { indices: vec![0; rows], words: words.into(), ..Self::default() }
    }

    /// Its numbers, if every row has one.
    pub fn only_numbers(&self, rows: usize) -> Option<&[i64]> {
        (self.numbers.len() == rows && self.nulls.is_empty()).then_some(&self.numbers)
    }

    /// The rows that are not known to be null.
    pub fn rows_with_values(&self, rows: usize) -> Vec<usize> {
        let mut rows = Vec::from_iter(0..self.numbers.len().max(self.indices.len()).min(rows));
        if !self.nulls.is_empty() {
            let mut count = 0;
            for (row, &is_null) in self.nulls.iter().enumerate() {
                rows[count] = row;
                count += usize::from(!is_null);
            }
            rows.truncate(count);
        }
        rows
    }

    #[inline(always)]
    pub fn number(&self, row: usize) -> Option<u64> {
        self.numbers.get(row).filter(|_| self.nulls.get(row) != Some(&true)).map(|&number| number as u64)
    }

    #[inline(always)]
    pub fn text(&self, row: usize) -> &[u8] {
        self.indices.get(row).map_or(&[], |&index| self.words.get(index as usize))
    }
}

pub(super) struct Decoder {
    reader: ColumnReader,
    levels: Levels,
    /// Whether whole numbers may stay numbers.
    takes_numbers: bool,
    /// Used in place of `reader` for as long as it works.
    indexed: Option<Indexed>,
    rows_indexed: usize,
}

/// Parquet stores only the values that are there. Its levels tell nulls, and where each row's list starts.
struct Levels {
    column: ColumnDescPtr,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl Decoder {
    pub fn new(group: &dyn RowGroupReader, place: usize, takes_numbers: bool) -> Result<Self> {
        let column = group.metadata().schema_descr().column(place);
        let pages = (column.physical_type() == Type::BYTE_ARRAY)
            .then(|| group.get_column_page_reader(place))
            .transpose()?;
        Ok(Self {
            reader: group.get_column_reader(place)?,
            indexed: pages.map(|pages| Indexed::new(column.clone(), pages)),
            rows_indexed: 0,
            levels: Levels { column, definitions: Vec::new(), repetitions: Vec::new() },
            takes_numbers,
        })
    }

    /// Replaces `block` with the next `rows` rows.
    pub fn read(&mut self, rows: usize, block: &mut Block) -> Result<()> {
        block.numbers.clear();
        block.nulls.clear();
        block.indices.clear();
        let levels = &mut self.levels;
        let kind = levels.column.converted_type();
        match &mut self.reader {
            ColumnReader::Int64ColumnReader(reader) => levels.read_into(reader, rows, &mut block.numbers)?,
            ColumnReader::Int32ColumnReader(reader) => {
                let widen = |&number: &i32| {
                    if kind == ConvertedType::UINT_32 { i64::from(number as u32) } else { number.into() }
                };
                block.numbers.extend(levels.read(reader, rows)?.iter().map(widen));
            }
            ColumnReader::Int96ColumnReader(reader) => {
                block.numbers.extend(levels.read(reader, rows)?.iter().map(|time| time.to_micros()));
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                if let Some(indexed) = &mut self.indexed
                    && let Ok(indices) = levels.read(&mut indexed.indices, rows)
                    && let Some(words) = indexed.words.get()
                {
                    self.rows_indexed += rows;
                    if levels.column.max_rep_level() == 0 {
                        (block.indices, block.words) = (indices, words.clone());
                        levels.spread(&mut block.indices, &mut block.nulls, rows, words.len() as i32 - 1);
                        return Ok(());
                    }
                    return levels
                        .spell(&indices, block, |&index, text| text.write_all(words.get(index as usize)));
                }
                if self.indexed.take().is_some() {
                    reader.skip_records(self.rows_indexed)?;
                }
                let strings = levels.read(reader, rows)?;
                return levels.spell(&strings, block, |string, text| text.write_all(string.data()));
            }
            ColumnReader::DoubleColumnReader(reader) => {
                let values = levels.read(reader, rows)?;
                return levels.spell(&values, block, |value, text| write!(text, "{}", float(*value)));
            }
            ColumnReader::FloatColumnReader(reader) => {
                let values = levels.read(reader, rows)?;
                let is_exact = |value: f32| value.abs() < (1 << f32::MANTISSA_DIGITS) as f32;
                return levels.spell(&values, block, |&value, text| {
                    if is_exact(value) || value.is_nan() {
                        write!(text, "{value}")
                    } else {
                        write!(text, "{value:.1e}")
                    }
                });
            }
            ColumnReader::BoolColumnReader(reader) => {
                let values = levels.read(reader, rows)?;
                return levels.spell(&values, block, |value, text| write!(text, "{value}"));
            }
            ColumnReader::FixedLenByteArrayColumnReader(_) => {
                return Err(ParquetError::NYI("fixed-length columns".to_owned()));
            }
        }
        self.finish_numbers(rows, block)
    }

    fn finish_numbers(&self, rows: usize, block: &mut Block) -> Result<()> {
        let column = &self.levels.column;
        if let Some(LogicalType::Time(time)) = column.logical_type_ref() {
            let (numbers, (factor, divisor)) = (std::mem::take(&mut block.numbers), unit_scale(&time.unit));
            return self.levels.spell(&numbers, block, |&number, text| {
                let since_midnight =
                    jiff::SignedDuration::from_micros(number.saturating_mul(factor) / divisor);
                write!(text, "{}", jiff::civil::Time::midnight().wrapping_add(since_midnight))
            });
        }
        match time_scale(column) {
            None | Some((1, 1)) => {}
            Some((1, _)) => block.numbers.iter_mut().for_each(|time| *time /= 1_000),
            Some((factor, _)) => {
                block.numbers.iter_mut().for_each(|time| *time = time.saturating_mul(factor))
            }
        }
        let is_unsigned = column.converted_type() == ConvertedType::UINT_64;
        let none_negative = is_unsigned || block.numbers.iter().fold(0, |signs, number| signs | number) >= 0;
        if !(self.takes_numbers && none_negative && column.max_rep_level() == 0) {
            let numbers = std::mem::take(&mut block.numbers);
            return self.levels.spell(&numbers, block, |&number, text| {
                if is_unsigned { write!(text, "{}", number as u64) } else { write!(text, "{number}") }
            });
        }
        self.levels.spread(&mut block.numbers, &mut block.nulls, rows, 0);
        Ok(())
    }
}

/// A float as text that an id or a time is read from: whole while that is exact, and else with a point.
fn float(value: f64) -> String {
    if value.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64 {
        format!("{value}")
    } else {
        format!("{value:.1}")
    }
}

impl Levels {
    fn read<T: DataType>(&mut self, reader: &mut ColumnReaderImpl<T>, rows: usize) -> Result<Vec<T::T>> {
        let mut values = Vec::with_capacity(rows);
        self.read_into(reader, rows, &mut values).map(|()| values)
    }

    fn read_into<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        values: &mut Vec<T::T>,
    ) -> Result<()> {
        self.definitions.clear();
        self.repetitions.clear();
        let (read, ..) =
            reader.read_records(rows, Some(&mut self.definitions), Some(&mut self.repetitions), values)?;
        if read == rows { Ok(()) } else { Err(ParquetError::EOF("a column has too few rows".to_owned())) }
    }

    /// Moves the values of a column without lists to their rows, with `null` in the others.
    fn spread<T: Copy>(&self, values: &mut Vec<T>, nulls: &mut Vec<bool>, rows: usize, null: T) {
        let (mut left, present) = (values.len(), self.column.max_def_level());
        if left == rows {
            return;
        }
        nulls.extend(self.definitions.iter().map(|&level| level != present));
        values.resize(rows, null);
        let values = &mut values[..];
        for (row, &is_null) in nulls.iter().enumerate().rev() {
            left -= usize::from(!is_null);
            values[row] = std::hint::select_unpredictable(is_null, null, values[left]);
        }
    }

    fn spell<T>(
        &self,
        values: &[T],
        block: &mut Block,
        write: impl Fn(&T, &mut Vec<u8>) -> std::io::Result<()>,
    ) -> Result<()> {
        let present = self.column.max_def_level();
        let entries = self.definitions.len().max(values.len());
        let (mut values, mut words, mut row) = (values.iter(), Texts::default(), Vec::new());
        for entry in 0..entries {
            if self.definitions.get(entry).is_none_or(|&level| level == present)
                && let Some(value) = values.next()
            {
                write(value, &mut row)?;
            }
            if self.repetitions.get(entry + 1).is_some_and(|&level| level > 0) {
                row.push(b' ');
                continue;
            }
            // A list of the one item `nan` is not a missing list.
            if !self.repetitions.is_empty() && !row.is_empty() && is_missing(&row) {
                row.push(b',');
            }
            words.push_bytes(row.trim_ascii());
            row.clear();
        }
        block.indices.extend(0..words.len() as i32);
        block.words = words.into();
        Ok(())
    }
}
