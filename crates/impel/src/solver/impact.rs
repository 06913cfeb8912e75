//! One impact, by Poisson's law. The pair is first brought to a common speed, and then given `restitution` times that
//! impulse again.

use super::rows::{Goal, System};
use super::scale;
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
        Goal::for_rows(usize::MAX, scale::CORRECTABLE, speed)
    } else {
        Goal::for_rows(rows, TOLERANCE, speed)
    }
}

/// Brings the rows of some blocks to a common speed.
pub fn compress(system: &mut System, blocks: &[usize], busy: bool) {
    system.edit(blocks, |_, row| row.impulse = 0.0);
    system.mark(blocks, None);
    system.solve(blocks, goal(system, blocks, busy, 0.0));
}

/// Follows `compress`: the first `pair` of the blocks spring back, and the work of both halves is entered.
pub fn rebound(system: &mut System, blocks: &[usize], pair: usize, restitution: f64, work: &mut Work) {
    system.book(blocks, work);
    let normals = || blocks[..pair].iter().map(|&block| system.blocks[block].rows.start);
    let closed_at = normals().map(|k| -system.marked_speed(k)).fold(0.0, f64::max);
    if restitution == 0.0 || normals().any(|k| system.rows[k].speed(&system.movers.twists) < -JAMMED * closed_at) {
        return;
    }
    system.mark(blocks, None);
    for (place, &block) in blocks.iter().enumerate() {
        let rows = system.blocks[block].rows.clone();
        let given = restitution * system.rows[rows.start].impulse;
        system.restart(rows.clone());
        if place < pair {
            system.rows[rows.start].push(&mut system.movers.twists, given);
            system.rows[rows.start].pinned = true;
        }
    }
    system.solve(blocks, goal(system, blocks, false, closed_at));
    system.book(blocks, work);
    system.edit(&blocks[..pair], |_, row| row.pinned = false);
}
