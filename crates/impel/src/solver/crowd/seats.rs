//! Brings a patch's bodies from the state's columns to its slots, and turns what a solve left there into changes.

use fearless_simd::{Simd, SimdBase};
use glam::{DVec3, Vec3};

use super::cast::Actor;
use super::columns::drift_velocity;
use super::lanes::{Axial, Lanes, Vector, WIDTH, Wide, each_lane, gather, prefetch, quads, set_lane, splat, wide};
use super::pairs::Site;
use super::solve::Pass;
use super::tree::{Part, Slots, Tally};
use super::twists::{Twist, Twists, quads_each};
use crate::solver::rigid;
use crate::state::{Bodies, Column, Mobility};

/// A layout is renewed if it would not last this many more steps.
const FORESIGHT: f32 = 2.2;

/// The slots of a batch, from its first.
const IN_ORDER: [u32; WIDTH] = [0, 1, 2, 3, 4, 5, 6, 7];

/// A patch's rows lie here and there in the columns, where the processor cannot foresee them. It is told of them this
/// many batches ahead.
const AHEAD: usize = 6;

/// The slots of a patch, in batches of eight. One that holds no body reads the first row, and makes nothing of it.
#[derive(Debug, Default)]
pub struct Seats {
    batches: Vec<Batch>,
    /// For each batch and axis: where the bodies were when the layout was made.
    origins: Vec<[f64; WIDTH]>,
    makes: Vec<Make>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Batch {
    rows: [u32; WIDTH],
    /// One over the square of the skin.
    per_skin: Lanes,
    make: u32,
}

/// What eight bodies are made of. A run of batches of like bodies shares one.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
struct Make {
    /// One for any body, and for a free one.
    taken: Lanes,
    free: Lanes,
    /// [`Actor::rim`] in the layout's unit, and its inverse or zero.
    rim: Lanes,
    per_rim: Lanes,
    /// I / rim² of a free body that keeps its axis of spin.
    inertia: [f64; WIDTH],
    driven: u8,
    /// The boxes whose moments differ.
    tumbling: u8,
}

impl Make {
    fn new(likes: [Option<u32>; WIDTH], actors: &[Actor], unit: f64, dimensions: usize, bodies: &Bodies) -> Self {
        let mut make = Self::default();
        for (lane, row) in likes.into_iter().enumerate().filter_map(|(lane, row)| Some((lane, row? as usize))) {
            let actor = &actors[row];
            let rim = (actor.rim() / unit) as f32;
            make.driven |= u8::from(actor.mobility == Mobility::Driven) << lane;
            (make.taken[lane], make.free[lane]) = (1.0, (actor.mobility == Mobility::Free).into());
            if actor.mobility != Mobility::Fixed {
                make.rim[lane] = rim;
            }
            if actor.mobility == Mobility::Free && rim > 0.0 {
                let moments = rigid::moments(dimensions, bodies, row);
                make.per_rim[lane] = 1.0 / rim;
                if rigid::is_round(moments) {
                    make.inertia[lane] = moments.x / (actor.radius * actor.radius * actor.inverse_mass);
                } else {
                    make.tumbling |= 1 << lane;
                }
            }
        }
        make
    }
}

impl Seats {
    /// Seats some bodies from slot 1 on.
    pub fn new(sites: &[Site], actors: &[Actor], unit: f64, dimensions: usize, bodies: &Bodies) -> Self {
        let count = (sites.len() + 1).div_ceil(WIDTH);
        let (mut batches, mut origins) = (vec![Batch::default(); count], vec![[0.0; WIDTH]; dimensions * count]);
        let (mut makes, mut last, scale) = (Vec::new(), None, 1.0 / unit);
        for (number, (batch, origin)) in batches.iter_mut().zip(origins.chunks_exact_mut(dimensions)).enumerate() {
            let mut likes = [None; WIDTH];
            for (lane, like) in likes.iter_mut().enumerate() {
                let Some(site) = sites.get((number * WIDTH + lane).wrapping_sub(1)) else { continue };
                let skin = ((site.reach - actors[site.like as usize].radius) * scale) as f32;
                (batch.rows[lane], batch.per_skin[lane], *like) = (site.row, 1.0 / (skin * skin), Some(site.like));
                origin.iter_mut().zip(site.position.to_array()).for_each(|(axis, place)| axis[lane] = place);
            }
            if last.replace(likes) != Some(likes) {
                makes.push(Make::new(likes, actors, unit, dimensions, bodies));
            }
            batch.make = makes.len() as u32 - 1;
        }
        Self { batches, origins, makes }
    }

    pub fn slots(&self) -> usize {
        self.batches.len() * WIDTH
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.batches) + size_of_val(&*self.origins) + size_of_val(&*self.makes)
    }

