//! The closed forms for a rectangle in 2D, eight pairs at a time.

use fearless_simd::{Select, Simd, SimdBase, SimdFloat};

use super::{LOOK_AHEAD, Narrow, SPECULATIVE};
use crate::lanes::{Ends, Mask, Space, TINY, Vector, WIDTH, Wide, bits, each_lane, vectorize, xyz};
use crate::layout::Entry;

/// As a share of their size: two rectangles that would meet along a strip no wider than this pass each other. One that
/// slides over a row of flush ones would otherwise trip on the next one's side.
const SEAM: f32 = 0.02;

/// As a share of their size: how much better the first rectangle's face must separate them to be the reference. It
/// keeps the choice from flickering.
const PREFERENCE: f32 = 1e-3;

type Plane<S> = Vector<S, 2>;

#[derive(Clone, Copy)]
struct Rectangle<S: Simd> {
    /// Its own x axis.
    axis: Plane<S>,
    half: [Wide<S>; 2],
}

/// Eight pairs.
#[derive(Clone, Copy)]
struct Pairs<S: Simd> {
    /// From the second centre to the first, and how that changes in the step.
    offset: Plane<S>,
    travel: Plane<S>,
    size: Wide<S>,
    margin: Wide<S>,
}

/// Their manifolds. Each point has the way to it from the first centre, and its gap.
struct Manifolds<S: Simd> {
    matters: Mask<S>,
    normal: Plane<S>,
    points: [(Plane<S>, Wide<S>); 2],
}

impl<S: Simd> Rectangle<S> {
    #[inline(always)]
    fn new([cos, sin, x, y]: [Wide<S>; 4]) -> Self {
        Self { axis: Vector([cos, sin]), half: [x, y] }
    }

    #[inline(always)]
    fn local(self, way: Plane<S>) -> Plane<S> {
        Vector([way.dot(self.axis), way.dot(self.axis.perpendicular())])
    }

    #[inline(always)]
    fn world(self, Vector([x, y]): Plane<S>) -> Plane<S> {
        self.axis * x + self.axis.perpendicular() * y
    }

    /// The axis of its own that best separates it from another: the separation, and itself with that axis first and
    /// pointing along the offset.
    #[inline(always)]
    fn separation(self, other: Self, offset: Plane<S>) -> (Wide<S>, Self) {
        let (Vector([cos, sin]), Vector([x, y])) = (self.local(other.axis), self.local(offset));
        let (cos, sin, [a, b]) = (cos.abs(), sin.abs(), other.half);
        let (along, across) =
            (x.abs() - self.half[0] - (cos * a + sin * b), y.abs() - self.half[1] - (sin * a + cos * b));
        let turned = Self { axis: self.axis.perpendicular(), half: [self.half[1], self.half[0]] };
        let (is_first, one) = (along.simd_ge(across), Wide::splat(x.simd, 1.0));
        let best = self.or(is_first, turned);
        (along.max(across), Self { axis: best.axis * one.copysign(is_first.select(x, y)), ..best })
    }

    #[inline(always)]
    fn or(self, mask: Mask<S>, other: Self) -> Self {
        Self { axis: self.axis.or(mask, other.axis), half: Vector(self.half).or(mask, Vector(other.half)).0 }
    }

    /// In its own axes, for a place: the nearest outward normal, and the distance along it.
    #[inline(always)]
    fn nearest(self, Vector([x, y]): Plane<S>) -> (Plane<S>, Wide<S>) {
        let (beyond, zero) = ([x.abs() - self.half[0], y.abs() - self.half[1]], Wide::splat(x.simd, 0.0));
        let (outside, deepest) = (Vector([beyond[0].max(0.0), beyond[1].max(0.0)]), beyond[0].max(beyond[1]));
        let face = Vector([zero + 1.0, zero]).or(beyond[0].simd_ge(beyond[1]), Vector([zero, zero + 1.0]));
        let (is_outside, distance) = (deepest.simd_gt(TINY), outside.length());
        let Vector([a, b]) = (outside * (1.0 / distance)).or(is_outside, face);
        (Vector([a.copysign(x), b.copysign(y)]), is_outside.select(distance, deepest))
    }
}

