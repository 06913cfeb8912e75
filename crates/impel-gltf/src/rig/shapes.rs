//! The meshes, as far as a preview and the virtual tips need them.

use glam::{DAffine3, DMat4, DVec3, Vec3};

use super::Model;
use crate::error::Result;
use crate::file::{Accessor, At, Part};

/// A primitive's `mode`.
const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// One mesh primitive, without its textures or morph targets.
#[derive(Clone, Debug)]
pub struct Shape {
    /// Indices into its vertices.
    pub triangles: Vec<[u32; 3]>,
    /// The material's base colour: linear red, green, blue and alpha.
    pub color: [f32; 4],
    places: Vec<Vec3>,
    /// For each vertex, four of the `joints` and their weights. Empty if it just follows the first joint.
    ties: Vec<[(u32, f32); 4]>,
    /// Each one's node, and the transform from the mesh's space to that node's.
    joints: Vec<(usize, DAffine3)>,
}

impl Shape {
    /// Its vertices in the model's space, for a pose from [`crate::Motion::pose`].
    pub fn vertices(&self, pose: &[DAffine3]) -> Vec<Vec3> {
        let joints: Vec<_> = self.joints.iter().map(|&(node, bind)| (pose[node] * bind).as_affine3a()).collect();
        let moved = |(k, &place): (usize, &Vec3)| match self.ties.get(k) {
            Some(ties) => {
                ties.iter().map(|&(joint, weight)| joints[joint as usize].transform_point3(place) * weight).sum()
            }
            None => joints[0].transform_point3(place),
        };
        self.places.iter().enumerate().map(moved).collect()
    }

    /// For each vertex, the share of its motion that it takes from the nodes that are `counted`.
    pub fn shares(&self, counted: impl Fn(usize) -> bool) -> Vec<f32> {
        let share = |&(joint, weight): &(u32, f32)| if counted(self.joints[joint as usize].0) { weight } else { 0.0 };
        let of_vertex = |k| self.ties.get(k).map_or(share(&(0, 1.0)), |ties: &[_; 4]| ties.iter().map(share).sum());
        (0..self.places.len()).map(of_vertex).collect()
    }
}

/// A primitive's vertices, still in their buffers.
struct Vertices<'a> {
    places: Accessor<'a, 3>,
    ties: Option<[Accessor<'a, 4>; 2]>,
    joints: &'a [(usize, DAffine3)],
}

impl Vertices<'_> {
    /// The joints and weights of each vertex. A joint that the skin lacks has no weight.
    fn ties(&self) -> impl Iterator<Item = [(u32, f32); 4]> {
        let pairs = self.ties.iter().flat_map(|[joints, weights]| joints.iter().zip(weights.iter()));
        let tie = |joint: f64, weight: f64| {
            if (joint as usize) < self.joints.len() { (joint as u32, weight as f32) } else { (0, 0.0) }
        };
        pairs.map(move |(joints, weights)| [0, 1, 2, 3].map(|k| tie(joints[k], weights[k])))
    }
}

impl Model {
    /// Every primitive made of triangles, apart from those that Draco packs.
    pub fn shapes(&self) -> Result<Vec<Shape>> {
        let mut shapes = Vec::new();
        self.each_primitive(false, &mut |primitive, vertices| {
            let material =
                primitive.get("material").given().and_then(|index| self.document.follow("materials", &index).ok());
            let factor =
                |material: Part| material.get("pbrMetallicRoughness").get("baseColorFactor").numbers_or([1.0; 4]);
            shapes.push(Shape {
                triangles: self.triangles(primitive, vertices.places.count)?,
                color: material.map_or(Ok([1.0; 4]), factor)?.map(|part| part as f32),
                places: vertices.places.iter().map(|place| DVec3::from_array(place).as_vec3()).collect(),
                ties: vertices.ties().collect(),
                joints: vertices.joints.to_vec(),
            });
            Ok(())
        })?;
        shapes.retain(|shape| !shape.triangles.is_empty());
        Ok(shapes)
    }

