//! How each body is to be shown, in 2D and 3D alike.

use glam::{DQuat, DVec3};
use impel::internal::{Collider, Column, Mobility, Model, Outline, Placed};

use super::Sight;
use crate::color::Rgba;
use crate::list::{Item, Light, Spark};

/// In a group this large, a body smaller than `SPARK` units of lettering in radius is a spark of light.
const CROWD: usize = 2000;
const SPARK: f64 = 0.9;
/// Masses set the sizes of dots in scenes of up to this many bodies.
const WEIGHED: usize = 64;
/// A rope or cloth shows its pins if it has no more than this.
const PINS_SHOWN: usize = 8;
/// A crowd of this many sparks has a strength of 1. More are each fainter, and together a little brighter.
const FULL_EXPOSURE: f32 = 26_000.0;

/// For each group, whether its bodies are the particles of a rope or cloth.
pub(crate) fn woven(model: &Model) -> Vec<bool> {
    let mut woven = vec![false; model.groups.len()];
    let groups = model.ropes.iter().map(|rope| rope.group).chain(model.cloths.iter().map(|cloth| cloth.group));
    groups.for_each(|group| woven[group as usize] = true);
    woven
}

/// A number from 0 to 1 that seems random, so that a lattice of bodies gets no stripes (Knuth's multiplicative hash).
pub(crate) fn scatter(index: u32) -> f32 {
    (index.wrapping_mul(0x9e37_79b1) >> 16) as f32 / 65_536.0
}

/// Like stars, most sparks are faint and a few are bright. The mean is 1.
fn magnitude(id: u32) -> f32 {
    0.6 + 0.4 * 17.0 * scatter(id).powi(16)
}

/// A body that is not a spark.
pub(super) struct Figure {
    pub centre: DVec3,
    /// The centre, as the camera sees it.
    pub seen: DVec3,
    pub color: Rgba,
    pub form: Form,
}

pub(super) enum Form {
    /// Its radius is in pixels. It has an orientation if it can turn.
    Ball { radius: f64, turned: Option<DQuat> },
    /// Stands for a body too small to see. Its radius is in pixels.
    Dot(f64),
    /// From its centre to the middles of three sides.
    Box { arms: [DVec3; 3] },
    /// A polygon, a hull, a mesh, a capsule or a cylinder.
    Other(Placed),
}

/// Visits the figures, in view or not, and gives the light of the rest.
pub(super) fn figures(sight: &Sight, mut visit: impl FnMut(Figure)) -> Option<Item> {
    let (bodies, camera) = (sight.bodies, sight.camera);
    let (mut sparks, mut crowd) = (Vec::new(), 0);
    // Among a few bodies, the dots of those that are far heavier are a little larger.
    let masses = if bodies.len() <= WEIGHED { bodies.column(Column::MASS) } else { &[] };
    let logs = || masses.iter().filter(|&&mass| mass > 0.0).map(|mass| mass.ln());
    let usual = (logs().sum::<f64>() / logs().count() as f64).exp();
    let heft = |index: usize| {
        masses.get(index).filter(|&&mass| mass > 0.0).map_or(1.0, |mass| (mass / usual).powf(0.08).clamp(0.8, 2.6))
    };
    for ((indices, woven), &peak) in bodies.ranges().iter().zip(woven(sight.model)).zip(&sight.stage.peaks.members) {
        let members = peak.max(indices.len());
        // The more bodies there are, the smaller the dot that stands for one too small to see.
        let dot = camera.unit * (7.0 / (members.max(bodies.len() / 8).max(1) as f64).powf(0.2)).clamp(1.3, 6.0);
        let spark = if members >= CROWD && !woven { SPARK * camera.unit } else { 0.0 };
        crowd += if spark > 0.0 { members } else { 0 };
        let is_fixed = |index: &usize| bodies.mobilities()[*index] == Mobility::Fixed;
        if woven && indices.clone().filter(is_fixed).count() > PINS_SHOWN {
            continue;
        }
        for (index, Collider { placed, color }) in
            indices.clone().flat_map(|index| bodies.colliders(index).map(move |own| (index, own)))
        {
            let (centre, outline) = (placed.position, placed.shape.outline());
            let mut color = color.map_or(sight.colors[index], |rgb| Rgba::from_unit(DVec3::from(rgb).as_vec3()));
            let seen = camera.see(centre);
            let radius = placed.shape.inner_radius() * camera.scale / seen.z;
            let form = if woven {
                if !is_fixed(&index) {
                    continue;
                }
                color = sight.theme.tone(0.7);
                Form::Ball { radius: (1.2 * radius).max(4.0 * camera.unit), turned: None }
            } else if let Outline::Box { half } = outline {
                Form::Box { arms: [0, 1, 2].map(|axis| placed.rotation * (DVec3::AXES[axis] * half[axis])) }
            } else if !matches!(outline, Outline::Sphere { .. }) {
                Form::Other(placed)
            } else if radius < spark {
                if camera.shows(seen, 0.0) {
                    let brightness = if sight.theme.dark { magnitude(bodies.ids()[index].0) } else { 1.0 };
                    sparks.push(Spark { at: camera.deep_pixel(seen), color, brightness });
                }
                continue;
            } else {
                let turns = bodies.can_turn(index) || bodies.vector(Column::SPIN, index) != DVec3::ZERO;
                let turned = (turns && radius > 3.0).then(|| bodies.orientation(index));
                let least = dot * heft(index) * if radius > 0.0 { 0.6 } else { 1.0 };
                if radius < least { Form::Dot(least) } else { Form::Ball { radius, turned } }
            };
            visit(Figure { centre, seen, color, form });
        }
    }
    // Light is shared out by area, so that a picture looks the same at any size.
    let height = camera.size.y as f32 / 720.0;
    let strength = (FULL_EXPOSURE / crowd as f32).powf(0.8).min(3.0) * height * height;
    (!sparks.is_empty()).then_some(Item::Light(Light { sparks, strength, glow: 3.0 * height }))
}
