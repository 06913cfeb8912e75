//! Numbers and lists as they read in a sentence.

use std::fmt::Display;

/// A number to six significant digits.
pub fn number(value: f64) -> String {
    rounded(value, 6)
}

/// A number to at most this many significant digits, with an exponent only if it is very large or very small.
pub fn rounded(value: f64, digits: usize) -> String {
    let short = format!("{value:.*e}", digits.max(1) - 1).parse().unwrap_or(value) + 0.0;
    if short == 0.0 || (1e-4..1e7).contains(&short.abs()) { format!("{short}") } else { format!("{short:e}") }
}

/// `8.0012 ± 0.0017`: the error to two digits, and the value to the same place.
pub fn with_error(value: f64, error: f64) -> String {
    let magnitude = |x: f64| x.abs().log10().floor() as i32;
    let error = error.max(value.abs() * 1e-13);
    if error == 0.0 {
        return "0 ± 0".into();
    }
    let (first, last) = (magnitude(value.abs().max(error)), magnitude(error) - 1);
    if first >= -4 && last <= 0 {
        return format!("{value:.0$} ± {error:.0$}", -last as usize);
    }
    let unit = 10f64.powi(first);
    format!("({:.2$} ± {:.2$})e{first}", value / unit, error / unit, (first - last) as usize)
}

/// `a, b and c`, or with another last word.
pub fn list(items: impl IntoIterator<Item = impl Display>, last_word: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {last_word} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// A name as it must be typed in a command. Double quotes suit Windows as well as Unix, so they come first.
pub fn argument(name: &str) -> String {
    if name.chars().all(|letter| letter.is_alphanumeric() || "_-.:/".contains(letter)) {
        name.into()
    } else if !name.contains(['"', '$', '`', '!']) && !name.contains(r"\\") && !name.ends_with('\\') {
        format!("\"{name}\"")
    } else {
        format!("'{}'", name.replace('\'', r"'\''"))
    }
}

/// `1 run`, `2 runs`.
pub fn count(how_many: u64, one: &str, many: &str) -> String {
    format!("{how_many} {}", if how_many == 1 { one } else { many })
}

/// What to do about an unknown word: take the nearest valid one, or choose among them.
pub fn suggestion(word: &str, valid: &[&str]) -> String {
    const MOST_LISTED: usize = 24;
    match impel_formula::nearest(word, valid.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if valid.is_empty() => "there are none to choose from".into(),
        None if valid.len() > MOST_LISTED => format!("choose from {}, …", valid[..MOST_LISTED].join(", ")),
        None => format!("choose {}", list(valid, "or")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short() {
        let shown = [19.6000001, -0.0, 1234567.8, 3.15576e8, 1.5e-7, 0.99999999].map(number);
        assert_eq!(shown, ["19.6", "0", "1234570", "3.15576e8", "1.5e-7", "1"]);
    }

    #[test]
    fn a_shell_reads_an_argument_back() {
        for name in ["Tail_1", "Tail 1", "it's", "a;b#2", "$(x)", "`x` 'y'", "a\"b", r"a\b", r"a\\b", r"a\"] {
            assert_eq!(shlex::split(&argument(name)), Some(vec![name.into()]));
        }
        assert_eq!(argument("$HOME"), "'$HOME'");
    }

    #[test]
    fn a_value_is_rounded_to_its_error() {
        assert_eq!(with_error(8.001234, 0.001678), "8.0012 ± 0.0017");
        assert_eq!(with_error(0.0003, 0.21), "0.00 ± 0.21");
        assert_eq!(with_error(6.6743e-11, 1.5e-14), "(6.6743 ± 0.0015)e-11");
        assert_eq!(with_error(51234.0, 310.0), "(5.123 ± 0.031)e4");
    }
}
