//! One row of any format, as its columns.

use std::borrow::Cow;

use super::column::{COLUMN_COUNT, Column, Columns};
use crate::values::{Parsed, is_missing};

/// The values of one row, by column.
pub(crate) trait Row {
    /// The columns that the row has a cell or a key for, even if that is empty.
    fn stated(&self) -> Columns;

    /// A column's first value, trimmed; empty if it has none.
    fn text(&self, column: Column) -> &[u8];

    /// A cell that the format stores as a number rather than as text.
    #[inline(always)]
    fn number(&self, _: Column) -> Option<u64> {
        None
    }

    /// Whether a column has a value. An empty list is one.
    #[inline(always)]
    fn is_given(&self, column: Column) -> bool {
        self.number(column).is_some() || !is_missing(self.text(column))
    }

    /// Calls `each` with a column's values, and whether each is an item of a list, not a cell that may hold one.
    #[inline(always)]
    fn for_each(&self, column: Column, mut each: impl FnMut(&[u8], bool) -> Parsed<()>) -> Parsed<()> {
        match self.text(column) {
            [] => Ok(()),
            cell => each(cell, false),
        }
    }

    /// The same for two columns at once, pairing the values that come from one object. Either may be empty.
    #[inline(always)]
    fn for_each_pair(
        &self,
        columns: [Column; 2],
        mut each: impl FnMut([&[u8]; 2], bool) -> Parsed<()>,
    ) -> Parsed<()> {
        match [self.text(columns[0]), self.text(columns[1])] {
            [[], []] => Ok(()),
            cells => each(cells, false),
        }
    }
}

/// A row in which each column is one cell. It is filled again for each row of a file.
pub(crate) struct CellRow<'a> {
    pub(super) stated: Columns,
    texts: [&'a [u8]; COLUMN_COUNT],
    numbers: [Option<u64>; COLUMN_COUNT],
}

impl<'a> CellRow<'a> {
    pub fn new(stated: Columns) -> Self {
        Self { stated, texts: [&[]; COLUMN_COUNT], numbers: [None; COLUMN_COUNT] }
    }

    #[inline(always)]
    pub fn set_text(&mut self, column: Column, text: &'a [u8]) {
        self.texts[column as usize] = text;
    }

    #[inline(always)]
    pub fn set_number(&mut self, column: Column, number: Option<u64>) {
        self.numbers[column as usize] = number;
    }
}

impl Row for CellRow<'_> {
    #[inline(always)]
    fn stated(&self) -> Columns {
        self.stated
    }

    #[inline(always)]
    fn text(&self, column: Column) -> &[u8] {
        if self.stated.has(column) { self.texts[column as usize] } else { &[] }
    }

    #[inline(always)]
    fn number(&self, column: Column) -> Option<u64> {
        self.numbers[column as usize]
    }
}

/// A value found in a record.
pub(super) struct Value<'a> {
    pub text: Cow<'a, [u8]>,
    /// The number of the object that holds it.
    pub object: u32,
    pub rank: u16,
    pub column: Column,
    pub is_item: bool,
}

/// A row made of the values found in a record.
pub(crate) struct RecordRow<'a> {
    /// Its own values, and those of the included objects that join it.
    parts: [&'a [Value<'a>]; 3],
    /// Each column's first value of the lowest rank.
    firsts: [Option<&'a Value<'a>>; COLUMN_COUNT],
    stated: Columns,
    /// The columns for which a list gives several values.
    pub repeated: Columns,
    /// Where it starts in its record.
    pub offset: usize,
}

impl<'a> RecordRow<'a> {
    #[inline(always)]
    pub(super) fn new(stated: Columns, offset: usize) -> Self {
        Self { parts: [&[]; 3], firsts: [None; COLUMN_COUNT], stated, repeated: Columns::default(), offset }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, part: usize, values: &'a [Value<'a>]) {
        self.parts[part] = values;
        for value in values {
            match &mut self.firsts[value.column as usize] {
                Some(first) if first.rank < value.rank => {}
                Some(first) if first.rank == value.rank => {
                    if value.is_item {
                        self.repeated.insert(value.column);
                    }
                }
                first => *first = Some(value),
            }
        }
    }

    /// Whether a value is not empty, and has the lowest rank among its column's values.
    #[inline(always)]
    fn is_chosen(&self, value: &Value<'_>) -> bool {
        !value.text.is_empty()
            && self.firsts[value.column as usize].is_some_and(|first| first.rank == value.rank)
    }

    /// Whether a column's value comes from a list.
    pub fn is_list(&self, column: Column) -> bool {
        self.firsts[column as usize].is_some_and(|first| first.is_item)
    }
}

impl Row for RecordRow<'_> {
    #[inline(always)]
    fn stated(&self) -> Columns {
        self.stated
    }

    #[inline(always)]
    fn text(&self, column: Column) -> &[u8] {
        self.firsts[column as usize].map_or(&[], |first| &first.text)
    }

    #[inline(always)]
    fn is_given(&self, column: Column) -> bool {
        self.firsts[column as usize].is_some_and(|first| first.is_item || !is_missing(&first.text))
    }

    #[inline(always)]
    fn for_each(&self, column: Column, mut each: impl FnMut(&[u8], bool) -> Parsed<()>) -> Parsed<()> {
        if !self.repeated.has(column) {
            let only = self.firsts[column as usize].filter(|first| !first.text.is_empty());
            return only.map_or(Ok(()), |only| each(&only.text, only.is_item));
        }
        let mut values =
            self.parts.iter().copied().flatten().filter(|it| it.column == column && self.is_chosen(it));
        values.try_for_each(|value| each(&value.text, value.is_item))
    }

    #[inline(always)]
    fn for_each_pair(
        &self,
        columns: [Column; 2],
        mut each: impl FnMut([&[u8]; 2], bool) -> Parsed<()>,
    ) -> Parsed<()> {
        if self.firsts[columns[1] as usize].is_none() {
            return self.for_each(columns[0], |text, is_item| each([text, &[]], is_item));
        }
        let mut values =
            self.parts[0].iter().filter(|it| columns.contains(&it.column) && self.is_chosen(it)).peekable();
        while let Some(value) = values.next() {
            let other = values.next_if(|next| next.object == value.object && next.column != value.column);
            let mut pair: [&[u8]; 2] = [&value.text, other.map_or(&[], |other| &other.text)];
            if value.column != columns[0] {
                pair.reverse();
            }
            each(pair, value.is_item)?;
        }
        Ok(())
    }
}
