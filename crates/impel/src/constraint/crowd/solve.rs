//! One solve over a whole layout: load the bodies, warm start, sweep, and work out what changed.

use glam::{DVec3, Vec3};

use super::columns::drift_velocity;
use super::contacts::Contacts;
use super::grip::Law;
use super::lanes::{Quad, Twist, vectorized};
use super::layout::{Layout, Seat};
use super::tree::{Order, Part, Scratch, Slots, Span, Tally};
use super::{Other, balls, faces};
use crate::constraint::rigid;
use crate::model::Model;
use crate::state::{Bodies, Column, Mobility, State};

/// Sweeps, after the first, in a round of parting.
const PARTING_SWEEPS: usize = 3;

/// What one solve reads.
pub struct Pass<'a> {
    pub model: &'a Model,
    pub layout: &'a Layout,
    /// Where the bodies are.
    pub state: &'a State,
    /// How they move.
    pub moving: &'a Bodies,
    pub law: Law,
    /// The unit of speed.
    pub speed: f64,
    /// The step's length in the first solve, when driven bodies go at their mean velocity over it.
    pub drift: Option<f64>,
}

/// The bodies in the layout's order, and each patch's working memory.
#[derive(Debug, Default)]
pub struct Bench {
    twists: Vec<Twist>,
    pub given: Vec<Twist>,
    shifts: Vec<Quad>,
    scratch: Vec<Scratch>,
}

impl Bench {
    pub fn span<'a>(&'a mut self, contacts: &'a mut Contacts) -> Span<'a> {
        let (layout, slots) = (&*contacts.layout, contacts.layout.slots());
        self.twists.resize(slots, Twist::default());
        self.given.resize(slots, Twist::default());
        self.shifts.resize(slots, Quad::default());
        self.scratch.resize_with(layout.patches.len(), Scratch::default);
        let slots = Slots { twists: &mut self.twists, given: &mut self.given, shifts: &mut self.shifts };
        Span { first: 0, patches: &layout.patches, held: &mut contacts.held, scratch: &mut self.scratch, slots }
    }

    fn tally(&self) -> Tally {
        self.scratch.iter().fold(Tally::default(), |all, scratch| all.and(&scratch.tally))
    }

    /// The pairs that the last first solve left to bounce or merge.
    pub fn bouncy(&self) -> impl Iterator<Item = &[(u32, Other)]> {
        self.scratch.iter().map(|scratch| &scratch.bouncy[..])
    }

    /// The first solve of a step, or a round of parting. It writes `new` from `old`, whose impulses it scales by `warm`.
    pub fn hold<const D: usize>(&mut self, pass: &Pass, old: &Contacts, new: &mut Contacts, warm: f32) -> Tally {
        let (mut span, law) = (self.span(new), &pass.law);
        span.walk(Order::SeamsLast, &|mut part| {
            part.scratch.tally = Tally::default();
            part.scratch.bouncy.clear();
            part.held.began.clear();
            place::<D>(&mut part, pass);
            load::<D>(&mut part, pass, 0.0);
            let old = &old.held[part.index];
            faces::find::<D>(&mut part, old, pass);
            vectorized!(simd => {
                balls::warm_start::<_, D>(simd, &mut part, old, warm);
                faces::warm_start::<_, D>(simd, &mut part, warm);
                faces::engage::<_, D>(simd, &mut part, law);
            });
        });
        span.walk(Order::SeamsFirst, &|mut part| {
            vectorized!(simd => balls::hold::<_, D>(simd, &mut part, law));
            sweep_faces::<D>(&mut part, law, true);
            faces::note(&mut part);
            if !law.parting {
                faces::account::<D>(&mut part, pass, false);
                finish::<D>(&mut part, pass);
            }
        });
        for round in (1..=PARTING_SWEEPS).filter(|_| law.parting) {
            span.walk(Order::SeamsFirst, &|mut part| {
                relax::<D>(&mut part, law);
                if round == PARTING_SWEEPS {
                    finish::<D>(&mut part, pass);
                }
            });
        }
        self.tally().and(&blocks_strayed(pass))
    }

    /// The second solve. It starts from `warm` times the first's impulses, and keeps its own unless `old` is given.
    pub fn settle<const D: usize>(
        &mut self,
        pass: &Pass,
        new: &mut Contacts,
        warm: f32,
        old: Option<&Contacts>,
    ) -> Tally {
        let mut span = self.span(new);
        span.walk(Order::SeamsLast, &|mut part| {
            part.scratch.tally = Tally::default();
            load::<D>(&mut part, pass, warm);
        });
        span.walk(Order::SeamsFirst, &|mut part| {
            relax::<D>(&mut part, &pass.law);
            faces::account::<D>(&mut part, pass, old.is_none());
            if let Some(old) = old {
                balls::restore(part.held, &old.held[part.index]);
            }
            finish::<D>(&mut part, pass);
        });
        self.tally()
    }
}

fn relax<const D: usize>(part: &mut Part, law: &Law) {
    vectorized!(simd => balls::relax::<_, D>(simd, part, law));
    sweep_faces::<D>(part, law, false);
}

#[inline(never)]
fn sweep_faces<const D: usize>(part: &mut Part, law: &Law, first: bool) {
    vectorized!(simd => faces::sweep::<_, D>(simd, part, law, first));
}

/// Reads three columns as vectors.
#[inline(always)]
fn reader<const D: usize>(bodies: &Bodies, columns: [Column; 3]) -> impl Fn(&Seat) -> DVec3 {
    let [x, y, z] = columns.map(|column| bodies.column(column));
    let (y, z) = (&y[..x.len()], &z[..x.len()]);
    move |seat| {
        let row = seat.row as usize;
        DVec3::new(x[row], y[row], if D == 3 { z[row] } else { 0.0 })
    }
}

