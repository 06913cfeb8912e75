//! Refuses a model whose parts refer to others that are not there, even where a bake would not look at them.

use crate::error::Result;
use crate::file::{At, Document};

/// From a top-level array, the path to an index into another. `*` stands for every item or member.
const REFERENCES: [(&str, &str, &str); 13] = [
    ("scenes", "nodes.*", "nodes"),
    ("nodes", "mesh", "meshes"),
    ("nodes", "skin", "skins"),
    ("nodes", "camera", "cameras"),
    ("skins", "inverseBindMatrices", "accessors"),
    ("skins", "skeleton", "nodes"),
    ("meshes", "primitives.*.attributes.*", "accessors"),
    ("meshes", "primitives.*.targets.*.*", "accessors"),
    ("meshes", "primitives.*.indices", "accessors"),
    ("meshes", "primitives.*.material", "materials"),
    ("accessors", "bufferView", "bufferViews"),
    ("images", "bufferView", "bufferViews"),
    ("textures", "source", "images"),
];

pub fn references(document: &Document) -> Result<()> {
    for group in REFERENCES.chunk_by(|a, b| a.0 == b.0) {
        for item in document.items(group[0].0) {
            let item = item?;
            for (_, path, list) in group {
                follow(item.at(), &path.split('.').collect::<Vec<_>>(), document.count(list))?;
            }
        }
    }
    Ok(())
}

fn follow(at: At, path: &[&str], count: usize) -> Result<()> {
    match (path.split_first(), at.value.as_object()) {
        // Some exporters write −1 for "none".
        (None, _) if at.value == -1 => Ok(()),
        (None, _) => at.index_if_given(count).map(drop),
        (Some((&"*", rest)), Some(members)) => members.keys().try_for_each(|key| follow(at.get(key), rest, count)),
        (Some((&"*", rest)), None) => at.items()?.into_iter().try_for_each(|item| follow(item, rest, count)),
        (Some((key, rest)), _) => follow(at.get(key), rest, count),
    }
}
