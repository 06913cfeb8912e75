//! Finds the rows' impulses: projected Gauss–Seidel over blocks, with conjugate-gradient acceleration. The joints'
//! bilateral rows are met all at once in each sweep, by `direct`.
//!
//! The acceleration is the nonsmooth nonlinear conjugate gradient method of Silcowitz-Hansen, Niebe and Erleben (2010).
//! It treats a sweep's change as a gradient. An island that is still slow to converge goes to `newton`.

use super::{Kind, Row, Source, System, Term, Twist};

/// The share of the speed that the largest impulse stands for, against which the residual is also measured.
const LOAD_SHARE: f64 = 1e-3;
/// Residuals below this share of the bodies' speeds are round-off.
const ROUND_OFF: f64 = 4.0 * f64::EPSILON;

/// The rows that one solve may visit, within these numbers of sweeps. What a solve leaves undone, the next starts from.
const VISITS: usize = 30_000;
const FEWEST_SWEEPS: usize = 10;
const MOST_SWEEPS: usize = 300;

/// The sweeps that find which rows push and stick: before Newton's method, and between its turns.
const SWEEPS_BEFORE: usize = 4;
const SWEEPS_BETWEEN: usize = 3;
/// Below this ratio of masses the sweeps mostly do better alone, and get `SWEEPS_ALONE` between Newton's turns.
const MASS_RATIO: f64 = 30.0;
const SWEEPS_ALONE: usize = 30;
/// The most steps that Newton's method takes in one turn.
const NEWTON_STEPS: usize = 6;
/// Redundant friction rows may contradict each other by a trace, which no solve removes. A residual of up to this many
/// times the limit is taken for that, if a turn of Newton's method and the sweeps after it leave this share of it.
const STALLED_RESIDUAL: f64 = 100.0;
const STALLED_SHARE: f64 = 0.5;

/// When a solve is good enough.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The largest residual, as a share of `speed` or of the residual that the solve began with.
    pub tolerance: f64,
    pub speed: f64,
    pub sweeps: usize,
    /// Whether some of that time may go to Newton's method.
    pub newton: bool,
}

impl Goal {
    /// The goal for this many rows, with as many sweeps as can be afforded.
    pub fn for_rows(rows: usize, tolerance: f64, speed: f64) -> Self {
        let sweeps = (VISITS / rows.max(1)).clamp(FEWEST_SWEEPS, MOST_SWEEPS);
        Self { tolerance, speed, sweeps, newton: sweeps > 2 * FEWEST_SWEEPS }
    }
}

/// What solves have taken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub sweeps: u64,
    pub unconverged: u64,
}

/// A solve's account of its time, in sweeps.
struct Time {
    spent: usize,
    /// When Newton's method is next thought of, and what one step of it costs.
    due: usize,
    price: Option<usize>,
    /// The sweeps between its turns.
    patience: usize,
    /// Whether it has found the rows to contradict each other.
    is_hopeless: bool,
}

impl System {
    /// Solves some blocks, starting from the impulses that they have. Returns whether it met the goal.
    ///
    /// Blocks that are connected by bilateral rows are given all together, or not at all.
    pub fn solve(&mut self, blocks: &[usize], goal: Goal) -> bool {
        if self.factor(blocks) {
            blocks.iter().for_each(|&block| self.relax(block));
            self.effort.sweeps += 1;
            return true;
        }
        let (mut limit, mut last_size, mut at_last_turn) = (0.0, 0.0, f64::INFINITY);
        let due = if goal.newton { SWEEPS_BEFORE } else { usize::MAX };
        let mut time = Time { spent: 0, due, patience: SWEEPS_BETWEEN, price: None, is_hopeless: false };
        loop {
            let (residual, size) = self.sweep(blocks);
            self.effort.sweeps += 1;
            if time.spent == 0 {
                if residual <= goal.tolerance * goal.speed {
                    return true;
                }
                limit = self.limit(blocks, goal, residual);
            }
            time.spent += 1;
            if residual <= limit || time.spent >= goal.sweeps {
                self.effort.unconverged += u64::from(residual > limit);
                return residual <= limit;
            }
            if time.spent >= time.due && residual <= STALLED_RESIDUAL * limit && residual > STALLED_SHARE * at_last_turn
            {
                return true;
            }
            if time.spent >= time.due && self.try_newton(blocks, goal, &mut time) {
                (last_size, at_last_turn) = (0.0, residual);
            } else {
                self.accelerate(blocks, if size <= last_size { size / last_size } else { 0.0 });
                last_size = size;
            }
        }
    }

