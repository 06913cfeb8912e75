//! Dragging a body's start. Where sliders place the body, the drag moves those sliders, so that they stay true.

use glam::DVec3;
use impel::internal::{Column, Compiled};
use impel::{Overrides, Scene};

use super::dials::is_counted;
use super::edits::with_params;
use crate::play::Checked;
use crate::text::{self, Version, WrittenUnit, snapped, tidy};

/// A param whose whole slider moves a body by less than this share of the picture is a fine adjustment, and is left alone.
const FINE: f64 = 0.05;
/// The most params that are fitted, and the rounds of the fit for each move of the pointer.
const MOST_KNOBS: usize = 6;
const ROUNDS: usize = 20;
/// The share of a param's scale by which it is varied for a derivative, and to see which axes it moves at all.
const DIFFERENCE: f64 = 1e-6;
const PROBE: f64 = 0.1;

/// One component of a param that the body's `position` names.
struct Knob {
    param: usize,
    axis: usize,
    /// The size of its values.
    scale: f64,
    step: Option<f64>,
    /// The size of the unit that it is written in.
    unit: f64,
}

pub struct Placing {
    /// The document and its scene, when the drag began.
    version: Version,
    scene: Scene,
    name: String,
    knobs: Vec<Knob>,
    /// Their values so far.
    values: Vec<f64>,
    /// 1 along each axis that they move the body on, and otherwise 0.
    axes: DVec3,
    /// Where the body was last asked to be.
    target: Option<DVec3>,
}

impl Placing {
    /// `reach` is half the picture, in the world's units.
    pub fn new(version: &Version, written: &Checked, name: &str, reach: f64) -> Option<Self> {
        let (scene, model, tree) = (written.scene.clone(), written.scene.model(), &written.tree);
        let position = text::body_table(tree, name)?.get("position").filter(|_| !model.is_crowded());
        let mut params: Vec<_> =
            position.into_iter().flat_map(text::words).filter_map(|word| model.param_index(word)).collect();
        params.sort_unstable();
        params.dedup();
        let (knobs, values) = (Vec::new(), Vec::new());
        let mut placing =
            Self { version: version.clone(), scene, name: name.into(), knobs, values, axes: DVec3::ZERO, target: None };
        for place in params {
            let (param, is_keyed) = (&model.params[place], model.animations.iter().any(|keyed| keyed.param == place));
            let Some(value) = text::param_value(tree, &param.name) else { continue };
            // One that follows other params has to go on doing so.
            let is_number = |text: &str| impel_formula::constant(text, None).is_ok();
            let is_plain = value.one_or_more().iter().filter_map(|part| part.text()).all(is_number);
            if is_plain && !is_keyed && param.choices.is_empty() && !is_counted(tree, &param.name) {
                let unit = WrittenUnit::of(value).unwrap_or_default().size;
                (0..param.slots.len()).for_each(|axis| _ = placing.consider(place, axis, unit, reach));
            }
        }
        Some(placing)
    }

    /// Takes a component of a param as a knob, if it moves the body and sizes nothing.
    fn consider(&mut self, place: usize, axis: usize, unit: f64, reach: f64) -> Option<()> {
        let (param, value) = (&self.scene.model().params[place], self.scene.value(place)[axis]);
        let span = param.max.zip(param.min).map(|(max, min)| max - min);
        let scale = span.unwrap_or(if value == 0.0 { unit } else { value.abs() });
        (self.knobs.len() < MOST_KNOBS).then_some(())?;
        self.knobs.push(Knob { param: place, axis, scale, step: param.step, unit });
        let varied = self.varied(&[&self.values[..], &[value + PROBE * scale]].concat());
        let knob = self.knobs.pop()?;
        let (ours, theirs) = (self.scene.start_view(), varied.as_ref()?.start_view());
        (ours.column(Column::MASS) == theirs.column(Column::MASS) && ours.has_the_shapes_of(theirs)).then_some(())?;
        let moved = (self.start(&varied?)? - self.start(&self.scene)?).abs();
        (moved.length() > if span.is_some() { FINE * PROBE * reach } else { 0.0 }).then_some(())?;
        self.axes = self.axes.max(moved.map(|along| f64::from(along > 1e-9 * moved.length())));
        self.knobs.push(knob);
        self.values.push(value);
        Some(())
    }

    /// The params that the drag moves.
    fn params(&self) -> Vec<usize> {
        let mut params: Vec<_> = self.knobs.iter().map(|knob| knob.param).collect();
        params.dedup();
        params
    }

