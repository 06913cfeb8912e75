//! A jump in a potential is a cliff: a body crosses it with the speed that its energy allows, or is turned back.
//!
//! The edge is where a side g changes sign. The force there is −ΔU·δ(g)·∇g, so the impulse lies along ∇g, and
//!
//! ġ′² = ġ² − 2·w·ΔU, with w = Σ |∇g|²/m over the bodies that it moves.
//!
//! If that is negative, ġ′ = −ġ. This holds for an edge that moves too. A step mostly ends on the edge. Where it has gone
//! beyond, the impulse is dated back to the crossing.

mod normal;

use std::collections::BTreeMap;

use glam::DVec3;
use impel_formula::{BLOCK, Graph};

pub use self::normal::Drift;
use self::normal::{Kick, Normal};
use crate::forces::{Cause, Forces, PairMembers, Term, cliff_edges, cliff_energy, place_of, without};
use crate::gather::{Gather, Reader, Subjects};
use crate::integrate::Dynamics;
use crate::model::{ForceKind, Formula, Input, Model};
use crate::solver::Solver;
use crate::span::varies;
use crate::state::{Account, Moment, State};

/// A jump of less than this share of the potential, or of the kinetic energy across the edge, is round-off at a kink.
const ROUND_OFF: f64 = 1e-12;
/// How often impulses may lead to further crossings within one step.
const MOST_ROUNDS: usize = 64;

/// One potential that can jump.
struct Potential {
    /// Its place among the forces' terms.
    term: usize,
    energy: Formula,
    edges: Vec<Edge>,
    members: Option<PairMembers>,
}

struct Edge {
    side: Gather<Input>,
    /// What the side reads that can vary, and its derivative by each.
    inputs: Vec<Input>,
    slopes: Formula,
}

/// A body or a pair that has crossed an edge.
#[derive(Clone, Copy)]
struct Crossing {
    /// Of `self` and `other`, which are the same for one body.
    indices: [usize; 2],
    potential: usize,
    edge: usize,
    /// The side's sign at the step's start.
    was: i8,
}

impl Crossing {
    fn key(&self) -> ([usize; 2], usize, usize) {
        (self.indices, self.potential, self.edge)
    }
}

/// What an input was for some bodies, before they crossed.
type StartValue<'a> = &'a dyn Fn(Input, [usize; 2]) -> f64;

/// The sign that each crossing's side was left with.
type Settled = BTreeMap<([usize; 2], usize, usize), i8>;

/// A scene's potentials that can jump, with their working memory.
pub struct Cliffs(Vec<Potential>);

fn sign(value: f64) -> i8 {
    i8::from(value > 0.0) - i8::from(value < 0.0)
}

