//! A cloth's grid as the solver stores it, with its edges and tethers.
//!
//! The grid is stored as four quarters, for the even and odd columns of its even and odd rows. Then every colour of edges
//! joins one run of consecutive places to another, and nothing has to be gathered.
//!
//! One sweep cannot carry a load along a hundred edges. So every other particle is also tethered to two nearby pins: it may be
//! no further from them than it is in the flat cloth (Kim, Chentanez and Müller, "Long range attachments", 2012).

use glam::DVec3;

use super::field::Lanes;
use crate::lanes::WIDTH;

/// Tethers are this much longer than the flat cloth, which leaves light loads to the edges.
const GIVE: f64 = 1.001;

/// The length of a tether that is not there.
const SLACK: f32 = 1e15;

/// A grid of particles, each joined by a rod to the next in its row and in its column.
#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    /// Columns and rows.
    pub grid: [usize; 2],
    /// From a particle to the next in its row, and in its column, at rest.
    pub edges: [DVec3; 2],
    /// Of the particles, row by row: zero for a pin, and none for one that is missing.
    pub inverse_masses: Vec<Option<f64>>,
    /// Whether its tethers go by the way along its edges, and so leave it as free to shear as its rods do.
    pub shears: bool,
}

/// Edges from consecutive places to consecutive places.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub starts: [usize; 2],
    /// Where it starts among all the edges.
    pub first: usize,
    /// At rest.
    pub length: f32,
}

/// Tethers from a batch of particles to one pin.
#[derive(Clone, Copy, Debug)]
pub struct Tethers {
    pub batch: usize,
    /// The pin's place.
    pub pin: usize,
    pub lengths: Lanes,
}

/// All that is constant about a cloth, until a particle is removed or its mass changes.
#[derive(Debug)]
pub struct Lattice {
    pub sheet: Sheet,
    /// The places in a row of a quarter, and in the batches that hold a quarter's particles.
    half: usize,
    pub filled: usize,
    /// The places in a quarter, with room for its runs to start a row late.
    quarter: usize,
    /// The units of length and mass.
    pub length: f64,
    pub mass: f64,
    /// At each place, zero unless a free particle is there.
    pub inverse_masses: Vec<f32>,
    pub masses: Vec<f32>,
    /// In the order of the sweep: along the rows and then down the columns, each in two colours.
    pub runs: Vec<Run>,
    /// The reduced mass of the edge from each place along its row, then down its column; zero where there is none.
    pub edges: Vec<f32>,
    pub tethers: Vec<Tethers>,
    /// The places of the pins that hold a free particle.
    pub pins: Vec<usize>,
}

impl Lattice {
    pub fn new(sheet: Sheet) -> Self {
        let half = sheet.grid[0].div_ceil(2);
        let filled = (half * sheet.grid[1].div_ceil(2)).next_multiple_of(WIDTH);
        let quarter = filled + half.next_multiple_of(WIDTH);
        let free = sheet.inverse_masses.iter().flatten().copied().filter(|&inverse| inverse > 0.0);
        let (runs, tethers, pins) = Default::default();
        let mut own = Self {
            half,
            filled,
            quarter,
            length: sheet.edges[0].length().min(sheet.edges[1].length()),
            mass: free.fold(f64::MAX, f64::min).recip(),
            inverse_masses: vec![0.0; 4 * quarter],
            masses: vec![0.0; 4 * quarter],
            edges: vec![0.0; 8 * quarter],
            sheet,
            runs,
            tethers,
            pins,
        };
        for (particle, inverse) in own.sheet.inverse_masses.iter().enumerate() {
            if let (place, Some(inverse)) = (own.place_of(particle), inverse.filter(|&inverse| inverse > 0.0)) {
                own.inverse_masses[place] = ((inverse * own.mass) as f32).min(f32::EPSILON.recip());
                own.masses[place] = own.inverse_masses[place].recip();
            }
        }
        own.join();
        own.tether();
        own
    }

    pub fn places(&self) -> usize {
        self.masses.len()
    }

    /// Where the particle of a column and a row is stored.
    fn place(&self, [column, row]: [usize; 2]) -> usize {
        (row % 2 * 2 + column % 2) * self.quarter + row / 2 * self.half + column / 2
    }

    /// The same for a particle by its number.
    pub fn place_of(&self, particle: usize) -> usize {
        self.place([particle % self.sheet.grid[0], particle / self.sheet.grid[0]])
    }

    /// The column and the row of a place.
    fn at(&self, place: usize) -> [usize; 2] {
        let (quarter, within) = (place / self.quarter, place % self.quarter);
        [within % self.half * 2 + quarter % 2, within / self.half * 2 + quarter / 2]
    }

    /// The number of the particle at a place, unless there is none.
    pub fn particle(&self, place: usize) -> Option<usize> {
        let ([column, row], [columns, rows]) = (self.at(place), self.sheet.grid);
        Some(row * columns + column)
            .filter(|&k| column < columns && row < rows && self.sheet.inverse_masses[k].is_some())
    }