    /// A param's components, with these values for the knobs.
    fn value(&self, param: usize, values: &[f64]) -> Vec<f64> {
        let mut value = self.scene.value(param).to_vec();
        let own = self.knobs.iter().zip(values).filter(|(knob, _)| knob.param == param);
        own.for_each(|(knob, &new)| value[knob.axis] = new);
        value
    }

    fn varied(&self, values: &[f64]) -> Option<Scene> {
        let set = |overrides: Overrides, param: usize| {
            let name = &self.scene.model().params[param].name;
            match self.value(param, values)[..] {
                [number] => overrides.set_number(name, number),
                ref vector => overrides.set(name, format!("{vector:?}")),
            }
        };
        self.scene.with(&self.params().into_iter().fold(Overrides::new(), set)).ok()
    }

    fn start(&self, scene: &Scene) -> Option<DVec3> {
        let bodies = scene.start_view();
        Some(bodies.vector(Column::POSITION, bodies.indices_of(scene.model().find(&self.name)?).next()?))
    }

    fn place(&self, values: &[f64]) -> Option<DVec3> {
        self.start(&self.varied(values)?)
    }

    /// How the body moves with one knob.
    fn slope(&self, values: &[f64], at: DVec3, k: usize) -> Option<DVec3> {
        let (mut nudged, nudge) = (values.to_vec(), DIFFERENCE * self.knobs[k].scale);
        nudged[k] += nudge;
        Some((self.place(&nudged)? - at) / nudge).filter(|slope| slope.length() > 0.0)
    }

    /// Brings the body as near to a point as the knobs can, by a Gauss–Newton step in one at a time. A step is halved until
    /// it helps, and the fit ends when none gains a tenth of the `resolution`.
    fn fit(&mut self, target: DVec3, resolution: f64) -> Option<()> {
        let mut at = self.place(&self.values)?;
        for _ in 0..ROUNDS {
            let before = at;
            for k in 0..self.knobs.len() {
                let Some(slope) = self.slope(&self.values, at, k) else { continue };
                let (step, mut values) = (slope.dot(target - at) / slope.length_squared(), self.values.clone());
                let better = [1.0, 0.5, 0.25, 0.125].into_iter().find_map(|share| {
                    values[k] = self.values[k] + share * step;
                    self.place(&values).filter(|place| place.distance(target) < at.distance(target))
                });
                better.into_iter().for_each(|place| (at, self.values[k]) = (place, values[k]));
            }
            if at.distance(before) < 0.1 * resolution {
                break;
            }
        }
        Some(())
    }

    /// The knobs' values, to their steps or else to about a `resolution` of movement.
    fn rounded(&self, resolution: f64) -> Option<Vec<f64>> {
        let at = self.place(&self.values)?;
        let round = |(k, (knob, &value)): (usize, (&Knob, &f64))| {
            let (own, slope) = (self.scene.value(knob.param)[knob.axis], self.slope(&self.values, at, k));
            match (knob.step, slope.map(|slope| resolution / slope.length())) {
                (Some(step), _) => own + step * ((value - own) / step).round(),
                (None, Some(resolution)) if (value - own).abs() > 0.5 * resolution => {
                    snapped(value / knob.unit, resolution / knob.unit) * knob.unit
                }
                _ => own,
            }
        };
        Some(self.knobs.iter().zip(&self.values).enumerate().map(round).collect())
    }

    /// The document with the body's start at a point, to about a `resolution`; none if that is nothing new.
    pub fn moved_to(&mut self, target: DVec3, resolution: f64) -> Option<Version> {
        (self.target.replace(target) != Some(target)).then_some(())?;
        self.fit(target, resolution)?;
        let (values, from, model) = (self.rounded(resolution)?, self.start(&self.scene)?, self.scene.model());
        let is_free = self.axes.cmpeq(DVec3::ZERO) & (target - from).abs().cmpgt(DVec3::splat(0.5 * resolution));
        let [from, to] = [from, DVec3::select(is_free, target, from)].map(|point| point.to_array());
        let dimensions = self.scene.dimensions();
        with_params(&self.version, model, &self.params(), |tree, patch| {
            for param in self.params() {
                let (old, new) = (self.scene.value(param), self.value(param, &values));
                if old != new {
                    text::set_param(patch, tree, &model.params[param], &new, |axis| tidy(old[axis]) != tidy(new[axis]));
                }
            }
            if let Some(body) = text::body_table(tree, &self.name).filter(|_| from != to) {
                text::move_start(patch, body, &from[..dimensions], &to[..dimensions], |shift| {
                    snapped(shift, resolution)
                });
            }
        })
    }
}
