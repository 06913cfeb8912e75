//! Solves the rows that carry a load all at once, where sweeps would take long: under a heavy body, or at the four
//! corners of a face.
//!
//! This is subspace minimization (Morales, Nocedal and Smelyanskiy 2008). The sweeps say which rows push or stick.
//! With G = J·M^−½ for those, r their residuals and R a trace of softness, which gives redundant rows an answer:
//!
//! (1 + Gᵀ·R⁻¹·G)·u = Gᵀ·R⁻¹·r    Δλ = R⁻¹·(G·u − r)
//!
//! The impulses go as far along Δλ as they may. A row that stops them is left to the sweeps, and the rest go on.

use std::ops::Range;

use glam::DVec3;

use super::envelope::Envelope;
use super::{Kind, System};
use crate::solver::rigid;

/// R, as a share of a row's inverse effective mass, among equal masses.
const SOFTNESS: f64 = 1e-5;
/// The least share that round-off leaves any meaning to.
const LEAST_SOFTNESS: f64 = 1e-14;

/// Friction this near to its limit, as a share of it, is taken to slide.
const SLIDING: f64 = 1e-6;

/// The rows contradict each other if a whole step leaves more than this share of their largest residual.
const CONTRADICTION: f64 = 0.5;

/// The multiplications that take as long as a sweep's visit to one row, and the sweeps that filling the matrix takes.
const VISIT: usize = 60;
const FILLING: usize = 3;

const UNUSED: usize = usize::MAX;

/// One row's part.
#[derive(Debug)]
struct Line {
    row: usize,
    /// Its part of G.
    entries: Range<usize>,
    /// 1/R
    stiffness: f64,
    /// Whether it is solved for.
    is_active: bool,
    residual: f64,
    change: f64,
}

/// Working memory.
#[derive(Debug, Default)]
pub struct Newton {
    /// By slot: the places in u of the body's velocity and spin.
    places: Vec<[usize; 6]>,
    entries: Vec<(usize, f64)>,
    /// In the order of the blocks' rows.
    lines: Vec<Line>,
    matrix: Envelope,
    u: Vec<f64>,
}

impl System {
    /// The mass of the heaviest body that some blocks move, over that of the lightest.
    pub(super) fn mass_ratio(&self, blocks: &[usize]) -> f64 {
        let moved = blocks.iter().flat_map(|&block| self.terms(self.first_row(block))).filter(|term| term.moves);
        let inverses = moved.map(|term| self.bodies.list[term.slot as usize].inverse_mass);
        let (least, most) = inverses.fold((f64::INFINITY, 0.0), |(least, most), it| (it.min(least), it.max(most)));
        most / least
    }

    /// Lays G out for some blocks. Returns the price of one step, in sweeps.
    pub(super) fn prepare_newton(&mut self, blocks: &[usize]) -> usize {
        let softness = (SOFTNESS / self.mass_ratio(blocks)).max(LEAST_SOFTNESS);
        let Newton { places, entries, lines, matrix, u } = &mut self.newton;
        let rows = || blocks.iter().flat_map(|&block| self.blocks[block].rows.clone());
        let moved = |k: usize| self.rows[k].terms(&self.terms).iter().filter(|term| term.moves);
        let mut count = 0;
        places.resize(self.bodies.list.len(), [UNUSED; 6]);
        rows().flat_map(moved).for_each(|term| places[term.slot as usize] = [UNUSED; 6]);
        entries.clear();
        lines.clear();
        for k in rows() {
            let start = entries.len();
            for term in moved(k) {
                let (body, mut angular) = (&self.bodies.list[term.slot as usize], DVec3::ZERO);
                if term.response.angular != DVec3::ZERO {
                    let (world, is_round) = (term.jacobian.angular, rigid::is_round(body.moments));
                    let own = if is_round { world } else { body.principal_rotation().conjugate() * world };
                    angular = own / (body.moments * body.mass).map(f64::sqrt);
                }
                let values = [term.jacobian.linear * body.inverse_mass.sqrt(), angular].map(|part| part.to_array());
                for (place, &value) in places[term.slot as usize].iter_mut().zip(values.as_flattened()) {
                    if value != 0.0 {
                        if *place == UNUSED {
                            (*place, count) = (count, count + 1);
                        }
                        entries.push((*place, value));
                    }
                }
            }
            entries[start..].sort_unstable_by_key(|&(place, _)| place);
            let stiffness = (self.rows[k].softness + softness * self.rows[k].inverse_effective_mass).recip();
            let entries = start..entries.len();
            lines.push(Line { row: k, entries, stiffness, is_active: false, residual: 0.0, change: 0.0 });
        }
        u.resize(count, 0.0);
        FILLING + matrix.shape(count, lines.iter().map(|line| &entries[line.entries.clone()])) / (VISIT * lines.len())
    }

