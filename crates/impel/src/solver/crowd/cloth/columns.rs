//! Between the state's columns and a weave's fields.

use super::rows::Field;
use super::weave::Weave;
use crate::solver::crowd::lanes::vectorized;
use crate::state::{Bodies, Column};

impl Weave {
    /// Copies three columns into a field, in some unit. Positions count from the first particle.
    pub fn read<const D: usize>(&self, bodies: &Bodies, columns: [Column; 3], unit: f64, field: &mut Field) {
        let (scale, anchor) =
            (1.0 / unit, self.rows.iter().find_map(|&row| row).filter(|_| columns == Column::POSITION));
        field.0.iter_mut().for_each(|values| values.resize(self.rows.len(), 0.0));
        for (column, values) in columns.into_iter().zip(&mut field.0).take(D) {
            let source = bodies.column(column);
            let origin = anchor.map_or(0.0, |row| source[row as usize]);
            let narrow = move |value: f64| ((value - origin) * scale) as f32;
            let Some(first) = self.whole else {
                for (value, row) in values.iter_mut().zip(&self.rows) {
                    *value = row.map_or(0.0, |row| narrow(source[row as usize]));
                }
                continue;
            };
            vectorized!(_simd => for (row, line) in source[first..].chunks_exact(self.grid[0]).take(self.grid[1]).enumerate() {
                let ((pairs, last), (even, odd)) = (line.as_chunks::<2>(), values.split_at_mut(self.place([1, row])));
                let even = &mut even[self.place([0, row])..];
                for ((even, odd), pair) in even.iter_mut().zip(odd).zip(pairs) {
                    (*even, *odd) = (narrow(pair[0]), narrow(pair[1]));
                }
                if let [last] = last {
                    even[pairs.len()] = narrow(*last);
                }
            });
        }
    }

    /// Adds a field, in some unit, to the particles' velocities.
    pub fn add<const D: usize>(&self, field: &Field, unit: f64, bodies: &mut Bodies) {
        let widen = move |value: f32| f64::from(value) * unit;
        for (column, values) in Column::VELOCITY.into_iter().zip(&field.0).take(D) {
            let target = bodies.column_mut(column);
            let Some(first) = self.whole else {
                for (row, &value) in self.rows.iter().zip(values) {
                    if let Some(row) = row {
                        target[*row as usize] += widen(value);
                    }
                }
                continue;
            };
            vectorized!(_simd => for (row, line) in target[first..].chunks_exact_mut(self.grid[0]).take(self.grid[1]).enumerate() {
                let (pairs, last) = line.as_chunks_mut::<2>();
                let (even, odd) = (&values[self.place([0, row])..], &values[self.place([1, row])..]);
                for ((pair, &even), &odd) in pairs.iter_mut().zip(even).zip(odd) {
                    *pair = [pair[0] + widen(even), pair[1] + widen(odd)];
                }
                if let [last] = last {
                    *last += widen(even[pairs.len()]);
                }
            });
        }
    }
}
