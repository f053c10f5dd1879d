//! The report's figures and tables as files of their own.
//!
//! A section puts a figure or a table on the page through [`Exports`], which keeps its files and links to them.

mod csv;
mod latex;

use groundswell_core::result_files::relative_path;
use maud::{Markup, Render, html};

use crate::chart::{Chart, IntervalRow, interval_rows, standalone};
use crate::page::figure;
use crate::table::Table;

pub use csv::out_of_fold;

/// A result's name and contents.
pub type ResultFile = (String, Vec<u8>);

#[derive(Default)]
pub struct Exports {
    pub files: Vec<ResultFile>,
}

impl Exports {
    /// A chart with its note.
    pub fn chart(&mut self, name: &str, chart: &Chart, note: impl Render) -> Markup {
        chart.figure(html! { (note) (self.svg_link(name, standalone::chart(chart))) })
    }

    /// AUCs inside their intervals, with their title and note.
    pub fn intervals(
        &mut self,
        name: &str,
        [title, heading]: [&str; 2],
        rows: &[IntervalRow],
        chance: f64,
        note: impl Render,
    ) -> Markup {
        let link = self.svg_link(name, standalone::intervals(title, rows, chance));
        figure(title, interval_rows(heading, rows, chance), html! { (note) (link) })
    }

    /// A table with its title and note.
    pub fn table(&mut self, table: &Table, note: impl Render) -> Markup {
        figure(&table.title, table.html(), html! { (note) (self.table_links(table)) })
    }

    /// The same with a bar in each row.
    pub fn table_with_bars(&mut self, table: &Table, bars: &[Markup], note: impl Render) -> Markup {
        figure(&table.title, table.html_with_bars(bars), html! { (note) (self.table_links(table)) })
    }

    pub fn svg_link(&mut self, name: &str, svg: String) -> Markup {
        self.link("SVG", format!("figure-{name}.svg"), svg.into())
    }

    pub fn table_links(&mut self, table: &Table) -> Markup {
        html! {
            (self.link("CSV", format!("table-{}.csv", table.name), csv::table(table)))
            (self.link("LaTeX", format!("table-{}.tex", table.name), latex::table(table).into()))
        }
    }

    pub fn link(&mut self, label: &str, name: String, contents: Vec<u8>) -> Markup {
        let link = html! { " " a.file href=(relative_path(&name)) { (label) } };
        self.files.push((name, contents));
        link
    }
}
