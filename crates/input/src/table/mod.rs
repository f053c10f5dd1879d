//! Turns the rows of any format into follows, posts or users.

mod follow;
mod person;
mod post;
mod rules;
mod time;

pub(crate) use rules::{Table, Types};
