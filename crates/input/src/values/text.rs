//! The running text of a post: its hashtags, its mentions, and whom it retweets.
//!
//! The rules are those that twitter-text's conformance cases describe, with Weibo's closed topics added.

use std::borrow::Cow;

use unicode_normalization::char::is_combining_mark;

use super::cell::{Parsed, utf8};
use super::escape::decoded;
use crate::scan::next_of;

const ELLIPSIS: &[u8] = "…".as_bytes();
const MAX_LINK_BYTES: usize = 300;

/// A text without the escapes, the `b'…'` or the HTML that it was saved in.
#[inline(always)]
pub(crate) fn readable(cell: &[u8]) -> Cow<'_, [u8]> {
    let text = match cell {
        [b'b', b'\'', inside @ .., b'\''] | [b'b', b'"', inside @ .., b'"'] => inside,
        _ => cell,
    };
    if next_of([b'\\', b'<'], text, 0) == text.len() { text.into() } else { without_markup(text) }
}

#[inline(never)]
fn without_markup(text: &[u8]) -> Cow<'_, [u8]> {
    let text = decoded(text);
    if !["</p>", "</a>", "</span>"].iter().any(|tag| memchr::memmem::find(&text, tag.as_bytes()).is_some()) {
        return text;
    }
    let mut pieces = text.split(|&byte| byte == b'<');
    let mut plain = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let end = memchr::memchr(b'>', piece).map_or(0, |end| end + 1);
        // A span stands inside a word, as in `#<span>kite</span>`.
        if !piece.starts_with(b"span") && !piece.starts_with(b"/span") {
            plain.push(b' ');
        }
        plain.extend_from_slice(&piece[end..]);
    }
    plain.trim_ascii().to_vec().into()
}

/// The text before a final ellipsis, which shows that it was cut short. Only a link may follow the ellipsis.
#[inline(always)]
pub(crate) fn before_cut(text: &[u8]) -> Option<&[u8]> {
    text.strip_suffix(ELLIPSIS).or_else(|| {
        let space = memchr::memrchr(b' ', text)?;
        text[..space].strip_suffix(ELLIPSIS).filter(|_| text[space..].starts_with(b" http"))
    })
}

/// If a text ends in a hashtag or a mention, this splits it into what comes before the sign and the word after it.
pub(crate) fn split_last_entity(text: &[u8]) -> (&[u8], &[u8]) {
    let Ok(whole) = str::from_utf8(text) else { return (text, &[]) };
    let rest = whole.trim_end_matches(is_in_word);
    match rest.strip_suffix(['#', '＃', '@', '＠']) {
        Some(before) => (before.as_bytes(), &text[rest.len()..]),
        None => (text, &[]),
    }
}

/// The handle in a text that starts `RT @handle`.
#[inline(always)]
pub(crate) fn retweeted(text: &[u8]) -> Option<&[u8]> {
    handle(str::from_utf8(text.strip_prefix(b"RT @")?).ok()?).map(str::as_bytes)
}

/// Calls `each` with the text before and after every `sign`, in its ASCII or its full-width form.
#[inline(always)]
fn for_each_sign(text: &[u8], sign: u8, mut each: impl FnMut(&str, &str) -> Parsed<()>) -> Parsed<()> {
    let wide = [0xef, 0xbc, sign + 0x60];
    let (mut checked, mut start) = (None, 0);
    loop {
        let at = next_of([sign, wide[0]], text, start);
        start = at + 1;
        let length = match &text[at..] {
            [] => return Ok(()),
            [first, ..] if *first == sign => 1,
            rest if rest.starts_with(&wide) => wide.len(),
            _ => continue,
        };
        let text = match checked {
            Some(text) => text,
            None => *checked.insert(utf8(text)?),
        };
        each(&text[..at], &text[at + length..])?;
    }
}

/// Calls `each` with the hashtags of a text in any script, as they are spelt there.
pub(crate) fn for_each_hashtag(text: &[u8], each: &mut dyn FnMut(&[u8]) -> Parsed<()>) -> Parsed<()> {
    let (mut last_end, mut closing_sign, mut has_topics) = (0, None, None);
    for_each_sign(text, b'#', |before, after| {
        let (word, rest) = after.split_at(after.find(|letter| !is_in_word(letter)).unwrap_or(after.len()));
        if closing_sign == Some(before.len())
            || !word.chars().any(char::is_alphabetic)
            || rest.starts_with("://")
        {
            return Ok(());
        }
        let is_topic = rest.starts_with('#')
            && word.chars().any(is_han)
            && *has_topics.get_or_insert_with(|| may_have_closed_topics(text));
        if is_topic || before.len() == last_end || may_precede_hashtag(before) {
            each(word.as_bytes())?;
            last_end = text.len() - rest.len();
            closing_sign = is_topic.then_some(last_end);
        }
        Ok(())
    })
}

