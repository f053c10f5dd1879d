//! One model of a record for delimited text, JSON and Parquet.
//!
//! A field is a path such as `user.id`, through objects, lists of objects and JSON held in a string. A
//! [`Mapping`] says which fields are read as which of our columns, a [`Plan`] is the same as a tree, and a
//! [`Record`] holds the values that the plan finds.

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
mod tools;

pub use column::Kind;
pub(crate) use column::{COLUMN_COUNT, Column, Columns};
pub(crate) use discover::fields_of;
pub(crate) use field::{Field, same_name};
pub(crate) use flat::FlatRow;
pub(crate) use lexer::container_end;
pub(crate) use mapping::{Mapping, Syntax, check_given_names};
pub(crate) use plan::{Node, Plan};
pub(crate) use record::Record;
pub(crate) use refusal::Refusal;
pub(crate) use row::{RecordRow, Row};
pub(crate) use tools::TOOLS;
