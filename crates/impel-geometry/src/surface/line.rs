//! A thin, two-sided polyline, in 2D.

use glam::{DVec2, DVec3};

use super::convex::Visitor;
use crate::contact_point::{Part, Probe, split};
use crate::pairs::convex::distance_to;
use crate::pairs::core::Core;
use crate::shape::frame::Frame;
use crate::wedge::{Spot, Wedge};
use crate::{ContactPoint, Placed, ROUND_OFF, Shape};

pub(crate) fn contact_points(body: &Placed, hint: DVec3, points: &[DVec3], margin: f64, out: &mut Vec<ContactPoint>) {
    let line = Line { points };
    match body.shape {
        Shape::Ball { radius } => line.ball(hint, &mut Probe::new(body.position, radius, margin, 0, out)),
        Shape::Cuboid { .. } => cuboid(line, body, hint, margin, out),
        _ => convex(line, &Visitor::new(2, body, margin), hint, out),
    }
}

fn convex(line: Line, visitor: &Visitor, hint: DVec3, out: &mut Vec<ContactPoint>) {
    let (centre, start) = (visitor.body.position, out.len());
    if line.first_crossing(hint, centre).is_some() {
        return visitor.vertex_touches(None, out, |_, probe| line.ball(hint, probe));
    }
    for joint in line.joints() {
        if let Some(spokes) = line.spokes(joint) {
            out.extend(visitor.peak_touch(line.points[joint], &spokes, Part::Sharp(joint as u64)));
        }
    }
    // As for a box, a vertex that dents a long side may part a corner from the centre. The view is then from just inside.
    let dented = out[start..].iter().any(|contact| contact.gap < 0.0);
    visitor.vertex_touches(None, out, |vertex, probe| {
        let inward = || visitor.edges(vertex).sum::<DVec3>().normalize_or_zero() * visitor.body.shape.inner_radius();
        line.ball(if dented { probe.centre + inward() } else { centre }, probe);
    });
}

fn cuboid(line: Line, body: &Placed, hint: DVec3, margin: f64, out: &mut Vec<ContactPoint>) {
    let points = line.points;
    let crossed = line.first_crossing(hint, body.position).is_some();
    if !crossed && clearance(body, points, f64::INFINITY) > margin {
        return;
    }
    let frame = Frame::of(2, body);
    if crossed {
        return frame.corner_touches(margin, out, |probe| line.ball(hint, probe));
    }
    let start = out.len();
    for joint in line.joints() {
        if let Some(spokes) = line.spokes(joint) {
            out.extend(frame.vertex_touch(points[joint], &spokes, DVec3::ZERO, margin, Part::Sharp(joint as u64)));
        }
    }
    // A corner is through the line if the line parts it from the centre. A vertex that dents a long side can do that
    // too, so then the view is from the nearest place on the box's middle line.
    let dented = out[start..].iter().any(|contact| contact.gap < 0.0);
    let core = if dented { (frame.half - frame.half.x.min(frame.half.y)).with_z(0.0) } else { DVec3::ZERO };
    frame.corner_touches(margin, out, |probe| {
        line.ball(frame.centre + frame.axes * frame.place(probe.centre).clamp(-core, core), probe);
    });
}

pub(crate) fn clearance(body: &Placed, points: &[DVec3], within: f64) -> f64 {
    let radius = body.shape.bounding_radius();
    let frame = Frame::of(2, body);
    let mut least = within;
    for ends in points.windows(2) {
        let (arm, along) = (body.position - ends[0], ends[1] - ends[0]);
        let share = (arm.dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let mut bound = (arm - along * share).length_squared().sqrt() - radius;
        if bound < least && matches!(body.shape, Shape::Cuboid { .. }) {
            let (from, to) = (frame.place(ends[0]), frame.place(ends[1]));
            bound = bound.max((from.min(to).max(-from.max(to)) - frame.half).truncate().max_element());
            if let Some((normal, _)) = split(left(to - from)) {
                bound = bound.max(normal.dot(from).abs() - normal.abs().dot(frame.half));
            }
        } else if bound < least && !body.shape.is_round() {
            bound = bound.max(distance_to(&Core::of(2, body), [ends[0], ends[1], ends[1]]));
        }
        least = least.min(bound);
    }
    least
}

/// Visits the wedge of each segment that holds a spot. Its face is the side toward the viewpoint.
pub(crate) fn wedges(points: &[DVec3], spot: &Spot, visit: &mut impl FnMut(u64, Wedge)) {
    let (low, high) = (spot.place - spot.tolerance, spot.place + spot.tolerance);
    for (segment, ends) in (0..).zip(points.windows(2)) {
        if ends[0].min(ends[1]).cmpgt(high).any() || ends[0].max(ends[1]).cmplt(low).any() {
            continue;
        }
        let Some((along, length)) = split(ends[1] - ends[0]) else { continue };
        let (arm, noise) = (spot.place - ends[0], ROUND_OFF * ends[0].abs().max(ends[1].abs()).max_element());
        let normal = left(if (spot.viewpoint - ends[0]).dot(left(along)) < -noise { -along } else { along });
        let (height, run) = (arm.dot(normal), arm.dot(along));
        let (cap, beyond) = if run < 0.5 * length { (-along, -run) } else { (along, run - length) };
        if let Some(mut wedge) = spot.within(height.abs().max(beyond)) {
            wedge.is_thin = true;
            wedge.offer(spot, normal, height);
            wedge.offer(&Spot { reach: spot.tolerance, ..*spot }, cap, beyond);
            visit(segment, wedge);
        }
    }
}

/// A quarter turn from +x toward +y.
fn left(vector: DVec3) -> DVec3 {
    DVec3::new(0.0 - vector.y, vector.x, 0.0)
}

/// Segment `k` runs from point `k` to the next. A point may be repeated, and the last may be the first again.
#[derive(Clone, Copy)]
struct Line<'a> {
    points: &'a [DVec3],
}

