//! A rope or a cloth as one skinned mesh, with a joint for each particle.

use glam::{DMat4, DVec3};
use impel::Frame;
use impel::internal::{BodyId, Column, Inspect};

use super::Color;
use super::figure::{Figure, turned};
use super::mesh::{Mesh, SIDES, spoke};
use crate::Transform;
use crate::error::{Result, refuse};

/// A skin numbers its joints in 16 bits.
const MOST_JOINTS: usize = 1 << 16;

/// A length of rope or a square of cloth.
#[derive(Debug)]
struct Cell {
    /// Two or four particles.
    corners: Vec<usize>,
    /// The links that hold it together.
    links: Vec<usize>,
}

#[derive(Debug)]
pub struct Fabric {
    pub group: u32,
    pub link_set: u32,
    name: String,
    color: Color,
    /// The particles, row by row. A rope is one row.
    ids: Vec<BodyId>,
    columns: usize,
    /// A rope's.
    radius: f64,
    /// The first particle's figure. The others follow it.
    first: usize,
    /// By link: how many samples it has lasted.
    lasted: Vec<usize>,
}

/// A fabric, ready to be written.
#[derive(Debug)]
pub struct Skin {
    pub name: String,
    pub color: Color,
    pub mesh: Mesh,
    /// Each joint's figure and inverse bind matrix.
    pub joints: Vec<(usize, [f32; 16])>,
    /// How many vertices in turn each joint moves.
    pub each: usize,
}

impl Fabric {
    /// The ropes and cloth of a first frame, whose joints are added to the figures.
    pub fn all(frame: &Frame, colors: &[Color], figures: &mut Vec<Figure>) -> Result<Vec<Self>> {
        let (model, bodies) = (frame.model(), frame.view());
        let ropes = model.ropes.iter().map(|rope| (rope.group, rope.link_set, rope.nodes.clone(), rope.nodes.len()));
        let cloths = model
            .cloths
            .iter()
            .map(|cloth| (cloth.group, cloth.link_set, cloth.ids.clone().map(BodyId).collect(), cloth.columns));
        let mut fabrics = Vec::new();
        for (group, link_set, ids, columns) in ropes.chain(cloths) {
            let (name, first) = (model.groups[group as usize].name.clone(), figures.len());
            if ids.len() > MOST_JOINTS {
                refuse!("`{name}` has {} particles, over the limit of {MOST_JOINTS} joints in a GLB's skin", ids.len());
            }
            let own = |id: &BodyId| bodies.index_of(*id).filter(|&row| bodies.groups()[row] == group);
            for (k, id) in ids.iter().enumerate() {
                let name = own(id).map_or_else(|| format!("{name}[{k}]"), |row| frame.view().name(row));
                figures.push(Figure::new(name, None, 0));
            }
            let look = ids.iter().find_map(own).map(|row| (colors[row], bodies.column(Column::RADIUS)[row]));
            let (color, radius) = look.unwrap_or((super::LINK_COLOR, 0.0));
            let lasted = vec![0; model.link_sets[link_set as usize].count as usize];
            fabrics.push(Self { group, link_set, name, color, ids, columns, radius, first, lasted });
        }
        Ok(fabrics)
    }

    fn is_rope(&self) -> bool {
        self.columns == self.ids.len() || self.columns == 1
    }