/// The separating axis test, with the incident edge clipped to the reference face. The points lie in order along the
/// normal's perpendicular, which is how they keep their impulses from step to step.
#[inline(always)]
fn two_rectangles<S: Simd>(first: Rectangle<S>, second: Rectangle<S>, pairs: Pairs<S>) -> Option<Manifolds<S>> {
    let ((of_first, first), (of_second, second)) =
        (first.separation(second, pairs.offset), second.separation(first, pairs.offset));
    let is_near = of_first.max(of_second).simd_le(pairs.margin);
    if bits(is_near) == 0 {
        return None;
    }
    let first_leads = of_first.simd_gt(of_second + pairs.size * PREFERENCE);
    let (reference, incident) = (first.or(first_leads, second), second.or(first_leads, first));
    let one = Wide::splat(of_first.simd, 1.0);
    let side = first_leads.select(-one, one);

    // In the reference's axes: the incident edge's middle, and its half length along the face.
    let Vector([cos, sin]) = reference.local(incident.axis);
    let is_square = cos.abs().simd_ge(sin.abs());
    let inward = Vector([cos, sin]).or(is_square, Vector([-sin, cos]));
    let inward = inward * one.copysign(inward.0[0]);
    let (depth, width) =
        (is_square.select(incident.half[0], incident.half[1]), is_square.select(incident.half[1], incident.half[0]));
    let offset = reference.local(pairs.offset);
    let Vector([height, middle]) = (offset - inward * depth) * side;
    let (span, slope) = (inward.0[0] * width, -inward.0[1] / inward.0[0]);

    let ends = [
        (-reference.half[1]).max(middle - span).min(middle + span),
        reference.half[1].max(middle - span).min(middle + span),
    ];
    let shared = span + reference.half[1] - middle.abs();
    let drift = reference.local(pairs.travel).0[1] * side * -one.copysign(middle);
    let matters = is_near & (shared + drift.max(0.0)).simd_gt(pairs.size * SEAM);

    let mut points = [(offset, one); 2];
    for (point, end) in points.iter_mut().zip(ends) {
        let on_edge = height + (end - middle) * slope;
        let arm = Vector([-reference.half[0], end]).or(first_leads, Vector([on_edge, end]) - offset);
        *point = (reference.world(arm), on_edge * side - reference.half[0]);
    }
    Some(Manifolds { matters, normal: reference.axis, points })
}

/// A ball that is still some way off takes the normal of where it is heading, so that a corner which it will pass does
/// not stop it.
#[inline(always)]
fn ball_and_rectangle<S: Simd>(radius: Wide<S>, second: Rectangle<S>, pairs: Pairs<S>) -> Option<Manifolds<S>> {
    let (place, travel) = (second.local(pairs.offset), second.local(pairs.travel));
    let (normal, distance) = second.nearest(place);
    let matters = (distance - radius).simd_le(pairs.margin);
    if bits(matters) == 0 {
        return None;
    }
    let ahead = travel * ((distance - radius).max(0.0) / (-travel.dot(normal)).max(travel.length() * 0.5)).min(1.0);
    let (normal, distance) = second.nearest(place + ahead);
    let (gap, normal) = (distance - ahead.dot(normal) - radius, second.world(normal));
    Some(Manifolds { matters, normal, points: [(normal * -radius, gap); 2] })
}

impl Narrow<'_> {
    pub fn rectangles<S: Simd>(&mut self, simd: S) {
        vectorize!(simd, {
            self.closed_form::<S, 1>(Space(simd), Entry::BallAndRectangle);
            self.closed_form::<S, 2>(Space(simd), Entry::Rectangles);
        });
    }

    #[inline(always)]
    fn closed_form<S: Simd, const POINTS: usize>(&mut self, space: Space<S, 2, 1>, entry: Entry) {
        let (node, bodies, range) = (self.node, self.bodies, self.node.pairs_of(entry));
        let (mut rebounds, mut fastest) = (space.splat(0.0), space.splat(0.0));
        for (pairs, start) in node.pairs[range.clone()].chunks(WIDTH).zip(range.step_by(WIDTH)) {
            let pair = |lane: usize| &pairs[lane.min(pairs.len() - 1)];
            let constants = |lane: usize| &node.constants[pair(lane).constants as usize];
            let ends = Ends::new(|lane| pair(lane).slots);
            let ([a, b], [from, to]) = (space.twists(bodies.free, &ends), space.twists(bodies.place, &ends));
            let offset = Vector::of(&space.gather(|lane| &pair(lane).offset)) + (from.linear - to.linear);
            let [.., size, reach] = space.gather(|lane| &constants(lane).geometry);
            let [.., restitution] = space.gather(|lane| &constants(lane).response);
            let (speed, turning) = ((a.linear - b.linear).length(), b.angular.0[0].abs());
            let turning = if POINTS == 1 { turning } else { turning + a.angular.0[0].abs() };
            let share = if self.is_parting { 0.5 } else { SPECULATIVE };
            let margin = size * share
                + (speed + turning + from.angular.0[0].max(to.angular.0[0])) * (LOOK_AHEAD * self.substeps)
                + self.scatter;
            fastest = fastest.max(speed);
            rebounds += (speed * restitution) * (speed * restitution.max(0.0));

            let found = Pairs { offset, travel: (a.linear - b.linear) * self.substeps, size, margin };
            let second = Rectangle::new(space.of_bodies(bodies.frame, &ends, 1, 0));
            let found = match POINTS {
                1 => ball_and_rectangle(reach - Vector(second.half).length(), second, found),
                _ => two_rectangles(Rectangle::new(space.of_bodies(bodies.frame, &ends, 0, 0)), second, found),
            };
            let Some(Manifolds { matters, normal, points: [left, right] }) = found else { continue };
            let (normals, offsets) = (space.quads(normal.extend(size)), space.quads(offset.extend(size)));
            let (left, right) = (space.quads(left.0.extend(left.1)), space.quads(right.0.extend(right.1)));
            for lane in each_lane(bits(matters) & (u8::MAX >> (WIDTH - pairs.len()))) {
                let (old, points) = (self.take_old(start + lane).first(), [left[lane], right[lane]]);
                self.add(start + lane, old, [xyz(&normals[lane]), xyz(&offsets[lane])], &points[..POINTS]);
            }
        }
        self.measures.fastest = self.measures.fastest.max(fastest.reduce_max().powi(2));
        self.measures.rebounds += rebounds.to_array().iter().sum::<f32>();
    }
}
