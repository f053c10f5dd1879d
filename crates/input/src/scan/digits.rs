//! Turns digits into numbers, eight or sixteen at a time.

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16, u16x8};

const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);
const HIGH_BITS: u64 = u64::from_ne_bytes([0x80; 8]);
const EIGHT_DIGITS: u64 = 100_000_000;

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
            (non_digits(high) | non_digits(low) == 0).then(|| join(high) * EIGHT_DIGITS + join(low))
        }
        4..=8 => {
            let digits = u64::from(half(0)) << (8 * (8 - length)) | u64::from(half(length - 4)) << 32;
            (non_digits(digits) == 0).then(|| join(digits))
        }
        17..=20 => {
            let (top, high, low) = (word(0) << (8 * (24 - length)), word(length - 16), word(length - 8));
            if non_digits(top) | non_digits(high) | non_digits(low) != 0 {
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

/// Two numbers, each spelt by the last 0 to 16 of some bytes, if those are all digits.
#[inline(always)]
pub(crate) fn numbers_ending(first: (&[u8; 16], usize), second: (&[u8; 16], usize)) -> Option<[u64; 2]> {
    let digits = |(bytes, length): (&[u8; 16], usize)| {
        (u8x16::from(*bytes) ^ u8x16::splat(b'0')) & last_sixteen(mask_of_last(length))
    };
    let (first, second) = (digits(first), digits(second));
    let greatest = first.max(second);
    if greatest.min(u8x16::splat(9)).simd_eq(greatest).to_bitmask() != 0xffff {
        return None;
    }
    let eights = eights(first, second);
    let sixteen = |index: usize| u64::from(eights[index]) * EIGHT_DIGITS + u64::from(eights[index + 1]);
    Some([sixteen(0), sixteen(2)])
}

/// A mask of 24 bytes that keeps the last `length`.
#[inline(always)]
fn mask_of_last(length: usize) -> &'static [u8] {
    const MASKS: [[u8; 8]; 7] = [[0; 8], [0; 8], [0; 8], [0xff; 8], [0xff; 8], [0xff; 8], [0xff; 8]];
    &MASKS.as_flattened()[length % 32..][..24]
}

#[inline(always)]
fn last_sixteen(bytes: &[u8]) -> u8x16 {
    bytes[8..].as_chunks::<16>().0[0].into()
}

/// Joins two lots of sixteen digits into four numbers of eight.
#[inline(always)]
fn eights(first: u8x16, second: u8x16) -> [u32; 4] {
    let fours = |digits: u8x16| -> i32x4 {
        let pairs: i16x8 = cast((cast::<_, u16x8>(digits) * u16x8::splat(10 << 8 | 1)) >> 8u32);
        pairs.dot(i16x8::from([100, 1, 100, 1, 100, 1, 100, 1]))
    };
    let fours = i16x8::from_i32x8_saturate(cast([fours(first), fours(second)]));
    cast(fours.dot(i16x8::from([10_000, 1, 10_000, 1, 10_000, 1, 10_000, 1])))
}

/// Two numbers, each spelt by the last 1 to 19 digits of 24 bytes.
#[inline(always)]
pub(crate) fn number_pair(first: (&[u8; 24], usize), second: (&[u8; 24], usize)) -> (u64, u64) {
    let digits = |(bytes, length): (&[u8; 24], usize)| {
        (last_sixteen(bytes) ^ u8x16::splat(b'0')) & last_sixteen(mask_of_last(length))
    };
    let eights = eights(digits(first), digits(second));
    let sixteen = |index: usize| u64::from(eights[index]) * EIGHT_DIGITS + u64::from(eights[index + 1]);
    if first.1.max(second.1) <= 16 {
        return (sixteen(0), sixteen(2));
    }
    let first_eight = |bytes: &[u8]| u64::from_le_bytes(bytes.as_chunks().0[0]);
    let top = |(bytes, length): (&[u8; 24], usize)| {
        join((first_eight(bytes) ^ ZEROS) & first_eight(mask_of_last(length))) * EIGHT_DIGITS * EIGHT_DIGITS
    };
    (top(first) + sixteen(0), top(second) + sixteen(2))
}

/// Not zero if any byte is above 9.
#[inline(always)]
fn non_digits(digits: u64) -> u64 {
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
    use crate::scan::is_plain_word;

    #[test]
    fn numbers_of_every_length_agree_with_the_standard_library() {
        for digits in
            ["18446744073709551615", "18446744073709551616", "999999999999999999999", "10203040506070809000"]
        {
            for length in 1..=digits.len() {
                let text = &digits[..length];
                assert_eq!(number(text.as_bytes()), text.parse().ok(), "{text}");
                if length <= 19 {
                    let bytes: [u8; 24] = format!("{text:7>24}").into_bytes().try_into().unwrap();
                    if length <= 16 {
                        let numbers = numbers_ending((&[b'x'; 16], 0), (bytes.last_chunk().unwrap(), length));
                        assert_eq!(numbers, Some([0, text.parse().unwrap()]));
                    }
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
