//! Quantities: one number and a unit, converted to SI.

mod dimension;
mod table;

pub use dimension::Dimension;

use crate::syntax::{is_minus, number_length, superscript};
use crate::{Error, ErrorKind, Span};

/// The most bytes in a unit, which also bounds its brackets' depth.
const LONGEST_UNIT: usize = 100;

/// A number in SI units, and its kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    /// In SI units; an angle is in radians.
    pub value: f64,
    /// What it measures.
    pub dimension: Dimension,
}

/// A unit such as `km/h`. Its size is kept as a ratio, so that 35 cm is 0.35 to the last bit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    numerator: f64,
    denominator: f64,
    dimension: Dimension,
}

impl Unit {
    const ONE: Self = Self { numerator: 1.0, denominator: 1.0, dimension: Dimension::NONE };

    /// Reads `m/s^2`, `m/s²`, `m s-2`, `N·m`, `1/s` or `m^3/(kg s^2)`. A space binds more tightly than `/`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_for(text, None)
    }

    /// The same, but an unknown unit gets only a suggestion of the `expected` kind. A known one may be of any kind.
    pub fn parse_for(text: &str, expected: Option<Dimension>) -> Result<Self, Error> {
        if text.len() > LONGEST_UNIT {
            return Err(Error::new(
                ErrorKind::Limit,
                0..text.len(),
                format!("this unit is longer than the limit of {LONGEST_UNIT} bytes"),
            ));
        }
        if table::has_offset_scale(text) {
            let message = format!("`{text}` does not count from absolute zero, so no factor converts it to SI");
            return Err(Error::new(ErrorKind::Unit, 0..text.len(), message)
                .help("use kelvin: 20 °C is \"293.15 K\", and a rise of 20 °C is \"20 K\""));
        }
        let mut reader = Reader { text, at: 0, expected };
        let unit = reader.quotient()?;
        if reader.rest().is_empty() { Ok(unit) } else { Err(reader.malformed()) }
    }

    /// What it measures.
    pub fn dimension(self) -> Dimension {
        self.dimension
    }

    /// That many of this unit, in SI.
    pub fn to_si(self, value: f64) -> f64 {
        value * self.numerator / self.denominator
    }

    /// The unit that is `factor` times this one, such as 10²⁴ kg.
    pub fn scaled(self, factor: f64) -> Self {
        Self { numerator: self.numerator * factor, ..self }
    }

    pub(crate) fn nearest(word: &str) -> Option<&'static str> {
        crate::nearest(word, table::words())
    }

    fn times(self, other: Self, exponent: i32) -> Self {
        let [top, bottom] = [other.numerator, other.denominator].map(|x| libm::pow(x, f64::from(exponent).abs()));
        let (top, bottom) = if exponent < 0 { (bottom, top) } else { (top, bottom) };
        let (numerator, denominator) = (self.numerator * top, self.denominator * bottom);
        // Kilograms are a thousand thousandths, and must not round.
        let (numerator, denominator) = if numerator == denominator { (1.0, 1.0) } else { (numerator, denominator) };
        Self { numerator, denominator, dimension: self.dimension.times(other.dimension.pow(exponent)) }
    }
}

/// Reads text such as `36 km/h` or `-50cm`. `None` means that it is not a number and a unit, and so may be a formula.
///
/// It is an error if it is not of the `expected` kind. `is_name` tells which words a formula could use in its place:
/// where any kind will do, `2g` is ambiguous if `g` is one of them, while `2 g` is always two grams.
pub fn read_quantity(
    text: &str,
    expected: Option<Dimension>,
    is_name: impl Fn(&str) -> bool,
) -> Option<Result<Quantity, Error>> {
    let trimmed = text.trim();
    let unsigned = trimmed.strip_prefix(|c| c == '+' || is_minus(c)).unwrap_or(trimmed);
    let (mantissa, rest) = trimmed.split_at(trimmed.len() - unsigned.len() + number_length(unsigned));
    let (power, rest) = power_of_ten(rest).map_or((String::new(), rest), |(power, rest)| (format!("e{power}"), rest));
    let size: f64 = (mantissa.replace('_', "").replace(is_minus, "-") + &power).parse().ok()?;
    let number = &trimmed[..trimmed.len() - rest.len()];
    let symbols = rest.trim_start();
    let span = text.trim_end().len() - symbols.len()..text.trim_end().len();
    let word = symbols.split(|c: char| !c.is_alphabetic() && !in_subscript(c)).next().unwrap_or_default();
    let error =
        |message: String, help: String| Some(Err(Error::new(ErrorKind::Unit, span.clone(), message).help(help)));

    let is_temperature = || symbols.starts_with(|c| in_word(c) || "℃℉".contains(c)) && table::has_offset_scale(symbols);
    let is_unit = || table::find(word).is_some() || table::first_of_pair(word).is_some() || is_temperature();
    let unit = match Unit::parse_for(symbols, expected) {
        Ok(unit) if symbols != "1" => unit,
        // A slip after a good start, as in `36 km/hh`, would only be obscured by reading it as a formula.
        Err(error) if error.kind == ErrorKind::Unit && is_unit() && !is_name(word) => {
            return Some(Err(Error { span: span.start + error.span.start..span.start + error.span.end, ..error }));
        }
        _ => return None,
    };
    let (found, product) = (unit.dimension, format!("write `{number}*{symbols}` for a product"));
    match expected.filter(|&expected| expected != found) {
        Some(expected) => {
            let example = format!("{number} {}", expected.si_unit());
            let help = if is_name(word) { product } else { format!("write, for example, \"{}\"", example.trim_end()) };
            error(format!("expected {expected}, but `{trimmed}` is {found}"), help)
        }
        None if expected.is_none() && rest == symbols && is_name(word) => error(
            format!("`{trimmed}` could be {found} or a product"),
            format!("{product}, or `{number} {symbols}` for {found}"),
        ),
        None if !unit.to_si(size).is_finite() => {
            Some(Err(Error::new(ErrorKind::NotFinite, 0..text.len(), "this quantity is too large")))
        }
        None => Some(Ok(Quantity { value: unit.to_si(size), dimension: found })),
    }
}

