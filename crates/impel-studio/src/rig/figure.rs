//! A model's meshes and bones, ready to be posed.

use glam::{DAffine3, DVec3, Vec3};
use impel_gltf::{Chain, Error, Model, Motion, Setup, Shape};
use impel_render::Mesh;

/// Textures are not shown, so a material's colour tints this one.
const CLAY: Vec3 = Vec3::new(0.86, 0.83, 0.78);
const SWINGING: Vec3 = Vec3::new(1.0, 0.62, 0.15);
/// The poses of a clip that the camera makes room for.
const POSES: u32 = 8;

pub struct Figure {
    shapes: Vec<Shape>,
    /// The nodes that are drawn as bones.
    pub bones: Vec<usize>,
    /// By node.
    pub swings: Vec<bool>,
    /// By shape and vertex.
    colors: Vec<Vec<Vec3>>,
}

/// Whether a node is one of a chain's.
pub fn is_in(model: &Model, chain: &Chain, node: usize) -> bool {
    model.is_within(node, chain.bone)
        && chain.end.is_none_or(|end| model.is_within(end, node))
        && !chain.skip.contains(&node)
}

impl Figure {
    pub fn new(model: &Model) -> Result<Self, Error> {
        let has_skin = model.nodes().iter().any(|node| node.skin.is_some());
        let bones = model.tree().iter().copied().filter(|&node| !has_skin || model.nodes()[node].skin.is_some());
        Ok(Self { shapes: model.shapes()?, bones: bones.collect(), swings: Vec::new(), colors: Vec::new() })
    }

    /// Colours the skin that swings.
    pub fn tint(&mut self, model: &Model, setup: &Setup) {
        let mut swings = vec![false; model.nodes().len()];
        for chain in &setup.chains {
            model.subtree(chain.bone).iter().for_each(|&node| swings[node] |= is_in(model, chain, node));
        }
        if swings != self.swings {
            let colors = |shape: &Shape| {
                let own = CLAY * Vec3::from_slice(&shape.color).powf(1.0 / 2.2).lerp(Vec3::ONE, 0.35);
                shape.shares(|node| swings[node]).into_iter().map(|share| own.lerp(SWINGING, 0.75 * share)).collect()
            };
            self.colors = self.shapes.iter().map(colors).collect();
            self.swings = swings;
        }
    }

    pub fn meshes<'a>(&'a self, pose: &'a [DAffine3]) -> impl Iterator<Item = Mesh<'a>> {
        let shapes = self.shapes.iter().zip(&self.colors);
        shapes.map(|(shape, colors)| Mesh { vertices: shape.vertices(pose), colors, triangles: &shape.triangles })
    }

    /// The corners of the box that holds the model throughout a clip.
    pub fn bounds(&self, model: &Model, motion: &Motion, [start, end]: [f64; 2]) -> [DVec3; 2] {
        let mut bounds = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        for k in 0..POSES {
            let pose = motion.pose(model, start + (end - start) * f64::from(k) / f64::from(POSES - 1));
            let skin = self.shapes.iter().flat_map(|shape| shape.vertices(&pose)).map(Vec3::as_dvec3);
            let points =
                skin.chain(self.bones.iter().map(|&bone| pose[bone].translation)).filter(|point| point.is_finite());
            bounds = points.fold(bounds, |[low, high], point| [low.min(point), high.max(point)]);
        }
        if bounds[0].distance(bounds[1]).is_normal() { bounds } else { [DVec3::NEG_ONE, DVec3::ONE] }
    }
}
