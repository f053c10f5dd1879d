//! Charts as SVG files.
//!
//! They are drawn at a fixed size and styled by attributes, since editors and converters know little CSS.

use groundswell_core::printable;
use groundswell_study::Interval;
use maud::{Markup, html};

use super::{Chart, IntervalRow, Scale, Series};
use crate::numbers::score;
use crate::page::STYLE;

const WIDTH: f64 = 640.0;
const MARGIN: f64 = 16.0;
const PLOT_TOP: f64 = 44.0;
const PLOT_HEIGHT: f64 = 300.0;
/// The room for the ticks and the title of the x axis.
const X_AXIS_HEIGHT: f64 = 50.0;
const LINE_HEIGHT: f64 = 22.0;
/// A longer name is cut, so that it leaves room for the chart.
const MAX_NAME_CHARACTERS: usize = 48;

/// A row of a chart of bars.
pub struct Bar<'a> {
    pub name: String,
    pub style: &'a str,
    pub value: f64,
}

/// The plot's rectangle.
struct Frame {
    left: f64,
    width: f64,
    height: f64,
}

impl Frame {
    fn x(&self, scale: &Scale, value: f64) -> f64 {
        rounded(self.left + self.width * scale.place(value) / 100.0)
    }

    fn y(&self, scale: &Scale, value: f64) -> f64 {
        rounded(self.bottom() - self.height * scale.place(value) / 100.0)
    }

    fn bottom(&self) -> f64 {
        PLOT_TOP + self.height
    }

    fn x_axis(&self, scale: &Scale, title: &str) -> Markup {
        html! {
            @for (tick, label) in &scale.ticks {
                @let x = self.x(scale, *tick);
                line x1=(x) x2=(x) y1=(PLOT_TOP) y2=(self.bottom()) stroke=(colour("rule")) {}
                text x=(x) y=(self.bottom() + 18.0) text-anchor="middle" { (label) }
            }
            text x=(self.left + self.width / 2.0) y=(self.bottom() + 38.0) text-anchor="middle" { (title) }
        }
    }
}

pub fn chart(chart: &Chart) -> String {
    let frame = Frame { left: 72.0, width: WIDTH - 72.0 - 2.0 * MARGIN, height: PLOT_HEIGHT };
    let (legend, bottom) = legend(&chart.series, frame.bottom() + X_AXIS_HEIGHT + 12.0);
    let body = html! {
        @for (tick, label) in &chart.y.ticks {
            @let y = frame.y(&chart.y, *tick);
            line x1=(frame.left) x2=(frame.left + frame.width) y1=(y) y2=(y) stroke=(colour("rule")) {}
            text x=(frame.left - 7.0) y=(y + 4.0) text-anchor="end" { (label) }
        }
        text transform={ "translate(22 " (PLOT_TOP + frame.height / 2.0) ") rotate(-90)" } text-anchor="middle" {
            (chart.y_title)
        }
        (frame.x_axis(&chart.x, chart.x_title))
        @for series in &chart.series { (draw(series, |(x, y)| (frame.x(&chart.x, x), frame.y(&chart.y, y)))) }
        (legend)
    };
    document(chart.title, bottom, body)
}

/// Each row's AUC as a dot inside its interval, beside a dotted line at the AUC of chance.
pub fn intervals(title: &str, rows: &[IntervalRow], chance: f64) -> String {
    let labels = Vec::from_iter(rows.iter().map(|row| (row.name, row.auc.value)));
    let scale = super::bars::interval_scale(rows, chance);
    let x_title = "Area under the precision-recall curve, with its 95% interval";
    labelled_rows(title, x_title, &labels, &scale, Some(chance), &|row, x, y| {
        let (Interval { low, high }, colour) = (rows[row].auc.interval, colour(rows[row].style));
        html! {
            line x1=(x(low)) x2=(x(high)) y1=(y) y2=(y) stroke=(colour) stroke-width="5" opacity="0.35" {}
            circle cx=(x(rows[row].auc.value)) cy=(y) r="4.5" fill=(colour) {}
        }
    })
}

/// Bars from zero, and perhaps a dotted line at the value that chance gives.
pub fn bars(title: &str, x_title: &str, rows: &[Bar], chance: Option<f64>) -> String {
    let scale = Scale::linear(rows.iter().map(|row| row.value).chain([0.0]).chain(chance));
    let labels = Vec::from_iter(rows.iter().map(|row| (row.name.as_str(), row.value)));
    labelled_rows(title, x_title, &labels, &scale, chance, &|row, x, y| {
        let width = rounded(x(rows[row].value) - x(0.0));
        html! { rect x=(x(0.0)) y=(y - 5.0) width=(width) height="10" fill=(colour(rows[row].style)) {} }
    })
}

/// Draws a row's mark, given its number, a function from a value to its x, and its y.
type Mark<'a> = &'a dyn Fn(usize, &dyn Fn(f64) -> f64, f64) -> Markup;

