//! What a scene listens to while it runs.

use std::collections::BTreeSet;

use super::{Course, Follows, Formula, Input, Model, Paint, Stage, Trigger};

fn slots_read_by(formula: &Formula) -> impl Iterator<Item = u32> {
    formula.inputs().iter().filter_map(|&input| if let Input::Param(slot) = input { Some(slot) } else { None })
}

impl Model {
    /// Whether the mouse's place matters to the motion or to the picture.
    pub fn reads_mouse(&self) -> bool {
        self.reads(|input| matches!(input, Input::Mouse(_)))
    }

    /// Whether its button does.
    pub fn reads_mouse_button(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule.trigger, Trigger::Click))
            || self.reads(|input| input == Input::MouseDown)
    }

    /// Whether a change of this param can alter a run that is under way. If not, it counts only from a restart.
    pub fn follows_live(&self, param: usize) -> bool {
        let mut changed = vec![self.params[param].slots.clone()];
        let reads = |formula: &Formula, changed: &[std::ops::Range<usize>]| {
            let is_changed = |slot: u32| changed.iter().any(|slots| slots.contains(&(slot as usize)));
            formula.inputs().iter().any(|&input| matches!(input, Input::Param(slot) if is_changed(slot)))
        };
        for follower in &self.followers {
            match follower.target {
                _ if !reads(&follower.formula, &changed) => {}
                Follows::Param { param, .. } => changed.push(self.params[param].slots.clone()),
                _ => return true,
            }
        }
        // Where a group has members from the start, its start values are mainly theirs.
        let templates = self.stages.iter().filter(|stage| self.groups[stage.group as usize].indices.is_empty());
        self.moving_formulas().chain(templates.map(|stage| &stage.formula)).any(|formula| reads(formula, &changed))
    }

    /// Notes which params change with time, once they are all there.
    pub(crate) fn find_keyed_slots(&mut self) {
        let slots = |param: usize| self.params[param].slots.clone().map(|slot| slot as u32);
        self.keyed_slots = self.animations.iter().flat_map(|animation| slots(animation.param)).collect();
        for follower in &self.followers {
            if let Follows::Param { param, .. } = follower.target
                && slots_read_by(&follower.formula).any(|slot| self.keyed_slots.contains(&slot))
            {
                self.keyed_slots.extend(slots(param));
            }
        }
    }

    /// Marks the params that only start values read. The slots in `baked` have shaped the model itself.
    pub(crate) fn find_start_only_params(&mut self, baked: &BTreeSet<u32>) {
        let is_born = |stage: &&Stage| self.groups[stage.group as usize].spawned;
        let births = self.stages.iter().filter(is_born).map(|stage| &stage.formula);
        let fixed = self.groups.iter().filter(|group| group.spawned).flat_map(|group| &group.fixed);
        let others = self.followers.iter().filter(|follower| !matches!(follower.target, Follows::Param { .. }));
        let live = self.moving_formulas().chain(self.looking_formulas()).chain(births).chain(fixed);
        let live = self.with_leaders(live.chain(others.map(|follower| &follower.formula)).flat_map(slots_read_by));
        let stages = self.stages.iter().flat_map(|stage| slots_read_by(&stage.formula));
        let start = self.with_leaders(stages.chain(baked.iter().copied()));
        for param in &mut self.params {
            let is_among = |slots: &BTreeSet<u32>| param.slots.clone().any(|slot| slots.contains(&(slot as u32)));
            param.is_start_only = is_among(&start) && !is_among(&live);
        }
    }

    /// Some slots of the params, and those of all the params that they follow.
    fn with_leaders(&self, slots: impl Iterator<Item = u32>) -> BTreeSet<u32> {
        let mut slots: BTreeSet<u32> = slots.collect();
        for follower in self.followers.iter().rev() {
            if let Follows::Param { param, .. } = follower.target
                && self.params[param].slots.clone().any(|slot| slots.contains(&(slot as u32)))
            {
                slots.extend(slots_read_by(&follower.formula));
            }
        }
        slots
    }

    fn reads(&self, is_wanted: impl Fn(Input) -> bool) -> bool {
        let births = self.stages.iter().map(|stage| &stage.formula);
        let mut all = self.moving_formulas().chain(births).chain(self.looking_formulas());
        all.any(|formula| formula.inputs().iter().copied().any(&is_wanted))
    }

    /// The live formulas that the motion depends on.
    pub(crate) fn moving_formulas(&self) -> impl Iterator<Item = &Formula> {
        let forces = self.forces.iter().flat_map(|force| force.formulas().into_iter().chain(&force.region));
        let rules = self.rules.iter().flat_map(|rule| {
            let when = if let Trigger::When(condition) = &rule.trigger { Some(condition) } else { None };
            rule.set.iter().map(|set| &set.value).chain(when).chain(&rule.guard).chain(&rule.impulse)
        });
        let paths = self.drives.iter().filter_map(|drive| match &drive.course {
            Course::Path(path) => Some(path),
            Course::Keys { .. } => None,
        });
        let joints = self.joints().flat_map(|joint| joint.formulas().chain(&joint.spring));
        let links = joints.chain(self.live_lengths.iter().map(|(length, _)| length));
        let rates = self.rates.iter().map(|rate| &rate.formula);
        forces.chain(rules).chain(paths).chain(&self.gravity).chain(rates).chain(links)
    }

    /// Those that only the picture does.
    fn looking_formulas(&self) -> impl Iterator<Item = &Formula> {
        let paints = self.groups.iter().map(|group| &group.color);
        let paints = paints.chain(self.forces.iter().map(|force| &force.color));
        let paints = paints.chain(self.link_sets.iter().map(|set| &set.color));
        let paints = paints.chain(self.surfaces.iter().map(|surface| &surface.color)).flatten();
        let colors = paints.filter_map(|paint| if let Paint::Formula(color) = paint { Some(color) } else { None });
        colors.chain(&self.view.follow).chain(self.view.readouts.iter().map(|(_, readout)| readout))
    }
}

#[cfg(test)]
mod tests {
    use crate::Scene;
    use crate::scene::Compiled;

    #[test]
    fn a_param_is_live_if_anything_live_reads_it() {
        let scene = Scene::parse(
            "params = { height = 1, half = 'wind/2', wind = 1, bounce = 1, shown = 1 }\n\
             view.readout = { Shown = 'shown' }\n\
             body = [{ position = [0, 'height'], restitution = 'bounce' }]\n\
             force = [{ force = '[half, mouse.y]' }]",
        )
        .unwrap();
        let model = scene.model();
        let live = ["height", "half", "wind", "bounce", "shown"];
        assert_eq!(
            live.map(|name| model.follows_live(model.param_index(name).unwrap())),
            [false, true, true, true, false]
        );
        assert!(model.reads_mouse() && !model.reads_mouse_button());
    }
}
