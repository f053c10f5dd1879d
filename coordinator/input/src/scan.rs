//! Looks at many bytes at a time: where the marks of a text are, and what its digits spell.

use bytemuck::cast;
use wide::{i16x8, u8x16, u16x8};

/// How many bytes [`marks`] looks at.
pub(crate) const WINDOW: usize = 64;

const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);
const HIGH_BITS: u64 = u64::from_ne_bytes([0x80; 8]);
const EIGHT_DIGITS: u64 = 100_000_000;

/// A bit for each of the `WINDOW` bytes from `start` on that is one of `wanted`, the lowest bit first.
/// What lies past the end of the text counts as `wanted[0]`.
#[inline(always)]
pub(crate) fn marks(text: &[u8], start: usize, wanted: [u8; 4]) -> u64 {
    let is_wanted = |lane: u8x16| {
        let is = |index: usize| lane.simd_eq(u8x16::splat(wanted[index]));
        is(0) | is(1) | is(2) | is(3)
    };
    match text[start..].first_chunk::<WINDOW>() {
        Some(window) => bits(window, is_wanted),
        None => bits(&padded(&text[start..], wanted[0]), is_wanted),
    }
}

#[cold]
fn padded(text: &[u8], padding: u8) -> [u8; WINDOW] {
    let mut window = [padding; WINDOW];
    window[..text.len()].copy_from_slice(text);
    window
}

#[inline(always)]
fn bits(window: &[u8; WINDOW], test: impl Fn(u8x16) -> u8x16) -> u64 {
    let lane =
        |index: usize| u64::from(test(window.as_chunks::<16>().0[index].into()).to_bitmask()) << (16 * index);
    lane(0) | lane(1) | lane(2) | lane(3)
}

#[inline(always)]
fn is_within(lane: u8x16, first: u8, last: u8) -> u8x16 {
    let offset = lane - u8x16::splat(first);
    offset.min(u8x16::splat(last - first)).simd_eq(offset)
}

/// A bit for each byte that is not a digit, the lowest bit first, as far as whole windows go.
pub(crate) fn non_digits(text: &[u8]) -> Vec<[u8; 8]> {
    let of_window = |window| (!bits(window, |lane| is_within(lane, b'0', b'9'))).to_le_bytes();
    text.as_chunks().0.iter().map(of_window).collect()
}

/// Whether a text is one word of lower-case ASCII letters, digits and underscores.
#[inline(always)]
pub(crate) fn is_plain_word(text: &[u8]) -> bool {
    let length = text.len();
    if !(4..=16).contains(&length) {
        return length > 0 && text.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    }
    // Four overlapping loads cover any of these lengths without a branch.
    let step = length / 8 * 4 - length / 16 * 4;
    let quarter = |start: usize| text[start..].first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
    let lane: u8x16 = cast([quarter(0), quarter(step), quarter(length - 4 - step), quarter(length - 4)]);
    let is_plain =
        is_within(lane, b'a', b'z') | is_within(lane, b'0', b'9') | lane.simd_eq(u8x16::splat(b'_'));
    is_plain.to_bitmask() == 0xffff
}

/// The number that `text` spells, if it is all digits and fits.
#[inline(always)]
pub(crate) fn number(text: &[u8]) -> Option<u64> {
    let length = text.len();
    let word =
        |start: usize| text[start..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes) ^ ZEROS);
    let half = |start: usize| {
        text[start..].first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes) ^ ZEROS as u32)
    };
    // The loads overlap, and a shift drops the digits that were loaded twice.
    match length {
        9..=16 => {
            let (high, low) = (word(0) << (8 * (16 - length)), word(length - 8));
            (strays(high) | strays(low) == 0).then(|| join(high) * EIGHT_DIGITS + join(low))
        }
        4..=8 => {
            let digits = u64::from(half(0)) << (8 * (8 - length)) | u64::from(half(length - 4)) << 32;
            (strays(digits) == 0).then(|| join(digits))
        }
        17..=20 => {
            let (top, high, low) = (word(0) << (8 * (24 - length)), word(length - 16), word(length - 8));
            if strays(top) | strays(high) | strays(low) != 0 {
                return None;
            }
            join(top)
                .checked_mul(EIGHT_DIGITS * EIGHT_DIGITS)?
                .checked_add(join(high) * EIGHT_DIGITS + join(low))
        }
        1..=3 => text
            .iter()
            .try_fold(0, |number, &byte| byte.is_ascii_digit().then(|| number * 10 + u64::from(byte - b'0'))),
        _ => None,
    }
}

