//! Brings a patch's bodies from the state's columns to its slots, and turns what a solve left there into changes.

use fearless_simd::{Simd, SimdBase};
use glam::{DVec3, Vec3};

use super::cast::Actor;
use super::columns::drift_velocity;
use super::lanes::{Axial, Lanes, Quad, Twist, Twists, Vector, WIDTH, Wide, each_lane, gather, quads, splat, wide};
use super::pairs::Site;
use super::solve::Pass;
use super::tree::{Part, Slots, Tally};
use crate::constraint::rigid;
use crate::state::{Bodies, Column, Mobility};

/// A layout is renewed if it would not last this many more steps.
const FORESIGHT: f32 = 2.2;

/// The slots of a batch, from its first.
const IN_ORDER: [u32; WIDTH] = [0, 1, 2, 3, 4, 5, 6, 7];

/// Eight consecutive slots. One that holds no body reads the first row, and makes nothing of it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct Seats {
    rows: [u32; WIDTH],
    /// One for any body, and for a free one.
    taken: Lanes,
    free: Lanes,
    /// [`Actor::rim`] in the layout's unit, and its inverse or zero.
    rim: Lanes,
    per_rim: Lanes,
    /// One over the square of the skin.
    per_skin: Lanes,
    /// I / rim² of a free body that keeps its axis of spin.
    inertia: [f64; WIDTH],
    /// Where each was when the layout was made.
    origin: [[f64; WIDTH]; 3],
    driven: u8,
    /// The boxes whose moments differ.
    tumbling: u8,
}

impl Seats {
    /// Seats some bodies from slot 1 on.
    pub fn of(sites: &[Site], actors: &[Actor], unit: f64, dimensions: usize, bodies: &Bodies) -> Vec<Self> {
        let mut all = vec![Self::default(); (sites.len() + 1).div_ceil(WIDTH)];
        for (site, slot) in sites.iter().zip(1..) {
            let (seats, lane, row) = (&mut all[slot / WIDTH], slot % WIDTH, site.row as usize);
            let (actor, scale) = (&actors[row], 1.0 / unit);
            let (rim, skin) = ((actor.rim() * scale) as f32, ((site.reach - actor.radius) * scale) as f32);
            (seats.rows[lane], seats.per_skin[lane]) = (site.row, 1.0 / (skin * skin));
            [seats.origin[0][lane], seats.origin[1][lane], seats.origin[2][lane]] = site.position.to_array();
            seats.driven |= u8::from(actor.mobility == Mobility::Driven) << lane;
            (seats.taken[lane], seats.free[lane]) = (1.0, (actor.mobility == Mobility::Free).into());
            if actor.mobility != Mobility::Fixed {
                seats.rim[lane] = rim;
            }
            if actor.mobility == Mobility::Free && rim > 0.0 {
                let moments = rigid::moments(dimensions, bodies, row);
                seats.per_rim[lane] = 1.0 / rim;
                if rigid::is_round(moments) {
                    seats.inertia[lane] = moments.x / (actor.radius * actor.radius * actor.inverse_mass);
                } else {
                    seats.tumbling |= 1 << lane;
                }
            }
        }
        all
    }

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, column: &[f64], origin: &[f64; WIDTH], scale: f64) -> Wide<S> {
        let mut values = [0.0; WIDTH];
        for (value, &row) in values.iter_mut().zip(&self.rows) {
            *value = column[row as usize];
        }
        let mut narrowed = [0.0; WIDTH];
        for lane in 0..WIDTH {
            narrowed[lane] = ((values[lane] - origin[lane]) * scale) as f32;
        }
        wide(simd, &narrowed)
    }

    /// Zero along the axes that the source leaves out.
    #[inline(always)]
    fn vector<S: Simd>(&self, simd: S, source: &Source, origin: &[[f64; WIDTH]; 3]) -> [Wide<S>; 3] {
        let mut vector = [splat(simd, 0.0); 3];
        for axis in source.axes[0]..source.axes[1] {
            vector[axis] = self.read(simd, source.columns[axis], &origin[axis], source.scale);
        }
        vector
    }
}

/// Some axes of a vector's columns, and what they are multiplied by.
struct Source<'a> {
    columns: [&'a [f64]; 3],
    axes: [usize; 2],
    scale: f64,
}

impl<'a> Source<'a> {
    #[inline(always)]
    fn new(bodies: &'a Bodies, [x, y, z]: [Column; 3], axes: [usize; 2], scale: f64) -> Self {
        let x = bodies.column(x);
        Self { columns: [x, &bodies.column(y)[..x.len()], &bodies.column(z)[..x.len()]], axes, scale }
    }
}

/// Loads where some bodies are.
#[inline(always)]
pub fn place<S: Simd, const D: usize>(simd: S, seats: &[Seats], shifts: &mut [Quad], pass: &Pass) {
    let source = Source::new(&pass.state.bodies, Column::POSITION, [0, D], 1.0 / pass.layout.unit);
    for (seats, shifts) in seats.iter().zip(shifts.as_chunks_mut::<WIDTH>().0) {
        let Vector(shift) = Vector::<S, D>(seats.vector(simd, &source, &seats.origin)) * wide(simd, &seats.taken);
        for (shift, quad) in shifts.iter_mut().zip(quads(simd, shift)) {
            *shift = quad.into();
        }
    }
}

