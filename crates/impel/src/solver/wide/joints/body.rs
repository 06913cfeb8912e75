//! A jointed body in double precision and the scene's own units, beside its slot in the kernel.

use glam::{DMat3, DQuat, DVec3};
use impel_wide::{Bodies, Start};

use super::graph::Node;
use crate::joints::{Jacobian, Pose};
use crate::model::Model;
use crate::solver::{Twist, rigid};
use crate::state::{Column, State};

#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// As the solve has it so far, and after the last solve.
    pub velocity: Twist,
    pub last: Twist,
    /// What the joints' impulses add to it, as far as the kernel has been told, and the velocity without those.
    given: Twist,
    others: Twist,
    /// Since the step began.
    shift: Twist,
    start: Pose,
    /// Zero unless it is free.
    pub slot: usize,
    pub inverse_mass: f64,
    /// As the step began, like the kernel's; and its greatest principal value.
    inverse_inertia: DMat3,
    pub inverse_moment: f64,
    /// Its least moment of inertia for each unit of mass.
    pub gyration: f64,
    /// The speed and the spin that a one in its slot stands for.
    units: [f64; 2],
    /// As the step began.
    pub initial: Twist,
    pub acceleration: DVec3,
}

impl Body {
    pub fn new(model: &Model, state: &State, node: Option<&Node>, start: &Start) -> Self {
        let rest = Twist::default();
        let mut own = Self {
            velocity: rest,
            last: rest,
            given: rest,
            others: rest,
            shift: rest,
            start: Pose::WORLD,
            slot: 0,
            inverse_mass: 0.0,
            inverse_inertia: DMat3::ZERO,
            inverse_moment: 0.0,
            gyration: 0.0,
            units: [0.0; 2],
            initial: rest,
            acceleration: DVec3::ZERO,
        };
        let Some(&Node { index, properties }) = node else { return own };
        let (index, bodies, speed, rim) = (index as usize, &state.bodies, start.units.speed(), properties.rim());
        let (position, rotation) =
            (bodies.vector(Column::POSITION, index), bodies.orientation(model.world.dimensions, index));
        let angle = bodies.column(Column::ANGLE)[index];
        (own.start, own.slot, own.inverse_mass) =
            (Pose { position, rotation, angle }, start.slots[index] as usize, properties.inverse_mass);
        own.units = [speed, if rim > 0.0 { speed / rim } else { 0.0 }];
        if own.slot != 0 && rim > 0.0 {
            own.inverse_inertia =
                rigid::inverse_inertia(properties.moments, properties.axes.of(rotation)) * own.inverse_mass;
            own.gyration = properties.moments.min_element();
            own.inverse_moment = own.inverse_mass / own.gyration;
        }
        if !start.is_parting && (own.slot != 0 || properties.is_driven) {
            own.initial = Twist::of(bodies, index);
            (own.last, own.acceleration) = (own.initial, bodies.vector(Column::ACCELERATION, index));
        }
        own
    }

    /// The kernel's twist in the scene's units. A body that nothing can turn keeps the spin that it has.
    #[inline]
    pub fn widen(&self, [linear, angular]: [DVec3; 2], substeps: f64) -> Twist {
        let angular = if self.units[1] > 0.0 { angular * self.units[1] } else { self.initial.angular * substeps };
        Twist { linear: linear * self.units[0], angular }
    }

    /// Reads its velocity, this long after the step began.
    #[inline]
    pub fn read(&mut self, bodies: &Bodies, time: f64) {
        self.velocity = match self.slot {
            0 => Twist { linear: self.initial.linear + self.acceleration * time, ..self.initial },
            slot => self.widen(bodies.velocity(slot), 1.0),
        };
        self.others = self.velocity - self.given;
    }

    /// Reads where it is after so many substeps, and takes the joints' impulses back, since they must turn with it.
    #[inline]
    pub fn follow(&mut self, bodies: &Bodies, substeps: f64, substep: f64) {
        let time = substeps * substep;
        self.shift = match self.slot {
            0 => Twist { linear: self.initial.linear + self.acceleration * (0.5 * time), ..self.initial } * time,
            slot => self.widen(bodies.shift(slot), substeps) * substep,
        };
        (self.velocity, self.others) = Default::default();
    }

    /// Tells the kernel what the joints have added since the last time.
    #[inline]
    pub fn write(&mut self, bodies: &mut Bodies) {
        if self.slot != 0 {
            let given = self.velocity - self.others;
            let change = given - std::mem::replace(&mut self.given, given);
            bodies.push(self.slot, self.narrow(change));
        }
    }

    /// A velocity in the kernel's units.
    #[inline]
    pub fn narrow(&self, Twist { linear, angular }: Twist) -> [DVec3; 2] {
        [
            linear * self.units[0].recip(),
            if self.units[1] > 0.0 { angular * self.units[1].recip() } else { DVec3::ZERO },
        ]
    }

    /// Where it would be after a drift of this length.
    #[inline]
    pub fn pose(&self, drift: f64) -> Pose {
        let Twist { linear, angular } = self.shift + self.velocity * drift;
        let Pose { position, rotation, angle } = self.start;
        let rotation = if angular == DVec3::ZERO { rotation } else { DQuat::from_scaled_axis(angular) * rotation };
        Pose { position: position + linear, rotation, angle: angle + angular.z }
    }

    /// M⁻¹·Jᵀ
    #[inline(always)]
    pub fn response(&self, jacobian: &Jacobian) -> Twist {
        Twist { linear: jacobian.linear * self.inverse_mass, angular: self.inverse_inertia * jacobian.angular }
    }
}
