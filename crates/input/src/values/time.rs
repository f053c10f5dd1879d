//! Times: numbers in any usual unit, or written dates. A file's first rows settle what one value leaves open.

use groundswell_core::{Error, Micros, Result, SECOND};

use super::cell::{Parsed, cleaned, shown};
use super::date::{self, DateParts};
use super::decimal::{Decimal, is_grouped};
use crate::{DateOrder, Options, TimeUnit, scan};

pub(crate) const DAY: Micros = 86_400 * SECOND;
/// Spreadsheets count days from this far before 1970.
const SPREADSHEET_EPOCH: Micros = -25_569 * DAY;
/// About 7,900 years either side of 1970, so that the difference of two times never overflows.
const MAX_TIME: i128 = 250_000_000_000 * SECOND as i128;
/// As seconds this is the year 5138, and as milliseconds 1973.
const FIRST_MILLISECOND: u64 = 100_000_000_000;

/// A time in any spelling that a file may use.
pub fn parse_time(text: &str) -> Result<Micros> {
    let text = text.trim().as_bytes();
    let rules = TimeRules { compact: date::compact(text).is_some(), ..TimeRules::default() };
    rules.parse(text).map_err(Error::BadInput)
}

/// How one file writes its times.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TimeRules {
    /// Without one, a number's size tells its unit.
    pub unit: Option<TimeUnit>,
    order: Option<DateOrder>,
    /// Whether numbers are dates such as 20240131.
    compact: bool,
}

impl TimeRules {
    pub fn new(options: &Options) -> Self {
        Self { unit: options.time_unit, order: options.date_order, compact: false }
    }

    /// Learns from the first values of the column `name`. Fails if they can be read in two ways.
    pub fn learn(&mut self, name: &str, values: &mut dyn Iterator<Item = Vec<u8>>) -> Parsed<()> {
        let mut values = values.filter(|value| !value.is_empty()).peekable();
        let Some(first) = values.peek().cloned() else { return Ok(()) };
        if self.unit.is_none() && date::compact(&first).is_some() {
            self.compact = values.all(|value| date::compact(&value).is_some());
        } else if self.unit.is_none() && may_be_spreadsheet_day(&first) {
            let mut suspect = name.to_ascii_lowercase().contains("date");
            let all_may = values.all(|value| {
                suspect |= scan::number(&value).is_none();
                may_be_spreadsheet_day(&value)
            });
            if all_may && suspect {
                return Err(format!(
                    "times such as {} may be a spreadsheet's days or seconds; pass --time-unit spreadsheet-days \
                     or --time-unit seconds",
                    shown(&first)
                ));
            }
        } else if self.order.is_none() && date::numbered_day_and_month(&first).is_some() {
            let mut first_ambiguous = None;
            self.order = values.find_map(|value| match date::numbered_day_and_month(&value)? {
                (13.., ..=12) => Some(DateOrder::DayFirst),
                (..=12, 13..) => Some(DateOrder::MonthFirst),
                _ => {
                    first_ambiguous.get_or_insert(value);
                    None
                }
            });
            if self.order.is_none() {
                return Err(date::ambiguous(&first_ambiguous.unwrap_or(first)));
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn parse(&self, text: &[u8]) -> Parsed<Micros> {
        match scan::number(text) {
            Some(number) => self.of_number(number),
            None => self.parse_written(text),
        }
    }

    #[inline(always)]
    pub fn of_number(&self, number: u64) -> Parsed<Micros> {
        match self.unit {
            None if number < FIRST_MILLISECOND && !self.compact => Ok(number as Micros * SECOND),
            Some(TimeUnit::Microseconds) if i128::from(number) < MAX_TIME => Ok(number as Micros),
            _ => self.scale(1, number, ""),
        }
    }

    fn parse_written(&self, cell: &[u8]) -> Parsed<Micros> {
        let refusal = || {
            format!(
                "{} is not a time; write Unix seconds or ISO 8601, as in 2024-01-31T12:00:00Z",
                shown(cell)
            )
        };
        if let Some(time) = date::iso(cell).or_else(|| date::twitter(cell)) {
            return Ok(time);
        }
        let text = cleaned(cell)?;
        // Some exports write a time as a JSON string inside its cell.
        if let Some(inside) =
            text.strip_prefix('"').and_then(|rest| date::iso(rest.strip_suffix('"')?.as_bytes()))
        {
            return Ok(inside);
        }
        let (sign, digits) = text.strip_prefix('-').map_or((1, &*text), |digits| (-1, digits));
        if let Some((whole, fraction)) = digits.split_once('.')
            && let (Some(whole), Some(_)) =
                (scan::number(whole.as_bytes()), scan::number(fraction.as_bytes()))
        {
            return self.scale(sign, whole, fraction);
        }
        let Some(decimal) = Decimal::parse(digits) else {
            return DateParts::parse(&text).ok_or_else(refusal)?.time(self.order, cell)?.ok_or_else(refusal);
        };
        if decimal.rounded {
            return Err(format!(
                "a spreadsheet has rounded the time {}; export the times again as text",
                shown(cell)
            ));
        }
        if is_grouped(digits) {
            return Err(format!(
                "the comma in the time {} may mark thousands or decimals; write a plain number",
                shown(cell)
            ));
        }
        self.scale(sign, decimal.whole.parse().map_err(|_| refusal())?, &decimal.fraction)
    }

    /// Turns a number into microseconds without passing through a float.
    fn scale(&self, sign: i128, whole: u64, fraction: &str) -> Parsed<Micros> {
        if self.compact {
            let digits = whole.to_string();
            return date::compact(digits.as_bytes())
                .ok_or_else(|| format!("{digits} is not a date, as the first rows' times are"));
        }
        let unit = self.unit.unwrap_or(match whole / FIRST_MILLISECOND {
            0 => TimeUnit::Seconds,
            1..1_000 => TimeUnit::Milliseconds,
            1_000..1_000_000 => TimeUnit::Microseconds,
            _ => TimeUnit::Nanoseconds,
        });
        let fraction = &fraction[..fraction.len().min(12)];
        let (numerator, denominator) =
            (scan::number(fraction.as_bytes()).unwrap_or(0), 10u64.pow(fraction.len() as u32));
        let in_steps = |steps: u64| {
            i128::from(whole) * i128::from(steps)
                + i128::from((numerator * steps + denominator / 2) / denominator)
        };
        let time = sign
            * match unit {
                TimeUnit::Seconds => in_steps(1_000_000),
                TimeUnit::Milliseconds => in_steps(1_000),
                TimeUnit::Microseconds => in_steps(1),
                TimeUnit::Nanoseconds => i128::from(whole / 1_000),
                // A spreadsheet's digits do not reach below the second.
                TimeUnit::SpreadsheetDays => {
                    in_steps(86_400) * i128::from(SECOND) + i128::from(SPREADSHEET_EPOCH)
                }
            };
        if time.abs() >= MAX_TIME {
            return Err(format!("the time {whole} is too large to be in {unit}; check --time-unit"));
        }
        Ok(time as Micros)
    }
}

/// Whether a value, taken as a spreadsheet's day, lies between 1995 and 2050.
fn may_be_spreadsheet_day(value: &[u8]) -> bool {
    let whole = value.split(|byte| matches!(byte, b'.' | b',')).next().and_then(scan::number);
    whole.is_some_and(|day| (34_700..54_789).contains(&day))
}
