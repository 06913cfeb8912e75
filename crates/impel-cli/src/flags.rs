//! The values of flags. Wherever a number goes, a quantity or a formula may go too.

use impel_formula::{Dimension, Error};

use crate::failure::{Failure, Result};

/// A finite number in SI. A unit, if there is one, must be of this kind.
pub fn number(text: &str, kind: Option<Dimension>) -> Result<f64, String> {
    impel_formula::constant(text, kind)
        .map_err(|errors| errors.iter().map(Error::to_string).collect::<Vec<_>>().join("; "))
}

pub fn positive(text: &str, kind: Option<Dimension>) -> Result<f64, String> {
    number(text, kind).and_then(|value| if value > 0.0 { Ok(value) } else { Err("it must be more than 0".into()) })
}

/// A moment of the run.
pub fn time(text: &str) -> Result<f64, String> {
    let value = number(text, Some(Dimension::TIME))?;
    if value >= 0.0 { Ok(value + 0.0) } else { Err("a run starts at 0, so a time cannot be negative".into()) }
}

pub fn interval(text: &str) -> Result<f64, String> {
    positive(text, Some(Dimension::TIME))
}

/// A whole number that is not negative. Digits alone are read exactly, however many there are.
pub fn whole(text: &str) -> Result<u64, String> {
    const LARGEST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    text.trim().parse().or_else(|_| match number(text, None)? {
        value @ 0.0..=LARGEST_EXACT if value.fract() == 0.0 => Ok(value as u64),
        _ => Err("it must be a whole number, 0 or more".into()),
    })
}

/// The items of a list, which commas part unless they are inside brackets.
pub fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0i64;
    let parts = move |letter| {
        depth += i64::from(matches!(letter, '(' | '[')) - i64::from(matches!(letter, ')' | ']'));
        letter == ',' && depth <= 0
    };
    list.split(parts).map(str::trim)
}

/// The two sides of `NAME=VALUE`. `example` is a whole flag, as it should look.
pub fn assignment<'a>(text: &'a str, example: &str) -> Result<(&'a str, &'a str)> {
    let sides = text.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
    sides
        .filter(|(name, value)| !name.is_empty() && !value.is_empty())
        .ok_or_else(|| Failure::BadInput(format!("`{text}` needs a name, `=` and a value, as in {example}")))
}

/// Refuses a name that comes twice. `place` says where, as in `--vary`.
pub fn each_once<'a>(names: impl IntoIterator<Item = &'a str>, place: &str) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    match names.into_iter().find(|&name| !seen.insert(name)) {
        Some(name) => Err(Failure::BadInput(format!("`{name}` comes twice in {place}; keep one"))),
        None => Ok(()),
    }
}
