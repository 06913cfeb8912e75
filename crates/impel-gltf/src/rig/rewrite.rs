//! Puts new keys into the document, and leaves the rest of it alone.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{Interpolation, Model, Property, Track, clips};
use crate::Baked;
use crate::error::Result;
use crate::file::Document;

/// The key in the `extras` of each accessor of baked keys. It goes when the keys do, and touches nothing of the user's.
const BAKED: &str = "impelBaked";

impl Model {
    /// The nodes whose rotation keys in a clip came from a bake.
    pub(crate) fn baked_bones(&self, clip: usize) -> Result<BTreeSet<usize>> {
        let mut bones = BTreeSet::new();
        for channel in self.turning(clip) {
            if self.document.item("accessors", channel.sampler.output)?.value["extras"][BAKED] == true {
                bones.insert(channel.node);
            }
        }
        Ok(bones)
    }

    fn turning(&self, clip: usize) -> impl Iterator<Item = &clips::Channel> {
        self.clips[clip].channels.iter().filter(|channel| channel.property == Property::Rotation)
    }

    /// Gives each swinging bone of a clip its new rotation channel.
    pub(super) fn store(&mut self, baked: Baked) -> Result<()> {
        let mut clip = self.document.item("animations", baked.clip)?.value;
        let mut list = |key: &str| clip[key].as_array_mut().map(std::mem::take).unwrap_or_default();
        let (mut channels, mut samplers) = (list("channels"), list("samplers"));
        let mut users = vec![0; samplers.len()];
        channels.iter().filter_map(|channel| channel["sampler"].as_f64()).for_each(|used| users[used as usize] += 1);
        let old: BTreeMap<_, _> =
            self.turning(baked.clip).map(|channel| (channel.node, (channel.place, channel.sampler.index))).collect();
        // glTF allows one channel for a property. Where a baked bone has more, only the last stays.
        let bones: BTreeSet<_> = baked.rotations.iter().map(|(node, _)| *node).collect();
        for channel in self.turning(baked.clip).filter(|channel| bones.contains(&channel.node)) {
            if old[&channel.node].0 != channel.place {
                channels[channel.place] = Value::Null;
            }
        }

        let input = self.document.push_floats(&baked.times, 1, None);
        for (node, keys) in baked.rotations {
            self.take_matrix_apart(node)?;
            let output = self.document.push_floats(keys.as_flattened(), 4, None);
            let mut accessor = self.document.item("accessors", output)?.value;
            accessor["extras"] = json!({ BAKED: true });
            self.document.replace("accessors", output, &accessor);
            let new = sampler(input, output, Interpolation::Linear);
            match old.get(&node) {
                Some(&(_, sampler)) if users[sampler] == 1 => {
                    ["input", "output", "interpolation"]
                        .iter()
                        .for_each(|key| samplers[sampler][key] = new[key].clone());
                    continue;
                }
                Some(&(place, sampler)) => {
                    users[sampler] -= 1;
                    channels[place]["sampler"] = samplers.len().into();
                }
                None => channels.push(channel(samplers.len(), node, Property::Rotation)),
            }
            samplers.push(new);
        }
        channels.retain(|channel| !channel.is_null());
        (clip["channels"], clip["samplers"]) = (channels.into(), samplers.into());
        self.document.replace("animations", baked.clip, &clip);
        Ok(())
    }

    /// Adds a clip, and returns its index.
    pub(crate) fn add_clip(&mut self, name: &str, tracks: &[Track]) -> Result<usize> {
        let mut animation = Animation::default();
        for track in tracks {
            self.take_matrix_apart(track.node)?;
            let values: Vec<f32> =
                track.values.iter().flat_map(|value| &value[..track.property.width()]).copied().collect();
            let input = self.document.push_floats(&track.times, 1, None);
            animation.add(&mut self.document, (track.node, track.property), input, &values, track.interpolation);
        }
        let index = animation.finish(&mut self.document, name);
        self.clips = clips::read(&self.document)?;
        Ok(index)
    }

    /// glTF animates no node that is given as a matrix.
    fn take_matrix_apart(&mut self, node: usize) -> Result<()> {
        let (mut value, rest) = (self.document.item("nodes", node)?.value, self.nodes[node].rest);
        if value.as_object_mut().and_then(|object| object.shift_remove("matrix")).is_some() {
            value["translation"] = json!(rest.translation.to_array());
            value["rotation"] = json!(rest.rotation.to_array());
            value["scale"] = json!(rest.scale.to_array());
            self.document.replace("nodes", node, &value);
        }
        Ok(())
    }
}

/// A new clip, while its channels are added.
#[derive(Debug, Default)]
pub(crate) struct Animation {
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

impl Animation {
    /// `input` is the accessor of the keys' times.
    pub fn add(
        &mut self,
        document: &mut Document,
        (node, property): (usize, Property),
        input: usize,
        values: &[f32],
        interpolation: Interpolation,
    ) {
        let output = document.push_floats(values, property.width(), None);
        self.channels.push(channel(self.samplers.len(), node, property));
        self.samplers.push(sampler(input, output, interpolation));
    }

    /// Returns the clip's index.
    pub fn finish(self, document: &mut Document, name: &str) -> usize {
        let mut clip = json!({ "name": name });
        (clip["channels"], clip["samplers"]) = (self.channels.into(), self.samplers.into());
        document.push("animations", &clip)
    }
}

fn sampler(input: usize, output: usize, interpolation: Interpolation) -> Value {
    json!({ "input": input, "output": output, "interpolation": interpolation.name() })
}

fn channel(sampler: usize, node: usize, property: Property) -> Value {
    json!({ "sampler": sampler, "target": { "node": node, "path": property.path() } })
}
