//! Times as a clock or a stopwatch shows them.

use super::number::{self, Reading};

/// In seconds.
const DAY: f64 = 86_400.0;

/// Whether a cell is a time of day or a date, in any form.
pub fn is_clock_time(cell: &str) -> bool {
    let is_date = || cell.split(['-', '/']).filter(|part| part.starts_with(char::is_numeric)).count() == 3;
    cell.starts_with(char::is_numeric) && (cell.contains(':') || is_date())
}

/// Reads a column of clock times from the top, as seconds from its first midnight.
pub struct Clock {
    /// The seconds in the second of two parts, if the heading says: 1 for `mm:ss`, and 60 for `hh:mm`.
    last_part: Option<f64>,
    previous: f64,
    days: f64,
}

impl Clock {
    /// `unit` is the heading's.
    pub fn new(unit: Option<&str>) -> Self {
        let last_part = match unit.filter(|unit| unit.matches(':').count() == 1).and_then(|unit| unit.chars().next()) {
            Some('h' | 'H') => Some(60.0),
            Some('m' | 'M') => Some(1.0),
            _ => None,
        };
        Self { last_part, previous: 0.0, days: 0.0 }
    }

    /// NaN for a gap.
    pub fn read(&mut self, cell: &str) -> Result<f64, String> {
        if number::read(cell).0 == Reading::Gap {
            return Ok(f64::NAN);
        }
        let time = self.seconds(cell).ok_or_else(|| {
            format!(
                "this column holds clock times or dates, and `{cell}` is not one that can be read: give seconds, or \
                 times with no date as in `14:03:10.05`. For times in two parts, put `(mm:ss)` or `(hh:mm)` in the heading"
            )
        })?;
        // A clock that falls back by more than half a day has passed midnight.
        if self.previous < DAY && self.previous - time > DAY / 2.0 {
            self.days += 1.0;
        }
        self.previous = time;
        Ok(self.days * DAY + time)
    }

    fn seconds(&self, cell: &str) -> Option<f64> {
        let cell = cell.to_lowercase().replace(',', ".");
        let halves = [("am", 0), ("pm", 12)];
        let half = halves.into_iter().find_map(|(mark, hours)| Some((cell.strip_suffix(mark)?.trim_end(), hours)));
        let (whole, last) = half.map_or(cell.as_str(), |half| half.0).rsplit_once(':')?;
        let is_plain = last.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let end = last.parse().ok().filter(|&end: &f64| is_plain && end < 60.0)?;
        let parts = whole.split(':').map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>()?;
        let last_part = self.last_part.or(half.map(|_| 60.0)).or(last.contains('.').then_some(1.0));
        let (first, size, rest) = match parts[..] {
            [hours, minutes @ ..60] => (hours, 3600.0, 60.0 * f64::from(minutes) + end),
            [first] => (first, 60.0 * last_part?, end * last_part?),
            _ => return None,
        };
        let first = half.map_or(Some(first), |(_, hours)| (first <= 12).then_some(first % 12 + hours))?;
        Some(f64::from(first) * size + rest)
    }
}
