//! The links of wide bodies, which the kernel calls in each of its solves: cloth as lattices, and all others as rows.

mod body;
mod graph;
mod memory;
mod row;
mod rows;

use std::sync::Arc;

use glam::DVec3;
use impel_wide::{Bodies, Change, ClothSolver, Demand, Roster, Solve, Start};
pub use memory::Memory;

use self::body::Body;
use self::graph::{ENDS, Graph};
use self::memory::CachedForces;
use self::row::Row;
use self::rows::{Context, Findings, Progress, Rows};
use crate::joints::{Bound, Joint, Pose};
use crate::model::Model;
use crate::solver::Twist;
use crate::solver::islands::Mode;
use crate::state::{Account, Column, Moment, State};

/// In a step, no jointed body whose inertia turns with it turns by more than this many radians.
const TURN: f64 = 0.15;

/// Working memory. What it holds at the start of a step never affects a result.
#[derive(Debug, Default)]
pub struct Scratch {
    cloths: Vec<ClothSolver>,
    bodies: Vec<Body>,
    rows: Vec<Row>,
    poses: Vec<Pose>,
    renewed: Vec<Joint>,
    progress: Vec<Progress>,
    context: Context,
    findings: Findings,
    has_contacts: bool,
}

/// What the links did in a step.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Their own work; none if no contact took part, so that all of the step's work is theirs.
    pub work: Option<f64>,
    /// The work of driven bodies through them.
    pub drive_work: f64,
    /// The parts of their work that go to other accounts: those of `[[joint]]` tables, and of winches.
    pub accounted: Vec<(Account, f64)>,
    /// The sets and indices of those that broke, in order.
    pub broken: Vec<[u32; 2]>,
}

/// The links in one step.
pub struct Joints<'a> {
    model: &'a Model,
    state: &'a State,
    memory: &'a mut Memory,
    scratch: &'a mut Scratch,
}

impl<'a> Joints<'a> {
    pub fn new(
        model: &'a Model,
        state: &'a State,
        roster: &Arc<Roster>,
        memory: &'a mut Memory,
        scratch: &'a mut Scratch,
    ) -> Self {
        let awake = memory.fabrics.iter().filter(|fabric| fabric.is_awake);
        scratch.cloths.resize_with(awake.clone().count(), ClothSolver::default);
        scratch.cloths.iter_mut().zip(awake).for_each(|(solver, fabric)| solver.take(&fabric.cloth, roster));
        let (at, graph) = (Moment::of(model, state), &memory.graph);
        scratch.renewed.clear();
        scratch.renewed.extend(graph.renewed.iter().map(|&place| {
            let edge = &graph.edges[place];
            Joint::of(&at, &edge.link, state.solver.scale.point).unwrap_or_else(|| edge.joint.clone())
        }));
        scratch.context.load = if graph.can_stall { load(state) } else { [0.0; 2] };
        Self { model, state, memory, scratch }
    }

    fn rows(&mut self, number: usize) -> Rows<'_> {
        let (Memory { graph, cached, .. }, scratch) = (&*self.memory, &mut *self.scratch);
        let mechanism = &graph.mechanisms[number];
        Rows {
            edges: &graph.edges[mechanism.edges.clone()],
            nodes: &graph.nodes[mechanism.nodes.clone()],
            forces: &cached.rows[mechanism.rows.clone()],
            renewed: &scratch.renewed,
            ldl: mechanism.ldl.as_ref(),
            shift: mechanism.shift,
            can_break: mechanism.can_break,
            has_loop: mechanism.has_loop,
            bodies: &mut scratch.bodies[mechanism.nodes.clone()],
            rows: &mut scratch.rows[mechanism.rows.clone()],
            poses: &mut scratch.poses,
            progress: &mut scratch.progress[number],
            context: scratch.context,
            findings: &mut scratch.findings,
        }
    }

    /// Keeps the forces that a step ended with.
    pub fn finish(self) -> Outcome {
        let (Memory { graph, cached, fabrics, .. }, scratch) = (self.memory, self.scratch);
        let ([mut work, mut drive_work], mut broken) = (scratch.findings.work, Vec::new());
        let mut accounted: Vec<(Account, f64)> = Vec::new();
        for (solver, fabric) in scratch.cloths.iter_mut().zip(fabrics.iter_mut().filter(|fabric| fabric.is_awake)) {
            let done = solver.finish(&mut fabric.cloth);
            (work, drive_work) = (work + done[0], drive_work + done[1]);
        }
        for mechanism in &graph.mechanisms {
            let CachedForces { rows: forces, ends } = Arc::make_mut(cached);
            let rows = &scratch.rows[mechanism.rows.clone()];
            forces[mechanism.rows.clone()].iter_mut().zip(rows).for_each(|(force, row)| *force = row.force);
            for edge in &graph.edges[mechanism.edges.clone()] {
                let rows = &rows[edge.rows.clone()];
                for (end, sum) in ends[edge.first_end..][..ENDS + edge.others.len()].iter_mut().enumerate() {
                    *sum = rows.iter().map(|row| row.term(end).jacobian.linear * row.force).sum::<DVec3>();
                }
                let account = match &edge.link.joint {
                    Some(joint) => Some(Account::Named(joint.account)),
                    None => edge.link.live_length.as_ref().map(|_| Account::Drives),
                };
                // What a rigid row that stands still takes is the kernel's own loss.
                let works = |row: &&Row| row.rate != 0.0 || (row.bound != Bound::Equal && edge.link.joint.is_some());
                let done: f64 = rows.iter().filter(|_| account.is_some()).filter(works).map(|row| row.work).sum();
                match accounted.last_mut() {
                    Some((last, sum)) if Some(*last) == account => *sum += done,
                    _ => accounted.extend(account.map(|account| (account, done))),
                }
                broken.extend(rows[0].is_broken.then_some([edge.link.set, edge.link.index]));
            }
        }
        broken.sort_unstable();
        let has_joints = !(graph.mechanisms.is_empty() && scratch.cloths.is_empty());
        Outcome { work: (scratch.has_contacts || !has_joints).then_some(work), drive_work, accounted, broken }
    }
}

