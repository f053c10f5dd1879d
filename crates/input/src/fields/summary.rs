//! What a job's summary says about a mapping: which field is read as what, and which are ignored.

use std::fmt;

use super::field::{Field, split_condition, tested_path};
use super::mapping::{Binding, Mapping, Syntax, shortened};

/// How many of the ignored fields are named.
const LISTED_FIELDS: usize = 100;

impl Mapping {
    /// The file's columns, or the outermost keys of its JSON, of which nothing is read.
    pub fn ignored(&self) -> Vec<String> {
        let depth = if self.syntax == Syntax::Json { 1 } else { usize::MAX };
        let reads = |binding: &Binding, field: &Field| {
            let mut keys = binding.path.iter().zip(&field.path).take(depth);
            keys.all(|(bound, own)| split_condition(bound).0 == split_condition(own).0)
                || tested_path(&binding.path).is_some_and(|tested| tested == field.path)
        };
        let mut names = Vec::new();
        for field in
            self.fields.iter().filter(|field| !self.bindings.iter().any(|binding| reads(binding, field)))
        {
            let name = shortened(field.path[..depth.min(field.path.len())].join("."));
            if names.len() == LISTED_FIELDS {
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

impl fmt::Display for Mapping {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let read = self.kind.columns().iter().filter_map(|&(column, _)| {
            let (ours, theirs) = (self.kind.our_name(column), self.name_of(column)?);
            Some(if ours == theirs { theirs } else { format!("{ours} ← {theirs}") })
        });
        let mut parts = Vec::from_iter(self.tool.map(|tool| tool.name.to_owned()));
        parts.push(Vec::from_iter(read).join(", "));
        if let ignored @ [_, ..] = &self.ignored()[..] {
            parts.push(format!("ignored: {}", ignored.join(", ")));
        }
        formatter.write_str(&parts.join("; ").replace(char::is_control, " "))
    }
}
