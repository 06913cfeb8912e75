//! The world at one moment, to be looked at.

use std::sync::{Arc, Mutex, OnceLock};

use glam::DVec3;

use crate::batch::{Batch, reads_any};
use crate::body::Body;
use crate::forces::{Cause, Closure, Drags, Forces, axes, spring};
use crate::model::{Formula, Input, Members, Model, Target};
use crate::state::{Column, Mobility, Moment, Spare, State};

/// What a run's frames share: enough to work the forces out again when someone asks for them.
pub struct Lens {
    pub model: Arc<Model>,
    pub closures: Vec<Closure>,
    /// Where the engine's own columns begin.
    pub spare: Spare,
    /// Made when first needed.
    forces: Mutex<Option<Forces>>,
}

impl Lens {
    pub fn new(model: Arc<Model>, closures: Vec<Closure>, spare: Spare) -> Arc<Self> {
        Arc::new(Self { model, closures, spare, forces: Mutex::default() })
    }

    pub fn force_count(&self) -> usize {
        self.model.forces.len() + self.closures.len()
    }

    pub fn force_name(&self, place: usize) -> &str {
        let typed = self.model.forces.len();
        if place < typed { &self.model.forces[place].name } else { &self.closures[place - typed].name }
    }

    /// No lock is held meanwhile, since a law's threads may pick up another frame's work.
    fn with_forces<T>(&self, state: &State, act: impl FnOnce(&mut Forces, &Moment) -> T) -> T {
        let at = Moment::of(&self.model, state);
        let kept = self.forces.lock().ok().and_then(|mut kept| kept.take());
        let mut forces = kept.unwrap_or_else(|| Forces::new(&self.model, &self.closures, &mut { self.spare }));
        forces.open_accounts(&at);
        let result = act(&mut forces, &at);
        if let Ok(mut kept) = self.forces.lock() {
            *kept = Some(forces);
        }
        result
    }
}

/// The world at one moment. It shares memory with the run that it came from, and never changes.
#[derive(Clone)]
pub struct Frame {
    lens: Arc<Lens>,
    state: State,
    accelerations: OnceLock<Vec<DVec3>>,
    /// Sorted by row.
    forces: OnceLock<Vec<(usize, Cause, DVec3)>>,
}

impl std::fmt::Debug for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Frame").field("time", &self.time()).field("bodies", &self.state.bodies.len()).finish()
    }
}

impl Frame {
    pub(crate) fn new(lens: &Arc<Lens>, state: State) -> Self {
        Self { lens: Arc::clone(lens), state, accelerations: OnceLock::new(), forces: OnceLock::new() }
    }

    /// The simulated time.
    pub fn time(&self) -> f64 {
        self.state.t
    }

    /// Every body, in the scene's order.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = Body<'_>> {
        let at = self.moment();
        (0..self.state.bodies.len()).map(move |row| Body::new(at, row))
    }

    /// The body with this name, such as `ball` or `rope[3]`, or the one that it has merged into.
    pub fn body(&self, name: &str) -> Option<Body<'_>> {
        let named = self.lens.model.find(name)?;
        let row =
            self.state.bearer(named).or_else(|| self.state.bearer(Members { index: named.index.or(Some(0)), ..named }));
        Some(Body::new(self.moment(), row?))
    }

    /// The living members of the group with this name.
    pub fn group(&self, name: &str) -> impl ExactSizeIterator<Item = Body<'_>> + use<'_> {
        let (at, rows) = (self.moment(), self.lens.model.find(name).map(|named| self.state.bodies.rows_of(named)));
        rows.unwrap_or_default().map(move |row| Body::new(at, row))
    }

    /// A param's components: one for a number, two or three for a vector.
    pub fn param(&self, name: &str) -> Option<&[f64]> {
        let model = &self.lens.model;
        Some(&self.state.params[model.params[model.param_index(name)?].slots.clone()])
    }

    /// A hash of the time and of every body's motion. Equal runs give equal digests on every platform.
    pub fn digest(&self) -> u64 {
        self.state.digest()
    }

    fn moment(&self) -> Moment<'_> {
        Moment::of(&self.lens.model, &self.state)
    }

    fn tension(&self, name: [u32; 2]) -> f64 {
        let links = &self.state.links;
        let Ok(place) = links.binary_search_by_key(&name, |link| [link.set, link.index]) else { return 0.0 };
        spring::pull(&self.moment(), &links[place])
            .map_or_else(|| self.state.solver.tension(name), |pull| pull.tension())
    }

    fn contact_force(&self, on: Members, from: Target) -> DVec3 {
        let bodies = &self.state.bodies;
        let all = bodies.rows_of(on).flat_map(|row| self.state.solver.contact_forces(bodies.roster.ids[row]));
        all.filter(|&(party, _)| bodies.is_target(party, from)).map(|(_, force)| force).sum()
    }

    fn read(&self, at: &Moment, input: Input, row: usize) -> f64 {
        let axis = |column| Column::ACCELERATION.iter().position(|&known| known == column);
        match input {
            Input::Own(column) if let Some(axis) = axis(column) => self.accelerations()[row][axis],
            Input::Named { group, index, column } if let Some(axis) = axis(column) => {
                let row = self.state.bearer(Members { group, index: Some(index) });
                row.map_or(f64::NAN, |row| self.accelerations()[row][axis])
            }
            Input::Tension(link) => self.tension(link),
            Input::ContactForce { on, from, axis } => self.contact_force(on, from)[usize::from(axis)],
            _ => at.read(input, row),
        }
    }

    /// Every force but those of the solver, sorted by row.
    fn applied_forces(&self) -> Vec<(usize, Cause, DVec3)> {
        let (at, mut found) = (self.moment(), Vec::new());
        self.lens.with_forces(&self.state, |forces, at| {
            forces.each_part(at, |cause, row, acceleration| {
                found.extend((cause != Cause::Springs).then(|| (row, cause, at.mass()[row] * acceleration)));
            });
        });
        for link in self.state.links.iter() {
            if let Some(pull) = spring::pull(&at, link) {
                found.extend(
                    pull.ends().map(|(row, way)| (row, Cause::Link([link.set, link.index]), pull.tension() * way)),
                );
            }
        }
        found.sort_by_key(|&(row, ..)| row);
        found
    }
}

