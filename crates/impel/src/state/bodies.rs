//! The bodies' numbers, an array for each component.

use std::ops::Range;
use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::model::{BodyId, Column, Material, Mobility};

/// Every living body, in scene order, so that each group is one range.
///
/// Columns are shared until written, so a clone costs only what later changes.
#[derive(Clone, Debug, Default)]
pub struct Bodies {
    pub columns: Vec<Arc<Vec<f64>>>,
    pub roster: Arc<Roster>,
}

/// Who is where in the columns. It changes only when a body is born or removed.
#[derive(Clone, Debug, Default)]
pub struct Roster {
    pub ids: Vec<BodyId>,
    pub mobility: Vec<Mobility>,
    /// Each body's group, as an index into the model's groups.
    pub group: Vec<u32>,
    /// Each group's indices.
    pub ranges: Vec<Range<usize>>,
    /// By id, the index of each body that was there at the start; `u32::MAX` once it is gone. It may be empty once all are.
    pub indices: Vec<u32>,
    /// The living bodies that were born later, in the order of their ids, each with its index.
    pub born: Vec<(BodyId, u32)>,
    pub next_id: u32,
    /// Grows at every birth and removal, so that whoever keeps indices can tell that they are stale.
    pub epoch: u64,
}

impl Bodies {
    pub fn len(&self) -> usize {
        self.roster.ids.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where a body is in the columns, while it lives.
    pub fn index_of(&self, id: BodyId) -> Option<usize> {
        let Roster { indices, born, .. } = &*self.roster;
        match indices.get(id.0 as usize) {
            Some(&body) => (body != u32::MAX).then_some(body as usize),
            None => born.binary_search_by_key(&id, |&(id, _)| id).ok().map(|place| born[place].1 as usize),
        }
    }

    #[inline]
    pub fn column(&self, column: Column) -> &[f64] {
        &self.columns[column.0 as usize]
    }

    #[inline]
    pub fn column_mut(&mut self, column: Column) -> &mut [f64] {
        Arc::make_mut(&mut self.columns[column.0 as usize]).as_mut_slice()
    }

    /// One column to write, and another to read.
    #[inline]
    pub fn column_mut_beside(&mut self, written: Column, read: Column) -> (&mut [f64], &[f64]) {
        let places = [written, read].map(|column| usize::from(column.0));
        let [written, read] = self.columns.get_disjoint_mut(places).expect("the columns differ");
        (Arc::make_mut(written).as_mut_slice(), read)
    }

    /// Several different columns at once.
    #[inline]
    pub fn columns_mut<const N: usize>(&mut self, columns: [Column; N]) -> [&mut [f64]; N] {
        let places = columns.map(|column| usize::from(column.0));
        let columns = self.columns.get_disjoint_mut(places).expect("the columns differ");
        columns.map(|column| Arc::make_mut(column).as_mut_slice())
    }

    #[inline]
    pub fn vector(&self, columns: [Column; 3], body: usize) -> DVec3 {
        DVec3::new(self.column(columns[0])[body], self.column(columns[1])[body], self.column(columns[2])[body])
    }

    /// Writes one body's vector. Components that do not change leave their columns shared.
    pub fn set_vector(&mut self, columns: [Column; 3], body: usize, value: DVec3) {
        for (column, component) in columns.into_iter().zip(value.to_array()) {
            self.set(column, body, component);
        }
    }

    /// Writes one number. A value that does not change leaves its column shared.
    #[inline]
    pub fn set(&mut self, column: Column, body: usize, value: f64) {
        if self.column(column)[body] != value {
            self.column_mut(column)[body] = value;
        }
    }

    /// How a body is turned, in a scene of this many dimensions.
    pub fn orientation(&self, dimensions: usize, body: usize) -> DQuat {
        if dimensions == 2 {
            DQuat::from_rotation_z(self.column(Column::ANGLE)[body])
        } else {
            DQuat::from_array(Column::ORIENTATION.map(|column| self.column(column)[body]))
        }
    }

    /// Turns a body to a rotation vector, which in 2D lies along z.
    pub fn set_turn(&mut self, dimensions: usize, body: usize, turn: DVec3) {
        if dimensions == 2 {
            return self.set(Column::ANGLE, body, turn.z);
        }
        self.set_orientation(body, DQuat::from_scaled_axis(turn));
    }

    /// Turns a body of a 3D scene to a unit quaternion.
    pub fn set_orientation(&mut self, body: usize, rotation: DQuat) {
        for (column, value) in Column::ORIENTATION.into_iter().zip(rotation.to_array()) {
            self.set(column, body, value);
        }
    }

    pub fn material(&self, body: usize) -> Material {
        let given = |column| Some(self.column(column)[body]).filter(|value: &f64| !value.is_nan());
        Material { restitution: given(Column::RESTITUTION), friction: given(Column::FRICTION) }
    }
}
