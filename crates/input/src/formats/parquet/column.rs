//! Decodes one Parquet column, a block of rows at a time, into whole numbers or text.

use std::io::Write;
use std::sync::{Arc, OnceLock};

use groundswell_core::Texts;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::dictionary::Indexed;

const MICROS_IN_A_DAY: i64 = 86_400_000_000;

/// What a column's integers are multiplied and divided by to give microseconds, if they are times.
pub(super) fn time_scale(column: &ColumnDescriptor) -> Option<(i64, i64)> {
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(time)), _) => Some(unit_scale(&time.unit)),
        (_, ConvertedType::TIMESTAMP_MILLIS) => Some((1_000, 1)),
        (_, ConvertedType::TIMESTAMP_MICROS) => Some((1, 1)),
        (_, ConvertedType::DATE) => Some((MICROS_IN_A_DAY, 1)),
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
    /// Which rows of `numbers` are null; empty if none is.
    pub nulls: Vec<bool>,
    /// Otherwise each row as text, the items of a list separated by spaces.
    text: Vec<u8>,
    ends: Vec<usize>,
    /// Or each row's place in a dictionary, whose last word is empty and stands for null.
    indices: Vec<i32>,
    words: Arc<OnceLock<Texts>>,
}

impl Block {
    /// A block whose rows all hold one text.
    pub fn constant(text: &[u8], rows: usize) -> Self {
        let mut words = Texts::default();
        words.push_bytes(text);
        Self { indices: vec![0; rows], words: Arc::new(words.into()), ..Self::default() }
    }

    #[inline(always)]
    pub fn number(&self, row: usize) -> Option<u64> {
        self.numbers.get(row).filter(|_| self.nulls.get(row) != Some(&true)).map(|&number| number as u64)
    }

    #[inline(always)]
    pub fn text(&self, row: usize) -> &[u8] {
        if let (Some(&index), Some(words)) = (self.indices.get(row), self.words.get()) {
            return words.get(index as usize);
        }
        match self.ends.get(row..row + 2) {
            Some(&[start, end]) => self.text[start..end].trim_ascii(),
            _ => &[],
        }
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
        block.text.clear();
        block.ends.clear();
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
                        (block.indices, block.words) = (indices, indexed.words.clone());
                        levels.spread(&mut block.indices, rows, words.len() as i32 - 1);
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
        if block.numbers.len() < rows {
            let present = column.max_def_level();
            block.nulls.extend(self.levels.definitions.iter().map(|&level| level != present));
            self.levels.spread(&mut block.numbers, rows, 0);
        }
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
    fn spread<T: Copy>(&self, values: &mut Vec<T>, rows: usize, null: T) {
        let (mut left, present) = (values.len(), self.column.max_def_level());
        if left == rows {
            return;
        }
        values.resize(rows, null);
        for (row, &level) in self.definitions.iter().enumerate().rev() {
            left -= usize::from(level == present);
            values[row] = std::hint::select_unpredictable(level == present, values[left], null);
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
        let mut values = values.iter();
        for entry in 0..entries {
            match self.repetitions.get(entry) {
                None | Some(0) => block.ends.push(block.text.len()),
                Some(_) => block.text.push(b' '),
            }
            if self.definitions.get(entry).is_none_or(|&level| level == present)
                && let Some(value) = values.next()
            {
                write(value, &mut block.text)?;
            }
        }
        block.ends.push(block.text.len());
        Ok(())
    }
}
