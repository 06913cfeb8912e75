//! The solves of one mechanism's rows.
//!
//! A row's residual is r = J·v + bias, and its impulse λ acts over half a substep h. In a position solve the bias is found
//! by asking the joint for C at the poses that the drift would reach, so the rows are met on the curve and not on its
//! tangent (SHAKE; Ryckaert, Ciccotti and Berendsen 1977). A mechanism that is cheap to factor is solved directly, so no ratio
//! of masses stretches it. Any other gets one sweep in each solve, like the contacts.

use glam::DVec3;
use impel_wide::{Bodies, Demand, MOST_TAUT, Solve, Stiffness, TORN};

use super::body::Body;
use super::graph::{ENDS, Edge, Node};
use super::row::{Row, Term};
use crate::joints::{self, BREAKING_STRAIN, Bound, Joint, Pose, STALL, swinging_arm};
use crate::solver::Twist;
use crate::solver::ldl::{Factors, Ldl};

/// β of a direct solve: the share of an error that a substep undoes.
const RECOVERY: f64 = 0.5;
/// Its c, as a share of a row's inverse effective mass. In a tree that only keeps the matrix regular.
const TREE_SOFTNESS: f64 = 1e-10;
/// A loop needs more: a rope that is straight between two pins would have endless tension.
const LOOP_SOFTNESS: f64 = 1e-4;

/// As shares of a row's length: the most error that is undone in a substep, and in a round of parting.
const MOST_UNDONE: f64 = 0.05;
const MOST_PARTED: f64 = 0.25;

/// Likewise: the error that is left to rounds of parting after a direct solve, and the error that it may leave.
const MISPLACED: f64 = 0.05;
const TOLERANCE: f64 = 1e-6;

/// The most tautness in a round of parting. With more, a chain that is pulled would crumple.
const MOST_PARTING: f64 = 1.0;

/// How often a direct solve asks for C again, and how often it changes its mind about which rows are at their bounds.
const ROUNDS: usize = 4;
const PIVOTS: usize = 6;

/// The angle by which a typical joint turns in a substep. The energy wavers by about its square.
const SWING: f64 = 0.02;

/// What all mechanisms share in a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    pub substep: f64,
    pub substeps: f64,
    pub stiffness: Stiffness,
    pub is_parting: bool,
    /// The mass and the weight of all the wide bodies, if any motor can stall under them.
    pub load: [f64; 2],
}

/// What they have found in it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Findings {
    pub demand: Demand,
    /// The sums, over the rows and substeps, of the effective mass, and of that times the square of the speed of turning.
    swings: [f64; 2],
    /// The work that the joints take or give, and that of the driven bodies.
    pub work: [f64; 2],
}

impl Findings {
    pub fn demand(&self) -> Demand {
        let rate = if self.swings[0] > 0.0 { (self.swings[1] / self.swings[0]).sqrt() / SWING } else { 0.0 };
        Demand { rate, ..self.demand }
    }
}

/// What one mechanism keeps through a step.
#[derive(Debug, Default)]
pub struct Progress {
    factors: Factors,
    is_factored: bool,
    /// When the substep began, and how far into its drift the rows were found.
    since: f64,
    drift: f64,
    recovery: f64,
    /// The mean of its greatest ω² so far.
    ringing: f64,
    /// Whether it is a tree that has been left behind by a jump.
    is_dragged: bool,
}

/// One mechanism.
pub struct Rows<'a> {
    pub edges: &'a [Edge],
    pub nodes: &'a [Option<Node>],
    /// In each row, as the last step ended.
    pub forces: &'a [f64],
    /// The joints that are made afresh for each step.
    pub renewed: &'a [Joint],
    pub ldl: Option<&'a Ldl>,
    pub shift: u32,
    pub can_break: bool,
    pub has_loop: bool,
    pub bodies: &'a mut [Body],
    pub rows: &'a mut [Row],
    pub poses: &'a mut Vec<Pose>,
    pub progress: &'a mut Progress,
    pub context: Context,
    pub findings: &'a mut Findings,
}

/// Gives `out` each of some edges' rows, with its edge and what the joint emits for it at some poses by node.
#[inline(always)]
fn emit(
    (edges, renewed): (&[Edge], &[Joint]),
    rows: &mut [Row],
    poses: &[Pose],
    elapsed: f64,
    mut out: impl FnMut(&Edge, &mut Row, joints::Row),
) {
    let mut rows = rows.iter_mut();
    for edge in edges {
        let joint = edge.renewed.map_or(&edge.joint, |place| &renewed[place]);
        let take = |emitted: joints::Row| {
            if let Some(row) = rows.next() {
                out(edge, row, emitted);
            }
        };
        joints::with_poses(edge.nodes, &edge.others, |node| poses[node], |poses| joint.emit(poses, elapsed, take));
    }
}

