//! Turns the rows of any format into follows, posts or users.

mod follow;
mod post;
mod rules;
mod time;
mod user;

pub(crate) use rules::{ColumnTypes, Records, Table};
