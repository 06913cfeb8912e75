//! How far each body may move before the layout has to be made again.
//!
//! Thick skins make more pairs to look at in every step, and thin ones make more layouts.

use super::cast::Actor;
use super::pace::sample;

/// The skin of a body at rest, as a share of its size.
const THIN: f64 = 0.2;

/// Skins are made to last about this many steps, at the cost of at most this share of a body's size more.
const STEPS: f64 = 20.0;
const THICK: f64 = 0.9;

/// However fast the bodies are, their skins last this many steps.
const LEAST_STEPS: f64 = 2.5;

/// The first body to leave its skin ends the layout for all. So the few that are faster than this share of the bodies
/// get skins that last as long as those of the rest, up to this many times their size.
const MOST_BODIES: f64 = 0.9;
const THICKEST: f64 = 2.5;

/// A body may soon be struck, so it counts as moving at least at this share of the top speed in its patch.
const CONTAGION: f64 = 0.3;

/// A free body's skin is not made for a size of more than this many units, nor an immovable one's for less than this.
const LARGEST: f64 = 4.0;
const SMALLEST: f64 = 5e-3;

/// The rule for one layout.
#[derive(Clone, Copy, Debug)]
pub struct Skins {
    unit: f64,
    /// How long the skins of most bodies last.
    steps: f64,
}

impl Skins {
    /// `travel` is how far each of `count` bodies goes in a step.
    pub fn new(unit: f64, count: usize, travel: &dyn Fn(usize) -> f64) -> Self {
        let mut travels: Vec<_> = sample(count).map(travel).collect();
        travels.sort_by(f64::total_cmp);
        let brisk = travels.get((MOST_BODIES * travels.len() as f64) as usize).copied().unwrap_or(0.0);
        Self { unit, steps: (THICK * unit / brisk).min(STEPS) }
    }

    /// Of a free body, in a patch whose fastest body goes `fastest` in a step.
    pub fn free(self, actor: &Actor, travel: f64, fastest: f64) -> f64 {
        let size = if actor.size > 0.0 { actor.size.min(LARGEST * self.unit) } else { self.unit };
        let wanted = (STEPS * travel.max(CONTAGION * fastest)).min(THICK * size);
        let lasting = (self.steps * travel).min(THICKEST * size);
        THIN * size + wanted.max(lasting).max(LEAST_STEPS * travel)
    }

    pub fn immovable(self, actor: &Actor, travel: f64) -> f64 {
        THIN * actor.size.clamp(SMALLEST * self.unit, self.unit) + 2.0 * LEAST_STEPS * travel
    }
}
