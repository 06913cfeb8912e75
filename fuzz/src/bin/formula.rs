//! Formulas: parsed, lowered, differentiated, compiled and evaluated.
#![no_main]

#[allow(dead_code)]
#[path = "../../../crates/impel-formula/tests/formula/support.rs"]
mod support;

use impel_fuzz::{quoted, samples};
use support::{Host, Input, at, lower_in};

fn seeds() -> Vec<Vec<u8>> {
    let texts = [samples("crates/impel/scenes", "toml"), samples("crates/impel-formula/tests/formula", "rs")].concat();
    [quoted(&texts, b'"'), quoted(&samples("docs", "md"), b'`')].concat()
}

fn run(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    match lower_in(&mut Host { flat: bytes.len().is_multiple_of(2), draws: Some(0) }, &text) {
        Ok((mut graph, value)) => {
            let roots = value.nodes();
            let slopes: Vec<_> = roots.iter().map(|&root| graph.derivative(root, Input::X)).collect();
            graph.switches(roots);
            for roots in [graph.regroup(roots), slopes] {
                let program = graph.compile(&roots);
                for inputs in [[0.7, -2.0, 0.0], [1e300, f64::NAN, f64::NEG_INFINITY]] {
                    program.vector(at(inputs));
                }
            }
        }
        Err(errors) => assert!(errors.iter().all(|error| text.get(error.span.clone()).is_some())),
    }
}

impel_fuzz::target!(seeds, run);