/// Rows with a name to the left, a mark in the middle and a value to the right.
fn labelled_rows(
    title: &str,
    x_title: &str,
    rows: &[(&str, f64)],
    scale: &Scale,
    chance: Option<f64>,
    mark: Mark,
) -> String {
    let names = Vec::from_iter(rows.iter().map(|(name, _)| label(name)));
    let left = 2.0 * MARGIN + names.iter().map(|name| text_width(name)).fold(0.0, f64::max).min(WIDTH / 2.0);
    let frame = Frame { left, width: WIDTH - left - 4.0 * MARGIN, height: LINE_HEIGHT * rows.len() as f64 };
    let x = |value: f64| frame.x(scale, value);
    let body = html! {
        (frame.x_axis(scale, &format!("{x_title}{}", if chance.is_some() { " (dotted: chance)" } else { "" })))
        @for (row, name) in names.iter().enumerate() {
            @let y = PLOT_TOP + LINE_HEIGHT * (row as f64 + 0.5);
            text x=(left - 10.0) y=(y + 4.0) text-anchor="end" { (name) }
            (mark(row, &x, y))
            text x=(WIDTH - MARGIN) y=(y + 4.0) text-anchor="end" { (score(rows[row].1)) }
        }
        @if let Some(x) = chance.map(x) {
            line x1=(x) x2=(x) y1=(PLOT_TOP) y2=(frame.bottom()) stroke=(colour("soft")) stroke-dasharray="2 3" {}
        }
    };
    document(title, frame.bottom() + X_AXIS_HEIGHT, body)
}

fn document(title: &str, height: f64, body: Markup) -> String {
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(WIDTH) height=(height) viewBox={ "0 0 " (WIDTH) " " (height) }
            font-family="Helvetica, Arial, sans-serif" font-size="12" fill=(colour("ink")) {
            desc { "Drawn by Groundswell" }
            title { (title) }
            rect width=(WIDTH) height=(height) fill="#fff" {}
            text x=(MARGIN) y="24" font-size="14" font-weight="bold" { (title) }
            (body)
        }
    };
    svg.into_string() + "\n"
}

fn draw(series: &Series, place: impl Fn((f64, f64)) -> (f64, f64)) -> Markup {
    let path = |points: &mut dyn Iterator<Item = (f64, f64)>| {
        String::from_iter(points.map(&place).map(|(x, y)| format!("{x},{y} ")))
    };
    let has = |class: &str| series.style.contains(class);
    let (colour, dashes) =
        (colour(&series.style), has("dashed").then_some("6 3").or(has("dotted").then_some("2 3")));
    html! {
        @if !series.band.is_empty() { polygon points=(path(&mut series.band_outline())) fill=(colour) opacity="0.16" {} }
        @if !has("unjoined") {
            polyline points=(path(&mut series.points.iter().copied())) fill="none" stroke=(colour)
                stroke-width=(if has("bold") { 2.4 } else { 1.7 }) stroke-linejoin="round" stroke-dasharray=[dashes] {}
        }
        @if has("dots") {
            @for (x, y) in series.points.iter().copied().map(&place) { circle cx=(x) cy=(y) r="3" fill=(colour) {} }
        }
    }
}

/// The legend, wrapped into lines from `top`, and where it ends.
fn legend(series: &[Series], top: f64) -> (Markup, f64) {
    const SAMPLE_WIDTH: f64 = 22.0;
    let (mut x, mut y, mut entries) = (MARGIN, top, Vec::new());
    for series in series.iter().filter(|series| !series.name.is_empty()) {
        let name = label(&series.name);
        let width = SAMPLE_WIDTH + text_width(&name) + 1.5 * MARGIN;
        if x > MARGIN && x + width > WIDTH {
            (x, y) = (MARGIN, y + LINE_HEIGHT);
        }
        let sample = Series::new("", &series.style.replace("dots", ""), [(x, y), (x + SAMPLE_WIDTH, y)]);
        entries.push(
            html! { (draw(&sample, |point| point)) text x=(x + SAMPLE_WIDTH + 5.0) y=(y + 4.0) { (name) } },
        );
        x += width;
    }
    (html! { @for entry in entries { (entry) } }, y + MARGIN)
}

/// A name that may be the user's, without the characters that XML forbids.
fn label(name: &str) -> String {
    let is_allowed = |character: &char| !matches!(character, '\u{fffe}' | '\u{ffff}');
    let name = printable(name);
    let mut allowed = name.chars().filter(is_allowed);
    let start = String::from_iter(allowed.by_ref().take(MAX_NAME_CHARACTERS));
    if allowed.next().is_some() { start + "…" } else { start }
}

/// An estimate, since the font is the viewer's. East Asian characters and emoji are square.
fn text_width(text: &str) -> f64 {
    let width = |character: char| match character {
        '\u{2e80}'.. => 12.0,
        'a'..='z' | ' ' => 6.0,
        _ => 8.0,
    };
    text.chars().map(width).sum()
}

/// The light theme's value of the colour that a style begins with.
fn colour(style: &str) -> &'static str {
    let variable = format!("--{}: ", style.split(' ').next().unwrap_or_default());
    STYLE.split_once(&variable).and_then(|(_, rest)| rest.split(';').next()).unwrap_or("#000")
}

fn rounded(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}