impl Cliffs {
    pub fn new(model: &Model, forces: &Forces) -> Self {
        let potential = |(place, term): (usize, &Term)| {
            let Cause::Force(force) = term.cause else { return None };
            let (force, mut graph) = (model.forces.get(force)?, Graph::new());
            let energy = cliff_energy(model, force)?;
            let roots = graph.import(&energy);
            let edges = cliff_edges(&mut graph, &roots).into_iter().map(|switch| {
                let mut inputs = graph.inputs(&[switch.function]);
                inputs.retain(|&input| varies(model, input));
                let slopes: Vec<_> = inputs.iter().map(|&input| graph.derivative(switch.function, input)).collect();
                Edge { side: Gather::new(graph.compile(&[switch.side])), inputs, slopes: graph.compile(&slopes) }
            });
            let members =
                if let ForceKind::Pair(pair) = &force.kind { Some(PairMembers::new(pair.cutoff)) } else { None };
            Some(Potential { term: place, edges: edges.collect(), energy, members })
        };
        Self(forces.terms.iter().enumerate().filter_map(potential).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives its impulse to each body that has crossed an edge since `from`, the step's start. Returns whether any had one.
    /// Substepped bodies have had theirs. With a solver, what links and contacts hold to the body shares in the impulse.
    pub fn cross(
        &mut self,
        model: &Model,
        dynamics: &mut Dynamics,
        mut solver: Option<&mut Solver>,
        from: &State,
        state: &mut State,
    ) -> bool {
        let (mut settled, mut drift, mut any) = (Settled::new(), None, false);
        // An impulse that is dated back moves its bodies, which may take them over other edges.
        for round in 0..MOST_ROUNDS {
            let mut crossings =
                self.crossings(&dynamics.forces, [Moment::of(model, from), Moment::of(model, state)], &settled);
            crossings.sort_by_key(|crossing| crossing.indices);
            let mut moved = false;
            for alike in crossings.chunk_by(|a, b| a.indices == b.indices) {
                let (drift, mut waiting) =
                    (drift.get_or_insert_with(|| Drift::of(model, dynamics, state, from.t)), alike.to_vec());
                self.sort_by_moment(&dynamics.forces, &Moment::of(model, state), drift, &mut waiting);
                while !waiting.is_empty() {
                    let (at, start) = (Moment::of(model, state), Moment::of(model, from));
                    if let Some(kick) = self.kick(
                        &dynamics.forces,
                        (&|input, indices| start.value(input, indices), &at),
                        drift,
                        &mut waiting,
                        round == 0,
                        solver.as_deref_mut(),
                    ) {
                        kick.apply(state);
                        moved = true;
                    }
                }
                let at = Moment::of(model, state);
                settled.extend(alike.iter().map(|crossing| (crossing.key(), sign(self.side(&at, crossing)))));
            }
            any |= moved;
            if !moved {
                break;
            }
        }
        any
    }

    /// The edges of the potentials that one body has to itself.
    fn own_edges<'a>(&'a self, forces: &'a Forces, index: usize) -> impl Iterator<Item = Crossing> + 'a {
        let is_own = move |(_, of): &(usize, &Potential)| of.members.is_none() && forces.terms[of.term].is_on(index);
        self.0.iter().enumerate().filter(is_own).flat_map(move |(potential, of)| {
            (0..of.edges.len()).map(move |edge| Crossing { indices: [index; 2], potential, edge, was: 0 })
        })
    }

    /// The signs of their sides.
    pub fn sides_of(&self, forces: &Forces, at: &Moment, index: usize) -> Vec<i8> {
        self.own_edges(forces, index).map(|crossing| sign(self.side(at, &crossing))).collect()
    }

    /// Gives one body the impulses of the edges that it has just reached, coming from a place where their sides had these
    /// signs. Returns the work of each.
    pub fn cross_alone(
        &self,
        model: &Model,
        forces: &Forces,
        drift: &Drift,
        state: &mut State,
        index: usize,
        (sides, origin): (&[i8], DVec3),
    ) -> Vec<(Account, f64)> {
        let (at, mut work) = (Moment::of(model, state), Vec::new());
        let crossings = self.own_edges(forces, index).zip(sides).map(|(crossing, &was)| Crossing { was, ..crossing });
        let mut waiting: Vec<_> = crossings.filter(|crossing| sign(self.side(&at, crossing)) != crossing.was).collect();
        while !waiting.is_empty() {
            let at = Moment::of(model, state);
            let start =
                |input, indices| place_of(input).map_or_else(|| at.value(input, indices), |(_, axis)| origin[axis]);
            if let Some(kick) = self.kick(forces, (&start, &at), drift, &mut waiting, false, None) {
                kick.apply(state);
                work.push(kick.work);
            }
        }
        work
    }

    fn side(&self, at: &Moment, crossing: &Crossing) -> f64 {
        self.0[crossing.potential].edges[crossing.edge].side.program().scalar(|input| at.value(input, crossing.indices))
    }

    /// The line along which a crossing's edge pushes. None if the bodies are back where they were, or it can move neither.
    fn normal<'a>(&self, forces: &Forces, at: &'a Moment, drift: &Drift, crossing: &Crossing) -> Option<Normal<'a>> {
        let (potential, now) = (&self.0[crossing.potential], sign(self.side(at, crossing)));
        let way = if crossing.was == 0 { now } else { -crossing.was };
        Normal::new(at, &forces.terms[potential.term], &potential.edges[crossing.edge], crossing.indices, way, drift)
            .filter(|_| now != crossing.was)
    }

    fn straddle(&self, normal: &Normal, crossing: &Crossing) -> Option<[f64; 2]> {
        let side = self.0[crossing.potential].edges[crossing.edge].side.program();
        normal.straddle(|shift| sign(normal.eval(side, shift)) * normal.way)
    }

    /// Puts one subject's crossings in the order in which they happened.
    fn sort_by_moment(&self, forces: &Forces, at: &Moment, drift: &Drift, crossings: &mut [Crossing]) {
        let lag = |crossing: &Crossing| {
            self.normal(forces, at, drift, crossing).map_or(0.0, |normal| (self.side(at, crossing) / normal.rate).abs())
        };
        crossings.sort_by(|a, b| lag(b).total_cmp(&lag(a)));
    }

