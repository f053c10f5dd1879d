//! Which of a file's fields is read as which of our columns.

use std::borrow::Borrow;
use std::fmt;

use super::column::Column::{self, *};
use super::column::{Columns, ENDS, Kind};
use super::field::{Field, same_name};
use super::refusal::Refusal;
use super::tools::{Tool, identified_by, ranked};
use crate::values::{Parsed, shown};
use crate::{Format, Options};

/// How many of a file's fields a message lists.
const LISTED_FIELDS: usize = 20;
const LISTED_IGNORED: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// Every row has the same fields.
    Table,
    /// An object may leave out a key, so a field may first appear far down.
    Json,
}

/// A path that is read as a column.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub column: Column,
    pub path: Vec<String>,
    /// Of a column's paths that have a value in a row, those of the lowest rank count.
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
    /// Matches what it can, as the tool that the fields identify. [`Self::check`] tells whether that is enough.
    pub fn new(kind: Kind, syntax: Syntax, fields: Vec<Field>, options: &Options) -> Self {
        let asked_for = options.format.filter(|format| syntax == Syntax::Json && format.is_json());
        let is_allowed = |tool: &&Tool| match tool.format {
            _ if tool.kind != kind => false,
            Format::Bluesky if syntax == Syntax::Table => false,
            format => {
                asked_for.is_none_or(|asked| asked == format || kind != Kind::Posts && asked != Format::Json)
            }
        };
        let tool = identified_by(&fields).find(is_allowed);
        Self::of_tool(kind, syntax, fields, tool, options)
    }

    pub fn of_table(kind: Kind, names: &[String], options: &Options) -> Self {
        Self::new(kind, Syntax::Table, names.iter().map(|name| Field::named(name)).collect(), options)
    }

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
        let listed = tool.map_or(&[][..], |tool| tool.fields);
        let is_ordered_by_time = tool.is_some_and(|tool| tool.format == Format::Bluesky);
        let needs_time = kind != Kind::Follows || is_ordered_by_time || options.follows_until.is_some();
        let is_off = |column| {
            let is_unneeded = column == Time && !needs_time;
            is_unneeded || given_names(options, kind, column).any(str::is_empty)
        };
        let columns = || kind.columns().iter().map(|&(column, _)| column).filter(|&column| !is_off(column));
        let given = |column| given_names(options, kind, column).map(Field::named);
        columns().for_each(|column| mapping.claim(column, given(column)));
        let named = mapping.columns();
        let shown = tool.filter(|_| options.user_names.is_some()).map(|tool| (Handle, tool.shown_handle));
        // A tool's handle belongs to the tool's own user.
        let is_replaced = |column| named.has(column) || column == Handle && named.has(User);
        for &(column, paths) in
            listed.iter().chain(&shown).filter(|(column, _)| !is_off(*column) && !is_replaced(*column))
        {
            ranked(paths).for_each(|(rank, path)| mapping.bind(column, rank, Field::named(path)));
        }
        let is_usual = |column: &Column| match tool {
            Some(tool) if tool.format == Format::Bluesky || kind == Kind::Follows => false,
            _ => !listed.contains(&(*column, "")) && !matches!(column, Direction | UtcOffset),
        };
        columns().filter(is_usual).for_each(|column| mapping.claim(column, kind.names_of(column)));
        match kind {
            Kind::Follows if tool.is_none() => mapping.pair_ends(),
            Kind::Posts => mapping.drop_unneeded(options.user_names.is_some()),
            _ => {}
        }
        if syntax == Syntax::Json && kind == Kind::Posts {
            let late =
                columns().filter(|&column| !mapping.has(column) && !matches!(column, Time | Date | User));
            for column in late.collect::<Vec<_>>() {
                given(column).for_each(|name| mapping.bind_late(column, 0, &name));
                if tool.is_none() && is_usual(&column) && column != Handle {
                    (1..)
                        .zip(kind.names_of(column))
                        .for_each(|(rank, name)| mapping.bind_late(column, rank, name));
                }
            }
        }
        mapping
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

    fn bind_late(&mut self, column: Column, rank: u16, name: &Field) {
        if self.find(column, name).is_none() {
            self.bindings.push(Binding { column, path: name.path.clone(), rank, is_seen: false });
        }
    }

    /// The path that a name stands for, as the file spells it: a field, a list of objects, or a path into a cell.
    fn find(&self, column: Column, name: &Field) -> Option<Vec<String>> {
        if let Some(field) = self.fields.iter().find(|field| field.has_name_of(name)) {
            return Some(field.path.clone());
        }
        let holding_items = |field: &Field| {
            let (last, list) = field.path.split_last().filter(|(_, list)| !list.is_empty())?;
            (column.item_keys().any(|(key, _)| key == last) && same_name(list.concat(), name.path.concat()))
                .then(|| list.to_vec())
        };
        let holding_json = |field: &Field| {
            let mut keys = name.path.iter();
            let mut path = Vec::new();
            for own in &field.path {
                let key = keys.next()?;
                let (key, condition) = key.split_at(key.find('[').unwrap_or(key.len()));
                // A condition can only be tested on a whole object.
                let is_testable =
                    condition.is_empty() || self.syntax == Syntax::Json || field.path.len() == 1;
                path.push((same_name(own, key) && is_testable).then(|| format!("{own}{condition}"))?);
            }
            path.extend(keys.cloned());
            Some(path)
        };
        let as_list =
            Columns::LISTS.has(column).then(|| self.fields.iter().find_map(holding_items)).flatten();
        as_list.or_else(|| (name.path.len() > 1).then(|| self.fields.iter().find_map(holding_json))?)
    }

    /// Beside a follower or a followee, a plural or `user` names the other end. Beside `user`, a plural is a list.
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
    pub fn with_ends_at(mut self, places: [usize; 2]) -> Self {
        self.bindings.clear();
        for (column, place) in [Follower, Followee].into_iter().zip(places) {
            self.bindings.push(Binding {
                column,
                path: self.fields[place].path.clone(),
                rank: 0,
                is_seen: true,
            });
        }
        Self { needs_order: true, ..self }
    }

    /// Leaves out the text and the handle where other columns say all that they could.
    fn drop_unneeded(&mut self, names_users: bool) {
        if self.is_plain() && self.has(Hashtags) && self.syntax == Syntax::Table {
            self.unbind(&[Text]);
        }
        let needs_handles = |ids, handles| match self.name_of(ids) {
            Some(name) => !name.to_ascii_lowercase().contains("id"),
            None => self.has(Text) || self.has(handles),
        };
        let is_needed =
            names_users || needs_handles(RepostOf, RepostOfHandle) || needs_handles(Mentions, MentionHandles);
        // JSON counts as plain even while it lacks such columns, and then its text names users by handle.
        let has_references = self.has(Mentions) && (self.has(RepostOf) || self.has(IsRepost));
        if self.is_plain() && (has_references || !self.has(Text))
            || !is_needed && self.tool.is_none_or(|tool| tool.format == Format::Json)
        {
            self.unbind(&[Handle]);
        }
    }

    /// What `--format` calls its JSON.
    pub fn format(&self) -> Format {
        self.tool.map_or(Format::Json, |tool| tool.format)
    }

    pub fn unbind(&mut self, columns: &[Column]) {
        self.bindings.retain(|binding| !columns.contains(&binding.column));
    }

    /// Whether reposts and mentions have our own names, and so are taken as they are written.
    pub fn is_plain(&self) -> bool {
        let is_ours = |column| self.name_of(column).map(|name| same_name(&name, self.kind.our_name(column)));
        let late = (self.syntax == Syntax::Json && self.tool.is_none()).then_some(true);
        is_ours(Mentions).or(late) == Some(true)
            && is_ours(RepostOf).or(is_ours(IsRepost)).or(late) == Some(true)
    }

    /// The columns that the start of the file has.
    pub fn columns(&self) -> Columns {
        self.bindings.iter().filter(|binding| binding.is_seen).map(|binding| binding.column).collect()
    }

    pub fn has(&self, column: Column) -> bool {
        self.bindings.iter().any(|binding| binding.column == column && binding.is_seen)
    }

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
    pub fn score(&self) -> usize {
        self.required().iter().filter(|&&column| self.has(column)).count()
    }

    pub fn is_complete(&self) -> bool {
        self.score() == self.required().len()
    }

    /// Fails if a column is missing that is required or was named by `--column`, unless it is among `excused`.
    pub fn check(&self, excused: Columns, options: &Options) -> Result<(), Refusal> {
        for &(column, _) in self.kind.columns() {
            let is_asked_for = self.kind == Kind::Posts
                && self.syntax == Syntax::Table
                && !matches!(column, Text | Handle)
                && given_names(options, self.kind, column).any(|name| !name.is_empty());
            if !self.has(column)
                && !excused.has(column)
                && (is_asked_for || self.required().contains(&column))
            {
                return Err(self.missing(column));
            }
        }
        let is_repeated =
            |binding: &&Binding| self.fields.iter().filter(|it| it.path == binding.path).count() > 1;
        match self.bindings.iter().find(is_repeated) {
            Some(binding) => {
                Err(format!("two columns are named {}; rename one", shown(binding.path.join(".").as_bytes()))
                    .into())
            }
            None => Ok(()),
        }
    }

    /// The refusal of a table that is no edge list.
    pub fn missing_end(&self) -> Refusal {
        self.missing(if self.has(Follower) { Followee } else { Follower })
    }

    fn missing(&self, column: Column) -> Refusal {
        let names = self.fields.iter().take(LISTED_FIELDS).map(|field| shown(field.name().as_bytes()));
        let (kind, ours, names) = (self.kind, self.kind.our_name(column), Vec::from_iter(names).join(", "));
        let message = format!(
            "{kind} need a column \"{ours}\", and the file has {names}; add a header that names it, or pass --column \
             {ours}=NAME"
        );
        let only_posts_have = [Hashtags, Text, RepostOf, IsRepost, Mentions];
        if self.columns().has_any(&only_posts_have) || self.tool.is_some() {
            // The columns that it has show that it is of no other kind.
            return Refusal::Other(message);
        }
        Refusal::MissingColumn(message)
    }

    /// Our name and the file's for each column that is read.
    pub fn pairs(&self) -> Vec<(Column, String)> {
        self.kind.columns().iter().filter_map(|&(column, _)| Some((column, self.name_of(column)?))).collect()
    }

    /// The file's columns, or its outermost keys, of which nothing is read.
    pub fn ignored(&self) -> Vec<String> {
        let depth = if self.syntax == Syntax::Json { 1 } else { usize::MAX };
        let is_read = |field: &&Field| {
            let is_same = |(bound, own): (&String, &String)| bound.split('[').next() == own.split('[').next();
            self.bindings.iter().any(|binding| binding.path.iter().zip(&field.path).take(depth).all(is_same))
        };
        let mut names = Vec::new();
        for field in self.fields.iter().filter(|field| !is_read(field)) {
            let name = shortened(field.path[..depth.min(field.path.len())].join("."));
            if names.len() == LISTED_IGNORED {
                names.push("…".to_owned());
                break;
            }
            if !name.is_empty() && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}

/// Which field is read as what, and which are ignored.
impl fmt::Display for Mapping {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pair = |(column, theirs): (Column, String)| match self.kind.our_name(column) {
            ours if ours == theirs => theirs,
            ours => format!("{ours} ← {theirs}"),
        };
        let tool = self.tool.map(|tool| format!("{}; ", tool.name)).unwrap_or_default();
        let pairs = Vec::from_iter(self.pairs().into_iter().map(pair)).join(", ");
        let ignored = Some(self.ignored())
            .filter(|names| !names.is_empty())
            .map(|names| format!("; ignored: {}", names.join(", ")));
        formatter.write_str(
            &format!("{tool}{pairs}{}", ignored.unwrap_or_default()).replace(char::is_control, " "),
        )
    }
}

/// What `--column` calls a column.
fn given_names(options: &Options, kind: Kind, column: Column) -> impl Iterator<Item = &str> {
    let given = options.columns.iter().filter(move |(ours, _)| same_name(ours, kind.our_name(column)));
    given.map(|(_, theirs)| &**theirs)
}

fn shortened(mut name: String) -> String {
    name.truncate(name.floor_char_boundary(100));
    name
}

/// Fails if `--column` names a column that we do not have.
pub(crate) fn check_given_names(options: &Options) -> Parsed<()> {
    let of_kind = |kind: Kind| kind.columns().iter().map(move |&(column, _)| kind.our_name(column));
    let mut known: Vec<_> = [Kind::Follows, Kind::Posts, Kind::Users].into_iter().flat_map(of_kind).collect();
    known.sort_unstable();
    known.dedup();
    match options.columns.iter().find(|(ours, _)| !known.iter().any(|name| same_name(name, ours))) {
        Some((ours, theirs)) => {
            Err(format!("--column {ours}={theirs}: the name before = is one of {}", known.join(", ")))
        }
        None => Ok(()),
    }
}
