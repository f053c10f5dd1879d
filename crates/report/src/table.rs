//! A table, defined once for the page, for CSV and for LaTeX.

use groundswell_study::Interval;
use maud::{Markup, html};

use crate::numbers::{count, score};

/// What the page and LaTeX show where there is no value.
const NOTHING: &str = "–";

pub struct Table {
    /// What its files are called, without their endings.
    pub name: &'static str,
    pub title: String,
    /// As people read it: rounded, and with units.
    pub shown: Vec<Column<String>>,
    /// As programs read it: exact, and with one number in a cell.
    pub exact: Vec<Column<Value>>,
}

pub struct Column<Cell> {
    pub heading: String,
    pub cells: Vec<Cell>,
}

pub enum Value {
    Text(String),
    Number(Option<f64>),
}

/// Adds a column at a time. Each has a key for CSV and a heading for people. A column with an empty key is left out
/// of the CSV, and one with an empty heading is left out of the page and LaTeX.
pub struct TableBuilder<Row> {
    rows: Vec<Row>,
    table: Table,
}

impl Table {
    pub fn of<Row>(
        name: &'static str,
        title: &str,
        rows: impl IntoIterator<Item = Row>,
    ) -> TableBuilder<Row> {
        let table = Self { name, title: title.into(), shown: Vec::new(), exact: Vec::new() };
        TableBuilder { rows: rows.into_iter().collect(), table }
    }

    pub fn html(&self) -> Markup {
        html! { div.wide { (self.markup(None)) } }
    }

    /// The table with a cell from [`crate::chart::bar`] after each row's name.
    pub fn html_with_bars(&self, bars: &[Markup]) -> Markup {
        self.markup(Some(bars))
    }

    fn markup(&self, bars: Option<&[Markup]>) -> Markup {
        let Some((names, others)) = self.shown.split_first() else { return Markup::default() };
        html! {
            table.bars[bars.is_some()] {
                thead { tr {
                    th { (names.heading) }
                    @if bars.is_some() { th.graphic {} }
                    @for column in others { th { (column.heading) } }
                } }
                @for (row, name) in names.cells.iter().enumerate() {
                    tr {
                        th.name[bars.is_some()] scope="row" { bdi { (name) } }
                        @if let Some(bars) = bars { (bars[row]) }
                        @for column in others { td { (column.cells[row]) } }
                    }
                }
            }
        }
    }
}

impl<Row> TableBuilder<Row> {
    pub fn text<Text: ToString>(self, key: &str, heading: &str, text: impl Fn(&Row) -> Text) -> Self {
        self.shown(heading, &|row| Some(text(row).to_string()))
            .exact(key, &|row| Value::Text(text(row).to_string()))
    }

    pub fn number<Number: Into<Option<f64>>>(
        self,
        key: &str,
        heading: &str,
        format: fn(f64) -> String,
        number: impl Fn(&Row) -> Number,
    ) -> Self {
        self.shown(heading, &|row| number(row).into().map(format))
            .exact(key, &|row| Value::Number(number(row).into()))
    }

    pub fn count(self, key: &str, heading: &str, number: impl Fn(&Row) -> usize) -> Self {
        self.number(key, heading, |number| count(number as u64), |row| number(row) as f64)
    }

    pub fn score(self, key: &str, heading: &str, number: impl Fn(&Row) -> f64) -> Self {
        self.number(key, heading, score, number)
    }

    /// The 95% interval of the column with this key.
    pub fn interval(
        self,
        key: &str,
        format: fn(Interval) -> String,
        interval: impl Fn(&Row) -> Option<Interval>,
    ) -> Self {
        self.shown("95% interval", &|row| interval(row).map(format))
            .exact(&format!("{key}_low"), &|row| Value::Number(interval(row).map(|it| it.low)))
            .exact(&format!("{key}_high"), &|row| Value::Number(interval(row).map(|it| it.high)))
    }

    pub fn finish(self) -> Table {
        self.table
    }

    fn shown(mut self, heading: &str, cell: &dyn Fn(&Row) -> Option<String>) -> Self {
        if !heading.is_empty() {
            let cells = self.rows.iter().map(|row| cell(row).unwrap_or_else(|| NOTHING.into())).collect();
            self.table.shown.push(Column { heading: heading.into(), cells });
        }
        self
    }

    fn exact(mut self, key: &str, cell: &dyn Fn(&Row) -> Value) -> Self {
        if !key.is_empty() {
            self.table
                .exact
                .push(Column { heading: key.into(), cells: self.rows.iter().map(cell).collect() });
        }
        self
    }
}
