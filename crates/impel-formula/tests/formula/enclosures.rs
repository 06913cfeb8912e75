//! Bounds on formulas over a stretch of a path.

use impel_formula::{Graph, Sampling, Variation};

use crate::support::{Input, Random, at, lower};

/// The least and greatest value, and how much is hidden, as x, y and t each go through three values.
fn enclose(text: &str, paths: [[f64; 3]; 3], is_smooth: bool) -> [f64; 3] {
    let ((source, value), mut graph) = (lower(text), Graph::<Input>::new());
    let variation = |graph: &mut Graph<Input>, input| {
        // Inputs, so that nothing is folded away: each sample of each path is a draw.
        let path = at([0.0, 1.0, 2.0])(input) as u32;
        Variation::Through([0, 1, 2].map(|sample| graph.input(Input::Draw(3 * path + sample))))
    };
    let found = graph.enclose(&source, value.nodes(), Sampling { detail: 8.0, is_smooth }, variation)[0];
    let hidden = found.hidden.unwrap_or(graph.constant(0.0));
    graph.compile(&[found.range.low, found.range.high, hidden]).vector(|input| match input {
        Input::Draw(place) => paths.as_flattened()[place as usize],
        _ => unreachable!(),
    })
}

fn along_x(from: f64, to: f64) -> [[f64; 3]; 3] {
    [[from, 0.5 * (from + to), to], [0.0; 3], [0.0; 3]]
}

#[test]
fn every_value_along_the_way_lies_within_the_bounds() {
    let templates = [
        "# + #",
        "# - #",
        "# * #",
        "# / #",
        "-#",
        "#^2",
        "#^3",
        "#^-3",
        "#^-2",
        "#^1.5",
        "#^#",
        "sqrt(#)",
        "abs(#)",
        "sign(#)",
        "floor(#)",
        "ceil(#)",
        "round(#)",
        "sin(#)",
        "cos(#)",
        "tan(#)",
        "asin(#)",
        "acos(#)",
        "atan(#)",
        "sinh(#)",
        "cosh(#)",
        "tanh(#)",
        "exp(#)",
        "ln(#)",
        "mod(#, 1.7)",
        "atan2(#, #)",
        "min(#, #)",
        "max(#, #)",
        "if(x < y or not t >= x*y, #, #)",
        "unit([#, #]).x",
        "len([#, #])",
        "noise(#)",
        "noise(#, #)",
    ];
    let (mut random, mut bounded) = (Random(5), 0);
    for _ in 0..3000 {
        let (text, reach) = (random.formula(&templates, 3), random.pick(&[0.01, 0.3, 3.0]));
        let paths = [(); 3].map(|()| {
            let centre = random.between(-3.0, 3.0);
            [(); 3].map(|()| centre + random.between(-reach, reach))
        });
        let ([low, high, _], (graph, value)) = (enclose(&text, paths, false), lower(&text));
        let program = graph.compile(value.nodes());
        bounded += usize::from((high - low).is_finite());
        for s in (0..=50).map(|k| f64::from(k) / 25.0 - 1.0) {
            let value =
                program.scalar(at(paths.map(|[a, b, c]| b + 0.5 * s * (c - a) + 0.5 * s * s * (a + c - 2.0 * b))));
            let slack = 1e-9 * (1.0 + value.abs());
            assert!(
                !(value < low - slack || value > high + slack),
                "{text} is {value}, outside of {low}..{high}, on {paths:?}"
            );
        }
    }
    assert!(bounded > 2000, "only {bounded} have finite bounds");
}

#[test]
fn a_bump_is_hidden_only_on_a_stretch_that_is_long_and_near() {
    for bump in ["exp(-x^2)", "1/cosh(x)^2", "2^(-x^2)", "1/(1 + x^16)^3"] {
        assert_eq!(enclose(bump, along_x(-700.0, 300.0), true)[2], 1.0, "{bump}");
        assert_eq!(enclose(bump, along_x(-0.2, 0.5), true)[2], 0.0, "{bump}");
        assert!(enclose(bump, along_x(-300.0, -30.0), true)[2] < 1e-20, "{bump}");
    }
}

#[test]
fn a_common_motion_cancels() {
    let together = [[0.0, 1e3, 5e3], [1.0, 1e3 + 1.0, 5e3 + 1.0], [0.0; 3]];
    assert_eq!(enclose("1/(y - x)", together, true), [1.0, 1.0, 0.0]);
}

#[test]
fn a_direction_has_no_pole() {
    for (text, size) in
        [("unit([x, y]).x", 1.0), ("-3*x/len([x, y])", 3.0), ("x/abs(x)", 1.0), ("1/len([x, y])", f64::INFINITY)]
    {
        assert_eq!(enclose(text, along_x(-1.0, 2.0), true)[1], size, "{text}");
    }
}
