//! JSON objects whose keys are column names.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::flat;
use super::keys::Keys;
use super::parse::{Object, json_fault};
use super::text::Text;
use crate::columns::{COLUMN_COUNT, Column, Mapping, Refusal, given_names};
use crate::output::Output;
use crate::table::Table;
use crate::values::{Parsed, utf8};
use crate::{Kind, Options};

/// How many objects, and how many of their keys, are looked at to match the columns.
const SAMPLED: usize = 200;

pub(super) struct Plain {
    pub table: Table,
    keys: Keys,
}

impl Plain {
    pub fn new<'a, I: Iterator<Item = Object<'a>>>(
        objects: &impl Fn() -> I,
        is_live: bool,
        kind: Kind,
        options: &Options,
    ) -> Result<Self, Refusal> {
        let mut names: Vec<String> = Vec::new();
        for (index, object) in objects().enumerate() {
            for key in object.into_keys() {
                if names.len() < SAMPLED && !names.contains(&key) {
                    names.push(key);
                }
            }
            if index % SAMPLED == SAMPLED - 1 && Mapping::new(kind, names.clone(), options).is_complete() {
                break;
            }
        }
        let mut mapping = Mapping::new(kind, names, options);
        let seen = mapping.places;
        let mut keys: Vec<_> = mapping.names.iter().map(|name| (name.clone(), None)).collect();
        // An object may leave out a key that has no value, so a column may first appear far down.
        let holds_posts = kind == Kind::Posts && mapping.has(Column::Time) && mapping.has(Column::User);
        for &(column, usual) in kind.columns().iter().filter(|_| holds_posts) {
            let may_be_late = is_live || !mapping.required().contains(&column);
            let given: Vec<_> = given_names(options, usual).collect();
            let is_needed = column != Column::Text
                && !matches!(column, Column::Time | Column::User)
                && !given.contains(&"");
            if !mapping.has(column) && is_needed && (may_be_late || !given.is_empty()) {
                let late_names = given.into_iter().chain(usual.split(' '));
                let first_late = keys.len();
                keys.extend(late_names.map(|name| (name.to_owned(), Some(column))));
                mapping.places[column as usize] = Some(mapping.names.len());
                mapping.names.push(keys[first_late].0.clone());
            }
        }
        let seen_count = keys.iter().take_while(|(_, column)| column.is_none()).count();
        let mut table = Table::new(mapping, options)?;
        for (place, (_, column)) in keys.iter_mut().enumerate().take(seen_count) {
            *column = table.mapping.column_at(place);
        }
        let time_key = table.mapping.name_of(Column::Time).unwrap_or_default().to_owned();
        table.learn_times(
            &mut objects().filter_map(|object| Some(Text::of(object.get(&time_key)?).ok()?.to_vec())),
        )?;
        if kind == Kind::Posts {
            table.mapping.places = seen;
        }
        Ok(Self { table, keys: Keys { all: keys, seen: seen_count } })
    }

    pub fn push(&self, record: &[u8], output: &mut Output) -> Parsed<()> {
        let mut flat = [&[][..]; COLUMN_COUNT];
        if flat::fill(record, &self.keys, &mut flat).is_some() {
            return self.table.push(&flat, output);
        }
        let mut cells = Cells::default();
        let mut deserializer = serde_json::Deserializer::from_str(utf8(record)?);
        let filled = deserializer.deserialize_map(Filler { keys: &self.keys, cells: &mut cells });
        filled.and_then(|()| deserializer.end()).map_err(json_fault)?;
        self.table.push(&cells.each_ref().map(|cell| cell.trim_ascii()), output)
    }
}

type Cells<'a> = [Text<'a>; COLUMN_COUNT];

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

struct Filler<'a, 'de> {
    keys: &'a Keys,
    cells: &'a mut Cells<'de>,
}

impl<'de> Visitor<'de> for Filler<'_, 'de> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut object: M) -> Result<(), M::Error> {
        while let Some(Name(name)) = object.next_key()? {
            match self.keys.column(name.as_bytes()) {
                Some(column) => {
                    self.cells[column as usize] = cell(object.next_value()?).map_err(M::Error::custom)?;
                }
                _ => drop(object.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

/// An array is left as it is written, which is one of the ways to write a list, unless it has escapes.
fn cell(value: &RawValue) -> serde_json::Result<Text<'_>> {
    if !value.get().starts_with('[') || !value.get().contains('\\') {
        return Text::of(value);
    }
    let items: Vec<Text<'_>> = serde_json::from_str(value.get())?;
    let items: Vec<_> = items.iter().map(Text::as_str).collect();
    Ok(Text(format!("[{}]", items.join(",")).into()))
}
