//! The fast path for objects whose values are plain: numbers, strings without escapes, and arrays of them.

use super::keys::Keys;
use crate::columns::COLUMN_COUNT;
use crate::scan::next_of;

/// Puts the values of `record` in their columns. `None` leaves it to the full parser, valid or not.
pub(super) fn fill<'a>(record: &'a [u8], keys: &Keys, cells: &mut [&'a [u8]; COLUMN_COUNT]) -> Option<()> {
    let mut at = after(b'{', record, 0)?;
    loop {
        let key_start = after(b'"', record, at)?;
        let key_end = string_end(record, key_start)?;
        let (start, key) = (after(b':', record, key_end + 1)?, &record[key_start..key_end]);
        let value = match record.get(start)? {
            b'"' => {
                at = string_end(record, start + 1)? + 1;
                record[start + 1..at - 1].trim_ascii()
            }
            b'[' => {
                at = array_end(record, start)?;
                &record[start..at]
            }
            _ => {
                at = next_of([b'}', b',', b'"', b' '], record, start);
                bare_value(&record[start..at])?
            }
        };
        if let Some(column) = keys.column(key) {
            cells[column as usize] = value;
        }
        if record[at..] == *b"}" {
            return Some(());
        }
        at = after(b',', record, at)?;
    }
}

/// The place after `mark`, which must be at `at`, and after the one space that may follow a comma or colon.
#[inline(always)]
fn after(mark: u8, record: &[u8], at: usize) -> Option<usize> {
    (*record.get(at)? == mark)
        .then(|| at + 1 + usize::from(mark != b'"' && record.get(at + 1) == Some(&b' ')))
}

#[inline(always)]
fn string_end(record: &[u8], start: usize) -> Option<usize> {
    let end = next_of([b'"', b'\\', b'\\', b'\\'], record, start);
    (*record.get(end)? == b'"').then_some(end)
}

/// The end of an array of plain values.
fn array_end(record: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at = next_of([b']', b'"', b'[', b'{'], record, at);
        match record.get(at)? {
            b']' => return Some(at + 1),
            b'"' => at = string_end(record, at + 1)? + 1,
            _ => return None,
        }
    }
}

#[inline(always)]
fn bare_value(value: &[u8]) -> Option<&[u8]> {
    match value {
        b"null" => Some(&[]),
        b"true" | b"false" | [b'0'..=b'9', .., b'0'..=b'9'] | [b'0'..=b'9'] => Some(value),
        _ => None,
    }
}
