//! Finds the rows' impulses: projected Gauss–Seidel over blocks, with conjugate-gradient acceleration.
//!
//! The acceleration is the nonsmooth nonlinear conjugate gradient method of Silcowitz-Hansen, Niebe and Erleben (2010).
//! It treats a sweep's change as a gradient. An island that is still slow to converge goes to `newton`.

use super::{Kind, Row, System, Twist};

/// The least share of a rod's own weight that its pivot keeps. Redundant rods would leave none.
const LEAST_PIVOT: f64 = 1e-12;
/// The share of the speed that the largest impulse stands for, against which the residual is also measured.
const LOAD_SHARE: f64 = 1e-3;
/// Residuals below this share of the bodies' speeds are round-off.
const ROUND_OFF: f64 = 4.0 * f64::EPSILON;

/// The rows that one solve may visit, and the fewest and most sweeps that this comes to. What a solve leaves undone,
/// the next starts from.
const VISITS: usize = 30_000;
const SWEEPS: [usize; 2] = [10, 300];

/// The sweeps that come before Newton's method, and after it, to find which rows push and stick.
const SCOUTS: [usize; 2] = [4, 3];

/// Where no body is this many times as heavy as another, the sweeps mostly do better alone, and get this many.
const CONTRAST: f64 = 30.0;
const LATE: usize = 30;

/// The most steps that Newton's method takes between sweeps.
const NEWTON_STEPS: usize = 6;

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
        let sweeps = (VISITS / rows.max(1)).clamp(SWEEPS[0], SWEEPS[1]);
        Self { tolerance, speed, sweeps, newton: sweeps > 2 * SWEEPS[0] }
    }
}

/// By row.
#[derive(Debug, Default)]
pub struct Scratch {
    /// A chain's L·D·Lᵀ factors: L's entry left of the diagonal, and 1/D.
    factors: Vec<[f64; 2]>,
    /// What the last sweep added to the impulse.
    changes: Vec<f64>,
    directions: Vec<f64>,
}

/// A solve's account of its time, in sweeps.
struct Time {
    spent: usize,
    /// When Newton's method is next thought of, and what one step of it costs.
    due: usize,
    price: Option<usize>,
    /// The sweeps between its turns.
    patience: usize,
}

impl System {
    /// Solves some blocks, starting from the impulses that they have. Returns whether it met the goal.
    pub fn solve(&mut self, blocks: &[usize], goal: Goal) -> bool {
        let count = self.rows.len();
        self.sweep.factors.resize(count, [0.0; 2]);
        self.sweep.changes.resize(count, 0.0);
        self.sweep.directions.resize(count, 0.0);
        for block in blocks.iter().map(|&block| &self.blocks[block]).filter(|block| block.kind == Kind::Chain) {
            factor(&self.rows[block.rows.clone()], &mut self.sweep.factors[block.rows.clone()]);
        }
        if let [only] = blocks
            && (self.blocks[*only].kind == Kind::Chain || self.blocks[*only].rows.len() == 1)
        {
            self.relax(*only);
            return true;
        }
        let (mut limit, mut last_size) = (0.0, 0.0);
        let mut time =
            Time { spent: 0, due: if goal.newton { SCOUTS[0] } else { usize::MAX }, patience: SCOUTS[1], price: None };
        loop {
            let (residual, size) = self.sweep_once(blocks);
            if time.spent == 0 {
                limit = self.limit(blocks, goal, residual);
            }
            time.spent += 1;
            if residual <= limit || time.spent >= goal.sweeps {
                return residual <= limit;
            }
            if time.spent >= time.due && self.try_newton(blocks, goal, &mut time) {
                last_size = 0.0;
            } else {
                self.accelerate(blocks, if size <= last_size { size / last_size } else { 0.0 });
                last_size = size;
            }
        }
    }

    /// Turns to Newton's method once the sweeps have cost as much as it would. Returns whether it did.
    #[inline(never)]
    fn try_newton(&mut self, blocks: &[usize], goal: Goal, time: &mut Time) -> bool {
        let is_damped = blocks.last().is_some_and(|&last| self.is_dashpot(last));
        if time.price.is_none() && time.spent < LATE && !is_damped && self.contrast(blocks) < CONTRAST {
            (time.due, time.patience) = (LATE, LATE);
            return false;
        }
        let price = *time.price.get_or_insert_with(|| self.prepare_newton(blocks));
        let affordable = goal.sweeps.saturating_sub(time.spent + SCOUTS[1]) / price;
        if time.spent < price || affordable == 0 {
            time.due = if affordable == 0 { usize::MAX } else { price };
            return false;
        }
        let steps = self.newton(blocks, affordable.min(NEWTON_STEPS));
        time.spent += price * steps.unwrap_or(1);
        time.due = steps.map_or(usize::MAX, |_| time.spent + time.patience.max(price));
        true
    }

