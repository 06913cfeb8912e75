//! Chains of rods that hang from one end, packed for speed.
//!
//! While each island is such a chain between centres, the rows' matrix is tridiagonal and nothing can give way or lose
//! energy. The two solves then need none of the rows' bookkeeping. They are the same equations as in `position` and
//! `velocity`, to which a step falls back whenever these do not converge.

use std::sync::Arc;

use glam::DVec3;

use super::Step;
use super::constraints::Constraints;
use super::joints::Member;
use super::position::{ROUNDS, tolerance};
use super::rates::Swing;
use super::rows::{Rank, WORLD};
use crate::solver::Needs;
use crate::solver::scale::CORRECTABLE;
use crate::state::{Bodies, Column, State};

/// One chain.
#[derive(Debug)]
pub struct Strand {
    /// The fixed point that it hangs from, and then the index of each body.
    anchor: DVec3,
    bodies: Vec<usize>,
    /// From the anchor on: each rod's row, its length, and whether its link runs toward the anchor.
    rods: Vec<(usize, f64, bool)>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    position: DVec3,
    velocity: DVec3,
    mass: f64,
    inverse_mass: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Rod {
    /// From its first node to its second: a unit vector, and the distance.
    direction: DVec3,
    distance: f64,
    /// L's entry left of the diagonal, and 1/D, in L·D·Lᵀ.
    lower: f64,
    inverse: f64,
    impulse: f64,
    aim: f64,
    residual: f64,
}

/// One strand's working memory.
#[derive(Debug, Default)]
struct Packed {
    nodes: Vec<Node>,
    rods: Vec<Rod>,
    /// The kinetic energy at the step's start, plus the work of the kicks so far.
    expected: f64,
}

impl Packed {
    /// Reads the nodes, and factors the rods' matrix unless they are where they were. Returns the work of the kick that
    /// they have had since, at the velocities that they had.
    fn gather(&mut self, strand: &Strand, places: &Bodies, speeds: &Bodies, yields: &[f64]) -> f64 {
        let (mut same, mut work) = (self.nodes.len() == strand.bodies.len() + 1, 0.0);
        self.nodes.resize(strand.bodies.len() + 1, Node::default());
        self.rods.resize(strand.rods.len(), Rod::default());
        same &= std::mem::replace(&mut self.nodes[0].position, strand.anchor) == strand.anchor;
        let [x, y, z] = Column::POSITION.map(|column| places.column(column));
        let [vx, vy, vz] = Column::VELOCITY.map(|column| speeds.column(column));
        let masses = places.column(Column::MASS);
        for (node, &body) in self.nodes[1..].iter_mut().zip(&strand.bodies) {
            let (position, velocity) =
                (DVec3::new(x[body], y[body], z[body]), DVec3::new(vx[body], vy[body], vz[body]));
            let (mass, inverse_mass) = (masses[body], yields.get(body).unwrap_or(&1.0) / masses[body]);
            same &= node.position == position && node.inverse_mass == inverse_mass;
            work += mass * node.velocity.dot(velocity - node.velocity);
            *node = Node { position, velocity, mass, inverse_mass };
        }
        if !same {
            self.factor();
        }
        work
    }

    fn factor(&mut self) {
        let (mut before, mut inverse) = (DVec3::ZERO, 0.0);
        for (rod, [a, b]) in self.rods.iter_mut().zip(self.nodes.array_windows()) {
            let span = b.position - a.position;
            rod.distance = span.length();
            rod.direction = span * rod.distance.recip();
            let coupling = -a.inverse_mass * before.dot(rod.direction);
            rod.lower = coupling * inverse;
            inverse = (a.inverse_mass + b.inverse_mass - coupling * coupling * inverse).recip();
            (rod.inverse, before) = (inverse, rod.direction);
        }
    }

    /// Adds the impulses that cancel the rods' residuals.
    fn relax(&mut self) {
        let mut carried = 0.0;
        for rod in &mut self.rods {
            carried = -rod.residual - rod.lower * carried;
            rod.residual = carried;
        }
        carried = 0.0;
        for rod in self.rods.iter_mut().rev() {
            rod.residual = rod.residual * rod.inverse - carried;
            carried = rod.lower * rod.residual;
        }
        self.push();
    }

