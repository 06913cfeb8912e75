//! Spring bones, from `VRM.secondaryAnimation` or `VRMC_springBone`.

use std::collections::BTreeSet;
use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, DVec3};

use crate::bake::layout;
use crate::error::Result;
use crate::file::At;
use crate::rig::unit;
use crate::setup::LARGEST;
use crate::{Chain, Collider, Form, Limit, Model, Preset, Range, Spring, Tip};

/// Metres that VRM 0.x adds to a last bone.
const TIP: f64 = 0.07;
const LIMIT: &str = "VRMC_springBone_limit";

#[derive(Debug, Default)]
pub struct Springs {
    pub chains: Vec<Chain>,
    pub colliders: Vec<Collider>,
}

/// None, for a model that is no avatar.
pub fn springs(model: &Model) -> Result<Springs> {
    let extensions = model.document.member("extensions")?;
    let mut reader = Reader { model, springs: Springs::default() };
    match extensions.get("VRMC_springBone").given() {
        Some(springs) => reader.version_1(&springs)?,
        None => reader.version_0(&extensions.get("VRM").get("secondaryAnimation"))?,
    }
    reader.finish()
}

struct Reader<'a> {
    model: &'a Model,
    springs: Springs,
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
        // Where colliders overlap, their order matters.
        let (all, mut seen) = (used.into_iter().flat_map(|group| groups[group].iter().copied()), BTreeSet::new());
        let colliders = Some(all.filter(|&collider| seen.insert(collider)).collect());
        Ok(Chain {
            center: self.node_if_given(&spring.get("center"))?,
            colliders,
            ..Chain::new(bone, Preset::default())
        })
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
                // The misspelling is the format's.
                let springs = vec![settings(&spring, "stiffiness", down)?];
                self.springs.chains.push(Chain {
                    tip: Tip::Length(TIP),
                    springs,
                    ..self.chain(bone, &spring, &groups)?
                });
            }
        }
        Ok(())
    }

    fn version_1(&mut self, root: &At) -> Result<()> {
        root.get("colliders").items()?.iter().try_for_each(|collider| self.shape(collider))?;
        let members = |group: &At| group.get("colliders").indices(self.springs.colliders.len());
        let groups = root.get("colliderGroups").items()?.iter().map(members).collect::<Result<Vec<_>>>()?;
        let mut heads = BTreeSet::new();
        for spring in root.get("springs").items()? {
            if let Some(misplaced) = spring.get("extensions").get(LIMIT).given() {
                return Err(misplaced.fault("belongs on the spring's joints"));
            }
            let joints = spring.get("joints").items()?;
            let nodes = joints.iter().map(|joint| self.node(&joint.get("node"))).collect::<Result<Vec<_>>>()?;
            if nodes.windows(2).any(|pair| pair[0] == pair[1] || !self.model.is_within(pair[1], pair[0])) {
                return Err(spring.get("joints").fault("do not each hang from the one before"));
            }
            // A branch may repeat the joints that it shares with an earlier spring. The last joint only marks a tail.
            let shared = nodes.iter().take_while(|node| heads.contains(*node)).count();
            let [first, .., end] = nodes[shared..] else { continue };
            let own: BTreeSet<_> = nodes[shared..nodes.len() - 1].iter().copied().collect();
            let between = self.model.lineage(end).skip(1).take_while(|&node| node != first);
            let skip = between.filter(|node| !own.contains(node)).collect();
            heads.extend(own);
            let read = |joint: &At| settings(joint, "stiffness", joint.get("gravityDir").vector_or(DVec3::NEG_Y)?);
            let mut springs = joints[shared..joints.len() - 1].iter().map(read).collect::<Result<Vec<_>>>()?;
            if springs.iter().all(|spring| *spring == springs[0]) {
                springs.truncate(1);
            }
            self.springs.chains.push(Chain { end: Some(end), skip, springs, ..self.chain(first, &spring, &groups)? });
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

    /// A chain with no length, or listed again, is left out.
    fn finish(mut self) -> Result<Springs> {
        let firsts: BTreeSet<_> = self.springs.chains.iter().map(|chain| chain.bone).collect();
        let mut seen = BTreeSet::new();
        for chain in std::mem::take(&mut self.springs.chains) {
            if !layout(self.model, &chain, &firsts)?.lines.is_empty() && seen.insert(chain.bone) {
                self.springs.chains.push(chain);
            }
        }
        Ok(self.springs)
    }
}

fn settings(joint: &At, stiffness: &str, down: DVec3) -> Result<Spring> {
    let usual = Spring::default();
    Ok(Spring {
        stiffness: joint.get(stiffness).number_or(usual.stiffness)?.clamp(0.0, LARGEST),
        drag_force: joint.get("dragForce").number_or(usual.drag_force)?.clamp(0.0, 1.0),
        gravity_power: joint.get("gravityPower").number_or(usual.gravity_power)?.clamp(-LARGEST, LARGEST),
        gravity_dir: down,
        hit_radius: joint.get("hitRadius").number_or(usual.hit_radius)?.clamp(0.0, LARGEST),
        limit: joint
            .get("extensions")
            .get(LIMIT)
            .given()
            .map(|extension| limit(&extension.get("limit")))
            .transpose()?,
    })
}

fn limit(shapes: &At) -> Result<Limit> {
    let found = ["cone", "hinge", "spherical"].into_iter().find_map(|kind| Some((kind, shapes.get(kind).given()?)));
    let (kind, shape) = found.ok_or_else(|| shapes.fault("is no cone, hinge or spherical limit"))?;
    let angle = |key, most| Ok(shape.get(key).number()?.clamp(0.0, most));
    let range = match kind {
        "cone" => Range::Cone(angle("angle", PI)?),
        "hinge" => Range::Spherical { pitch: angle("angle", PI)?, yaw: 0.0 },
        _ => Range::Spherical { pitch: angle("pitch", PI)?, yaw: angle("yaw", FRAC_PI_2)? },
    };
    Ok(Limit { range, rotation: unit(DQuat::from_array(shape.get("rotation").numbers_or([0.0, 0.0, 0.0, 1.0])?)) })
}
