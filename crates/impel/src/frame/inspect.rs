//! What Impel's own front ends read off a frame.

use std::sync::Arc;

use glam::DVec3;

use super::Frame;
use crate::batch::{Batch, reads_any};
use crate::forces::joint_spring::Strain;
use crate::forces::{Cause, Drags, axes, spring};
use crate::joints::{self, Jacobian, Joint, Pose};
use crate::model::{Formula, Input, Members, Model, Target};
use crate::state::{Column, Mobility, Moment, State};
use crate::view::StateView;

/// The methods of a [`Frame`] that are outside the public library.
#[doc(hidden)]
pub trait Inspect {
    fn model(&self) -> &Arc<Model>;

    /// Its columns, colliders, joints and contacts.
    fn view(&self) -> StateView<'_>;

    /// The whole state, for the engine's own tests. Front ends read [`Inspect::view`].
    fn state(&self) -> &State;

    /// Works a formula out, for the body at an index if it needs one. False if it names a body that is gone.
    fn evaluate(&self, formula: &Formula, index: Option<usize>, out: &mut [f64]) -> bool;

    /// Each of a formula's outputs, for each body.
    fn evaluate_all(&self, formula: &Formula) -> Vec<Vec<f64>>;

    /// Each body's true acceleration, contacts and links included.
    fn accelerations(&self) -> &[DVec3];

    /// Every force on a body that is not zero.
    fn forces_on(&self, index: usize) -> Vec<(Cause, DVec3)>;

    /// The name of the force that [`Cause::Force`] means.
    fn force_name(&self, place: usize) -> &str;
}

impl Inspect for Frame {
    fn model(&self) -> &Arc<Model> {
        &self.context.model
    }

    fn view(&self) -> StateView<'_> {
        StateView::new(&self.context.model, &self.state)
    }

    fn state(&self) -> &State {
        &self.state
    }

    fn evaluate(&self, formula: &Formula, index: Option<usize>, out: &mut [f64]) -> bool {
        let is_known = self.state.has_all_named_by(formula) && (index.is_some() || !crate::batch::reads_own(formula));
        if is_known {
            let at = self.moment();
            formula.eval(|input| self.read(&at, input, index.unwrap_or(0)), out);
        }
        is_known
    }

    fn evaluate_all(&self, formula: &Formula) -> Vec<Vec<f64>> {
        let (at, len) = (self.moment(), self.state.bodies.len());
        let mut columns = vec![Vec::with_capacity(len); formula.outputs()];
        if reads_any(formula, &Column::ACCELERATION) || formula.inputs().iter().any(|input| input.is_of_solver()) {
            let mut values = vec![0.0; formula.outputs()];
            for index in 0..len {
                formula.eval(|input| self.read(&at, input, index), &mut values);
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
            self.context
                .with_forces(&self.state, |forces, at| forces.accelerate(at, Drags::Included, &mut sum, &mut []));
            let (mass, reactions) = (bodies.column(Column::MASS), self.state.solver.reactions(&self.state));
            let of_body = |index: usize| match bodies.roster.mobility[index] {
                Mobility::Free => {
                    let held = if mass[index] > 0.0 { reactions[index] / mass[index] } else { DVec3::ZERO };
                    DVec3::new(sum[0][index], sum[1][index], sum[2][index]) + held
                }
                Mobility::Fixed => DVec3::ZERO,
                Mobility::Driven => bodies.vector(Column::ACCELERATION, index),
            };
            (0..len).map(of_body).collect()
        })
    }

    fn forces_on(&self, index: usize) -> Vec<(Cause, DVec3)> {
        let (all, id) = (self.forces.get_or_init(|| self.applied_forces()), self.state.bodies.roster.ids[index]);
        let own = all[all.partition_point(|&(of, ..)| of < index)..].iter().take_while(|&&(of, ..)| of == index);
        let contacts = self.state.solver.contact_forces(id).map(|(collider, force)| (Cause::Contact(collider), force));
        let links = self.state.solver.link_forces(id).map(|(link, force)| (Cause::Link(link), force));
        let all = own.map(|&(_, cause, force)| (cause, force)).chain(links).chain(contacts);
        all.filter(|&(_, force)| force != DVec3::ZERO).collect()
    }

    fn force_name(&self, place: usize) -> &str {
        self.context.force_name(place)
    }
}

