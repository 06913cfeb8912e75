//! Links, joints and ropes as curves in the world, for 2D and 3D alike.

use std::f64::consts::TAU;

use glam::DVec3;
use impel::Frame;
use impel::internal::{Anchor, Column, Inspect, Link, LinkKind, Mark, Rope, Sketch};

use super::Sight;
use crate::color::Rgba;

/// Radii, in units of lettering.
const ROD: f64 = 2.2;
const STRING: f64 = 1.15;
const RAIL: f64 = 1.6;
const WIRE: f64 = 1.25;
const COIL: f64 = 15.0;
const ROPE: f64 = 1.8;
const PIVOT: f64 = 6.0;
const PULLEY: f64 = 20.0;
/// With more links than this, each is drawn thinner.
const MANY: f64 = 60.0;

/// A tube along a curve.
pub(super) struct Cord {
    pub points: Vec<DVec3>,
    pub radius: f64,
    pub color: Rgba,
}

/// A pivot or a pulley's wheel.
pub(super) struct Fitting {
    pub centre: DVec3,
    pub radius: f64,
    pub color: Rgba,
}

#[derive(Default)]
pub(super) struct Rigging {
    pub cords: Vec<Cord>,
    /// Behind the cords, and in front of them.
    pub wheels: Vec<Fitting>,
    pub pivots: Vec<Fitting>,
    /// Of joints, in front of the bodies.
    pub pins: Vec<Fitting>,
}

/// A pulley is a point, but is drawn as a wheel that fits into the string's bend at the start. This gives, for each link
/// set, where the centres of unit wheels lie from those points.
pub(crate) fn wheels(start: &Frame) -> Vec<Vec<DVec3>> {
    let mut wheels = vec![Vec::new(); start.model().link_sets.len()];
    let over_points = start.view().links().iter().filter(|link| link.reeving.is_none());
    for link in over_points.filter(|link| !start.model().link_sets[link.set as usize].via.is_empty()) {
        let inward = |bend: &[DVec3]| {
            let legs = [bend[0], bend[2]].map(|end| (end - bend[1]).normalize_or_zero());
            (legs[0] + legs[1]).normalize_or_zero() / (0.5 * legs[0].distance(legs[1])).max(0.7)
        };
        wheels[link.set as usize] = start.view().course(link).unwrap_or_default().windows(3).map(inward).collect();
    }
    wheels
}

impl Rigging {
    pub(super) fn of(sight: &Sight) -> Self {
        let (model, mut rigging) = (sight.model, Self::default());
        let mut plain = vec![true; model.link_sets.len()];
        let sets = model.ropes.iter().map(|rope| rope.link_set).chain(model.cloths.iter().map(|cloth| cloth.link_set));
        sets.for_each(|set| plain[set as usize] = false);
        let links: Vec<&Link> = sight.frame.view().links().iter().filter(|link| plain[link.set as usize]).collect();
        let fineness = (MANY / links.len() as f64).powf(0.25).clamp(0.3, 1.0);
        links.iter().for_each(|link| rigging.add_link(sight, link, fineness));
        model.ropes.iter().for_each(|rope| rigging.add_rope(sight, rope));
        rigging
    }

    fn add_link(&mut self, sight: &Sight, link: &Link, fineness: f64) {
        if let Some(sketch) = sight.bodies.sketch(link) {
            return self.add_joint(sight, link, &sketch, fineness);
        }
        let Some(mut course) = sight.frame.view().course(link) else { return };
        let (from, to) = (course[0], course[course.len() - 1]);
        let unit = sight.length_at(from.midpoint(to), 1.0);
        let (points, radius) = match link.kind {
            LinkKind::Pin | LinkKind::Joint => return,
            _ if link.reeving.is_some() => {
                sight.model.link_sets[link.set as usize]
                    .via
                    .iter()
                    .for_each(|&point| self.add_pivot(sight, point, 0.7 * fineness));
                course.dedup();
                (course, STRING)
            }
            _ if course.len() > 2 => (self.over_pulleys(sight, link, &course), STRING),
            LinkKind::Rod => (course, ROD),
            LinkKind::String => (slack(from, to, sight.bodies.length_of(link), sight.stage.downhill), STRING),
            LinkKind::Spring { .. } => (coil(sight, link, [from, to], COIL * unit * fineness), WIRE),
        };
        let color = sight.color(&sight.model.link_sets[link.set as usize].color).unwrap_or(sight.theme.tone(0.62));
        self.cords.push(Cord { points, radius: radius * fineness * unit, color });
        for end in link.ends.iter().filter(|end| end.body.is_none()) {
            self.add_pivot(sight, end.at, fineness);
        }
    }

