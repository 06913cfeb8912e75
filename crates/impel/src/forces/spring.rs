//! Springs: the tension is T = k·(d − L) + c·ḋ, and U = k·(d − L)²/2.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::{Accelerations, BodyRanges, Dashpot, Law, add};
use crate::model::{Anchor, Link, LinkKind, Model};
use crate::state::{Account, Column, Mobility, Moment, State};

/// What a spring does at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Pull {
    /// k·(d − L)
    pub elastic: f64,
    /// c·ḋ
    pub viscous: f64,
    pub energy: f64,
    /// d
    pub distance: f64,
    /// From the first end to the second: a unit vector, or zero where they coincide.
    pub direction: DVec3,
    /// Each end's body; none for a fixed point.
    pub indices: [Option<usize>; 2],
    /// From each body's centre to its end, in world axes.
    pub arms: [DVec3; 2],
}

impl Pull {
    pub fn tension(&self) -> f64 {
        self.elastic + self.viscous
    }

    /// Each end's body, and the force on it for a unit of tension.
    pub fn ends(&self) -> impl Iterator<Item = (usize, DVec3)> {
        self.indices.into_iter().zip([self.direction, -self.direction]).filter_map(|(index, way)| Some((index?, way)))
    }
}

struct End {
    index: Option<usize>,
    arm: DVec3,
    position: DVec3,
    velocity: DVec3,
}

#[inline]
fn locate(at: &Moment, anchor: Anchor) -> End {
    let bodies = &at.state.bodies;
    let Some(index) = anchor.body.and_then(|id| bodies.index_of(id)) else {
        return End { index: None, arm: DVec3::ZERO, position: anchor.at, velocity: DVec3::ZERO };
    };
    let mut end =
        End { index: Some(index), arm: DVec3::ZERO, position: at.position_of(index), velocity: at.velocity_of(index) };
    if anchor.at != DVec3::ZERO {
        end.arm = bodies.orientation(at.dimensions(), index) * anchor.at;
        end.position += end.arm;
        end.velocity += bodies.vector(Column::SPIN, index).cross(end.arm);
    }
    end
}

/// What a link does, if it is a spring.
#[inline]
pub fn pull(at: &Moment, link: &Link) -> Option<Pull> {
    let LinkKind::Spring { stiffness, damping } = link.kind else { return None };
    let (first, second) = (locate(at, link.ends[0]), locate(at, link.ends[1]));
    let span = second.position - first.position;
    let distance = span.length();
    let direction = if distance > 0.0 { span / distance } else { DVec3::ZERO };
    let stretch = distance - at.length_of(link);
    Some(Pull {
        elastic: stiffness * stretch,
        viscous: damping * (second.velocity - first.velocity).dot(direction),
        energy: 0.5 * stiffness * stretch * stretch,
        distance,
        direction,
        indices: [first.index, second.index],
        arms: [first.arm, second.arm],
    })
}

/// Some of a state's links, found again only when the links change.
#[derive(Clone, Default)]
pub struct Sieve {
    seen: Arc<Vec<Link>>,
    places: Vec<usize>,
}

impl Sieve {
    pub fn sift<'a>(
        &'a mut self,
        links: &'a Arc<Vec<Link>>,
        keep: fn(&Link) -> bool,
    ) -> impl Iterator<Item = &'a Link> {
        if !Arc::ptr_eq(&self.seen, links) {
            self.seen = Arc::clone(links);
            self.places = (0..links.len()).filter(|&place| keep(&links[place])).collect();
        }
        self.places.iter().map(|&place| &links[place])
    }
}

pub fn is_spring(link: &Link) -> bool {
    matches!(link.kind, LinkKind::Spring { .. })
}

/// Whether a link is a spring with an end away from a body's centre.
pub fn is_off_centre(link: &Link) -> bool {
    is_spring(link) && link.ends.iter().any(|end| end.body.is_some() && end.at != DVec3::ZERO)
}

fn is_damped(link: &Link) -> bool {
    matches!(link.kind, LinkKind::Spring { damping, .. } if damping != 0.0)
}

/// One half of what all the springs do. The halves are apart because only one of them has a potential.
pub struct Springs {
    viscous: bool,
    sieve: Sieve,
    /// Whether any spring is fastened away from a body's centre.
    turns: bool,
}

impl Springs {
    pub fn new(model: &Model, viscous: bool) -> Self {
        Self { viscous, sieve: Sieve::default(), turns: model.has_off_centre_springs }
    }

    fn links<'a>(&'a mut self, at: &'a Moment) -> impl Iterator<Item = &'a Link> {
        self.sieve.sift(&at.state.links, if self.viscous { is_damped } else { is_spring })
    }
}

impl Law for Springs {
    fn accelerate(&mut self, at: &Moment, _on: &BodyRanges, out: &mut Accelerations) {
        let (mass, viscous) = (at.mass(), self.viscous);
        for pull in self.links(at).filter_map(|link| pull(at, link)) {
            let tension = if viscous { pull.viscous } else { pull.elastic };
            for (index, way) in pull.ends().filter(|&(index, _)| mass[index] != 0.0) {
                add(out, index, tension / mass[index] * way);
            }
        }
    }

    fn turns(&self) -> bool {
        self.turns
    }

    fn torques(&mut self, at: &Moment, _on: &BodyRanges, take: &mut dyn FnMut(usize, DVec3)) {
        let viscous = self.viscous;
        // A damper that is taken implicitly is a row, which turns its bodies too.
        let links = self.links(at).filter(|_| !(viscous && at.state.damps_springs_implicitly()));
        for pull in links.filter(|link| is_off_centre(link)).filter_map(|link| pull(at, link)) {
            let force = pull.direction * if viscous { pull.viscous } else { pull.elastic };
            let ends = pull.indices.into_iter().zip([pull.arms[0].cross(force), force.cross(pull.arms[1])]);
            ends.for_each(|(index, torque)| index.into_iter().for_each(|index| take(index, torque)));
        }
    }

