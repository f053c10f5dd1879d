//! How hashtags are compared.

use super::cell::case_folded;

/// A hashtag as it is compared: NFKC, case-folded, without its `#` and variation selectors. `None` if nothing is
/// left, if it was cut at an ellipsis, or if it is a cashtag.
pub fn normalise_hashtag(text: &str) -> Option<String> {
    let text = Some(text.trim()).filter(|text| !text.ends_with('…'))?;
    let is_selector = |letter| matches!(letter, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
    let mut hashtag = if text.contains(is_selector) {
        case_folded(&text.replace(is_selector, ""))
    } else {
        case_folded(text)
    };
    // Folding turns the Turkish İ into an i and a second dot.
    if hashtag.contains('\u{307}') {
        hashtag = hashtag.replace("i\u{307}", "i");
    }
    hashtag.drain(..hashtag.len() - hashtag.trim_start_matches('#').len());
    Some(hashtag).filter(|hashtag| !matches!(hashtag.as_bytes(), [] | [b'$', b'a'..=b'z', ..]))
}
