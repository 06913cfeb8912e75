//! The units by name. Sizes are the exact definitions in the SI Brochure (9th edition) and NIST SP 811.

use std::f64::consts::{PI, TAU};

use super::{Dimension, Unit};

const fn unit(numerator: f64, denominator: f64, dimension: Dimension) -> Unit {
    Unit { numerator, denominator, dimension }
}

const fn si(dimension: Dimension) -> Unit {
    unit(1.0, 1.0, dimension)
}

/// Units that take a prefix: their symbol, and their names in full.
const METRIC: &[(&str, &[&str], Unit)] = &[
    ("m", &["metre", "meter"], si(Dimension::LENGTH)),
    ("g", &["gram"], unit(1.0, 1e3, Dimension::MASS)),
    ("s", &["second", "sec"], si(Dimension::TIME)),
    ("rad", &["radian"], si(Dimension::ANGLE)),
    ("Hz", &["hertz"], si(Dimension::FREQUENCY)),
    ("N", &["newton"], si(Dimension::FORCE)),
    ("J", &["joule"], si(Dimension::ENERGY)),
    ("W", &["watt"], si(Dimension::POWER)),
    ("Pa", &["pascal"], si(Dimension::PRESSURE)),
    ("A", &["ampere"], si(Dimension::CURRENT)),
    ("C", &["coulomb"], si(Dimension::CHARGE)),
    ("V", &["volt"], si(Dimension::VOLTAGE)),
    ("T", &["tesla"], si(Dimension::MAGNETIC_FIELD)),
    ("K", &["kelvin"], si(Dimension::TEMPERATURE)),
    ("L", &["litre", "liter"], unit(1.0, 1e3, Dimension::VOLUME)),
    ("l", &[], unit(1.0, 1e3, Dimension::VOLUME)),
    ("eV", &["electronvolt"], unit(1.602_176_634e-19, 1.0, Dimension::ENERGY)),
    ("yr", &["year"], unit(YEAR, 1.0, Dimension::TIME)),
    ("pc", &["parsec"], unit(AU * 648_000.0, PI, Dimension::LENGTH)),
];

/// The Julian year, in seconds.
const YEAR: f64 = 365.25 * 86_400.0;
/// The astronomical unit, in metres.
const AU: f64 = 149_597_870_700.0;
/// The weight of a pound under standard gravity, in newtons.
const POUND_FORCE: f64 = 4.448_221_615_260_5;

/// Units that take no prefix: their symbols, and their names in full.
const OTHERS: &[(&[&str], &[&str], Unit)] = &[
    (&["min"], &["minute", "min"], unit(60.0, 1.0, Dimension::TIME)),
    (&["h"], &["hour", "hr"], unit(3600.0, 1.0, Dimension::TIME)),
    (&["d"], &["day"], unit(86_400.0, 1.0, Dimension::TIME)),
    (&[], &["week"], unit(604_800.0, 1.0, Dimension::TIME)),
    (&["deg", "°", "º"], &["degree"], unit(PI, 180.0, Dimension::ANGLE)),
    (&["rev"], &["turn", "revolution"], unit(TAU, 1.0, Dimension::ANGLE)),
    (&["rpm"], &[], unit(TAU, 60.0, Dimension::ANGULAR_SPEED)),
    (&["au", "AU"], &[], unit(AU, 1.0, Dimension::LENGTH)),
    (&["ly"], &["lightyear"], unit(299_792_458.0 * YEAR, 1.0, Dimension::LENGTH)),
    (&["Å"], &["angstrom"], unit(1.0, 1e10, Dimension::LENGTH)),
    (&["in", "inches"], &["inch"], unit(254.0, 1e4, Dimension::LENGTH)),
    (&["ft", "feet"], &["foot"], unit(3048.0, 1e4, Dimension::LENGTH)),
    (&["yd"], &["yard"], unit(9144.0, 1e4, Dimension::LENGTH)),
    (&["mi"], &["mile"], unit(1_609_344.0, 1e3, Dimension::LENGTH)),
    (&["mph"], &[], unit(44_704.0, 1e5, Dimension::SPEED)),
    (&["kph", "kmh"], &[], unit(1e3, 3600.0, Dimension::SPEED)),
    (&["kn"], &["knot"], unit(1852.0, 3600.0, Dimension::SPEED)),
    (&["t"], &["tonne"], unit(1e3, 1.0, Dimension::MASS)),
    (&["lb", "lbs"], &["pound"], unit(45_359_237.0, 1e8, Dimension::MASS)),
    (&["oz"], &["ounce"], unit(45_359_237.0, 16e8, Dimension::MASS)),
    (&[], &["slug"], unit(POUND_FORCE, 0.3048, Dimension::MASS)),
    (&["lbf"], &[], unit(POUND_FORCE, 1.0, Dimension::FORCE)),
    (&["psi"], &[], unit(POUND_FORCE, 0.0254 * 0.0254, Dimension::PRESSURE)),
    (&["%"], &["percent"], unit(1.0, 100.0, Dimension::NONE)),
];