    /// One batch's rows of a column, less an origin and scaled.
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, batch: usize, column: &[f64], origin: &[f64; WIDTH], scale: f64) -> Wide<S> {
        if let Some(ahead) = self.batches.get(batch + AHEAD) {
            prefetch(simd, column, ahead.rows[0] as usize);
            prefetch(simd, column, ahead.rows[WIDTH / 2] as usize);
        }
        let mut values = [0.0; WIDTH];
        for (value, &row) in values.iter_mut().zip(&self.batches[batch].rows) {
            *value = column[row as usize];
        }
        let mut narrowed = [0.0; WIDTH];
        for lane in 0..WIDTH {
            narrowed[lane] = ((values[lane] - origin[lane]) * scale) as f32;
        }
        wide(simd, &narrowed)
    }

    /// How far one batch is from where it was laid out.
    #[inline(always)]
    fn shift<S: Simd, const D: usize>(&self, simd: S, batch: usize, source: &Source) -> Vector<S, D> {
        let (mut shift, origin) = ([splat(simd, 0.0); 3], &self.origins.as_chunks::<D>().0[batch]);
        for axis in 0..D {
            shift[axis] = self.read(simd, batch, source.position[axis], &origin[axis], source.per_length);
        }
        Vector(shift) * wide(simd, &self.makes[self.batches[batch].make as usize].taken)
    }

    /// How one batch moves.
    #[inline(always)]
    fn twists<S: Simd, const D: usize>(&self, simd: S, batch: usize, source: &Source) -> Twists<S, D> {
        let (mut velocity, mut spin) = ([splat(simd, 0.0); 3], [splat(simd, 0.0); 3]);
        let (Batch { rows, make, .. }, scale) = (&self.batches[batch], source.per_speed);
        for (velocity, column) in velocity.iter_mut().zip(source.velocity).take(D) {
            *velocity = self.read(simd, batch, column, &[0.0; WIDTH], scale);
        }
        for axis in if D == 2 { 2..3 } else { 0..3 } {
            spin[axis] = self.read(simd, batch, source.spin[axis], &[0.0; WIDTH], scale * source.pass.layout.unit);
        }
        let make = &self.makes[*make as usize];
        let mut velocity = Vector(velocity) * wide(simd, &make.free);
        if make.driven != 0 {
            let mut lanes = [[0.0; WIDTH]; 3];
            velocity.store(&mut lanes);
            for lane in each_lane(make.driven) {
                set_lane(&mut lanes, lane, (driven_velocity(rows[lane] as usize, source.pass) * scale).as_vec3());
            }
            velocity = Vector::load(simd, &lanes);
        }
        Twists { velocity, spin: Axial(spin) * wide(simd, &make.rim) }
    }
}

/// The columns that a pass reads, all known to be equally long, and what brings them to the layout's units.
struct Source<'a> {
    pass: &'a Pass<'a>,
    position: [&'a [f64]; 3],
    velocity: [&'a [f64]; 3],
    spin: [&'a [f64]; 3],
    per_length: f64,
    per_speed: f64,
}

impl<'a> Source<'a> {
    #[inline(always)]
    fn new(pass: &'a Pass<'a>) -> Self {
        let len = pass.moving.len();
        let vector = |bodies: &'a Bodies, [x, y, z]: [Column; 3]| {
            [&bodies.column(x)[..len], &bodies.column(y)[..len], &bodies.column(z)[..len]]
        };
        Self {
            pass,
            position: vector(&pass.state.bodies, Column::POSITION),
            velocity: vector(pass.moving, Column::VELOCITY),
            spin: vector(pass.moving, Column::SPIN),
            per_length: 1.0 / pass.layout.unit,
            per_speed: if pass.law.parting { 0.0 } else { 1.0 / pass.speed },
        }
    }
}

/// What a solve's twists start with, besides the bodies' own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    Cold,
    /// The slots' echo, scaled.
    Echo(f32),
    /// The change that the last solve left there.
    Warm,
}

/// Loads where a patch's bodies are.
#[inline(always)]
pub fn place<S: Simd, const D: usize>(simd: S, part: &mut Part, pass: &Pass) {
    let (seats, source) = (&part.patch.seats, Source::new(pass));
    for (batch, shifts) in (0..seats.batches.len()).zip(part.slots.shifts.as_chunks_mut::<WIDTH>().0) {
        for (shift, quad) in shifts.iter_mut().zip(quads(simd, seats.shift::<S, D>(simd, batch, &source).0)) {
            *shift = quad.into();
        }
    }
}

/// Loads how a patch's bodies move.
#[inline(always)]
pub fn load<S: Simd, const D: usize>(simd: S, part: &mut Part, pass: &Pass, start: Start) {
    let (seats, source, Slots { twists, given, echo, .. }) = (&part.patch.seats, Source::new(pass), &mut part.slots);
    for (batch, given) in (0..seats.batches.len()).zip(given.chunks_exact_mut(WIDTH * quads_each(D))) {
        seats.twists::<S, D>(simd, batch, &source).scatter(simd, given, IN_ORDER);
    }
    let given = given[..seats.slots() * quads_each(D)].as_flattened();
    let pairs = twists.as_flattened_mut().iter_mut().zip(given);
    match start {
        Start::Cold => pairs.for_each(|(own, given)| *own = *given),
        Start::Echo(scale) => {
            pairs.zip(echo.as_flattened()).for_each(|((own, given), echo)| *own = given + scale * echo)
        }
        Start::Warm => pairs.for_each(|(own, given)| *own += given),
    }
}

