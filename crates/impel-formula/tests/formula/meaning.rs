//! What formulas mean.

use std::f64::consts::PI;

use impel_formula::{Graph, Relation};

use crate::support::{Input, Random, at, evaluate, lower};

#[test]
fn formulas_have_their_textbook_values() {
    let cases: &[(&str, &[f64])] = &[
        ("-2^2", &[-4.0]),
        ("2^3^2", &[512.0]),
        ("2**-1*4", &[2.0]),
        ("8/2/2 - 1 - 2", &[-1.0]),
        ("1e3 + .5 + 1_000 + 2.e-1", &[2000.7]),
        ("\u{2212}2 × x² ÷ y⁻¹ + π", &[PI - 72.0]),
        ("[mod(-1, x), mod(1, -x), mod(-6, x)]", &[2.0, -2.0, 0.0]),
        ("[ln(exp(x)), atan2(x, 0), degrees(pi)]", &[3.0, PI / 2.0, 180.0]),
        ("[clamp(7, 0, y), lerp(2, y, 0.25), max(1, y, x)]", &[4.0, 2.5, 4.0]),
        ("[round(-2.5), sign(t), floor(-x/2)]", &[-3.0, 0.0, -2.0]),
        ("[y^1.5, y^-0.5, (-x)^-3]", &[8.0, 0.5, -1.0 / 27.0]),
        ("[len(pos), dot(pos, [1, 2]), cross([1, 0], pos)]", &[5.0, 11.0, 4.0]),
        ("unit(pos)", &[0.6, 0.8]),
        ("unit(t*pos)", &[0.0, 0.0]),
        ("cross(pos, [0, 0, 2])", &[8.0, -6.0, 0.0]),
        ("polar(2, pi/2)", &[0.0, 2.0]),
        ("(2*pos - [0, 1]).y", &[7.0]),
        ("if(1 < 2 and not x < 2 or false, pos, 0)", &[3.0, 4.0]),
        ("if(t > 0, 1/t, 7)", &[7.0]),
        ("2 < x <= 3", &[1.0]),
        ("0 < y < x", &[0.0]),
        ("x != y and x == 3 and y ≥ 4", &[1.0]),
        ("[rope[1 + 1].pos.x, 'old rope'.pos.y, height(hill, x, y)]", &[2.0, 7.0, 48.0]),
        ("hsl(120, 1, 0.25)", &[0.0, 0.5, 0.0]),
        ("hsl(-60, 1, 0.5)", &[1.0, 0.0, 1.0]),
    ];
    for (text, expected) in cases {
        let found = evaluate(text, [3.0, 4.0, 0.0]);
        assert_eq!(found.len(), expected.len(), "{text}");
        assert!(found.iter().zip(*expected).all(|(a, b)| (a - b).abs() < 1e-12), "{text} gave {found:?}");
    }
}

#[test]
fn an_undefined_value_is_not_hidden() {
    for text in ["max(sqrt(x), 0)", "min(0, sqrt(x))", "0*ln(x)", "sign(sqrt(x))"] {
        assert!(evaluate(text, [-1.0; 3])[0].is_nan(), "{text}");
    }
}

#[test]
fn random_numbers_keep_to_their_ranges() {
    let almost_one = 1.0 - f64::EPSILON / 2.0;
    assert_eq!(evaluate("[random(2, 5), random_int(-9, 9), normal(1, 2)]", [0.0; 3]), [2.0, -9.0, 1.0]);
    assert_eq!(evaluate("[random_int(-9, 9), random_int(-1, -15)]", [almost_one; 3]), [9.0, -1.0]);
    let (graph, value) = lower("random([0, 0], pos) + [normal(0, 1), 0]");
    assert_eq!(graph.inputs(value.nodes()).iter().filter(|input| matches!(input, Input::Draw(_))).count(), 4);
}

#[test]
fn noise_fills_its_range_and_is_continuous_across_the_lattice() {
    let mut random = Random(1);
    for text in ["noise(x)", "noise(x, y)", "noise(x, y, t)"] {
        let (graph, value) = lower(text);
        let program = graph.compile(value.nodes());
        let (mut low, mut high) = (0.0f64, 0.0f64);
        for _ in 0..3000 {
            let [x, y, t] = [0; 3].map(|_| random.between(-500.0, 500.0));
            let noise = |x| program.scalar(at([x, y, t]));
            (low, high) = (low.min(noise(x)), high.max(noise(x)));
            assert!((noise(x.round()) - noise(x.round() - 1e-9)).abs() < 1e-8);
        }
        assert!((-1.0..-0.55).contains(&low) && (0.55..1.0).contains(&high), "{text}: {low} to {high}");
    }
}

#[test]
fn a_condition_hands_out_its_comparisons() {
    let (mut graph, value) = lower("x > 1 and not y <= t");
    let found = graph.comparisons(value.nodes()[0]);
    let differences = graph.compile(&found.iter().map(|comparison| comparison.difference).collect::<Vec<_>>());
    assert_eq!(differences.vector(at([3.0, 9.0, 4.0])), [-2.0, 5.0, 0.0]);
    assert_eq!([found[0].relation, found[1].relation], [Relation::Less, Relation::LessOrEqual]);
    assert!(found[0].relation.holds(-2.0) && !found[1].relation.holds(5.0));
}

#[test]
fn a_switch_changes_sign_where_the_value_is_not_smooth() {
    let cases = [
        ("abs(x - 2)", 2.0, false),
        ("max(x, 3)", 3.0, false),
        ("floor(x)", 4.0, true),
        ("round(x)", 1.5, true),
        ("mod(x, 3)", 6.0, true),
        ("if(x < 5, 1, 2)", 5.0, true),
    ];
    for (text, place, jumps) in cases {
        let (mut graph, value) = lower(text);
        let [switch] = graph.switches(value.nodes())[..] else { panic!("{text}") };
        let side = |offset: f64| graph.compile(&[switch.function]).scalar(at([place + offset; 3]));
        assert!(side(-1e-9) * side(1e-9) < 0.0 && switch.jumps == jumps, "{text}");
    }
}

#[test]
fn a_program_can_be_imported_and_rewritten() {
    let (graph, value) = lower("x^3 + height(hill, y, t)");
    let mut other = Graph::new();
    let roots = other.import(&graph.compile(value.nodes()));
    let roots = other.substitute(&roots, |graph, input| (input == Input::X).then(|| graph.constant(2.0)));
    assert!(!other.depends_on(roots[0], |input| input == Input::X));
    assert_eq!(other.compile(&roots).scalar(at([0.0, 2.0, 3.0])), 26.0);
}

#[test]
fn branches_that_plainly_meet_make_no_jump() {
    for (text, jumps) in [
        ("if(x < 1, 100*(1 - x)^2, 0)", false),
        ("if(x < y, t*(1 - x/y)^2.5, 0) + sin(t)", false),
        ("if(x > y, 0, (y - x)/t)", false),
        ("if(x < 1, 100*(2 - x)^2, 0)", true),
        ("if(x < y, exp(-(t - 900)^2), 0)", true),
        ("if(x < 0, x, 0) + sign(x)", true),
        ("if(x < 0 and y > 5, 1, 0)", true),
    ] {
        let (mut graph, value) = lower(text);
        let switches = graph.switches_of_value(value.nodes()[0]);
        assert!(!switches.is_empty() && switches.iter().any(|switch| switch.jumps) == jumps, "{text}");
    }
}