    /// Takes up to `most` steps on prepared blocks. Returns how many, or none if the rows contradict each other.
    pub(super) fn newton(&mut self, blocks: &[usize], most: usize) -> Option<usize> {
        self.choose_rows(blocks);
        for step in 1..=most {
            let is_consistent = self.find_changes();
            let (share, stop) = self.first_stop(blocks);
            if stop.is_empty() && !is_consistent {
                return None;
            }
            for line in self.newton.lines.iter().filter(|line| line.is_active) {
                self.rows[line.row].apply(&self.terms, &mut self.bodies.twists, share * line.change);
            }
            if stop.is_empty() {
                return Some(step);
            }
            self.newton.lines[stop].iter_mut().for_each(|line| line.is_active = false);
        }
        Some(most)
    }

    /// Holds the bilateral rows, the rows that push, and the friction that sticks.
    fn choose_rows(&mut self, blocks: &[usize]) {
        let mut lines = self.newton.lines.iter_mut();
        for block in blocks.iter().map(|&block| &self.blocks[block]) {
            let rows = &self.rows[block.rows.clone()];
            let (first, rest) = match block.kind {
                Kind::Bilateral => (true, true),
                Kind::Bounded => (rows[0].impulse.abs() < (1.0 - SLIDING) * rows[0].most, false),
                Kind::Unilateral { friction } => {
                    let squared: f64 = rows[1..].iter().map(|row| row.impulse * row.impulse).sum();
                    let sticks = squared.sqrt() < (1.0 - SLIDING) * friction * rows[0].impulse;
                    (rows[0].impulse > 0.0 && !rows[0].pinned, sticks)
                }
            };
            (0..rows.len()).zip(&mut lines).for_each(|(k, line)| line.is_active = if k == 0 { first } else { rest });
        }
    }

    /// Works out Δλ. Returns whether the whole of it would meet the rows.
    fn find_changes(&mut self) -> bool {
        let Newton { entries, lines, matrix, u, .. } = &mut self.newton;
        matrix.reset();
        u.fill(0.0);
        for line in lines.iter_mut() {
            line.change = 0.0;
            if line.is_active {
                let g = &entries[line.entries.clone()];
                let row = &self.rows[line.row];
                line.residual = row.residual(row.speed(&self.terms, &self.bodies.twists));
                matrix.add(g, line.stiffness);
                g.iter().for_each(|&(place, value)| u[place] += value * line.stiffness * line.residual);
            }
        }
        matrix.solve(u);
        let (mut before, mut after, mut sum) = (0.0_f64, 0.0_f64, 0.0);
        for line in lines.iter_mut().filter(|line| line.is_active) {
            let speed: f64 = entries[line.entries.clone()].iter().map(|&(place, value)| value * u[place]).sum();
            line.change = line.stiffness * (speed - line.residual);
            before = before.max(line.residual.abs());
            after = after.max((line.residual - speed + self.rows[line.row].softness * line.change).abs());
            sum += line.change;
        }
        sum.is_finite() && after <= CONTRADICTION * before
    }

    /// The share of Δλ at which the first row would pull or slip, and the lines that must then be let go.
    fn first_stop(&self, blocks: &[usize]) -> (f64, Range<usize>) {
        let (mut first, mut end) = ((1.0, 0..0), 0);
        for block in blocks.iter().map(|&block| &self.blocks[block]) {
            let (rows, start) = (&self.rows[block.rows.clone()], end);
            end += rows.len();
            let lines = &self.newton.lines[start..end];
            if block.kind == Kind::Bounded && lines[0].change != 0.0 {
                let share = ((rows[0].most.copysign(lines[0].change) - rows[0].impulse) / lines[0].change).max(0.0);
                first = if share < first.0 { (share, start..end) } else { first };
            }
            let Kind::Unilateral { friction } = block.kind else { continue };
            let (normal, change) = (rows[0].impulse, lines[0].change);
            if change < 0.0 && normal < -change * first.0 {
                first = (normal.max(0.0) / -change, start..end);
            }
            if lines.get(1).is_some_and(|line| line.is_active) {
                // |λₜ + s·Δλₜ|² − μ²·(λₙ + s·Δλₙ)² = a·s² + 2b·s + c
                let terms = |value: f64, change: f64| DVec3::new(change * change, value * change, value * value);
                let tangents: DVec3 =
                    rows.iter().zip(lines).skip(1).map(|(row, line)| terms(row.impulse, line.change)).sum();
                let DVec3 { x: a, y: b, z: c } = tangents - terms(friction * normal, friction * change);
                let divisor = b + (b * b - a * c).sqrt();
                if divisor > 0.0 && -c < divisor * first.0 {
                    first = ((-c / divisor).max(0.0), start + 1..end);
                }
            }
        }
        first
    }
}
