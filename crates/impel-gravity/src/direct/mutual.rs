//! Bodies that all pull each other. By Newton's third law, one square root and one division serve both of a pair.
//!
//! The triangle of pairs is halved again and again into tiles. Tiles that run at the same time share no body, and each
//! body meets its tiles in an order that the halving alone fixes.

use fearless_simd::{Level, dispatch, f64x4, prelude::*};

use super::{LANES, cube};
use crate::{Field, System};

/// The longest side of a tile, in blocks: 16 KiB, which stays in the first-level cache.
const TILE: usize = 64;

/// Where the unused lanes of the last block sit: so far off that 1/r³ is 0, yet r² is finite.
const NOWHERE: f64 = 1e150;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Block {
    position: [[f64; LANES]; 3],
    mass: [f64; LANES],
    /// Acceleration and potential, over G.
    sum: [[f64; LANES]; 4],
}

/// Room for r³ from one body to each of a tile's columns.
type Cubes = [[f64; LANES]; TILE];

#[derive(Clone, Copy)]
struct Kernel {
    level: Level,
    softening_squared: f64,
    with_potential: bool,
}

/// Adds the pulls among these bodies.
pub fn pull(system: &System, bodies: &[usize], field: &mut Field) {
    if bodies.len() < 2 {
        return;
    }
    let empty = Block { position: [[NOWHERE; LANES]; 3], mass: [0.0; LANES], sum: [[0.0; LANES]; 4] };
    let mut blocks = vec![empty; bodies.len().div_ceil(LANES)];
    for (block, bodies) in blocks.iter_mut().zip(bodies.chunks(LANES)) {
        for (lane, &body) in bodies.iter().enumerate() {
            [block.position[0][lane], block.position[1][lane], block.position[2][lane]] = system.place(body);
            block.mass[lane] = system.mass[body];
        }
    }
    let kernel = Kernel {
        level: Level::new(),
        softening_squared: system.softening * system.softening,
        with_potential: !field.potential.is_empty(),
    };
    kernel.within(&mut blocks);
    for (block, bodies) in blocks.iter().zip(bodies.chunks(LANES)) {
        for (lane, &body) in bodies.iter().enumerate() {
            field.add(body, system.g, std::array::from_fn(|part| block.sum[part][lane]));
        }
    }
}

fn halves(blocks: &mut [Block]) -> (&mut [Block], &mut [Block]) {
    blocks.split_at_mut(blocks.len() / 2)
}

impl Kernel {
    fn within(self, blocks: &mut [Block]) {
        if blocks.len() <= TILE {
            self.within_tile(blocks, &mut [[0.0; LANES]; TILE]);
        } else {
            let (first, second) = halves(blocks);
            rayon::join(|| self.within(first), || self.within(second));
            self.between(first, second);
        }
    }

    fn between(self, rows: &mut [Block], columns: &mut [Block]) {
        if columns.len() <= TILE {
            self.tile(rows, columns, &mut [[0.0; LANES]; TILE]);
        } else {
            let ((top, bottom), (left, right)) = (halves(rows), halves(columns));
            rayon::join(|| self.between(top, left), || self.between(bottom, right));
            rayon::join(|| self.between(top, right), || self.between(bottom, left));
        }
    }

    fn within_tile(self, blocks: &mut [Block], cubes: &mut Cubes) {
        if let [block] = blocks {
            return self.within_block(block);
        }
        let (first, second) = halves(blocks);
        self.within_tile(first, cubes);
        self.within_tile(second, cubes);
        self.tile(first, second, cubes);
    }

    fn within_block(self, block: &mut Block) {
        let count = block.mass.iter().take_while(|&&mass| mass != 0.0).count();
        for i in 1..count {
            for j in 0..i {
                let [x, y, z] = block.position.each_ref().map(|axis| axis[j] - axis[i]);
                let squared = self.softening_squared + x * x + y * y + z * z;
                let strength = 1.0 / (squared * squared.sqrt());
                let (on_i, on_j) = (block.mass[j] * strength, block.mass[i] * strength);
                let [sum_x, sum_y, sum_z, potential] = &mut block.sum;
                for (sum, offset) in [(sum_x, x), (sum_y, y), (sum_z, z)] {
                    sum[i] += on_i * offset;
                    sum[j] -= on_j * offset;
                }
                potential[i] -= on_i * squared;
                potential[j] -= on_j * squared;
            }
        }
    }

    fn tile(self, rows: &mut [Block], columns: &mut [Block], cubes: &mut Cubes) {
        if self.with_potential {
            dispatch!(self.level, simd => tile::<_, 4>(simd, self.softening_squared, rows, columns, cubes));
        } else {
            dispatch!(self.level, simd => tile::<_, 3>(simd, self.softening_squared, rows, columns, cubes));
        }
    }
}

/// Every body of `rows` with every body of `columns`, into the first `PARTS` of their sums.
#[inline(always)]
fn tile<S: Simd, const PARTS: usize>(
    simd: S,
    softening_squared: f64,
    rows: &mut [Block],
    columns: &mut [Block],
    cubes: &mut Cubes,
) {
    // A row's square roots are taken while the row before it is summed. Both chains are then short enough for the
    // CPU to overlap, which keeps its one slow divider busy.
    for (column, slot) in columns.iter().zip(cubes.iter_mut()) {
        cube(offset(simd, column, place(rows, 0), softening_squared)[3]).store_array(slot);
    }
    let count = rows.len() * LANES;
    for row in 0..count {
        let (here, next) = (place(rows, row), place(rows, (row + 1).min(count - 1)));
        let (block, lane) = (&mut rows[row / LANES], row % LANES);
        let mass = block.mass[lane];
        let mut own = [f64x4::splat(simd, 0.0); PARTS];
        for (column, slot) in columns.iter_mut().zip(cubes.iter_mut()) {
            let strength = f64x4::splat(simd, 1.0) / f64x4::load_array_ref(simd, slot);
            cube(offset(simd, column, next, softening_squared)[3]).store_array(slot);
            let way = offset(simd, column, here, softening_squared);
            let on_row = strength * f64x4::load_array_ref(simd, &column.mass);
            let on_column = strength * mass;
            for part in 0..PARTS {
                own[part] += on_row * way[part];
                let sum = &mut column.sum[part];
                (f64x4::load_array_ref(simd, sum) - on_column * way[part]).store_array(sum);
            }
        }
        for (part, own) in own.into_iter().enumerate() {
            block.sum[part][lane] += if part < 3 { own.reduce_sum() } else { -own.reduce_sum() };
        }
    }
}

#[inline(always)]
fn place(blocks: &[Block], body: usize) -> [f64; 3] {
    let ([x, y, z], lane) = (&blocks[body / LANES].position, body % LANES);
    [x[lane], y[lane], z[lane]]
}

/// From a point to a block's bodies, and the softened square of that distance.
#[inline(always)]
fn offset<S: Simd>(simd: S, block: &Block, from: [f64; 3], softening_squared: f64) -> [f64x4<S>; 4] {
    let x = f64x4::load_array_ref(simd, &block.position[0]) - from[0];
    let y = f64x4::load_array_ref(simd, &block.position[1]) - from[1];
    let z = f64x4::load_array_ref(simd, &block.position[2]) - from[2];
    [x, y, z, (x * x + y * y) + (z * z + softening_squared)]
}
