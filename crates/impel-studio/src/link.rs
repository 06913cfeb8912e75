//! Share links, which hold a whole scene in their fragment.
//!
//! Version 1 is `#scene=1.DATA`. DATA is the scene's UTF-8 text, compressed as zlib (RFC 1950) and written in unpadded
//! base64url (RFC 4648, section 5). zlib's checksum shows damage. `#example=NAME` names a built-in example.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

const VERSION: u32 = 1;
/// The most characters in a link. Browsers take about twice as many.
pub const LONGEST: usize = 1 << 20;
/// The most bytes in the scene that a link holds.
pub const LARGEST_SCENE: usize = 4 << 20;

/// What a link leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A scene's text.
    Scene(String),
    /// The name of a built-in example, or what claims to be one.
    Example(String),
}

/// Why a link cannot be made or opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// It has been cut short or changed.
    #[error("This link is damaged, or was cut short on its way. Ask for it again, or for the scene as a file")]
    Damaged,
    /// It is past [`LONGEST`] or [`LARGEST_SCENE`].
    #[error(
        "This scene is past the limit for a link: {} MiB of link, or {} MiB of text. Share it as a file",
        LONGEST >> 20,
        LARGEST_SCENE >> 20
    )]
    TooLarge,
    /// It has a later format.
    #[error("This link has format {0}, and this Impel reads formats up to {VERSION}. Open it with a newer Impel")]
    Newer(u32),
}

/// The fragment that holds a scene, from its `#` on.
pub fn write(scene: &str) -> Result<String, LinkError> {
    if scene.len() > LARGEST_SCENE {
        return Err(LinkError::TooLarge);
    }
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(scene.as_bytes(), 9);
    Some(format!("#scene={VERSION}.{}", BASE64.encode(packed)))
        .filter(|link| link.len() <= LONGEST)
        .ok_or(LinkError::TooLarge)
}

/// Whether a text is meant as a link.
pub fn is_link(text: &str) -> bool {
    text.contains("#scene=") || text.contains("#example=")
}

/// Reads a whole link, or its fragment from the `#` on.
pub fn read(link: &str) -> Result<Target, LinkError> {
    let fragment = &link[link.find('#').ok_or(LinkError::Damaged)?..];
    if fragment.len() > LONGEST {
        return Err(LinkError::TooLarge);
    }
    // Mail programs break long lines, and a link often takes in the full stop or the bracket after it.
    let fragment: String = fragment.replace("%20", "").split_whitespace().collect();
    let fragment = fragment.trim_end_matches(['.', ',', ';', '!', ')', '>', '"', '=']);
    if let Some(name) = fragment.strip_prefix("#example=") {
        return Ok(Target::Example(name.to_owned()));
    }
    let (version, data) = fragment.strip_prefix("#scene=").and_then(|rest| rest.split_once('.')).unwrap_or_default();
    match version.parse() {
        Ok(VERSION) => unpack(data).map(Target::Scene),
        Ok(later) if later > VERSION => Err(LinkError::Newer(later)),
        _ => Err(LinkError::Damaged),
    }
}

fn unpack(data: &str) -> Result<String, LinkError> {
    let packed = BASE64.decode(data).or(Err(LinkError::Damaged))?;
    match decompress_to_vec_zlib_with_limit(&packed, LARGEST_SCENE + 1) {
        Ok(bytes) if bytes.len() > LARGEST_SCENE => Err(LinkError::TooLarge),
        Ok(bytes) => String::from_utf8(bytes).or(Err(LinkError::Damaged)),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(LinkError::TooLarge),
        Err(_) => Err(LinkError::Damaged),
    }
}
