//! Derivatives agree with finite differences.

use crate::support::{Input, Random, at, lower};

const SMOOTH: &[&str] = &[
    "# + #",
    "# - #",
    "#*#",
    "#/(2 + #^2)",
    "-#",
    "#^3",
    "(1 + #^2)^-1.5",
    "(1.5 + sin(#))^sin(#)",
    "sqrt(1 + #^2)",
    "cos(#)",
    "tan(sin(#))",
    "asin(sin(#)/2)",
    "acos(sin(#)/2)",
    "atan(#)",
    "atan2(#, 2 + cos(#))",
    "sinh(sin(#))",
    "cosh(sin(#))",
    "tanh(#)",
    "exp(-#^2)",
    "ln(2 + cos(#))",
    "log10(1 + #^2)",
    "unit([#, 1]).x",
    "noise(#)",
    "noise(#, #, #)",
    "height(hill, #, #)",
    "lerp(#, #, #)",
];

fn derivatives(text: &str, inputs: [f64; 3]) -> [f64; 3] {
    let (mut graph, value) = lower(text);
    let first = graph.derivative(value.nodes()[0], Input::X);
    let second = graph.derivative(first, Input::X);
    graph.compile(&[value.nodes()[0], first, second]).vector(at(inputs))
}

#[test]
fn three_derivatives_of_random_formulas_match_finite_differences() {
    const STEP: f64 = 1e-5;
    let mut random = Random(3);
    for _ in 0..400 {
        let text = random.formula(SMOOTH, 2);
        let [x, y, t] = [0; 3].map(|_| random.between(-1.0, 1.0));
        let (mut graph, value) = lower(&text);
        let mut node = value.nodes()[0];
        for order in 1..=3 {
            let program = graph.compile(&[node]);
            let moved = |steps: f64| program.scalar(at([x + steps * STEP, y + 2.0 * steps * STEP, t]));
            let estimate = (8.0 * (moved(1.0) - moved(-1.0)) - (moved(2.0) - moved(-2.0))) / (12.0 * STEP);
            node = graph.rates(&[node], |graph, input| match input {
                Input::X => Some(graph.constant(1.0)),
                Input::Y => Some(graph.constant(2.0)),
                _ => None,
            })[0];
            let exact = graph.compile(&[node]).scalar(at([x, y, t]));
            assert!((exact - estimate).abs() < 1e-6 * (1.0 + exact.abs()), "{text}, {order}: {exact} or {estimate}");
        }
    }
}

#[test]
fn kinks_take_the_slope_of_the_branch_in_use() {
    let cases = [
        ("abs(x)", [2.0, -1.0, 0.0]),
        ("max(x^2, x) + min(x, 0)", [2.0, -3.0, 2.0]),
        ("mod(x, 3) + floor(x)", [-1.0, 1.0, 0.0]),
        ("mod(5, x)", [-1.0, 3.0, 0.0]),
        ("if(x > 0, sqrt(x), x^2)", [4.0, -4.0, 2.0]),
        ("max(x, 0)^1.5 + max(x, 0)^0.5", [0.0; 3]),
    ];
    for (text, expected) in cases {
        assert_eq!(derivatives(text, [-2.0; 3]), expected, "{text}");
    }
}

#[test]
fn a_well_has_no_slope_at_its_centre() {
    assert_eq!(derivatives("len(pos)^2", [0.0; 3])[1], 0.0);
    assert_eq!(derivatives("sqrt(1 + x^2)", [0.0; 3]), [1.0, 0.0, 1.0]);
}
