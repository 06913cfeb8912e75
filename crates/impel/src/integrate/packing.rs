//! Which bodies the adaptive stepper has components for. Many fixed or sleeping ones are left out.

use std::ops::Range;

use crate::forces::{Accelerations, Forces, axes, count};
use crate::solver::islands::Stamp;
use crate::state::{Column, State};

/// Leaving out fewer bodies than this saves less than the copying costs.
const FEWEST_LEFT_OUT: usize = 32;

#[derive(Default)]
pub struct Packing {
    /// Each range of bodies, and the place of its first among the components of an axis.
    ranges: Vec<(Range<usize>, usize)>,
    len: usize,
    /// If bodies are left out: the positions and the velocities of all, one axis after another.
    whole: [Vec<f64>; 2],
    /// What the bodies that are left out were copied from.
    stamp: Stamp,
}

impl Packing {
    /// Fits itself to a state, and returns how many bodies have components.
    pub fn fit(&mut self, forces: &Forces, state: &State) -> usize {
        let all = 0..state.bodies.len();
        let is_packed = count(&forces.moving) + FEWEST_LEFT_OUT <= all.end;
        let (indices, mut places) = (if is_packed { &forces.moving } else { std::slice::from_ref(&all) }, 0);
        self.len = all.end;
        self.ranges.clear();
        for indices in indices {
            self.ranges.push((indices.clone(), places));
            places += indices.len();
        }
        if !is_packed {
            (self.whole, self.stamp) = Default::default();
        } else if !self.stamp.renew(state) {
            self.whole =
                [Column::POSITION, Column::VELOCITY].map(|axes| axes.map(|axis| state.bodies.column(axis)).concat());
        }
        places
    }

    #[inline]
    pub fn is_packed(&self) -> bool {
        !self.whole[0].is_empty()
    }

    /// A body's place among the components of an axis, if it has one.
    #[inline]
    pub fn place(&self, index: usize) -> Option<usize> {
        let (indices, first) = self.ranges.get(self.ranges.partition_point(|(indices, _)| indices.end <= index))?;
        Some(first + index.checked_sub(indices.start)?)
    }

    /// Copies one axis from a number for each body to the components.
    #[inline]
    pub fn pack(&self, column: &[f64], components: &mut [f64]) {
        for (indices, first) in &self.ranges {
            components[*first..][..indices.len()].copy_from_slice(&column[indices.clone()]);
        }
    }

    /// Lays packed positions and velocities over those of all the bodies, and returns them all.
    pub fn unpack(&mut self, dimensions: usize, flat: [&[f64]; 2]) -> [[&[f64]; 3]; 2] {
        let places = self.ranges.last().map_or(0, |(indices, first)| first + indices.len());
        for (whole, flat) in self.whole.iter_mut().zip(flat) {
            for (axis, column) in axes(whole, self.len).into_iter().enumerate().take(dimensions) {
                for (indices, first) in &self.ranges {
                    column[indices.clone()].copy_from_slice(&flat[axis * places + first..][..indices.len()]);
                }
            }
        }
        self.whole.each_ref().map(|whole| std::array::from_fn(|axis| &whole[axis * self.len..][..self.len]))
    }
}

/// An array for each axis in a buffer, with zeros in some bodies. The others hold anything.
#[inline]
pub fn zeroed<'a>(buffer: &'a mut Vec<f64>, len: usize, indices: &[Range<usize>]) -> Accelerations<'a> {
    buffer.resize(3 * len, 0.0);
    let mut axes = axes(buffer, len);
    axes.iter_mut().for_each(|axis| indices.iter().for_each(|indices| axis[indices.clone()].fill(0.0)));
    axes
}