/// The exponent of a text that starts like `×10^-3` or ` x 10²⁴`, and the rest of it.
pub fn power_of_ten(text: &str) -> Option<(i32, &str)> {
    let raised = text.trim_start().strip_prefix(['×', 'x', '*', '·', '⋅'])?.trim_start().strip_prefix("10")?;
    let mut reader = Reader { text: raised, at: 0, expected: None };
    (raised.starts_with('^') || superscript(raised).is_some()).then_some(())?;
    Some((reader.exponent().ok()?, &raised[reader.at..]))
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    expected: Option<Dimension>,
}

impl<'a> Reader<'a> {
    fn quotient(&mut self) -> Result<Unit, Error> {
        let mut unit = self.product()?;
        loop {
            if self.take(&['/', '∕', '⁄']) {
                unit = unit.times(self.product()?, -1);
            } else if self.take(&['*']) {
                unit = unit.times(self.product()?, 1);
            } else {
                return Ok(unit);
            }
        }
    }

    fn product(&mut self) -> Result<Unit, Error> {
        let mut unit = self.power()?;
        while self.take(&['·', '⋅', '.']) || self.rest().starts_with(|c| in_word(c) || c == '(') {
            unit = unit.times(self.power()?, 1);
        }
        Ok(unit)
    }

    fn power(&mut self) -> Result<Unit, Error> {
        let base = if self.take(&['1']) {
            return Ok(Unit::ONE);
        } else if self.take(&['(']) {
            let inner = self.quotient()?;
            self.take(&[')']).then_some(inner).ok_or_else(|| self.malformed())?
        } else {
            self.word()?
        };
        Ok(Unit::ONE.times(base, self.exponent()?))
    }

    fn word(&mut self) -> Result<Unit, Error> {
        let rest = self.rest();
        let word = &rest[..rest.find(|c| !in_word(c) && !in_subscript(c)).unwrap_or(rest.len())];
        if word.is_empty() {
            return Err(self.malformed());
        }
        // The second of a pair is read next, as a factor of its own, so that the power in `kgm^2` is the metre's alone.
        let word = if table::find(word).is_some() { word } else { table::first_of_pair(word).unwrap_or(word) };
        let span: Span = self.at..self.at + word.len();
        self.at = span.end;
        table::find(word).ok_or_else(|| self.unknown(span))
    }

    fn unknown(&self, span: Span) -> Error {
        let (before, word, after) = (&self.text[..span.start], &self.text[span.clone()], &self.text[span.end..]);
        let gives = |unit: &str, kind| {
            crate::nearest(word, [unit]).is_some()
                && Unit::parse(&format!("{before}{unit}{after}")).is_ok_and(|whole| whole.dimension == kind)
        };
        let units = table::words().filter(|unit| self.expected.is_none_or(|kind| gives(unit, kind)));
        let help = crate::nearest(word, units).map(|unit| format!("did you mean `{unit}`?"));
        let whole = self.text.trim();
        let within = if whole == word { String::new() } else { format!(" in `{whole}`") };
        Error::new(ErrorKind::Unit, span, format!("unknown unit `{word}`{within}")).maybe_help(help)
    }

    /// `^-2`, `**2`, `⁻²`, or digits right after the symbol; 1 if there is none.
    fn exponent(&mut self) -> Result<i32, Error> {
        let rest = &self.text[self.at..];
        if let Some((exponent, length)) = superscript(rest) {
            self.at += length;
            return Ok(exponent);
        }
        let marked = rest.strip_prefix('^').or_else(|| rest.strip_prefix("**"));
        let signed = marked.map_or(rest, |signed| signed.strip_prefix('+').unwrap_or(signed));
        let unsigned = signed.strip_prefix(is_minus).unwrap_or(signed);
        let after = unsigned.trim_start_matches(|c: char| c.is_ascii_digit());
        match signed[..signed.len() - after.len()].replace(is_minus, "-").parse() {
            Ok(exponent) => {
                self.at = self.text.len() - after.len();
                Ok(exponent)
            }
            Err(_) if marked.is_none() => Ok(1),
            Err(_) => Err(self.malformed()),
        }
    }

    /// What is left, after any spaces.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn take(&mut self, signs: &[char]) -> bool {
        self.rest().strip_prefix(signs).inspect(|after| self.at = self.text.len() - after.len()).is_some()
    }

    fn malformed(&self) -> Error {
        Error::new(ErrorKind::Syntax, 0..self.text.len(), format!("`{}` is not a unit", self.text))
            .help("write units as in `km/h`, `m/s^2` or `N m`")
    }
}

/// No unit has a subscript, but an unknown one such as `M_sun` or `M☉` is named whole.
fn in_subscript(c: char) -> bool {
    matches!(c, '_' | '☉' | '⊙' | '⊕')
}

fn in_word(c: char) -> bool {
    c.is_alphabetic() || matches!(c, '°' | '%')
}
