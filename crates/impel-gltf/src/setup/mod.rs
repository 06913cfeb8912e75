//! What swings, and how. `docs/baking.md` describes the file that holds it.

mod feel;
mod read;
mod spring;
mod write;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

pub use feel::{Dial, Feel, Preset};
use glam::DVec3;
pub use spring::{Limit, Range, Spring};

use crate::bake::layout;
use crate::error::Result;
use crate::{Model, vrm};

/// The format of set-up files that this release writes, and the newest that it reads.
const VERSION: i64 = 1;
/// The largest size of any number that has no range of its own.
pub(crate) const LARGEST: f64 = 1e9;

/// A whole bake. Bones and clips are indices into one model's.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// The clips to bake; all of them if empty.
    pub clips: Vec<usize>,
    /// Keys a second, within [`Setup::FPS`].
    pub fps: f64,
    /// Whether each clip's end leads into its start.
    pub looped: bool,
    /// From 0, the keys as they were, to 1. It multiplies each chain's own.
    pub blend: f64,
    /// The air's velocity, in chain lengths a second.
    pub wind: DVec3,
    /// How much the wind varies, as a share of its speed.
    pub gusts: f64,
    /// Hertz.
    pub gust_rate: f64,
    /// The sudden change of speed that counts as a teleport, in sizes of the skeleton a second.
    pub teleport: f64,
    /// No two start at the same bone.
    pub chains: Vec<Chain>,
    /// What the chains keep out of.
    pub colliders: Vec<Collider>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            clips: Vec::new(),
            fps: 60.0,
            looped: false,
            blend: 1.0,
            wind: DVec3::ZERO,
            gusts: 0.5,
            gust_rate: 0.5,
            teleport: 20.0,
            chains: Vec::new(),
            colliders: Vec::new(),
        }
    }
}

/// A bone that swings, with all the bones that hang from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// The first that swings.
    pub bone: usize,
    /// If given, only the bones on the way to this one swing, and it marks their tip.
    pub end: Option<usize>,
    /// Bones that keep their keys.
    pub skip: Vec<usize>,
    /// Where a bone with no children ends.
    pub tip: Tip,
    /// If there are any, it moves as VRM spring bones do, and the next four are not used. One for each bone from the
    /// first; the last goes for all further ones.
    pub springs: Vec<Spring>,
    /// How it moves.
    pub feel: Feel,
    /// Gravity's direction, as a unit vector.
    pub down: DVec3,
    /// The share of its weight that the modelled pose does not already bear.
    pub sag: f64,
    /// Whether only its joints collide, and not the bones between them.
    pub joints_only: bool,
    /// A bone whose motion the chain does not feel.
    pub center: Option<usize>,
    /// How much of the swing is used.
    pub blend: Blend,
    /// Indices into the set-up's; all of them if not given.
    pub colliders: Option<Vec<usize>>,
}

impl Chain {
    /// The chain from a bone, as a preset has it.
    pub fn new(bone: usize, preset: Preset) -> Self {
        Self {
            bone,
            end: None,
            skip: Vec::new(),
            tip: Tip::Auto,
            springs: Vec::new(),
            feel: preset.feel(),
            down: DVec3::NEG_Y,
            sag: 0.0,
            joints_only: false,
            center: None,
            blend: Blend::default(),
            colliders: None,
        }
    }

    /// Gives it a preset's feel. Spring bones still collide as their colliders were placed for: by their joints' radii.
    pub fn use_preset(&mut self, model: &Model, preset: Preset) -> Result<()> {
        self.feel = preset.feel();
        if !self.springs.is_empty() {
            let (length, most) = (layout(model, self, &BTreeSet::new())?.length, *Dial::Radius.range().end());
            self.feel[Dial::Radius] =
                self.springs.drain(..).map(|spring| (spring.hit_radius / length).min(most)).collect();
            self.joints_only = true;
        }
        Ok(())
    }
}

