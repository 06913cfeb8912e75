//! Text to tree: TOML as people type it, with advice where it is not TOML.

use toml_edit::Document;

use super::report::Report;
use super::tree::{Node, Span};
use crate::source::CURLY_QUOTES;

/// After this many slips the text is probably not a scene at all.
const MOST_SLIPS: usize = 20;
const DASHES: [char; 5] = ['−', '–', '—', '‐', '‑'];

/// Parses the scene's text. A bad value is reported and set aside, so that the rest is still checked.
pub fn parse(report: &Report) -> Option<Node> {
    let mut text = plain(report.texts.scene());
    let mut broken = Vec::new();
    for _ in 0..MOST_SLIPS {
        let error = match Document::parse(text.as_str()) {
            Ok(document) => return Some(Node::from_toml(document.as_item(), &(0..0), &broken)),
            Err(error) => error,
        };
        let span = error.span().unwrap_or(0..0);
        let at = text.floor_char_boundary(span.start);
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let line = start..text[at..].find(['\r', '\n']).map_or(text.len(), |end| at + end);
        let value = value_span(&text, &line);
        let (span, message) = explain(&text, &line, value.as_ref(), span, error.message());
        report.error(&span, message);
        let value = value?;
        // Every stand-in is as long as what it replaces, so that spans still fit the user's text.
        if at < value.start && error.message().contains("duplicate") {
            text.replace_range(line.clone(), &" ".repeat(line.len()));
        } else if at >= value.start && !broken.contains(&value.start) {
            broken.push(value.start);
            text.replace_range(value.clone(), &format!("0{}", " ".repeat(value.len() - 1)));
        } else {
            break;
        }
    }
    None
}

/// The value of a line that holds one whole `key = value`, with any comment after it.
fn value_span(text: &str, line: &Span) -> Option<Span> {
    let (key, value) = text[line.clone()].split_once('=')?;
    let depth = |open, close| value.matches(open).count() != value.matches(close).count();
    let goes_on = depth('[', ']') || depth('{', '}') || value.contains("\"\"\"") || value.contains("'''");
    let whole = !goes_on && !key.contains(['{', '[', '#']) && !value.trim().is_empty();
    whole.then(|| line.end - value.trim_start().len()..line.end)
}

/// The likely cause of a syntax error, in place of the parser's own words where there is one.
fn explain(text: &str, line: &Span, value: Option<&Span>, span: Span, said: &str) -> (Span, String) {
    let whole = &text[line.clone()];
    if let Some(curly) = bare(whole).find_map(|part| Some(part.start + whole[part].find(CURLY_QUOTES)?)) {
        let at = line.start + curly;
        return (at..at + 1, "these are curly quotes, as word processors make them: type straight quotes (\")".into());
    }
    if said.contains("recursion") || said.contains("recurse") {
        return (span, "brackets are nested past the limit of 80 levels".into());
    }
    if said.contains("key with no value") && !whole.contains('=') {
        return (span, "this line is no `key = value`: put `=` after a key, or `#` before a title or a remark".into());
    }
    if said.contains("duplicate") {
        let name = whole.trim().trim_matches(['[', ']']);
        return match whole.trim_start().starts_with('[') {
            true if super::definition::is_repeated(name) => (span, format!("write `[[{name}]]` above each {name}")),
            true => (span, format!("the scene has one `[{name}]` already: put these keys there")),
            false => (span, "this key is given twice in one table: remove one, or start a new table".into()),
        };
    }
    let advice = value.and_then(|value| {
        let written = text[value.clone()].split(" #").next().unwrap_or_default().trim_end();
        Some((value.start..value.start + written.len(), mend(written)?))
    });
    advice.unwrap_or_else(|| (span, format!("this is not valid TOML: {}", said.trim().replace('\n', ", "))))
}

/// How to write a value that does not parse.
fn mend(written: &str) -> Option<String> {
    let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
    if written.matches(',').count() == 1 && !written.contains(' ') && is_number(&written.replace(',', ".")) {
        Some(format!("decimals take a point: write {}", written.replace(',', ".")))
    } else if let Ok(number) = written.parse::<f64>() {
        Some(format!("write this number as {number:?}"))
    } else if ["true", "false"].contains(&written.to_lowercase().as_str()) {
        Some(format!("write `{}` in small letters", written.to_lowercase()))
    } else if written.contains(',') && written.trim_matches(['(', ')']).split(',').all(is_number) {
        Some(format!("a vector takes square brackets: write [{}]", written.trim_matches(['(', ')'])))
    } else if written.starts_with('[')
        && written.trim_matches(['[', ']']).split(',').all(is_number)
        && written.ends_with(']')
    {
        let numbers = written.trim_matches(['[', ']']).split(',').filter_map(|text| text.trim().parse::<f64>().ok());
        Some(format!("write these numbers as {:?}", numbers.collect::<Vec<_>>()))
    } else if written.starts_with('[') && written.contains(';') && !written.contains(['"', '\'']) {
        Some("commas part a list, and decimals take a point, as in [1.5, 2]".to_owned())
    } else if written.starts_with('"') && written.contains('\\') {
        Some("a backslash starts an escape in \"double quotes\": use / or 'single quotes'".to_owned())
    } else if written.contains(['"', '\'', '{']) {
        None
    } else {
        Some(format!("a word, a quantity or a formula goes in quotes: write \"{written}\""))
    }
}

/// The text with typeset dashes and spaces made plain, outside strings and comments. Each word keeps its place.
fn plain(text: &str) -> String {
    let mut plain = text.to_owned();
    for part in bare(text).filter(|part| !text[part.clone()].is_ascii()) {
        let mut mended = String::with_capacity(part.len());
        for (at, letter) in text[part.clone()].char_indices() {
            let is_space = !letter.is_ascii() && (letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}'));
            if is_space || letter.is_whitespace() || matches!(letter, ',' | ']' | '}') {
                mended.extend(std::iter::repeat_n(' ', at - mended.len()));
            }
            mended.push(match letter {
                _ if is_space => ' ',
                _ if DASHES.contains(&letter) => '-',
                _ => letter,
            });
        }
        mended.extend(std::iter::repeat_n(' ', part.len() - mended.len()));
        plain.replace_range(part, &mended);
    }
    plain
}

/// The stretches of TOML that lie outside its strings and comments.
fn bare(text: &str) -> impl Iterator<Item = Span> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = Some(at).filter(|&start| start < text.len())?;
        let end = text[start..].find(['"', '\'', '#']).map_or(text.len(), |length| start + length);
        at = end + quoted_length(&text.as_bytes()[end..]);
        Some(start..end)
    })
}

/// The length of the string or comment that `text` starts with.
fn quoted_length(text: &[u8]) -> usize {
    let Some(&mark) = text.first() else { return 0 };
    let long = mark != b'#' && text.starts_with(&[mark; 3]);
    let close = &text[..if long { 3 } else { 1 }];
    let mut at = close.len();
    while at < text.len() && (long || text[at] != b'\n') {
        if mark != b'#' && text[at..].starts_with(close) {
            return at + close.len();
        }
        at += if mark == b'"' && text[at] == b'\\' { 2 } else { 1 };
    }
    at.min(text.len())
}
