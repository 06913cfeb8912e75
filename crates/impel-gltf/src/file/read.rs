//! From the bytes of a .glb or .gltf file to a document.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use impel::Loader;
use impel::internal::decode;
use serde_json::json;
use serde_json::value::RawValue;

use super::{Document, MESHOPT, uri};
use crate::error::{Error, Result, refuse};

const HEADER: usize = 12;

/// How other model files begin.
const OTHER_FORMATS: [(&[u8], &str); 5] = [
    (b"Kaydara FBX", "an FBX file"),
    (b"BLENDER", "a .blend file"),
    (b"\x28\xb5\x2f\xfd", "a compressed file, perhaps a .blend"),
    (b"PK\x03\x04", "a zip archive"),
    (b"version https://git-lfs", "a Git LFS pointer to the model"),
];

/// How pictures begin.
const IMAGE_TYPES: [(&[u8], &str); 4] =
    [(b"\x89PNG", "image/png"), (b"\xff\xd8", "image/jpeg"), (b"RIFF", "image/webp"), (b"\xabKTX", "image/ktx2")];

impl Document {
    /// Reads a file, with the buffers that it names.
    pub fn read(mut bytes: Vec<u8>, loader: &dyn Loader) -> Result<Self> {
        if let Some((_, what)) = OTHER_FORMATS.iter().find(|format| bytes.starts_with(format.0)) {
            refuse!("this is {what}, not glTF: export the model as glTF 2.0 (.glb)");
        }
        let (text, binary) = if bytes.starts_with(b"glTF") { chunks(&bytes)? } else { (0..bytes.len(), None) };
        let mut document = Self::from_json(&bytes[text])?;
        let version = document.member("asset")?;
        match version.get("version").text() {
            "" => refuse!("this is JSON but not glTF: it has no asset.version"),
            version if !version.starts_with("2.") => refuse!("this is glTF {version}: export the model as glTF 2.0"),
            _ => {}
        }
        // The binary chunk stays in the memory that the file was read into.
        let mut binary = binary.map(|chunk| {
            bytes.truncate(chunk.end);
            bytes.drain(..chunk.start);
            std::mem::take(&mut bytes)
        });
        drop(bytes);
        let fallbacks = document.fallback_buffers()?;
        for index in 0..document.count("buffers") {
            let buffer = match (document.load_buffer(index, binary.take(), loader), fallbacks.get(&index)) {
                (Err(_), Some(extension)) => document.do_without(index, extension).map(|()| None),
                (loaded, _) => loaded,
            };
            document.buffers.push(buffer?);
        }
        document.unpacked.resize_with(document.count("bufferViews"), OnceLock::new);
        document.items("bufferViews").try_for_each(|view| document.check_view(&view?))?;
        Ok(document)
    }

    fn from_json(bytes: &[u8]) -> Result<Self> {
        let decoded;
        let text = match std::str::from_utf8(bytes) {
            Ok(text) if text.starts_with('{') && !text.starts_with("{\0") => text.trim_end_matches('\0'),
            _ => {
                decoded = decode(bytes).unwrap_or_default();
                &decoded
            }
        };
        if !text.trim_start().starts_with('{') {
            refuse!("this is not a glTF file: give a .glb, .gltf or .vrm");
        }
        let damaged = |error: serde_json::Error| match error.is_eof() {
            true => Error("the file is cut short: copy or export it again".into()),
            false => Error(format!("the model's JSON is damaged: {error}")),
        };
        let mut document = Self::default();
        for (key, value) in serde_json::from_str::<BTreeMap<String, &RawValue>>(text).map_err(damaged)? {
            if value.get().starts_with('[') {
                document.lists.insert(key, serde_json::from_str(value.get()).map_err(damaged)?);
            } else {
                document.members.insert(key, value.to_owned());
            }
        }
        Ok(document)
    }

