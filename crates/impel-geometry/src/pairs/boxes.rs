//! A box against a box: of fifteen axes, the one that separates them best is found, and the two faces along it are
//! clipped against each other (Sutherland and Hodgman, 1974).

use glam::{DMat3, DVec2, DVec3};

use super::Manifold;
use crate::seam::FLUSH;
use crate::shape::frame::Frame;
use crate::{ContactPoint, Placed, ROUND_OFF};

/// Relative to the thinner box: a corner of the patch that adds less than this to its outline is left out, unless it
/// is the deepest. Two faces that are all but lined up then give four contact points rather than a flickering eight.
const NEEDLESS: f64 = 1e-2;

/// Relative to the thinner box: a contact point this near to a face's corner takes that corner's feature.
const AT_CORNER: f64 = 5e-2;

/// The corners of a face, in order round it.
const ROUND: [DVec2; 4] = [DVec2::new(-1.0, -1.0), DVec2::new(1.0, -1.0), DVec2::new(1.0, 1.0), DVec2::new(-1.0, 1.0)];

/// Marks the features of corners that face an edge or a corner.
const OUTLYING: u64 = 1 << 12;

pub(super) struct Boxes;

impl Manifold for Boxes {
    fn contacts(dimensions: usize, a: &Placed, b: &Placed, margin: f64, out: &mut Vec<ContactPoint>) {
        let Some(pair) = Pair::within(dimensions, a, b, margin).filter(|pair| !pair.is_seam) else { return };
        let mut least = f64::INFINITY;
        pair.patch(|contact| {
            least = least.min(contact.gap);
            out.extend((contact.gap <= margin).then_some(contact));
        });
        out.extend(pair.outlying(least).filter(|contact| contact.gap <= margin));
    }

    fn nearest(dimensions: usize, a: &Placed, b: &Placed) -> ContactPoint {
        let point = a.position.midpoint(b.position);
        let mut nearest = ContactPoint { point, normal: DVec3::X, gap: f64::INFINITY, feature: 0 };
        let Some(pair) = Pair::within(dimensions, a, b, f64::INFINITY) else { return nearest };
        pair.patch(|contact| {
            if contact.gap < nearest.gap {
                nearest = contact;
            }
        });
        pair.outlying(nearest.gap).unwrap_or(ContactPoint {
            normal: pair.b.axes * pair.axis,
            gap: pair.separation,
            ..nearest
        })
    }
}

/// Two boxes, and the axis along which they are farthest apart.
struct Pair {
    a: Frame,
    b: Frame,
    /// From `b` to `a`, in `b`'s axes.
    axis: DVec3,
    separation: f64,
    /// The length below which differences are round-off.
    noise: f64,
    /// Half of the shortest side of either.
    thinnest: f64,
    /// Whether they would meet along a mere strip, as seen along the axis, and so pass each other. A box that slides
    /// over a row of free boxes, whose seams nothing else hides, would otherwise trip on the next one's side.
    is_seam: bool,
}

impl Pair {
    /// None if they are more than `margin` apart.
    fn within(dimensions: usize, first: &Placed, second: &Placed, margin: f64) -> Option<Self> {
        let (a, b) = (Frame::of(dimensions, first), Frame::of(dimensions, second));
        let offset = b.place(a.centre);
        let turn = DMat3::from_quat(second.rotation.conjugate() * first.rotation);
        let size = a.half.element_sum() + b.half.element_sum();
        let noise = ROUND_OFF * (size + offset.abs().max_element());

        let spread = turn.abs();
        let flat = DVec3::Z * if dimensions == 2 { f64::MAX } else { 0.0 };
        let faces = [
            offset.abs() - b.half - spread * a.half - flat,
            a.place(b.centre).abs() - a.half - spread.transpose() * b.half - flat,
        ];
        let (of_b, of_a) = (faces[0].max_element(), faces[1].max_element());
        if of_b.max(of_a) > margin {
            return None;
        }
        let (mut separation, mut axis) = if of_a > of_b + noise {
            (of_a, turn.col(faces[1].max_position()))
        } else {
            (of_b, DVec3::AXES[faces[0].max_position()])
        };
        if axis.dot(offset) < 0.0 {
            axis = -axis;
        }
        if dimensions == 3
            && let Some(edges) = across_edges(turn, [a.half, b.half], offset, separation + noise)
        {
            (separation, axis) = edges;
        }
        let thinnest = a.half.min(b.half).to_array().into_iter().take(dimensions).fold(f64::INFINITY, f64::min);
        let is_seam = (0..dimensions).any(|k| faces[0][k].abs() <= FLUSH * thinnest && axis[k].abs() <= FLUSH);
        (separation <= margin).then_some(Self { a, b, axis, separation, noise, thinnest, is_seam })
    }

