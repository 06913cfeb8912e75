//! Chains that swing freely, packed for speed.
//!
//! While each island is one chain of rods between centres, with at most one fixed end, the rows' matrix is a single
//! tridiagonal one and nothing can give way or lose energy. The two solves then need none of the rows' bookkeeping.
//! They are the same equations as in `hold` and `settle`, to which a step falls back whenever these do not converge.

use std::sync::Arc;

use glam::DVec3;

use super::hold::{ROUNDS, error_share, tolerance, trust};
use super::pace::Swing;
use super::rows::{Kind, Rank, WORLD};
use super::scale::CORRECTABLE;
use super::{Needs, Solver, Stride};
use crate::model::Model;
use crate::state::{Bodies, Column, Mobility, State};

/// One chain.
#[derive(Debug)]
pub struct Strand {
    /// Each node's row, or else its place in the world.
    nodes: Vec<Result<usize, DVec3>>,
    /// Each rod's length, and whether its link runs from the later node to the earlier.
    rods: Vec<(f64, bool)>,
    /// The first rod's place among the loads.
    first: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    position: DVec3,
    velocity: DVec3,
    give: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Rod {
    /// From its first node to its second: a unit vector, and the distance.
    along: DVec3,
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
pub struct Packed {
    nodes: Vec<Node>,
    rods: Vec<Rod>,
}

impl Packed {
    /// Reads the nodes, and factors the rods' matrix unless they are where they were.
    fn gather(&mut self, strand: &Strand, places: &Bodies, speeds: &Bodies, yields: &[f64]) {
        let mut same = self.nodes.len() == strand.nodes.len();
        self.nodes.resize(strand.nodes.len(), Node::default());
        self.rods.resize(strand.rods.len(), Rod::default());
        let [x, y, z] = Column::POSITION.map(|column| places.column(column));
        let [vx, vy, vz] = Column::VELOCITY.map(|column| speeds.column(column));
        let (mass, mobility) = (places.column(Column::MASS), places.roster.mobility.as_slice());
        for (node, &place) in self.nodes.iter_mut().zip(&strand.nodes) {
            let (position, velocity, give) = match place {
                Ok(row) if mobility[row] == Mobility::Free => {
                    let give = yields.get(row).unwrap_or(&1.0) / mass[row];
                    (DVec3::new(x[row], y[row], z[row]), DVec3::new(vx[row], vy[row], vz[row]), give)
                }
                Ok(row) => (DVec3::new(x[row], y[row], z[row]), DVec3::ZERO, 0.0),
                Err(point) => (point, DVec3::ZERO, 0.0),
            };
            same &= node.position == position && node.give == give;
            *node = Node { position, velocity, give };
        }
        if same {
            return;
        }
        let (mut before, mut inverse) = (DVec3::ZERO, 0.0);
        for (rod, [a, b]) in self.rods.iter_mut().zip(self.nodes.array_windows()) {
            let span = b.position - a.position;
            rod.distance = span.length();
            rod.along = span * rod.distance.recip();
            let coupling = -a.give * before.dot(rod.along);
            rod.lower = coupling * inverse;
            inverse = (a.give + b.give - coupling * coupling * inverse).recip();
            (rod.inverse, before) = (inverse, rod.along);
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
            let ahead = rod.along * rod.residual;
            node.velocity += (ahead - behind) * node.give;
            rod.impulse += rod.residual;
            behind = ahead;
        }
        if let Some(last) = self.nodes.last_mut() {
            last.velocity -= behind * last.give;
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

    fn scatter(&self, strand: &Strand, dimensions: usize, bodies: &mut Bodies) {
        for axis in 0..dimensions {
            let column = bodies.column_mut(Column::VELOCITY[axis]);
            for (node, place) in self.nodes.iter().zip(&strand.nodes) {
                if let Ok(row) = *place
                    && node.give > 0.0
                {
                    column[row] = node.velocity.as_ref()[axis];
                }
            }
        }
    }
}

impl Solver {
    /// The present rows as strands, if that is all they are.
    pub(super) fn find_strands(&self, model: &Model, state: &State) -> Option<Arc<[Strand]>> {
        let system = &self.system;
        let is_calm = !state.solver.bustle.is_busy() && !state.solver.jammed;
        let is_chains =
            self.contacts.is_empty() && !system.ties.is_empty() && self.islands.count() == system.blocks.len();
        let is_plain = |k: usize| {
            system.ties[k].is_between_centres() && state.links[system.ties[k].link].breaks_at == f64::INFINITY
        };
        if !(is_calm && is_chains && self.tallies.iter().all(|tally| tally.swings_freely()))
            || system.blocks.iter().any(|block| block.kind != Kind::Chain || !block.rows.clone().all(is_plain))
            || system.movers.list.iter().any(|mover| mover.rank == Rank::Tracer)
        {
            return None;
        }
        let strands = system.blocks.iter().map(|block| {
            let slots = |k: usize| system.rows[k].sides.map(|side| side.slot);
            let node = |k: usize, end: usize| match slots(k)[end] {
                WORLD => Err(state.links[system.ties[k].link].ends[end].at),
                slot => Ok(system.movers.list[slot as usize].row),
            };
            let first = block.rows.start;
            let start = usize::from(block.rows.len() > 1 && slots(first + 1).contains(&slots(first)[0]));
            let (mut strand, mut joint) =
                (Strand { nodes: vec![node(first, start)], rods: Vec::new(), first }, slots(first)[start]);
            for k in block.rows.clone() {
                let far = usize::from(slots(k)[0] == joint);
                strand.nodes.push(node(k, far));
                strand.rods.push((system.ties[k].size, far == 0));
                joint = slots(k)[far];
            }
            strand
        });
        Some(strands.collect())
    }

    /// The first solve. Returns false, with `to` as it was, if it does not converge.
    pub(super) fn hold_strands(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) -> bool {
        let Some(strands) = &from.solver.strands else { return false };
        let (length, share) = (stride.length, error_share(model, from, stride) / stride.length);
        self.packed.resize_with(strands.len(), Packed::default);
        for (strand, packed) in strands.iter().zip(&mut self.packed) {
            packed.gather(strand, &from.bodies, &to.bodies, &self.yields);
            for ((rod, (size, _)), load) in
                packed.rods.iter_mut().zip(&strand.rods).zip(&from.solver.loads[strand.first..])
            {
                rod.aim = (size - rod.distance) * share;
                (rod.impulse, rod.residual) = (0.0, load.tension * stride.lead * length);
            }
            packed.push();
            let tolerance = tolerance(strand.rods.len());
            packed.measure(length, tolerance);
            if !(0..ROUNDS[0]).any(|_| {
                packed.relax();
                packed.measure(length, tolerance)
            }) {
                return false;
            }
        }
        strands
            .iter()
            .zip(&self.packed)
            .for_each(|(strand, packed)| packed.scatter(strand, model.world.dimensions, &mut to.bodies));
        true
    }

    /// The second solve, which leaves the forces in `loads` and its wishes in `needs`. Returns whether any rod is strained.
    pub(super) fn settle_strands(
        &mut self,
        model: &Model,
        from: &State,
        to: &mut State,
        stride: Stride,
        needs: &mut Needs,
    ) -> bool {
        let (trust, per_time, mut strained) = (trust(model, from, stride), stride.length.recip(), false);
        self.loads.clone_from(&from.solver.loads);
        for (strand, packed) in from.solver.strands.iter().flat_map(|strands| strands.iter()).zip(&mut self.packed) {
            packed.gather(strand, &to.bodies, &to.bodies, &self.yields);
            for (rod, [a, b]) in packed.rods.iter_mut().zip(packed.nodes.array_windows()) {
                rod.residual = rod.along.dot(a.velocity - b.velocity);
            }
            packed.relax();
            packed.scatter(strand, model.world.dimensions, &mut to.bodies);
            let mut swing = Swing { bodies: strand.rods.len(), ..Swing::default() };
            let rods = packed.rods.iter().zip(packed.nodes.array_windows()).zip(&strand.rods);
            for (((rod, [a, b]), &(size, reversed)), load) in rods.zip(&mut self.loads[strand.first..]) {
                load.tension += (rod.impulse * per_time - load.tension) * trust;
                load.along = if reversed { [-rod.along, rod.along] } else { [rod.along, -rod.along] };
                let bend = size.recip();
                swing.include(
                    bend,
                    a.velocity.distance_squared(b.velocity) * bend * bend,
                    2.0 * load.tension.abs() * (a.give + b.give) * bend,
                );
                strained |= (rod.distance - size).abs() > CORRECTABLE * size;
            }
            let free = strand.nodes.iter().zip(&packed.nodes).filter(|(_, node)| node.give > 0.0);
            swing.feel(to, free.filter_map(|(place, _)| place.ok()));
            swing.limit(model, to, needs);
        }
        strained
    }
}
