//! The sum over all pairs, in f64.
//!
//! Every sum has a fixed order, and uses only operations that IEEE 754 rounds exactly. So the result is the same bits
//! at any thread count and on any CPU.

mod mutual;
mod one_way;

use fearless_simd::{f64x4, prelude::*};

use self::one_way::Targets;
use crate::{Field, Role, System};

/// Up to this many bodies, filling SIMD lanes costs more than it saves.
const FEW_BODIES: usize = 16;

/// The lanes of every sum, whatever the CPU's own width.
const LANES: usize = 4;

/// Adds the exact pull of every source to every body that is pulled.
#[inline]
pub fn direct(system: &System, field: &mut Field) {
    if system.len() > FEW_BODIES {
        among_many(system, field);
    } else if system.roles.is_empty() && field.potential.is_empty() && system.mass.iter().all(|&mass| mass != 0.0) {
        if field.acceleration[2].is_empty() || system.position[2].is_empty() {
            among_few_equals::<2>(system, field);
        } else {
            among_few_equals::<3>(system, field);
        }
    } else {
        among_few(system, field);
    }
}

fn among_many(system: &System, field: &mut Field) {
    let (mut mutual, mut unmoved) = (Vec::with_capacity(system.len()), Vec::new());
    for body in 0..system.len() {
        match system.role(body) {
            Role { pulls: true, pulled: true } => mutual.push(body),
            Role { pulls: true, pulled: false } => unmoved.push(body),
            Role { pulls: false, .. } => {}
        }
    }
    mutual::pull(system, &mutual, field);
    if mutual.len() + unmoved.len() < system.len() {
        one_way::pull(system, &mutual, Targets::NoSources, field);
    }
    one_way::pull(system, &unmoved, Targets::All, field);
}

fn among_few(system: &System, field: &mut Field) {
    let softening_squared = system.softening * system.softening;
    for i in 1..system.len() {
        let (here, own) = (system.place(i), system.role(i));
        for j in 0..i {
            let other = system.role(j);
            let (i_is_pulled, j_is_pulled) = (own.pulled && other.pulls, other.pulled && own.pulls);
            if !i_is_pulled && !j_is_pulled {
                continue;
            }
            let there = system.place(j);
            let [x, y, z] = [there[0] - here[0], there[1] - here[1], there[2] - here[2]];
            let squared = softening_squared + x * x + y * y + z * z;
            let strength = system.g / (squared * squared.sqrt());
            if i_is_pulled {
                field.add(i, system.mass[j] * strength, [x, y, z, -squared]);
            }
            if j_is_pulled {
                field.add(j, system.mass[i] * strength, [-x, -y, -z, -squared]);
            }
        }
    }
}

/// [`among_few`], bit for bit, where every body pulls and is pulled. An orbit's time is spent here.
#[inline(always)]
fn among_few_equals<const D: usize>(system: &System, field: &mut Field) {
    let (count, softening_squared) = (system.len(), system.softening * system.softening);
    let position: [&[f64]; D] = std::array::from_fn(|axis| &system.position[axis][..count]);
    let mut axes = field.acceleration.iter_mut();
    let total: [&mut [f64]; D] = std::array::from_fn(|_| &mut axes.next().expect("at most three axes")[..count]);
    for i in 1..count {
        let here: [f64; D] = std::array::from_fn(|axis| position[axis][i]);
        let mut own: [f64; D] = std::array::from_fn(|axis| total[axis][i]);
        for j in 0..i {
            let offset: [f64; D] = std::array::from_fn(|axis| position[axis][j] - here[axis]);
            let squared = offset.iter().fold(softening_squared, |sum, d| sum + d * d);
            let strength = system.g / (squared * squared.sqrt());
            let (on_i, on_j) = (system.mass[j] * strength, system.mass[i] * strength);
            for axis in 0..D {
                own[axis] += on_i * offset[axis];
                total[axis][j] -= on_j * offset[axis];
            }
        }
        for axis in 0..D {
            total[axis][i] = own[axis];
        }
    }
}

/// r³, from r².
#[inline(always)]
fn cube<S: Simd>(squared: f64x4<S>) -> f64x4<S> {
    squared * squared.sqrt()
}
