//! How stiff the contacts must be for towers to stand.
//!
//! Soft contacts make a stack a column that bends, and such a column buckles under its own weight once q·L³/EI passes 7.84
//! (Greenhill 1881). EI goes as 1/h² for a substep h, so the substep must shrink as the height to the power 3/2.

use crate::layout::Layout;
use crate::scene::{Bounds, NOBODY, Other, Outline};

/// The bodies in the tallest tower that the usual step bears with room to spare. It buckles at about 17 cubes.
const STANDS: f64 = 10.0;

/// The step is cut by no more than this, which is enough for a hundred.
const MOST_CUT: f64 = 32.0;

/// A tower is part of a heap if, within so many radii of its middle, other bodies outnumber its own by more than this.
const AROUND: f64 = 4.5;
const CROWDED: f64 = 1.5;

/// The factor by which the tallest tower cuts the step.
pub fn cut(layout: &Layout, pairs: impl Iterator<Item = (u32, Other)>) -> f64 {
    let height = tallest(layout, pairs) as f64 / STANDS;
    (height * height.sqrt()).clamp(1.0, MOST_CUT)
}

/// The most bodies in a run of which each touches no more than two things. A wider pile braces itself.
fn tallest(layout: &Layout, pairs: impl Iterator<Item = (u32, Other)>) -> usize {
    let roster = &layout.roster;
    let (mut neighbours, mut counts) = (vec![[NOBODY; 2]; roster.ids.len()], vec![0_u8; roster.ids.len()]);
    let is_flat = |body: u32| roster.of(body).outline != Outline::Round && roster.of(body).is_free();
    for (body, other) in pairs {
        let other = other.body().unwrap_or(NOBODY);
        for (own, other) in [(body, other), (other, body)].into_iter().filter(|&(own, _)| own != NOBODY) {
            let count = &mut counts[own as usize];
            neighbours[own as usize][usize::from(*count & 1)] = other;
            *count = count.saturating_add(1);
        }
    }
    let mut take = |body: u32| {
        let count = counts.get_mut(body as usize).filter(|count| (1..=2).contains(*count) && is_flat(body));
        count.map(std::mem::take).is_some()
    };
    let (mut tallest, mut pending, mut run) = (STANDS as usize, Vec::new(), Vec::new());
    for &first in roster.members.iter() {
        run.clear();
        pending.push(first);
        while let Some(body) = pending.pop() {
            if take(body) {
                run.push(body);
                pending.extend(neighbours[body as usize]);
            }
        }
        if run.len() > tallest && stands_alone(layout, &mut run) {
            tallest = run.len();
        }
    }
    tallest
}

fn stands_alone(layout: &Layout, tower: &mut [u32]) -> bool {
    let middle = tower[tower.len() / 2];
    tower.sort_unstable();
    let (mut own, mut others) = (0.0, 0.0);
    layout.each_within(&Bounds::around(layout.origin(middle), AROUND * layout.roster.of(middle).radius), |body| {
        *if tower.binary_search(&body).is_ok() { &mut own } else { &mut others } += 1.0;
    });
    others <= CROWDED * own
}
