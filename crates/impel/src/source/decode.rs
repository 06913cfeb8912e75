//! Bytes to text, whichever of the usual encodings they were saved in.

/// What Windows-1252 has at 0x80 to 0x9F, where it differs from Latin-1.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8d}', 'Ž', '\u{8f}', '\u{90}', '‘', '’',
    '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9d}', 'ž', 'Ÿ',
];

/// How files begin that people mistake for text, and what to tell them.
const NOT_TEXT: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "this is a zip archive or a workbook, not text: save it as CSV or plain text"),
    (b"\xd0\xcf\x11\xe0", "this is an Excel or Word file, not text: save it as CSV or plain text"),
    (b"{\\rtf", "this is rich text (RTF): save it as plain text"),
    (b"%PDF", "this is a PDF file, not text"),
    (b"\x1f\x8b", "this file is compressed with gzip: unpack it first"),
];

/// Reads UTF-8, UTF-16 or Windows-1252, less any byte-order mark. A lone carriage return becomes a line feed.
pub fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    if let Some((_, why)) = NOT_TEXT.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(why);
    }
    let mut text = match utf16_order(bytes) {
        Some(unit) => {
            let (pairs, rest) = bytes.as_chunks();
            let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
            text.ok().filter(|_| rest.is_empty()).ok_or("this UTF-16 text is damaged or cut short")?
        }
        None => single_bytes(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)),
    };
    // DOS programs end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches(['\0', '\u{1a}']).len());
    if text.contains('\0') {
        return Err("this is not a text file: save it as UTF-8 text");
    }
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.match_indices('\r').any(|(at, _)| !text[at + 1..].starts_with('\n')) {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    unfence(&mut text);
    Ok(text)
}

/// Blanks the marks that stand around a block of Markdown, where they were copied along with it.
fn unfence(text: &mut String) {
    let (first, last) = (text.len() - text.trim_start().len(), text.trim_end().len());
    let opening = text[first..].lines().next().unwrap_or_default().len();
    if text[first..].starts_with("```") && text[first + opening..].trim_end().ends_with("\n```") {
        text.replace_range(last - 3..last, "   ");
        text.replace_range(first..first + opening, &" ".repeat(opening));
    }
}

/// UTF-16 shows itself by its mark, or by the zero halves of its ASCII letters.
fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] | [1..=0xff, 0, 1..=0xff, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0xff, 0, 1..=0xff, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// UTF-8, with any byte that is not UTF-8 read as Windows-1252, so that a file pasted together from both reads well.
fn single_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| match byte {
            0x80..=0x9f => WINDOWS_1252[usize::from(byte - 0x80)],
            _ => char::from(byte),
        }));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "name\nSöl €\n";
        let wide = |mark: &str, unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
            format!("{mark}{text}").encode_utf16().flat_map(unit).collect()
        };
        for bytes in [
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            b"name\nS\xf6l \x80\n\x1a".to_vec(),
            wide("\u{feff}", u16::to_le_bytes),
            wide("\u{feff}", u16::to_be_bytes),
            wide("", u16::to_le_bytes),
            wide("", u16::to_be_bytes),
        ] {
            assert_eq!(decode(&bytes).as_deref(), Ok(text));
        }
    }

    #[test]
    fn what_is_not_text_is_named() {
        assert!(decode(b"PK\x03\x04rest").unwrap_err().contains("workbook"));
        assert!(decode(b"\xff\xfea\0b").unwrap_err().contains("UTF-16"));
        assert!(decode(b"abcde\0\x01").unwrap_err().contains("not a text file"));
    }
}
