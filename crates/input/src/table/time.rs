//! The time of a row, which may be spread over a date, a time of day and an offset.

use groundswell_core::Micros;

use crate::fields::{Column, Row};
use crate::scan;
use crate::values::time::{DAY, TimeRules};
use crate::values::{Parsed, shown};

#[inline(always)]
pub(super) fn time(row: &impl Row, column: Column, rules: &TimeRules) -> Parsed<Micros> {
    match row.number(column) {
        Some(number) => rules.of_number(number),
        None if row.stated().has_any(&[Column::Date, Column::UtcOffset]) => of_parts(row, column, rules),
        None if row.text(column).is_empty() => Err("the time is missing".to_owned()),
        None => rules.parse(row.text(column)),
    }
}

/// Whether a file's times are times of day, given its first time and its first date. Fails if they may be, in a spelling
/// that is not read.
pub(super) fn needs_date(time: &[u8], date: impl FnOnce() -> Option<Vec<u8>>) -> Parsed<bool> {
    let is_short_number = matches!(time.split(|byte| b".,".contains(byte)).next(), Some(whole) if whole.len() <= 6 && scan::number(whole).is_some());
    if is_short_number && date().is_some_and(|date| is_day(&date)) {
        return Err(format!(
            "the time {} stands beside a date; if it is a time of day, write it as 21:44 or 21:44:12, and otherwise pass \
             --column date=",
            shown(time)
        ));
    }
    Ok(is_time_of_day(time))
}

/// Whether a text is a written date without a time of day.
pub(super) fn is_day(text: &[u8]) -> bool {
    !text.contains(&b':')
        && text.iter().filter(|byte| b"-/. ".contains(byte)).count() == 2
        && !text.starts_with(b"-")
}

fn is_time_of_day(text: &[u8]) -> bool {
    text.iter().take(3).any(|&byte| byte == b':')
}

#[inline(never)]
fn of_parts(row: &impl Row, column: Column, rules: &TimeRules) -> Parsed<Micros> {
    let (text, offset) = (row.text(column), row.text(Column::UtcOffset));
    if is_time_of_day(text) {
        let day = row
            .number(Column::Date)
            .map_or_else(|| rules.parse(row.text(Column::Date)), |it| rules.of_number(it))?;
        let since_midnight = TimeRules::default().parse(&[b"1970-01-01 ", text, b" ", offset].concat());
        let since_midnight = since_midnight.map_err(|_| format!("{} is not a time of day", shown(text)))?;
        return Ok(day - day.rem_euclid(DAY) + since_midnight);
    }
    // The offset stands in for a zone's abbreviation, which may mean several.
    rules.parse(text).or_else(|cause| match text.iter().rposition(|&byte| byte == b' ') {
        Some(space) if !offset.is_empty() => rules.parse(&[&text[..=space], offset].concat()).or(Err(cause)),
        _ => Err(cause),
    })
}
