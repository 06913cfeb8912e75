//! Springs: the tension is T = k·(d − L) + c·ḋ, and U = k·(d − L)²/2.
//!
//! The laws here pull on the bodies' centres. The solver adds the torque of an anchor off the centre.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::{Accelerations, Law, Rows, add};
use crate::model::{Anchor, Link, LinkKind};
use crate::state::{Column, Mobility, Moment, State};

/// A decay need only be stable, where a swing must keep its phase. So a rate of damping counts as this share of a
/// frequency, in a small scene and in a large one, whose steps already go to the edge of stability.
const DECAY: [f64; 2] = [0.1, 1.0];

/// What a spring does at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Pull {
    /// k·(d − L)
    pub elastic: f64,
    /// c·ḋ
    pub viscous: f64,
    pub energy: f64,
    /// From the first end to the second: a unit vector, or zero where they coincide.
    pub direction: DVec3,
    /// Each end's body; none for a fixed point.
    pub rows: [Option<usize>; 2],
    /// From each body's centre to its end, in world axes.
    pub arms: [DVec3; 2],
}

impl Pull {
    pub fn tension(&self) -> f64 {
        self.elastic + self.viscous
    }

    /// Each end's body, and the force on it for a unit of tension.
    pub fn ends(&self) -> impl Iterator<Item = (usize, DVec3)> {
        self.rows.into_iter().zip([self.direction, -self.direction]).filter_map(|(row, way)| Some((row?, way)))
    }
}

struct End {
    row: Option<usize>,
    arm: DVec3,
    position: DVec3,
    velocity: DVec3,
}

#[inline]
fn locate(at: &Moment, anchor: Anchor) -> End {
    let bodies = &at.state.bodies;
    let Some(row) = anchor.body.and_then(|id| bodies.row(id)) else {
        return End { row: None, arm: DVec3::ZERO, position: anchor.at, velocity: DVec3::ZERO };
    };
    let mut end =
        End { row: Some(row), arm: DVec3::ZERO, position: at.position_of(row), velocity: at.velocity_of(row) };
    if anchor.at != DVec3::ZERO {
        end.arm = bodies.orientation(at.dimensions(), row) * anchor.at;
        end.position += end.arm;
        end.velocity += bodies.vector(Column::SPIN, row).cross(end.arm);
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
    let stretch = distance - link.length;
    Some(Pull {
        elastic: stiffness * stretch,
        viscous: damping * (second.velocity - first.velocity).dot(direction),
        energy: 0.5 * stiffness * stretch * stretch,
        direction,
        rows: [first.row, second.row],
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

fn is_damped(link: &Link) -> bool {
    matches!(link.kind, LinkKind::Spring { damping, .. } if damping != 0.0)
}

/// One half of what all the springs do. The halves are apart because only one of them has a potential.
pub struct Springs {
    viscous: bool,
    sieve: Sieve,
}

impl Springs {
    pub fn elastic() -> Self {
        Self { viscous: false, sieve: Sieve::default() }
    }

    pub fn viscous() -> Self {
        Self { viscous: true, sieve: Sieve::default() }
    }

    fn links<'a>(&'a mut self, at: &'a Moment) -> impl Iterator<Item = &'a Link> {
        self.sieve.sift(&at.state.links, if self.viscous { is_damped } else { is_spring })
    }
}

impl Law for Springs {
    fn accelerate(&mut self, at: &Moment, _on: &Rows, out: &mut Accelerations) {
        let (mass, viscous) = (at.mass(), self.viscous);
        for pull in self.links(at).filter_map(|link| pull(at, link)) {
            let tension = if viscous { pull.viscous } else { pull.elastic };
            for (row, way) in pull.ends().filter(|&(row, _)| mass[row] != 0.0) {
                add(out, row, tension / mass[row] * way);
            }
        }
    }

    fn own_rows(&self, state: &State) -> Option<Vec<Range<usize>>> {
        (!state.links.iter().any(is_spring)).then(Vec::new)
    }

    fn is_conservative(&self, _start: &Moment, _on: &Rows) -> bool {
        !self.viscous
    }

    fn potential(&mut self, at: &Moment, _on: &Rows) -> f64 {
        self.links(at).filter_map(|link| pull(at, link)).map(|pull| pull.energy).sum()
    }

    fn reads_velocity(&self) -> bool {
        self.viscous
    }

    fn is_mutual(&self) -> bool {
        true
    }

    /// By Gershgorin's theorem, ω² ≤ 2·Σk/m and the rate of damping is at most 2·Σc/m, over one body's springs.
    fn stiffness_rate(&mut self, at: &Moment) -> f64 {
        let (bodies, mass, viscous) = (&at.state.bodies, at.mass(), self.viscous);
        let mut sums = vec![0.0; bodies.len()];
        for link in self.links(at) {
            let LinkKind::Spring { stiffness, damping } = link.kind else { continue };
            for row in link.ends.iter().filter_map(|end| bodies.row(end.body?)) {
                if bodies.roster.mobility[row] == Mobility::Free && mass[row] != 0.0 {
                    sums[row] += 2.0 * if viscous { damping } else { stiffness } / mass[row];
                }
            }
        }
        let largest = sums.into_iter().fold(0.0, f64::max);
        if viscous { largest * DECAY[usize::from(at.model.world.large)] } else { largest.sqrt() }
    }
}
