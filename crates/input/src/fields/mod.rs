//! One model of a record for delimited text, JSON and Parquet.
//!
//! A field is a path such as `user.id`, through objects, lists of objects and JSON held in a string. A
//! [`Mapping`] says which fields are read as which of our columns, a [`Plan`] is the same as a tree, and a
//! [`Record`] holds the values that the plan finds.

mod check;
mod column;
mod discover;
mod field;
mod flat;
mod lexer;
mod mapping;
mod plan;
mod record;
mod refusal;
mod row;
mod summary;
mod tools;

pub(crate) use check::check_given_names;
pub use column::Kind;
pub(crate) use column::{Column, Columns};
pub(crate) use discover::fields_of;
pub(crate) use field::{Field, same_name};
pub(crate) use flat::FlatReader;
pub(crate) use lexer::{Lexed, Lexer, container_end};
pub(crate) use mapping::{Mapping, Syntax};
pub(crate) use plan::{Plan, PlannedCell};
pub(crate) use record::Record;
pub(crate) use refusal::Refusal;
pub(crate) use row::{CellRow, RecordRow, Row};
pub(crate) use tools::{TOOLS, Tool};
