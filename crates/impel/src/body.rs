//! One body, as the library shows it.

use crate::state::{Column, Moment};

/// One body at one moment. Vectors have three components, and in a 2D scene the last is zero.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    at: Moment<'a>,
    index: usize,
}

impl<'a> Body<'a> {
    pub(crate) fn new(at: Moment<'a>, index: usize) -> Self {
        Self { at, index }
    }

    fn number(&self, column: Column) -> f64 {
        self.at.column(column)[self.index]
    }

    /// Its name, such as `ball` or `rope[3]`.
    pub fn name(&self) -> String {
        self.at.model.name_of(self.at.state, self.index)
    }

    /// A number that is its own for the whole run, and is never used again.
    pub fn id(&self) -> u64 {
        self.at.state.bodies.roster.ids[self.index].0.into()
    }

    /// The name of the `[[body]]`, `[[rope]]` or `[[cloth]]` that it comes from, such as `rope` for `rope[3]`.
    pub fn group(&self) -> &'a str {
        &self.at.model.groups[self.at.state.bodies.roster.group[self.index] as usize].name
    }

    /// Its `i` within its group.
    pub fn index(&self) -> usize {
        self.number(Column::INDEX) as usize
    }

    /// The simulated time.
    pub fn time(&self) -> f64 {
        self.at.t
    }

    /// Where its centre is.
    pub fn position(&self) -> [f64; 3] {
        self.at.position_of(self.index).into()
    }

    /// How fast its centre moves.
    pub fn velocity(&self) -> [f64; 3] {
        self.at.velocity_of(self.index).into()
    }

    /// Zero for a tracer.
    pub fn mass(&self) -> f64 {
        self.number(Column::MASS)
    }

    /// Zero for a shape that has no `radius`.
    pub fn radius(&self) -> f64 {
        self.number(Column::RADIUS)
    }

    /// A box's full side lengths; zero for any other shape.
    pub fn size(&self) -> [f64; 3] {
        let is_box = self.number(Column::HALF_SIZE[0]) > 0.0;
        Column::HALF_SIZE.map(|column| if is_box { 2.0 * self.number(column) } else { 0.0 })
    }

    /// In a 2D scene, how far it has turned from +x toward +y, in radians.
    pub fn angle(&self) -> f64 {
        self.number(Column::ANGLE)
    }

    /// How it is turned: a unit quaternion, as x, y, z, w.
    pub fn orientation(&self) -> [f64; 4] {
        self.at.state.bodies.orientation(self.at.dimensions(), self.index).into()
    }

    /// Its angular velocity, in world axes.
    pub fn spin(&self) -> [f64; 3] {
        Column::SPIN.map(|column| self.number(column))
    }

    /// One of its `vars`, if the scene has one of that name.
    pub fn var(&self, name: &str) -> Option<f64> {
        self.at.model.var(name).map(|column| self.number(column))
    }
}

impl std::fmt::Debug for Body<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut body = f.debug_struct("Body");
        body.field("name", &self.name())
            .field("position", &self.position())
            .field("velocity", &self.velocity())
            .finish()
    }
}
