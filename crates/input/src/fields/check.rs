//! Checks that a file has the columns that it needs, and that `--column` names columns that exist.

use groundswell_core::Error;

use super::column::Column::{self, *};
use super::column::{Columns, Kind};
use super::field::same_name;
use super::mapping::{Binding, Mapping, Syntax, given_names};
use super::refusal::Refusal;
use crate::Options;
use crate::values::shown;

/// How many of a file's fields a message lists.
const LISTED_FIELDS: usize = 20;

impl Mapping {
    /// Fails if a column is missing that is required or was named by `--column`, unless it is among `excused`.
    pub fn check(&self, excused: Columns, options: &Options) -> Result<(), Refusal> {
        for &(column, _) in self.kind.columns() {
            let is_asked_for = self.kind == Kind::Posts
                && self.syntax != Syntax::Json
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
}

/// Fails if `--column` names a column that we do not have.
pub(crate) fn check_given_names(options: &Options) -> Result<(), Error> {
    let of_kind = |kind: Kind| kind.columns().iter().map(move |&(column, _)| kind.our_name(column));
    let mut known: Vec<_> = [Kind::Follows, Kind::Posts, Kind::Users].into_iter().flat_map(of_kind).collect();
    known.sort_unstable();
    known.dedup();
    match options.columns.iter().find(|(ours, _)| !known.iter().any(|name| same_name(name, ours))) {
        Some((ours, theirs)) => Err(Error::BadInput(format!(
            "--column {ours}={theirs}: the name before = is one of {}",
            known.join(", ")
        ))),
        None => Ok(()),
    }
}
