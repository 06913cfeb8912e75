//! In a large scene a `when` on many bodies does not end the step. Each body is taken back to its own moment instead, the
//! rule acts on it there, and it carries on. The others hear of that at the next step.

use glam::DVec3;

use super::Engine;
use crate::error::RunError;
use crate::integrate::hermite::Chord;
use crate::solver::Kink;
use crate::state::{BodyId, Column, Moment, State};

/// Enough to narrow a step down to the rounding of the clock.
const BISECTIONS: u32 = 52;

/// A body that has been taken back.
struct Rewound {
    id: BodyId,
    /// How long before the step's end its condition turned.
    lag: f64,
    /// Its position and velocity then, and at the step's end.
    then: [DVec3; 2],
    end: [DVec3; 2],
}

fn motion(state: &State, row: usize) -> [DVec3; 2] {
    [Column::POSITION, Column::VELOCITY].map(|columns| state.bodies.vector(columns, row))
}

fn set_motion(state: &mut State, row: usize, [position, velocity]: [DVec3; 2]) {
    state.bodies.set_vector(Column::POSITION, row, position);
    state.bodies.set_vector(Column::VELOCITY, row, velocity);
}

impl Engine {
    /// Fires those rules for the step from `from` to the run's state.
    pub(super) fn fire_late(&mut self, from: &State, kinks: &[Kink], length: f64) -> Result<(), RunError> {
        let mut end = None;
        for rule in self.parts.watches.lax_rules() {
            let risen = self.parts.watches.update_rule(rule, &self.lens.model, &mut self.run.state);
            if risen.is_empty() {
                continue;
            }
            let chord = Chord { from, to: end.get_or_insert_with(|| self.run.state.clone()), kinks, length };
            let (acts, stops) = (self.lens.model.rules[rule].acts(), self.lens.model.rules[rule].stop);
            let before = acts.then(|| self.energy()).flatten();
            let mut bodies: Vec<_> = risen.into_iter().map(|row| self.rewind(rule, row, &chord)).collect();
            bodies.sort_by(|a, b| b.lag.total_cmp(&a.lag));

            let (model, state) = (&*self.lens.model, &mut self.run.state);
            let firers: Vec<_> = bodies.iter().map(|body| (Some(body.id), state.t - body.lag)).collect();
            let fired = self.parts.rules.fire(model, state, &mut self.run.agenda, rule, &firers)?;
            self.run.stopped |= fired && stops;
            for Rewound { id, lag, then, end } in bodies {
                let Some(row) = state.bodies.row(id) else { continue };
                self.run.lookout.suspect(Some(id));
                let [position, velocity] = motion(state, row);
                let (moved, gained) = (position - then[0], velocity - then[1]);
                set_motion(state, row, [end[0] + moved + lag * gained, end[1] + gained]);
            }
            if fired && acts {
                self.enter(before, |work| &mut work.rules);
            }
        }
        Ok(())
    }

    /// Takes a body back to where a rule's condition began to hold, unless an earlier rule has moved it off its path.
    fn rewind(&mut self, rule: usize, row: usize, chord: &Chord) -> Rewound {
        let (model, state) = (&*self.lens.model, &mut self.run.state);
        let (id, end) = (state.bodies.roster.ids[row], motion(state, row));
        let mut body = Rewound { id, lag: 0.0, then: end, end };
        let Some(origin) = chord.to.bodies.row(id).filter(|&origin| motion(chord.to, origin) == end) else {
            return body;
        };
        let mut too_far = chord.length;
        for _ in 0..BISECTIONS {
            let lag = 0.5 * (body.lag + too_far);
            let then = chord.motion(origin, chord.length - lag);
            set_motion(state, row, then);
            if self.parts.watches.holds(rule, &Moment { t: state.t - lag, ..Moment::of(model, state) }, row) {
                (body.lag, body.then) = (lag, then);
            } else {
                too_far = lag;
            }
        }
        set_motion(state, row, body.then);
        body
    }
}
