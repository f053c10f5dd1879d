//! Results go to standard output, and all else to standard error. Any of it may quote a user's file, so control
//! characters are removed from it.

use std::io::{self, Write};

use groundswell_core::{is_unprintable, printable};

/// Writes a result to standard output. A reader that has gone away, as `head` does, is no failure.
pub(crate) fn print(text: &str) {
    io::stdout().write_all(printable(text).as_bytes()).ok();
}

/// Writes a line of JSON to standard output. What [`print`] would strip is escaped, so a program reads it unchanged.
pub(crate) fn print_json(json: &str) -> io::Result<()> {
    let mut line = String::with_capacity(json.len() + 1);
    for character in json.chars().chain(['\n']) {
        match is_unprintable(character) {
            true => line += &format!("\\u{:04x}", u32::from(character)),
            false => line.push(character),
        }
    }
    io::stdout().write_all(line.as_bytes())
}

/// Clears the terminal that standard output goes to.
pub(crate) fn clear_screen() {
    io::stdout().write_all(b"\x1b[H\x1b[2J").ok();
}

/// Writes a line to standard error.
pub(crate) fn note(line: &str) {
    writeln!(io::stderr(), "{}", printable(line)).ok();
}
