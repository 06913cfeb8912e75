//! Spring bones, from `VRM.secondaryAnimation` or `VRMC_springBone`.
//!
//! VRM's settings act once a frame, so what they mean depends on the frame rate. They are read as they act at 60 frames
//! a second. Each frame, a tail moves by `stiffness` × dt toward its rest direction and `gravityPower` × dt downward,
//! and loses the share `dragForce` of its speed.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use glam::DVec3;

use crate::bake::layout;
use crate::error::Result;
use crate::file::At;
use crate::{Chain, Collider, Dial, Form, Model, Preset, Tip};

const FRAME_RATE: f64 = 60.0;
/// Metres that VRM 0.x adds to a last bone.
const TIP: f64 = 0.07;
/// VRM has only drag. This much damping stops single bones from rattling.
const DAMPING: f64 = 0.1;

#[derive(Debug, Default)]
pub struct Springs {
    pub chains: Vec<Chain>,
    pub colliders: Vec<Collider>,
}

/// One joint's settings.
struct Settings {
    stiffness: f64,
    drag: f64,
    gravity: DVec3,
    radius: f64,
}

/// None, for a model that is no avatar.
pub fn springs(model: &Model) -> Result<Springs> {
    let extensions = model.document.member("extensions")?;
    let mut reader = Reader { model, springs: Springs::default(), settings: Vec::new() };
    match extensions.get("VRMC_springBone").given() {
        Some(springs) => reader.version_1(&springs)?,
        None => reader.version_0(&extensions.get("VRM").get("secondaryAnimation"))?,
    }
    reader.finish()
}

struct Reader<'a> {
    model: &'a Model,
    springs: Springs,
    /// By chain.
    settings: Vec<Vec<Settings>>,
}