    /// Meets one block's conditions, with all other impulses as they are.
    #[inline(always)]
    fn relax(&mut self, block: usize) {
        let block = &self.blocks[block];
        let (rows, changes) = (&mut self.rows[block.rows.clone()], &mut self.sweep.changes[block.rows.clone()]);
        match block.kind {
            Kind::Chain => relax_chain(rows, &self.sweep.factors[block.rows.clone()], changes, &mut self.movers.twists),
            Kind::Push { friction } => relax_contact(rows, friction, changes, &mut self.movers.twists),
        }
    }

    /// Relaxes each block in turn. Returns the largest speed that it changed a row by, and the squared size of all its
    /// changes.
    fn sweep_once(&mut self, blocks: &[usize]) -> (f64, f64) {
        let (mut largest, mut size) = (0.0, 0.0);
        for &block in blocks {
            self.relax(block);
            let rows = self.blocks[block].rows.clone();
            for (row, change) in self.rows[rows.clone()].iter().zip(&self.sweep.changes[rows]) {
                let speed = change * (row.weight + row.softness);
                largest = if speed.abs() > largest { speed.abs() } else { largest };
                size += speed * change;
            }
        }
        (largest, size)
    }

    fn limit(&self, blocks: &[usize], goal: Goal, first_residual: f64) -> f64 {
        let (mut load, mut fastest) = (0.0_f64, 0.0_f64);
        for row in self.rows_of(blocks) {
            load = load.max(row.impulse.abs() * row.weight);
            fastest = fastest.max(self.movers.twists[row.sides[0].slot as usize].linear.abs().max_element());
        }
        goal.tolerance * goal.speed.max(first_residual).max(LOAD_SHARE * load) + ROUND_OFF * (load + fastest)
    }

    /// Goes on along the last direction. A `momentum` of zero starts afresh.
    fn accelerate(&mut self, blocks: &[usize], momentum: f64) {
        for k in blocks.iter().flat_map(|&block| self.blocks[block].rows.clone()) {
            let more = if momentum > 0.0 { momentum * self.sweep.directions[k] } else { 0.0 };
            if more != 0.0 {
                self.rows[k].push(&mut self.movers.twists, more);
            }
            self.sweep.directions[k] = more + self.sweep.changes[k];
        }
    }
}

fn factor(rows: &[Row], factors: &mut [[f64; 2]]) {
    let mut inverse = 0.0;
    for (k, row) in rows.iter().enumerate() {
        let mut coupling = 0.0;
        if k > 0 {
            for side in &row.sides {
                for earlier in rows[k - 1].sides.iter().filter(|earlier| earlier.slot == side.slot) {
                    coupling += side.coupling(earlier);
                }
            }
        }
        let lower = coupling * inverse;
        inverse = (row.weight + row.softness - lower * coupling).max(LEAST_PIVOT * row.weight).recip();
        factors[k] = [lower, inverse];
    }
}

fn relax_chain(rows: &mut [Row], factors: &[[f64; 2]], changes: &mut [f64], twists: &mut [Twist]) {
    let mut carried = 0.0;
    for ((row, [lower, _]), change) in rows.iter().zip(factors).zip(changes.iter_mut()) {
        carried = -row.residual(twists) - lower * carried;
        *change = carried;
    }
    let mut carried = 0.0;
    for ((row, [lower, inverse]), change) in rows.iter_mut().zip(factors).zip(changes.iter_mut()).rev() {
        *change = *change * inverse - carried;
        carried = lower * *change;
        row.push(twists, *change);
    }
}

/// Coulomb's law. Both tangents take the same step before the projection onto the disc, since only then does friction
/// at the disc's rim point straight against the sliding.
#[inline]
fn relax_contact(rows: &mut [Row], friction: f64, changes: &mut [f64], twists: &mut [Twist]) {
    let Some((normal, tangents)) = rows.split_first_mut() else { return };
    changes[0] = if normal.pinned {
        0.0
    } else {
        (-normal.residual(twists) / (normal.weight + normal.softness)).max(-normal.impulse)
    };
    if changes[0] == 0.0 && normal.impulse == 0.0 && tangents.iter().all(|tangent| tangent.impulse == 0.0) {
        return changes.fill(0.0);
    }
    normal.push(twists, changes[0]);
    let most = friction * normal.impulse.max(0.0);
    match tangents {
        [along] => {
            let wanted = along.impulse - along.residual(twists) * (along.weight + along.softness).recip();
            changes[1] = wanted.min(most).max(-most) - along.impulse;
            along.push(twists, changes[1]);
        }
        [across, over] => {
            let step = (across.weight.max(over.weight) + across.softness).recip();
            let wanted = [across.impulse - step * across.residual(twists), over.impulse - step * over.residual(twists)];
            let size_squared = wanted[0] * wanted[0] + wanted[1] * wanted[1];
            let share = if size_squared > most * most { most / size_squared.sqrt() } else { 1.0 };
            changes[1] = share * wanted[0] - across.impulse;
            changes[2] = share * wanted[1] - over.impulse;
            across.push(twists, changes[1]);
            over.push(twists, changes[2]);
        }
        _ => {}
    }
}
