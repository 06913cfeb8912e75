//! Finds the rows' impulses: projected Gauss–Seidel over blocks, with conjugate-gradient acceleration.
//!
//! The acceleration is the nonsmooth nonlinear conjugate gradient method of Silcowitz-Hansen, Niebe and Erleben (2010).
//! It treats a sweep's change as a gradient, which is what lets a light body carry a heavy one.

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

/// When a solve is good enough.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The largest residual, as a share of `speed` or of the residual that the solve began with.
    pub tolerance: f64,
    pub speed: f64,
    pub sweeps: usize,
}

impl Goal {
    /// The goal for this many rows, with as many sweeps as can be afforded.
    pub fn for_rows(rows: usize, tolerance: f64, speed: f64) -> Self {
        Self { tolerance, speed, sweeps: (VISITS / rows.max(1)).clamp(SWEEPS[0], SWEEPS[1]) }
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
        for sweep in 0..goal.sweeps {
            blocks.iter().for_each(|&block| self.relax(block));
            let (residual, size) = self.measure(blocks);
            if sweep == 0 {
                limit = self.limit(blocks, goal, residual);
            }
            if residual <= limit {
                return true;
            }
            if sweep + 1 < goal.sweeps {
                self.accelerate(blocks, if size <= last_size { size / last_size } else { 0.0 });
            }
            last_size = size;
        }
        false
    }

    /// Meets one block's conditions, with all other impulses as they are.
    #[inline]
    fn relax(&mut self, block: usize) {
        let block = &self.blocks[block];
        let (rows, changes) = (&mut self.rows[block.rows.clone()], &mut self.sweep.changes[block.rows.clone()]);
        match block.kind {
            Kind::Chain => relax_chain(rows, &self.sweep.factors[block.rows.clone()], changes, &mut self.movers.twists),
            Kind::Push { friction } => relax_contact(rows, friction, changes, &mut self.movers.twists),
        }
    }

    /// The largest speed that the last sweep changed a row by, and the squared size of all its changes.
    fn measure(&self, blocks: &[usize]) -> (f64, f64) {
        let (mut largest, mut size) = (0.0_f64, 0.0);
        for k in blocks.iter().flat_map(|&block| self.blocks[block].rows.clone()) {
            let speed = self.sweep.changes[k] * (self.rows[k].weight + self.rows[k].softness);
            largest = largest.max(speed.abs());
            size += speed * self.sweep.changes[k];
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
            let wanted = along.impulse - along.residual(twists) / (along.weight + along.softness);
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
