//! Makes text that quotes users safe to show.

use std::borrow::Cow;

/// The text without the characters that would command a terminal or reverse the text around them.
/// Newlines and tabs stay, so a whole message or page can be passed.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_unprintable) { text.replace(is_unprintable, "").into() } else { text.into() }
}

/// Whether [`printable`] strips a character: a control character, or one of Unicode's `Bidi_Control`.
pub fn is_unprintable(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_and_directions_go_while_writing_stays() {
        assert_eq!(printable("a\u{1b}[2J\r\u{7}\u{9b}b\u{202e}c\u{2067}\u{61c}\n"), "a[2Jbc\n");
        // Persian needs its non-joiner, and emoji their joiner.
        let writing = "#می\u{200c}خواهم\t#שלום 👩\u{200d}🔬";
        assert_eq!(printable(writing), writing);
    }
}