    /// Gives the nodes the impulses that `residual` holds.
    fn push(&mut self) {
        let mut behind = DVec3::ZERO;
        for (rod, node) in self.rods.iter_mut().zip(&mut self.nodes) {
            let ahead = rod.direction * rod.residual;
            node.velocity += (ahead - behind) * node.inverse_mass;
            rod.impulse += rod.residual;
            behind = ahead;
        }
        if let Some(last) = self.nodes.last_mut() {
            last.velocity -= behind * last.inverse_mass;
        }
    }

    /// Sets each residual to the rate at which the rod's gap misses its aim over a drift. Returns whether all are within
    /// this strain.
    fn measure(&mut self, length: f64, tolerance: f64) -> bool {
        let (mut within, most) = (true, tolerance / length);
        for (rod, [a, b]) in self.rods.iter_mut().zip(self.nodes.array_windows()) {
            let (span, velocity) = (b.position - a.position, b.velocity - a.velocity);
            let later = span + velocity * length;
            rod.residual = rod.aim - velocity.dot(span + later) / (rod.distance + later.length());
            within &= rod.residual.abs() <= most * rod.distance;
        }
        within
    }

    /// The kinetic energy at a step's start, plus the work of its first kick at the nodes' present velocities.
    fn energy_after_kick(&self, strand: &Strand, start: &Bodies, kicked: &Bodies) -> f64 {
        let [start, kicked] = [start, kicked].map(|bodies| Column::VELOCITY.map(|column| bodies.column(column)));
        let energy = |(node, &body): (&Node, &usize)| {
            let [before, after] = [start, kicked].map(|[x, y, z]| DVec3::new(x[body], y[body], z[body]));
            node.mass * (0.5 * before.length_squared() + node.velocity.dot(after - before))
        };
        self.nodes[1..].iter().zip(&strand.bodies).map(energy).sum()
    }

    fn scatter(&self, strand: &Strand, dimensions: usize, bodies: &mut Bodies, scale: f64) {
        for axis in 0..dimensions {
            let column = bodies.column_mut(Column::VELOCITY[axis]);
            for (node, &body) in self.nodes[1..].iter().zip(&strand.bodies) {
                column[body] = scale * node.velocity.as_ref()[axis];
            }
        }
    }
}

/// The surveyed rows as strands, if that is all they are.
pub fn find(all: &Constraints, state: &State) -> Option<Arc<[Strand]>> {
    let is_calm = !state.solver.budget.is_busy() && !state.solver.jammed;
    let is_plain =
        |member: &Member| member.joint.is_central_rod() && state.links[member.link].breaks_at == f64::INFINITY;
    if !(is_calm
        && all.contacts.list.is_empty()
        && !(all.joints.rows.is_empty() || all.joints.is_live)
        && all.joints.members.iter().all(is_plain))
    {
        return None;
    }
    let (bodies, members) = (&all.system.bodies.list, &all.joints.members);
    let strand = |island: usize| {
        let (tally, mut rows) =
            (&all.tallies[island], all.system.rows_of(all.islands.blocks(island)).collect::<Vec<_>>());
        (tally.anchors == 1 && tally.bodies == rows.len() && !tally.strength.is_soft()).then_some(())?;
        if !all.system.rows[rows[0]].is_anchored {
            rows.reverse();
        }
        let first = &members[rows[0]];
        let end = first.slots.iter().position(|&slot| bodies[slot as usize].rank == Rank::Fixed)?;
        let mut slot = first.slots[end];
        let anchor =
            if slot == WORLD { state.links[first.link].ends[end].at } else { bodies[slot as usize].pose.position };
        let mut strand = Strand { anchor, bodies: Vec::new(), rods: Vec::new() };
        for k in rows {
            let near = members[k].slots.iter().position(|&other| other == slot)?;
            slot = members[k].slots[1 - near];
            strand.bodies.push(Some(&bodies[slot as usize]).filter(|body| body.rank == Rank::Massive)?.index);
            strand.rods.push((k, all.joints.rows[k].length, near == 1));
        }
        Some(strand)
    };
    (0..all.islands.count()).map(strand).collect()
}

/// Working memory.
#[derive(Debug, Default)]
pub struct Strands {
    /// By strand.
    packed: Vec<Packed>,
    are_in_use: bool,
}

impl Strands {
    /// Whether the last position solve was theirs.
    pub fn are_in_use(&self) -> bool {
        self.are_in_use
    }

