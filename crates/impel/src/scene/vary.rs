//! A scene with other values, compiled again only if they shape it.

use std::sync::Arc;

use super::files::Files;
use super::overrides::Setting;
use super::report::Report;
use super::tree::Node;
use super::{Compiled, NoFiles, Overrides, Scene};
use crate::source::SceneError;

impl Scene {
    /// The same scene with some values changed. Changing only numbers and the seed takes microseconds, unless they
    /// shape the scene, as a `count` or a surface does.
    pub fn with(&self, overrides: &Overrides) -> Result<Self, SceneError> {
        let number = |(name, setting): &(String, Setting)| match setting {
            Setting::Number(value) => Some((self.model.param_index(name)?, *value)),
            Setting::Text(_) => None,
        };
        match overrides.params.iter().map(number).collect::<Option<Vec<_>>>() {
            Some(values) if overrides.world.is_empty() => self.vary(&values, overrides.seed),
            _ => self.rebuild(overrides),
        }
    }

    pub(super) fn rebuild(&self, overrides: &Overrides) -> Result<Self, SceneError> {
        let (tree, report) = self.current();
        Self::build(tree, report, Files { loader: &NoFiles, cache: self.origin.files.clone() }, overrides)
    }

    /// The tree with every change written in.
    pub(super) fn current(&self) -> (Node, Report) {
        let (mut tree, mut report) = (self.origin.tree.clone(), Report::new(self.origin.texts.clone()));
        self.overrides(&self.varied, Some(self.seed())).apply(&mut tree, &mut report);
        (tree, report)
    }

    pub(super) fn overrides(&self, values: &[(usize, f64)], seed: Option<u64>) -> Overrides {
        let params =
            values.iter().map(|&(param, value)| (self.model.params[param].name.clone(), Setting::Number(value)));
        Overrides { params: params.collect(), seed, world: Vec::new() }
    }

    /// Other numbers in the same compiled model. None if that is not enough, or if any of them is wrong.
    pub(super) fn restarted(&self, values: &[(usize, f64)], seed: u64) -> Option<Self> {
        let (origin, before, reseeded) = (&self.origin, &self.start.params, seed != self.seed());
        let mut scene = self.clone();
        if reseeded {
            Arc::make_mut(&mut scene.model).world.seed = Some(seed).filter(|_| !origin.baked_seed)?;
        }
        let Self { model, start, varied, .. } = &mut scene;
        for &(param, value) in values {
            (!model.params[param].is_keyed).then_some(())?;
            model.hold_param(&mut start.params, param, &[value]).ok()?;
            varied.retain(|&(other, _)| other != param);
            varied.push((param, value));
        }
        model.follow_params(before, &mut start.params).ok()?;
        let is_kept = |&slot: &u32| before[slot as usize].to_bits() == start.params[slot as usize].to_bits();
        origin.baked_params.iter().all(is_kept).then_some(())?;
        model.restage(start, before, reseeded).ok()?;
        (!origin.baked_start || start.bodies.same_but_for_materials(&self.start.bodies)).then_some(())?;
        model.follow(start, before).ok()?;
        crate::collide::overcrowding(model, start).is_none().then_some(())?;
        Some(scene)
    }
}
