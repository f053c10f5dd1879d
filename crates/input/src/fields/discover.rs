//! Lists the fields that JSON records have.

use foldhash::HashSet;

use super::field::Field;
use super::lexer::{Lexed, Lexer, as_json};

const MAX_FIELDS: usize = 2_000;
/// Of the keys of one object, which may be ids and not names.
const MAX_KEYS: usize = 300;
const MAX_PATH_KEYS: usize = 10;
/// How many of a list's elements are looked at.
const SAMPLED_ELEMENTS: usize = 100;

#[derive(Default)]
struct Discovery {
    fields: Vec<Field>,
    known: HashSet<Vec<String>>,
    path: Vec<String>,
}

/// The path to every value, in order of first appearance. A malformed record gives those before its fault.
pub(crate) fn fields_of<'a>(records: impl Iterator<Item = &'a [u8]>) -> Vec<Field> {
    let mut discovery = Discovery::default();
    for record in records {
        discovery.path.clear();
        discovery.value(&mut Lexer::new(record)).ok();
    }
    discovery.fields
}

impl Discovery {
    fn value(&mut self, json: &mut Lexer<'_>) -> Lexed<()> {
        let mut count = 0;
        match json.peek()? {
            _ if self.path.len() == MAX_PATH_KEYS => json.skip()?,
            b'{' => json.members(|json, key| {
                count += 1;
                if count > MAX_KEYS {
                    return json.skip();
                }
                self.path.push(String::from_utf8_lossy(key).into_owned());
                let walked = self.value(json).inspect_err(|_| self.add_path());
                self.path.pop();
                walked
            })?,
            b'[' => json.elements(|json| {
                count += 1;
                if count > SAMPLED_ELEMENTS { json.skip() } else { self.value(json) }
            })?,
            b'"' => {
                let text = json.string()?;
                let holds_json = text.starts_with(b"{") || text.starts_with(b"[{");
                count += usize::from(holds_json && self.value(&mut json.nested(&as_json(&text))).is_ok());
            }
            _ => json.skip()?,
        }
        if count == 0 {
            self.add_path();
        }
        Ok(())
    }

    fn add_path(&mut self) {
        if !self.path.is_empty() && self.fields.len() < MAX_FIELDS && !self.known.contains(&self.path) {
            self.known.insert(self.path.clone());
            self.fields.push(Field::new(self.path.clone()));
        }
    }
}
