//! Share links: any text is read or refused, and any scene comes back from its link.
#![no_main]

#[allow(dead_code)]
#[path = "../../../crates/impel-studio/src/link.rs"]
mod link;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use impel_fuzz::{blocks, samples};
use link::{Target, read, write};
use miniz_oxide::deflate::compress_to_vec_zlib;

fn seeds() -> Vec<Vec<u8>> {
    let packed = blocks("toml").into_iter().map(|scene| compress_to_vec_zlib(&scene, 9));
    let stored = samples("crates/impel-studio/tests/studio/stored", "link");
    packed.chain(stored).chain([b"#example=wind".into()]).collect()
}

fn run(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    _ = read(&text);
    _ = read(&format!("#scene=1.{}", BASE64_URL_SAFE_NO_PAD.encode(bytes)));
    assert_eq!(write(&text).and_then(|link| read(&link)), Ok(Target::Scene(text.into())));
}

impel_fuzz::target!(seeds, run);
