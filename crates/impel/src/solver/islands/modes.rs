//! Which kernel steps each free body.

use std::ops::Range;
use std::sync::Arc;

use crate::collide;
use crate::model::{Collisions, Link, Model};
use crate::solver::rigid;
use crate::state::{Bodies, Mobility, Roster, State};

/// How a free body is stepped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// By the f64 kernel, which converges in every step.
    Exact,
    /// By the f32 SIMD kernel.
    Wide,
    /// Not at all, until something disturbs it.
    Asleep,
    /// By the forces alone: it can meet nothing, has no link, and keeps its axis of spin.
    Ballistic,
}

/// Every free body's mode. Lists hold body indices, in order.
#[derive(Clone, Debug, Default)]
pub struct Modes {
    /// Whose indices these are.
    roster: Arc<Roster>,
    /// None for a fixed or a driven body.
    by_body: Vec<Option<Mode>>,
    /// By mode.
    lists: [Arc<[u32]>; 4],
    /// The exact bodies and the driven ones.
    moving: Vec<u32>,
    /// The exact bodies and the ballistic ones.
    stepped: Vec<Range<usize>>,
    /// The first and last key of each run of links that hold an exact body.
    exact_links: Vec<[[u32; 2]; 2]>,
    /// Whether any two bodies might meet.
    pub bodies_meet: bool,
    /// Of the least ball about its centre that holds any free body that can meet something.
    pub largest_radius: f64,
}

impl Modes {
    /// A body's mode; none if it is fixed or driven.
    #[inline]
    pub fn of(&self, body: usize) -> Option<Mode> {
        self.by_body[body]
    }

    /// Whether a body is fixed or asleep.
    #[inline]
    pub fn is_inert(&self, body: usize) -> bool {
        self.by_body[body] == Some(Mode::Asleep) || self.roster.mobility[body] == Mobility::Fixed
    }

    /// The bodies in a mode. The pointer changes only when they do, or the roster.
    #[inline]
    pub fn bodies(&self, mode: Mode) -> &Arc<[u32]> {
        &self.lists[mode as usize]
    }

    /// The indices of the bodies in a mode.
    #[inline]
    pub fn each(&self, mode: Mode) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.bodies(mode).iter().map(|&body| body as usize)
    }

    /// The bodies whose paths the exact kernel follows: its own, and the driven ones.
    #[inline]
    pub fn moving(&self) -> &[u32] {
        &self.moving
    }

    /// The bodies that a Verlet step's own drift moves: the exact and the ballistic ones.
    #[inline]
    pub fn stepped(&self) -> &[Range<usize>] {
        &self.stepped
    }

    /// The links that hold an exact body, with their places in the list. Links may have broken since the modes were set.
    pub fn exact_links<'a>(&'a self, links: &'a [Link]) -> impl Iterator<Item = (usize, &'a Link)> {
        self.exact_links.iter().flat_map(move |&[first, last]| {
            let start = links.partition_point(|link| [link.set, link.index] < first);
            (start..).zip(&links[start..]).take_while(move |(_, link)| [link.set, link.index] <= last)
        })
    }

    /// Whether its indices are those of these bodies.
    #[inline]
    pub fn fits(&self, bodies: &Bodies) -> bool {
        Arc::ptr_eq(&self.roster, &bodies.roster)
    }

    /// The modes of a state whose bodies or links have changed. Each body keeps its own, and a new one starts exact.
    pub(super) fn renewed(&self, model: &Model, state: &State) -> Self {
        let (bodies, roster) = (&state.bodies, &state.bodies.roster);
        let mut by_body = vec![None; bodies.len()];
        for (&id, &mode) in self.roster.ids.iter().zip(&self.by_body) {
            bodies.index_of(id).into_iter().for_each(|body| by_body[body] = mode);
        }
        let mut is_linked = vec![false; bodies.len()];
        state.links.iter().flat_map(|link| ends(state, link)).for_each(|body| is_linked[body] = true);
        let bodies_meet = collide::any_can_meet(model, bodies);
        let is_ballistic = |body: usize| {
            model.surfaces.is_empty()
                && !is_linked[body]
                && (!bodies_meet || model.groups[roster.group[body] as usize].collisions == Collisions::None)
                && rigid::is_round(bodies.moments(model.world.dimensions, body))
        };
        for (body, mode) in by_body.iter_mut().enumerate() {
            *mode = (roster.mobility[body] == Mobility::Free).then(|| match *mode {
                Some(Mode::Asleep) => Mode::Asleep,
                _ if is_ballistic(body) => Mode::Ballistic,
                None | Some(Mode::Ballistic) => Mode::Exact,
                Some(kept) => kept,
            });
        }
        let solid = (0..bodies.len()).filter(|&body| by_body[body].is_some_and(|mode| mode != Mode::Ballistic));
        let largest_radius = solid.map(|body| bodies.shape(body).bounding_radius()).fold(0.0, f64::max);
        Self { bodies_meet, largest_radius, ..self.listing(state, by_body) }
    }

    /// The same but for some bodies' modes.
    pub(super) fn with(&self, state: &State, changes: impl Iterator<Item = (usize, Mode)>) -> Self {
        let mut by_body = self.by_body.clone();
        changes.for_each(|(body, mode)| by_body[body] = Some(mode));
        self.listing(state, by_body)
    }

    fn listing(&self, state: &State, by_body: Vec<Option<Mode>>) -> Self {
        let roster = &state.bodies.roster;
        let (mut lists, mut moving, mut stepped) = ([const { Vec::new() }; 4], Vec::new(), Vec::new());
        for (body, &mode) in by_body.iter().enumerate() {
            if let Some(mode) = mode {
                lists[mode as usize].push(body as u32);
            }
            if mode == Some(Mode::Exact) || roster.mobility[body] == Mobility::Driven {
                moving.push(body as u32);
            }
            if matches!(mode, Some(Mode::Exact | Mode::Ballistic)) {
                extend(&mut stepped, body);
            }
        }
        let lists = std::array::from_fn(|mode| match &self.lists[mode] {
            same if self.fits(&state.bodies) && **same == *lists[mode] => Arc::clone(same),
            _ => lists[mode].as_slice().into(),
        });
        let mut runs = Vec::new();
        for (place, link) in state.links.iter().enumerate() {
            if ends(state, link).any(|body| by_body[body] == Some(Mode::Exact)) {
                extend(&mut runs, place);
            }
        }
        let key = |place: usize| [state.links[place].set, state.links[place].index];
        let exact_links = runs.into_iter().map(|run| [key(run.start), key(run.end - 1)]).collect();
        Self { roster: Arc::clone(roster), by_body, lists, moving, stepped, exact_links, ..*self }
    }

    pub fn bytes(&self) -> usize {
        5 * self.by_body.len() + size_of_val(self.moving.as_slice())
    }
}

/// The bodies at a link's ends.
pub(super) fn ends(state: &State, link: &Link) -> impl Iterator<Item = usize> {
    link.bodies().filter_map(|id| state.bodies.index_of(id))
}

/// Adds an index, which is past all the others, to some ranges.
fn extend(ranges: &mut Vec<Range<usize>>, index: usize) {
    match ranges.last_mut() {
        Some(last) if last.end == index => last.end += 1,
        _ => ranges.push(index..index + 1),
    }
}