    /// The buffers that only repeat what meshopt has packed, each with that extension's name. Their tag is optional.
    fn fallback_buffers(&self) -> Result<BTreeMap<usize, &'static str>> {
        let (mut fallbacks, mut needed) = (BTreeMap::new(), Vec::new());
        if self.extended("bufferViews").next().is_none() {
            return Ok(fallbacks);
        }
        for view in self.items("bufferViews") {
            let view = view?;
            let packing = MESHOPT.iter().find_map(|&name| Some((name, view.get("extensions").get(name).given()?)));
            let buffer = view.get("buffer").whole()?;
            needed.push(packing.as_ref().map_or(Ok(buffer), |(_, packed)| packed.get("buffer").whole())?);
            fallbacks.extend(packing.map(|(name, _)| (buffer, name)));
        }
        needed.iter().for_each(|buffer| _ = fallbacks.remove(buffer));
        Ok(fallbacks)
    }

    /// Makes a fallback buffer a placeholder. Readers of the file then need the extension.
    fn do_without(&mut self, index: usize, extension: &str) -> Result<()> {
        let buffer = self.item("buffers", index)?;
        let placeholder = json!({ "byteLength": buffer.get("byteLength").whole()?, "extensions": { extension: { "fallback": true } } });
        self.replace("buffers", index, &placeholder);
        if !self.names("extensionsRequired").any(|name| name == extension) {
            self.push("extensionsRequired", &extension.into());
        }
        Ok(())
    }

    /// Reads a buffer, and takes its URI out of the JSON.
    fn load_buffer(&mut self, index: usize, chunk: Option<Vec<u8>>, loader: &dyn Loader) -> Result<Option<Vec<u8>>> {
        let mut buffer = self.item("buffers", index)?;
        let length = buffer.get("byteLength").whole()?;
        let address = buffer.value.as_object_mut().and_then(|buffer| buffer.shift_remove("uri"));
        self.replace("buffers", index, &buffer.value);
        let is_placeholder = MESHOPT.iter().any(|name| buffer.value["extensions"][name]["fallback"] == true);
        let mut bytes = match (address.as_ref().and_then(|address| address.as_str()), chunk) {
            (Some(address), _) => {
                uri::read(address, loader).map_err(|why| Error(format!("buffers[{index}]: {why}")))?
            }
            (None, Some(chunk)) => chunk,
            (None, None) if index > 0 || is_placeholder => return Ok(None),
            (None, None) => return Err(buffer.at().fault("has no data")),
        };
        if bytes.len() < length {
            refuse!(
                "buffers[{index}] is cut short, with {} of its {length} bytes: copy or export it again",
                bytes.len()
            );
        }
        bytes.truncate(length);
        Ok(Some(bytes))
    }

    /// Takes in the pictures that lie in files of their own. Returns a warning for each that stays outside.
    pub fn embed_images(&mut self, loader: &dyn Loader) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for index in 0..self.count("images") {
            let mut image = self.item("images", index)?;
            let address = image.get("uri").text();
            if address.is_empty() || uri::is_data(address) {
                continue;
            }
            let typed = uri::read(address, loader).and_then(|bytes| {
                let known = IMAGE_TYPES.iter().find(|kind| bytes.starts_with(kind.0)).map(|kind| kind.1);
                let kind = known.or(image.value["mimeType"].as_str()).filter(|_| !bytes.is_empty());
                Ok((kind.ok_or_else(|| format!("{address} is no PNG, JPEG, WebP or KTX2 picture"))?.to_owned(), bytes))
            });
            match (typed, image.value.as_object_mut()) {
                (Ok((kind, bytes)), Some(object)) => {
                    object.shift_remove("uri");
                    object.insert("mimeType".into(), kind.into());
                    object.insert("bufferView".into(), self.push_view(bytes, None).into());
                    self.replace("images", index, &image.value);
                }
                (typed, _) => warnings.extend(typed.err().map(|why| format!("images[{index}] stays a link: {why}"))),
            }
        }
        Ok(warnings)
    }
}

type Chunk = std::ops::Range<usize>;

/// Where a GLB's JSON and its binary chunk are.
fn chunks(bytes: &[u8]) -> Result<(Chunk, Option<Chunk>)> {
    let word = |at: usize| bytes.get(at..)?.first_chunk().map(|word| u32::from_le_bytes(*word) as usize);
    let cut = || Error(format!("the file is cut short at {} bytes: copy or export it again", bytes.len()));
    let (version, length) = word(4).zip(word(8)).ok_or_else(cut)?;
    if version != 2 {
        refuse!("this is a GLB file of version {version}: export the model as glTF 2.0");
    }
    let chunk = |at: usize, kind: &[u8]| {
        let end =
            word(at).and_then(|size| size.checked_add(at + 8)).filter(|&end| end <= bytes.len()).ok_or_else(cut)?;
        Ok((&bytes[at + 4..at + 8] == kind).then_some(at + 8..end))
    };
    let Some(text) = chunk(HEADER, b"JSON")? else { refuse!("the model is damaged: it does not begin with its JSON") };
    let binary = if text.end < length { chunk(text.end, b"BIN\0")? } else { None };
    Ok((text, binary))
}
