//! Each body's colour.

use impel::Frame;
use impel::internal::{Column, Inspect, Mobility, Paint};

use crate::color::{Rgba, Theme};

/// The members of a group this small each get a colour of their own.
const FEW: usize = 8;
/// So do those of a larger one, up to this size, if there is no other group to tell it from.
const SEVERAL: usize = 128;
/// A larger group gets this many shades of one colour, so that neighbours can be told apart.
const SHADES: u32 = 8;

/// How the groups that have no `color` are coloured.
#[derive(Clone, Debug)]
pub(crate) struct Tints(Vec<Tint>);

/// Each number is a place in the theme's series.
#[derive(Clone, Copy, Debug)]
enum Tint {
    Scenery,
    Plain(usize),
    EachFrom(usize),
    ShadesOf(usize),
}

impl Tints {
    /// `members` is the most that each group is known to have.
    pub(super) fn choose(start: &Frame, members: &[usize]) -> Self {
        let (model, bodies) = (start.model(), start.view());
        let fixed = |k: usize| {
            let mobility = &bodies.mobilities()[bodies.ranges()[k].clone()];
            !mobility.is_empty() && mobility.iter().all(|&mobility| mobility == Mobility::Fixed)
        };
        let alone = (0..members.len()).filter(|&k| !fixed(k)).count() == 1;
        let woven = crate::draw::woven(model);
        let mut next = 0;
        let mut take = |count: usize| {
            next += count;
            next - count
        };
        let tint = |(k, &count): (usize, &usize)| match count {
            _ if fixed(k) || model.groups[k].color.is_some() => Tint::Scenery,
            _ if woven[k] => Tint::Plain(take(1)),
            _ if count <= if alone { SEVERAL } else { FEW } => Tint::EachFrom(take(count.max(1))),
            _ => Tint::ShadesOf(take(1)),
        };
        Self(members.iter().enumerate().map(tint).collect())
    }

    /// The colour of every body, by body.
    pub(crate) fn paint(&self, frame: &Frame, theme: &Theme) -> Vec<Rgba> {
        let bodies = frame.view();
        let mut colors = Vec::with_capacity(bodies.len());
        for ((group, tint), rows) in frame.model().groups.iter().zip(&self.0).zip(bodies.ranges()) {
            let indices = bodies.column(Column::INDEX)[rows.clone()].iter().map(|&index| index as u32);
            match (&group.color, *tint) {
                (Some(Paint::Solid(color)), _) => colors.resize(rows.end, Rgba::from(*color)),
                (Some(Paint::Formula(formula)), _) => {
                    let rgb = frame.evaluate_all(formula);
                    colors.extend(rows.clone().map(|body| Rgba::from([0, 1, 2].map(|channel| rgb[channel][body]))));
                }
                (None, Tint::Scenery) => colors.resize(rows.end, theme.tone(if theme.dark { 0.75 } else { 0.5 })),
                (None, Tint::Plain(k)) => colors.resize(rows.end, theme.series(k)),
                (None, Tint::EachFrom(k)) => colors.extend(indices.map(|index| theme.series(k + index as usize))),
                (None, Tint::ShadesOf(k)) => {
                    let shade = |step: u32| theme.series(k).mix(Rgba::WHITE, 0.4 * step as f32 / SHADES as f32);
                    let shades: Vec<Rgba> = (0..SHADES).map(shade).collect();
                    colors.extend(indices.map(|index| shades[(crate::draw::scatter(index) * SHADES as f32) as usize]));
                }
            }
        }
        colors
    }
}
