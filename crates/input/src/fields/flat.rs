//! The fast path for JSON objects whose values are plain: numbers, strings without escapes, and lists of them.

use super::column::{COLUMN_COUNT, Column, Columns};
use super::lexer::Lexer;
use super::plan::{Plan, Role};
use super::row::Row;

pub(crate) struct FlatRow<'a> {
    cells: [&'a [u8]; COLUMN_COUNT],
    stated: Columns,
}

impl<'a> FlatRow<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { cells: [&[]; COLUMN_COUNT], stated: Columns::default() }
    }

    /// Takes the values of a record as cells. `false` leaves it, valid or not, to be read as a record.
    #[inline(always)]
    pub fn fill(&mut self, plan: &Plan, record: &'a [u8]) -> bool {
        const NOT_FLAT: &str = "";
        self.stated = Columns::default();
        let mut json = Lexer::new(record);
        record.starts_with(b"{")
            && json
                .members(
                    #[inline(always)]
                    |json, key| {
                        let Some(node) = plan
                            .root
                            .child(key)
                            .filter(|node| node.columns != Columns::default() || node.role != Role::Part)
                        else {
                            return json.skip();
                        };
                        let ([(column, _)], Role::Part) = (&node.targets[..], node.role) else {
                            return Err(NOT_FLAT);
                        };
                        if self.stated.has(*column) {
                            return Err(NOT_FLAT);
                        }
                        self.stated = self.stated | Columns::of(&[*column]);
                        self.cells[*column as usize] =
                            json.plain_value(Columns::LISTS.has(*column)).ok_or(NOT_FLAT)?;
                        Ok(())
                    },
                )
                .is_ok()
            && json.finish().is_ok()
    }
}

impl Row for FlatRow<'_> {
    #[inline(always)]
    fn stated(&self) -> Columns {
        self.stated
    }

    #[inline(always)]
    fn text(&self, column: Column) -> &[u8] {
        if self.stated.has(column) { self.cells[column as usize] } else { &[] }
    }
}