impl Reader<'_> {
    fn node(&self, index: &At) -> Result<usize> {
        index.index(self.model.nodes().len())
    }

    /// VRM 0.x writes −1 for none.
    fn node_if_given(&self, index: &At) -> Result<Option<usize>> {
        if index.value == -1 { Ok(None) } else { index.index_if_given(self.model.nodes().len()) }
    }

    /// Adds a collider whose `offset` is in its node's own space, and returns its index.
    fn add_collider(&mut self, node: usize, offset: DVec3, form: Form) -> usize {
        let (index, offset) = (self.springs.colliders.len(), self.model.nodes()[node].world.transform_vector3(offset));
        self.springs.colliders.push(Collider { name: format!("avatar{}", index + 1), bone: Some(node), offset, form });
        index
    }

    /// A chain with the `center` and the collider groups of a spring.
    fn chain(&self, bone: usize, spring: &At, groups: &[Vec<usize>]) -> Result<Chain> {
        let used = spring.get("colliderGroups").indices(groups.len())?;
        let colliders: BTreeSet<_> = used.into_iter().flat_map(|group| groups[group].iter().copied()).collect();
        let (center, colliders) = (self.node_if_given(&spring.get("center"))?, Some(colliders.into_iter().collect()));
        Ok(Chain { center, colliders, sag: 1.0, ..Chain::new(bone, Preset::default()) })
    }

    fn version_0(&mut self, root: &At) -> Result<()> {
        let vector = |at: At| {
            Ok(DVec3::new(at.get("x").number_or(0.0)?, at.get("y").number_or(0.0)?, at.get("z").number_or(0.0)?))
        };
        let mut groups = Vec::new();
        for group in root.get("colliderGroups").items()? {
            let mut members = Vec::new();
            for sphere in group.get("colliders").items()? {
                let Some(node) = self.node_if_given(&group.get("node"))? else { continue };
                // Its offsets are Unity's, whose z runs the other way.
                let offset = vector(sphere.get("offset"))? * DVec3::new(1.0, 1.0, -1.0);
                let radius = sphere.get("radius").number_or(0.0)?.max(0.0);
                members.push(self.add_collider(node, offset, Form::Sphere { radius, inside: false }));
            }
            groups.push(members);
        }
        for spring in root.get("boneGroups").items()? {
            for bone in spring.get("bones").items()? {
                let Some(bone) = self.node_if_given(&bone)? else { continue };
                let down = spring.get("gravityDir").given().map_or(Ok(DVec3::NEG_Y), vector)?;
                self.springs.chains.push(Chain { tip: Tip::Length(TIP), ..self.chain(bone, &spring, &groups)? });
                // The misspelling is the format's.
                self.settings.push(vec![settings(&spring, "stiffiness", down)?]);
            }
        }
        Ok(())
    }

    fn version_1(&mut self, root: &At) -> Result<()> {
        root.get("colliders").items()?.iter().try_for_each(|collider| self.shape(collider))?;
        let members = |group: &At| group.get("colliders").indices(self.springs.colliders.len());
        let groups = root.get("colliderGroups").items()?.iter().map(members).collect::<Result<Vec<_>>>()?;
        for spring in root.get("springs").items()? {
            let joints = spring.get("joints").items()?;
            let nodes = joints.iter().map(|joint| self.node(&joint.get("node"))).collect::<Result<Vec<_>>>()?;
            if nodes.windows(2).any(|pair| pair[0] == pair[1] || !self.model.is_within(pair[1], pair[0])) {
                return Err(spring.get("joints").fault("do not each hang from the one before"));
            }
            // The last joint only marks a tail.
            let [first, .., end] = nodes[..] else { continue };
            let skip = self.model.lineage(end).take_while(|&node| node != first).filter(|node| !nodes.contains(node));
            self.springs.chains.push(Chain {
                end: Some(end),
                skip: skip.collect(),
                ..self.chain(first, &spring, &groups)?
            });
            let own = |joint: &At| settings(joint, "stiffness", joint.get("gravityDir").vector_or(DVec3::NEG_Y)?);
            self.settings.push(joints[..joints.len() - 1].iter().map(own).collect::<Result<_>>()?);
        }
        Ok(())
    }

    /// Adds a VRM 1.0 collider. An extended shape replaces the plain one, which is only its fallback.
    fn shape(&mut self, collider: &At) -> Result<()> {
        let node = self.node(&collider.get("node"))?;
        let extended = collider.get("extensions").get("VRMC_springBone_extended_collider").get("shape");
        let shapes = extended.given().unwrap_or(collider.get("shape"));
        let found = ["sphere", "capsule", "plane"].into_iter().find_map(|kind| Some((kind, shapes.get(kind).given()?)));
        let (kind, shape) = found.ok_or_else(|| shapes.fault("is no sphere, capsule or plane"))?;
        let (radius, inside) = (shape.get("radius").number_or(0.0)?.max(0.0), shape.value["inside"] == true);
        let axes = self.model.nodes()[node].world.matrix3;
        let form = match kind {
            "sphere" => Form::Sphere { radius, inside },
            "capsule" => {
                Form::Capsule { radius, inside, to: None, to_offset: axes * shape.get("tail").vector_or(DVec3::ZERO)? }
            }
            _ => Form::Plane {
                normal: (axes.inverse().transpose() * shape.get("normal").vector_or(DVec3::Z)?).normalize_or(DVec3::Z),
            },
        };
        self.add_collider(node, shape.get("offset").vector_or(DVec3::ZERO)?, form);
        Ok(())
    }

    /// Turns metres and frames into chain lengths and hertz. A chain with no length, or listed again, is left out.
    fn finish(mut self) -> Result<Springs> {
        let firsts: BTreeSet<_> = self.springs.chains.iter().map(|chain| chain.bone).collect();
        let mut seen = BTreeSet::new();
        for (mut chain, joints) in std::mem::take(&mut self.springs.chains).into_iter().zip(self.settings) {
            let layout = layout(self.model, &chain, &firsts)?;
            if layout.lines.is_empty() || !seen.insert(chain.bone) {
                continue;
            }
            chain.down = joints.iter().map(|joint| joint.gravity).sum::<DVec3>().normalize_or(DVec3::NEG_Y);
            for dial in Dial::ALL {
                let value = |joint: &Settings| match dial {
                    Dial::Stiffness => (FRAME_RATE * joint.stiffness / layout.length).sqrt() / TAU,
                    Dial::Damping => DAMPING,
                    Dial::Drag => -FRAME_RATE * libm::log1p(-joint.drag),
                    Dial::Gravity => FRAME_RATE * joint.gravity.length() / layout.length,
                    Dial::Limit => f64::INFINITY,
                    Dial::Radius => joint.radius / layout.length,
                };
                let values = &mut chain.feel[dial];
                *values = joints.iter().map(|joint| value(joint).clamp(0.0, *dial.range().end())).collect();
                if values.iter().all(|value| *value == values[0]) {
                    values.truncate(1);
                }
            }
            self.springs.chains.push(chain);
        }
        Ok(self.springs)
    }
}

fn settings(joint: &At, stiffness: &str, down: DVec3) -> Result<Settings> {
    Ok(Settings {
        stiffness: joint.get(stiffness).number_or(1.0)?.max(0.0),
        drag: joint.get("dragForce").number_or(0.5)?.clamp(0.0, 1.0),
        gravity: down * joint.get("gravityPower").number_or(0.0)?,
        radius: joint.get("hitRadius").number_or(0.0)?,
    })
}
