//! What the controls do to the document, and what each edit means for the run.

use eframe::egui::{Context, Event};
use impel::internal::toml::Node;
use impel::internal::{Compiled, Model};
use impel_render::Keep;

use super::relay::Plan;
use super::{SceneView, picture};
use crate::look;
use crate::play::Order;
use crate::text::{self, Cause, Patch, Version};

/// The press of a button or a key, and all that follows until the next. Its edits are one step to undo.
#[derive(Default)]
pub struct Stroke {
    number: u64,
    /// Whether its changes of params act on the run under way, once the first of them has decided that.
    is_live: Option<bool>,
}

impl Stroke {
    pub fn follow(&mut self, context: &Context) {
        let begins = |event: &Event| {
            matches!(
                event,
                Event::PointerButton { pressed: true, .. } | Event::Key { pressed: true, repeat: false, .. }
            )
        };
        if context.input(|input| input.events.iter().any(begins)) {
            *self = Self { number: self.number + 1, is_live: None };
        }
    }

    pub fn cause(&self) -> Cause {
        Cause::Gesture(self.number)
    }
}

impl SceneView {
    /// Makes an edit for a control. If the scene refuses it, it is taken back with a message.
    pub(super) fn propose(&mut self, version: Version, plan: Plan) {
        let cause = self.stroke.cause();
        self.relay.propose(&mut self.document, |document| document.edit(version, cause), plan);
    }

    /// Makes an edit that stands even if it is a mistake, as typing does.
    pub(super) fn command(&mut self, version: Version) {
        self.unrecorded = None;
        self.document.edit(version, Cause::Command);
        self.relay.request(&self.document, Plan::Restart(Keep::IfApt));
    }

    pub(super) fn undo(&mut self, redo: bool) {
        if let Some(place) = self.document.undo(redo) {
            (self.controls.jump, self.unrecorded) = (Some(place), None);
            self.relay.request(&self.document, Plan::Restart(Keep::IfApt));
        }
    }

    /// Writes what a param's control shows into the document. The run takes it on its way if that will show, and otherwise
    /// restarts.
    pub(super) fn set_param(&mut self, context: &Context, place: usize, axis: usize) {
        let Some(run) = &self.run else { return };
        let (model, shown) = (run.written.scene.model().clone(), &run.remote.shown);
        let (param, before) = (&run.scene.model().params[place], self.document.version().clone());
        let value = &run.values[param.slots.clone()];
        let write = |tree: &Node, patch: &mut Patch| text::set_param(patch, tree, param, value, |other| other == axis);
        let Some(version) = with_params(&before, &model, &[place], write) else { return };

        let is_over = shown.halt.is_some() || picture::has_lost_sight(run, self.controls.picture);
        let is_under_way = run.remote.time() > 0.0 && !run.is_replaying() && !self.relay.is_restarting();
        // What waits for a click may well change nothing until then.
        let is_doubtful = self.stroke.is_live.is_none() && !model.reads_mouse_button() && !model.is_crowded();
        let is_live = self.stroke.is_live != Some(false) && is_under_way && !is_over && model.follows_live(place);
        let is_recorded = is_live && before.take_start().is_some();
        if !is_recorded && is_set_by_inputs(&model, place) {
            look::tell(
                context,
                format!("The recorded changes of {} give way to yours. Undo brings them back.", param.label),
            );
        }
        (self.stroke.is_live, self.controls.is_playing) = (Some(is_live), self.controls.is_playing || is_over);
        self.unrecorded = self.unrecorded.or(is_recorded.then(|| self.stroke.cause()));
        self.run.iter_mut().filter(|_| is_live).for_each(|run| run.propose(place, is_doubtful));
        self.propose(version, if is_live { Plan::Continue } else { Plan::Restart(Keep::AtLeast) });
    }

    /// Starts afresh with the sliders as they stand, and forgets what was done since the scene was opened or saved.
    pub(super) fn restart(&mut self) {
        self.unrecorded = None;
        let version = self.document.version();
        let forgotten = self.run.as_ref().filter(|_| self.relay.is_sound(&self.document)).and_then(|run| {
            let (scene, live) = (&run.written.scene, run.scene.model());
            let take = scene.model().gestures.iter().rev().take(version.take_inputs());
            let mut params: Vec<_> = take.flat_map(|input| input.params.iter().map(|(param, _)| *param)).collect();
            let value = |param: usize| &run.values[live.params[param].slots.clone()];
            params.sort_unstable();
            params.dedup();
            params.retain(|&param| value(param) != scene.value(param));
            with_params(&version.without_take(), scene.model(), &params, |tree, patch| {
                for &param in &params {
                    let is_changed = |axis: usize| value(param)[axis] != scene.value(param)[axis];
                    text::set_param(patch, tree, &live.params[param], value(param), is_changed);
                }
            })
        });
        match forgotten.filter(|forgotten| forgotten != version) {
            Some(version) => self.propose(version, Plan::Restart(Keep::AtLeast)),
            None => self.relay.request(&self.document, Plan::Restart(Keep::AtLeast)),
        }
    }

    /// Has all the run's inputs written into the document, as part of this stroke, once it is over.
    pub(super) fn record(&mut self) {
        self.unrecorded = Some(self.stroke.cause());
    }

    /// Acts on what the player has reported, and asks it for the recording that is due.
    pub(super) fn follow_run(&mut self, context: &Context) {
        let Some(run) = &mut self.run else { return };
        if std::mem::take(&mut run.remote.shown.is_too_late) {
            (self.stroke.is_live, self.controls.is_playing, self.unrecorded) = (Some(false), true, None);
            self.relay.request(&self.document, Plan::Restart(Keep::AtLeast));
        }
        let recording = run.remote.shown.recording.take();
        if self.relay.is_busy() || !run.remote.has_obeyed() {
            return;
        }
        run.settle();
        let is_free = self.pointer_tool.is_empty() && !context.input(|input| input.pointer.any_down());
        let Some(cause) = self.unrecorded.filter(|_| is_free || recording.is_some()) else { return };
        let Some(recording) = recording else {
            run.remote.order(Order::Record(run.written.scene.clone().into()));
            return context.request_repaint();
        };
        self.unrecorded = None;
        if !self.relay.is_sound(&self.document) {
            look::tell(context, "That is not recorded, since the text has a mistake.".into());
        } else if let Some(version) = run.recorded(self.document.version(), &recording) {
            self.relay.propose(&mut self.document, |document| document.edit(version, cause), Plan::Continue);
        } else {
            look::tell(context, "That is not recorded, since the scene would be past its limit. Restart it.".into());
        }
    }
}

/// A version of this scene in which some params have the values that `write` gives them, and no input changes them.
pub fn with_params(
    version: &Version,
    model: &Model,
    params: &[usize],
    write: impl FnOnce(&Node, &mut Patch),
) -> Option<Version> {
    let names = params.iter().filter(|&&param| is_set_by_inputs(model, param)).map(|&param| &model.params[param].name);
    names.fold(version.clone(), |version, name| version.without_changes_of(name)).patched(write)
}

/// Whether any of a scene's inputs sets this param.
fn is_set_by_inputs(model: &Model, param: usize) -> bool {
    model.gestures.iter().flat_map(|input| &input.params).any(|(set, _)| *set == param)
}