/// What Impel's own front ends read off a frame.
pub trait Inspect {
    fn model(&self) -> &Arc<Model>;

    /// Its acceleration columns are the stepper's own; see [`Inspect::accelerations`].
    fn state(&self) -> &State;

    /// Works a formula out, for the body in a row if it needs one. False if it names a body that is gone.
    fn evaluate(&self, formula: &Formula, row: Option<usize>, out: &mut [f64]) -> bool;

    /// Each of a formula's outputs, for each row.
    fn evaluate_all(&self, formula: &Formula) -> Vec<Vec<f64>>;

    /// Each body's true acceleration, contacts and links included.
    fn accelerations(&self) -> &[DVec3];

    /// Every force on a body that is not zero.
    fn forces_on(&self, row: usize) -> Vec<(Cause, DVec3)>;

    /// The name of the force that [`Cause::Force`] means.
    fn force_name(&self, place: usize) -> &str;
}

impl Inspect for Frame {
    fn model(&self) -> &Arc<Model> {
        &self.lens.model
    }

    fn state(&self) -> &State {
        &self.state
    }

    fn evaluate(&self, formula: &Formula, row: Option<usize>, out: &mut [f64]) -> bool {
        let is_known = self.state.has_all_named_by(formula) && (row.is_some() || !crate::batch::reads_own(formula));
        if is_known {
            let at = self.moment();
            formula.eval(|input| self.read(&at, input, row.unwrap_or(0)), out);
        }
        is_known
    }

    fn evaluate_all(&self, formula: &Formula) -> Vec<Vec<f64>> {
        let (at, len) = (self.moment(), self.state.bodies.len());
        let mut columns = vec![Vec::with_capacity(len); formula.outputs()];
        let of_solver = |input: &Input| matches!(input, Input::Tension(_) | Input::ContactForce { .. });
        if reads_any(formula, &Column::ACCELERATION) || formula.inputs().iter().any(of_solver) {
            let mut values = vec![0.0; formula.outputs()];
            for row in 0..len {
                formula.eval(|input| self.read(&at, input, row), &mut values);
                columns.iter_mut().zip(&values).for_each(|(column, &value)| column.push(value));
            }
        } else {
            Batch::new(formula.clone()).each(&at, std::slice::from_ref(&(0..len)), |_, outputs| {
                columns.iter_mut().enumerate().for_each(|(k, column)| column.extend_from_slice(outputs.get(k)));
            });
        }
        columns
    }

    fn accelerations(&self) -> &[DVec3] {
        self.accelerations.get_or_init(|| {
            let (bodies, len) = (&self.state.bodies, self.state.bodies.len());
            let mut sum = vec![0.0; 3 * len];
            let mut sum = axes(&mut sum, len);
            self.lens.with_forces(&self.state, |forces, at| forces.accelerate(at, Drags::Included, &mut sum, &mut []));
            let (mass, reactions) = (bodies.column(Column::MASS), self.state.solver.reactions(&self.state));
            let of_body = |row: usize| match bodies.roster.mobility[row] {
                Mobility::Free => {
                    let held = if mass[row] > 0.0 { reactions[row] / mass[row] } else { DVec3::ZERO };
                    DVec3::new(sum[0][row], sum[1][row], sum[2][row]) + held
                }
                Mobility::Fixed => DVec3::ZERO,
                Mobility::Driven => bodies.vector(Column::ACCELERATION, row),
            };
            (0..len).map(of_body).collect()
        })
    }

    fn forces_on(&self, row: usize) -> Vec<(Cause, DVec3)> {
        let (all, id) = (self.forces.get_or_init(|| self.applied_forces()), self.state.bodies.roster.ids[row]);
        let own = all[all.partition_point(|&(of, ..)| of < row)..].iter().take_while(|&&(of, ..)| of == row);
        let contacts = self.state.solver.contact_forces(id).map(|(party, force)| (Cause::Contact(party), force));
        let links = self.state.solver.link_forces(id).map(|(link, force)| (Cause::Link(link), force));
        let all = own.map(|&(_, cause, force)| (cause, force)).chain(links).chain(contacts);
        all.filter(|&(_, force)| force != DVec3::ZERO).collect()
    }

    fn force_name(&self, place: usize) -> &str {
        self.lens.force_name(place)
    }
}
