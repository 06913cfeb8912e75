//! The solver bodies: how each body moves through a step, by slot.
//!
//! Lengths count in the layout's unit and times in substeps, which keeps every scene within the range of f32. A substep
//! is RATTLE (Andersen 1983): half a kick, a position solve, a drift, half a kick and a velocity solve. Each solve is
//! warm-started with what the last one added to each body, which takes no pass over the contacts.

use glam::{DMat3, DVec3, Mat3, Vec3};

use crate::lanes::{Quad, Twist, quad, xyz};
use crate::layout::{Member, extent};
use crate::scene::{Motion, Outline, Properties, vector};

/// The units of one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Units {
    /// The bodies' typical size.
    pub length: f64,
    /// The substep.
    pub time: f64,
    /// How many of those the step takes.
    pub substeps: usize,
}

impl Units {
    /// The unit of speed.
    pub fn speed(&self) -> f64 {
        self.length / self.time
    }
}

/// The arrays of [`SolverBodies`].
#[derive(Debug, Default)]
pub struct Arrays([Vec<Quad>; 9]);

/// The bodies of a subtree. Each array has one quad a slot in 2D, and two in 3D.
pub struct SolverBodies<'a> {
    /// What a solve works on.
    pub velocity: &'a mut [Quad],
    /// The velocity without this solve's impulses.
    pub free: &'a mut [Quad],
    /// What the forces add in half a substep.
    pub kick: &'a mut [Quad],
    /// The displacement since the step began.
    pub shift: &'a mut [Quad],
    /// What the solves have added to the velocity and to the displacement since then.
    pub added_velocity: &'a mut [Quad],
    /// See `added_velocity`.
    pub added_shift: &'a mut [Quad],
    /// From the layout's origin to where the step began.
    pub place: &'a mut [Quad],
    /// A rectangle's cosine, sine and half sides.
    pub frame: &'a mut [Quad],
    /// m·rim²·I⁻¹ in world axes: its diagonal, and 1/rim; then in 3D its xy, xz and yz.
    pub inertia: &'a mut [Quad],
    quads_each: usize,
}

impl Arrays {
    pub fn bodies(&mut self, dimensions: usize, slots: usize) -> SolverBodies<'_> {
        self.0.iter_mut().for_each(|array| array.resize(slots * (dimensions - 1), Quad::default()));
        SolverBodies::of(self.0.each_mut().map(Vec::as_mut_slice), dimensions - 1)
    }
}

/// How far a body may move in a step, either way along each axis, before it may have met something that the layout
/// does not list.
pub type Room = [Vec3; 2];

/// A body's state as a step begins.
struct Loaded {
    place: Vec3,
    velocity: Twist,
    kick: Vec3,
    axes: Option<DMat3>,
    room: Room,
}

impl Loaded {
    #[inline(always)]
    fn new<const D: usize>(member: &Member, body: &Properties, motion: &Motion, units: Units) -> Self {
        let (index, per_length) = (member.index, units.length.recip());
        let per_speed = if body.is_free() || body.is_driven { units.time * per_length } else { 0.0 };
        let place = ((vector::<D>(motion.position, index) - member.origin) * per_length).as_vec3();
        let spin = motion.spin_of::<D>(index);
        let velocity = Twist {
            linear: (vector::<D>(motion.velocity, index) * per_speed).as_vec3(),
            angular: (spin * (body.rim() * per_speed)).as_vec3(),
        };
        let kick = (vector::<D>(motion.acceleration, index) * (0.5 * units.time * per_speed)).as_vec3();
        let axes = (body.outline != Outline::Round).then(|| motion.axes_of::<D>(index));
        let angle = spin.abs().element_sum() * units.time * units.substeps as f64;
        let half = axes.map_or(DVec3::splat(body.radius), |axes| extent(body, &axes, angle));
        let half = (half * per_length).as_vec3();
        let mut room = [member.reach[0] + half - place, member.reach[1] - half - place];
        if D == 2 {
            (room[0].z, room[1].z) = (0.0, 0.0);
        }
        Self { place, velocity, kick, axes, room }
    }

    /// Whether free flight keeps it in its fat box throughout the step.
    #[inline(always)]
    fn fits(&self, substeps: f32) -> bool {
        let travel = (self.velocity.linear + self.kick * substeps) * substeps;
        (travel.min(Vec3::ZERO).cmpge(self.room[0]) & travel.max(Vec3::ZERO).cmple(self.room[1])).all()
    }
}

/// Whether a driven body stays in its fat box throughout the step.
pub fn fits<const D: usize>(member: &Member, body: &Properties, motion: &Motion, units: Units) -> bool {
    Loaded::new::<D>(member, body, motion, units).fits(units.substeps as f32)
}

