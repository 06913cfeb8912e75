//! Tells rest from slow motion.
//!
//! An island is at rest when all that is left of its motion is the error of its own kernel. Speeds count in units of
//! √(a·size), and times in units of √(size/a), for a body's size and the acceleration a that its supports bear. Rounding and
//! unfinished solves ring, but get nowhere. A body that coasts does get somewhere, however slowly.

use glam::{DQuat, DVec3};

use super::Mode;
use crate::forces::BodyRanges;
use crate::model::Model;
use crate::solver::scale::gravity;
use crate::state::{BodyId, Column, State};

/// A body's drift is measured over this many units of time.
const WINDOW: f64 = 2.0;

/// The most that is left of an island's motion when it is at rest.
struct Residual {
    speed: f64,
    /// Of each body, and of their mean place.
    drift: f64,
    common_drift: f64,
}

impl Residual {
    fn of(mode: Mode, bodies: usize) -> Self {
        let bodies = bodies as f64;
        if mode == Mode::Wide {
            // Single precision leaves a lone body a few 10⁻⁸. Soft contacts ring, and a heap of them creeps.
            let drift = (3e-7 * bodies * bodies).min(1e-3);
            return Self { speed: 1e-2, drift, common_drift: drift.min(3e-5) };
        }
        // The exact kernel's tolerance grows with an island's size, over three powers of ten, and a tall stack sways within it.
        let speed = 1e-8 * (bodies / 2.0).powi(4).clamp(1.0, 1e3);
        Self { speed, drift: speed, common_drift: if bodies > 1.0 { 0.1 } else { 1e-3 } * speed }
    }
}

/// A slow body that is being watched.
#[derive(Clone, Copy, Debug)]
pub struct Watch {
    pub body: usize,
    id: BodyId,
    /// When the present window began, and where the body was then.
    since: f64,
    position: DVec3,
    rotation: DQuat,
    /// Its speed and acceleration at the last look, in the scene's units.
    last: [f64; 2],
    /// Its speed at the last look.
    speed: f64,
    /// Over the last whole window: the mean velocity of its centre, and the greatest mean speed of any point of it.
    drift: Option<(DVec3, f64)>,
}

/// Brings the watches up to date: one for each slow body whose forces are steady, in order.
pub fn watch(model: &Model, state: &State, unsteady: &BodyRanges, old: &[Watch]) -> Vec<Watch> {
    let (bodies, modes, gravity) = (&state.bodies, state.solver.modes(), gravity(model, state));
    let look = |body: usize, mode: Mode| {
        let (shape, id) = (bodies.shape(body), bodies.roster.ids[body]);
        let (size, radius) = (state.solver.scale.size(shape), shape.bounding_radius());
        let speed = bodies.vector(Column::VELOCITY, body).length()
            + bodies.vector(Column::SPIN, body).length() * radius.max(size);
        let acceleration = bodies.vector(Column::ACCELERATION, body).length().max(gravity);
        let unit = (acceleration * size).sqrt();
        if speed > Residual::of(mode, usize::MAX).speed * unit || holds(unsteady, body) {
            return None;
        }
        let (position, rotation) =
            (bodies.vector(Column::POSITION, body), bodies.orientation(model.world.dimensions, body));
        let share = |speed: f64| if speed == 0.0 { 0.0 } else { speed / unit };
        let last = [speed, acceleration];
        let fresh = Watch { body, id, since: state.t, position, rotation, last, speed: share(speed), drift: None };
        let Some(old) = find(old, body).filter(|old| old.id == id) else { return Some(fresh) };
        let (time, shift) = (state.t - old.since, position - old.position);
        // With no load there is no unit of time. Drag may still have brought it to a halt within round-off.
        let has_halted =
            shift == DVec3::ZERO && (last == [0.0; 2] || (speed < old.last[0] && acceleration < old.last[1]));
        if !(has_halted || time * unit >= WINDOW * size) || time <= 0.0 {
            return Some(Watch { last, speed: fresh.speed, ..*old });
        }
        let turn = 2.0 * (rotation * old.rotation.conjugate()).xyz().length();
        let drift = shift.map(|axis| share(axis / time));
        Some(Watch { drift: Some((drift, drift.length() + share(turn * radius / time))), ..fresh })
    };
    let mut watches = Vec::new();
    for mode in [Mode::Exact, Mode::Wide] {
        watches.extend(modes.each(mode).filter_map(|body| look(body, mode)));
    }
    watches.sort_by_key(|watch| watch.body);
    watches
}

/// Gives the watches the indices that their bodies have after a birth or a removal.
pub fn renumber(state: &State, watches: &mut Vec<Watch>) {
    watches.retain_mut(|watch| state.bodies.index_of(watch.id).map(|body| watch.body = body).is_some());
}

/// Whether any watched body of a mode could belong to an island that is at rest.
pub fn any_at_rest(state: &State, watches: &[Watch], mode: Mode) -> bool {
    let most = Residual::of(mode, usize::MAX).drift;
    let is_still = |watch: &Watch| watch.drift.is_some_and(|(_, drift)| drift <= most);
    watches.iter().any(|watch| is_still(watch) && state.solver.modes().of(watch.body) == Some(mode))
}

/// Whether an island with these bodies is at rest.
pub fn is_at_rest(watches: &[Watch], mode: Mode, bodies: &[usize]) -> bool {
    let most = Residual::of(mode, bodies.len());
    let drift = |&body: &usize| {
        let (drift, fastest) = find(watches, body).filter(|watch| watch.speed <= most.speed)?.drift?;
        (fastest <= most.drift).then_some(drift)
    };
    bodies
        .iter()
        .map(drift)
        .sum::<Option<DVec3>>()
        .is_some_and(|sum| sum.length() <= most.common_drift * bodies.len() as f64)
}

fn find(watches: &[Watch], body: usize) -> Option<&Watch> {
    watches.binary_search_by_key(&body, |watch| watch.body).ok().map(|place| &watches[place])
}

/// Whether a body is among some sorted ranges.
#[inline]
pub fn holds(indices: &BodyRanges, body: usize) -> bool {
    indices.get(indices.partition_point(|indices| indices.end <= body)).is_some_and(|indices| indices.start <= body)
}
