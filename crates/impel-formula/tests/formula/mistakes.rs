//! Mistakes are placed and explained, and no text is too odd to be read.

use impel_formula::{Error, ErrorKind, MAX_LENGTH, MAX_NESTING, nearest};

use crate::support::{Host, Random, evaluate, lower_in};

fn errors(text: &str) -> Vec<Error> {
    lower_in(&mut Host::default(), text).err().unwrap_or_else(|| panic!("{text} was accepted"))
}

#[test]
fn each_mistake_is_placed_and_has_a_remedy() {
    let cases = [
        ("[dealy, 0]", "dealy", "`delay`"),
        ("[0, -mg]", "mg", "`m*g`"),
        ("mgy", "mgy", "`m*g*y`"),
        ("mass*2", "mass", "`m`"),
        ("1 + 2x", "2x", "`2*x`"),
        ("2(x + 1)", "2(", "`2*(`"),
        ("m(x + 1)", "m(x + 1)", "`m*(…)`"),
        ("sin x", "sin x", "`sin(x)`"),
        ("x + 10 cm", "10 cm", "unit"),
        ("3 kgg", "3 kgg", "`kg`"),
        ("x = 1", "=", "`==`"),
        ("x > 1 && y > 1", "&&", "`and`"),
        ("x > 1 AND y > 1", "AND", "lower case"),
        ("log(x)", "log(x)", "`ln(x)`"),
        ("sqr t", "sqr t", "`sqr*t`"),
        ("sqrtt(x)", "sqrtt(x)", "`sqrt`"),
        ("1,5 kg", "1,5", "`1.5`"),
        ("(x, y)", ",", "`[a, b]`"),
        ("“x”", "“x”", "quotes"),
        ("x % 2", "%", "mod"),
        ("(x + 1", "(", "never closed"),
        ("x +", "+", "must follow"),
        ("", "", "empty"),
        ("1e999", "1e999", "too large"),
        ("pos + 1", "1", "vector"),
        ("pos*pos", "pos*pos", "dot"),
        ("pos + [1, 2, 3]", "pos", "vector of 3"),
        ("pos.z", "pos.z", "x, y"),
        ("pos[0]", "pos[0]", "`.x`"),
        ("sin(pos)", "pos", "`len(pos)`"),
        ("if(x, 1, 2)", "x", "`x > 0`"),
        ("if(x > 0, pos, 1)", "1", "vector"),
        ("2*(x > 1)", "(x > 1)", "if("),
        ("clamp(x, 1)", "clamp(x, 1)", "clamp(x, low, high)"),
        ("rope.poss", "rope.poss", "`pos`"),
        ("ropa.pos", "ropa", "`rope`"),
        ("rope[2] + 1", "rope[2]", "`rope[2].pos`"),
        ("height(1, x, y)", "1", "name"),
        ("random(0, 1)", "random(0, 1)", "noise"),
    ];
    for (text, place, words) in cases {
        let [error] = &errors(text)[..] else { panic!("{text}: {:?}", errors(text)) };
        assert_eq!(&text[error.span.clone()], place, "{text}: {error}");
        assert!(error.to_string().contains(words), "{text}: {error}");
    }
}

#[test]
fn all_mistakes_come_at_once_and_none_twice() {
    assert_eq!(errors("[dealy + sin(pos), foo(1) + broken]").len(), 3);
    assert_eq!(errors("2x = 3y").len(), 3);
    assert_eq!(errors("1 + broken"), []);
}

#[test]
fn limits_are_named_and_everything_within_them_works() {
    let nested = |depth| "(".repeat(depth) + "x" + &")".repeat(depth);
    for text in
        [nested(MAX_NESTING + 1), "-".repeat(9999) + "x", "x^".repeat(9999) + "x", "x+".repeat(MAX_LENGTH) + "x"]
    {
        let error = &errors(&text)[0];
        assert!(error.kind == ErrorKind::Limit && error.message.contains("limit"), "{error}");
    }
    assert!(errors("endless")[0].message.contains("limit"));
    assert_eq!(evaluate(&nested(MAX_NESTING), [2.0; 3]), [2.0]);
    assert_eq!(evaluate(&("x+".repeat(MAX_LENGTH / 2 - 1) + "x"), [2.0; 3]), [MAX_LENGTH as f64]);
}

#[test]
fn any_text_gives_a_value_or_errors_within_the_text() {
    let pieces: Vec<&str> =
        "x pos rope 1 2. .5 1e e - − + * / ^ ² ⁻ ( ( ) ) [ ] , . < = ! ' “ é AND and not if( min( height( m km ° _"
            .split(' ')
            .chain([" "])
            .collect();
    let mut random = Random(2);
    for length in (0..20_000).map(|k| k % 9) {
        let text: String = (0..length).map(|_| random.pick(&pieces)).collect();
        let as_formula = lower_in(&mut Host::default(), &text).err();
        assert!(as_formula.as_ref().is_none_or(|errors| !errors.is_empty()), "{text}");
        let as_quantity = impel_formula::read_quantity(&text, None, |_| false).and_then(Result::err);
        for error in as_formula.into_iter().flatten().chain(as_quantity) {
            assert!(text.get(error.span).is_some(), "{text}");
        }
    }
}

#[test]
fn the_nearest_word_is_near() {
    let words = ["mass", "velocity", "drag", "x", "restitution"];
    for (slip, meant) in [("mas", "mass"), ("velocty", "velocity"), ("darg", "drag"), ("vel", "velocity"), ("X", "x")] {
        assert_eq!(nearest(slip, words), Some(meant));
    }
    assert_eq!([nearest("q", words), nearest("colour", words)], [None, None]);
}
