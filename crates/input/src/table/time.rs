//! The time of a row, which may be spread over a date, a time of day and an offset.

use groundswell_core::Micros;

use crate::fields::{Column, Row};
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

pub(super) fn is_time_of_day(text: &[u8]) -> bool {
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
