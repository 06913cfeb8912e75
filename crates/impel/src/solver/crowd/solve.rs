//! One solve over a whole layout: load the bodies, warm start, sweep, and work out what changed.

use rayon::prelude::*;

use super::contacts::Contacts;
use super::grip::Law;
use super::lanes::{Quad, vectorized};
use super::layout::Layout;
use super::seats::{self, Seats, Start};
use super::tree::{Part, Scratch, Slots, Span, Tally};
use super::twists::quads_each;
use super::{Beat, Other, balls, faces, touches};
use crate::model::Model;
use crate::state::{Bodies, State};

/// Sweeps, after the first, in a round of parting.
const PARTING_SWEEPS: usize = 3;

/// An [`Echo`](super::contacts::Echo) gathers round-off, so after this many steps the warm start is summed afresh from the impulses.
const ECHO_STEPS: u32 = 16;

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
    twists: Vec<Quad>,
    pub given: Vec<Quad>,
    shifts: Vec<Quad>,
    scratch: Vec<Scratch>,
}

impl Bench {
    pub fn span<'a, const D: usize>(&'a mut self, contacts: &'a mut Contacts, echo: &'a [Quad]) -> Span<'a> {
        let (layout, slots) = (&*contacts.layout, contacts.layout.slots());
        self.twists.resize(slots * quads_each(D), Quad::default());
        self.given.resize(slots * quads_each(D), Quad::default());
        self.shifts.resize(slots, Quad::default());
        self.scratch.resize_with(layout.patches.len(), Scratch::default);
        let slots = Slots { twists: &mut self.twists, given: &mut self.given, shifts: &mut self.shifts, echo };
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
        let echo = old.echo.changes();
        let (mut span, law) = (self.span::<D>(new, echo.unwrap_or_default()), &pass.law);
        span.seams_last(&|mut part| {
            part.scratch.tally = Tally::default();
            part.scratch.bouncy.clear();
            part.held.began.clear();
            vectorized!(simd => seats::place::<_, D>(simd, &mut part, pass));
            load::<D>(&mut part, pass, echo.map_or(Start::Cold, |_| Start::Echo(warm)));
            let old = &old.held[part.index];
            touches::find::<D>(&mut part, old, pass);
            vectorized!(simd => {
                if echo.is_none() {
                    balls::warm_start::<_, D>(simd, &mut part, &old.grips, warm);
                }
                faces::warm_start::<_, D>(simd, &mut part, warm);
                faces::engage::<_, D>(simd, &mut part, law);
            });
        });
        span.seams_first(&|mut part| {
            let old = &old.held[part.index].grips;
            vectorized!(simd => balls::hold::<_, D>(simd, &mut part, law, old, warm));
            sweep_faces::<D>(&mut part, law, true);
            faces::note(&mut part);
            if !law.parting {
                faces::account::<D>(&mut part, pass, false);
                finish::<D>(&mut part, pass);
            }
        });
        for round in (1..=PARTING_SWEEPS).filter(|_| law.parting) {
            span.seams_first(&|mut part| {
                relax::<D>(&mut part, law);
                if round == PARTING_SWEEPS {
                    finish::<D>(&mut part, pass);
                }
            });
        }
        self.tally().and(&stray::<D>(&pass.layout.blocks, pass))
    }

    /// The second solve. It keeps the impulses that it finds, unless the step is too short to measure them.
    pub fn settle<const D: usize>(&mut self, pass: &Pass, old: &Contacts, new: &mut Contacts, beat: Beat) -> Tally {
        let age = old.echo.changes().map_or(0, |_| old.echo.age) + 1;
        let echoes =
            beat.second_kick && !beat.short && age < ECHO_STEPS && new.held.iter().any(|held| held.grips.any_live());
        let mut span = self.span::<D>(new, &[]);
        span.seams_last(&|mut part| {
            part.scratch.tally = Tally::default();
            load::<D>(&mut part, pass, if beat.second_kick { Start::Warm } else { Start::Cold });
        });
        let sweep = |mut part: Part| {
            relax::<D>(&mut part, &pass.law);
            faces::account::<D>(&mut part, pass, !beat.short);
            if beat.short {
                balls::restore::<D>(&mut part.held.grips, &old.held[part.index].grips);
            }
            finish::<D>(&mut part, pass);
        };
        span.walk(&sweep, &|mut part| {
            if echoes {
                vectorized!(simd => faces::withdraw::<_, D>(simd, &mut part));
            }
        });
        if echoes {
            std::mem::swap(&mut new.echo.changes, &mut self.twists);
            new.echo.age = age;
        }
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

#[inline(never)]
fn load<const D: usize>(part: &mut Part, pass: &Pass, start: Start) {
    vectorized!(simd => seats::load::<_, D>(simd, part, pass, start));
}

#[inline(never)]
fn finish<const D: usize>(part: &mut Part, pass: &Pass) {
    vectorized!(simd => seats::finish::<_, D>(simd, part, pass));
}

#[inline(never)]
fn stray<const D: usize>(seats: &Seats, pass: &Pass) -> Tally {
    vectorized!(simd => seats::stray::<_, D>(simd, seats, pass))
}

/// Whether any body is outside its skin, where only a rule or an impact can have put it.
pub fn is_left<const D: usize>(model: &Model, layout: &Layout, state: &State) -> bool {
    let pass =
        Pass { model, layout, state, moving: &state.bodies, law: Law::default(), speed: f64::INFINITY, drift: None };
    let is_left = |seats: &Seats| stray::<D>(seats, &pass).strayed[0] > 1.0;
    is_left(&layout.blocks) || layout.patches.par_iter().any(|patch| is_left(&patch.seats))
}