    /// Visits the corners of the patch where the two nearest faces overlap, as seen along the axis.
    fn patch(&self, mut visit: impl FnMut(ContactPoint)) {
        let (a, b, axis) = (&self.a, &self.b, self.axis);
        let normal = b.axes * axis;
        let (above, below) = (Face::of(a.half, a.vector(-normal)), Face::of(b.half, axis));
        let offset = a.centre - b.centre;
        let mut corners = [DVec3::ZERO; 4];
        let slant = axis[below.axis].recip();
        for (corner, signs) in corners.iter_mut().zip(ROUND) {
            let place = b.vector(offset + a.axes * above.place(signs * above.half));
            let gap = (place[below.axis] - below.level) * slant;
            *corner = below.across(place - axis * gap).extend(gap);
        }
        let mut patch = Patch::new(corners);
        for side in 0..4 {
            patch.clip(side, below.half, self.noise);
        }
        let thinnest = self.thinnest;
        patch.simplify(NEEDLESS * thinnest, self.noise);

        let mut taken = 0u64;
        for vertex in patch.vertices() {
            let (at, gap) = (vertex.at.truncate(), vertex.at.z);
            let landmarks = corners.iter().map(|corner| corner.truncate()).chain(ROUND.iter().map(|&c| c * below.half));
            let near = |&(number, landmark): &(u8, DVec2)| {
                taken >> number & 1 == 0 && (landmark - at).abs().max_element() <= AT_CORNER * thinnest
            };
            let name = (0..).zip(landmarks).find(near).map_or(vertex.name, |(number, _)| number);
            taken |= 1 << name;
            let point = b.centre + b.axes * below.place(at) + normal * (0.5 * gap);
            visit(ContactPoint {
                point,
                normal,
                gap,
                feature: above.number() << 9 | below.number() << 6 | u64::from(name),
            });
        }
    }

    /// The nearest points, where the patch, whose least gap is given, misses them. Then no face and no pair of edges
    /// gives the distance, so it is from a corner of one box to the other.
    fn outlying(&self, least: f64) -> Option<ContactPoint> {
        if self.separation < 0.0 || least <= self.separation + 4.0 * self.noise {
            return None;
        }
        let mut nearest = None;
        let mut least = least;
        for (owner, other, mark) in [(&self.a, &self.b, 0), (&self.b, &self.a, 8)] {
            for corner in 0..owner.corners() {
                let place = owner.centre + owner.axes * owner.corner(corner);
                let outside = (other.place(place).abs() - other.half).max(DVec3::ZERO);
                if outside.length_squared() < least * least {
                    let contact = ContactPoint { feature: OUTLYING | mark | corner, ..other.ball(place, 0.0) };
                    least = (contact.gap - self.noise).max(0.0);
                    nearest = Some(if mark == 0 { contact } else { contact.flipped() });
                }
            }
        }
        nearest
    }
}

/// Of the axes that are square to an edge of each box, the one that separates them best, if by more than `least`.
///
/// `turn` and `offset` place the first box in the second's axes, which the result is in too.
#[inline]
fn across_edges(turn: DMat3, [a, b]: [DVec3; 2], offset: DVec3, mut least: f64) -> Option<(f64, DVec3)> {
    let (back, mut best) = (turn.transpose(), None);
    for DVec3 { x, y, z } in [turn.x_axis, turn.y_axis, turn.z_axis] {
        for axis in [DVec3::new(0.0, -z, y), DVec3::new(z, 0.0, -x), DVec3::new(-y, x, 0.0)] {
            let (along, length) = (axis.dot(offset), axis.length_squared().sqrt());
            let separation = along.abs() - axis.abs().dot(b) - (back * axis).abs().dot(a);
            if separation > least * length && length > ROUND_OFF {
                least = separation / length;
                best = Some((least, axis / length.copysign(along)));
            }
        }
    }
    best
}