fn driven_velocity(row: usize, pass: &Pass) -> DVec3 {
    match pass.drift {
        Some(time) => drift_velocity(&pass.state.bodies, pass.moving, row, time),
        None => pass.moving.vector(Column::VELOCITY, row),
    }
}

/// The most of its skin that any body has used so far. See [`Tally::strayed`].
#[derive(Clone, Copy)]
struct Strayed<S: Simd>([Wide<S>; 3]);

impl<S: Simd> Strayed<S> {
    #[inline(always)]
    fn note<const D: usize>(&mut self, simd: S, batch: &Batch, shift: Vector<S, D>, travel: Vector<S, D>) {
        for (most, place) in self.0.iter_mut().zip([shift, shift + travel, shift + travel * splat(simd, FORESIGHT)]) {
            *most = most.max(place.dot(place) * wide(simd, &batch.per_skin));
        }
    }

    #[inline(always)]
    fn tally(self) -> Tally {
        Tally { strayed: [self.0[0].reduce_max(), self.0[1].reduce_max(), self.0[2].reduce_max()], ..Tally::default() }
    }
}

/// How far some bodies have strayed, and will if nothing holds them.
#[inline(always)]
pub fn stray<S: Simd, const D: usize>(simd: S, seats: &Seats, pass: &Pass) -> Tally {
    let (mut strayed, source, step) = (Strayed([splat(simd, 0.0); 3]), Source::new(pass), pass.law.step);
    for (number, batch) in seats.batches.iter().enumerate() {
        let (shift, mut travel) = (seats.shift::<S, D>(simd, number, &source), Vector::splat(simd, Vec3::ZERO));
        if step > 0.0 {
            travel = seats.twists(simd, number, &source).velocity * splat(simd, step);
        }
        strayed.note(simd, batch, shift, travel);
    }
    strayed.tally()
}

/// Turns a patch's twists into their changes, once nothing will touch them again. A solve that moves the bodies also
/// notes how far they stray.
#[inline(always)]
pub fn finish<S: Simd, const D: usize>(simd: S, part: &mut Part, pass: &Pass) {
    let (Slots { twists, given, shifts, .. }, seats) = (&mut part.slots, &part.patch.seats);
    let (mut strayed, mut work, each) = (Strayed([splat(simd, 0.0); 3]), [0.0; WIDTH], WIDTH * quads_each(D));
    let slots = twists.chunks_exact_mut(each).zip(given.chunks_exact_mut(each)).zip(shifts.as_chunks::<WIDTH>().0);
    for (batch, ((twists, given), shifts)) in seats.batches.iter().zip(slots) {
        let make = &seats.makes[batch.make as usize];
        for lane in each_lane(make.tumbling) {
            let spins = [Twist::at::<D>(given, lane).spin, Twist::at::<D>(twists, lane).spin];
            work[lane] += tumbling(batch.rows[lane] as usize, spins, pass);
        }
        let [before, after] = [Twists::<S, D>::gather(simd, given, IN_ORDER), Twists::gather(simd, twists, IN_ORDER)];
        if pass.drift.is_some() || pass.law.parting {
            let shift = Vector(gather(simd, IN_ORDER, |slot| &shifts[slot]));
            strayed.note(simd, batch, shift, after.velocity * splat(simd, pass.law.step));
        }
        let change = Twists { velocity: after.velocity - before.velocity, spin: after.spin - before.spin };
        let gain = change.spin.dot(after.spin + before.spin).to_array();
        for lane in 0..WIDTH {
            work[lane] += f64::from(gain[lane]) * make.inertia[lane];
        }
        change.scatter(simd, twists, IN_ORDER);
        Twists { spin: change.spin * wide(simd, &make.per_rim), ..change }.scatter(simd, given, IN_ORDER);
    }
    let found = Tally { spin_work: 0.5 * work.iter().sum::<f64>(), ..strayed.tally() };
    part.scratch.tally = part.scratch.tally.and(&found);
}

/// Twice the work of a change in the speed of a tumbling box's rim.
fn tumbling(row: usize, [before, after]: [Vec3; 2], pass: &Pass) -> f64 {
    let (bodies, actor) = (&pass.state.bodies, &pass.layout.cast.actors[row]);
    let back = bodies.orientation(3, row).conjugate();
    let product = (back * (after - before).as_dvec3()) * (back * (after + before).as_dvec3());
    rigid::moments(3, bodies, row).dot(product) / (actor.radius * actor.radius * actor.inverse_mass)
}
