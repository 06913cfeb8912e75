//! One impact, by Poisson's law. The pair is first brought to a common speed, and then given `restitution` times that
//! impulse again.

use super::rows::{Goal, Kind, System};
use crate::joints::STALL;
use crate::solver::scale::CORRECTABLE;
use crate::state::Work;

/// An impact's residual, as a share of its speed.
const TOLERANCE: f64 = 1e-13;
/// In a busy scene, an impact on more rows than this gets the fewest sweeps, and the next step does the rest.
const HEAP: usize = 32;
/// A pair that still closes at this share of its speed, after it should have stopped, is jammed and does not rebound.
const JAMMED: f64 = 0.01;

fn goal(system: &System, blocks: &[usize], busy: bool, speed: f64) -> Goal {
    let rows = system.rows_of(blocks).count();
    if busy && rows > HEAP {
        Goal::for_rows(usize::MAX, CORRECTABLE, speed)
    } else {
        Goal::for_rows(rows, TOLERANCE, speed)
    }
}

/// Counts the impulses of some blocks from zero, and marks them.
fn restart(system: &mut System, blocks: &[usize]) {
    system.for_rows(blocks, |system, k| {
        system.rows[k].impulse = 0.0;
        system.mark(k, None);
    });
}

/// Brings the rows of some blocks to a common speed. Any motor among them has no `max`.
pub fn compress(system: &mut System, blocks: &[usize], busy: bool) {
    restart(system, blocks);
    let is_motor = |system: &System, block: usize| system.blocks[block].kind == Kind::Bounded;
    if blocks.iter().any(|&block| is_motor(system, block)) {
        let speed = system.rows_of(blocks).map(|k| system.rows[k].mark.speed.abs()).fold(0.0, f64::max);
        let terms = system.rows_of(blocks).flat_map(|k| system.terms(k));
        let most = STALL * speed * terms.map(|term| system.bodies.list[term.slot as usize].mass).fold(0.0, f64::max);
        system.for_rows(blocks, |system, k| system.rows[k].most = most);
    }
    system.solve(blocks, goal(system, blocks, busy, 0.0));
}

/// Follows `compress`: the first `pair` of the blocks spring back, and the work of both halves is entered. Returns
/// whether they were jammed instead.
pub fn rebound(system: &mut System, blocks: &[usize], pair: usize, restitution: f64, work: &mut Work) -> bool {
    system.book(blocks, work);
    let normals = || blocks[..pair].iter().map(|&block| system.first_row(block));
    let closed_at = normals().map(|k| -system.rows[k].mark.speed).fold(0.0, f64::max);
    if restitution == 0.0 || normals().any(|k| system.speed(k) < -JAMMED * closed_at) {
        return restitution > 0.0;
    }
    let impulses: Vec<_> = normals().map(|k| (k, restitution * system.rows[k].impulse)).collect();
    restart(system, blocks);
    for &(k, impulse) in &impulses {
        system.apply(k, impulse);
        system.rows[k].pinned = true;
    }
    system.solve(blocks, goal(system, blocks, false, closed_at));
    system.book(blocks, work);
    impulses.iter().for_each(|&(k, _)| system.rows[k].pinned = false);
    false
}
