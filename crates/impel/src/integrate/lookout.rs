//! Spares a bulk of bodies from having each one's forces bounded in every step, which would cost several times the step itself.
//!
//! Now and then each body's path is foreseen for a dozen steps, and its forces are bounded once over all of that. Most bodies
//! can meet nothing narrow on the way. Only the rest, the suspects, are bounded step by step.

use std::ops::Range;
use std::sync::Arc;

use super::reach::Reach;
use crate::forces::{Forces, axes};
use crate::span::Track;
use crate::state::{BodyId, Column, Moment, joined};

/// For how many steps the paths are foreseen, and for how many of those they are trusted.
pub const FORESEEN: f64 = 12.0;
const TRUSTED: f64 = 10.0;
/// A step that has shrunk to this share shows that something unforeseen has happened.
const UPSET: f64 = 0.25;

/// Who may meet something narrow before long.
#[derive(Clone, Debug, Default)]
pub struct Lookout {
    until: f64,
    /// The step that it was made for.
    length: f64,
    /// Whether some force names a body, whose path then matters to others.
    is_shared: bool,
    suspects: Arc<Vec<BodyId>>,
    /// Those born since are suspects too.
    first_unseen: u32,
}

impl Lookout {
    /// Forgets all, since anything may have changed.
    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// Notes that a body has been put on another path, or with none, that any may have been.
    pub fn suspect(&mut self, body: Option<BodyId>) {
        match body {
            Some(body) if self.until > 0.0 && !self.is_shared => Arc::make_mut(&mut self.suspects).push(body),
            _ => self.reset(),
        }
    }

    /// The bodies to bound in a step of this length. `ahead` looks further, and `probe` is working memory.
    pub fn indices(
        &mut self,
        start: &Moment,
        forces: &Forces,
        ahead: &mut Reach,
        length: f64,
        probe: &mut Vec<f64>,
    ) -> Vec<Range<usize>> {
        let bodies = &start.state.bodies;
        if start.t + length > self.until || length < UPSET * self.length {
            let indices = ahead.failing(&mut Coasting { start, probe }, forces, FORESEEN * length);
            let suspects = Arc::new(indices.into_iter().map(|index| bodies.roster.ids[index]).collect());
            let is_shared = forces.active().any(|term| !term.names.is_empty());
            *self = Self {
                length,
                is_shared,
                until: start.t + TRUSTED * length,
                suspects,
                first_unseen: bodies.roster.next_id,
            };
        }
        let ids = self.suspects.iter().copied().chain((self.first_unseen..bodies.roster.next_id).map(BodyId));
        joined(ids.filter_map(|id| bodies.index_of(id)).map(|index| index..index + 1).collect())
    }
}

/// The paths on which the bodies keep their present accelerations.
struct Coasting<'a> {
    start: &'a Moment<'a>,
    probe: &'a mut Vec<f64>,
}

impl Track for Coasting<'_> {
    fn start(&self) -> Moment<'_> {
        *self.start
    }

    fn visit(&mut self, after: f64, look: &mut dyn FnMut(&Moment)) {
        let (start, len) = (self.start, self.start.state.bodies.len());
        if after == 0.0 {
            return look(start);
        }
        self.probe.resize(6 * len, 0.0);
        let (position, velocity) = self.probe.split_at_mut(3 * len);
        let (position, velocity) = (axes(position, len), axes(velocity, len));
        for axis in 0..3 {
            let now =
                start.position[axis].iter().zip(start.velocity[axis]).zip(start.column(Column::ACCELERATION[axis]));
            for ((x, v), ((x0, v0), a)) in position[axis].iter_mut().zip(velocity[axis].iter_mut()).zip(now) {
                (*x, *v) = (x0 + after * (v0 + 0.5 * after * a), v0 + after * a);
            }
        }
        look(&Moment {
            t: start.t + after,
            position: position.map(|axis| &*axis),
            velocity: velocity.map(|axis| &*axis),
            ..*start
        });
    }
}