    /// Factors the groups among some blocks. Returns whether one sweep solves the blocks exactly.
    fn factor(&mut self, blocks: &[usize]) -> bool {
        let (mut unknowns, mut is_exact) = (0, true);
        for &block in blocks {
            let rows = &self.rows[self.blocks[block].rows.clone()];
            match self.direct.group(block) {
                Some(group) if group.first_block == block => {
                    group.factor(&self.rows, &self.terms);
                    (unknowns, is_exact) = (unknowns + 1, is_exact && group.is_exact);
                }
                Some(_) => {}
                None => unknowns += rows.len() - usize::from(rows[0].pinned),
            }
        }
        unknowns <= 1 && is_exact
    }

    /// Turns to Newton's method once the sweeps have cost as much as it would. Returns whether it did.
    #[inline(never)]
    fn try_newton(&mut self, blocks: &[usize], goal: Goal, time: &mut Time) -> bool {
        if time.is_hopeless {
            return false;
        }
        let is_damped = matches!(self.rows[self.first_row(blocks[blocks.len() - 1])].source, Source::Dashpot(_));
        if time.price.is_none() && time.spent < SWEEPS_ALONE && !is_damped && self.mass_ratio(blocks) < MASS_RATIO {
            (time.due, time.patience) = (SWEEPS_ALONE, SWEEPS_ALONE);
            return false;
        }
        let price = *time.price.get_or_insert_with(|| self.prepare_newton(blocks));
        let affordable = goal.sweeps.saturating_sub(time.spent + SWEEPS_BETWEEN) / price;
        if time.spent < price || affordable == 0 {
            time.due = if affordable == 0 { usize::MAX } else { price };
            return false;
        }
        let steps = self.newton(blocks, affordable.min(NEWTON_STEPS));
        time.spent += price * steps.unwrap_or(1);
        time.due = time.spent + time.patience.max(price);
        time.is_hopeless = steps.is_none();
        true
    }

    /// Meets one block's conditions, with all other impulses as they are.
    #[inline(always)]
    fn relax(&mut self, index: usize) {
        let (block, terms, twists) = (&self.blocks[index], &self.terms, &mut self.bodies.twists);
        if let Kind::Unilateral { friction } = block.kind {
            let rows = &mut self.rows[block.rows.clone()];
            return match (rows[0].terms.len(), rows.iter().any(|row| row.tilts)) {
                (1, false) => relax_local::<1, false>(rows, friction, terms, twists),
                (2, false) => relax_local::<2, false>(rows, friction, terms, twists),
                (1, true) => relax_local::<1, true>(rows, friction, terms, twists),
                (2, true) => relax_local::<2, true>(rows, friction, terms, twists),
                _ => relax_unilateral(rows, friction, &mut Shared { terms, twists }),
            };
        }
        match self.direct.group(index) {
            _ if block.kind == Kind::Bounded => {
                let row = &mut self.rows[block.rows.start];
                let wanted = row.impulse - row.residual(row.speed(terms, twists)) / row.diagonal();
                row.change = wanted.min(row.most).max(-row.most) - row.impulse;
                row.apply(terms, twists, row.change);
            }
            Some(group) if group.first_block == index => group.relax(&mut self.rows, terms, twists),
            Some(_) => {}
            None => self.rows[block.rows.clone()].iter_mut().for_each(|row| {
                row.change = -row.residual(row.speed(terms, twists)) / row.diagonal();
                row.apply(terms, twists, row.change);
            }),
        }
    }

    /// Relaxes each block in turn. Returns the largest speed that it changed a row by, and the squared size of all its
    /// changes.
    fn sweep(&mut self, blocks: &[usize]) -> (f64, f64) {
        let (mut largest, mut size) = (0.0, 0.0);
        for &block in blocks {
            self.relax(block);
            for row in &self.rows[self.blocks[block].rows.clone()] {
                let speed = row.change * row.diagonal();
                largest = if speed.abs() > largest { speed.abs() } else { largest };
                size += speed * row.change;
            }
        }
        (largest, size)
    }

    /// The residual that meets a goal.
    fn limit(&self, blocks: &[usize], goal: Goal, first_residual: f64) -> f64 {
        let (mut load, mut fastest) = (0.0_f64, 0.0_f64);
        for &block in blocks {
            let rows = &self.rows[self.blocks[block].rows.clone()];
            load = rows.iter().fold(load, |load, row| load.max(row.impulse.abs() * row.inverse_effective_mass));
            let slot = rows[0].terms(&self.terms)[0].slot;
            fastest = fastest.max(self.bodies.twists[slot as usize].linear.abs().max_element());
            for term in rows[0].terms(&self.terms).iter().filter(|_| rows[0].source.is_joint()) {
                fastest = fastest.max(term.jacobian.angular.dot(self.bodies.twists[term.slot as usize].angular).abs());
            }
        }
        goal.tolerance * goal.speed.max(first_residual).max(LOAD_SHARE * load) + ROUND_OFF * (load + fastest)
    }