/// The virtual tip of a last bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tip {
    /// As far as the skin that the bone moves; with no skin, as long as the bone before it.
    Auto,
    /// Straight on, for this length in the model's units. With 0, the bone does not swing.
    Length(f64),
    /// From the bone's head, along the model's axes as it was modelled.
    Offset(DVec3),
}

/// A share from 0 to 1, as keys of a clip's time and a value. With no keys, it is 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blend {
    /// For any clip that has none of its own.
    pub keys: Vec<[f64; 2]>,
    /// Clips, and their own keys.
    pub by_clip: Vec<(usize, Vec<[f64; 2]>)>,
}

impl Blend {
    /// It eases from key to key, and holds beyond them.
    pub(crate) fn at(&self, clip: usize, time: f64) -> f64 {
        let keys = self.by_clip.iter().find(|own| own.0 == clip).map_or(&self.keys, |own| &own.1);
        let (before, after) = keys.split_at(keys.partition_point(|key| key[0] <= time));
        match (before.last(), after.first()) {
            (Some([start, from]), Some([end, to])) => from + (to - from) * ease((time - start) / (end - start)),
            (last, next) => last.or(next).map_or(1.0, |key| key[1]),
        }
    }
}

/// From 0 to 1, with no speed at either end.
pub(crate) fn ease(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}

/// A shape that rides on a bone. Its lengths are in the model's units and along its axes, as it was modelled.
#[derive(Clone, Debug, PartialEq)]
pub struct Collider {
    /// What chains call it.
    pub name: String,
    /// None for one that stands still.
    pub bone: Option<usize>,
    /// From the bone's head, or from the origin.
    pub offset: DVec3,
    /// Its shape.
    pub form: Form,
}

/// A collider's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum Form {
    /// With `inside`, chains stay within it.
    Sphere { radius: f64, inside: bool },
    /// Its other end is at `to_offset` from the head of bone `to`, which by default is its own.
    Capsule { radius: f64, inside: bool, to: Option<usize>, to_offset: DVec3 },
    /// The unit normal points to the free side.
    Plane { normal: DVec3 },
}

impl Setup {
    /// The frame rates that can be asked for.
    pub const FPS: RangeInclusive<f64> = 1.0..=1000.0;

    /// Adds a chain from each of these bones that has none. If there is still no chain, it takes all of an avatar's.
    ///
    /// An avatar's own spring bones bring their colliders, and their settings unless a preset is given.
    pub fn add_chains(&mut self, model: &Model, bones: &[usize], preset: Option<Preset>) -> Result<()> {
        let avatar = vrm::springs(model)?;
        let all: Vec<_> = avatar.chains.iter().map(|chain| chain.bone).collect();
        let (own, mut taken) = (0..self.colliders.len(), None);
        for &bone in if bones.is_empty() && self.chains.is_empty() { &all } else { bones } {
            if self.chains.iter().any(|chain| chain.bone == bone) {
                continue;
            }
            let Some(mut chain) = avatar.chains.iter().find(|chain| chain.bone == bone).cloned() else {
                self.chains.push(Chain::new(bone, preset.unwrap_or_default()));
                continue;
            };
            let places = taken.get_or_insert_with(|| self.adopt(&avatar.colliders));
            let theirs = chain.colliders.iter().flatten().map(|&index| places[index]);
            chain.colliders = Some(own.clone().filter(|index| !places.contains(index)).chain(theirs).collect());
            if let Some(preset) = preset {
                chain.use_preset(model, preset)?;
            }
            self.chains.push(chain);
        }
        Ok(())
    }

    /// Takes in some colliders, unless it has ones of their names, and returns their indices.
    fn adopt(&mut self, colliders: &[Collider]) -> Vec<usize> {
        let place = |collider: &Collider| {
            self.colliders.iter().position(|known| known.name == collider.name).unwrap_or_else(|| {
                self.colliders.push(collider.clone());
                self.colliders.len() - 1
            })
        };
        colliders.iter().map(place).collect()
    }
}
