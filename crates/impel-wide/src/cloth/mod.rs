//! Cloth: the rods of a grid, packed so that a sweep needs no look-ups.

mod field;
mod lattice;
mod solver;
mod sweep;

use std::sync::Arc;

use glam::DVec3;

use self::field::Field;
use self::lattice::Lattice;
pub use self::lattice::Sheet;
pub use self::solver::ClothSolver;
use self::sweep::Impulses;
use crate::lanes::WIDTH;
use crate::scene::NOBODY;

/// What a cloth carries from step to step. A clone shares everything.
#[derive(Clone, Debug)]
pub struct Cloth {
    lattice: Arc<Lattice>,
    /// The index of the body at each place.
    bodies: Arc<[u32]>,
    warm_start: Arc<WarmStart>,
}

/// The impulses of a solve, and where the particles were.
#[derive(Clone, Debug, Default)]
struct WarmStart {
    impulses: Impulses,
    position: Field,
    /// The acceleration that an impulse of one stands for.
    strength: f64,
}

impl Cloth {
    /// `index` gives each particle's body. The cloth takes over what it can of an old one's lattice and load.
    pub fn new(sheet: Sheet, index: impl Fn(usize) -> u32, old: Option<&Self>) -> Self {
        let (lattice, warm_start) = match old {
            Some(old) if old.lattice.sheet == sheet => (Arc::clone(&old.lattice), Arc::clone(&old.warm_start)),
            _ => {
                let (lattice, mut warm_start) =
                    (Lattice::new(sheet), old.map_or_else(WarmStart::default, |old| (*old.warm_start).clone()));
                warm_start.impulses.tethers = vec![[0.0; WIDTH]; lattice.tethers.len()];
                warm_start.impulses.edges.resize(lattice.edges.len(), 0.0);
                let edges = warm_start.impulses.edges.iter_mut().zip(&lattice.edges);
                edges.for_each(|(impulse, &mass)| *impulse *= f32::from(mass > 0.0));
                warm_start.position.0.iter_mut().for_each(|values| values.resize(lattice.places(), 0.0));
                (Arc::new(lattice), Arc::new(warm_start))
            }
        };
        let bodies = (0..lattice.places()).map(|place| lattice.particle(place).map_or(NOBODY, &index)).collect();
        Self { lattice, bodies, warm_start }
    }

    /// As in its [`Sheet`].
    pub fn shears(&self) -> bool {
        self.lattice.sheet.shears
    }

    /// About how much memory it holds, without the lattice.
    pub fn bytes(&self) -> usize {
        let WarmStart { impulses, position, .. } = &*self.warm_start;
        size_of_val(&*impulses.edges) + size_of_val(&*impulses.tethers) + 3 * size_of_val(&*position.0[0])
    }

    fn force(&self) -> f64 {
        self.warm_start.strength * self.lattice.mass
    }

    /// The tension in the edge from a particle, by its column and row, to the next along an axis.
    pub fn tension(&self, at: [usize; 2], axis: usize) -> f64 {
        f64::from(self.warm_start.impulses.edges[self.lattice.edge(at, axis)]) * self.force()
    }

    /// The force on a particle from each of its edges, with the particle at the other end.
    pub fn edge_forces(&self, particle: usize) -> impl Iterator<Item = (usize, DVec3)> {
        let pulls = self.warm_start.along_edges(&self.lattice, self.lattice.place_of(particle));
        pulls.filter_map(|(other, impulse)| Some((self.lattice.particle(other)?, impulse * self.force())))
    }

    /// Each particle that a tether pulls, with that force.
    pub fn tether_forces(&self) -> impl Iterator<Item = (usize, DVec3)> {
        let ends =
            self.warm_start.along_tethers(&self.lattice).flat_map(|([place, pin], on)| [(place, -on), (pin, on)]);
        ends.filter_map(|(place, impulse)| Some((self.lattice.particle(place)?, impulse * self.force())))
    }
}

impl WarmStart {
    fn direction(&self, from: usize, to: usize) -> DVec3 {
        (self.position.get(to) - self.position.get(from)).normalize_or_zero().as_dvec3()
    }

    /// The other end of each edge at a place, and its impulse on the particle there.
    fn along_edges(&self, lattice: &Lattice, place: usize) -> impl Iterator<Item = (usize, DVec3)> {
        let pull = move |(edge, other)| (other, self.direction(place, other) * f64::from(self.impulses.edges[edge]));
        lattice.edges_at(place).map(move |edge: (usize, usize)| pull(edge))
    }

    /// Each taut tether: the places of its particle and its pin, and its impulse on the pin.
    fn along_tethers(&self, lattice: &Lattice) -> impl Iterator<Item = ([usize; 2], DVec3)> {
        lattice.tethers.iter().zip(&self.impulses.tethers).flat_map(move |(tethers, speeds)| {
            (tethers.batch * WIDTH..).zip(*speeds).filter(|&(_, speed)| speed > 0.0).map(move |(place, speed)| {
                ([place, tethers.pin], self.direction(tethers.pin, place) * f64::from(speed * lattice.masses[place]))
            })
        })
    }
}
