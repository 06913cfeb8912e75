//! What the targets share: seeds from the repository's samples, and a mutator that knows words from numbers.
//!
//! A target is one file in `bin/` that ends with `impel_fuzz::target!(seeds, run)`.

use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use impel::internal::{Stream, uniform};
pub use libfuzzer_sys;

/// The numbers at which arithmetic goes wrong.
const EXTREMES: &str =
    "0 1 2 3 -1 -0.0 0.5 255 65536 4294967295 9223372036854775807 1e-9 1e9 1e-40 3e38 1e-320 1e308 -1e308";

/// The seeds, for the mutator to borrow words and lines from.
static SEEDS: OnceLock<Vec<Vec<u8>>> = OnceLock::new();

/// Makes a fuzzer of `fn() -> Vec<Vec<u8>>`, which gives the seeds, and `fn(&[u8])`, which must not panic.
#[macro_export]
macro_rules! target {
    ($seeds:expr, $run:expr) => {
        libfuzzer_sys::fuzz_target!(init: $crate::sow($seeds()), |bytes: &[u8]| $run(bytes));
        libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate(bytes, size, most, seed)
        });
    };
}

/// The files with an extension in a folder of the repository.
pub fn samples(folder: &str, extension: &str) -> Vec<Vec<u8>> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder).read_dir().expect(folder);
    let paths = entries.flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension() == Some(extension.as_ref())).flat_map(std::fs::read).collect()
}

/// The docs' fenced blocks in a language.
pub fn blocks(language: &str) -> Vec<Vec<u8>> {
    let block = |text: &str| Some(text.strip_prefix(language)?.split_once('\n')?.1.into());
    let of_page = |page: Vec<u8>| String::from_utf8_lossy(&page).split("```").filter_map(block).collect::<Vec<_>>();
    samples("docs", "md").into_iter().flat_map(of_page).collect()
}

/// What stands between pairs of a mark in these texts.
pub fn quoted(texts: &[Vec<u8>], mark: u8) -> Vec<Vec<u8>> {
    let lines = texts.iter().flat_map(|text| text.split(|&byte| byte == b'\n'));
    lines.flat_map(|line| line.split(|&byte| byte == mark).skip(1).step_by(2)).map(Vec::from).collect()
}

/// Keeps the seeds, and writes them into the folder `FUZZ_SEEDS` if there is one.
pub fn sow(seeds: Vec<Vec<u8>>) {
    if let Some(folder) = std::env::var_os("FUZZ_SEEDS") {
        for (k, seed) in seeds.iter().enumerate() {
            std::fs::write(Path::new(&folder).join(format!("seed-{k}")), seed).expect("the corpus can be written");
        }
    }
    SEEDS.get_or_init(|| seeds);
}

/// Changing bytes at random mostly breaks a text's syntax, so two edits in three change a whole number, word or line.
pub fn mutate(bytes: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut draws = 0;
    let mut below = |count: usize| {
        draws += 1;
        (uniform(seed.into(), Stream::Other, 0, draws) * count as f64) as usize
    };
    let is_word: fn(u8) -> bool = |byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte) || byte > 127;
    let is_line: fn(u8) -> bool = |byte| byte != b'\n';
    let seeds = SEEDS.get().expect("the target was made by `target!`");
    let (text, other, extremes) = (&bytes[..size], &seeds[below(seeds.len())], Vec::from_iter(EXTREMES.split(' ')));
    let (here, there) = (below(size), below(other.len()));
    let (place, new) = match below(6) {
        0 | 1 => {
            let digit = text[here..].iter().position(u8::is_ascii_digit).map_or(here, |further| here + further);
            (run_at(text, digit, is_word), extremes[below(extremes.len())].into())
        }
        2 => (run_at(text, here, is_word), other[run_at(other, there, is_word)].to_vec()),
        3 => {
            let line = run_at(text, here, is_line);
            (line.start..[line.start, line.end][below(2)], [&other[run_at(other, there, is_line)], b"\n"].concat())
        }
        _ => return libfuzzer_sys::fuzzer_mutate(bytes, size, most),
    };
    let edited = [&text[..place.start], &new, &text[place.end..]].concat();
    let size = edited.len().min(most);
    bytes[..size].copy_from_slice(&edited[..size]);
    size
}

/// The bytes on either side of a place that pass a test.
fn run_at(text: &[u8], at: usize, passes: fn(u8) -> bool) -> Range<usize> {
    let before = text[..at].iter().rev().take_while(|&&byte| passes(byte)).count();
    at - before..at + text[at..].iter().take_while(|&&byte| passes(byte)).count()
}
