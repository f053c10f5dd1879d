//! Lists in a cell: `a b`, `a,b`, `#a #b`, `#a#b`, `['a', 'b']`, `{a,b}` or `c("a", "b")`.

use super::cell::{Parsed, is_missing, shown, utf8};
use super::escape::decoded;

/// Calls `each` with the items of a list.
pub(crate) fn for_each_item(cell: &[u8], each: &mut dyn FnMut(&[u8]) -> Parsed<()>) -> Parsed<()> {
    if is_missing(cell) || matches!(cell, b"character(0)" | b"[nan]" | b"[None]") {
        return Ok(());
    }
    // R, Python and Spark write lists as calls such as `c(…)` and `set()`, and Python objects as `User(id=1)`.
    let call = cell.strip_prefix(b"[").unwrap_or(cell);
    let arguments = match call.split_at(call.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()) {
        ([_, ..], [b'(', arguments @ ..]) if matches!(arguments, [.., b')'] | [.., b')', b']']) => {
            Some(arguments)
        }
        _ => None,
    };
    if matches!(cell, [b'[', b'{', ..] | [b'{', b'"' | b'\'', ..]) && cell.contains(&b':')
        || arguments.is_some_and(|arguments| arguments.contains(&b'='))
    {
        return Err(format!(
            "{} holds objects, where a list of names should be; --column hashtags= or --column mentions= takes \
             them from the text instead",
            shown(cell)
        ));
    }
    let cell = arguments.unwrap_or(cell);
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
