//! Decodes one Parquet column of any type into whole numbers or text, a block of rows at a time.

use std::io::{self, Write};

use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::column::reader::ColumnReader;
use parquet::errors::Result;
use parquet::file::reader::RowGroupReader;

use super::block::Block;
use super::dictionary::IndexReader;
use super::levels::Levels;
use super::schema::{is_decimal, time_scale, unit_scale};
use crate::fields::Column::*;
use crate::fields::{Columns, PlannedCell};

/// The columns that take a whole number without it being written as text.
const NUMERIC: Columns = Columns::of(&[Follower, Followee, Time, User, Id, RepostOf, Mentions]);

pub(super) struct Decoder {
    reader: ColumnReader,
    levels: Levels,
    takes_numbers: bool,
    /// Used in place of `reader` for as long as a column of strings keeps to its dictionary.
    index_reader: Option<IndexReader>,
    rows_read_by_index: usize,
}

impl Decoder {
    pub fn new(group: &dyn RowGroupReader, cell: &PlannedCell) -> Result<Self> {
        let mut levels = Levels::new(group, cell.index);
        if let Some((index, wanted)) = &cell.condition {
            levels.set_condition(group, *index, wanted)?;
        }
        let mut index_reader = None;
        if levels.column.physical_type() == Type::BYTE_ARRAY && !is_decimal(&levels.column) {
            let pages = group.get_column_page_reader(cell.index)?;
            index_reader = Some(IndexReader::new(levels.column.clone(), pages));
        }
        Ok(Self {
            reader: group.get_column_reader(cell.index)?,
            takes_numbers: cell.node.columns.is_within(NUMERIC) && levels.is_scalar(),
            levels,
            index_reader,
            rows_read_by_index: 0,
        })
    }

    pub fn has_lists(&self) -> bool {
        self.levels.column.max_rep_level() > 0
    }

    /// Replaces `block` with the next `rows` rows.
    pub fn read(&mut self, rows: usize, block: &mut Block) -> Result<()> {
        block.numbers.clear();
        block.nulls.clear();
        block.indices.clear();
        if self.read_by_index(rows, block)? {
            return Ok(());
        }
        let levels = &mut self.levels;
        let decimal_scale = is_decimal(&levels.column).then(|| levels.column.type_scale());
        match &mut self.reader {
            ColumnReader::Int64ColumnReader(reader) => {
                let numbers = levels.read(reader, rows)?;
                self.take_integers(numbers, block)
            }
            ColumnReader::Int32ColumnReader(reader) => {
                let is_unsigned = levels.column.converted_type() == ConvertedType::UINT_32;
                let widen =
                    |&number: &i32| if is_unsigned { i64::from(number as u32) } else { number.into() };
                let numbers = levels.read(reader, rows)?.iter().map(widen).collect();
                self.take_integers(numbers, block)
            }
            ColumnReader::Int96ColumnReader(reader) => {
                let times = levels.read(reader, rows)?.iter().map(|time| time.to_micros()).collect();
                self.take_integers(times, block)
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                reader.skip_records(std::mem::take(&mut self.rows_read_by_index))?;
                let values = levels.read(reader, rows)?;
                levels.write_texts(block, &|index, text| match decimal_scale {
                    Some(scale) => write_decimal(values[index].data(), scale, text),
                    None => text.write_all(values[index].data()),
                })
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                let values = levels.read(reader, rows)?;
                levels.write_texts(block, &|index, text| match decimal_scale {
                    Some(scale) => write_decimal(values[index].data(), scale, text),
                    None => write_uuid(values[index].data(), text),
                })
            }
            // A float that is too large to be exact is written so that it is refused as an id.
            ColumnReader::DoubleColumnReader(reader) => {
                let values = levels.read(reader, rows)?;
                levels.write_texts(block, &|index, text| match values[index] {
                    value if value.abs() >= (1u64 << f64::MANTISSA_DIGITS) as f64 => {
                        write!(text, "{value:.1}")
                    }
                    value => write!(text, "{value}"),
                })
            }
            ColumnReader::FloatColumnReader(reader) => {
                let values = levels.read(reader, rows)?;
                levels.write_texts(block, &|index, text| match values[index] {
                    value if value.abs() >= (1 << f32::MANTISSA_DIGITS) as f32 => write!(text, "{value:.1e}"),
                    value => write!(text, "{value}"),
                })
            }
            ColumnReader::BoolColumnReader(reader) => {
                let values = levels.read(reader, rows)?;
                levels.write_texts(block, &|index, text| write!(text, "{}", values[index]))
            }
        }
    }

