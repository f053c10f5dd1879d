//! Hashtags: how they are compared, and how they are found in running text.

use unicode_normalization::char::is_combining_mark;

use super::cell::{Parsed, case_folded, utf8};

/// A hashtag as it is compared: NFKC, case-folded, without its `#`. `None` if nothing is left.
pub fn normalise_hashtag(text: &str) -> Option<String> {
    let mut hashtag = case_folded(text.trim());
    hashtag.drain(..hashtag.len() - hashtag.trim_start_matches('#').len());
    Some(hashtag).filter(|hashtag| !hashtag.is_empty())
}

/// Calls `each` with the hashtags of a text in any script, as they are spelt there.
pub(crate) fn for_each_in_text(text: &[u8], mut each: impl FnMut(&[u8]) -> Parsed<()>) -> Parsed<()> {
    const WIDE_SIGN: &[u8] = "＃".as_bytes();
    let mut signs = memchr::memchr2_iter(b'#', WIDE_SIGN[0], text)
        .filter(|&at| text[at] == b'#' || text[at..].starts_with(WIDE_SIGN))
        .peekable();
    if signs.peek().is_none() {
        return Ok(());
    }
    let text = utf8(text)?;
    let mut last_end = 0;
    for at in signs {
        let (before, from_sign) = text.split_at(at);
        let rest = from_sign.strip_prefix(['#', '＃']).unwrap_or(from_sign);
        let word = &rest[..rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len())];
        if (at == last_end || may_precede(before)) && word.chars().any(char::is_alphabetic) {
            each(word.as_bytes())?;
            last_end = text.len() - rest.len() + word.len();
        }
    }
    Ok(())
}

fn is_in_word(letter: char) -> bool {
    if letter.is_ascii() {
        return letter.is_ascii_alphanumeric() || letter == '_';
    }
    // Joiners, middle dots and the like belong to words in Persian, Catalan, Japanese, Hebrew and Tibetan.
    letter.is_alphanumeric()
        || is_combining_mark(letter)
        || matches!(letter, '\u{200c}' | '\u{200d}' | '·' | '・' | '־' | '׳' | '״' | '་')
}

/// Whether a `#` after this text starts a hashtag, being no part of a word, an entity or a link.
fn may_precede(before: &str) -> bool {
    const MAX_LINK_BYTES: usize = 300;
    // Exports that keep a post on one line write its line breaks as \n.
    if before.ends_with(' ') || before.ends_with("\\n") {
        return true;
    }
    let recent = &before.as_bytes()[before.len().saturating_sub(MAX_LINK_BYTES)..];
    let word = recent.rsplit(|byte| !byte.is_ascii_graphic()).next().unwrap_or(recent);
    let ends_an_emoji = |letter| matches!(letter, '\u{fe0e}' | '\u{fe0f}' | '\u{20e3}');
    !before.ends_with(|letter| letter == '&' || is_in_word(letter) && !ends_an_emoji(letter))
        && !word.windows(3).any(|three| three == b"://")
}
