//! From a file's bytes to its sheets of cells, whatever its format.

use super::header::Header;
use super::horizons;
use super::sheet::Sheet;
use crate::limits;
use crate::source::{Problem, decode};

/// What a file holds.
pub enum Contents {
    /// A text's one sheet, or those of a workbook that are not empty. There is at least one.
    Sheets(Vec<Sheet>),
    /// A layout that fixes its own headings, which are the sheet's first row.
    Headed(Sheet, Vec<Header>),
}

/// `with_time` says whether the caller has a use for a column of times.
pub fn open(file: &str, bytes: &[u8], with_time: bool) -> Result<Contents, Problem> {
    if bytes.len() > limits::FILE_BYTES {
        return Err(Problem::of(file, format!("the file is past the limit of {} MiB", limits::FILE_BYTES >> 20)));
    }
    let mut sheets = match workbook(file, bytes) {
        Some(sheets) => sheets?,
        None => match horizons::recognise(decode(bytes).map_err(|why| Problem::of(file, why))?) {
            Ok(text) => {
                return horizons::read(file, text, with_time).map(|(sheet, names)| Contents::Headed(sheet, names));
            }
            Err(text) => vec![Sheet::split(file, text, None)?],
        },
    };
    sheets.retain(|sheet| sheet.len() > 0);
    if sheets.is_empty() { Err(Problem::of(file, "the file is empty")) } else { Ok(Contents::Sheets(sheets)) }
}

/// Where there are several sheets, messages call each `book.xlsx[Sheet1]`.
#[cfg(feature = "workbooks")]
fn workbook(file: &str, bytes: &[u8]) -> Option<Result<Vec<Sheet>, Problem>> {
    let sheets = |texts: Vec<(String, String)>| {
        let is_alone = texts.iter().filter(|(_, text)| !text.is_empty()).count() == 1;
        let sheet = |(tab, text): (String, String)| {
            let tab = tab.replace(char::is_control, " ");
            let name = if is_alone { file.to_owned() } else { format!("{file}[{tab}]") };
            let mut sheet = Sheet::split(&name, text, Some(b'\t'))?;
            sheet.tab = Some(tab);
            Ok(sheet)
        };
        texts.into_iter().map(sheet).collect()
    };
    Some(super::workbook::sheets(bytes)?.map_err(|why| Problem::of(file, why)).and_then(sheets))
}

/// Without the reader, `decode` says that a workbook is not text.
#[cfg(not(feature = "workbooks"))]
fn workbook(_file: &str, _bytes: &[u8]) -> Option<Result<Vec<Sheet>, Problem>> {
    None
}