    /// Reads the rows as indices into the column's dictionary, and returns whether that was possible.
    fn read_by_index(&mut self, rows: usize, block: &mut Block) -> Result<bool> {
        let Some(reader) = &mut self.index_reader else { return Ok(false) };
        let (Ok(indices), Some(texts)) =
            (self.levels.read(&mut reader.indices, rows), reader.texts.get().cloned())
        else {
            self.index_reader = None;
            return Ok(false);
        };
        self.rows_read_by_index += rows;
        if self.levels.is_scalar() {
            let null = texts.len() as i32 - 1;
            (block.indices, block.texts) = (indices, texts);
            self.levels.spread(&mut block.indices, &mut block.nulls, null);
        } else {
            self.levels
                .write_texts(block, &|index, text| text.write_all(texts.get(indices[index] as usize)))?;
        }
        Ok(true)
    }

    /// Puts integers into the block as numbers if it can, and otherwise as text. Times become microseconds.
    fn take_integers(&mut self, mut numbers: Vec<i64>, block: &mut Block) -> Result<()> {
        let column = self.levels.column.clone();
        if let Some(LogicalType::Time(time)) = column.logical_type_ref() {
            let (factor, divisor) = unit_scale(&time.unit);
            return self.levels.write_texts(block, &|index, text| {
                let micros = numbers[index].saturating_mul(factor) / divisor;
                let since_midnight = jiff::SignedDuration::from_micros(micros);
                write!(text, "{}", jiff::civil::Time::midnight().wrapping_add(since_midnight))
            });
        }
        if is_decimal(&column) && column.type_scale() != 0 {
            return self.levels.write_texts(block, &|index, text| {
                write_decimal(&numbers[index].to_be_bytes(), column.type_scale(), text)
            });
        }
        match time_scale(&column) {
            None | Some((1, 1)) => {}
            Some((1, _)) => numbers.iter_mut().for_each(|nanoseconds| *nanoseconds /= 1_000),
            Some((factor, _)) => numbers.iter_mut().for_each(|time| *time = time.saturating_mul(factor)),
        }
        let is_unsigned = column.converted_type() == ConvertedType::UINT_64;
        let has_negatives = !is_unsigned && numbers.iter().fold(0, |signs, number| signs | number) < 0;
        if has_negatives || !self.takes_numbers {
            return self.levels.write_texts(block, &|index, text| match numbers[index] {
                number if is_unsigned => write!(text, "{}", number as u64),
                number => write!(text, "{number}"),
            });
        }
        block.numbers = numbers;
        self.levels.spread(&mut block.numbers, &mut block.nulls, 0);
        Ok(())
    }
}

/// Writes a big-endian signed integer that has `scale` digits after its point. A whole number gets no point.
fn write_decimal(bytes: &[u8], scale: i32, text: &mut Vec<u8>) -> io::Result<()> {
    let too_long = || io::Error::other("a decimal has more than 38 digits");
    let sign = if bytes.first().is_some_and(|&first| first >= 0x80) { -1 } else { 0 };
    let unscaled =
        bytes.iter().try_fold(sign, |number: i128, &byte| Some(number.checked_mul(256)? + i128::from(byte)));
    let (unscaled, one) = unscaled.zip(10u128.checked_pow(scale as u32)).ok_or_else(too_long)?;
    write!(text, "{}{}", if unscaled < 0 { "-" } else { "" }, unscaled.unsigned_abs() / one)?;
    match unscaled.unsigned_abs() % one {
        0 => Ok(()),
        fraction => write!(text, ".{fraction:00$}", scale as usize),
    }
}

fn write_uuid(bytes: &[u8], text: &mut Vec<u8>) -> io::Result<()> {
    for (index, byte) in bytes.iter().enumerate() {
        write!(text, "{}{byte:02x}", if matches!(index, 4 | 6 | 8 | 10) { "-" } else { "" })?;
    }
    Ok(())
}
