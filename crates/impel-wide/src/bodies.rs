//! The solver bodies: how each body moves through a step, by slot.
//!
//! Lengths count in the layout's unit and times in substeps, which keeps every scene within the range of f32. A substep
//! is RATTLE (Andersen 1983): half a kick, a position solve, a drift, half a kick and a velocity solve. Each solve is
//! warm-started with what the last one added to each body, which takes no pass over the contacts.

use glam::{DVec3, Mat3A, Quat, Vec3A, Vec3Swizzles};
use impel_geometry::PrincipalAxes;

use crate::lanes::{Quad, Twist, quad, xyz};
use crate::layout::Member;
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
    /// From the layout's origin to where the step began, and then the speed at which something may strike it.
    pub place: &'a mut [Quad],
    /// How a body is turned, and the half sides of the box that holds it. In 2D the first is a cosine and a sine.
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
pub type Room = [Vec3A; 2];

/// A run of like bodies' [`Properties`], in a layout's unit.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub half: Vec3A,
    /// m·rim²/I about its principal axes.
    pub turns: Vec3A,
    principal: PrincipalAxes,
    pub inverse_mass: f64,
    pub size: f32,
    pub radius: f32,
    rim: f32,
    per_rim: f32,
    /// Up to this far outside its fat box, its centre cannot have passed through anything.
    grace: f32,
    pub is_round: bool,
    pub is_free: bool,
    pub moves: bool,
}

impl Kind {
    pub fn new(body: &Properties, unit: f64) -> Self {
        let rim = body.rim();
        Self {
            half: (body.half / unit).as_vec3a(),
            turns: if body.moments == DVec3::ZERO { Vec3A::ZERO } else { (rim * rim / body.moments).as_vec3a() },
            principal: body.axes,
            inverse_mass: body.inverse_mass,
            size: (body.size / unit) as f32,
            radius: (body.radius / unit) as f32,
            rim: (rim / unit) as f32,
            per_rim: if rim > 0.0 { (unit / rim) as f32 } else { 0.0 },
            grace: (0.8 * body.size.min(body.radius) / unit) as f32,
            is_round: body.outline == Outline::Round,
            is_free: body.is_free(),
            moves: body.is_free() || body.is_driven,
        }
    }

    /// A body's own axes, unless turning leaves its outline alone.
    #[inline(always)]
    pub fn axes<const D: usize>(&self, motion: &Motion, index: u32) -> Mat3A {
        if self.is_round {
            return Mat3A::IDENTITY;
        }
        if D == 3 {
            return Mat3A::from_quat(motion.orientation_of(index).as_quat());
        }
        let (sin, cos) = sin_cos(motion.angle[index as usize]);
        plane_axes(sin, cos)
    }

    /// Half the sides of the upright box that holds it while it turns through an angle.
    #[inline(always)]
    pub fn extent<const D: usize>(&self, axes: &Mat3A, angle: f32) -> Vec3A {
        let extent = (axes.abs() * self.half + angle * self.radius).min(Vec3A::splat(self.radius));
        if D == 2 { extent * Vec3A::new(1.0, 1.0, 0.0) } else { extent }
    }
}

#[inline(always)]
fn plane_axes(sin: f32, cos: f32) -> Mat3A {
    Mat3A::from_cols(Vec3A::new(cos, sin, 0.0), Vec3A::new(-sin, cos, 0.0), Vec3A::ZERO)
}

/// In single precision, from the series of half the angle. It is exact at zero, and several times as fast as a library's.
#[inline(always)]
fn sin_cos(angle: f64) -> (f32, f32) {
    use std::f64::consts::PI;
    let half_turns = (angle * (1.0 / PI) + 0.5_f64.copysign(angle)) as i64;
    let x = 0.5 * (angle - half_turns as f64 * PI);
    let (s, sign) = (x * x, (1 - 2 * (half_turns & 1)) as f64);
    let sin = x * ((1.0 - s * (1.0 / 6.0)) + s * s * ((1.0 / 120.0 - s * (1.0 / 5040.0)) + s * s * (1.0 / 362_880.0)));
    let cos = (1.0 - s * 0.5) + s * s * ((1.0 / 24.0 - s * (1.0 / 720.0)) + s * s * (1.0 / 40_320.0));
    ((2.0 * sign * sin * cos) as f32, (sign * (cos * cos - sin * sin)) as f32)
}

/// What brings the bodies' columns to a step's units.
#[derive(Clone, Copy)]
pub struct Loader<'a> {
    motion: Motion<'a>,
    per_length: f64,
    time: f64,
    substeps: f32,
}

/// A body's state as a step begins.
struct Loaded {
    place: Vec3A,
    velocity: Twist,
    kick: Twist,
    axes: Mat3A,
    room: Room,
    /// Whether free flight keeps it in its fat box throughout the step.
    fits: bool,
}

impl<'a> Loader<'a> {
    /// It loads the bodies at rest if `is_still`.
    pub fn new(motion: Motion<'a>, units: Units, is_still: bool) -> Self {
        let time = if is_still { 0.0 } else { units.time };
        Self { motion, per_length: units.length.recip(), time, substeps: units.substeps as f32 }
    }

