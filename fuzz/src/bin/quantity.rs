//! Quantities and units, as scenes, flags and headings hold them.
#![no_main]

use impel_formula::{Dimension, Unit, read_quantity};
use impel_fuzz::{quoted, samples};

fn seeds() -> Vec<Vec<u8>> {
    let texts = [samples("crates/impel/scenes", "toml"), samples("crates/impel-formula/tests/formula", "rs")].concat();
    quoted(&texts, b'"').into_iter().filter(|text| text.first().is_some_and(u8::is_ascii_digit)).collect()
}

fn run(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let as_unit = Unit::parse(&text).map(|unit| unit.dimension().to_string());
    assert!(as_unit.err().is_none_or(|error| text.get(error.span).is_some()));
    for expected in [None, Some(Dimension::SPEED)] {
        match read_quantity(&text, expected, |word| word == "g") {
            Some(Ok(read)) => assert!(read.value.is_finite() && expected.is_none_or(|kind| kind == read.dimension)),
            Some(Err(error)) => assert!(text.get(error.span).is_some()),
            None => {}
        }
    }
}

impel_fuzz::target!(seeds, run);