    /// Returns false, with `to` as it was, if there are no strands or they do not converge.
    pub fn solve_positions(&mut self, all: &mut Constraints, step: Step, to: &mut State) -> bool {
        self.are_in_use = false;
        let (cache, length) = (&step.from.solver.exact, step.length());
        let Some(strands) = cache.strands.as_ref().filter(|_| all.dashpots.list.is_empty()) else { return false };
        let (share, kick) = (step.error_share() / length, step.kick());
        self.packed.resize_with(strands.len(), Packed::default);
        for (strand, packed) in strands.iter().zip(&mut self.packed) {
            packed.gather(strand, &step.from.bodies, &to.bodies, &all.yields);
            for (rod, &(k, size, _)) in packed.rods.iter_mut().zip(&strand.rods) {
                (rod.aim, rod.impulse, rod.residual) =
                    ((size - rod.distance) * share, 0.0, cache.joints[k].force * kick);
            }
            packed.push();
            let tolerance = tolerance(strand.rods.len());
            packed.measure(length, tolerance);
            if !(0..ROUNDS).any(|_| {
                packed.relax();
                packed.measure(length, tolerance)
            }) {
                return false;
            }
            packed.expected = packed.energy_after_kick(strand, &step.from.bodies, &to.bodies);
        }
        for (strand, packed) in strands.iter().zip(&self.packed) {
            packed.scatter(strand, step.model.world.dimensions, &mut to.bodies, 1.0);
        }
        all.clear(to);
        all.contacts.list.clear();
        self.are_in_use = true;
        true
    }

    /// Leaves the forces in the cache, and shortens `needs` to suit. Returns whether any rod is strained.
    pub fn solve_velocities(&mut self, yields: &[f64], step: Step, to: &mut State, needs: &mut Needs) -> bool {
        let (trust, per_time, mut is_strained) = (step.trust(), step.length().recip(), false);
        let mut forces = Vec::clone(&step.from.solver.exact.joints);
        for (strand, packed) in step.from.solver.exact.strands.iter().flat_map(|all| all.iter()).zip(&mut self.packed) {
            packed.expected += packed.gather(strand, &to.bodies, &to.bodies, yields);
            for (rod, [a, b]) in packed.rods.iter_mut().zip(packed.nodes.array_windows()) {
                rod.residual = rod.direction.dot(a.velocity - b.velocity);
            }
            packed.relax();
            let (mut swing, mut mass, mut kinetic) =
                (Swing { bodies: strand.rods.len(), ..Swing::default() }, 0.0, 0.0);
            for ((rod, [a, b]), &(k, size, reversed)) in
                packed.rods.iter().zip(packed.nodes.array_windows()).zip(&strand.rods)
            {
                let (cached, curvature) = (&mut forces[k], size.recip());
                cached.force += (rod.impulse * per_time - cached.force) * trust;
                cached.tension = cached.force;
                cached.directions =
                    if reversed { [-rod.direction, rod.direction] } else { [rod.direction, -rod.direction] };
                let turning = a.velocity.distance_squared(b.velocity) * curvature * curvature;
                swing.include(
                    curvature,
                    turning,
                    2.0 * cached.force.abs() * (a.inverse_mass + b.inverse_mass) * curvature,
                );
                is_strained |= (rod.distance - size).abs() > CORRECTABLE * size;
                (mass, kinetic) = (mass + b.mass, kinetic + 0.5 * b.mass * b.velocity.length_squared());
            }
            swing.feel(to, strand.bodies.iter().copied());
            swing.limit(step.model, to, needs);
            let (surplus, mut scale) = (&mut forces[strand.rods[0].0].surplus, 1.0);
            let is_audited = step.keeps_energy()
                && strand.bodies.iter().map_while(|&body| yields.get(body)).all(|&kept| kept == 1.0);
            if is_audited
                && surplus.add(kinetic - packed.expected, kinetic, mass * swing.acceleration / swing.curvature)
                && kinetic > 0.0
            {
                scale += surplus.scaling(kinetic);
                surplus.energy += (scale * scale - 1.0) * kinetic;
            }
            packed.scatter(strand, step.model.world.dimensions, &mut to.bodies, scale);
        }
        to.solver.exact.joints = Arc::new(forces);
        is_strained
    }
}
