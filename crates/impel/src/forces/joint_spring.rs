//! A joint's spring and damper, which act on its coordinate q: Q = −k·q − c·q̇, and U = k·q²/2. Its bodies feel Jᵀ·Q.

use std::ops::Range;

use glam::DVec3;

use super::{Accelerations, BodyRanges, Law, add};
use crate::batch::reads_time;
use crate::joints::{Articulated, Coordinate, Jacobian};
use crate::model::{JointSet, Link, Model, links_of};
use crate::state::{Column, Mobility, Moment, State, joined};

/// The `[[joint]]` tables that have a spring or a damper, each with its place.
pub fn sets(model: &Model) -> impl Iterator<Item = (usize, &JointSet)> {
    model
        .joint_sets
        .iter()
        .enumerate()
        .filter(|(_, set)| set.joints.iter().flatten().take(1).any(|joint| joint.spring.is_some()))
}

/// What one does at a moment.
pub struct Strain {
    stiffness: f64,
    damping: f64,
    coordinate: Coordinate,
    indices: [Option<usize>; 2],
}

impl Strain {
    /// None unless the link is a joint with a spring or a damper.
    pub fn of(at: &Moment, link: &Link) -> Option<Self> {
        let joint = link.joint.as_ref()?;
        let [stiffness, damping, _] =
            joint.spring.as_ref()?.vector(|input| at.read(input, 0)).map(|value| value.max(0.0));
        let indices = [0, 1].map(|end| at.state.bodies.index_of(joint.bodies[end]?));
        Some(Self { stiffness, damping, coordinate: Articulated::new(at, joint).coordinate(at), indices })
    }

    /// Each end's body, and its part of J.
    pub fn ends(&self) -> impl Iterator<Item = (usize, Jacobian)> {
        self.indices.into_iter().zip(self.coordinate.jacobians).filter_map(|(index, part)| Some((index?, part)))
    }

    /// The spring's part of Q, or the damper's.
    pub fn force(&self, at: &Moment, is_viscous: bool) -> f64 {
        let speed = |(index, part): (usize, Jacobian)| {
            part.linear.dot(at.velocity_of(index)) + part.angular.dot(at.state.bodies.vector(Column::SPIN, index))
        };
        match is_viscous {
            true => -self.damping * (self.ends().map(speed).sum::<f64>() + self.coordinate.rate),
            false => -self.stiffness * self.coordinate.value,
        }
    }
}

/// Bounds on how fast a joint's spring can swing its bodies, and its damper slow them, if each body has another such joint too.
pub fn rates(at: &Moment, link: &Link) -> [f64; 2] {
    let Some(strain) = Strain::of(at, link) else { return [0.0; 2] };
    let bodies = &at.state.bodies;
    let feels =
        |&(index, _): &(usize, Jacobian)| bodies.roster.mobility[index] == Mobility::Free && at.mass()[index] > 0.0;
    let response = |(index, part): (usize, Jacobian)| {
        let moment = bodies.moments(at.dimensions(), index).min_element();
        (part.linear.length_squared() + if moment > 0.0 { part.angular.length_squared() / moment } else { 0.0 })
            / at.mass()[index]
    };
    let response = 2.0 * strain.ends().filter(feels).map(response).sum::<f64>();
    [(strain.stiffness * response).sqrt(), strain.damping * response]
}

/// The springs of one link set, or its dampers. They are apart because only the springs have a potential.
pub struct JointSprings {
    pub set: u32,
    pub is_viscous: bool,
}

impl JointSprings {
    fn strains<'a>(&self, at: &'a Moment) -> impl Iterator<Item = Strain> + use<'a> {
        links_of(&at.state.links, self.set).iter().filter_map(|link| Strain::of(at, link))
    }

    fn highest_rate(&self, at: &Moment) -> f64 {
        links_of(&at.state.links, self.set)
            .iter()
            .map(|link| rates(at, link)[usize::from(self.is_viscous)])
            .fold(0.0, f64::max)
    }
}

impl Law for JointSprings {
    fn accelerate(&mut self, at: &Moment, _on: &BodyRanges, out: &mut Accelerations) {
        for strain in self.strains(at) {
            let force = strain.force(at, self.is_viscous);
            for (index, part) in strain.ends().filter(|&(index, _)| at.mass()[index] != 0.0) {
                add(out, index, part.linear * (force / at.mass()[index]));
            }
        }
    }

    fn turns(&self) -> bool {
        true
    }

    fn torques(&mut self, at: &Moment, _on: &BodyRanges, take: &mut dyn FnMut(usize, DVec3)) {
        for strain in self.strains(at) {
            let force = strain.force(at, self.is_viscous);
            strain.ends().for_each(|(index, part)| take(index, part.angular * force));
        }
    }

    fn own_indices(&self, state: &State) -> Option<Vec<Range<usize>>> {
        let bodies = links_of(&state.links, self.set).iter().flat_map(Link::bodies);
        Some(joined(bodies.filter_map(|id| state.bodies.index_of(id)).map(|index| index..index + 1).collect()))
    }

    fn is_conservative(&self, _start: &Moment, _on: &BodyRanges) -> bool {
        !self.is_viscous
    }

    fn potential(&mut self, at: &Moment, _on: &BodyRanges) -> f64 {
        self.strains(at).map(|strain| 0.5 * strain.stiffness * strain.coordinate.value.powi(2)).sum()
    }

    fn potential_rate(&mut self, at: &Moment) -> f64 {
        let moves =
            |link: &&Link| !self.is_viscous && link.joint.iter().flat_map(|joint| joint.formulas()).any(reads_time);
        let strains = links_of(&at.state.links, self.set).iter().filter(moves).filter_map(|link| Strain::of(at, link));
        strains.map(|strain| -strain.force(at, false) * strain.coordinate.rate).sum()
    }

    fn reads_velocity(&self) -> bool {
        self.is_viscous
    }

    fn is_mutual(&self) -> bool {
        true
    }

    fn stiffness_rate(&mut self, at: &Moment) -> f64 {
        if self.is_viscous { 0.0 } else { self.highest_rate(at) }
    }

    fn decay_rate(&mut self, at: &Moment) -> f64 {
        if self.is_viscous { self.highest_rate(at) } else { 0.0 }
    }
}
