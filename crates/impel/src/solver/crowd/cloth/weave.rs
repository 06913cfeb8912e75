//! A cloth's grid as the solver stores it, with its edges and tethers.
//!
//! The grid is stored as four lattices, for the even and odd columns of its even and odd rows. Then every colour of edges
//! joins one run of consecutive places to another, and nothing has to be gathered.
//!
//! One sweep cannot carry a load along a hundred edges. So every other particle is also tethered to two nearby pins: it may be
//! no further from them than it is in the flat cloth (Kim, Chentanez and Müller, "Long range attachments", 2012).

use crate::model::Cloth;
use crate::solver::crowd::cast::Seal;
use crate::solver::crowd::lanes::{Lanes, WIDTH};
use crate::state::{Bodies, BodyId, Column, Mobility};

/// Tethers are this much longer than the flat cloth, which leaves light loads to the edges.
const GIVE: f64 = 1.001;

/// The length of a tether that is not there.
const SLACK: f32 = 1e15;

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
#[derive(Clone, Debug)]
pub struct Weave {
    pub seal: Seal,
    /// Columns and rows.
    pub grid: [usize; 2],
    /// The places in a row of a lattice, and in the batches that hold a lattice's particles.
    half: usize,
    pub filled: usize,
    /// The places in a lattice, with room for its runs to start a row late.
    lattice: usize,
    /// The units of length and mass.
    pub length: f64,
    pub mass: f64,
    /// The body at each place.
    pub rows: Vec<Option<u32>>,
    /// The first particle's row, if none is missing.
    pub whole: Option<usize>,
    /// At each place, zero unless a free particle is there.
    pub inverse_masses: Vec<f32>,
    pub masses: Vec<f32>,
    /// In the order of the sweep: along the rows and then down the columns, each in two colours.
    pub runs: Vec<Run>,
    /// The reduced mass of the edge from each place along its row, then down its column; zero where there is none.
    pub edges: Vec<f32>,
    pub tethers: Vec<Tethers>,
    /// The places of the driven particles.
    pub driven: Vec<usize>,
}

impl Weave {
    pub fn new(cloth: &Cloth, bodies: &Bodies) -> Self {
        let (half, mass) = (cloth.columns.div_ceil(2), bodies.column(Column::MASS));
        let members = bodies.roster.ranges[cloth.group as usize].clone();
        let filled = (half * cloth.rows.div_ceil(2)).next_multiple_of(WIDTH);
        let lattice = filled + half.next_multiple_of(WIDTH);
        let places = 4 * lattice;
        let mut weave = Self {
            seal: Seal::new(bodies, &[Column::MASS]),
            grid: [cloth.columns, cloth.rows],
            half,
            filled,
            lattice,
            length: cloth.across.length().min(cloth.down.length()),
            mass: mass[members].iter().copied().fold(f64::MIN_POSITIVE, f64::max),
            rows: vec![None; places],
            whole: cloth.ids.clone().map(|id| bodies.row(BodyId(id))).reduce(|first, row| row.and(first)).flatten(),
            inverse_masses: vec![0.0; places],
            masses: vec![0.0; places],
            runs: Vec::new(),
            edges: Vec::new(),
            tethers: Vec::new(),
            driven: Vec::new(),
        };
        let mut pins = Vec::new();
        for (index, id) in cloth.ids.clone().enumerate() {
            let Some(row) = bodies.row(BodyId(id)) else { continue };
            let at = [index % cloth.columns, index / cloth.columns];
            let place = weave.place(at);
            weave.rows[place] = Some(row as u32);
            match bodies.roster.mobility[row] {
                Mobility::Free => {
                    weave.masses[place] = (mass[row] / weave.mass) as f32;
                    weave.inverse_masses[place] = 1.0 / weave.masses[place].max(f32::EPSILON);
                }
                Mobility::Fixed => pins.push(at),
                Mobility::Driven => {
                    pins.push(at);
                    weave.driven.push(place);
                }
            }
        }
        weave.join(cloth);
        weave.tether(cloth, &pins);
        weave
    }

