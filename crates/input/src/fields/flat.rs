//! The fast path for JSON objects whose values are plain: numbers, strings without escapes, and lists of them.

use super::column::{Column, Columns};
use super::lexer::Lexer;
use super::plan::{Plan, Role};
use super::row::CellRow;

pub(crate) struct FlatReader<'a> {
    row: CellRow<'a>,
    /// The text before each value of the last object, such as `,"user":`, and the value's column. Most objects have
    /// the same keys as the one before.
    keys: Vec<(&'a [u8], Option<Column>)>,
}

impl<'a> FlatReader<'a> {
    pub fn new() -> Self {
        Self { row: CellRow::new(Columns::default()), keys: Vec::new() }
    }

    /// Takes the values of an object as cells. `None` means that it must be read as a [`super::Record`].
    pub fn read(&mut self, plan: &Plan, record: &'a [u8]) -> Option<&CellRow<'a>> {
        self.row.stated = Columns::default();
        let mut json = Lexer::new(record);
        for index in 0.. {
            let column = match self.keys.get(index) {
                Some(&(key, column)) if json.accept(key) => column,
                _ if index > 0 && json.peek() == Ok(b'}') => break,
                _ => self.learn_key(plan, record, &mut json.at, index)?,
            };
            match column {
                None => json.skip().ok()?,
                Some(column) if self.row.stated.has(column) => return None,
                Some(column) => {
                    self.row.set_text(column, json.plain_value(Columns::LISTS.has(column))?);
                    self.row.stated.insert(column);
                }
            }
        }
        json.at += 1;
        json.finish().ok().map(|()| &self.row)
    }

    /// Reads the key at `at`, and gives its column, if any.
    #[inline(never)]
    fn learn_key(
        &mut self,
        plan: &Plan,
        record: &'a [u8],
        at: &mut usize,
        index: usize,
    ) -> Option<Option<Column>> {
        let mut json = Lexer::new(&record[*at..]);
        json.accept(if index == 0 { b"{" } else { b"," }).then_some(())?;
        let column = match plan.root.child(&json.key().ok()?) {
            Some(node) if node.role != Role::Part => return None,
            Some(node) if let [(column, _)] = node.targets[..] => Some(column),
            Some(node) if node.columns != Columns::default() => return None,
            _ => None,
        };
        self.keys.resize(self.keys.len().max(index + 1), Default::default());
        self.keys[index] = (&record[*at..][..json.at], column);
        *at += json.at;
        Some(column)
    }
}
