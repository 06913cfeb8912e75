//! Splits TOML into pieces to colour. It takes any text, since one that is being typed is seldom valid.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Plain,
    Comment,
    Header,
    Key,
    Text,
    Number,
}

/// The pieces, which together are the whole text.
pub fn tokens(text: &str) -> impl Iterator<Item = (Range<usize>, Token)> {
    let (mut at, mut depth) = (0, 0_usize);
    std::iter::from_fn(move || {
        let rest = &text[at..];
        let first = rest.chars().next()?;
        let until = |is_end: &dyn Fn(char) -> bool| rest.find(is_end).unwrap_or(rest.len());
        let starts_line = || text[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
        let is_word = |letter: char| letter.is_alphanumeric() || "_-+.".contains(letter);
        let (length, token) = match first {
            '#' => (until(&|letter| letter == '\n'), Token::Comment),
            '"' | '\'' => (quoted_length(rest), Token::Text),
            '[' if depth == 0 && starts_line() => (until(&|letter| "\n#".contains(letter)), Token::Header),
            _ if is_word(first) => {
                let length = until(&|letter| !is_word(letter));
                (
                    length,
                    if rest[length..].trim_start_matches(' ').starts_with('=') { Token::Key } else { Token::Number },
                )
            }
            _ => {
                depth = (depth + usize::from("[{".contains(first))).saturating_sub("]}".contains(first).into());
                (first.len_utf8(), Token::Plain)
            }
        };
        at += length;
        Some((at - length..at, token))
    })
}

/// The length of the string that `text` starts with. One that is not closed ends with its line.
fn quoted_length(text: &str) -> usize {
    let mark = ["\"\"\"", "'''"].into_iter().find(|mark| text.starts_with(mark)).unwrap_or(&text[..1]);
    let mut letters = text.char_indices().skip(mark.len());
    while let Some((at, letter)) = letters.next() {
        match letter {
            _ if text[at..].starts_with(mark) => return at + mark.len(),
            '\n' if mark.len() == 1 => return at,
            '\\' if mark.starts_with('"') => _ = letters.next(),
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::Token::*;
    use super::tokens;

    #[test]
    fn a_scene_is_told_apart() {
        let text = "[[body]] # é\nat = [\n[-1.5, 'a # b'],\n]\nabout = \"\"\"\n[x]\"\"\"\nopen = \"…\n[view]";
        let pieces: Vec<_> = tokens(text).map(|(span, token)| (&text[span], token)).collect();
        assert_eq!(pieces.iter().map(|piece| piece.0).collect::<String>(), text);
        let marked: Vec<_> = pieces.into_iter().filter(|piece| piece.1 != Plain).collect();
        let expected = [
            ("[[body]] ", Header),
            ("# é", Comment),
            ("at", Key),
            ("-1.5", Number),
            ("'a # b'", Text),
            ("about", Key),
            ("\"\"\"\n[x]\"\"\"", Text),
            ("open", Key),
            ("\"…", Text),
            ("[view]", Header),
        ];
        assert_eq!(marked, expected);
    }
}
