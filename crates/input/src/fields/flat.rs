//! The fast path for JSON objects whose values are plain: numbers, strings without escapes, and lists of them.

use super::column::{COLUMN_COUNT, Column, Columns};
use super::lexer::Lexer;
use super::plan::{Plan, Role};
use super::row::Row;

pub(crate) struct FlatRow<'a> {
    cells: [&'a [u8]; COLUMN_COUNT],
    stated: Columns,
    /// Most records have the keys of the one before. These are what stood before each of its values, such as
    /// `,"user":`, and the value's column.
    keys: Vec<(&'a [u8], Option<Column>)>,
}

impl<'a> FlatRow<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { cells: [&[]; COLUMN_COUNT], stated: Columns::default(), keys: Vec::new() }
    }

    /// Takes the values of a record as cells. `None` leaves it, valid or not, to be read as a record.
    #[inline(always)]
    pub fn fill(&mut self, plan: &Plan, record: &'a [u8]) -> Option<()> {
        self.stated = Columns::default();
        let mut json = Lexer::new(record);
        for place in 0.. {
            let column = match self.keys.get(place) {
                Some(&(lead, column)) if json.accept(lead) => column,
                _ if place > 0 && json.peek() == Ok(b'}') => break,
                _ => self.learn_key(plan, record, &mut json.at, place)?,
            };
            let Some(column) = column else {
                json.skip().ok()?;
                continue;
            };
            let is_first = !self.stated.has(column);
            self.cells[column as usize] =
                json.plain_value(Columns::LISTS.has(column)).filter(|_| is_first)?;
            self.stated = self.stated | Columns::of(&[column]);
        }
        json.at += 1;
        json.finish().ok()
    }

    /// Reads the key at `at`, and gives its column, if any.
    #[inline(never)]
    fn learn_key(
        &mut self,
        plan: &Plan,
        record: &'a [u8],
        at: &mut usize,
        place: usize,
    ) -> Option<Option<Column>> {
        let mut json = Lexer::new(&record[*at..]);
        json.accept(if place == 0 { b"{" } else { b"," }).then_some(())?;
        let column = match plan.root.child(&json.key().ok()?) {
            Some(node) if node.role != Role::Part => return None,
            Some(node) if let [(column, _)] = node.targets[..] => Some(column),
            Some(node) if node.columns != Columns::default() => return None,
            _ => None,
        };
        self.keys.resize(self.keys.len().max(place + 1), Default::default());
        self.keys[place] = (&record[*at..][..json.at], column);
        *at += json.at;
        Some(column)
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
