//! From a document to a GLB file, whose one binary chunk takes in every buffer that has data.

use std::io::{self, Write};

use impel::internal::limits;
use serde_json::Value;

use super::{Document, MESHOPT};
use crate::error::Result;

/// Where a buffer went: its new index, and its offset there.
type Home = (usize, usize);

impl Document {
    /// Writes it all. The buffers go straight to `out`, and are never copied.
    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        let length = self.join_buffers().map_err(io::Error::other)?;
        let mut text = self.json();
        text.extend(std::iter::repeat_n(' ', text.len().next_multiple_of(4) - text.len()));
        let total = 20 + text.len() as u64 + if length > 0 { 8 + length as u64 } else { 0 };
        if total > limits::MODEL_BYTES as u64 {
            return Err(io::Error::other("the model is over a GLB file's limit of 4 GiB; lower --fps"));
        }
        let word = |number: u64| (number as u32).to_le_bytes();
        out.write_all([*b"glTF", word(2), word(total), word(text.len() as u64), *b"JSON"].as_flattened())?;
        let pieces =
            |out: &mut dyn Write, bytes: &[u8]| bytes.chunks(1 << 16).try_for_each(|piece| out.write_all(piece));
        pieces(out, text.as_bytes())?;
        if length > 0 {
            out.write_all([word(length as u64), *b"BIN\0"].as_flattened())?;
        }
        for bytes in self.buffers.iter().flatten() {
            pieces(out, bytes)?;
            out.write_all(&[0; 3][..bytes.len().next_multiple_of(4) - bytes.len()])?;
        }
        Ok(())
    }

    /// Points the views at the joined buffer, which comes first. Returns its length.
    fn join_buffers(&mut self) -> Result<usize> {
        let Some(first) = self.buffers.iter().position(Option::is_some) else { return Ok(0) };
        let (mut kept, mut homes, mut length) = (vec![self.item("buffers", first)?.value], Vec::new(), 0);
        for (index, buffer) in self.buffers.iter().enumerate() {
            if let Some(bytes) = buffer {
                homes.push((0, length));
                length += bytes.len().next_multiple_of(4);
            } else {
                homes.push((kept.len(), 0));
                kept.push(self.item("buffers", index)?.value);
            }
        }
        kept[0]["byteLength"] = length.into();
        self.lists.insert("buffers".into(), kept.iter().map(super::raw).collect());
        for index in 0..self.count("bufferViews") {
            let mut view = self.item("bufferViews", index)?.value;
            let mut moved = rehome(&mut view, &homes);
            for name in MESHOPT {
                let packed = view.get_mut("extensions").and_then(|extensions| extensions.get_mut(name));
                moved |= packed.is_some_and(|packed| rehome(packed, &homes));
            }
            if moved {
                self.replace("bufferViews", index, &view);
            }
        }
        Ok(length)
    }

    fn json(&self) -> String {
        let mut text = String::from("{");
        let name = |text: &mut String, key: &str| {
            *text += if text.len() > 1 { "," } else { "" };
            *text += &format!("{}:", Value::from(key));
        };
        for (key, value) in &self.members {
            name(&mut text, key);
            text += value.get();
        }
        for (key, items) in &self.lists {
            name(&mut text, key);
            text.push('[');
            text.extend(items.iter().flat_map(|item| [",", item.get()]).skip(1));
            text.push(']');
        }
        text + "}"
    }
}

/// Updates an object's `buffer` and `byteOffset`, which are known to be in range. Returns whether they changed.
fn rehome(range: &mut Value, homes: &[Home]) -> bool {
    let Some(old) = range["buffer"].as_f64().map(|buffer| buffer as usize) else { return false };
    let (new, offset) = homes[old];
    range["buffer"] = new.into();
    if offset > 0 {
        range["byteOffset"] = (range["byteOffset"].as_f64().unwrap_or(0.0) as usize + offset).into();
    }
    new != old || offset > 0
}