impl<'a> SolverBodies<'a> {
    fn of(arrays: [&'a mut [Quad]; 9], quads_each: usize) -> Self {
        let [velocity, free, kick, shift, added_velocity, added_shift, place, frame, inertia] = arrays;
        Self { velocity, free, kick, shift, added_velocity, added_shift, place, frame, inertia, quads_each }
    }

    pub(crate) fn split_at(&mut self, slot: usize) -> [SolverBodies<'_>; 2] {
        let Self { velocity, free, kick, shift, added_velocity, added_shift, place, frame, inertia, quads_each } = self;
        let mut high =
            [velocity, free, kick, shift, added_velocity, added_shift, place, frame, inertia].map(|array| &mut **array);
        let low = high.each_mut().map(|array| array.split_off_mut(..slot * *quads_each).unwrap_or_default());
        [low, high].map(|arrays| SolverBodies::of(arrays, *quads_each))
    }

    /// Loads a leaf's bodies, with their first half kick, or at rest if `is_still`. Returns whether all the free ones
    /// stay in their fat boxes, and lists how far each may go all the same.
    pub(crate) fn load<const D: usize>(
        &mut self,
        (members, properties): (&[Member], &[Properties]),
        (motion, units): (&Motion, Units),
        is_still: bool,
        rooms: &mut Vec<Room>,
    ) -> bool {
        for array in [&mut self.free, &mut self.kick, &mut self.place, &mut self.inertia] {
            array[..D - 1].fill(Quad::default());
        }
        for array in [&mut self.shift, &mut self.added_velocity, &mut self.added_shift] {
            array.fill(Quad::default());
        }
        rooms.clear();
        let mut all_fit = true;
        for (member, slot) in members.iter().zip(1..) {
            let body = &properties[member.kind as usize];
            let mut loaded = Loaded::new::<D>(member, body, motion, units);
            if is_still {
                (loaded.velocity, loaded.kick) = Default::default();
            }
            if body.is_free() {
                all_fit &= loaded.fits(units.substeps as f32);
                // Up to this far out, its centre cannot have passed through anything.
                let grace = (0.8 * body.size.min(body.radius) / units.length) as f32;
                rooms.push([loaded.room[0] - grace, loaded.room[1] + grace]);
            }
            let Loaded { place, velocity, kick, axes, .. } = loaded;
            Twist { linear: velocity.linear + kick, ..velocity }.put::<D>(self.free, slot);
            Twist { linear: kick, angular: Vec3::ZERO }.put::<D>(self.kick, slot);
            self.place[(D - 1) * slot] = quad(place, 0.0);
            self.load_inertia::<D>(slot, body, axes, units.length);
        }
        self.velocity.copy_from_slice(self.free);
        all_fit
    }

    #[inline(always)]
    fn load_inertia<const D: usize>(&mut self, slot: usize, body: &Properties, axes: Option<DMat3>, unit: f64) {
        let (rim, moments) = (body.rim(), body.moments);
        let per_rim = if rim > 0.0 { (unit / rim) as f32 } else { 0.0 };
        let turn = if moments.x > 0.0 { (rim * rim / moments.x) as f32 } else { 0.0 };
        self.inertia[(D - 1) * slot] = [turn, turn, turn, per_rim];
        if D == 3 {
            self.inertia[2 * slot + 1] = Quad::default();
        }
        let Some(axes) = axes else { return };
        if D == 2 {
            let half = (body.half * unit.recip()).as_vec3();
            self.frame[slot] = [axes.x_axis.x as f32, axes.x_axis.y as f32, half.x, half.y];
        } else if moments.max_element() > moments.min_element() {
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } =
                (axes * DMat3::from_diagonal(rim * rim / moments) * axes.transpose()).as_mat3();
            (self.inertia[2 * slot], self.inertia[2 * slot + 1]) = ([x.x, y.y, z.z, per_rim], [x.y, x.z, y.z, 0.0]);
        }
    }

    /// The change in the speed of a body's rim that an impulse of one for each unit of its mass gives, at this lever
    /// over its rim.
    #[inline(always)]
    pub fn turned<const D: usize>(&self, slot: usize, lever: Vec3) -> Vec3 {
        let diagonal = xyz(&self.inertia[(D - 1) * slot]) * lever;
        if D == 2 {
            return diagonal;
        }
        let [xy, xz, yz, _] = self.inertia[2 * slot + 1];
        diagonal + Vec3::new(xy * lever.y + xz * lever.z, xy * lever.x + yz * lever.z, xz * lever.x + yz * lever.y)
    }

    /// Ends a solve: drifts if asked to, gives half a kick, and warm-starts the next solve.
    #[inline(always)]
    pub(crate) fn advance(&mut self, drifts: bool) {
        let len = 4 * self.velocity.len();
        let (velocity, free) = (&mut self.velocity.as_flattened_mut()[..len], &mut self.free.as_flattened_mut()[..len]);
        let (kick, added) = (&self.kick.as_flattened()[..len], &mut self.added_velocity.as_flattened_mut()[..len]);
        if drifts {
            self.shift.as_flattened_mut().iter_mut().zip(&*velocity).for_each(|(shift, velocity)| *shift += velocity);
        }
        for k in 0..len {
            let (solved, kicked) = (velocity[k] - free[k], velocity[k] + kick[k]);
            (added[k], free[k], velocity[k]) = (added[k] + solved, kicked, kicked + solved);
        }
        if drifts {
            self.added_shift.as_flattened_mut().iter_mut().zip(&*added).for_each(|(shift, added)| *shift += added);
        }
    }

    /// Lists the slots of the bodies that have left their room, each with how far it has moved.
    pub(crate) fn find_strays<const D: usize>(&self, rooms: &[Room], strays: &mut Vec<(usize, f32)>) {
        for ([low, high], slot) in rooms.iter().zip(1..) {
            let shift = Twist::at::<D>(self.shift, slot).linear;
            if (shift.cmplt(*low) | shift.cmpgt(*high)).any() {
                strays.push((slot, shift.abs().max_element()));
            }
        }
    }
}