    /// The same cloth among other bodies, unless the cloth itself has changed.
    pub fn renumbered(&self, cloth: &Cloth, bodies: &Bodies) -> Option<Self> {
        let [old, new] = [&self.seal.roster, &bodies.roster].map(|roster| roster.ranges[cloth.group as usize].clone());
        let moved = |row: u32| (row as usize - old.start + new.start) as u32;
        let rows: Vec<_> = self.rows.iter().map(|row| row.map(moved)).collect();
        let weighs = |(row, &mass): (&Option<u32>, &f32)| {
            mass == 0.0 || row.is_some_and(|row| (bodies.column(Column::MASS)[row as usize] / self.mass) as f32 == mass)
        };
        let same = self.seal.roster.ids[old.clone()] == bodies.roster.ids[new.clone()];
        (same && rows.iter().zip(&self.masses).all(weighs)).then(|| {
            let whole = self.whole.map(|row| moved(row as u32) as usize);
            Self { seal: Seal::new(bodies, &[Column::MASS]), rows, whole, ..self.clone() }
        })
    }

    /// Where the particle of a column and a row is stored.
    pub fn place(&self, [column, row]: [usize; 2]) -> usize {
        (row % 2 * 2 + column % 2) * self.lattice + row / 2 * self.half + column / 2
    }

    /// The column and the row of a place.
    pub fn at(&self, place: usize) -> [usize; 2] {
        let (lattice, within) = (place / self.lattice, place % self.lattice);
        [within % self.half * 2 + lattice % 2, within / self.half * 2 + lattice / 2]
    }

    /// Where the edge from a particle to the next along an axis is among the edges.
    pub fn edge(&self, at: [usize; 2], axis: usize) -> usize {
        axis * self.rows.len() + self.place(at)
    }

    /// The edges at a place: each one's place among the edges, and its other end.
    pub fn edges_at(&self, place: usize) -> impl Iterator<Item = (usize, usize)> {
        let at = self.at(place);
        [(0, false), (0, true), (1, false), (1, true)].into_iter().filter_map(move |(axis, onward)| {
            let mut other = at;
            other[axis] = if onward { at[axis] + 1 } else { at[axis].checked_sub(1)? };
            (other[axis] < self.grid[axis]).then(|| (self.edge(at.min(other), axis), self.place(other)))
        })
    }

    fn join(&mut self, cloth: &Cloth) {
        self.edges = vec![0.0; 2 * self.rows.len()];
        for place in (0..self.rows.len()).filter(|&place| self.rows[place].is_some()) {
            for (edge, other) in self.edges_at(place).collect::<Vec<_>>() {
                let inverse = self.inverse_masses[place] + self.inverse_masses[other];
                if self.rows[other].is_some() && inverse > 0.0 {
                    self.edges[edge] = 1.0 / inverse;
                }
            }
        }
        let along = [[0, 0], [0, 1], [1, 0], [1, 1]].map(|at| (at, 0, cloth.across));
        let down = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|at| (at, 1, cloth.down));
        for (at, axis, rest) in along.into_iter().chain(down) {
            let mut next = at;
            next[axis] += 1;
            let (starts, length) = ([self.place(at), self.place(next)], (rest.length() / self.length) as f32);
            self.runs.push(Run { starts, first: self.edge(at, axis), length });
        }
    }

    /// Each batch takes the pin nearest to its first particle, and another nearest to its last.
    fn tether(&mut self, cloth: &Cloth, pins: &[[usize; 2]]) {
        let distance = |a: [usize; 2], b: [usize; 2]| {
            (cloth.across * (a[0] as f64 - b[0] as f64) + cloth.down * (a[1] as f64 - b[1] as f64)).length()
                / self.length
        };
        // A pin among other pins is never the nearest.
        let is_free = |(_, other): (usize, usize)| self.inverse_masses[other] > 0.0;
        let pins: Vec<_> = pins.iter().copied().filter(|&pin| self.edges_at(self.place(pin)).any(is_free)).collect();
        let holes = Holes::new(self);
        let mut all = Vec::new();
        for batch in [0, 3 * self.lattice].into_iter().flat_map(|start| start / WIDTH..(start + self.filled) / WIDTH) {
            let mut taken = None;
            for end in [0, WIDTH - 1] {
                let [column, row] = self.at(batch * WIDTH + end);
                let from = [column.min(cloth.columns - 1), row];
                let others = pins.iter().copied().filter(|&pin| Some(pin) != taken);
                taken = others
                    .map(|pin| (distance(from, pin), pin))
                    .min_by(|a, b| a.0.total_cmp(&b.0))
                    .map(|found| found.1);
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
    fn new(weave: &Weave) -> Self {
        let ([columns, rows], pitch) = (weave.grid, weave.grid[0] + 1);
        let mut counts = vec![0; pitch * (rows + 1)];
        for row in 0..rows {
            let mut missing = 0;
            for column in 0..columns {
                missing += u32::from(weave.rows[weave.place([column, row])].is_none());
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