    /// A joint's y axis runs along a rope, or out of a cloth. One whose particle is gone stays where it was.
    pub fn record(&mut self, frame: &Frame, figures: &mut [Figure]) {
        let (bodies, joints) = (frame.view(), &mut figures[self.first..][..self.ids.len()]);
        let place = |(id, joint): (&BodyId, &Figure)| match bodies.index_of(*id) {
            Some(row) => bodies.vector(Column::POSITION, row),
            None if joint.life.is_empty() => DVec3::ZERO,
            None => joint.pose(usize::MAX).translation,
        };
        let places: Vec<_> = self.ids.iter().zip(joints.iter()).map(place).collect();
        let slope = |k: usize, step: usize, at: usize, count: usize| {
            places[if at + 1 < count { k + step } else { k }] - places[if at > 0 { k - step } else { k }]
        };
        let mut before = None;
        for (k, joint) in joints.iter_mut().enumerate() {
            let across = slope(k, 1, k % self.columns, self.columns);
            let down = slope(k, self.columns, k / self.columns, places.len() / self.columns);
            let axis = if self.is_rope() { across + down } else { across.cross(down) };
            // A rope's rings each follow the one before, so that the tube between them is never wrung.
            let rotation = before
                .filter(|_| self.is_rope())
                .map_or_else(|| joint.turned_toward(axis), |before| turned(before, axis));
            joint.push(Transform { translation: places[k], rotation, scale: DVec3::ONE });
            before = Some(rotation);
        }
        let links = frame.view().links();
        for link in links[links.partition_point(|link| link.set < self.link_set)..]
            .iter()
            .take_while(|link| link.set == self.link_set)
        {
            self.lasted.get_mut(link.index as usize).into_iter().for_each(|samples| *samples += 1);
        }
    }

    fn cells(&self) -> Vec<Cell> {
        let (columns, rows) = (self.columns, self.ids.len() / self.columns);
        if self.is_rope() {
            return (1..self.ids.len()).map(|k| Cell { corners: vec![k - 1, k], links: vec![k - 1] }).collect();
        }
        let square = |(row, column): (usize, usize)| {
            let (k, across, down) = (
                row * columns + column,
                row * (columns - 1) + column,
                rows * (columns - 1) + column * (rows - 1) + row,
            );
            Cell {
                corners: vec![k, k + 1, k + columns + 1, k + columns],
                links: vec![across, across + columns - 1, down, down + rows - 1],
            }
        };
        (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| (row, column))).map(square).collect()
    }

    /// A cell that tears gets joints of its own, which are added to the figures. They then gather at its first corner.
    pub fn skin(&self, figures: &mut Vec<Figure>, gauge: f64) -> Skin {
        let mut joints: Vec<_> = (self.first..self.first + self.ids.len()).collect();
        let (mut mesh, samples) = (Mesh::default(), figures[self.first].life.len());
        for Cell { mut corners, links } in self.cells() {
            let whole = links.iter().filter_map(|&link| self.lasted.get(link).copied()).min().unwrap_or(samples);
            if whole < samples {
                if joints.len() + corners.len() > MOST_JOINTS {
                    continue;
                }
                let gathering = joints[corners[0]];
                for corner in &mut corners[1..] {
                    let own = joints[*corner];
                    let mut torn = Figure::new(format!("{}.torn{}", self.name, joints.len() - self.ids.len()), None, 0);
                    (0..samples).for_each(|sample| {
                        torn.push(figures[if sample < whole { own } else { gathering }].pose(sample))
                    });
                    *corner = joints.len();
                    joints.push(figures.len());
                    figures.push(torn);
                }
            }
            match corners[..] {
                [a, b, c, d] => mesh.quad([a, b, c, d]),
                _ => (0..SIDES).for_each(|side| {
                    mesh.quad(
                        [(0, 0), (0, 1), (1, 1), (1, 0)]
                            .map(|(end, next)| corners[end] * SIDES + (side + next) % SIDES),
                    );
                }),
            }
        }
        let mut bind = |joint: usize| {
            let pose = figures[joint].pose(0);
            if self.is_rope() {
                let spokes = (0..SIDES).map(|side| pose.rotation * spoke(side as f64 / SIDES as f64));
                spokes.for_each(|out| mesh.vertex(pose.translation + out * self.radius.max(gauge), out));
            } else {
                mesh.vertex(pose.translation, pose.rotation * DVec3::Y);
            }
            (joint, DMat4::from(pose.affine().inverse()).as_mat4().to_cols_array())
        };
        let joints = joints.into_iter().map(&mut bind).collect();
        Skin { name: self.name.clone(), color: self.color, mesh, joints, each: if self.is_rope() { SIDES } else { 1 } }
    }
}
