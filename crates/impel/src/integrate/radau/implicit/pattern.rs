//! Which entries of the Jacobian can matter, and how to find and factor them cheaply.

use std::ops::Range;

use super::modes::PAIRS;
use super::skyline::Profile;

/// The most entries of one half of a factor. All the factors together then take 256 MB.
const MOST_ENTRIES: usize = 1 << 21;
/// The evaluations of an explicit step that stiffness holds down, and of an implicit step's iterations.
const EXPLICIT_EVALUATIONS: f64 = 50.0;
const ITERATED_EVALUATIONS: f64 = 50.0;
/// The complex products that take as long as evaluating the forces on one body, or between two.
const PRODUCTS_IN_A_FORCE: f64 = 15.0;

/// One body, as its system tells of it.
#[derive(Clone, Debug, Default)]
pub struct Coupling {
    /// Its axes if it is free, and then its rates.
    pub components: Vec<usize>,
    /// The bodies on which its accelerations and rates may depend stiffly.
    pub reads: Vec<usize>,
    /// The largest length, besides positions, that its forces are known to be worked out from.
    pub length: f64,
}

#[derive(Debug, Default)]
pub struct Pattern {
    /// Each reads itself too, and only bodies that have components.
    pub bodies: Vec<Coupling>,
    /// By body: those that read it.
    pub readers: Vec<Vec<usize>>,
    /// By body: its components' places among the unknowns.
    pub places: Vec<Range<usize>>,
    /// By place: the component.
    pub unknowns: Vec<usize>,
    pub profile: Profile,
    /// Sets of bodies no two of which have a reader in common, so that they can be nudged together (Curtis, Powell and
    /// Reid 1974).
    pub colours: Vec<Vec<usize>>,
    /// How many explicit steps an implicit one costs.
    pub price: f64,
}

impl Pattern {
    /// None if the factors would be too large.
    pub fn new(mut bodies: Vec<Coupling>) -> Option<Self> {
        let moves: Vec<bool> = bodies.iter().map(|body| !body.components.is_empty()).collect();
        let mut readers = vec![Vec::new(); bodies.len()];
        for (own, body) in bodies.iter_mut().enumerate() {
            body.reads.push(own);
            body.reads.retain(|&other| moves[own] && moves[other]);
            body.reads.sort_unstable();
            body.reads.dedup();
            body.reads.iter().for_each(|&other| readers[other].push(own));
        }
        let mut pattern = Self { places: vec![0..0; bodies.len()], bodies, readers, ..Self::default() };
        let order = pattern.order();
        for &body in &order {
            let start = pattern.unknowns.len();
            pattern.unknowns.extend(&pattern.bodies[body].components);
            pattern.places[body] = start..pattern.unknowns.len();
        }
        let firsts = order.iter().flat_map(|&body| {
            let first = pattern.neighbours(body).map(|other| pattern.places[other].start).min();
            std::iter::repeat_n(first.unwrap_or(0), pattern.places[body].len())
        });
        pattern.profile = Profile::new(firsts.collect());
        if pattern.profile.entries() > MOST_ENTRIES {
            return None;
        }
        pattern.colours = pattern.colour();
        pattern.price = pattern.price();
        Some(pattern)
    }

    /// The bodies that a body reads or is read by, some of them twice.
    pub fn neighbours(&self, body: usize) -> impl Iterator<Item = usize> {
        self.bodies[body].reads.iter().chain(&self.readers[body]).copied()
    }

    /// The most components that any of these bodies has.
    pub fn width(&self, bodies: &[usize]) -> usize {
        bodies.iter().map(|&body| self.places[body].len()).max().unwrap_or(0)
    }

    /// The reverse Cuthill–McKee order, which keeps coupled bodies near each other.
    fn order(&self) -> Vec<usize> {
        let degree = |&body: &usize| self.bodies[body].reads.len() + self.readers[body].len();
        let mut seeds: Vec<usize> = (0..self.bodies.len()).collect();
        seeds.sort_by_key(degree);
        let (mut order, mut seen, mut next) = (Vec::new(), vec![false; seeds.len()], 0);
        let mut is_new = |body: &usize| !std::mem::replace(&mut seen[*body], true);
        for seed in seeds {
            order.extend(Some(seed).filter(&mut is_new));
            while let Some(&body) = order.get(next) {
                let known = order.len();
                order.extend(self.neighbours(body).filter(&mut is_new));
                order[known..].sort_by_key(degree);
                next += 1;
            }
        }
        order.reverse();
        order
    }

    /// Gives each body the first colour that is free.
    fn colour(&self) -> Vec<Vec<usize>> {
        let (mut colours, mut given) = (Vec::<Vec<usize>>::new(), vec![usize::MAX; self.bodies.len()]);
        // By colour: the last body that could not have it.
        let mut refused = Vec::new();
        for (body, readers) in self.readers.iter().enumerate() {
            for &rival in readers.iter().flat_map(|&reader| &self.bodies[reader].reads).filter(|&&rival| rival < body) {
                refused[given[rival]] = body;
            }
            given[body] = refused.iter().position(|&last| last != body).unwrap_or_else(|| {
                refused.push(usize::MAX);
                colours.push(Vec::new());
                colours.len() - 1
            });
            colours[given[body]].push(body);
        }
        colours
    }

    fn price(&self) -> f64 {
        let forces: usize = self.bodies.iter().map(|body| body.reads.len()).sum();
        // Two sides of a position, and two of a velocity.
        let nudges: usize = self.colours.iter().map(|bodies| 4 * self.width(bodies)).sum();
        let factors = PAIRS as f64 * self.profile.work() / (PRODUCTS_IN_A_FORCE * forces.max(1) as f64);
        (ITERATED_EVALUATIONS + nudges as f64 + factors) / EXPLICIT_EVALUATIONS
    }
}
