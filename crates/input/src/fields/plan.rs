//! The paths of a mapping as a tree, which guides one pass over a record.

use smallvec::SmallVec;

use super::column::{Column, Columns};
use super::field::{same_name, split_condition};
use super::mapping::{Mapping, Syntax};
use super::tools::ranked;

/// Each path's rank leaves room for those of its item keys.
const RANKS_PER_PATH: u16 = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    /// The columns that a value here is read as, each with its rank.
    pub targets: SmallVec<[(Column, u16); 4]>,
    pub children: Vec<(SmallVec<[u8; 24]>, Node)>,
    /// The columns that are read here or further in.
    pub columns: Columns,
    /// An object here counts only if this key, where it has it, has one of these values.
    pub condition: Option<(String, Vec<String>)>,
    /// Whether a child's key is an index in a list.
    pub has_indices: bool,
    pub role: Role,
    /// The [`key_bit`] of each child, which rules out most other keys at once.
    key_bits: u64,
    /// Whether a key that is no child's may be one spelt another way.
    matches_loosely: bool,
}

/// What the objects at a node are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// Parts of a row.
    #[default]
    Part,
    Row,
    /// More values for the rows that have the same value in this column.
    Included(Column),
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub root: Node,
    /// The cells of a table that are read.
    pub cells: Vec<PlannedCell>,
    /// Each column of a table and the index of its cell, if every column is one whole cell.
    pub whole_cells: Option<Vec<(Column, usize)>>,
}

#[derive(Debug)]
pub(crate) struct PlannedCell {
    pub index: usize,
    pub node: Node,
    /// For a Parquet field such as `a[type=x].b`: the index of the field `a.type`, and the values that it must have.
    pub condition: Option<(usize, Vec<String>)>,
}

impl Plan {
    pub fn new(mapping: &Mapping) -> Self {
        let mut row = Node::default();
        let (seen, unseen): (Vec<_>, Vec<_>) = mapping.bindings.iter().partition(|binding| binding.is_seen);
        seen.iter().for_each(|binding| row.bind(&binding.path, binding.column, binding.rank));
        if mapping.syntax != Syntax::Json {
            return Self::of_table(&row, mapping);
        }
        if mapping.tool.is_none() {
            // The keys at the start of the file come first, so that only new ones are compared loosely.
            mapping.fields.iter().for_each(|field| _ = row.child_or_new(&field.path[0]));
            row.matches_loosely = true;
        }
        unseen.iter().for_each(|binding| row.bind(&binding.path, binding.column, binding.rank));

        // A record is a row itself, unless it wraps some.
        let mut root = row.clone();
        let usual = mapping.tool.map(|tool| vec![tool.rows.to_owned()]).filter(|path| !path[0].is_empty());
        for wrapper in usual.iter().chain([&mapping.wrapper]).filter(|path| !path.is_empty()) {
            *root.descendant(wrapper) = Node { role: Role::Row, ..row.clone() };
        }
        if let Some(tool) = mapping.tool {
            root.condition = tool.only_if.map(|(key, value)| (key.to_owned(), vec![value.to_owned()]));
            let keys = |path: &str| Vec::from_iter(path.split('.').map(str::to_owned));
            let is_read = |column| mapping.bindings.iter().any(|binding| binding.column == column);
            for &(list, key, fields) in tool.includes {
                let included = root.descendant(&keys(list));
                included.role = Role::Included(key);
                for &(column, paths) in fields.iter().filter(|(column, _)| is_read(*column)) {
                    ranked(paths).for_each(|(rank, path)| included.bind(&keys(path), column, rank));
                }
            }
        }
        Self { root, ..Self::default() }
    }

