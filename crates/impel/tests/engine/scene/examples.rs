//! The built-in examples, as someone plays with them.

use impel::internal::{Compiled, EXAMPLES};
use impel::{Overrides, Simulation};

use super::parsed;

/// More bodies than this are only made, since running them takes seconds.
const FEW: usize = 2000;

#[test]
fn every_slider_has_a_label_and_works_at_both_ends() {
    for example in EXAMPLES {
        let scene = parsed(example.text);
        for param in &scene.model().params {
            let ends =
                param.min.into_iter().chain(param.max).chain((0..param.choices.len()).map(|choice| choice as f64));
            for value in ends {
                let case = format!("{} with {} = {value}", example.name, param.name);
                assert_ne!(param.label, param.name, "{case}");
                let varied = scene.with(&Overrides::new().set_number(&param.name, value));
                let varied = varied.unwrap_or_else(|error| panic!("{case}: {error}"));
                assert_eq!(varied.warnings(), [], "{case}");
                if varied.start().bodies.len() <= FEW {
                    let moment = 0.2 * varied.model().view.speed;
                    let outcome = Simulation::without_ledger(&varied).and_then(|mut run| run.advance(moment));
                    assert_eq!(outcome, Ok(()), "{case}");
                }
            }
        }
    }
}

#[test]
fn a_plain_body_can_be_added_to_every_example() {
    for example in EXAMPLES {
        parsed(&format!("{}\n[[body]]\nname = 'newcomer'", example.text));
    }
}
