//! One solve over a whole layout: load the bodies, warm start, sweep, and work out what changed.

use super::contacts::Contacts;
use super::grip::Law;
use super::lanes::{Quad, Twist, WIDTH, vectorized};
use super::layout::Layout;
use super::seats::{self, Seats};
use super::tree::{Order, Part, Scratch, Slots, Span, Tally};
use super::{Other, balls, faces, touches};
use crate::model::Model;
use crate::state::{Bodies, State};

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
            load::<D>(&part.patch.seats, &mut part.slots, pass, None);
            let old = &old.held[part.index];
            touches::find::<D>(&mut part, old, pass);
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
        self.tally().and(&strayed::<D>(&pass.layout.blocks, pass))
    }

    /// The second solve. If `warm` it starts from the first's impulses, and keeps its own unless `old` is given.
    pub fn settle<const D: usize>(
        &mut self,
        pass: &Pass,
        new: &mut Contacts,
        warm: bool,
        old: Option<&Contacts>,
    ) -> Tally {
        let mut span = self.span(new);
        span.walk(Order::SeamsLast, &|mut part| {
            part.scratch.tally = Tally::default();
            load::<D>(&part.patch.seats, &mut part.slots, pass, Some(warm));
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

/// Loads some bodies for the first solve, or for a second that is warm or not.
#[inline(never)]
fn load<const D: usize>(seats: &[Seats], slots: &mut Slots, pass: &Pass, warm: Option<bool>) {
    vectorized!(simd => {
        if warm.is_none() {
            seats::place::<_, D>(simd, seats, slots.shifts, pass);
        }
        seats::load::<_, D>(simd, seats, slots, pass, warm == Some(true));
    });
}

#[inline(never)]
fn stray<const D: usize>(seats: &[Seats], slots: &Slots, pass: &Pass) -> Tally {
    vectorized!(simd => seats::stray::<_, D>(simd, seats, slots, pass.law.step))
}

#[inline(never)]
fn finish<const D: usize>(part: &mut Part, pass: &Pass) {
    if pass.drift.is_some() || pass.law.parting {
        part.scratch.tally = part.scratch.tally.and(&stray::<D>(&part.patch.seats, &part.slots, pass));
    }
    vectorized!(simd => seats::finish::<_, D>(simd, part, pass));
}

/// How far some bodies have strayed, by themselves.
fn strayed<const D: usize>(seats: &[Seats], pass: &Pass) -> Tally {
    let (mut twists, mut given, mut shifts) = <([Twist; 32], [Twist; 32], [Quad; 32])>::default();
    let batches = twists.len() / WIDTH;
    let mut slots = Slots { twists: &mut twists, given: &mut given, shifts: &mut shifts };
    seats.chunks(batches).fold(Tally::default(), |tally, seats| {
        load::<D>(seats, &mut slots, pass, None);
        tally.and(&stray::<D>(seats, &slots, pass))
    })
}

/// Whether any body is outside its skin, where only a rule or an impact can have put it.
pub fn is_left<const D: usize>(model: &Model, layout: &Layout, state: &State) -> bool {
    let pass =
        Pass { model, layout, state, moving: &state.bodies, law: Law::default(), speed: f64::INFINITY, drift: None };
    let mut seats = layout.patches.iter().map(|patch| &patch.seats).chain([&layout.blocks]);
    seats.any(|seats| strayed::<D>(seats, &pass).strayed[0] > 1.0)
}