    /// Where the edge from a particle to the next along an axis is among the edges.
    pub fn edge(&self, at: [usize; 2], axis: usize) -> usize {
        axis * self.places() + self.place(at)
    }

    /// The edges at a place: each one's place among the edges, and its other end.
    pub fn edges_at(&self, place: usize) -> impl Iterator<Item = (usize, usize)> {
        let at = self.at(place);
        [(0, false), (0, true), (1, false), (1, true)].into_iter().filter_map(move |(axis, onward)| {
            let mut other = at;
            other[axis] = if onward { at[axis] + 1 } else { at[axis].checked_sub(1)? };
            (other[axis] < self.sheet.grid[axis]).then(|| (self.edge(at.min(other), axis), self.place(other)))
        })
    }

    fn join(&mut self) {
        let (mut edges, mut pins) = (std::mem::take(&mut self.edges), Vec::new());
        for place in (0..self.places()).filter(|&place| self.particle(place).is_some()) {
            for (edge, other) in self.edges_at(place).filter(|&(_, other)| self.inverse_masses[other] > 0.0) {
                edges[edge] = (self.inverse_masses[place] + self.inverse_masses[other]).recip();
                pins.extend((self.inverse_masses[place] == 0.0 && pins.last() != Some(&place)).then_some(place));
            }
        }
        (self.edges, self.pins) = (edges, pins);
        let along = [[0, 0], [0, 1], [1, 0], [1, 1]].map(|at| (at, 0));
        for (at, axis) in along.into_iter().chain([[0, 0], [1, 0], [0, 1], [1, 1]].map(|at| (at, 1))) {
            let mut next = at;
            next[axis] += 1;
            let length = (self.sheet.edges[axis].length() / self.length) as f32;
            self.runs.push(Run { starts: [self.place(at), self.place(next)], first: self.edge(at, axis), length });
        }
    }

    /// Each batch takes the pin nearest to its first particle, and another nearest to its last.
    fn tether(&mut self) {
        let distance = |a: [usize; 2], b: [usize; 2]| {
            let [across, down] = [0, 1].map(|axis| self.sheet.edges[axis] * (a[axis] as f64 - b[axis] as f64));
            (if self.sheet.shears { across.length() + down.length() } else { (across + down).length() }) / self.length
        };
        let (pins, holes): (Vec<_>, _) = (self.pins.iter().map(|&pin| self.at(pin)).collect(), Holes::new(&self.sheet));
        let mut all = Vec::new();
        for batch in [0, 3 * self.quarter].into_iter().flat_map(|start| start / WIDTH..(start + self.filled) / WIDTH) {
            let mut taken = None;
            for end in [0, WIDTH - 1] {
                let [column, row] = self.at(batch * WIDTH + end);
                let from = [column.min(self.sheet.grid[0] - 1), row];
                let others = pins.iter().filter(|&&pin| Some(pin) != taken).map(|&pin| (distance(from, pin), pin));
                taken = others.min_by(|a, b| a.0.total_cmp(&b.0)).map(|found| found.1);
                let Some(pin) = taken else { break };
                let lengths: Lanes = std::array::from_fn(|lane| {
                    let place = batch * WIDTH + lane;
                    let held = self.inverse_masses[place] > 0.0 && !holes.any_between(self.at(place), pin);
                    if held { (distance(self.at(place), pin) * GIVE) as f32 } else { SLACK }
                });
                if lengths != [SLACK; WIDTH] {
                    all.push((end, Tethers { batch, pin: self.place(pin), lengths }));
                }
            }
        }
        all.sort_by_key(|(end, _)| *end);
        self.tethers = all.into_iter().map(|(_, tethers)| tethers).collect();
    }
}

/// How many particles are missing before each column and row. No tether spans a hole, so torn pieces fall away.
struct Holes {
    counts: Vec<u32>,
    pitch: usize,
}

impl Holes {
    fn new(Sheet { grid: [columns, rows], inverse_masses, .. }: &Sheet) -> Self {
        let pitch = columns + 1;
        let mut counts = vec![0; pitch * (rows + 1)];
        for (row, particles) in inverse_masses.chunks(*columns).enumerate() {
            let mut missing = 0;
            for (column, particle) in particles.iter().enumerate() {
                missing += u32::from(particle.is_none());
                counts[(row + 1) * pitch + column + 1] = counts[row * pitch + column + 1] + missing;
            }
        }
        Self { counts, pitch }
    }

    fn any_between(&self, a: [usize; 2], b: [usize; 2]) -> bool {
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| [a[axis].min(b[axis]), a[axis].max(b[axis]) + 1]);
        let count = |column: usize, row: usize| self.counts[row * self.pitch + column];
        count(right, bottom) + count(left, top) > count(left, bottom) + count(right, top)
    }
}
