//! Finds the values that a plan asks for in a JSON record or in a table's cells.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use super::column::{Column, Columns};
use super::lexer::{Lexed, Lexer, as_json};
use super::plan::{Node, Plan, PlannedCell, Role};
use super::row::{RecordRow, Row, Value};
use crate::values::{Parsed, is_missing};

/// The values of one record, which may wrap many rows. It can be filled again and again.
#[derive(Default)]
pub(crate) struct Record<'a> {
    values: Vec<Value<'a>>,
    rows: Vec<RowSpan>,
    stated: Columns,
    objects: u32,
    /// Whether it has a key under which rows stand, and so is not a row itself.
    is_wrapper: bool,
}

struct RowSpan {
    role: Role,
    values: Range<usize>,
    stated: Columns,
    offset: usize,
}

/// What holds a value.
#[derive(Clone, Copy, Default)]
struct Parent {
    /// The number of the object that it is in.
    object: u32,
    /// Whether it is in a list.
    is_item: bool,
}

impl<'a> Record<'a> {
    #[inline(always)]
    fn clear(&mut self) {
        self.values.clear();
        self.rows.clear();
        (self.stated, self.objects, self.is_wrapper) = (Columns::default(), 0, false);
    }

    #[inline(always)]
    pub fn read_json(&mut self, plan: &Plan, record: &'a [u8]) -> Parsed<()> {
        self.clear();
        if !matches!(record.trim_ascii_start(), [b'{', ..] | [b'"', b'{', ..]) {
            return Err("it is not a JSON object".to_owned());
        }
        let mut json = Lexer::new(record);
        let walked = self.value(&plan.root, &mut json, Parent::default()).and_then(|()| json.finish());
        walked.map_err(|fault| format!("{fault}, at byte {} of the record", json.at))
    }

    /// Reads the row of a table. `cell` gives the cell at an index.
    pub fn read_cells(&mut self, plan: &Plan, cell: &dyn Fn(usize) -> Cow<'a, [u8]>) -> Parsed<()> {
        self.clear();
        for PlannedCell { index, node, .. } in &plan.cells {
            self.stated |= node.columns;
            let walked = self.text(node, cell(*index), &Lexer::new(&[]), Parent::default());
            walked.map_err(|fault| format!("in cell {}, {fault}", index + 1))?;
        }
        Ok(())
    }