/// Loads where a patch's bodies are.
fn place<const D: usize>(part: &mut Part, pass: &Pass) {
    let (position, scale) = (reader::<D>(&pass.state.bodies, Column::POSITION), 1.0 / pass.layout.unit);
    part.slots.shifts[0] = Quad::default();
    for (seat, shift) in part.patch.seats.iter().zip(&mut part.slots.shifts[1..]) {
        *shift = ((position(seat) - seat.origin) * scale).as_vec3().extend(0.0).into();
    }
}

/// Loads how a patch's bodies move, and adds `warm` times what the last solve changed.
fn load<const D: usize>(part: &mut Part, pass: &Pass, warm: f32) {
    let (Slots { twists, given, .. }, seats) = (&mut part.slots, &part.patch.seats);
    (twists[0], given[0]) = Default::default();
    let (velocity, spin) = (reader::<D>(pass.moving, Column::VELOCITY), reader::<3>(pass.moving, Column::SPIN));
    let (scale, time) = if pass.law.parting { (0.0, 0.0) } else { (1.0 / pass.speed, pass.layout.unit / pass.speed) };
    let twist = |seat: &Seat, velocity: DVec3| {
        Twist::new::<D>((velocity * scale).as_vec3(), (spin(seat) * time).as_vec3() * seat.rim)
    };
    for (seat, given) in seats.iter().zip(&mut given[1..]) {
        *given = twist(seat, velocity(seat));
    }
    for (seat, given) in seats.iter().zip(&mut given[1..]).skip(part.patch.free) {
        *given = twist(seat, block_velocity(seat, pass));
    }
    for (twist, given) in twists[1..=seats.len()].iter_mut().zip(&given[1..]) {
        let change = std::mem::replace(twist, *given);
        if warm != 0.0 {
            twist.add::<D>(&change, warm);
        }
    }
}

fn block_velocity(seat: &Seat, pass: &Pass) -> DVec3 {
    let row = seat.row as usize;
    match (pass.layout.cast.actors[row].mobility, pass.drift) {
        (Mobility::Driven, Some(time)) => drift_velocity(&pass.state.bodies, pass.moving, row, time),
        (Mobility::Driven, None) => pass.moving.vector(Column::VELOCITY, row),
        _ => DVec3::ZERO,
    }
}

/// See [`Tally::strayed`].
#[inline(always)]
fn stray(strayed: &mut [f32; 3], seat: &Seat, shift: Vec3, travel: Vec3) {
    let scale = 1.0 / (seat.skin * seat.skin);
    for (most, place) in strayed.iter_mut().zip([shift, shift + travel, shift + travel * 2.2]) {
        let used = place.length_squared() * scale;
        *most = if used > *most { used } else { *most };
    }
}

fn blocks_strayed(pass: &Pass) -> Tally {
    let (mut tally, position) = (Tally::default(), reader::<3>(&pass.state.bodies, Column::POSITION));
    for seat in &pass.layout.blocks {
        let [shift, travel] = [position(seat) - seat.origin, block_velocity(seat, pass) * pass.drift.unwrap_or(0.0)];
        stray(&mut tally.strayed, seat, (shift / pass.layout.unit).as_vec3(), (travel / pass.layout.unit).as_vec3());
    }
    tally
}

/// Turns a patch's twists into their changes, once nothing will touch them again.
fn finish<const D: usize>(part: &mut Part, pass: &Pass) {
    let (Slots { twists, given, shifts }, tally) = (&mut part.slots, &mut part.scratch.tally);
    let (seats, mass) = (&part.patch.seats, pass.moving.column(Column::MASS));
    if pass.drift.is_some() || pass.law.parting {
        let mut strayed = tally.strayed;
        for ((seat, twist), shift) in seats.iter().zip(&twists[1..]).zip(&shifts[1..]) {
            let shift = Vec3::new(shift[0], shift[1], if D == 3 { shift[2] } else { 0.0 });
            stray(&mut strayed, seat, shift, twist.velocity::<D>() * pass.law.step);
        }
        tally.strayed = strayed;
    }
    let mut work = 0.0;
    for ((seat, twist), given) in seats.iter().zip(&mut twists[1..]).zip(&mut given[1..]) {
        let mean = (twist.spin::<D>() + given.spin::<D>()) * 0.5;
        twist.add::<D>(given, -1.0);
        *given = *twist;
        if seat.rim > 0.0 {
            let change = twist.spin::<D>();
            let gain = if seat.inertia.is_nan() {
                tumbling(seat, change, mean, pass)
            } else {
                seat.inertia * change.dot(mean)
            };
            work += mass[seat.row as usize] * f64::from(gain);
            *given = Twist::new::<D>(twist.velocity::<D>(), change * (1.0 / seat.rim));
        }
    }
    tally.spin_work += work;
}

/// The work, for each unit of mass, of a change in the spin of a box whose moments differ.
fn tumbling(seat: &Seat, change: Vec3, mean: Vec3, pass: &Pass) -> f32 {
    let (bodies, row) = (&pass.state.bodies, seat.row as usize);
    let (back, radius) = (bodies.orientation(3, row).conjugate(), pass.layout.cast.actors[row].radius);
    let product = (back * change.as_dvec3()) * (back * mean.as_dvec3());
    (rigid::moments(3, bodies, row).dot(product) / (radius * radius)) as f32
}