    /// Goes on along the last direction. A `momentum` of zero starts afresh.
    fn accelerate(&mut self, blocks: &[usize], momentum: f64) {
        for &block in blocks {
            for row in &mut self.rows[self.blocks[block].rows.clone()] {
                let more = if momentum > 0.0 { momentum * row.direction } else { 0.0 };
                if more != 0.0 {
                    row.apply(&self.terms, &mut self.bodies.twists, more);
                }
                row.direction = more + row.change;
            }
        }
    }
}

/// The velocities that a block's rows read and change.
trait Velocities {
    fn residual(&self, row: &Row) -> f64;
    /// Adds a row's `change` to its impulse and to the bodies.
    fn apply_change(&mut self, row: &mut Row);
}

/// Those of the whole system.
struct Shared<'a> {
    terms: &'a [Term],
    twists: &'a mut [Twist],
}

impl Velocities for Shared<'_> {
    fn residual(&self, row: &Row) -> f64 {
        row.residual(row.speed(self.terms, self.twists))
    }

    fn apply_change(&mut self, row: &mut Row) {
        row.apply(self.terms, self.twists, row.change);
    }
}

/// A copy of those of one block's `N` bodies, which stays in registers from the normal row to the friction rows.
struct Local<'a, const N: usize, const TILTS: bool> {
    terms: &'a [Term],
    twists: [Twist; N],
}

impl<const N: usize, const TILTS: bool> Velocities for Local<'_, N, TILTS> {
    #[inline(always)]
    fn residual(&self, row: &Row) -> f64 {
        let terms = &self.terms[row.terms.start as usize..][..N];
        let mut speed = terms[0].jacobian.dot(&self.twists[0], TILTS);
        for (term, twist) in terms.iter().zip(&self.twists).skip(1) {
            speed += term.jacobian.dot(twist, TILTS);
        }
        row.residual(speed + row.rate)
    }

    #[inline(always)]
    fn apply_change(&mut self, row: &mut Row) {
        row.impulse += row.change;
        for (twist, term) in self.twists.iter_mut().zip(&self.terms[row.terms.start as usize..][..N]) {
            twist.add_scaled(&term.response, row.change, TILTS);
        }
    }
}

#[inline(always)]
fn relax_local<const N: usize, const TILTS: bool>(rows: &mut [Row], friction: f64, terms: &[Term], all: &mut [Twist]) {
    let first = &terms[rows[0].terms.start as usize..][..N];
    let mut local = Local::<N, TILTS> { terms, twists: std::array::from_fn(|k| all[first[k].slot as usize]) };
    relax_unilateral(rows, friction, &mut local);
    first.iter().zip(local.twists).for_each(|(term, twist)| all[term.slot as usize] = twist);
}

/// Coulomb's law. Both tangents take the same step before the projection onto the disc, since only then does friction
/// at the disc's rim point straight against the sliding.
#[inline(always)]
fn relax_unilateral(rows: &mut [Row], friction: f64, velocities: &mut impl Velocities) {
    let Some((normal, tangents)) = rows.split_first_mut() else { return };
    let at_least = |value: f64, least: f64| if value > least { value } else { least };
    let wanted = if normal.pinned { 0.0 } else { velocities.residual(normal) * -normal.diagonal().recip() };
    normal.change = at_least(wanted, -normal.impulse);
    if normal.change == 0.0 && normal.impulse == 0.0 && tangents.iter().all(|tangent| tangent.impulse == 0.0) {
        return tangents.iter_mut().for_each(|tangent| tangent.change = 0.0);
    }
    velocities.apply_change(normal);
    let most = friction * at_least(normal.impulse, 0.0);
    match tangents {
        [along] => {
            let wanted = along.impulse - velocities.residual(along) * along.diagonal().recip();
            along.change = -at_least(-at_least(wanted, -most), -most) - along.impulse;
            velocities.apply_change(along);
        }
        [first, second] => {
            let step = at_least(first.diagonal(), second.diagonal()).recip();
            let wanted = [&*first, &*second].map(|row| row.impulse - step * velocities.residual(row));
            let size_squared = wanted[0] * wanted[0] + wanted[1] * wanted[1];
            let share = if size_squared > most * most { most / size_squared.sqrt() } else { 1.0 };
            (first.change, second.change) = (share * wanted[0] - first.impulse, share * wanted[1] - second.impulse);
            velocities.apply_change(first);
            velocities.apply_change(second);
        }
        _ => {}
    }
}
