//! Results go to standard output, and all else to standard error.

use std::io::Write;

/// Writes a result to standard output. A reader that has gone away, as `head` does, is no failure.
pub(crate) fn print(text: &str) {
    std::io::stdout().write_all(text.as_bytes()).ok();
}

/// Writes a line to standard error.
pub(crate) fn note(line: &str) {
    writeln!(std::io::stderr(), "{line}").ok();
}