/// A face of a box, in the box's axes.
struct Face {
    axis: usize,
    level: f64,
    half: DVec2,
}

impl Face {
    /// The one that looks most nearly in a direction.
    fn of(half: DVec3, direction: DVec3) -> Self {
        let axis = direction.abs().max_position();
        let mut face = Self { axis, level: half[axis].copysign(direction[axis]), half: DVec2::ZERO };
        face.half = face.across(half);
        face
    }

    fn number(&self) -> u64 {
        2 * self.axis as u64 + u64::from(self.level > 0.0)
    }

    /// A place's two coordinates within the face.
    fn across(&self, place: DVec3) -> DVec2 {
        match self.axis {
            0 => DVec2::new(place.y, place.z),
            1 => DVec2::new(place.z, place.x),
            _ => DVec2::new(place.x, place.y),
        }
    }

    fn place(&self, at: DVec2) -> DVec3 {
        match self.axis {
            0 => DVec3::new(self.level, at.x, at.y),
            1 => DVec3::new(at.y, self.level, at.x),
            _ => DVec3::new(at.x, at.y, self.level),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Vertex {
    /// The two coordinates within the lower face, and the gap.
    at: DVec3,
    /// The line that leads on from here: an edge of the upper face (0 to 3) or of the lower (4 to 7).
    line: u8,
    /// Made of the two lines that meet here; below 64.
    name: u8,
}

/// A convex polygon: a quadrilateral with up to four cuts.
struct Patch {
    vertices: [Vertex; 8],
    count: usize,
}

impl Patch {
    fn new(corners: [DVec3; 4]) -> Self {
        let mut vertices = [Vertex::default(); 8];
        for (line, at) in (0..).zip(corners) {
            vertices[usize::from(line)] = Vertex { at, line, name: 40 + line };
        }
        Self { vertices, count: 4 }
    }

    fn vertices(&self) -> &[Vertex] {
        &self.vertices[..self.count]
    }

    fn push(&mut self, vertex: Vertex) {
        if let Some(slot) = self.vertices.get_mut(self.count) {
            *slot = vertex;
            self.count += 1;
        }
    }

    /// Cuts off what lies beyond one side of the rectangle with these half sides.
    fn clip(&mut self, side: u8, half: DVec2, noise: f64) {
        let (axis, sign) = (usize::from(side / 2), if side.is_multiple_of(2) { -1.0 } else { 1.0 });
        let beyond = |vertex: &Vertex| sign * vertex.at[axis] - half[axis];
        if self.vertices().iter().all(|vertex| beyond(vertex) <= noise) {
            return;
        }
        let (whole, count) = (self.vertices, std::mem::take(&mut self.count));
        let mut from = whole[count - 1];
        for &to in &whole[..count] {
            let (start, end) = (beyond(&from), beyond(&to));
            if (start <= noise) != (end <= noise) {
                let at = from.at + (to.at - from.at) * (start / (start - end)).clamp(0.0, 1.0);
                let line = if end <= noise { from.line } else { 4 + side };
                self.push(Vertex { at, line, name: 8 + 4 * from.line + side });
            }
            if end <= noise {
                self.push(to);
            }
            from = to;
        }
    }

    /// Drops each vertex that lies within `tolerance` of the line between its neighbours, and is no deeper than both.
    fn simplify(&mut self, tolerance: f64, noise: f64) {
        for index in (0..self.count).rev() {
            let last = self.count - 1;
            let before = self.vertices[if index == 0 { last } else { index - 1 }].at;
            let after = self.vertices[if index == last { 0 } else { index + 1 }].at;
            let here = self.vertices[index].at;
            let (chord, arm) = ((after - before).truncate(), (here - before).truncate());
            let share = (arm.dot(chord) / chord.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let needless = (arm - chord * share).length_squared() <= tolerance * tolerance;
            if last > 0 && needless && here.z >= before.z.min(after.z) - noise {
                self.vertices.copy_within(index + 1.., index);
                self.count = last;
            }
        }
    }
}
