//! SIMD routines that find bytes in a text, and parse its digits. A mark is the bit for a byte that was found.

mod digits;

use bytemuck::cast;
use wide::u8x16;

pub(crate) use digits::{number, number_pair, numbers_ending};

/// How many bytes [`marks`] looks at.
pub(crate) const WINDOW: usize = 64;

/// A bit for each of the `WINDOW` bytes from `start` on that is one of `wanted`, the lowest bit first.
/// What lies past the end of the text counts as `wanted[0]`.
#[inline(always)]
pub(crate) fn marks<const N: usize>(text: &[u8], start: usize, wanted: [u8; N]) -> u64 {
    let is_wanted = |lane| is_among(lane, wanted);
    match text[start..].first_chunk::<WINDOW>() {
        Some(window) => bits(window, is_wanted),
        None => bits(&padded(&text[start..], wanted[0]), is_wanted),
    }
}

/// The offset of the next byte that is one of `wanted`, or the text's length. It beats `memchr` over short distances.
#[inline(always)]
pub(crate) fn next_of<const N: usize>(wanted: [u8; N], text: &[u8], mut start: usize) -> usize {
    while let Some(&lane) = text[start..].first_chunk::<16>() {
        match is_among(lane.into(), wanted).to_bitmask() {
            0 => start += 16,
            found => return start + found.trailing_zeros() as usize,
        }
    }
    let Some(&last) = text.last_chunk::<16>() else {
        return start
            + text[start..].iter().take_while(|byte| wanted.iter().all(|wanted| wanted != *byte)).count();
    };
    // The last lane overlaps bytes that were passed.
    let found = (is_among(last.into(), wanted).to_bitmask() | 1 << 16) >> (16 - (text.len() - start));
    start + found.trailing_zeros() as usize
}

/// Whether a text is ASCII without capitals.
#[inline(always)]
pub(crate) fn is_lower_ascii(text: &[u8]) -> bool {
    let Some(last) = text.last_chunk::<16>() else {
        return text.iter().fold(true, |all, byte| all & (byte.is_ascii() & !byte.is_ascii_uppercase()));
    };
    let others = |&lane: &[u8; 16]| is_within(lane.into(), b'A', b'Z') | u8x16::from(lane);
    // Most long ids are Bluesky's, which have 32 bytes.
    if let (Some(first), ..=32) = (text.first_chunk(), text.len()) {
        return (others(first) | others(last)).to_bitmask() == 0;
    }
    text.as_chunks().0.iter().fold(others(last), |found, lane| found | others(lane)).to_bitmask() == 0
}

#[inline(always)]
fn is_among<const N: usize>(lane: u8x16, wanted: [u8; N]) -> u8x16 {
    wanted.iter().fold(u8x16::splat(0), |found, &byte| found | lane.simd_eq(u8x16::splat(byte)))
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

/// A bit for each marked byte of a text, as far as whole windows go.
pub(crate) struct Marks(Vec<[u8; 8]>);

impl Marks {
    pub fn among(text: &[u8], wanted: [u8; 4]) -> Self {
        Self(
            text.as_chunks()
                .0
                .iter()
                .map(|window| bits(window, |lane| is_among(lane, wanted)).to_le_bytes())
                .collect(),
        )
    }

    pub fn non_digits(text: &[u8]) -> Self {
        let of_window = |window| (!bits(window, |lane| is_within(lane, b'0', b'9'))).to_le_bytes();
        Self(text.as_chunks().0.iter().map(of_window).collect())
    }

    /// The bits of the 56 bytes from `start` on, the lowest first. `None` near the text's end.
    #[inline(always)]
    pub fn bits_from(&self, start: usize) -> Option<u64> {
        let bytes = self.0.as_flattened().get(start / 8..start / 8 + 8)?.first_chunk()?;
        Some(u64::from_le_bytes(*bytes) >> (start % 8) & u64::MAX >> 8)
    }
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
    let lane: [u8; 16] = cast([quarter(0), quarter(step), quarter(length - 4 - step), quarter(length - 4)]);
    plain_word_length(&lane) == 16
}

/// How many of the first bytes are lower-case ASCII letters, digits or underscores.
#[inline(always)]
pub(crate) fn plain_word_length(bytes: &[u8; 16]) -> usize {
    let lane = u8x16::from(*bytes);
    let is_plain =
        is_within(lane, b'a', b'z') | is_within(lane, b'0', b'9') | lane.simd_eq(u8x16::splat(b'_'));
    is_plain.to_bitmask().trailing_ones() as usize
}