/// Loads how some bodies move, and if `warm` adds what the last solve changed.
#[inline(always)]
pub fn load<S: Simd, const D: usize>(simd: S, seats: &[Seats], slots: &mut Slots, pass: &Pass, warm: bool) {
    let scale = if pass.law.parting { 0.0 } else { 1.0 / pass.speed };
    let velocity = Source::new(pass.moving, Column::VELOCITY, [0, D], scale);
    let spin = Source::new(pass.moving, Column::SPIN, [if D == 2 { 2 } else { 0 }, 3], scale * pass.layout.unit);
    let batches = slots.twists.as_chunks_mut::<WIDTH>().0.iter_mut().zip(slots.given.as_chunks_mut::<WIDTH>().0);
    for (seats, (twists, given)) in seats.iter().zip(batches) {
        let loaded = Twists::<S, D> {
            velocity: Vector(seats.vector(simd, &velocity, &[[0.0; WIDTH]; 3])) * wide(simd, &seats.free),
            spin: Axial(seats.vector(simd, &spin, &[[0.0; WIDTH]; 3])) * wide(simd, &seats.rim),
        };
        loaded.scatter(simd, given, IN_ORDER);
        for lane in each_lane(seats.driven) {
            let velocity = driven_velocity(seats.rows[lane] as usize, pass) * scale;
            given[lane] = Twist::new::<D>(velocity.as_vec3(), given[lane].spin::<D>());
        }
        for (twist, given) in twists.iter_mut().zip(&*given) {
            for (own, given) in twist.0.iter_mut().zip(&given.0).take(D - 1) {
                *own = if warm { [own[0] + given[0], own[1] + given[1], own[2] + given[2], 0.0] } else { *given };
            }
        }
    }
}

fn driven_velocity(row: usize, pass: &Pass) -> DVec3 {
    match pass.drift {
        Some(time) => drift_velocity(&pass.state.bodies, pass.moving, row, time),
        None => pass.moving.vector(Column::VELOCITY, row),
    }
}

/// See [`Tally::strayed`].
#[inline(always)]
pub fn stray<S: Simd, const D: usize>(simd: S, seats: &[Seats], slots: &Slots, step: f32) -> Tally {
    let mut most = [splat(simd, 0.0); 3];
    let batches = slots.twists.as_chunks::<WIDTH>().0.iter().zip(slots.shifts.as_chunks::<WIDTH>().0);
    for (seats, (twists, shifts)) in seats.iter().zip(batches) {
        let shift = Vector::<S, D>(gather(simd, IN_ORDER, |slot| &shifts[slot]));
        let travel = Twists::gather(simd, twists, IN_ORDER).velocity * splat(simd, step);
        for (most, place) in most.iter_mut().zip([shift, shift + travel, shift + travel * splat(simd, FORESIGHT)]) {
            *most = most.max(place.dot(place) * wide(simd, &seats.per_skin));
        }
    }
    Tally { strayed: [most[0].reduce_max(), most[1].reduce_max(), most[2].reduce_max()], ..Tally::default() }
}

/// Turns a patch's twists into their changes, once nothing will touch them again.
#[inline(always)]
pub fn finish<S: Simd, const D: usize>(simd: S, part: &mut Part, pass: &Pass) {
    let (Slots { twists, given, .. }, mut work) = (&mut part.slots, [0.0; WIDTH]);
    let batches = twists.as_chunks_mut::<WIDTH>().0.iter_mut().zip(given.as_chunks_mut::<WIDTH>().0);
    for (seats, (twists, given)) in part.patch.seats.iter().zip(batches) {
        for lane in each_lane(seats.tumbling) {
            work[lane] +=
                tumbling(seats.rows[lane] as usize, [given[lane].spin::<D>(), twists[lane].spin::<D>()], pass);
        }
        let [before, after] = [Twists::<S, D>::gather(simd, given, IN_ORDER), Twists::gather(simd, twists, IN_ORDER)];
        let change = Twists { velocity: after.velocity - before.velocity, spin: after.spin - before.spin };
        let gain = change.spin.dot(after.spin + before.spin).to_array();
        for lane in 0..WIDTH {
            work[lane] += f64::from(gain[lane]) * seats.inertia[lane];
        }
        change.scatter(simd, twists, IN_ORDER);
        Twists { spin: change.spin * wide(simd, &seats.per_rim), ..change }.scatter(simd, given, IN_ORDER);
    }
    part.scratch.tally.spin_work += 0.5 * work.iter().sum::<f64>();
}

/// Twice the work of a change in the speed of a tumbling box's rim.
fn tumbling(row: usize, [before, after]: [Vec3; 2], pass: &Pass) -> f64 {
    let (bodies, actor) = (&pass.state.bodies, &pass.layout.cast.actors[row]);
    let back = bodies.orientation(3, row).conjugate();
    let product = (back * (after - before).as_dvec3()) * (back * (after + before).as_dvec3());
    rigid::moments(3, bodies, row).dot(product) / (actor.radius * actor.radius * actor.inverse_mass)
}