    /// A pin is a ring about a dark axle, and a weld is solid.
    fn add_joint(&mut self, sight: &Sight, link: &Link, sketch: &Sketch, fineness: f64) {
        let own = sight.color(&sight.model.link_sets[link.set as usize].color);
        let mut cord = |points: &[DVec3], radius: f64, tone: f32| {
            let radius = sight.length_at(points[points.len() / 2], radius * fineness);
            self.cords.push(Cord { points: points.to_vec(), radius, color: own.unwrap_or(sight.theme.tone(tone)) });
        };
        if !sketch.guide.is_empty() {
            cord(&sketch.guide, RAIL, 0.42);
        }
        sketch.bars.iter().for_each(|bar| cord(bar, ROD, 0.62));
        for &(centre, mark) in &sketch.marks {
            let size = if mark == Mark::Pin { 1.15 } else { 0.7 } * PIVOT * fineness;
            let outer =
                Fitting { centre, radius: sight.length_at(centre, size), color: own.unwrap_or(sight.theme.tone(0.85)) };
            let axle = Fitting { radius: 0.45 * outer.radius, color: sight.theme.tone(0.1), ..outer };
            self.pins.extend([outer].into_iter().chain((mark == Mark::Pin && sight.is_flat()).then_some(axle)));
        }
    }

    fn add_pivot(&mut self, sight: &Sight, centre: DVec3, size: f64) {
        self.pivots.push(Fitting {
            centre,
            radius: sight.length_at(centre, PIVOT * size),
            color: sight.theme.tone(0.8),
        });
    }

    fn over_pulleys(&mut self, sight: &Sight, link: &Link, course: &[DVec3]) -> Vec<DVec3> {
        const ARC: usize = 6;
        let mut points = vec![course[0]];
        for (bend, &inward) in course.windows(3).zip(&sight.stage.wheels[link.set as usize]) {
            let radius = sight.length_at(bend[1], PULLEY);
            let (centre, top) = (bend[1] + inward * radius, -inward.normalize_or(sight.stage.downhill));
            // Where each leg leaves the wheel. Legs that hang side by side take a side each.
            let [enter, leave] = [(bend[0], -1.0), (bend[2], 1.0)].map(|(end, side)| {
                let beside = top.reject_from_normalized((end - bend[1]).normalize_or_zero());
                if beside.length() > 0.05 { beside.normalize() } else { sight.camera.right * side }
            });
            for (from, to) in [(enter, top), (top, leave)] {
                let turn = (0..=ARC).map(|k| from.lerp(to, k as f64 / ARC as f64).normalize_or(top));
                points.extend(turn.map(|direction| centre + direction * radius));
            }
            self.wheels.push(Fitting { centre, radius: 0.95 * radius, color: sight.theme.tone(0.25) });
            self.add_pivot(sight, centre, 0.7);
        }
        points.extend(course.last());
        points
    }

    /// A Catmull–Rom spline through each unbroken run of particles, as a cord for each stretch of one colour.
    fn add_rope(&mut self, sight: &Sight, rope: &Rope) {
        let bodies = sight.bodies;
        let indices: Vec<Option<usize>> = rope.nodes.iter().map(|&id| bodies.index_of(id)).collect();
        for run in indices.split(Option::is_none).filter(|run| run.len() > 1) {
            let run: Vec<usize> = run.iter().flatten().copied().collect();
            let node = |k: usize| bodies.vector(Column::POSITION, run[k.min(run.len() - 1)]);
            let first = self.cords.len();
            for k in 0..run.len() - 1 {
                let own = if bodies.groups()[run[k]] == rope.group { run[k] } else { run[k + 1] };
                let (from, chord) = (node(k), node(k + 1) - node(k));
                let (out, back) = (0.5 * (node(k + 1) - node(k.saturating_sub(1))), 0.5 * (node(k + 2) - from));
                let pieces = ((out.distance(back) * sight.camera.scale_at(from)).sqrt() as usize + 1).min(12);
                let curve = (1..=pieces).map(|piece| from + hermite(chord, out, back, piece as f64 / pieces as f64));
                let color = sight.colors[own];
                match self.cords[first..].last_mut().filter(|cord| cord.color == color) {
                    Some(cord) => cord.points.extend(curve),
                    None => {
                        let thickness =
                            if bodies.groups()[own] == rope.group { bodies.column(Column::RADIUS)[own] } else { 0.0 };
                        let radius = thickness.max(sight.length_at(from, ROPE));
                        self.cords.push(Cord { points: [from].into_iter().chain(curve).collect(), radius, color });
                    }
                }
            }
        }
    }
}

