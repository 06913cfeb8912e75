//! Blocks, single bodies and constant folding give the same bits.

use impel_formula::{BLOCK, Source};

use crate::support::{Input, Random, at, lower};

/// Without powers, which a program multiplies out and constant folding does not.
const TEMPLATES: &[&str] = &[
    "# + #",
    "# - #",
    "#*#",
    "#*#",
    "#/#",
    "-#",
    "#*# + #*#",
    "#*# - #*#",
    "abs(#)",
    "sqrt(#)",
    "min(#, #)",
    "max(#, #)",
    "sign(#)",
    "floor(#)",
    "ceil(#)",
    "round(#)",
    "mod(#, #)",
    "sin(#)",
    "cos(#)",
    "exp(#)",
    "ln(#)",
    "atan2(#, #)",
    "unit([#, #]).y",
    "noise(#, #)",
    "len([#, #])",
    "len([#, #, #])",
    "if(# < # and not # == #, #, #)",
    "if(# >= # or # > #, #, #)",
];

fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

fn awkward(random: &mut Random) -> f64 {
    let plain = random.between(-3.0, 3.0);
    let special = random.pick(&[0.0, -0.0, 0.5, 2.0, -1.5, 1e-310, 1e7, 1e300, f64::INFINITY, f64::NAN]);
    random.pick(&[plain, plain, plain, special])
}

#[test]
fn a_block_gives_the_same_bits_as_each_body_alone() {
    let mut random = Random(4);
    let templates = [TEMPLATES, &["#^-7", "#^2.5", "#^#"]].concat();
    for round in 0..600 {
        let text = format!(
            "[{}, {}, {}]",
            random.formula(&templates, 4),
            random.formula(&templates, 1),
            random.formula(&templates, 0)
        );
        let (graph, value) = lower(&text);
        let program = graph.compile(value.nodes());
        let mut evaluator = program.evaluator();
        for len in [round % (BLOCK + 1), BLOCK] {
            let mut value = || if round % 2 == 0 { awkward(&mut random) } else { random.between(0.0, 3.0) };
            let [x, y] = [0; 2].map(|_| (0..len).map(|_| value()).collect::<Vec<_>>());
            let (t, shared_y) = (awkward(&mut random), (round % 5 == 0).then_some(0.7));
            evaluator.set_uniforms(|_| t);
            evaluator.eval(len, |input| match (input, shared_y) {
                (Input::X, _) => Source::Column(&x),
                (_, Some(y)) => Source::Uniform(y),
                (_, None) => Source::Column(&y),
            });
            for body in 0..len {
                let alone = program.vector(at([x[body], shared_y.unwrap_or(y[body]), t]));
                assert!((0..3).all(|k| same(evaluator.output(k)[body], alone[k])), "{text}");
            }
        }
    }
}

#[test]
fn bytecode_gives_the_same_bits_as_one_operation_at_a_time() {
    let mut random = Random(5);
    for _ in 0..1000 {
        let text = random.formula(TEMPLATES, 4);
        let inputs = at([0; 3].map(|_| awkward(&mut random)));
        let (mut graph, value) = lower(&text);
        let run = graph.compile(value.nodes()).scalar(&inputs);
        let folded = graph.substitute(value.nodes(), |graph, input| Some(graph.constant(inputs(input))));
        assert!(same(run, graph.as_constant(folded[0]).unwrap()), "{text}");
    }
}

#[test]
fn elementary_functions_are_within_two_units_of_the_last_place() {
    let (graph, value) = lower("[sin(x), cos(x), exp(x)]");
    let waves = graph.compile(value.nodes());
    let (graph, value) = lower("ln(x)");
    let logarithm = graph.compile(value.nodes());
    let mut random = Random(6);
    for _ in 0..100_000 {
        let near_a_zero = random.between(-1e3, 1e3).round() * std::f64::consts::FRAC_PI_2;
        let scale = random.pick(&[1e-9, 1.0, 4.0, 800.0, 2e6]);
        let anywhere = random.between(-scale, scale);
        let x = random.pick(&[near_a_zero, anywhere, anywhere]);
        let y = random.pick(&[1.0 + x, libm::exp(x)]);
        let [sine, cosine, power] = waves.vector(at([x; 3]));
        let found = [sine, cosine, power, logarithm.scalar(at([y; 3]))];
        for (found, truth) in found.into_iter().zip([libm::sin(x), libm::cos(x), libm::exp(x), libm::log(y)]) {
            let close = found == truth || found.to_bits().abs_diff(truth.to_bits()) <= 2;
            assert!(close || same(found, truth), "{x}: {found} for {truth}");
        }
    }
}

#[test]
fn regrouping_changes_only_the_rounding() {
    let (mut random, mut changed) = (Random(7), 0);
    for _ in 0..300 {
        let [a, b, c] = [0; 3].map(|_| random.formula(&["#*#", "#/#", "# + #"], 2));
        let text = random.pick(&["A*pos/B*C + pos/B", "A*(B*pos)*C", "[A, B, 1]/C", "A*A*pos/C/C"]);
        let (mut graph, value) = lower(&text.replace('A', &a).replace('B', &b).replace('C', &c));
        let regrouped = graph.regroup(value.nodes());
        changed += usize::from(regrouped != value.nodes());
        let inputs = at([0; 3].map(|_| random.between(0.5, 2.0)));
        let [before, after] = [value.nodes(), &regrouped].map(|nodes| graph.compile(nodes).vector(&inputs));
        assert!((0..3).all(|k| (after[k] - before[k]).abs() <= 1e-14 * before[k]), "{text}: {a}, {b}, {c}");
    }
    assert!(changed > 200);
}
