//! The reference page agrees with the code.

use impel_formula::{FUNCTIONS, MAX_LENGTH, MAX_NESTING, Unit};

const PAGE: &str = include_str!("../../../../docs/formulas.md");

#[test]
fn it_lists_exactly_the_functions() {
    let rows: String =
        FUNCTIONS.iter().map(|function| format!("| `{}` | {} |\n", function.usage, function.about)).collect();
    let table = format!("| function | gives |\n|---|---|\n{rows}\n");
    assert!(PAGE.replace('\r', "").contains(&table), "docs/formulas.md should have this table:\n{table}");
}

#[test]
fn it_states_the_limits() {
    assert!(PAGE.contains(&format!("{MAX_LENGTH} characters")) && PAGE.contains(&format!("{MAX_NESTING} levels")));
}

#[test]
fn every_unit_that_it_lists_is_known() {
    let table = PAGE.lines().skip_while(|line| !line.starts_with("| kind | units")).take_while(|line| !line.is_empty());
    let units: Vec<&str> =
        table.flat_map(|line| line.split('`').skip(1).step_by(2)).flat_map(str::split_whitespace).collect();
    assert!(units.len() > 30);
    for unit in units {
        assert!(Unit::parse(unit).is_ok(), "{unit}");
    }
}
