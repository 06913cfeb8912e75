//! Bytes to text, whichever of the usual encodings they were saved in.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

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
    let (text, _, is_malformed) = unmarked_encoding(bytes).decode(bytes);
    if is_malformed {
        return Err("this text is cut short, damaged or in a mix of encodings: save it again as UTF-8");
    }
    let mut text = text.into_owned();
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

/// The encoding of text that has no byte-order mark. A mark overrules it.
fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    /// The detector is slow, so it sees only this many bytes past the ASCII that a file starts with.
    const SAMPLE: usize = 1 << 16;
    /// Any Western European domain makes Windows-1252 the first choice. Without one, `x (µm)` is taken for Chinese.
    const WESTERN: &[u8] = b"de";
    match bytes {
        // The detector leaves out UTF-16, in which half of each ASCII letter is zero.
        [1..=0xff, 0, 1..=0xff, 0, ..] => UTF_16LE,
        [0, 1..=0xff, 0, 1..=0xff, ..] => UTF_16BE,
        _ => {
            let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE);
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&bytes[..end], end == bytes.len());
            detector.guess(Some(WESTERN), Utf8Detection::Allow)
        }
    }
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
    fn one_sign_in_windows_1252_is_not_taken_for_another_code_page() {
        for sign in "äåæçéñöøœßšÅÉ°²µ×·–€’\u{a0}".chars() {
            for text in
                ["x (@m)\n1\n", "name\nS@l\n", "a = '30@'\n", "@"].map(|form| form.replace('@', &sign.to_string()))
            {
                assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(&text).0), Ok(text));
            }
        }
    }

    #[test]
    fn what_is_not_text_is_named() {
        assert!(decode(b"PK\x03\x04rest").unwrap_err().contains("workbook"));
        assert!(decode(b"\xff\xfea\0b").unwrap_err().contains("cut short"));
        assert!(decode(b"abcde\0\x01").unwrap_err().contains("not a text file"));
    }
}