    #[inline(always)]
    fn load<const D: usize>(&self, &Member { origin, reach, index, .. }: &Member, kind: &Kind) -> Loaded {
        let (motion, time) = (&self.motion, if kind.moves { self.time } else { 0.0 });
        let place = ((vector::<D>(motion.position, index) - origin) * self.per_length).as_vec3a();
        let linear = (vector::<D>(motion.velocity, index) * (time * self.per_length)).as_vec3a();
        let kick = (vector::<D>(motion.acceleration, index) * (0.5 * time * time * self.per_length)).as_vec3a();
        let (spin, axes) = ((motion.spin_of::<D>(index) * time).as_vec3a(), kind.axes::<D>(motion, index));
        let half = kind.extent::<D>(&axes, spin.abs().element_sum() * self.substeps);
        let (room, travel) =
            ([reach[0] + half - place, reach[1] - half - place], (linear + kick * self.substeps) * self.substeps);
        let fits = (travel.min(Vec3A::ZERO).cmpge(room[0]) & travel.max(Vec3A::ZERO).cmple(room[1])).all();
        let spin_up =
            motion.spin_up.get(index as usize).map_or(Vec3A::ZERO, |rate| (rate * (0.5 * time * time)).as_vec3a());
        let kick = Twist { linear: kick, angular: spin_up * kind.rim };
        Loaded { place, velocity: Twist { linear, angular: spin * kind.rim }, kick, axes, room, fits }
    }

    /// Whether a driven body stays in its fat box throughout the step.
    pub fn fits<const D: usize>(&self, member: &Member, kinds: &[Kind]) -> bool {
        self.load::<D>(member, &kinds[member.kind as usize]).fits
    }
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

    /// Loads a leaf's bodies, with their first half kick. Returns whether all the free ones stay in their fat boxes, and
    /// lists how far each may go all the same.
    pub(crate) fn load<const D: usize>(
        &mut self,
        members: &[Member],
        kinds: &[Kind],
        loader: Loader,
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
            let kind = &kinds[member.kind as usize];
            let Loaded { place, velocity, kick, axes, room, fits } = loader.load::<D>(member, kind);
            if kind.is_free {
                all_fit &= fits;
                rooms.push([room[0] - kind.grace, room[1] + kind.grace]);
            }
            Twist { linear: velocity.linear + kick.linear, angular: velocity.angular + kick.angular }
                .put::<D>(self.free, slot);
            kick.put::<D>(self.kick, slot);
            self.place[(D - 1) * slot] = quad(place, 0.0);
            if D == 2 {
                self.frame[slot] = [axes.x_axis.x, axes.x_axis.y, kind.half.x, kind.half.y];
                self.inertia[slot] = quad(kind.turns, kind.per_rim);
            } else {
                if !kind.is_round {
                    self.frame[2 * slot] = loader.motion.orientation_of(member.index).as_quat().to_array();
                    self.frame[2 * slot + 1] = quad(kind.half, 0.0);
                }
                let axes = match kind.principal.is_own() {
                    true => axes,
                    false => Mat3A::from_quat(kind.principal.of(loader.motion.orientation_of(member.index)).as_quat()),
                };
                // Only what a body has beyond one of its moments depends on how it is turned.
                let beyond = kind.turns - kind.turns.x;
                let (y, z) = (axes.y_axis * beyond.y, axes.z_axis * beyond.z);
                self.inertia[2 * slot] = quad(y * axes.y_axis + z * axes.z_axis + kind.turns.x, kind.per_rim);
                self.inertia[2 * slot + 1] = quad(y.xxy() * axes.y_axis.yzz() + z.xxy() * axes.z_axis.yzz(), 0.0);
            }
        }
        self.velocity.copy_from_slice(self.free);
        all_fit
    }

    /// The own axes of a body that is not round.
    #[inline(always)]
    pub(crate) fn axes<const D: usize>(&self, slot: usize) -> Mat3A {
        if D == 3 {
            return Mat3A::from_quat(Quat::from_array(self.frame[2 * slot]));
        }
        let [cos, sin, ..] = self.frame[slot];
        plane_axes(sin, cos)
    }

    /// The change in the speed of a body's rim that an impulse of one for each unit of its mass gives, at this lever
    /// over its rim.
    #[inline(always)]
    pub fn turned<const D: usize>(&self, slot: usize, jacobian: Vec3A) -> Vec3A {
        let diagonal = xyz(&self.inertia[(D - 1) * slot]) * jacobian;
        if D == 2 {
            return diagonal;
        }
        let [xy, xz, yz, _] = self.inertia[2 * slot + 1];
        diagonal
            + Vec3A::new(
                xy * jacobian.y + xz * jacobian.z,
                xy * jacobian.x + yz * jacobian.z,
                xz * jacobian.x + yz * jacobian.y,
            )
    }

    /// In 3D, the energy that a change in the speed of a body's rim adds, for each unit of its mass.
    #[inline(always)]
    pub(crate) fn spin_gain(&self, slot: usize, change: Vec3A) -> f32 {
        if change == Vec3A::ZERO {
            return 0.0;
        }
        let [x, y, z] = Vec3A::AXES.map(|axis| self.turned::<3>(slot, axis));
        (Mat3A::from_cols(x, y, z).inverse() * change).dot(Twist::at::<3>(self.free, slot).angular + 0.5 * change)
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