    fn potential_rate(&mut self, at: &Moment) -> f64 {
        let of_link = |link: &Link| {
            let mut values = [0.0; 4];
            link.live_length.as_ref()?.eval(|input| at.read(input, 0), &mut values);
            Some(-pull(at, link)?.elastic * values[3]).filter(|_| at.length_of(link) == values[0])
        };
        if self.viscous { 0.0 } else { self.links(at).filter_map(of_link).sum() }
    }

    fn own_indices(&self, state: &State) -> Option<Vec<Range<usize>>> {
        let ends = state.links.iter().filter(|link| is_spring(link)).flat_map(|link| link.ends);
        Some(crate::state::joined(
            ends.filter_map(|end| state.bodies.index_of(end.body?)).map(|index| index..index + 1).collect(),
        ))
    }

    fn is_conservative(&self, _start: &Moment, _on: &BodyRanges) -> bool {
        !self.viscous
    }

    fn potential(&mut self, at: &Moment, _on: &BodyRanges) -> f64 {
        self.links(at).filter_map(|link| pull(at, link)).map(|pull| pull.energy).sum()
    }

    fn reads_velocity(&self) -> bool {
        self.viscous
    }

    fn is_mutual(&self) -> bool {
        true
    }

    fn stiffness_rate(&mut self, at: &Moment) -> f64 {
        if self.viscous { 0.0 } else { swing_rate(at, self.links(at), at.state.damps_springs_implicitly()) }
    }

    fn decay_rate(&mut self, at: &Moment) -> f64 {
        if self.viscous && !at.state.damps_springs_implicitly() { decay_bound(at, self.links(at)) } else { 0.0 }
    }
}

/// A link's ends that are free bodies.
fn free_ends<'a>(at: &'a Moment, link: &'a Link) -> impl Iterator<Item = usize> {
    let indices = link.ends.iter().filter_map(|end| at.state.bodies.index_of(end.body?));
    indices.filter(|&index| at.state.bodies.roster.mobility[index] == Mobility::Free)
}

/// For each body, 2·Σ value/m over its links. By Gershgorin's theorem the largest bounds ω² if the values are stiffnesses,
/// and the rate of decay if they are dampings.
fn bounds<'a>(
    at: &Moment,
    links: impl Iterator<Item = &'a Link>,
    mut value: impl FnMut(&Link, f64, f64) -> f64,
) -> Vec<f64> {
    let (mass, mut sums) = (at.mass(), vec![0.0; at.state.bodies.len()]);
    for link in links {
        let LinkKind::Spring { stiffness, damping } = link.kind else { continue };
        let value = value(link, stiffness, damping);
        free_ends(at, link)
            .filter(|&index| mass[index] != 0.0)
            .for_each(|index| sums[index] += 2.0 * value / mass[index]);
    }
    sums
}

fn decay_bound<'a>(at: &Moment, links: impl Iterator<Item = &'a Link>) -> f64 {
    bounds(at, links, |_, _, damping| damping).into_iter().fold(0.0, f64::max)
}

/// The fastest rate at which these springs can make bodies swing or creep.
///
/// A spring whose own damper is implicit creeps at k/c, if that is slower than its swing. It then leaves only the swing
/// across it, whose stiffness is T/d. Stiff drag at the rate γ slows a swing to ω²/γ.
pub fn swing_rate<'a>(at: &Moment, links: impl Iterator<Item = &'a Link>, is_implicit: bool) -> f64 {
    let mut creep = 0.0_f64;
    let squares = bounds(at, links, |link, stiffness, damping| {
        let creeps = is_implicit && free_ends(at, link).any(|index| stiffness * at.mass()[index] < damping * damping);
        let Some(pull) = creeps.then(|| pull(at, link)).flatten() else { return stiffness };
        creep = creep.max(stiffness / damping);
        (pull.tension().abs() / pull.distance).min(stiffness)
    });
    if at.state.damping.is_none() && !is_implicit {
        return squares.into_iter().fold(0.0, f64::max).sqrt();
    }
    let rate = |(index, square): (usize, f64)| square.sqrt().min(square / at.state.loads.drag_rate(at.state, index));
    squares.into_iter().enumerate().map(rate).fold(creep, f64::max)
}

/// A bound on how fast the dampers slow any body. None if they cannot all be dashpots: a tracer feels none of a spring,
/// where it would feel all of a row.
pub fn damping_rate(at: &Moment) -> Option<f64> {
    let damped = || at.state.links.iter().filter(|link| is_damped(link));
    let has_tracer = damped().flat_map(|link| free_ends(at, link)).any(|index| at.mass()[index] == 0.0);
    Some(decay_bound(at, damped())).filter(|&rate| rate > 0.0 && !has_tracer)
}

/// The springs' dampers that act on a free body, each with its force.
pub fn dashpots(at: &Moment) -> impl Iterator<Item = (Dashpot, f64)> {
    at.state.links.iter().filter(|link| is_damped(link) && free_ends(at, link).next().is_some()).filter_map(|link| {
        let LinkKind::Spring { damping, .. } = link.kind else { return None };
        let Pull { indices, arms, direction, viscous, .. } = pull(at, link)?;
        Some((Dashpot { indices, arms, direction, damping, rest_speed: 0.0, account: Account::Links }, viscous))
    })
}
