//! Where the particles of a rope or cloth start.

use glam::DVec3;

use super::{Fabric, sag};
use crate::model::{Input, Members, Stream, shown};
use crate::scene::compile::Compiler;
use crate::scene::compile::formula_builder::padded;
use crate::scene::compile::links::round_off;
use crate::state::Column;

/// Lengths that differ by less than this share are the same.
const SAME_LENGTH: f64 = 1e-9;

impl Fabric<'_> {
    /// Puts the particles in their places.
    pub fn lay(&mut self, compiler: &mut Compiler) {
        let Compiler { model, start, report, .. } = &*compiler;
        let mut values = vec![0.0; self.layout.outputs()];
        let read = |input| match input {
            Input::Named { .. } | Input::SizeOf(_) => model.read_start(input, start, 0),
            _ => model.read_fixed(input, &start.params, Stream::Group(self.group), 0),
        };
        self.layout.eval(read, &mut values);
        let parts: Vec<DVec3> = values.chunks(model.world.dimensions).map(padded).collect();
        let points = match self.grid {
            _ if !values.iter().all(|value| value.is_finite()) => {
                report.fail(self.table.span(), "the place or size of this is not finite")
            }
            Some(grid) => self.lay_cloth(compiler, grid, &parts),
            None => self.lay_rope(compiler, &parts),
        };
        let rows = compiler.start.bodies.roster.ranges[self.group as usize].clone();
        let points = points.into_iter().flatten().skip(usize::from(self.ends[0].is_some()));
        rows.zip(points).for_each(|(row, point)| compiler.start.bodies.set_vector(Column::POSITION, row, point));
    }

    fn lay_cloth(&mut self, compiler: &Compiler, [columns, rows]: [usize; 2], parts: &[DVec3]) -> Option<Vec<DVec3>> {
        let &[corner, across, down] = parts else { return None };
        if across.normalize_or_zero().cross(down.normalize_or_zero()).length() < SAME_LENGTH {
            return compiler.report.fail(
                self.table.key("down").span(),
                "`across` and `down` must have some length, and different directions",
            );
        }
        let (wide, high) = ((columns - 1) as f64, (rows - 1) as f64);
        self.rods = [across / wide, down / high];
        Some(
            (0..columns * rows)
                .map(|k| corner + across * ((k % columns) as f64 / wide) + down * ((k / columns) as f64 / high))
                .collect(),
        )
    }

    fn lay_rope(&mut self, compiler: &Compiler, parts: &[DVec3]) -> Option<Vec<DVec3>> {
        let (mut from, mut to, links) = (parts[0], parts[1], compiler.model.link_sets[self.link_set as usize].count);
        let span = Some(from.distance(to)).filter(|&span| span > round_off([from, to])).unwrap_or(0.0);
        let length = parts.get(2).map_or(span, |length| length.x);
        let fail = |key, why: String| compiler.report.fail(self.table.key(key).span(), why);
        self.rods[0].x = length / f64::from(links);
        if length <= 0.0 {
            return fail("to", "the rope's ends are at one place: move one, or give it a `length`".to_owned());
        } else if length > span * (1.0 + SAME_LENGTH) && links == 1 {
            return fail(
                "length",
                format!("one link cannot sag, and the ends are {} apart: give it more `links`", shown(span)),
            );
        } else if length > span * (1.0 + SAME_LENGTH) {
            return Some(sag::hang(from, to, length, links as usize, compiler.down()));
        } else if length < span * (1.0 - SAME_LENGTH) {
            match [(0, 0, from), (1, links, to)]
                .map(|(end, index, at)| self.ends[end].is_some() || self.pins_at(compiler, index, at))
            {
                [true, true] => {
                    return fail("length", format!("the rope is too short: its ends are held {} apart", shown(span)));
                }
                [_, false] => to = from.lerp(to, length / span),
                [false, true] => from = to.lerp(from, length / span),
            }
        }
        Some((0..links).map(|k| from + (to - from) * f64::from(k) / f64::from(links)).chain([to]).collect())
    }

    /// Whether a particle would be pinned if it started there.
    fn pins_at(&self, compiler: &Compiler, index: u32, at: DVec3) -> bool {
        let row = compiler.start.bodies.indices_of(Members { group: self.group, index: Some(index) }).start;
        let read = |input| match input {
            Input::Own(column) if Column::POSITION.contains(&column) => at[usize::from(column.0)],
            _ => compiler.model.read_start(input, &compiler.start, row),
        };
        self.pins.indices.contains(&index)
            || self.pins.condition.as_ref().is_some_and(|condition| condition.scalar(read) != 0.0)
    }
}

impl Compiler<'_> {
    /// The way that things sag: with gravity, or else down the picture.
    fn down(&self) -> DVec3 {
        let gravity = self.model.gravity.as_ref().map(|gravity| {
            self.context().bake(gravity.inputs());
            DVec3::from_array(
                gravity.vector(|input| self.model.read_fixed(input, &self.start.params, Stream::Other, 0)),
            )
        });
        gravity.and_then(DVec3::try_normalize).unwrap_or(if self.model.view.y_down { DVec3::Y } else { DVec3::NEG_Y })
    }
}
