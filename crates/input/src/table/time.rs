//! The time of a row, which may be spread over a date, a time of day and an offset.

use groundswell_core::Micros;

use super::rules::{ColumnTypes, Values};
use crate::fields::{Column, Mapping, Refusal, Row};
use crate::values::time::{DAY, TimeRules};
use crate::values::{Parsed, is_one_of, shown};
use crate::{Format, Kind, Options, TimeUnit, scan};

/// Works out how a file writes its times. `values` gives a column's values in the first rows.
pub(super) fn time_rules<'a>(
    mapping: &Mapping,
    types: ColumnTypes,
    options: &Options,
    values: &dyn Fn(Column) -> Values<'a>,
) -> Result<TimeRules, Refusal> {
    let mut rules = TimeRules::new(options);
    let column = if mapping.has(Column::Date) { Column::Date } else { Column::Time };
    if types.times.has(column) || mapping.format() == Format::Bluesky {
        rules.unit = Some(TimeUnit::Microseconds);
    } else if let Some(name) = mapping.name_of(column) {
        let mut times = values(column).map(|(time, _)| time).peekable();
        if mapping.kind == Kind::Posts
            && column == Column::Time
            && times.peek().is_some_and(|time| is_day(time))
        {
            options.notes.warn(format!(
                "The column {} has no time of day, so a day's posts count as simultaneous. If another column has it, \
                 pass --column date= with this one's name and --column time= with the other's.",
                shown(name.as_bytes())
            ));
        }
        rules.learn(&name, &mut times).map_err(Refusal::Ambiguous)?;
    }
    Ok(rules)
}

#[inline(always)]
pub(super) fn time(row: &impl Row, column: Column, rules: &TimeRules) -> Parsed<Micros> {
    match row.number(column) {
        Some(number) => rules.of_number(number),
        None if row.stated().has_any(&[Column::Date, Column::UtcOffset]) => of_parts(row, column, rules),
        None if row.text(column).is_empty() => Err("the time is missing".to_owned()),
        None => rules.parse(row.text(column)),
    }
}

/// Whether a file's times are times of day, given its first time and its first date. Fails if they may be, in a
/// spelling that is not read.
pub(super) fn needs_date(time: &[u8], date: impl FnOnce() -> Option<Vec<u8>>) -> Parsed<bool> {
    let whole = time.split(|byte| b".,".contains(byte)).next().unwrap_or(time);
    let is_short_number = whole.len() <= 6 && scan::number(whole).is_some();
    if is_short_number && date().is_some_and(|date| is_day(&date)) {
        return Err(format!(
            "the time {} stands beside a date; if it is a time of day, write it as 21:44 or 21:44:12, and \
             otherwise pass --column date=",
            shown(time)
        ));
    }
    Ok(is_time_of_day(time))
}

/// Whether a text is a written date without a time of day.
fn is_day(text: &[u8]) -> bool {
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
    // The offset is trusted over a zone's abbreviation, since PST may be Manila's time as well as California's.
    match text.iter().rposition(|&byte| byte == b' ').map(|space| text.split_at(space + 1)) {
        Some((local, zone)) if !offset.is_empty() && is_zone_abbreviation(zone) => {
            rules.parse(&[local, offset].concat()).or_else(|_| rules.parse(text))
        }
        _ => rules.parse(text),
    }
}

fn is_zone_abbreviation(word: &[u8]) -> bool {
    word.iter().all(|byte| !byte.is_ascii_digit())
        && !is_one_of(word, &["UTC", "GMT", "Z", "AM", "PM", "a.m.", "p.m."])
}
