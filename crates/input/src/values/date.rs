//! Written dates. One without a zone is in UTC, whatever the machine's zone is.

use groundswell_core::{Micros, SECOND};
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::cell::{Parsed, shown};
use crate::{DateOrder, scan};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The North American zones of RFC 2822, with their offsets in hours. CST is left out, since it is China's time too.
const ZONES: [(&str, i32); 7] =
    [("EDT", -4), ("EST", -5), ("CDT", -5), ("MDT", -6), ("MST", -7), ("PDT", -7), ("PST", -8)];

fn micros(time: DateTime, offset: Offset) -> Option<Micros> {
    offset.to_timestamp(time).ok().map(|time| time.as_microsecond())
}

/// ISO 8601, with or without a time of day and a zone.
pub(super) fn iso(text: &[u8]) -> Option<Micros> {
    if text.get(4) != Some(&b'-') && text.get(8) != Some(&b'T') {
        return None;
    }
    if let Some(time) = iso_in_utc(text) {
        return Some(time);
    }
    let pieces = Pieces::parse(text).ok()?;
    let offset =
        pieces.to_numeric_offset().or(pieces.time_zone_annotation().is_none().then_some(Offset::UTC))?;
    micros(pieces.date().to_datetime(pieces.time().unwrap_or_default()), offset)
}

/// The fast path for `2015-12-14T21:44:12.345Z`, with or without its letters and its fraction.
#[inline(always)]
fn iso_in_utc(text: &[u8]) -> Option<Micros> {
    const LEAST: [u8; 19] = *b"0000-00-00 00:00:00";
    const GREATEST: [u8; 19] = *b"9999-19-39T29:59:59";
    const EPOCH: Date = Date::constant(1970, 1, 1);
    let (text, fraction) = text.strip_suffix(b"Z").unwrap_or(text).split_first_chunk::<19>()?;
    let microseconds = match fraction {
        [] => 0,
        [b'.', digits @ ..] if digits.len() <= 6 => {
            scan::number(digits)? as i64 * 10i64.pow(6 - digits.len() as u32)
        }
        _ => return None,
    };
    let fits = (0..19).fold(true, |all, at| all & (LEAST[at] <= text[at]) & (text[at] <= GREATEST[at]));
    let two = |at: usize| i16::from(text[at] & 15) * 10 + i16::from(text[at + 1] & 15);
    // jiff's timestamps end shortly before the year 10000.
    if !fits || !matches!(text[10], b'T' | b' ') || two(11) > 23 || two(0) == 99 {
        return None;
    }
    let midnight = Date::new(two(0) * 100 + two(2), two(5) as i8, two(8) as i8).ok()?.duration_since(EPOCH);
    let seconds = midnight.as_secs() + i64::from(two(11) * 60 + two(14)) * 60 + i64::from(two(17));
    Some(seconds * SECOND + microseconds)
}

/// Twitter's own spelling, `Mon Dec 14 21:44:12 +0000 2015`. [`DateParts`] reads it too, but slowly.
pub(super) fn twitter(text: &[u8]) -> Option<Micros> {
    let text: &[u8; 30] = text.try_into().ok()?;
    let abbreviated = |names: &[&str], start: usize| {
        names.iter().position(|name| name.as_bytes()[..3].eq_ignore_ascii_case(&text[start..start + 3]))
    };
    let is_laid_out =
        [text[3], text[7], text[10], text[13], text[16]] == *b"   ::" && text[19..26] == *b" +0000 ";
    abbreviated(&WEEKDAYS, 0).filter(|_| is_laid_out)?;
    let two = |start: usize| scan::number(&text[start..start + 2]);
    let parts = DateParts { clock: Some([two(11)?, two(14)?, two(17)?, 0]), ..DateParts::default() };
    parts.on_day(scan::number(&text[26..])?, abbreviated(&MONTHS, 4)? as u64 + 1, two(8)?)
}

/// A date from 1990 to 2099 in digits alone: 20240131, 202401311200 or 20240131120000.
pub(super) fn compact(text: &[u8]) -> Option<Micros> {
    if !matches!(text, [b'1', b'9', b'9', ..] | [b'2', b'0', ..]) || !matches!(text.len(), 8 | 12 | 14) {
        return None;
    }
    scan::number(text)?;
    let (date, clock) = text.split_at(8);
    iso(&[date, b"T", if clock.is_empty() { b"00" } else { clock }].concat())
}

/// The first two numbers of a date such as 01/02/2024, which does not say which is the day.
pub(super) fn numbered_day_and_month(text: &[u8]) -> Option<(u64, u64)> {
    let parts = DateParts::parse(str::from_utf8(text).ok()?)?;
    parts.is_unordered().then_some((parts.numbers[0], parts.numbers[1]))
}

pub(super) fn ambiguous(text: &[u8]) -> String {
    format!(
        "day and month cannot be told apart in {}; pass --date-order day-first or --date-order month-first",
        shown(text)
    )
}

