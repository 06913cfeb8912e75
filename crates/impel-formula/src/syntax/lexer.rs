//! Splits text into tokens. Typeset signs read as what they mean; habits from other languages get a hint.

use super::Operator;
use crate::{Error, ErrorKind, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Number(f64),
    Name,
    /// A name in quotes.
    Quoted,
    /// An exponent such as ² or ⁻¹.
    Superscript(f64),
    Operator(Operator),
    Not,
    Open,
    Close,
    OpenSquare,
    CloseSquare,
    Comma,
    Dot,
    /// Already reported.
    Invalid,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// Longer spellings come first.
const SIGNS: &[(&str, Kind)] = &[
    ("**", Kind::Operator(Operator::Power)),
    ("<=", Kind::Operator(Operator::LessOrEqual)),
    (">=", Kind::Operator(Operator::GreaterOrEqual)),
    ("==", Kind::Operator(Operator::Equal)),
    ("!=", Kind::Operator(Operator::NotEqual)),
    ("≤", Kind::Operator(Operator::LessOrEqual)),
    ("≥", Kind::Operator(Operator::GreaterOrEqual)),
    ("≠", Kind::Operator(Operator::NotEqual)),
    ("<", Kind::Operator(Operator::Less)),
    (">", Kind::Operator(Operator::Greater)),
    ("+", Kind::Operator(Operator::Add)),
    ("*", Kind::Operator(Operator::Multiply)),
    ("×", Kind::Operator(Operator::Multiply)),
    ("·", Kind::Operator(Operator::Multiply)),
    ("⋅", Kind::Operator(Operator::Multiply)),
    ("∗", Kind::Operator(Operator::Multiply)),
    ("/", Kind::Operator(Operator::Divide)),
    ("÷", Kind::Operator(Operator::Divide)),
    ("∕", Kind::Operator(Operator::Divide)),
    ("⁄", Kind::Operator(Operator::Divide)),
    ("^", Kind::Operator(Operator::Power)),
    ("(", Kind::Open),
    (")", Kind::Close),
    ("[", Kind::OpenSquare),
    ("]", Kind::CloseSquare),
    (",", Kind::Comma),
    (".", Kind::Dot),
    ("π", Kind::Number(std::f64::consts::PI)),
    ("½", Kind::Number(0.5)),
    ("¼", Kind::Number(0.25)),
    ("¾", Kind::Number(0.75)),
];

/// Signs that formulas lack: what each is read as, so that later mistakes are found too, and what to write.
const HABITS: &[(&str, Kind, &str)] = &[
    ("&&", Kind::Operator(Operator::And), "write `and`"),
    ("&", Kind::Operator(Operator::And), "write `and`"),
    ("||", Kind::Operator(Operator::Or), "write `or`"),
    ("|", Kind::Invalid, "write `abs(x)` or `len(v)` for a size, and `or` between conditions"),
    ("<>", Kind::Operator(Operator::NotEqual), "write `!=`"),
    ("=<", Kind::Operator(Operator::LessOrEqual), "write `<=`"),
    ("=>", Kind::Operator(Operator::GreaterOrEqual), "write `>=`"),
    ("===", Kind::Operator(Operator::Equal), "write `==`"),
    ("=", Kind::Operator(Operator::Equal), "write `==` to compare; for a value, give the right-hand side alone"),
    ("!", Kind::Not, "write `not`"),
    ("%", Kind::Invalid, "write `mod(a, b)` for a remainder, and 0.5 for 50%"),
    ("//", Kind::Operator(Operator::Divide), "write `floor(a/b)`"),
    ("?", Kind::Invalid, "write `if(condition, a, b)`"),
    ("{", Kind::Open, "group with `(` and `)`"),
    ("}", Kind::Close, "group with `(` and `)`"),
    (";", Kind::Comma, "separate with `,`, and write decimals with a point"),
    ("√", Kind::Invalid, "write `sqrt(x)`"),
    ("°", Kind::Invalid, "angles in a formula are radians: write `radians(45)`"),
];

const QUOTES: [char; 6] = ['\'', '"', '“', '”', '‘', '’'];

/// The tokens, with one `End` last.
pub(super) fn tokens(text: &str, errors: &mut Vec<Error>) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
        let start = text.len() - rest.len();
        let (kind, length, mistake) = next(rest);
        let span = start..start + length;
        if let Some((message, help)) = mistake {
            errors.push(Error::new(ErrorKind::Syntax, span.clone(), message).maybe_help(help.map(str::to_owned)));
        }
        tokens.push(Token { kind, span });
        if kind == Kind::End {
            return tokens;
        }
        rest = &rest[length..];
    }
}

