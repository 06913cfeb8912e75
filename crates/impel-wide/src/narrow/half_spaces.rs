//! The closed forms for a ball or a cuboid on a half-space.

use glam::Vec3A;

use super::Narrow;
use crate::lanes::{Twist, quad, xyz};
use crate::layout::Entry;

impl Narrow<'_> {
    /// A cuboid gives the corners of the face that lies lowest.
    pub fn half_spaces<const D: usize>(&mut self) {
        let (node, bodies) = (self.node, self.bodies);
        for number in node.pairs_of(Entry::HalfSpace) {
            let pair = &node.pairs[number];
            let (constants, slot, normal) =
                (&node.constants[pair.constants as usize], pair.slots[0] as usize, xyz(&pair.offset));
            let (height, twist) =
                (pair.offset[3] + xyz(&bodies.place[(D - 1) * slot]).dot(normal), Twist::at::<D>(bodies.free, slot));
            let opening = twist.linear.dot(normal);
            self.measures.rebounds += (opening * constants.restitution()).powi(2);
            let closing =
                -(opening + Twist::at::<D>(bodies.kick, slot).linear.dot(normal) * self.substeps).min(opening);
            let point = |arm: Vec3A| quad(arm, height + arm.dot(normal));

            let kind = &self.kinds[node.members[slot - 1].kind as usize];
            if kind.is_round {
                if height - kind.radius <= self.margin(constants, closing.max(0.0)) {
                    let old = self.take_old(number).first();
                    self.add(number, old, [normal, Vec3A::ZERO], &[point(normal * -kind.radius)]);
                }
                continue;
            }
            let axes = bodies.axes::<D>(slot);
            let edges = [axes.x_axis * kind.half.x, axes.y_axis * kind.half.y, axes.z_axis * kind.half.z];
            let rises = Vec3A::from_array(edges.map(|edge| edge.dot(normal)));
            let turning = twist.angular.abs().element_sum();
            if height - rises.abs().element_sum() > self.margin(constants, closing.max(0.0) + turning) {
                continue;
            }
            let axis = rises.abs().max_position();
            let (middle, u, v) = (edges[axis] * -rises[axis].signum(), edges[(axis + 1) % D], edges[(axis + 2) % 3]);
            let (old, ways) = (self.take_old(number).first(), [normal, Vec3A::ZERO]);
            if D == 2 {
                let u = u * u.cross(normal).z.signum();
                self.add(number, old, ways, &[point(middle - u), point(middle + u)]);
            } else {
                self.add(
                    number,
                    old,
                    ways,
                    &[middle - u - v, middle + u + v, middle - u + v, middle + u - v].map(point),
                );
            }
        }
    }
}