/// How far a cubic has gone, a share `s` of the way along `chord`, if it leaves along `out` and arrives along `back`.
pub(crate) fn hermite(chord: DVec3, out: DVec3, back: DVec3, s: f64) -> DVec3 {
    (chord + ((out - chord) * (1.0 - s) - (back - chord) * s) * (1.0 - s)) * s
}

/// A string that hangs in a parabola of about its own length.
fn slack(from: DVec3, to: DVec3, length: f64, downhill: DVec3) -> Vec<DVec3> {
    const PIECES: usize = 24;
    let span = from.distance(to);
    // Right when nearly taut, where length = span + 8 sag² / (3 span), and when doubled, where sag = length / 2.
    let sag = ((length - span).max(0.0) * (0.25 * length + 0.125 * span)).sqrt();
    if sag < 0.01 * length {
        return vec![from, to];
    }
    let along = (to - from).normalize_or_zero();
    let aside = downhill.reject_from_normalized(along).try_normalize().unwrap_or(along.cross(DVec3::Z));
    let toward = downhill.lerp(aside, span / length);
    (0..=PIECES)
        .map(|k| k as f64 / PIECES as f64)
        .map(|s| from.lerp(to, s) + toward * (4.0 * sag * s * (1.0 - s)))
        .collect()
}

/// A helix with straight leads. It keeps its number of turns as it stretches.
fn coil(sight: &Sight, link: &Link, [from, to]: [DVec3; 2], widest: f64) -> Vec<DVec3> {
    const PIECES: usize = 20;
    let (along, span) = ((to - from).normalize_or(DVec3::X), from.distance(to));
    let inside = |end: &Anchor| end.body.filter(|_| end.at == DVec3::ZERO).and_then(|id| sight.bodies.index_of(id));
    let hidden = link.ends.each_ref().map(|end| inside(end).map_or(0.0, |index| sight.bodies.inner_radius(index)));
    // A spring of no length is drawn as if at rest, with a set number of turns.
    let free = if link.length > 0.0 { link.length } else { span } - hidden[0] - hidden[1];
    let radius = widest.min(0.14 * free);
    if radius * sight.camera.scale_at(from) < 2.5 {
        return vec![from, to];
    }
    let leads = hidden.map(|hidden| hidden + radius);
    let turns = if link.length > 0.0 { (free / radius - 2.0).round().clamp(4.0, 20.0) } else { 8.0 } + 0.5;
    let squeeze = (0.9 * span / (leads[0] + leads[1])).min(1.0);
    let (start, end) = (from + along * leads[0] * squeeze, to - along * leads[1] * squeeze);
    let side = along.cross(sight.stage.downhill).try_normalize().filter(|_| !sight.is_flat());
    let side = side.or(along.cross(DVec3::Z).try_normalize()).unwrap_or(DVec3::X);
    // Seen square on, a helix is a mere wave; a flat picture leans it a little.
    let front = if sight.is_flat() { -0.45 * along } else { along.cross(side) };
    let count = (turns * PIECES as f64) as usize;
    let helix = (0..=count).map(|k| k as f64 / count as f64).map(|s| {
        let (sin, cos) = (TAU * turns * s).sin_cos();
        start.lerp(end, s) + radius * (side * sin + front * (cos - 1.0 + 2.0 * s))
    });
    [from].into_iter().chain(helix).chain([to]).collect()
}