/// The parts of a date as Twitter, mail or a spreadsheet writes it, such as `Mon Dec 14 21:44:12 +0000 2015`,
/// `14-Dec-15` or `12/14/2015 9:44 PM`.
#[derive(Default)]
pub(super) struct DateParts {
    numbers: [u64; 3],
    count: usize,
    year_first: bool,
    /// Dates with dots put the day first wherever they are used.
    dotted: bool,
    named_month: Option<u64>,
    /// Hour, minute, second and nanosecond.
    clock: Option<[u64; 4]>,
    offset_seconds: i32,
}

impl DateParts {
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = Self::default();
        for word in text.split([' ', '\u{a0}', '\u{202f}']).map(|word| word.trim_end_matches(',')) {
            if parts.clock.is_none() && word.contains(':') {
                let end =
                    word.find(|letter| !matches!(letter, '0'..='9' | ':' | '.' | ',')).unwrap_or(word.len());
                parts.clock = Some(clock(&word[..end])?);
                parts.take_clock_suffix(&word[end..])?;
            } else if parts.clock.is_none() || parts.take_clock_suffix(word).is_none() {
                parts.dotted |= word.contains('.');
                word.split(['/', '-', '.', ',']).try_for_each(|part| parts.take_date_part(part))?;
            }
        }
        (parts.count + usize::from(parts.named_month.is_some()) == 3).then_some(parts)
    }

    fn take_clock_suffix(&mut self, word: &str) -> Option<()> {
        let hour = &mut self.clock.as_mut()?[0];
        match word.trim_start_matches("UTC").trim_start_matches("GMT") {
            "" | "Z" | "UT" => {}
            name if let Some((_, hours)) = ZONES.iter().find(|(zone, _)| *zone == name) => {
                self.offset_seconds = hours * 3_600;
            }
            "AM" | "am" | "a.m." if *hour <= 12 => *hour %= 12,
            "PM" | "pm" | "p.m." if *hour <= 12 => *hour = *hour % 12 + 12,
            offset => {
                let sign = if offset.starts_with('-') { -1 } else { 1 };
                let digits = offset.strip_prefix(['+', '-'])?;
                let (hours, minutes) = match digits.len() {
                    1 | 2 => (digits, "0"),
                    4 | 5 => digits.split_once(':').or(digits.split_at_checked(2))?,
                    _ => return None,
                };
                let minutes = scan::number(hours.as_bytes())? * 60 + scan::number(minutes.as_bytes())?;
                self.offset_seconds = sign * minutes as i32 * 60;
            }
        }
        Some(())
    }

    fn take_date_part(&mut self, part: &str) -> Option<()> {
        let abbreviates = |name: &&str| {
            part.len() >= 3 && name.get(..part.len()).is_some_and(|start| start.eq_ignore_ascii_case(part))
        };
        if let Some(number) = scan::number(part.as_bytes()) {
            *self.numbers.get_mut(self.count)? = number;
            self.year_first |= self.count == 0 && part.len() == 4;
            self.count += 1;
        } else if let Some(month) = MONTHS.iter().position(abbreviates) {
            self.named_month = Some(month as u64 + 1);
        } else if !part.is_empty() && !WEEKDAYS.iter().any(abbreviates) {
            return None;
        }
        Some(())
    }

    fn is_unordered(&self) -> bool {
        self.named_month.is_none() && !self.year_first && !self.dotted
    }

    /// The time, or `None` if the calendar has no such day.
    pub fn time(&self, order: Option<DateOrder>, cell: &[u8]) -> Parsed<Option<Micros>> {
        let [first, second, third] = self.numbers;
        let (year, month, day) = match (self.named_month, order) {
            (Some(month), _) if self.year_first => (first, month, second),
            (Some(month), _) => (second, month, first),
            _ if self.year_first => (first, second, third),
            (_, Some(DateOrder::MonthFirst)) => (third, first, second),
            (_, Some(DateOrder::DayFirst)) => (third, second, first),
            _ if self.dotted || first > 12 || first == second => (third, second, first),
            _ if second > 12 => (third, first, second),
            _ => return Err(ambiguous(cell)),
        };
        Ok(self.on_day(year, month, day))
    }

    fn on_day(&self, year: u64, month: u64, day: u64) -> Option<Micros> {
        let year = match year {
            0..69 => year + 2000,
            69..100 => year + 1900,
            100..1000 => return None,
            _ => year,
        };
        let small = |number: u64| i8::try_from(number).ok();
        let [hour, minute, second, nanosecond] = self.clock.unwrap_or_default();
        let date = Date::new(year.try_into().ok()?, small(month)?, small(day)?).ok()?;
        let clock = Time::new(small(hour)?, small(minute)?, small(second)?, nanosecond as i32).ok()?;
        Some(micros(date.to_datetime(clock), Offset::UTC)? - Micros::from(self.offset_seconds) * SECOND)
    }
}

fn clock(text: &str) -> Option<[u64; 4]> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, "0"));
    let mut parts = whole.split(':').map(|part| scan::number(part.as_bytes()));
    let (hour, minute, second) = (parts.next()??, parts.next()??, parts.next().unwrap_or(Some(0))?);
    let nanosecond = 10u64.pow(9u32.checked_sub(fraction.len() as u32)?) * scan::number(fraction.as_bytes())?;
    parts.next().is_none().then_some([hour, minute, second, nanosecond])
}
