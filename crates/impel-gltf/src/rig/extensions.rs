//! Finds what a model's extensions ask for that a bake does not follow.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::clips;
use crate::error::Result;
use crate::file::Document;

/// The extensions that a bake follows, in any of these versions if they have one.
const FOLLOWED: &str = "KHR_animation_pointer KHR_mesh_quantization EXT_meshopt_compression KHR_meshopt_compression VRM \
                        VRMC_vrm VRMC_vrm_animation VRMC_springBone VRMC_springBone_extended_collider \
                        VRMC_springBone_limit VRMC_node_constraint";
const VERSIONS: [&str; 3] = ["1.0", "1.0-beta", "1.0-draft"];
/// Those whose names hold one of these words are about looks, sound or metadata, and move no node.
const INERT: &str = "_materials_ _texture_ _lights_ _audio _xmp _draco_ _gpu_instancing _lod _techniques_ \
                     _node_visibility _node_selectability _node_hoverability";
/// The top-level arrays whose extensions may move a node, and those whose extensions cannot.
const MOVING: [&str; 7] = ["scenes", "nodes", "skins", "animations", "accessors", "bufferViews", "buffers"];
const LOOKS: [&str; 6] = ["materials", "textures", "images", "samplers", "meshes", "cameras"];

/// A warning for each extension that may move the bones and is not followed. Any that is unknown may.
pub fn unheeded(document: &Document) -> Result<Vec<String>> {
    // By name: where it is first met.
    let (mut unknown, mut cosmetic) = (BTreeMap::new(), BTreeSet::new());
    let mut warnings = BTreeSet::new();
    let mut note = |place: &str, name: &str, extension: &Value| {
        let version = extension["specVersion"].as_str().filter(|version| !VERSIONS.contains(version));
        if !is_known(name) {
            unknown.entry(name.to_owned()).or_insert_with(|| place.to_owned());
        } else if let Some(version) = version.filter(|_| name.starts_with("VRMC_") && is_followed(name)) {
            warnings.insert(format!("{name} has version {version}, and is read as 1.0: check the motion"));
        }
    };
    visit(&document.member("extensions")?.value, true, &mut |name, extension| note("extensions", name, extension));
    for item in MOVING.iter().flat_map(|list| document.extended(list)) {
        let (_, part) = item?;
        visit(&part.value, false, &mut |name, extension| note(&part.path, name, extension));
    }
    // A damaged material is no reason to refuse a bake.
    for (_, part) in LOOKS.iter().flat_map(|list| document.extended(list)).flatten() {
        visit(&part.value, false, &mut |name, _| _ = cosmetic.insert(name.to_owned()));
    }
    for list in ["extensionsRequired", "extensionsUsed"] {
        document.names(list).filter(|name| !cosmetic.contains(name)).for_each(|name| note(list, &name, &Value::Null));
    }
    warnings.extend(unknown.into_iter().map(|(name, place)| {
        format!("{name}, in {place}, is kept but not followed: if it moves any bone, export that motion as keys")
    }));
    warnings.extend(unheeded_pointers(document)?);
    Ok(warnings.into_iter().collect())
}

fn is_followed(name: &str) -> bool {
    FOLLOWED.split_whitespace().any(|known| known == name)
}

fn is_known(name: &str) -> bool {
    is_followed(name) || INERT.split_whitespace().any(|word| name.contains(word))
}

/// Calls `found` with each extension within a value, which may itself be an object of extensions.
fn visit(value: &Value, is_extensions: bool, found: &mut impl FnMut(&str, &Value)) {
    value.as_array().into_iter().flatten().for_each(|item| visit(item, false, found));
    for (key, member) in value.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras") {
        if is_extensions {
            found(key, member);
        }
        visit(member, key == "extensions", found);
    }
}

/// A warning for each clip that animates a part of a node's transform, a spring's settings or a constraint's.
fn unheeded_pointers(document: &Document) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for item in document.extended("animations") {
        let (_, clip) = item?;
        for channel in clip.get("channels").items()? {
            let target = channel.get("target");
            let Some(pointer) = clips::pointer(&target).map(|pointer| pointer.text()) else { continue };
            let matters = match pointer.split('/').skip(1).take(4).collect::<Vec<_>>()[..] {
                ["nodes", _, "translation" | "rotation" | "scale" | "matrix", ..] => true,
                ["nodes", _, "extensions", name] | ["extensions", name, ..] => is_followed(name) && name != "VRMC_vrm",
                _ => false,
            };
            if matters && clips::moved_by(&target, document.count("nodes"))?.is_none() {
                warnings.push(format!(
                    "{} keys {pointer}, which is kept but not followed: key a node's whole translation, rotation or scale",
                    clip.path
                ));
                break;
            }
        }
    }
    Ok(warnings)
}