    fn crossings(&mut self, forces: &Forces, ends: [Moment; 2], settled: &Settled) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        for (place, Potential { term, edges, members, .. }) in self.0.iter_mut().enumerate() {
            let (indices, mut subjects) = (&forces.terms[*term].indices, Vec::new());
            let mut examine = |subjects: &[[u32; 2]]| {
                for (edge, Edge { side, .. }) in edges.iter_mut().enumerate() {
                    let [before, after] = ends.each_ref().map(|at| {
                        let mut signs = Vec::with_capacity(subjects.len());
                        side.each(at, Subjects::Pairs(subjects), |sides| signs.extend(sides.iter().copied().map(sign)));
                        signs
                    });
                    for ((indices, was), is) in subjects.iter().zip(before).zip(after) {
                        let crossing =
                            Crossing { indices: indices.map(|index| index as usize), potential: place, edge, was };
                        let was = settled.get(&crossing.key()).copied().unwrap_or(was);
                        crossings.extend((was != is).then_some(Crossing { was, ..crossing }));
                    }
                }
            };
            match members {
                // All the pairs at once could fill the memory.
                Some(members) if members.cutoff.is_none() => {
                    members.update(&ends[1], indices);
                    for earlier in 0..members.indices.len() {
                        members.list(earlier, |_| true, &mut subjects);
                        if subjects.len() >= BLOCK {
                            examine(&subjects);
                            subjects.clear();
                        }
                    }
                }
                Some(members) => {
                    ends.iter().for_each(|at| members.list_all(at, indices, &mut subjects));
                    // Two sorted runs, which a stable sort merges.
                    subjects.sort();
                    subjects.dedup();
                }
                None => subjects.extend(
                    without(indices, &forces.bulk.substepped(indices))
                        .into_iter()
                        .flatten()
                        .map(|index| [index as u32; 2]),
                ),
            }
            examine(&subjects);
        }
        crossings
    }

    /// Takes the first of one subject's crossings off the list, with any at the same place, and works out their impulse.
    fn kick(
        &self,
        forces: &Forces,
        (start, at): (StartValue, &Moment),
        drift: &Drift,
        waiting: &mut Vec<Crossing>,
        dates_back: bool,
        solver: Option<&mut Solver>,
    ) -> Option<Kick> {
        let first = waiting.remove(0);
        let (normal, indices, term) =
            (self.normal(forces, at, drift, &first)?, first.indices, &forces.terms[self.0[first.potential].term]);
        let way = normal.way;
        let side_of = |crossing: &Crossing, shift| {
            sign(normal.eval(self.0[crossing.potential].edges[crossing.edge].side.program(), shift))
        };
        let [behind, ahead] = self.straddle(&normal, &first)?;

        let mut potentials = vec![first.potential];
        waiting.retain(|other| {
            let coincides = side_of(other, behind) != side_of(other, ahead);
            potentials.extend(coincides.then_some(other.potential));
            !coincides
        });
        potentials.sort_unstable();
        potentials.dedup();
        potentials.retain(|&place| {
            is_on(at, &forces.terms[self.0[place].term], indices[0])
                || is_on(at, &forces.terms[self.0[place].term], indices[1])
        });
        let total = |energy: &dyn Fn(&Formula) -> f64| {
            potentials.iter().map(|&place| energy(&self.0[place].energy)).sum::<f64>()
        };
        // The jump is measured before the edges that were crossed later, as the other side of a corner is.
        let mut earlier = Normal { offsets: [DVec3::ZERO; 2], ..normal };
        for later in waiting.iter() {
            let back = self
                .normal(forces, at, drift, later)
                .and_then(|normal| Some((self.straddle(&normal, later)?[0], normal.directions)));
            back.inspect(|(shift, directions)| {
                (0..2).for_each(|body| earlier.offsets[body] += shift * directions[body])
            });
        }
        let [before, beyond] =
            self.straddle(&earlier, &first)?.map(|shift| total(&|energy| earlier.eval(energy, shift)));
        // A body that starts on the edge itself has the energy of either side, or one between them.
        let origin = match first.was {
            0 => total(&|energy| energy.scalar(|input| start(input, indices)))
                .max(before.min(beyond))
                .min(before.max(beyond)),
            _ => before,
        };

        let (depth, jump) = ((-ahead).max(0.0), beyond - origin);
        let arrival = (normal.rate * normal.rate - 2.0 * normal.acceleration * depth).max(0.0).sqrt();
        if jump.is_nan() || jump.abs() <= ROUND_OFF * (origin.abs() + arrival * arrival / normal.inverse_mass) {
            return None;
        }
        let trial =
            -jump.signum() * (arrival * arrival).max(if jump < 0.0 { -normal.inverse_mass * jump } else { 0.0 }).sqrt();
        let (inverse_mass, held) = solver.and_then(|solver| normal.held(solver, forces, trial)).unzip();
        let (inverse_mass, dates_back) = (inverse_mass.unwrap_or(normal.inverse_mass), dates_back && held.is_none());
        let [onward, back] = [jump, before - origin].map(|jump| arrival * arrival - 2.0 * inverse_mass * jump);
        let departure = if onward > 0.0 { onward.sqrt() } else { -back.max(0.0).sqrt() };
        let change = departure - arrival;
        let dated_back = 2.0 * depth / (normal.rate + arrival) * change;
        let (edge, wanted) = if onward > 0.0 { (ahead, way) } else { (behind, -way) };
        let (shift, gain) =
            match dates_back && depth > 0.0 && normal.rate > 0.0 && side_of(&first, dated_back) == wanted {
                true => (dated_back, change),
                false => (edge, departure - normal.rate),
            };
        // The ledger gains the impulse's work, or where the potential counts, the part of that which moves the edge.
        let (impulse, by_edge) = (change / inverse_mass, -normal.edge_rate);
        let work = match term.account {
            Some(account) => (account, impulse * (0.5 * (arrival + departure) + by_edge)),
            None => (Account::Drives, impulse * by_edge),
        };
        Some(Kick { indices, directions: normal.directions, held, shift, gain, work })
    }
}

fn is_on(at: &Moment, term: &Term, index: usize) -> bool {
    term.gate.is_none_or(|gate| at.column(gate)[index] != 0.0)
}