impl Line<'_> {
    fn is_closed(self) -> bool {
        self.points.first() == self.points.last()
    }

    /// The points, without repeats.
    fn joints(self) -> impl Iterator<Item = usize> {
        let points = self.points;
        (0..points.len()).filter(move |&k| points.get(k + 1).map_or(!self.is_closed(), |&next| next != points[k]))
    }

    /// The way from a point to the next one before or after it, unless the line ends there.
    fn spoke(self, joint: usize, forward: bool) -> Option<DVec3> {
        let count = self.points.len();
        let to_end = if forward { count - 1 - joint } else { joint };
        (1..=if self.is_closed() { count - 1 } else { to_end })
            .map(|step| self.points[if forward { joint + step } else { joint + count - step } % count])
            .map(|point| point - self.points[joint])
            .find(|&spoke| spoke != DVec3::ZERO)
    }

    /// Both ways from a point, or the one way twice at an end. None where the line runs straight through.
    fn spokes(self, joint: usize) -> Option<[DVec3; 2]> {
        let (back, on) = (self.spoke(joint, false), self.spoke(joint, true));
        let [back, on] = [back.or(on)?, on.or(back)?];
        let noise = ROUND_OFF * (self.points[joint].abs() + back.abs() + on.abs()).max_element();
        let straight = back.dot(on) < 0.0 && left(back).dot(on).abs() <= noise * (on - back).abs().max_element();
        (!straight).then_some([back, on])
    }

    /// The first segment that lies across the way from one place to another.
    fn first_crossing(self, from: DVec3, to: DVec3) -> Option<usize> {
        if from == to {
            return None;
        }
        let way = (to - from).truncate();
        let mut first = (f64::INFINITY, None);
        for (segment, ends) in self.points.windows(2).enumerate() {
            let [a, b] = [ends[0], ends[1]].map(|end| (end - from).truncate());
            let (along, sides) = (b - a, DVec2::new(way.perp_dot(a), way.perp_dot(b)));
            if sides.min_element() <= 0.0 && sides.max_element() >= 0.0 {
                let share = along.perp_dot(a) / along.perp_dot(way);
                if share > 0.0 && share <= 1.0 && share < first.0 {
                    first = (share, Some(segment));
                }
            }
        }
        first.1
    }

    fn ball(self, hint: DVec3, probe: &mut Probe) {
        let centre = probe.centre;
        if let Some(segment) = self.first_crossing(hint, centre) {
            return self.side(segment, hint, probe);
        }
        let (low, high) = (centre - probe.reach(), centre + probe.reach());
        for joint in self.joints() {
            let (from, to) = (self.points[joint], self.points[(joint + 1).min(self.points.len() - 1)]);
            let noise = ROUND_OFF * from.abs().max(to.abs()).max_element();
            if (from.min(to) - noise).cmpgt(high).any() || (from.max(to) + noise).cmplt(low).any() {
                continue;
            }
            let arm = centre - from;
            if let Some((along, length)) = split(to - from)
                && (-noise..=length + noise).contains(&arm.dot(along))
            {
                self.side(joint, if arm.dot(left(along)).abs() > noise { centre } else { hint }, probe);
            }
            if let Some((normal, distance)) = split(arm).filter(|&(_, distance)| distance <= probe.reach())
                && let Some(spokes) = self.spokes(joint)
                && spokes.iter().all(|spoke| arm.dot(*spoke) < -noise * spoke.length_squared().sqrt() * 0.5)
            {
                probe.add(Part::Sharp(joint as u64), normal, distance);
            }
        }
    }

    /// Adds the side of a segment that faces a place. Where the line bends toward that side, the next segment
    /// bounds the same hollow, and is added too: the centre can reach it without ever having been square to it.
    fn side(self, segment: usize, place: DVec3, probe: &mut Probe) {
        let (from, to) = (self.points[segment], self.points[segment + 1]);
        let Some((along, _)) = split(to - from) else { return };
        let noise = ROUND_OFF * from.abs().max(to.abs()).max_element();
        let side = if (place - from).dot(left(along)) < -noise { -1.0 } else { 1.0 };
        let normal = left(along * side);
        let height = (probe.centre - from).dot(normal);
        probe.flat(normal, height);
        for (joint, forward) in [(segment, false), (segment + 1, true)] {
            let arm = probe.centre - self.points[joint];
            let reach = probe.reach() + noise - 2.0 * height.min(0.0);
            if arm.length_squared() <= reach * reach
                && let Some((next, _)) =
                    self.spoke(joint, forward).filter(|spoke| spoke.dot(normal) > noise).and_then(split)
            {
                let normal = left(next * if forward { side } else { -side });
                if height <= noise || arm.dot(normal) >= height {
                    probe.flat(normal, arm.dot(normal));
                }
            }
        }
    }
}
