//! The sheets of an .xlsx workbook, as CSV whose lines are the sheet's rows.

use std::io::{self, Read, Seek};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::members::Sender;

pub(super) const WORKBOOK: &str = "xlsx";
/// The library holds a workbook's texts in memory.
const MAX_UNPACKED_BYTES: u128 = 2 << 30;
/// Excel keeps 15 digits of a number.
const SMALLEST_ROUNDED: f64 = 1e15;
const MAX_COLUMNS: usize = 16_384;
/// A sheet may claim every column for its formatting alone.
const MAX_CLAIMED_COLUMNS: usize = 256;

pub(super) fn send_sheets(archive: ZipArchive<impl Read + Seek>, sender: &mut Sender) -> io::Result<()> {
    if archive.decompressed_size().is_some_and(|bytes| bytes > MAX_UNPACKED_BYTES) {
        return Err(io::Error::other("the workbook unpacks to more than the limit of 2 GiB; save it as CSV"));
    }
    let mut workbook = Xlsx::new(archive.into_inner()).map_err(io::Error::other)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    for sheet in sheets {
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(io::Error::other)?;
        // The header is as wide as the sheet, so that a cell to the right of the table is a column without a name.
        let width = (cells.dimensions().end.1 as usize + 1).clamp(2, MAX_CLAIMED_COLUMNS);
        let mut next_cell = || {
            loop {
                match cells.next_cell().map_err(io::Error::other)? {
                    Some(cell) if *cell.get_value() == DataRef::Empty => {}
                    cell => return io::Result::Ok(cell.map(|it| (it.get_position(), text(it.get_value())))),
                }
            }
        };
        let Some(first) = next_cell()? else { continue };
        sender.table(format!(", sheet {}", sheet.name), WORKBOOK, |table| {
            let (mut row, mut rows_written, mut cell) = (vec![String::new(); width], 0, Some(first));
            while let Some(((number, column), text)) = cell {
                for _ in rows_written..number {
                    table.write_record(row.iter_mut().map(std::mem::take))?;
                }
                rows_written = rows_written.max(number);
                row.resize(row.len().max(MAX_COLUMNS.min(column as usize + 1)), String::new());
                *row.get_mut(column as usize).ok_or(io::ErrorKind::InvalidData)? = text;
                cell = next_cell()?;
            }
            Ok(table.write_record(row)?)
        })?;
    }
    Ok(())
}

fn text(cell: &DataRef<'_>) -> String {
    let on_one_line = |text: &str| text.replace(['\n', '\r'], " ");
    match cell {
        DataRef::Int(number) => number.to_string(),
        // With an exponent, an id that has lost digits is known as such.
        DataRef::Float(number) if number.abs() >= SMALLEST_ROUNDED => format!("{number:.14e}"),
        DataRef::Float(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => on_one_line(text),
        DataRef::SharedString(text) => on_one_line(text),
        DataRef::Bool(value) => value.to_string(),
        DataRef::DateTime(time) => time_text(time),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn time_text(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let clock = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
    if time.as_f64() < 1.0 { clock } else { format!("{year:04}-{month:02}-{day:02} {clock}") }
}
