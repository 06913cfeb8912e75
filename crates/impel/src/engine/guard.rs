//! Keeps an adaptive step clear of kinks, and of whatever could lie hidden between its nodes.
//!
//! A polynomial cannot follow a force through a switch. So a step that meets one is worked out again, so long that the switch
//! falls between its last node and its end. Every node then lies on one smooth branch, and the step ends at the switch.

use super::sample::AdaptiveTrack;
use crate::events::{Precision, Search, Watches};
use crate::integrate::adaptive::Equations;
use crate::integrate::radau::{Coupling, LAST_NODE, Radau, Stage, System};
use crate::integrate::reach::Reach;

/// The share of a step at which a switch is aimed to fall.
const AIM: f64 = 0.99;
/// After this many tries, a step stops well short of a switch that keeps moving.
const MOST_AIMS: u32 = 6;

/// The equations of motion, and what is checked along each try at a step.
pub struct Guard<'a> {
    pub equations: Equations<'a>,
    pub kinks: &'a mut Watches,
    pub search: &'a mut Search,
    pub reach: &'a mut Reach,
    pub shortest: f64,
    pub found: Found,
}

/// What the tries at one step have met.
#[derive(Clone, Copy, Default)]
pub struct Found {
    /// When the last try meets a switch, from its start.
    pub kink: Option<f64>,
    /// How many tries a switch has cut short.
    pub aims: u32,
    pub was_busy: bool,
    /// The formula whose bounds allowed no step at all.
    pub stalled: Option<usize>,
}

impl System for Guard<'_> {
    #[inline(always)]
    fn accelerate(&mut self, after: f64, position: &[f64], velocity: &[f64], out: &mut [f64]) {
        self.equations.accelerate(after, position, velocity, out);
    }

    fn couplings(&self) -> Option<Vec<Coupling>> {
        self.equations.couplings()
    }

    fn shorten(&mut self, radau: &Radau, stage: &mut Stage, length: f64, is_accurate: bool) -> Option<f64> {
        let (Equations { model, dynamics, layout, from }, found) = (&mut self.equations, &mut self.found);
        let mut track = AdaptiveTrack { model, dynamics, layout, stage, radau, from };
        found.kink = None;
        if self.kinks.is_keen(model, from, Precision::Everything) {
            let kink = self.search.first_turn(self.kinks, Precision::Everything, &mut track, length);
            found.was_busy |= self.search.was_busy();
            match kink {
                // An implicit step samples its very end, so it stops short, and leaves the last stretch to the sweeps.
                Some(kink) if !radau.stiffness.is_explicit() => return Some(AIM * kink),
                Some(kink) if kink <= LAST_NODE * length => {
                    found.aims += 1;
                    return Some(if found.aims > MOST_AIMS { 0.5 * kink } else { kink / AIM });
                }
                _ => found.kink = kink,
            }
        }
        let reach = Some(&mut *self.reach).filter(|reach| is_accurate && !reach.is_empty())?;
        let smooth = found.kink.unwrap_or(length);
        let longest =
            reach.longest(&mut track, std::slice::from_ref(&(0..from.bodies.len())), smooth, self.shortest, 0);
        found.stalled = reach.failed.filter(|_| longest < smooth && longest <= self.shortest);
        found.kink.take_if(|_| longest < smooth);
        (longest < smooth).then_some(longest)
    }
}