impl Frame {
    fn tension(&self, name: [u32; 2]) -> f64 {
        let links = &self.state.links;
        let Ok(place) = links.binary_search_by_key(&name, |link| [link.set, link.index]) else { return 0.0 };
        spring::pull(&self.moment(), &links[place])
            .map_or_else(|| self.state.solver.tension(name), |pull| pull.tension())
    }

    /// The force of a joint on its last body, and the torque about its `at`.
    fn joint_load(&self, name: [u32; 2]) -> [DVec3; 2] {
        let (at, links) = (self.moment(), &self.state.links);
        let Ok(place) = links.binary_search_by_key(&name, |link| [link.set, link.index]) else {
            return [DVec3::ZERO; 2];
        };
        let (link, (two, others)) = (&links[place], links[place].all_ends());
        let last = two.iter().chain(others).position(|&end| end == link.ends[1].body).unwrap_or(1);
        let (arm, mut load) = (Pose::of(&at, link.ends[1].body).rotation * link.ends[1].at, [DVec3::ZERO; 2]);
        let mut add = |part: Jacobian, force: f64| {
            load = [load[0] + part.linear * force, load[1] + (part.angular - arm.cross(part.linear)) * force];
        };
        let mut forces = self.state.solver.row_forces(name).into_iter();
        if let Some(joint) = Joint::of(&at, link, 0.0) {
            let take = |row: joints::Row| add(row.jacobians[last], forces.next().unwrap_or(0.0));
            joints::with_poses(two, others, |end| Pose::of(&at, end), |poses| joint.emit(poses, 0.0, take));
        }
        if let Some(strain) = Strain::of(&at, link) {
            strain
                .ends()
                .last()
                .into_iter()
                .for_each(|(_, part)| add(part, strain.force(&at, false) + strain.force(&at, true)));
        }
        load
    }

    fn contact_force(&self, on: Members, from: Target) -> DVec3 {
        let bodies = &self.state.bodies;
        let all = bodies.indices_of(on).flat_map(|index| self.state.solver.contact_forces(bodies.roster.ids[index]));
        all.filter(|&(collider, _)| bodies.is_target(collider, from)).map(|(_, force)| force).sum()
    }

    fn read(&self, at: &Moment, input: Input, body: usize) -> f64 {
        let axis = |column| Column::ACCELERATION.iter().position(|&known| known == column);
        match input {
            Input::Own(column) if let Some(axis) = axis(column) => self.accelerations()[body][axis],
            Input::Named { group, index, column } if let Some(axis) = axis(column) => {
                let body = self.state.bearer(Members { group, index: Some(index) });
                body.map_or(f64::NAN, |body| self.accelerations()[body][axis])
            }
            Input::Tension(link) => self.tension(link),
            Input::JointLoad { link, part } => self.joint_load(link)[usize::from(part / 3)][usize::from(part % 3)],
            Input::ContactForce { on, from, axis } => self.contact_force(on, from)[usize::from(axis)],
            _ => at.read(input, body),
        }
    }

    /// Every force but those of the solver, sorted by body.
    fn applied_forces(&self) -> Vec<(usize, Cause, DVec3)> {
        let (at, mut found) = (self.moment(), Vec::new());
        self.context.with_forces(&self.state, |forces, at| {
            forces.each_part(at, |cause, index, acceleration| {
                found.extend((cause != Cause::Springs).then(|| (index, cause, at.mass()[index] * acceleration)));
            });
        });
        for link in self.state.links.iter() {
            if let Some(pull) = spring::pull(&at, link) {
                found.extend(
                    pull.ends().map(|(index, way)| (index, Cause::Link([link.set, link.index]), pull.tension() * way)),
                );
            }
        }
        found.sort_by_key(|&(index, ..)| index);
        found
    }
}
