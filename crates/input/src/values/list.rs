//! Lists in a cell: `a b`, `a,b`, `#a #b`, `#a#b`, `['a', 'b']`, `{a,b}` or `c("a", "b")`.

use super::cell::{Parsed, is_missing, shown, utf8};

/// Calls `each` with the items of a list.
pub(crate) fn for_each_item(cell: &[u8], mut each: impl FnMut(&[u8]) -> Parsed<()>) -> Parsed<()> {
    if is_missing(cell) || cell == b"character(0)" {
        return Ok(());
    }
    if matches!(cell, [b'[', b'{', ..] | [b'{', b'"' | b'\'', ..]) && cell.contains(&b':') {
        return Err(format!(
            "{} holds objects; write a list of names, or read the platform's own JSON",
            shown(cell)
        ));
    }
    let cell = cell.strip_prefix(b"c(").unwrap_or(cell);
    let mut each_word = |word: &[u8]| match unwrapped(word) {
        [] => Ok(()),
        item => each(item),
    };
    if cell.is_ascii() {
        return cell.split(|&byte| separates(byte)).try_for_each(each_word);
    }
    let separates = |letter: char| match letter {
        '\0'..='\x7f' => separates(letter as u8),
        _ => letter.is_whitespace() || matches!(letter, '，' | '、' | '；' | '،' | '\u{200b}' | '\u{feff}'),
    };
    utf8(cell)?.split(separates).try_for_each(|word| each_word(word.as_bytes()))
}

fn separates(byte: u8) -> bool {
    matches!(byte, 0..=b' ' | b',' | b';' | b'|')
}

/// A word without the brackets, quotes or full stop around it.
fn unwrapped(mut word: &[u8]) -> &[u8] {
    while let [b'[' | b'{' | b'(' | b'\'' | b'"', rest @ ..] | [b'u', b'\'', rest @ .., b'\'' | b']'] = word {
        word = rest;
    }
    while let [rest @ .., b']' | b'}' | b')' | b'\'' | b'"' | b'.'] = word {
        word = rest;
    }
    word
}