impl Rows<'_> {
    /// The time since the step began, this far into the drift. None passes in a round of parting.
    fn elapsed(&self, drift: f64) -> f64 {
        if self.context.is_parting { 0.0 } else { self.progress.since + drift }
    }

    /// Starts from the forces that the last step ended with.
    pub fn begin(&mut self, kernel: &mut Bodies) {
        let Context { substep, is_parting, stiffness, .. } = self.context;
        for (row, &force) in self.rows.iter_mut().zip(self.forces) {
            *row = Row { force, impulse: if is_parting { 0.0 } else { 0.5 * substep * force }, ..Row::default() };
        }
        self.progress.since = 0.0;
        self.warm_start(kernel);

        // An error that no load explains would fling the bodies, so it is left to rounds of parting.
        let error = |row: &Row| if row.is_one_sided() { -row.error } else { row.error.abs() } / row.length;
        let error =
            self.rows.iter().filter(|row| row.softness == 0.0 && !row.bound.is_speed()).map(error).fold(0.0, f64::max);
        let is_rigid = self.ldl.is_some() || self.forces.iter().all(|&force| force == 0.0);
        let is_misplaced = error
            > if !is_rigid {
                TORN
            } else if is_parting {
                0.0
            } else {
                MISPLACED
            };
        self.findings.demand.error = self.findings.demand.error.max(if is_misplaced { error } else { 0.0 });
        let usual = match (self.ldl, self.has_loop) {
            (None, _) => f64::from(stiffness.recovery),
            // Its stiffness β/(c·h²) must not rise under a load, which would add energy.
            (Some(_), true) => RECOVERY * f64::from(stiffness.share).powi(2),
            (Some(_), false) => RECOVERY,
        };
        let is_driven = self.nodes.iter().flatten().any(|node| node.properties.is_driven);
        let is_dragged = is_parting && is_driven && !self.has_loop && error > MISPLACED;
        (self.progress.ringing, self.progress.is_dragged) =
            (0.0, is_dragged && self.edges.iter().all(|edge| edge.link.joint.is_none() && edge.link.reeving.is_none()));
        self.progress.recovery = if is_parting { f64::from(is_misplaced) } else { usual * f64::from(!is_misplaced) };
    }

    /// Turns the impulses with the bodies, which have drifted through so many substeps.
    pub fn follow(&mut self, drifts: usize, kernel: &mut Bodies) {
        self.bodies.iter_mut().for_each(|body| body.follow(kernel, drifts as f64, self.context.substep));
        self.progress.since = drifts as f64 * self.context.substep;
        self.warm_start(kernel);
    }

    fn warm_start(&mut self, kernel: &mut Bodies) {
        self.linearize(0.0);
        self.rows.iter().for_each(|row| row.push(self.bodies, row.impulse));
        self.bodies.iter_mut().for_each(|body| body.write(kernel));
    }

    /// Takes part in one solve of a substep.
    pub fn solve(&mut self, solve: Solve, number: usize, kernel: &mut Bodies) {
        let (substep, done) = (self.context.substep, number as f64 + if solve == Solve::Position { 0.5 } else { 1.0 });
        self.bodies.iter_mut().for_each(|body| body.read(kernel, done * substep));
        if self.progress.is_dragged {
            self.drag();
            return self.bodies.iter_mut().for_each(|body| body.write(kernel));
        }
        for row in self.rows.iter_mut() {
            (row.bounds, row.bias) = ([if row.is_one_sided() { 0.0 } else { f64::NEG_INFINITY }, f64::INFINITY], 0.0);
            if let Bound::Speed { most } = row.bound {
                let ([mass, weight], speed) = (self.context.load, row.rate.abs().max(row.pace * row.length));
                let most = if most.is_finite() { most } else { STALL * (weight + mass * speed * speed / row.length) };
                let impulse = if self.context.is_parting { 0.0 } else { 0.5 * substep * most };
                row.bounds = [-impulse, impulse];
            } else if solve == Solve::Velocity && (row.softness > 0.0 || (row.is_one_sided() && row.impulse == 0.0)) {
                // A spring keeps its force, and a row that did not push in the drift is left to the next one.
                row.bounds = [row.impulse; 2];
            } else if row.is_one_sided() {
                row.bias = row.error.max(0.0) / substep;
            }
            row.bounds = if row.is_broken { [0.0; 2] } else { row.bounds };
        }
        let mut tautness = self.converge(solve);
        while self.can_break && self.break_weakest(solve) {
            tautness = self.converge(solve);
        }
        self.account(solve, tautness);
        self.bodies.iter_mut().for_each(|body| body.write(kernel));
    }

    /// Finds the rows at a bounce, this share of the way through the drift. Those of its start would give the impulse a
    /// stale lever, and so take energy from whatever spins.
    pub fn move_to(&mut self, share: f32) {
        let drift = f64::from(share) * self.context.substep;
        if drift != self.progress.drift {
            self.bodies.iter_mut().for_each(|body| body.velocity = body.last);
            self.linearize(drift);
        }
    }

    /// Between the two solves of a substep: makes the bodies' velocities, which hold only what an impulse has done to them,
    /// such as the joints allow.
    pub fn pass_on(&mut self) {
        for row in self.rows.iter_mut() {
            let is_soft = row.softness > 0.0 || matches!(row.bound, Bound::Speed { most } if most.is_finite());
            let is_slack = row.is_broken || is_soft || (row.is_one_sided() && row.drifted == 0.0);
            (row.impulse, row.bias, row.bounds) = (0.0, -row.rate, if is_slack { [0.0; 2] } else { row.bounds });
        }
        self.ldl.into_iter().for_each(|ldl| _ = self.relax(ldl, false));
        self.rows.iter_mut().for_each(|row| row.impulse = row.drifted);
    }

    /// Moves each body in turn, from the scenery outward, to where its joint with the one before allows (Müller, Kim and
    /// Chentanez, "Fast simulation of inextensible hair and fur", 2012).
    fn drag(&mut self) {
        let mut is_placed: Vec<_> = self.bodies.iter().map(|body| body.slot == 0).collect();
        let mut left: Vec<_> = self.edges.iter().collect();
        for _ in 0..left.len() {
            left.retain(|edge| {
                let Some(far) = edge.nodes.iter().position(|&node| !is_placed[node]) else { return false };
                if !edge.nodes.iter().any(|&node| is_placed[node]) {
                    return true;
                }
                let poses = edge.nodes.map(|node| self.bodies[node].pose(self.context.substep));
                edge.renewed.map_or(&edge.joint, |place| &self.renewed[place]).emit(&poses, 0.0, |row| {
                    let error = if row.bound == Bound::AtLeast { row.error.min(0.0) } else { row.error };
                    self.bodies[edge.nodes[far]].velocity.linear -=
                        row.jacobians[far].linear * (error / self.context.substep);
                });
                is_placed[edge.nodes[far]] = true;
                false
            });
            left.reverse();
        }
    }

    fn place(&mut self, drift: f64) {
        self.poses.clear();
        self.poses.extend(self.bodies.iter().map(|body| body.pose(drift)));
    }

    /// Finds the rows at the poses that the bodies reach in a drift of this length.
    fn linearize(&mut self, drift: f64) {
        self.place(drift);
        (self.progress.is_factored, self.progress.drift) = (false, drift);
        let (per_square, elapsed) = (2.0 / self.context.substep.powi(2), self.elapsed(drift));
        emit((self.edges, self.renewed), self.rows, self.poses, elapsed, |edge, row, emitted| {
            let (per_radius, mut longest) = (emitted.radius.recip(), 0.0_f64);
            let (mut diagonal, mut bend) = (0.0, 0.0);
            let mut term = |node: usize, part: &joints::Jacobian| {
                let body = &self.bodies[node];
                let arm = if body.inverse_moment > 0.0 { part.arm.length() } else { 0.0 };
                let (jacobian, response) = (Twist { linear: part.linear, angular: part.angular }, body.response(part));
                diagonal += jacobian.dot(&response, true);
                bend += 2.0 * body.inverse_mass * per_radius + arm * body.inverse_moment;
                if arm > longest {
                    longest = swinging_arm(arm, body.gyration);
                }
                Term { node, jacobian, response }
            };
            row.terms = std::array::from_fn(|end| term(edge.nodes[end], &emitted.jacobians[end]));
            if !edge.others.is_empty() {
                row.others =
                    edge.others.iter().zip(&emitted.jacobians[ENDS..]).map(|(&node, part)| term(node, part)).collect();
            }
            (row.diagonal, row.bend) = (diagonal, bend);
            row.curvature = if per_radius > 0.0 || longest == 0.0 { per_radius } else { longest.recip() };
            (row.error, row.length, row.softness) = (emitted.error, emitted.length, emitted.compliance * per_square);
            (row.bound, row.pace) = (emitted.bound, emitted.pace);
            row.rate = if self.context.is_parting { 0.0 } else { emitted.rate };
        });
    }

    /// Sets each bias so that the residual is the speed at which the drift would miss its aim. Returns the greatest change,
    /// as a share of the row's length in a substep.
    fn aim(&mut self) -> f64 {
        let Context { substep, is_parting, .. } = self.context;
        let most = if is_parting { MOST_PARTED } else { MOST_UNDONE };
        self.place(substep);
        let (elapsed, mut change) = (self.elapsed(substep), 0.0_f64);
        emit((self.edges, self.renewed), self.rows, self.poses, elapsed, |_, row, emitted| {
            let undone = (self.progress.recovery * row.error).clamp(-most * row.length, most * row.length);
            let undone = if row.bound.is_speed() { 0.0 } else { undone };
            let is_whole = row.softness > 0.0 || (row.is_one_sided() && row.error > 0.0);
            let bias =
                (emitted.error - if is_whole { 0.0 } else { row.error - undone }) / substep - row.speed(self.bodies);
            change = change.max((bias - std::mem::replace(&mut row.bias, bias)).abs() * substep / row.length);
        });
        change
    }

    /// Solves the rows. Returns the tautness that they would have had, had they not given way.
    fn converge(&mut self, solve: Solve) -> f64 {
        let (Context { substep, stiffness, is_parting, .. }, is_position) = (self.context, solve == Solve::Position);
        let most = if is_parting { MOST_PARTING } else { MOST_TAUT };
        if is_position {
            self.aim();
        }
        let Some(ldl) = self.ldl else {
            return self
                .sweep(if is_position && !is_parting { 1.0 - f64::from(stiffness.softness) } else { 1.0 }, most);
        };
        let mut tautness = 0.0;
        for round in 1..=ROUNDS {
            let change = self.relax(ldl, is_position && !is_parting);
            tautness = self.rows.iter().map(|row| 2.0 * substep * row.impulse.abs() * row.bend).fold(0.0, f64::max);
            if tautness > most {
                self.rows.iter_mut().for_each(|row| _ = row.set(self.bodies, row.impulse * (most / tautness)));
                break;
            }
            // The curvature changes by about the change in the drift times the angle of the drift.
            if !is_position || is_parting || round == ROUNDS || change * SWING < TOLERANCE || self.aim() < TOLERANCE {
                break;
            }
        }
        tautness
    }

    /// One Gauss-Seidel sweep, in which each row keeps this share of its impulse and bears at most this tautness.
    fn sweep(&mut self, keep: f64, most: f64) -> f64 {
        let mut worst = 0.0_f64;
        for row in self.rows.iter_mut().filter(|row| row.diagonal > 0.0) {
            let residual = row.speed(self.bodies) + row.bias + row.softness * row.impulse;
            let wanted =
                ((row.impulse - residual / (row.diagonal + row.softness)) * keep).max(row.bounds[0]).min(row.bounds[1]);
            let tautness = 2.0 * self.context.substep * wanted.abs() * row.bend;
            row.set(self.bodies, if tautness > most { wanted * (most / tautness) } else { wanted });
            worst = worst.max(tautness);
        }
        worst
    }

    /// A direct solve by the primal-dual active set method (Hintermüller, Ito and Kunisch 2002). Unless it `is_soft`, c only
    /// keeps it regular. Returns the greatest change in a drift, as a share of its row's length.
    fn relax(&mut self, ldl: &Ldl, is_soft: bool) -> f64 {
        let softness = if self.has_loop { LOOP_SOFTNESS } else { TREE_SOFTNESS };
        let leak = if is_soft { softness } else { 0.0 };
        let shift = self.shift;
        let (Self { rows, bodies, progress, context, .. }, mut change, mut is_clamped) = (&mut *self, 0.0_f64, true);
        let residual = |row: &Row, bodies: &[Body]| {
            row.speed(bodies) + row.bias + (row.softness + leak * row.diagonal) * row.impulse
        };
        for pivot in 0..2 * PIVOTS {
            // Once a row is clamped the others push against nothing, and no residual tells anything. So rows then only leave.
            let may_join = pivot == 0 || (!is_clamped && pivot < PIVOTS);
            for row in rows.iter_mut() {
                let [low, high] = row.bounds;
                if row.impulse < low || row.impulse > high {
                    row.set(bodies, row.impulse);
                }
                let is_active = (low < row.impulse && row.impulse < high)
                    || (may_join && low < high && (residual(row, bodies) < 0.0) == (row.impulse == low));
                progress.is_factored &= is_active == std::mem::replace(&mut row.is_active, is_active);
            }
            if !progress.is_factored {
                let term = |number: usize| rows[number >> shift].term(number & ((1 << shift) - 1));
                let product = |a: usize, b: usize| term(a).jacobian.dot(&term(b).response, true);
                let whole = |row: &Row| row.diagonal * (1.0 + softness) + row.softness;
                ldl.factor(&mut progress.factors, product, |k| {
                    if rows[k].is_active { whole(&rows[k]) } else { f64::INFINITY }
                });
                progress.is_factored = true;
            } else if !is_clamped {
                return change;
            }
            ldl.solve(&mut progress.factors, |k| -residual(&rows[k], bodies));
            is_clamped = false;
            for (k, step) in ldl.solution(&progress.factors) {
                let (wanted, row) = (rows[k].impulse + step, &mut rows[k]);
                change = change.max(row.set(bodies, wanted).abs() * row.diagonal * context.substep / row.length);
                is_clamped |= row.impulse != wanted;
            }
        }
        self.sweep(1.0, f64::INFINITY);
        change
    }

    /// Breaks the joint that is most overloaded, if any is: by a force that has lasted for two substeps, or by a jerk.
    fn break_weakest(&mut self, solve: Solve) -> bool {
        let (substep, mut weakest) = (self.context.substep, (None, 1.0));
        for edge in self.edges.iter().filter(|edge| edge.link.breaks_at < f64::INFINITY && !self.context.is_parting) {
            let rows = &mut self.rows[edge.rows.clone()];
            let load = |force: &dyn Fn(&Row) -> f64| edge.joint.tension(rows.iter().map(force)) / edge.link.breaks_at;
            let (now, before) = (load(&|row| 2.0 * row.impulse / substep), load(&|row| row.force));
            let steady =
                if solve == Solve::Velocity { load(&|row| (row.impulse + row.drifted) / substep) } else { 0.0 };
            let taken =
                -rows.iter().filter(|row| !row.bound.is_speed()).map(|row| row.last_work(self.bodies)[0]).sum::<f64>();
            rows[0].jerk = if now > 1.0 { rows[0].jerk + taken } else { 0.0 };
            let overload = (2.0 * rows[0].jerk / (BREAKING_STRAIN * rows[0].length * edge.link.breaks_at))
                .sqrt()
                .max(steady.min(before));
            if overload > weakest.1 && !rows[0].is_broken {
                weakest = (Some(edge.rows.clone()), overload);
            }
        }
        let Some(rows) = weakest.0 else { return false };
        self.rows[rows].iter_mut().for_each(|row| (row.is_broken, row.bounds, row.drifted) = (true, [0.0; 2], 0.0));
        true
    }

    /// Notes the forces, the work and the rates of a solve.
    fn account(&mut self, solve: Solve, tautness: f64) {
        let (Context { substep, substeps, .. }, Findings { demand, swings, work }) =
            (self.context, &mut *self.findings);
        for row in self.rows.iter_mut() {
            let [done, on_driven] = row.last_work(self.bodies);
            (work[0], work[1], row.work) = (work[0] + done, work[1] - on_driven, row.work + done);
            if solve == Solve::Velocity {
                row.force = (row.drifted + row.impulse) / substep;
                continue;
            }
            row.drifted = row.impulse;
            if row.diagonal > 0.0 && (row.impulse != 0.0 || !row.is_one_sided()) {
                let ends = row.terms.each_ref().map(|term| &self.bodies[term.node]);
                let sliding =
                    (ends[0].velocity.linear - ends[1].velocity.linear).length_squared() * row.curvature.powi(2);
                let turning = |end: usize| {
                    f64::from(row.terms[end].jacobian.angular != DVec3::ZERO)
                        * ends[end].velocity.angular.length_squared()
                };
                let swing = if row.bend > 0.0 { sliding.max(turning(0)).max(turning(1)) } else { 0.0 };
                let swing = swing.max(row.pace * row.pace);
                let falling = ends[0].acceleration.length_squared().max(ends[1].acceleration.length_squared()).sqrt()
                    * row.curvature;
                (swings[0], swings[1]) =
                    (swings[0] + row.diagonal.recip(), swings[1] + swing.max(falling) / row.diagonal);
                demand.swing = demand.swing.max(swing);
            }
        }
        self.progress.ringing += 0.5 * tautness / (substep * substep * substeps);
        demand.ringing = demand.ringing.max(self.progress.ringing);
        self.bodies.iter_mut().for_each(|body| body.last = body.velocity);
    }
}
