//! One row of any format, as its columns.

use std::borrow::Cow;

use super::column::{COLUMN_COUNT, Column, Columns};
use crate::values::{Parsed, is_missing};

/// A row whose columns are each one cell needs only the first two methods.
pub(crate) trait Row {
    /// The columns that the row has a place for, even if it is empty.
    fn stated(&self) -> Columns;

    /// A column's first value, trimmed; empty if it has none.
    fn text(&self, column: Column) -> &[u8];

    /// A cell that the format stores as a number rather than as text.
    #[inline(always)]
    fn number(&self, _: Column) -> Option<u64> {
        None
    }

    /// Whether a column has a value, if only an empty list.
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
        match [self.text(columns[0]), if self.stated().has(columns[1]) { self.text(columns[1]) } else { &[] }]
        {
            [[], []] => Ok(()),
            cells => each(cells, false),
        }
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
    /// Those of which a list gives several values.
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
                        self.repeated = self.repeated | Columns::of(&[value.column]);
                    }
                }
                first => *first = Some(value),
            }
        }
    }

    #[inline(always)]
    fn counts(&self, value: &Value<'_>) -> bool {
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
            self.parts.iter().copied().flatten().filter(|it| it.column == column && self.counts(it));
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
            self.parts[0].iter().filter(|it| columns.contains(&it.column) && self.counts(it)).peekable();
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
