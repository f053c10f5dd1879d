//! Lists in a cell: `a b`, `a,b`, `#a #b`, `#a#b`, `['a', 'b']`, `{a,b}` or `c("a", "b")`.

use super::cell::{Parsed, is_missing, shown, utf8};
use super::escape::decoded;

/// Calls `each` with the items of a list.
pub(crate) fn for_each_item(cell: &[u8], mut each: impl FnMut(&[u8]) -> Parsed<()>) -> Parsed<()> {
    if is_missing(cell) || cell == b"character(0)" {
        return Ok(());
    }
    if matches!(cell, [b'[', b'{', ..] | [b'{', b'"' | b'\'', ..]) && cell.contains(&b':') {
        return Err(format!("{} holds objects, where a list of names should be", shown(cell)));
    }
    let cell = cell.strip_prefix(b"c(").unwrap_or(cell);
    let is_simple =
        cell.iter().fold(true, |all, &byte| all & (byte.is_ascii() & (byte != b'\\') & (byte != b'<')));
    let mut each_word = |word: &[u8]| match unwrapped(word) {
        [] => Ok(()),
        item => each(item),
    };
    if is_simple {
        return cell.split(|&byte| separates(byte)).try_for_each(each_word);
    }
    let separates = |letter: char| match letter {
        '\0'..='\x7f' => separates(letter as u8),
        _ => letter.is_whitespace() || matches!(letter, '，' | '、' | '；' | '،' | '\u{200b}' | '\u{feff}'),
    };
    utf8(&decoded(cell))?.split(separates).try_for_each(|word| each_word(word.as_bytes()))
}

fn separates(byte: u8) -> bool {
    matches!(byte, 0..=b' ' | b',' | b';' | b'|')
}

/// A word without the brackets, quotes or full stop around it.
#[inline(always)]
fn unwrapped(mut word: &[u8]) -> &[u8] {
    if matches!(word, [b'0'..=b'9' | b'a'..=b'z' | b'#', .., b'0'..=b'9' | b'a'..=b'z']) {
        return word;
    }
    while let [b'[' | b'{' | b'(', rest @ ..] = word {
        word = rest;
    }
    // Python marks its strings u'…' and its bytes b'…'.
    if let [b'u' | b'b', rest @ ..] = word
        && matches!(rest, [b'\'', .., b'\'' | b']'])
    {
        word = rest;
    }
    while let [b'\'' | b'"', rest @ ..] = word {
        word = rest;
    }
    while let [rest @ .., b']' | b'}' | b')' | b'\'' | b'"' | b'.'] = word {
        word = rest;
    }
    word
}