/// The mass and the weight of the wide bodies. A torque counts as the force at its body's rim.
fn load(state: &State) -> [f64; 2] {
    let bodies = &state.bodies;
    state.solver.modes().each(Mode::Wide).fold([0.0; 2], |[mass, weight], body| {
        let rim =
            state.loads.spin_up.get(body).map_or(0.0, |rate| rate.length() * bodies.shape(body).bounding_radius());
        let own = bodies.column(Column::MASS)[body];
        [mass + own, weight + own * (bodies.vector(Column::ACCELERATION, body).length() + rim)]
    })
}

impl impel_wide::Joints for Joints<'_> {
    fn begin(&mut self, start: &Start, bodies: &mut Bodies) {
        let (Graph { mechanisms, nodes, rows, .. }, scratch) = (&*self.memory.graph, &mut *self.scratch);
        let Start { units, stiffness, is_parting, has_contacts, .. } = *start;
        let (substep, substeps) = (units.time, units.substeps as f64);
        scratch.context = Context { substep, substeps, stiffness, is_parting, ..scratch.context };
        (scratch.findings, scratch.has_contacts) = (Findings::default(), has_contacts);
        scratch.bodies.clear();
        scratch.bodies.extend(nodes.iter().map(|node| Body::new(self.model, self.state, node.as_ref(), start)));
        scratch.rows.resize(*rows, Row::default());
        scratch.progress.resize_with(mechanisms.len(), Progress::default);
        let tumbling = nodes
            .iter()
            .zip(&scratch.bodies)
            .filter(|(node, _)| node.is_some_and(|node| !impel_geometry::is_round(node.properties.moments)));
        scratch.findings.demand.step_rate =
            tumbling.map(|(_, body)| body.initial.angular.length() / TURN).fold(0.0, f64::max);
        scratch.cloths.iter_mut().for_each(|cloth| cloth.begin(start, bodies));
        (0..self.scratch.progress.len()).for_each(|mechanism| self.rows(mechanism).begin(bodies));
    }

    fn solve(&mut self, solve: Solve, substep: usize, bodies: &mut Bodies) {
        self.scratch.cloths.iter_mut().for_each(|cloth| cloth.solve(solve, substep, bodies));
        if solve == Solve::Velocity {
            (0..self.scratch.progress.len()).for_each(|mechanism| self.rows(mechanism).follow(substep + 1, bodies));
        }
    }

    fn concludes(&self) -> bool {
        !self.scratch.progress.is_empty()
    }

    fn conclude(&mut self, solve: Solve, substep: usize, bodies: &mut Bodies) {
        (0..self.scratch.progress.len()).for_each(|mechanism| self.rows(mechanism).solve(solve, substep, bodies));
    }

    fn carry(&self, index: u32) -> bool {
        self.memory.graph.carrier(index).is_some()
    }

    fn pass_on(&mut self, time: f32, changes: &mut Vec<Change>) {
        let struck = [0, 1].map(|end| self.memory.graph.carrier(changes[end].index));
        let [first, second] = struck.map(|carrier| carrier.map(|(mechanism, _)| mechanism));
        for mechanism in first.into_iter().chain(second.filter(|_| second != first)) {
            let (mut rows, end_at) =
                (self.rows(mechanism), |node| struck.iter().position(|&own| own == Some((mechanism, node))));
            rows.move_to(time);
            for (node, body) in rows.bodies.iter_mut().enumerate() {
                body.velocity = end_at(node).map_or_else(Twist::default, |end| body.widen(changes[end].twist, 0.0));
            }
            rows.pass_on();
            for (place, (body, node)) in
                rows.bodies.iter().zip(rows.nodes).enumerate().filter(|(_, (body, _))| body.slot != 0)
            {
                let twist = body.narrow(body.velocity);
                match end_at(place) {
                    Some(end) => changes[end].twist = twist,
                    None => changes.extend(node.map(|node| Change { index: node.index, slot: body.slot, twist })),
                }
            }
        }
    }

    fn most_work(&self) -> f64 {
        let Scratch { cloths, rows, findings, .. } = &*self.scratch;
        let working = rows.iter().filter(|row| row.rate != 0.0 || row.softness > 0.0).map(|row| row.work);
        // What a stretched cloth gives back is not counted apart.
        let cloth = if cloths.is_empty() { 0.0 } else { f64::INFINITY };
        working.chain([findings.work[1], cloth]).map(|work| work.max(0.0)).sum()
    }

    fn demand(&self) -> Demand {
        let Scratch { cloths, progress, findings, has_contacts, .. } = &*self.scratch;
        let is_alone = !(*has_contacts || cloths.is_empty()) && progress.is_empty();
        cloths.iter().map(ClothSolver::demand).fold(Demand { is_alone, ..findings.demand() }, Demand::with)
    }
}
