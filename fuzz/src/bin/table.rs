//! Tables and workbooks: as a file of bodies, as a grid of heights, and as measurements.
#![no_main]

#[allow(dead_code)]
#[path = "../../../crates/impel-cli/src/fit/heading.rs"]
mod heading;

use impel::internal::{Grid, Table};
use impel::{Overrides, Scene};
use impel_formula::Dimension;
use impel_fuzz::{blocks, quoted, samples};

fn seeds() -> Vec<Vec<u8>> {
    let tests =
        [samples("crates/impel/tests/engine/scene", "rs"), samples("crates/impel-cli/tests/cli", "rs")].concat();
    let texts = quoted(&tests, b'"').into_iter().flat_map(String::from_utf8).filter(|text| text.contains("\\n"));
    let tables = texts.filter(|text| !text.contains(" = ")).map(|text| text.replace("\\n", "\n").replace("\\t", "\t"));
    let solar_system = samples("crates/impel/tests/engine/motion/data/solar-system", "csv");
    let exports = ["txt", "xlsx", "xls"].map(|extension| samples("crates/impel-cli/tests/cli/exports", extension));
    tables.map(Vec::from).chain(blocks("csv")).chain(solar_system).chain(exports.concat()).collect()
}

fn run(bytes: &[u8]) {
    _ = Scene::load(
        "scene",
        b"[[body]]\nfile = 'a'\nvars = { q = 0 }",
        &|_: &str| Ok(bytes.to_vec()),
        &Overrides::new(),
    );
    if let Ok(grid) = Grid::read("a", bytes) {
        assert!(grid.values.len() % grid.columns == 0 && grid.values.iter().all(|value| value.is_finite()));
    }
    let Ok(table) = Table::read("a", bytes, &heading::common()) else { return };
    for (column, header) in table.headers().iter().enumerate().take(8) {
        match table.numbers(column, heading::meaning_of(header).map(|_| Dimension::LENGTH)) {
            Ok(values) => assert!(values.len() == table.len() && !values.iter().any(|value| value.is_infinite())),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
}

impel_fuzz::target!(seeds, run);
