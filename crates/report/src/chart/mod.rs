//! Charts as inline SVG.
//!
//! Everything is placed in percentages of the plot, which the style sheet sizes. So a chart fills any width
//! while its text and strokes keep their size, which they would not in a picture scaled as a whole.

mod bars;
mod common;
mod scale;
pub mod standalone;

use maud::{Markup, Render, html};

pub use bars::{IntervalRow, bar, interval_rows};
pub use common::{calibration_chart, conductance_chart};
pub use scale::Scale;

/// The colours of the first few entries of a ranking.
pub const COLOURS: [&str; 5] = ["red", "blue", "teal", "amber", "violet"];

/// The colour of the entry at this index of a ranking. Those after the first few are grey.
pub fn colour_of(index: usize) -> &'static str {
    COLOURS.get(index).unwrap_or(&"grey")
}

/// A line, with a band around it or a dot at each point if wanted.
#[derive(Default)]
pub struct Series {
    /// Its name in the legend, which leaves out a series without one.
    pub name: String,
    /// Classes of the style sheet: a colour, and perhaps `dashed`, `dotted`, `bold`, `dots` or `unjoined`.
    pub style: String,
    pub points: Vec<(f64, f64)>,
    /// The lower and upper edge of the band at each point.
    pub band: Vec<(f64, f64)>,
}

pub struct Chart<'a> {
    pub title: &'a str,
    pub x_title: &'a str,
    pub y_title: &'a str,
    pub x: Scale,
    pub y: Scale,
    pub series: Vec<Series>,
}

impl Series {
    pub fn new(name: &str, style: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            name: name.into(),
            style: style.into(),
            points: points.into_iter().collect(),
            band: Vec::new(),
        }
    }

    /// Every height that the series takes up, for making a scale.
    pub fn heights(&self) -> impl Iterator<Item = f64> {
        self.points.iter().map(|point| point.1).chain(self.band.iter().flat_map(|&(low, high)| [low, high]))
    }

    /// The points along the band's lower edge, and back along its upper one.
    fn band_outline(&self) -> impl Iterator<Item = (f64, f64)> {
        let edges = || self.points.iter().zip(&self.band);
        let lower = edges().map(|(point, band)| (point.0, band.0));
        lower.chain(edges().rev().map(|(point, band)| (point.0, band.1)))
    }
}

impl Chart<'_> {
    /// The chart with its title, its legend and a note on how to read it.
    pub fn figure(&self, note: impl Render) -> Markup {
        html! {
            figure {
                h3 { (self.title) }
                p.y-title { (self.y_title) }
                (self.plot())
                p.x-title { (self.x_title) }
                ul.legend {
                    @for series in self.series.iter().filter(|series| !series.name.is_empty()) {
                        li class=(series.style) {
                            svg aria-hidden="true" { line.stroke x1="0" x2="100%" y1="50%" y2="50%" {} }
                            bdi { (series.name) }
                        }
                    }
                }
                figcaption { (note) }
            }
        }
    }

    /// The plot and its ticks alone.
    pub fn plot(&self) -> Markup {
        let label = format!("{}: {} against {}", self.title, self.y_title, self.x_title);
        html! {
            div.plot { svg role="img" aria-label=(label) {
                @for (tick, label) in &self.y.ticks {
                    @let y = percentage(100.0 - self.y.place(*tick));
                    line.grid.zero[*tick == 0.0] x1="0" x2="100%" y1=(y) y2=(y) {}
                    text x="-7" y=(y) dy="0.32em" text-anchor="end" { (label) }
                }
                @for (tick, label) in &self.x.ticks {
                    @let x = percentage(self.x.place(*tick));
                    (vertical_line("grid", &x))
                    text x=(x) y="100%" dy="1.45em" text-anchor="middle" { (label) }
                }
                @for series in &self.series { (self.draw(series)) }
            } }
        }
    }

    fn draw(&self, series: &Series) -> Markup {
        html! {
            g class=(series.style) {
                svg viewBox="0 0 100 100" preserveAspectRatio="none" {
                    @if !series.band.is_empty() { polygon.band points=(self.path(series.band_outline())) {} }
                    polyline.stroke points=(self.path(series.points.iter().copied())) {}
                }
                @if series.style.contains("dots") {
                    @for &(x, y) in &series.points {
                        circle cx=(percentage(self.x.place(x))) cy=(percentage(100.0 - self.y.place(y))) r="3" {}
                    }
                }
            }
        }
    }

    fn path(&self, points: impl Iterator<Item = (f64, f64)>) -> String {
        points.map(|(x, y)| format!("{:.1},{:.1} ", self.x.place(x), 100.0 - self.y.place(y))).collect()
    }
}

fn vertical_line(style: &str, x: &str) -> Markup {
    html! { line class=(style) x1=(x) x2=(x) y1="0" y2="100%" {} }
}

fn percentage(place: f64) -> String {
    format!("{place:.1}%")
}