/// Each prefix's symbols, name and power of ten.
const PREFIXES: &[(&[&str], &str, i32)] = &[
    (&["k"], "kilo", 3),
    (&["c"], "centi", -2),
    (&["m"], "milli", -3),
    (&["µ", "μ", "u"], "micro", -6),
    (&["n"], "nano", -9),
    (&["p"], "pico", -12),
    (&["f"], "femto", -15),
    (&["d"], "deci", -1),
    (&["h"], "hecto", 2),
    (&["M"], "mega", 6),
    (&["G"], "giga", 9),
    (&["T"], "tera", 12),
];

/// The unit of this symbol or name. A name may be plural.
pub(super) fn find(word: &str) -> Option<Unit> {
    let spelt =
        |word: &str, names: &[&str]| names.iter().any(|&name| word == name || word.strip_suffix('s') == Some(name));
    let by_symbol = |word: &str| METRIC.iter().find(|(symbol, ..)| *symbol == word).map(|row| row.2);
    let by_name = |word: &str| METRIC.iter().find(|(_, names, _)| spelt(word, names)).map(|row| row.2);
    let other = OTHERS.iter().find(|(symbols, names, _)| symbols.contains(&word) || spelt(word, names));
    other.map(|row| row.2).or_else(|| by_symbol(word)).or_else(|| by_name(word)).or_else(|| {
        PREFIXES.iter().find_map(|&(symbols, name, power)| {
            let short = symbols.iter().find_map(|symbol| by_symbol(word.strip_prefix(symbol)?));
            let base = short.or_else(|| by_name(word.strip_prefix(name)?))?;
            Some(base.times(unit(10.0, 1.0, Dimension::NONE), power))
        })
    })
}

/// The first of two symbols that are written as one word, as in `Nm`, `kNs`, `kgm` or `kWh`.
///
/// Only the customary pairs are read, since in general such a word has several meanings: `Nms` is N·m·s or N·ms.
pub(super) fn first_of_pair(word: &str) -> Option<&str> {
    const PAIRS: [(&str, &[&str]); 6] = [
        ("N", &["m", "cm", "mm", "s"]),
        ("kg", &["m", "cm"]),
        ("J", &["s"]),
        ("Pa", &["s"]),
        ("W", &["s", "h"]),
        ("A", &["h"]),
    ];
    PAIRS.iter().find_map(|&(symbol, seconds)| {
        let mut firsts = seconds.iter().filter_map(|second| word.strip_suffix(second));
        firsts.find(|first| first.ends_with(symbol) && find(first).is_some())
    })
}

/// Whether a unit names the Celsius or the Fahrenheit scale, whose zeros are not that of the kelvin.
pub(super) fn has_offset_scale(text: &str) -> bool {
    let text = text.to_lowercase().replace(['°', 'º'], " deg ");
    let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    text.contains(['℃', '℉'])
        || words.iter().any(|word| matches!(*word, "degc" | "degf" | "celsius" | "fahrenheit"))
        || words.windows(2).any(|pair| matches!(pair, ["deg" | "degree" | "degrees", "c" | "f"]))
}

/// The words to suggest from.
pub(super) fn words() -> impl Iterator<Item = &'static str> {
    let prefixed = ["kg", "km", "cm", "mm", "ms", "kN", "kJ", "kilogram", "kilometre", "centimetre", "millimetre"];
    let metric = METRIC.iter().flat_map(|(symbol, names, _)| std::iter::once(symbol).chain(*names));
    let others = OTHERS.iter().flat_map(|(symbols, names, _)| symbols.iter().chain(*names));
    prefixed.into_iter().chain(metric.chain(others).copied())
}