/// Calls `each` with the handles that a text mentions.
pub(crate) fn for_each_mention(text: &[u8], each: &mut dyn FnMut(&[u8]) -> Parsed<()>) -> Parsed<()> {
    for_each_sign(text, b'@', |before, after| {
        let is_joined = |letter: char| is_in_handle(letter) || "!#$%&*@＠".contains(letter);
        let follows_rt = before.len().checked_sub(2).and_then(|start| before.split_at_checked(start));
        let follows_rt = follows_rt
            .is_some_and(|(earlier, word)| word.eq_ignore_ascii_case("rt") && !earlier.ends_with(is_joined));
        match handle(after) {
            Some(handle) if (follows_rt || !before.ends_with(is_joined)) && !ends_in_link(before) => {
                each(handle.as_bytes())
            }
            _ => Ok(()),
        }
    })
}

/// The handle that a text starts with. It may be a domain, as on Bluesky.
fn handle(text: &str) -> Option<&str> {
    let (name, rest) = text.split_at(text.find(|letter| !is_in_handle(letter)).unwrap_or(text.len()));
    let continues =
        |letter| matches!(letter, '@' | '＠' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ɏ' | '\u{300}'..='\u{36f}');
    if name.is_empty() || rest.starts_with(continues) || rest.starts_with("://") {
        return None;
    }
    let is_in_domain = |letter| matches!(letter, 'a'..='z' | '0'..='9' | '-' | '.');
    let domain =
        rest[..rest.find(|letter| !is_in_domain(letter)).unwrap_or(rest.len())].trim_end_matches('.');
    let is_domain = domain.matches('.').count() >= 2 && !domain.contains("..");
    Some(if is_domain { &text[..name.len() + domain.len()] } else { name })
}

fn is_in_handle(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn is_in_word(letter: char) -> bool {
    if letter.is_ascii() {
        return is_in_handle(letter);
    }
    // Joiners, middle dots and the like belong to words in Persian, Catalan, Japanese, Hebrew and Tibetan.
    letter.is_alphanumeric()
        || is_combining_mark(letter)
        || matches!(letter, '\u{200c}' | '\u{200d}' | '·' | '・' | '～' | '〜' | '〃' | '゛' | '゜' | '゠')
        || matches!(letter, '־' | '׳' | '״' | '་' | '༌')
}

fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}')
}

/// Weibo writes a topic as `#topic#`. Japanese text, which has kana, strings hashtags together the same way.
fn may_have_closed_topics(text: &[u8]) -> bool {
    let has_kana = String::from_utf8_lossy(text).contains(|letter| matches!(letter, '\u{3041}'..='\u{30fa}'));
    !has_kana && memchr::memchr_iter(b'#', text).count().is_multiple_of(2)
}

/// Whether a `#` after this text starts a hashtag, being no part of a word, an entity or a link.
fn may_precede_hashtag(before: &str) -> bool {
    let ends_an_emoji = |letter| matches!(letter, '\u{fe0e}' | '\u{fe0f}' | '\u{20e3}');
    let is_joined = |letter| letter == '&' || is_in_word(letter) && !ends_an_emoji(letter);
    before.ends_with(' ') || !before.ends_with(is_joined) && !ends_in_link(before)
}

fn ends_in_link(text: &str) -> bool {
    let recent = &text.as_bytes()[text.len().saturating_sub(MAX_LINK_BYTES)..];
    let word = recent.rsplit(|byte| !byte.is_ascii_graphic()).next().unwrap_or(recent);
    let Some(slash) = word.iter().position(|&byte| byte == b'/') else { return false };
    let ending = word[..slash].iter().rposition(|&byte| byte == b'.').map(|dot| &word[dot + 1..slash]);
    word.windows(3).any(|three| three == b"://")
        || ending.is_some_and(|ending| ending.len() >= 2 && ending.iter().all(u8::is_ascii_lowercase))
}
