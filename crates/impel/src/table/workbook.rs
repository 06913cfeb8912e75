//! Excel's workbooks. Each sheet becomes tab-separated text with a line for each row, and is then read as any other table.

use std::fmt::Write;
use std::io::{self, Cursor, Read};
use std::panic;

use calamine::{Data, Reader, SheetType, SheetVisible, Xls, XlsError, XlsOptions, Xlsx, XlsxError};

use super::number::{self, Reading};
use crate::limits::{TABLE_COLUMNS, WORKBOOK_BYTES, WORKBOOK_GROWTH};

/// However small a workbook is, it may unpack to this many bytes.
const LEAST_ALLOWANCE: usize = 16 << 20;
/// The reader takes far more memory for a style than its text does. Excel's 65,490 styles at most fit in this.
const STYLE_BYTES: u64 = 32 << 20;
/// The rows of a sheet in Excel.
const ROWS: u32 = 1 << 20;
const SECONDS_A_DAY: f64 = 86_400.0;
const LOCKED: &str = "this workbook has a password: save it without one";

/// The name and the text of each visible sheet. None if the bytes are no workbook's.
pub fn sheets(bytes: &[u8]) -> Option<Result<Vec<(String, String)>, String>> {
    let read = match bytes {
        [b'P', b'K', 3, 4, ..] => xlsx,
        [0xd0, 0xcf, 0x11, 0xe0, ..] => xls,
        _ => return None,
    };
    let allowance = bytes.len().saturating_mul(WORKBOOK_GROWTH).clamp(LEAST_ALLOWANCE, WORKBOOK_BYTES);
    // The reader does not promise that no damaged file makes it panic.
    Some(panic::catch_unwind(|| read(bytes, allowance)).unwrap_or_else(|_| Err(unreadable("it is damaged"))))
}

fn unreadable(why: impl ToString) -> String {
    format!("this cannot be read as an Excel workbook ({}): save it as .xlsx or as CSV", why.to_string())
}

fn too_large() -> String {
    format!(
        "unpacked, this workbook is past the limit of {} MiB, or of {WORKBOOK_GROWTH} times its own size: delete any \
         stray cells far from the table, or save it as CSV",
        WORKBOOK_BYTES >> 20
    )
}

fn visible(sheets: &[calamine::Sheet]) -> Vec<String> {
    let is_shown =
        |sheet: &&calamine::Sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet;
    sheets.iter().filter(is_shown).map(|sheet| sheet.name.clone()).collect()
}

fn xlsx(bytes: &[u8], mut allowance: usize) -> Result<Vec<(String, String)>, String> {
    let largest_part = weigh(bytes, allowance as u64)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let names = visible(book.sheets_metadata());
    // Any number of sheets may name one part.
    if largest_part.saturating_mul(names.len() as u64) > (WORKBOOK_GROWTH * allowance) as u64 {
        return Err(too_large());
    }
    let sheet = |name: String| {
        let mut text = Text::new(&mut allowance);
        let mut cells = book.worksheet_cells_reader(&name).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            text.put(cell.get_position(), &cell.get_value().clone().into())?;
        }
        Ok((name, text.text))
    };
    names.into_iter().map(sheet).collect()
}

/// Unpacks an archive into nothing, since the sizes that it states may be false. Gives the size of its largest part.
fn weigh(bytes: &[u8], mut allowance: u64) -> Result<u64, String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut largest = 0;
    for place in 0..archive.len() {
        let part = archive.by_index(place).map_err(unreadable)?;
        let is_styles = part.name_raw().to_ascii_lowercase().ends_with(b"styles.xml");
        let most = if is_styles { allowance.min(STYLE_BYTES) } else { allowance };
        let size = match part.size() {
            stated if stated > most => stated,
            _ => io::copy(&mut part.take(most + 1), &mut io::sink()).map_err(unreadable)?,
        };
        if size > most {
            return Err(too_large());
        }
        allowance -= size;
        largest = largest.max(size);
    }
    Ok(largest)
}

fn xls(bytes: &[u8], mut allowance: usize) -> Result<Vec<(String, String)>, String> {
    let mut options = XlsOptions::default();
    // This reader keeps every cell of a sheet's bounding box.
    options.max_cells = allowance / 8;
    let mut book = Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| match error {
        XlsError::CellLimitExceeded { .. } => too_large(),
        XlsError::Password => LOCKED.to_owned(),
        // A locked .xlsx is wrapped in the older format's container.
        _ if matches!(Xlsx::new(Cursor::new(bytes)), Err(XlsxError::Password)) => LOCKED.to_owned(),
        error => unreadable(error),
    })?;
    let names = visible(book.sheets_metadata());
    let sheet = |name: String| {
        let (mut text, cells) = (Text::new(&mut allowance), book.worksheet_range(&name).map_err(unreadable)?);
        let (top, left) = cells.start().unwrap_or_default();
        for (row, column, value) in cells.used_cells() {
            text.put((top + row as u32, left + column as u32), value)?;
        }
        Ok((name, text.text))
    };
    names.into_iter().map(sheet).collect()
}

/// One sheet's text, so far.
struct Text<'a> {
    text: String,
    /// The row and the column of the last cell.
    last: Option<(u32, u32)>,
    /// The bytes that the workbook's sheets may still take.
    allowance: &'a mut usize,
}

impl<'a> Text<'a> {
    fn new(allowance: &'a mut usize) -> Self {
        Self { text: String::new(), last: None, allowance }
    }

    fn put(&mut self, (row, column): (u32, u32), value: &Data) -> Result<(), String> {
        if *value == Data::Empty {
            return Ok(());
        }
        if row >= ROWS || column as usize >= TABLE_COLUMNS || self.last >= Some((row, column)) {
            return Err(unreadable("a cell is out of its place"));
        }
        let (before, (last_row, last_column)) = (self.text.len(), self.last.replace((row, column)).unwrap_or_default());
        let tabs = if row == last_row { column - last_column } else { column };
        self.text.extend(std::iter::repeat_n('\n', (row - last_row) as usize));
        self.text.extend(std::iter::repeat_n('\t', tabs as usize));
        write_cell(&mut self.text, value);
        *self.allowance = self.allowance.checked_sub(self.text.len() - before).ok_or_else(too_large)?;
        Ok(())
    }
}

fn write_cell(text: &mut String, value: &Data) {
    let start = text.len();
    _ = match value {
        Data::Float(value) if value.fract() == 0.0 && value.abs() < 1e15 => write!(text, "{value}"),
        Data::Float(value) => write!(text, "{value:?}"),
        // A stopwatch's reading is kept as a part of a day.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            write!(text, "{} s", (time.as_f64() * SECONDS_A_DAY * 1e6).round() / 1e6)
        }
        Data::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            write!(text, "{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        Data::String(words) if words.contains('"') => {
            write!(text, "\"{}\"", words.replace(char::is_control, " ").replace('"', "\"\""))
        }
        other => write!(text, "{}", other.to_string().replace(char::is_control, " ")),
    };
    // With a fourth decimal, 1.234 cannot be taken for a thousand and more.
    if matches!(value, Data::Float(_)) && matches!(number::read(&text[start..]).0, Reading::Either(..)) {
        text.push('0');
    }
}
