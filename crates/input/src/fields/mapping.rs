//! Which of a file's fields is read as which of our columns.

use std::borrow::Borrow;

use super::column::Column::{self, *};
use super::column::{Columns, ENDS, Kind};
use super::field::{Field, same_name, split_condition, tested_path};
use super::tools::{Tool, identified_by, ranked};
use crate::{Format, Options};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// Every row has the same cells.
    Delimited,
    /// Every row has the same fields, which may lie in structs and lists.
    Parquet,
    /// An object may leave out a key, so a field may first appear far down.
    Json,
}

/// A path that is read as a column.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub column: Column,
    pub path: Vec<String>,
    /// If several of a column's paths have values in a row, those with the lowest rank are used.
    pub rank: u16,
    /// Whether the start of the file has it.
    pub is_seen: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Mapping {
    pub kind: Kind,
    pub syntax: Syntax,
    pub fields: Vec<Field>,
    /// The keys under which a JSON record holds its rows.
    pub wrapper: Vec<String>,
    pub tool: Option<&'static Tool>,
    pub bindings: Vec<Binding>,
    /// Whether the follower and the followee are only the first and the second end of an edge.
    pub needs_order: bool,
}

impl Mapping {
    /// Matches as many fields as it can, with the names of the tool that wrote them.
    /// [`Self::check`] tells whether that is enough.
    pub fn new(kind: Kind, syntax: Syntax, fields: Vec<Field>, options: &Options) -> Self {
        let asked_for = options.format.filter(|format| syntax == Syntax::Json && format.is_json());
        let is_allowed = |tool: &&Tool| match tool.format {
            _ if tool.kind != kind => false,
            Format::Bluesky if syntax != Syntax::Json => false,
            format => {
                asked_for.is_none_or(|asked| asked == format || kind != Kind::Posts && asked != Format::Json)
            }
        };
        let tool = identified_by(&fields).find(is_allowed);
        Self::of_tool(kind, syntax, fields, tool, options)
    }

    pub fn of_table(kind: Kind, names: &[String], options: &Options) -> Self {
        Self::new(kind, Syntax::Delimited, names.iter().map(|name| Field::named(name)).collect(), options)
    }

    /// Matches the names given with `--column` first, then the tool's own, then the usual ones.
    pub fn of_tool(
        kind: Kind,
        syntax: Syntax,
        fields: Vec<Field>,
        tool: Option<&'static Tool>,
        options: &Options,
    ) -> Self {
        let mut mapping = Self {
            kind,
            syntax,
            fields,
            wrapper: Vec::new(),
            tool,
            bindings: Vec::new(),
            needs_order: false,
        };
        let needs_time =
            kind != Kind::Follows || mapping.format() == Format::Bluesky || options.follows_until.is_some();
        let is_off =
            |column| column == Time && !needs_time || given_names(options, kind, column).any(str::is_empty);
        let columns =
            Vec::from_iter(kind.columns().iter().map(|&(column, _)| column).filter(|&it| !is_off(it)));
        for &column in &columns {
            mapping.claim(column, given_names(options, kind, column).map(Field::named));
        }
        if let Some(tool) = tool {
            let given = mapping.columns();
            // A tool's handle belongs to the tool's own user, and not to one that `--column` names.
            let is_replaced = |column| given.has(column) || column == Handle && given.has(User);
            let shown_handle = options.user_names.as_ref().map(|_| (Handle, tool.shown_handle));
            for &(column, paths) in tool.fields.iter().chain(&shown_handle) {
                if !is_off(column) && !is_replaced(column) {
                    ranked(paths).for_each(|(rank, path)| mapping.bind(column, rank, Field::named(path)));
                }
            }
        }
        for &column in &columns {
            mapping.claim(column, mapping.usual_names(column));
        }
        match kind {
            Kind::Follows if tool.is_none() => mapping.pair_ends(),
            Kind::Posts => mapping.drop_unneeded(options.user_names.is_some()),
            _ => {}
        }
        if syntax == Syntax::Json && kind == Kind::Posts {
            columns.iter().for_each(|&column| mapping.bind_unseen(column, options));
        }
        mapping
    }