/// Two numbers, each spelt by the last 1 to 19 digits of 24 bytes.
#[inline(always)]
pub(crate) fn number_pair(first: (&[u8; 24], usize), second: (&[u8; 24], usize)) -> (u64, u64) {
    /// The 24 bytes from an index on keep the values of that many digits.
    const KEPT: [[u8; 8]; 7] = [[0; 8], [0; 8], [0; 8], [0x0f; 8], [0x0f; 8], [0x0f; 8], [0x0f; 8]];
    let kept = |length: usize| &KEPT.as_flattened()[length % 32..][..24];
    let last_sixteen = |bytes: &[u8]| u8x16::from(bytes[8..].as_chunks().0[0]);
    let fours = |(bytes, length): (&[u8; 24], usize)| {
        let digits: u16x8 = cast(last_sixteen(bytes) & last_sixteen(kept(length)));
        let pairs: i16x8 = cast((digits * u16x8::splat(10 << 8 | 1)) >> 8u32);
        pairs.dot(i16x8::from([100, 1, 100, 1, 100, 1, 100, 1]))
    };
    let fours = i16x8::from_i32x8_saturate(cast([fours(first), fours(second)]));
    let eights: [u32; 4] = cast(fours.dot(i16x8::from([10_000, 1, 10_000, 1, 10_000, 1, 10_000, 1])));
    let sixteen = |index: usize| u64::from(eights[index]) * EIGHT_DIGITS + u64::from(eights[index + 1]);
    if first.1.max(second.1) <= 16 {
        return (sixteen(0), sixteen(2));
    }
    let first_eight = |bytes: &[u8]| u64::from_le_bytes(bytes.as_chunks().0[0]);
    let top = |(bytes, length): (&[u8; 24], usize)| {
        join(first_eight(bytes) & first_eight(kept(length))) * EIGHT_DIGITS * EIGHT_DIGITS
    };
    (top(first) + sixteen(0), top(second) + sixteen(2))
}

/// Not zero if any byte is above 9.
#[inline(always)]
fn strays(digits: u64) -> u64 {
    (digits.wrapping_add(u64::from_ne_bytes([0x76; 8])) | digits) & HIGH_BITS
}

/// Joins eight digits, the lowest byte first: into pairs, then fours, then one number.
#[inline(always)]
fn join(digits: u64) -> u64 {
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_agree_with_the_standard_library() {
        for digits in
            ["18446744073709551615", "18446744073709551616", "999999999999999999999", "10203040506070809000"]
        {
            for length in 1..=digits.len() {
                let text = &digits[..length];
                assert_eq!(number(text.as_bytes()), text.parse().ok(), "{text}");
                if length <= 19 {
                    let bytes = format!("{text:7>24}").into_bytes().try_into().unwrap();
                    assert_eq!(number_pair((&bytes, length), (&[b'3'; 24], 2)), (text.parse().unwrap(), 33));
                }
            }
        }
    }

    #[test]
    fn one_stray_byte_anywhere_spoils_a_number_or_a_word() {
        for length in 1..=20 {
            for (place, stray) in (0..length).flat_map(|place| (0..=255u8).map(move |stray| (place, stray))) {
                let mut text = vec![b'1'; length];
                text[place] = stray;
                assert_eq!(
                    is_plain_word(&text),
                    stray.is_ascii_lowercase() || stray.is_ascii_digit() || stray == b'_'
                );
                assert_eq!(
                    number(&text).is_some(),
                    stray.is_ascii_digit()
                        && (length < 20 || str::from_utf8(&text).unwrap().parse::<u64>().is_ok())
                );
            }
        }
    }
}