    /// Calls `each` with the rows, and tells how many there are.
    #[inline(always)]
    pub fn for_each_row(&self, mut each: impl FnMut(&RecordRow<'_>)) -> usize {
        if self.is_wrapper || !self.rows.is_empty() {
            return self.for_each_wrapped_row(&mut each);
        }
        let mut row = RecordRow::new(self.stated, 0);
        row.add(0, &self.values);
        each(&row);
        1
    }

    #[inline(never)]
    fn for_each_wrapped_row(&self, each: &mut dyn FnMut(&RecordRow<'_>)) -> usize {
        let values = |span: &RowSpan| &self.values[span.values.clone()];
        let mut included = HashMap::default();
        for span in &self.rows {
            if let Role::Included(column) = span.role
                && let Some(key) = values(span).iter().find(|value| value.column == column)
            {
                included.insert((column as u8, &*key.text), values(span));
            }
        }
        let rows = self.rows.iter().filter(|span| span.role == Role::Row);
        for span in rows.clone() {
            let mut row = RecordRow::new(span.stated, span.offset);
            row.add(0, values(span));
            for (part, column) in [(1, Column::OriginalId), (2, Column::User)] {
                let joined = included.get(&(column as u8, row.text(column))).copied();
                row.add(part, joined.unwrap_or_default());
            }
            each(&row);
        }
        rows.count()
    }

    /// The id and the handle of each user whom the record includes beside its rows.
    pub fn included_users(&self) -> impl Iterator<Item = [&[u8]; 2]> {
        let users = self.rows.iter().filter(|span| span.role == Role::Included(Column::User));
        users.filter_map(|span| {
            let text = |column| self.values[span.values.clone()].iter().find(|value| value.column == column);
            Some([&*text(Column::User)?.text, &*text(Column::Handle)?.text])
        })
    }

    #[inline(always)]
    fn value(&mut self, node: &Node, json: &mut Lexer<'a>, parent: Parent) -> Lexed<()> {
        match json.peek()? {
            b'{' => self.object(node, json, parent),
            b'[' => self.list(node, json, parent),
            b'"' => self.text(node, json.string()?, json, parent),
            _ => json.word().map(|word| self.push(node, word.into(), parent)),
        }
    }

    #[inline(always)]
    fn text(&mut self, node: &Node, text: Cow<'a, [u8]>, outer: &Lexer<'_>, parent: Parent) -> Lexed<()> {
        let holds_json = match *text {
            [b'{', b'"' | b'\'' | b'}' | b'u' | ..=b' ', ..] | [b'[', b'{', ..] => !node.children.is_empty(),
            [b'[', ..] => node.has_indices,
            _ => false,
        };
        if holds_json {
            return self.nested(node, &text, outer, parent);
        }
        self.push(node, text, parent);
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, node: &Node, text: Cow<'a, [u8]>, parent: Parent) {
        self.is_wrapper |= node.role == Role::Row;
        let Some((&last, others)) = node.targets.split_last() else { return };
        others.iter().for_each(|&target| self.push_value(target, text.clone(), parent));
        self.push_value(last, text, parent);
    }

    #[inline(always)]
    fn push_value(&mut self, (column, rank): (Column, u16), text: Cow<'a, [u8]>, parent: Parent) {
        self.stated.insert(column);
        if !text.is_empty() {
            let Parent { object, is_item } = parent;
            // A word for a missing value, such as pandas' `nan`, yields to any other path.
            let rank = if !is_item && is_missing(&text) { u16::MAX } else { rank };
            self.values.push(Value { text, object, rank, column, is_item });
        }
    }

    #[inline(never)]
    fn object(&mut self, node: &Node, json: &mut Lexer<'a>, outer: Parent) -> Lexed<()> {
        let (first_value, first_row, stated_before, offset) =
            (self.values.len(), self.rows.len(), self.stated, json.at);
        self.objects += 1;
        let parent = Parent { object: self.objects, is_item: outer.is_item && node.role == Role::Part };
        match node.role {
            Role::Part => self.stated |= node.columns,
            _ => self.stated = Columns::default(),
        }
        let (mut is_wanted, mut keys, mut known_keys) = (true, 0, 0);
        json.members(
            #[inline(always)]
            |json, key| {
                keys += 1;
                if let Some((name, wanted)) = &node.condition
                    && name.as_bytes() == key
                    && json.peek()? == b'"'
                {
                    let found = json.string()?;
                    is_wanted = wanted.iter().any(|value| value.as_bytes() == &*found);
                    return Ok(());
                }
                let Some(child) = node.child(key) else { return json.skip() };
                known_keys += 1;
                if child.targets.is_empty() && child.children.is_empty() {
                    return json.skip();
                }
                self.value(child, json, parent)
            },
        )?;
        if keys > 0
            && known_keys == 0
            && node.targets.iter().any(|(column, _)| column.item_keys().next().is_some())
        {
            return Err(
                "a field holds objects whose keys are not known; name one with --column OURS=FIELD.KEY",
            );
        }
        if !is_wanted {
            self.values.truncate(first_value);
            self.rows.truncate(first_row);
            // If the outermost object is not wanted, the record has no rows.
            self.is_wrapper |= outer.object == 0 && !outer.is_item;
        }
        if node.role != Role::Part {
            let stated = std::mem::replace(&mut self.stated, stated_before);
            self.rows.push(RowSpan {
                role: node.role,
                values: first_value..self.values.len(),
                stated,
                offset,
            });
        }
        Ok(())
    }

    #[inline(never)]
    fn list(&mut self, node: &Node, json: &mut Lexer<'a>, outer: Parent) -> Lexed<()> {
        self.is_wrapper |= node.role == Role::Row;
        self.stated |= node.columns;
        let (parent, mut index) = (Parent { is_item: true, ..outer }, 0usize);
        json.elements(|json| {
            index += 1;
            if !node.has_indices || json.peek()? == b'{' {
                return self.value(node, json, parent);
            }
            match node.child((index - 1).to_string().as_bytes()) {
                Some(child) => self.value(child, json, outer),
                None => json.skip(),
            }
        })?;
        if index == 0 && node.role == Role::Part {
            // An empty list is a value, so that paths of a higher rank are not used in its parent.
            let of_items = node.children.iter().flat_map(|(_, child)| child.targets.first());
            let own = node.targets.first().into_iter();
            for &(column, rank) in own.chain(of_items).filter(|(column, _)| Columns::LISTS.has(*column)) {
                self.values.push(Value {
                    text: Cow::default(),
                    object: parent.object,
                    rank,
                    column,
                    is_item: true,
                });
            }
        }
        Ok(())
    }

    /// Reads JSON that is held in a string.
    #[inline(never)]
    fn nested(&mut self, node: &Node, text: &[u8], outer: &Lexer<'_>, parent: Parent) -> Lexed<()> {
        let text = as_json(text);
        let mut inner = Record { stated: self.stated, objects: self.objects, ..Record::default() };
        let mut json = outer.nested(&text);
        inner.value(node, &mut json, parent).and_then(|()| json.finish())?;
        let shift = self.values.len();
        let shifted = |span: RowSpan| RowSpan {
            values: span.values.start + shift..span.values.end + shift,
            offset: 0,
            ..span
        };
        self.rows.extend(inner.rows.into_iter().map(shifted));
        self.values.extend(inner.values.into_iter().map(|value| {
            let Value { text, object, rank, column, is_item } = value;
            Value { text: text.into_owned().into(), object, rank, column, is_item }
        }));
        (self.stated, self.objects) = (inner.stated, inner.objects);
        self.is_wrapper |= inner.is_wrapper;
        Ok(())
    }
}