/// A message, and perhaps some help.
type Mistake = (String, Option<&'static str>);

/// The token at the start of the text, and its length.
fn next(text: &str) -> (Kind, usize, Option<Mistake>) {
    let Some(first) = text.chars().next() else { return (Kind::End, 0, None) };
    if let length @ 1.. = number_length(text) {
        let value: f64 = text[..length].replace('_', "").replace(is_minus, "-").parse().unwrap_or(f64::NAN);
        let mistake = (!value.is_finite()).then(|| ("this number is too large".to_owned(), Some("keep below 1e308")));
        return (Kind::Number(value), length, mistake);
    }
    if is_minus(first) {
        return (Kind::Operator(Operator::Subtract), first.len_utf8(), None);
    }
    if let Some((exponent, length)) = superscript(text) {
        return (Kind::Superscript(exponent.into()), length, None);
    }
    if QUOTES.contains(&first) {
        return quoted(text, first);
    }
    let sign = SIGNS.iter().find(|(sign, _)| text.starts_with(sign));
    let habit = HABITS.iter().find(|(habit, ..)| text.starts_with(habit));
    match (sign, habit) {
        (_, Some(&(habit, kind, help))) if sign.is_none_or(|(sign, _)| sign.len() < habit.len()) => {
            (kind, habit.len(), Some((format!("a formula cannot use `{habit}`"), Some(help))))
        }
        (Some(&(sign, kind)), _) => (kind, sign.len(), None),
        _ if starts_name(first) => {
            let length = text.find(|c| !continues_name(c)).unwrap_or(text.len());
            let word = &text[..length];
            match keyword(&word.to_ascii_lowercase()) {
                Some(kind) => {
                    let mistake = || (format!("`{word}` must be in lower case"), None);
                    (kind, length, keyword(word).is_none().then(mistake))
                }
                None => (Kind::Name, length, None),
            }
        }
        _ => {
            (Kind::Invalid, first.len_utf8(), Some((format!("a formula cannot use `{}`", first.escape_debug()), None)))
        }
    }
}

fn quoted(text: &str, open: char) -> (Kind, usize, Option<Mistake>) {
    let close =
        text.char_indices().skip(1).find(|&(_, c)| if open.is_ascii() { c == open } else { QUOTES.contains(&c) });
    let Some((end, close)) = close else {
        return (Kind::Invalid, open.len_utf8(), Some(("this quote is never closed".to_owned(), None)));
    };
    let length = end + close.len_utf8();
    if open.is_ascii() {
        return (Kind::Quoted, length, None);
    }
    let help = "leave them out, or put straight quotes around a name with spaces: 'left wall'";
    (Kind::Invalid, length, Some(("a formula cannot use curly quotes".to_owned(), Some(help))))
}

pub(super) fn keyword(word: &str) -> Option<Kind> {
    match word {
        "and" => Some(Kind::Operator(Operator::And)),
        "or" => Some(Kind::Operator(Operator::Or)),
        "not" => Some(Kind::Not),
        _ => None,
    }
}

pub(super) fn starts_name(c: char) -> bool {
    c == '_' || (c.is_alphabetic() && c != 'π')
}

pub(super) fn continues_name(c: char) -> bool {
    starts_name(c) || c.is_ascii_digit() || ('₀'..='₉').contains(&c)
}

/// The hyphen, the minus sign, and the dashes that word processors put in their place.
pub(crate) fn is_minus(c: char) -> bool {
    matches!(c, '-' | '−' | '‐' | '‑' | '–' | '—')
}

/// The length of the unsigned number at the start of the text; 0 if there is none.
pub(crate) fn number_length(text: &str) -> usize {
    let digits = |from: usize| match &text[from..] {
        rest if rest.starts_with(|c: char| c.is_ascii_digit()) => {
            text.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_').len()
        }
        _ => from,
    };
    let mut end = digits(0);
    if text[end..].starts_with('.') && (end > 0 || digits(1) > 1) {
        end = digits(end + 1);
    }
    if end > 0
        && let Some(exponent) = text[end..].strip_prefix(['e', 'E'])
    {
        let unsigned = text.len() - exponent.strip_prefix(|c| c == '+' || is_minus(c)).unwrap_or(exponent).len();
        if digits(unsigned) > unsigned {
            end = digits(unsigned);
        }
    }
    end
}

/// The raised whole number at the start of the text, and its length.
pub(crate) fn superscript(text: &str) -> Option<(i32, usize)> {
    let digit = |c: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|digit| digit == c);
    let unsigned = text.strip_prefix('⁻').unwrap_or(text);
    let rest = unsigned.trim_start_matches(|c| digit(c).is_some());
    let digits = unsigned.chars().map_while(digit).map(|digit| digit as i32);
    let size = digits.reduce(|value, digit| value.saturating_mul(10).saturating_add(digit))?;
    Some((if unsigned.len() < text.len() { -size } else { size }, text.len() - rest.len()))
}
