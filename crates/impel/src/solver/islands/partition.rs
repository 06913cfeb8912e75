//! Divides free bodies into islands.

use std::ops::Range;

use super::Mode;
use super::modes::ends;
use crate::forest::Forest;
use crate::state::{Mobility, State};

/// Free bodies that links and candidate pairs join. Fixed and driven bodies join nothing.
#[derive(Clone, Debug, Default)]
pub struct Island {
    /// Its part of the partition's bodies.
    pub members: Range<usize>,
    pub links: usize,
    /// Its candidate pairs, those with scenery included.
    pub pairs: usize,
    /// How many of its bodies are in a pair with another.
    pub paired: usize,
    /// Whether it is linked to a driven body, or in a pair with one.
    pub is_driven: bool,
}

impl Island {
    pub fn size(&self) -> usize {
        self.members.len()
    }

    /// Whether links, more than contacts, make it what it is.
    pub fn is_mechanism(&self) -> bool {
        2 * self.links >= self.size()
    }

    /// Whether its links close many loops, as a cloth's do.
    pub fn is_mesh(&self) -> bool {
        4 * self.links > 5 * self.size()
    }
}

/// The islands of the bodies in one mode, in the order of their first bodies.
#[derive(Debug, Default)]
pub struct Partition {
    pub islands: Vec<Island>,
    /// Island by island.
    bodies: Vec<usize>,
    /// By body index, for those in the mode: its place among them, and in the end its island.
    labels: Vec<u32>,
}

impl Partition {
    /// `pairs` gives each candidate pair's bodies; the second is none for a surface.
    pub fn build(&mut self, state: &State, mode: Mode, pairs: impl Iterator<Item = (usize, Option<usize>)>) {
        let (modes, mobility) = (state.solver.modes(), &state.bodies.roster.mobility);
        let members = modes.bodies(mode);
        self.labels.resize(state.bodies.len(), 0);
        modes.each(mode).zip(0..).for_each(|(body, place)| self.labels[body] = place);
        let (mut forest, mut tallies) = (Forest::of(members.len()), vec![Island::default(); members.len()]);
        let mut connect = |sides: [Option<usize>; 2], is_link: bool| {
            let places =
                sides.map(|side| Some(self.labels[side.filter(|&body| modes.of(body) == Some(mode))?] as usize));
            let Some(first) = places[0].or(places[1]) else { return };
            if let [Some(a), Some(b)] = places {
                forest.join(a as u32, b as u32);
                if !is_link {
                    (tallies[a].paired, tallies[b].paired) = (1, 1);
                }
            }
            let tally = &mut tallies[first];
            *if is_link { &mut tally.links } else { &mut tally.pairs } += 1;
            tally.is_driven |= sides.into_iter().flatten().any(|body| mobility[body] == Mobility::Driven);
        };
        pairs.for_each(|(first, second)| connect([Some(first), second], false));
        let mut link = |link| {
            let mut ends = ends(state, link);
            let two = [ends.next(), ends.next()];
            connect(two, true);
            let mut own = two.into_iter().flatten().find(|&body| modes.of(body) == Some(mode));
            for other in ends {
                connect([own, Some(other)], true);
                own = own.or(Some(other).filter(|&body| modes.of(body) == Some(mode)));
            }
        };
        match mode {
            Mode::Exact => modes.exact_links(&state.links).for_each(|(_, exact)| link(exact)),
            _ => state.links.iter().for_each(link),
        }

        self.islands.clear();
        for (place, own) in tallies.into_iter().enumerate() {
            let root = forest.root(place as u32) as usize;
            let label = if root == place { self.islands.len() as u32 } else { self.labels[members[root] as usize] };
            self.islands.resize(self.islands.len().max(label as usize + 1), Island::default());
            self.labels[members[place] as usize] = label;
            let island = &mut self.islands[label as usize];
            island.members.end += 1;
            (island.links, island.pairs) = (island.links + own.links, island.pairs + own.pairs);
            (island.paired, island.is_driven) = (island.paired + own.paired, island.is_driven || own.is_driven);
        }
        // A counting sort, in which each range grows from its start.
        let mut start = 0;
        for island in &mut self.islands {
            start += std::mem::replace(&mut island.members, start..start).len();
        }
        self.bodies.resize(members.len(), 0);
        for body in modes.each(mode) {
            let range = &mut self.islands[self.labels[body] as usize].members;
            self.bodies[range.end] = body;
            range.end += 1;
        }
    }

    /// An island's bodies, in order.
    pub fn bodies(&self, island: usize) -> &[usize] {
        &self.bodies[self.islands[island].members.clone()]
    }

    /// The island of a body that was in the mode.
    pub fn island_of(&self, body: usize) -> usize {
        self.labels[body] as usize
    }
}
