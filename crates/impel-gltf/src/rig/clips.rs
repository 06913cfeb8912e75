//! The clips, and where their keys are. The keys are read when they are needed.

use std::collections::BTreeSet;

use super::{Interpolation, names};
use crate::error::Result;
use crate::file::{At, Document, Part};

/// One animation.
#[derive(Clone, Debug)]
pub struct Clip {
    /// Empty if it has none.
    pub name: String,
    /// Its name, with `#` and its index if that is needed to tell it apart.
    pub label: String,
    /// The time of its first key, in seconds.
    pub start: f64,
    /// The time of its last key.
    pub end: f64,
    pub(crate) channels: Vec<Channel>,
}

/// What a channel moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
}

impl Property {
    fn named(path: &str) -> Option<Self> {
        [Self::Translation, Self::Rotation, Self::Scale].into_iter().find(|property| property.path() == path)
    }

    pub fn path(self) -> &'static str {
        ["translation", "rotation", "scale"][self as usize]
    }

    /// The numbers in one value.
    pub fn width(self) -> usize {
        if self == Self::Rotation { 4 } else { 3 }
    }
}

/// A channel that moves a node.
#[derive(Clone, Debug)]
pub struct Channel {
    /// Among all the clip's channels, those of morph weights included.
    pub place: usize,
    pub node: usize,
    pub property: Property,
    pub sampler: Sampler,
}

#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    pub index: usize,
    /// The accessors of its times and its values.
    pub input: usize,
    pub output: usize,
    pub interpolation: Interpolation,
}

pub fn read(document: &Document) -> Result<Vec<Clip>> {
    let mut clips = document.items("animations").map(|part| clip(document, &part?)).collect::<Result<Vec<_>>>()?;
    let labels = names::labels(clips.iter().map(|clip| clip.name.as_str()));
    clips.iter_mut().zip(labels).for_each(|(clip, label)| clip.label = label);
    Ok(clips)
}

fn clip(document: &Document, part: &Part) -> Result<Clip> {
    let samplers = part.get("samplers").items()?;
    let samplers = samplers.iter().enumerate().map(|(k, at)| sampler(document, k, at)).collect::<Result<Vec<_>>>()?;
    let (mut channels, mut inputs) = (Vec::new(), BTreeSet::new());
    for (place, channel) in part.get("channels").items()?.iter().enumerate() {
        let (sampler, target) = (samplers[channel.get("sampler").index(samplers.len())?], channel.get("target"));
        let moved = moved_by(&target, document.count("nodes"))?;
        channels.extend(moved.map(|(node, property)| Channel { place, node, property, sampler }));
        inputs.insert(sampler.input);
    }
    let (mut start, mut end) = (f64::INFINITY, 0.0_f64);
    for input in inputs {
        let times = document.accessor::<1>(input)?;
        let rises = times.iter().try_fold(f64::MIN, |last, [time]| (time >= last && time.is_finite()).then_some(time));
        match rises {
            Some(last) if times.count > 0 => (start, end) = (start.min(times.get(0)[0]), end.max(last)),
            _ => return Err(part.at().fault(format_args!("has key times, in accessors[{input}], that do not rise"))),
        }
    }
    Ok(Clip { name: part.get("name").text().into(), label: String::new(), start: start.clamp(0.0, end), end, channels })
}

/// The JSON pointer of a channel's target, if it has one.
pub fn pointer<'a>(target: &At<'a>) -> Option<At<'a>> {
    (target.value["path"] == "pointer").then(|| target.get("extensions").get("KHR_animation_pointer").get("pointer"))
}

/// The node and the property that a channel's target stands for, in either way of writing it.
pub fn moved_by(target: &At, nodes: usize) -> Result<Option<(usize, Property)>> {
    let Some(pointer) = pointer(target) else {
        return Ok(target.get("node").index_if_given(nodes)?.zip(Property::named(target.get("path").text())));
    };
    if !pointer.text().starts_with('/') {
        return Err(pointer.fault("is no JSON pointer"));
    }
    let parts = pointer.text().strip_prefix("/nodes/").and_then(|rest| rest.split_once('/'));
    let Some((node, property)) = parts.and_then(|(node, path)| Some((node, Property::named(path)?))) else {
        return Ok(None);
    };
    let node = node.parse().ok().filter(|&node| node < nodes);
    node.map(|node| Some((node, property))).ok_or_else(|| pointer.fault("points to a node that is not there"))
}

fn sampler(document: &Document, index: usize, at: &At) -> Result<Sampler> {
    let (named, mut kinds) =
        (at.get("interpolation"), [Interpolation::Linear, Interpolation::Step, Interpolation::Cubic].into_iter());
    let interpolation = kinds.find(|kind| named.value.is_null() || named.text() == kind.name());
    let interpolation = interpolation.ok_or_else(|| named.fault("is not LINEAR, STEP or CUBICSPLINE"))?;
    let accessor = |key| at.get(key).index(document.count("accessors"));
    Ok(Sampler { index, input: accessor("input")?, output: accessor("output")?, interpolation })
}