    /// The usual names that a column is looked for under, which are none if the tool rules them out.
    fn usual_names(&self, column: Column) -> &'static [Field] {
        let is_ruled_out = self.tool.is_some_and(|tool| {
            tool.format == Format::Bluesky
                || self.kind == Kind::Follows
                || tool.fields.contains(&(column, ""))
        });
        if is_ruled_out || matches!(column, Direction | UtcOffset) { &[] } else { self.kind.names_of(column) }
    }

    /// Gives `column`, if it has no field yet, the first free one with a name among `candidates`.
    fn claim(&mut self, column: Column, candidates: impl IntoIterator<Item = impl Borrow<Field>>) {
        let is_free = |path: &Vec<String>| self.bindings.iter().all(|binding| binding.path != *path);
        if !self.has(column)
            && let Some(path) =
                candidates.into_iter().find_map(|name| self.find(column, name.borrow()).filter(is_free))
        {
            self.bindings.push(Binding { column, path, rank: 0, is_seen: true });
        }
    }

    fn bind(&mut self, column: Column, rank: u16, name: Field) {
        match self.find(column, &name) {
            Some(path) => self.bindings.push(Binding { column, path, rank, is_seen: true }),
            None if self.syntax == Syntax::Json => {
                let is_seen = self.fields.iter().any(|field| field.is_under(&name));
                self.bindings.push(Binding { column, path: name.path, rank, is_seen });
            }
            None => {}
        }
    }

    /// Binds the names of an optional column that the start of a JSON file lacks, since a later object may have one.
    fn bind_unseen(&mut self, column: Column, options: &Options) {
        if self.has(column) || matches!(column, Time | Date | User) {
            return;
        }
        let given = given_names(options, self.kind, column).map(|name| (0, Field::named(name)));
        let usual = if self.tool.is_none() && column != Handle { self.usual_names(column) } else { &[] };
        for (rank, name) in given.chain((1..).zip(usual.iter().cloned())) {
            if self.find(column, &name).is_none() {
                self.bindings.push(Binding { column, path: name.path, rank, is_seen: false });
            }
        }
    }

    /// The path that a name stands for, as the file spells it: a field, a list of objects, or a path into a cell.
    fn find(&self, column: Column, name: &Field) -> Option<Vec<String>> {
        if let Some(field) = self.fields.iter().find(|field| field.has_name_of(name)) {
            return Some(field.path.clone());
        }
        self.find_with_condition(column, name)
            .or_else(|| self.find_list_of_objects(column, name))
            .or_else(|| self.find_inside_cell(name))
    }

    /// Finds `a[type=x].b` in Parquet, where `a.type` and `a.b` are fields of their own.
    fn find_with_condition(&self, column: Column, name: &Field) -> Option<Vec<String>> {
        let tested = tested_path(&name.path).filter(|_| self.syntax == Syntax::Parquet)?;
        self.fields.iter().find(|field| field.path == tested)?;
        let keys = name.path.iter().map(|key| split_condition(key).0.to_owned());
        let (mut path, list) = (self.find(column, &Field::new(keys.collect()))?, tested.len() - 2);
        path.get_mut(list)?.clone_from(&name.path[list]);
        Some(path)
    }

    /// Finds `hashtags` where the file has a field such as `hashtags.tag`.
    fn find_list_of_objects(&self, column: Column, name: &Field) -> Option<Vec<String>> {
        self.fields.iter().filter(|_| Columns::LISTS.has(column)).find_map(|field| {
            let (last, list) = field.path.split_last().filter(|(_, list)| !list.is_empty())?;
            let holds_items = column.item_keys().any(|(key, _)| key == last);
            (holds_items && same_name(list.concat(), name.path.concat())).then(|| list.to_vec())
        })
    }

    /// Finds `user.id` where the file has a field `user`, which may hold JSON.
    fn find_inside_cell(&self, name: &Field) -> Option<Vec<String>> {
        self.fields.iter().filter(|_| name.path.len() > 1).find_map(|field| {
            let mut keys = name.path.iter();
            let mut path = Vec::new();
            for own in &field.path {
                let key = keys.next()?;
                let (key, condition) = key.split_at(split_condition(key).0.len());
                // A condition can only be tested on a whole object.
                let is_testable =
                    condition.is_empty() || self.syntax == Syntax::Json || field.path.len() == 1;
                path.push((same_name(own, key) && is_testable).then(|| format!("{own}{condition}"))?);
            }
            path.extend(keys.cloned());
            Some(path)
        })
    }

    /// Decides between edges and lists. Beside `follower` or `followee`, a column such as `following` or `user` is the
    /// other end of an edge. Beside `user` alone, a column such as `following` is a list.
    fn pair_ends(&mut self) {
        let are_both_plural = self.fields.len() == 2 && self.has(Followers) && self.has(Followees);
        if self.has(Follower) || self.has(Followee) || are_both_plural {
            let is_row_id =
                |binding: &Binding| binding.column == User && same_name(binding.path.concat(), "id");
            self.bindings.retain(|binding| !is_row_id(binding));
            for (end, other) in
                [(Follower, Followers), (Followee, Followees), (Follower, User), (Followee, User)]
            {
                if !self.has(end) {
                    self.bindings.iter_mut().filter(|it| it.column == other).for_each(|it| it.column = end);
                }
            }
            self.unbind(&[Followers, Followees, User]);
        } else if !self.has(Followers) && !self.has(Followees) {
            self.unbind(&[User]);
        }
    }

    /// Takes names such as `source` and `target` for the ends of an edge, if both are there.
    pub fn or_edges(self) -> Self {
        if self.kind != Kind::Follows || self.is_complete() || self.has(Follower) || self.has(Followee) {
            return self;
        }
        let mut edges = Self { needs_order: true, ..self.clone() };
        edges.unbind(&[Followers, Followees, User]);
        ENDS.iter().for_each(|(end, names)| edges.claim(*end, names));
        edges.claim(Direction, self.kind.names_of(Direction));
        if edges.is_complete() { edges } else { self }
    }

    /// Takes two of the fields for the ends of an edge.
    pub fn with_ends_at(mut self, indices: [usize; 2]) -> Self {
        let ends = [Follower, Followee].into_iter().zip(indices);
        let bind = |(column, index): (_, usize)| Binding {
            column,
            path: self.fields[index].path.clone(),
            rank: 0,
            is_seen: true,
        };
        self.bindings = ends.map(bind).collect();
        Self { needs_order: true, ..self }
    }

    /// Stops reading the text and the handle, if other columns give all that those could.
    fn drop_unneeded(&mut self, names_users: bool) {
        if self.has_our_names() && self.has(Hashtags) && self.syntax != Syntax::Json {
            self.unbind(&[Text]);
        }
        let needs_handles = |ids, handles| match self.name_of(ids) {
            Some(name) => !name.to_ascii_lowercase().contains("id"),
            None => self.has(Text) || self.has(handles),
        };
        let is_needed =
            names_users || needs_handles(RepostOf, RepostOfHandle) || needs_handles(Mentions, MentionHandles);
        // JSON that lacks these columns counts as having our names, but then its text refers to users by handle.
        let has_references = self.has(Mentions) && (self.has(RepostOf) || self.has(IsRepost));
        if self.has_our_names() && (has_references || !self.has(Text))
            || !is_needed && self.tool.is_none_or(|tool| tool.format == Format::Json)
        {
            self.unbind(&[Handle]);
        }
    }

    /// The format of the file, if it is JSON.
    pub fn format(&self) -> Format {
        self.tool.map_or(Format::Json, |tool| tool.format)
    }

    pub fn unbind(&mut self, columns: &[Column]) {
        self.bindings.retain(|binding| !columns.contains(&binding.column));
    }

    /// Whether reposts and mentions have our own names, and so are taken as they are written.
    pub fn has_our_names(&self) -> bool {
        let is_ours = |column| self.name_of(column).map(|name| same_name(&name, self.kind.our_name(column)));
        let if_unseen = (self.syntax == Syntax::Json && self.tool.is_none()).then_some(true);
        is_ours(Mentions).or(if_unseen) == Some(true)
            && is_ours(RepostOf).or(is_ours(IsRepost)).or(if_unseen) == Some(true)
    }

    /// The columns that the start of the file has.
    pub fn columns(&self) -> Columns {
        self.bindings.iter().filter(|binding| binding.is_seen).map(|binding| binding.column).collect()
    }

    pub fn has(&self, column: Column) -> bool {
        self.bindings.iter().any(|binding| binding.column == column && binding.is_seen)
    }

    /// The file's name for a column.
    pub fn name_of(&self, column: Column) -> Option<String> {
        let seen = self.bindings.iter().filter(|binding| binding.column == column && binding.is_seen);
        // A path into an object that the file has may lead nowhere, so one that is a field is named first.
        let is_field =
            |binding: &&Binding| self.fields.iter().any(|field| field.path.starts_with(&binding.path));
        seen.clone().find(is_field).or(seen.clone().next()).map(|binding| shortened(binding.path.join(".")))
    }

    /// The columns that no row can do without.
    pub fn required(&self) -> &'static [Column] {
        match self.kind {
            Kind::Follows if self.has(Followers) => &[User, Followers],
            Kind::Follows if self.has(Followees) => &[User, Followees],
            Kind::Follows => &[Follower, Followee],
            Kind::Posts if self.has(Text) && !self.has(Hashtags) => &[Time, User, Text],
            Kind::Posts => &[Time, User, Hashtags],
            Kind::Users => &[User, Geography],
        }
    }

    /// How many of the required columns it has.
    pub fn required_found(&self) -> usize {
        self.required().iter().filter(|&&column| self.has(column)).count()
    }

    pub fn is_complete(&self) -> bool {
        self.required_found() == self.required().len()
    }
}

/// The names that `--column` gives for a column.
pub(super) fn given_names(options: &Options, kind: Kind, column: Column) -> impl Iterator<Item = &str> {
    let given = options.columns.iter().filter(move |(ours, _)| same_name(ours, kind.our_name(column)));
    given.map(|(_, theirs)| &**theirs)
}

/// A name that is short enough for a message.
pub(super) fn shortened(mut name: String) -> String {
    name.truncate(name.floor_char_boundary(100));
    name
}
