//! Characters that a program has written as escapes.

use std::borrow::Cow;

/// Decodes the backslash escapes of JSON and Python. Any other backslash is kept.
pub(crate) fn unescaped(text: &[u8]) -> Vec<u8> {
    let (decoded, has_bytes) = with_escapes(text, false);
    // `\xe9` is a byte in Python's bytes, and a character in its strings.
    if has_bytes && str::from_utf8(&decoded).is_err() { with_escapes(text, true).0 } else { decoded }
}

/// The decoded text, and whether it had an escape such as `\xe9`.
fn with_escapes(mut text: &[u8], are_bytes_characters: bool) -> (Vec<u8>, bool) {
    let (mut decoded, mut has_bytes) = (Vec::with_capacity(text.len()), false);
    while let Some(at) = memchr::memchr(b'\\', text) {
        decoded.extend_from_slice(&text[..at]);
        let escape = &text[at + 1..];
        let digits = |start: usize, count: usize| hexadecimal(escape.get(start..start + count)?);
        let (code, length) = match escape.first() {
            Some(b'n') => (0x0a, 1),
            Some(b'r') => (0x0d, 1),
            Some(b't') => (0x09, 1),
            Some(b'b') => (0x08, 1),
            Some(b'f') => (0x0c, 1),
            Some(&byte @ (b'"' | b'\'' | b'\\' | b'/')) => (byte.into(), 1),
            Some(b'x') if let Some(code) = digits(1, 2) => (code, 3),
            Some(b'U') if let Some(code) = digits(1, 8) => (code, 9),
            Some(b'u') if let Some(code) = digits(1, 4) => match (code, escape.get(5..7), digits(7, 4)) {
                (0xd800..0xdc00, Some(b"\\u"), Some(low @ 0xdc00..0xe000)) => {
                    (0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00), 11)
                }
                _ => (code, 5),
            },
            _ => (b'\\'.into(), 0),
        };
        if length == 3 && !are_bytes_characters {
            has_bytes = true;
            decoded.push(code as u8);
        } else {
            push_character(code, &mut decoded);
        }
        text = &escape[length..];
    }
    decoded.extend_from_slice(text);
    (decoded, has_bytes)
}

/// A cell with backslash escapes decoded, and those that R writes on Windows, such as `<U+51E7>`.
pub(crate) fn decoded(cell: &[u8]) -> Cow<'_, [u8]> {
    let cell: Cow<'_, [u8]> = if cell.contains(&b'\\') { unescaped(cell).into() } else { cell.into() };
    let (mut decoded, mut copied) = (Vec::new(), 0);
    for at in memchr::memchr_iter(b'<', &cell) {
        let Some(rest) = cell[at..].strip_prefix(b"<U+") else { continue };
        if let Some(length) = rest.iter().take(9).position(|&byte| byte == b'>')
            && let Some(code) = hexadecimal(&rest[..length]).filter(|_| length >= 4)
        {
            decoded.extend_from_slice(&cell[copied..at]);
            push_character(code, &mut decoded);
            copied = at + length + 4;
        }
    }
    if copied == 0 { cell } else { [&decoded, &cell[copied..]].concat().into() }
}

fn hexadecimal(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?))
}

/// Platforms cut texts in the middle of an emoji, which leaves half of a surrogate pair.
fn push_character(code: u32, text: &mut Vec<u8>) {
    let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
    text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}