    /// By node: the middle of the skinned vertices that it moves, in its own space.
    pub(crate) fn flesh(&self) -> Result<&[Option<DVec3>]> {
        let weigh = || {
            let mut sums = vec![(DVec3::ZERO, 0.0); self.nodes.len()];
            self.each_primitive(true, &mut |_, vertices| {
                for (place, ties) in vertices.places.iter().zip(vertices.ties()) {
                    for (joint, weight) in ties.into_iter().filter(|tie| tie.1 > 0.0) {
                        let ((node, bind), weight) = (vertices.joints[joint as usize], f64::from(weight));
                        sums[node].0 += bind.transform_point3(DVec3::from_array(place)) * weight;
                        sums[node].1 += weight;
                    }
                }
                Ok(())
            })?;
            Ok(sums
                .into_iter()
                .map(|(moment, weight)| Some(moment / weight).filter(|middle| middle.is_finite()))
                .collect())
        };
        self.flesh.get_or_init(weigh).as_deref().map_err(Clone::clone)
    }

    fn each_primitive(&self, skinned_only: bool, visit: &mut dyn FnMut(&At, Vertices) -> Result<()>) -> Result<()> {
        let document = &self.document;
        for index in (0..self.nodes.len()).filter(|&index| self.nodes[index].is_prop) {
            let node = document.item("nodes", index)?;
            let skinned = node.value["skin"].is_u64();
            if !node.value["mesh"].is_u64() || (skinned_only && !skinned) {
                continue;
            }
            let joints = match skinned {
                true => self.joints(&document.follow("skins", &node.get("skin"))?)?,
                false => vec![(index, DAffine3::IDENTITY)],
            };
            for primitive in document.follow("meshes", &node.get("mesh"))?.get("primitives").items()? {
                let attribute = |name| primitive.get("attributes").get(name).given();
                let is_draco = !primitive.value["extensions"]["KHR_draco_mesh_compression"].is_null();
                let Some(places) = attribute("POSITION").filter(|_| !is_draco && !joints.is_empty()) else { continue };
                let ties = match attribute("JOINTS_0").zip(attribute("WEIGHTS_0")).filter(|_| skinned) {
                    Some((joints, weights)) => Some([document.accessor_at(&joints)?, document.accessor_at(&weights)?]),
                    None => None,
                };
                visit(&primitive, Vertices { places: document.accessor_at(&places)?, ties, joints: &joints })?;
            }
        }
        Ok(())
    }

    fn joints(&self, skin: &Part) -> Result<Vec<(usize, DAffine3)>> {
        let binds =
            skin.get("inverseBindMatrices").given().map(|index| self.document.accessor_at(&index)).transpose()?;
        let binds =
            binds.iter().flat_map(Accessor::iter).map(|bind| DAffine3::from_mat4(DMat4::from_cols_array(&bind)));
        let nodes = skin.get("joints").indices(self.nodes.len())?;
        Ok(nodes.into_iter().zip(binds.chain(std::iter::repeat(DAffine3::IDENTITY))).collect())
    }

    fn triangles(&self, primitive: &At, vertices: usize) -> Result<Vec<[u32; 3]>> {
        let indices: Vec<u32> = match primitive.get("indices").given() {
            Some(index) => self.document.accessor_at(&index)?.iter().map(|[index]| index as u32).collect(),
            None => (0..vertices as u32).collect(),
        };
        if indices.iter().any(|&index| index as usize >= vertices) {
            return Err(primitive.get("indices").fault("are out of range"));
        }
        let threes = indices.windows(3);
        Ok(match primitive.get("mode").whole_or(TRIANGLES)? {
            TRIANGLES => indices.as_chunks().0.to_vec(),
            STRIP => threes.enumerate().map(|(k, three)| [three[0], three[1 + k % 2], three[2 - k % 2]]).collect(),
            FAN => threes.map(|three| [three[1], three[2], indices[0]]).collect(),
            _ => Vec::new(),
        })
    }
}
