//! The decoded values of one column, for a few thousand rows.

use std::sync::Arc;

use groundswell_core::Texts;

#[derive(Default)]
pub(super) struct Block {
    /// The value of each row, if the block holds whole numbers that are not negative. Otherwise it is empty.
    pub numbers: Vec<i64>,
    /// The index of each row's value in `texts`, if the block does not hold such numbers.
    pub indices: Vec<i32>,
    /// The column's dictionary, or else a text for each row. The items of a list are separated by spaces.
    pub texts: Arc<Texts>,
    /// Which rows are null. It may be empty if every null row has an empty text.
    pub nulls: Vec<bool>,
}

impl Block {
    /// A block whose rows all hold one text.
    pub fn constant(text: &[u8], rows: usize) -> Self {
        let mut texts = Texts::default();
        texts.push_bytes(text);
        Self { indices: vec![0; rows], texts: texts.into(), ..Self::default() }
    }

    /// Its numbers, if every row has one.
    pub fn only_numbers(&self, rows: usize) -> Option<&[i64]> {
        (self.numbers.len() == rows && self.nulls.is_empty()).then_some(&self.numbers)
    }

    /// The rows that are not known to be null.
    pub fn rows_with_values(&self, rows: usize) -> Vec<usize> {
        let mut rows = Vec::from_iter(0..rows);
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
        self.indices.get(row).map_or(&[], |&index| self.texts.get(index as usize))
    }
}
