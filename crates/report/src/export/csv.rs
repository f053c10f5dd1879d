//! Tables as CSV. Numbers read back exactly, and text stays text in a spreadsheet.

use groundswell_core::spreadsheet_text;
use groundswell_study::OutOfFoldScores;

use crate::table::{Table, Value};

pub fn table(table: &Table) -> Vec<u8> {
    let cell = |value: &Value| match value {
        Value::Text(text) => spreadsheet_text(text).into_owned(),
        Value::Number(number) => number.map(|number| number.to_string()).unwrap_or_default(),
    };
    let header = table.exact.iter().map(|column| column.heading.clone()).collect();
    let rows = 0..table.exact.first().map_or(0, |column| column.cells.len());
    write(header, rows.map(|row| table.exact.iter().map(|column| cell(&column.cells[row])).collect()))
}

/// A line for each hashtag in each repeat, with a column for each feature set.
pub fn out_of_fold(scores: &OutOfFoldScores) -> Vec<u8> {
    let leading = ["hashtag", "viral", "repeat", "fold"].map(String::from);
    let header = leading.into_iter().chain(scores.by_set.keys().cloned()).collect();
    let line = |row: usize, repeat: usize| {
        let numbers = [scores.viral[row].into(), repeat as u32 + 1, scores.folds[repeat][row] + 1];
        let leading = [spreadsheet_text(&scores.hashtags[row]).into_owned()].into_iter();
        let by_set = scores.by_set.values().map(|repeats| repeats[repeat][row].to_string());
        leading.chain(numbers.map(|number| number.to_string())).chain(by_set).collect()
    };
    let rows = 0..scores.hashtags.len();
    write(header, rows.flat_map(|row| (0..scores.folds.len()).map(move |repeat| line(row, repeat))))
}

fn write(header: Vec<String>, lines: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    // Where a spreadsheet splits at semicolons or tabs, the quotes keep it from starting a cell inside a name.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(header_line(&header));
    for line in lines {
        writer.write_record(line).expect("lines have one length, and memory takes any write");
    }
    writer.into_inner().expect("memory takes any write")
}

/// Headers are our own words, which need no quotes.
fn header_line(header: &[String]) -> Vec<u8> {
    (header.join(",") + "\n").into()
}