    fn of_table(root: &Node, mapping: &Mapping) -> Self {
        let cells =
            Vec::from_iter((0..mapping.fields.len()).filter_map(|index| planned_cell(root, mapping, index)));
        let targets =
            cells.iter().flat_map(|cell| cell.node.targets.iter().map(|&(column, _)| (column, cell.index)));
        let (mut seen, mut whole_cells) = (Columns::default(), Vec::new());
        let mut are_whole = !mapping
            .bindings
            .iter()
            .any(|binding| mapping.fields.iter().any(|field| is_inside(&binding.path, &field.path)));
        for (column, index) in targets {
            are_whole &= !seen.has(column);
            seen.insert(column);
            whole_cells.push((column, index));
        }
        Self { root: Node::default(), cells, whole_cells: are_whole.then_some(whole_cells) }
    }

    /// The index of a column's cell, if every column is one whole cell.
    pub fn index_of(&self, wanted: Column) -> Option<usize> {
        self.whole_cells.iter().flatten().find(|(column, _)| *column == wanted).map(|&(_, index)| index)
    }
}

/// How the field at `index` of a table is read, if it is.
fn planned_cell(root: &Node, mapping: &Mapping, index: usize) -> Option<PlannedCell> {
    let (path, mut node, mut condition) = (&mapping.fields[index].path, root, None);
    for (depth, key) in path.iter().enumerate() {
        if let Some((name, wanted)) = &node.condition {
            let tested = [&path[..depth], std::slice::from_ref(name)].concat();
            condition = Some((mapping.fields.iter().position(|field| field.path == tested)?, wanted.clone()));
        }
        node = node.child(key.as_bytes())?;
    }
    Some(PlannedCell { index, node: node.clone(), condition })
}

/// Whether `path` leads into the value at `outer`.
fn is_inside(path: &[String], outer: &[String]) -> bool {
    path.len() > outer.len() && path.iter().zip(outer).all(|(key, outer)| split_condition(key).0 == outer)
}

/// One bit of a small Bloom filter of keys.
#[inline(always)]
fn key_bit(key: &[u8]) -> u64 {
    1 << ((key.len() * 5 + key.first().map_or(0, |&first| usize::from(first))) % 64)
}

impl Node {
    fn bind(&mut self, path: &[String], column: Column, rank: u16) {
        let mut node = self;
        for key in path {
            node = node.child_or_new(key);
            node.columns.insert(column);
        }
        node.targets.push((column, rank * RANKS_PER_PATH));
        node.children.reserve(column.item_keys().count());
        for (rank, (key, column)) in (rank * RANKS_PER_PATH + 1..).zip(column.item_keys()) {
            let child = node.child_or_new(key);
            child.targets.push((column, rank));
            child.columns.insert(column);
        }
    }

    fn descendant(&mut self, path: &[String]) -> &mut Self {
        path.iter().fold(self, |node, key| node.child_or_new(key))
    }

    fn child_or_new(&mut self, key: &str) -> &mut Self {
        let (key, condition) = split_condition(key);
        self.key_bits |= key_bit(key.as_bytes());
        self.has_indices |= key.parse::<u8>().is_ok();
        let index = self.children.iter().position(|(own, _)| **own == *key.as_bytes()).unwrap_or_else(|| {
            self.children.push((key.as_bytes().into(), Self::default()));
            self.children.len() - 1
        });
        let child = &mut self.children[index].1;
        if let Some((name, value)) = condition {
            child.condition.get_or_insert_with(|| (name.to_owned(), Vec::new())).1.push(value.to_owned());
        }
        child
    }

    #[inline(always)]
    pub fn child(&self, key: &[u8]) -> Option<&Self> {
        if self.key_bits & key_bit(key) != 0 {
            for (own, child) in &self.children {
                if **own == *key {
                    return Some(child);
                }
            }
        }
        if self.matches_loosely { self.child_spelt_otherwise(key) } else { None }
    }

    #[cold]
    fn child_spelt_otherwise(&self, key: &[u8]) -> Option<&Self> {
        self.children.iter().find(|(own, _)| same_name(own, key)).map(|(_, child)| child)
    }
}
