//! `[world]` and `[view]`, and formulas that come from outside the scene.

use glam::DVec3;
use impel_formula::{Dimension, Value};

use super::access::Access;
use super::field::Field;
use super::workshop::Workshop;
use super::{Compiler, Context, paint};
use crate::limits;
use crate::model::{Arrows, Formula, Integrator, Members, Stream, Trail, View};
use crate::scene::tree::{Node, Value as Written};

impl Compiler<'_> {
    /// What needs no formula.
    pub fn basics(&mut self, root: Field) {
        let integer = |key| if let Written::Integer(value) = root.key("world").key(key).node.value { value } else { 0 };
        self.model.title = root.word("title").to_owned();
        self.model.about = root.word("about").trim().to_owned();
        self.model.world.dimensions = integer("dimensions") as usize;
        self.model.world.seed = integer("seed").cast_unsigned();
    }

    /// Returns the duration, which is no part of the model.
    pub fn world(&mut self, world: Field) -> f64 {
        let mut workshop = Workshop::plain(self.context());
        let gravity = workshop.vector_formula(world.key("gravity"));
        let [duration, step, tolerance] = ["duration", "step", "tolerance"].map(|key| workshop.number(world.key(key)));
        let integrator = match world.word("integrator") {
            "adaptive" => Integrator::Adaptive,
            "verlet" => Integrator::Verlet,
            "euler" => Integrator::Euler,
            _ => Integrator::Auto,
        };
        if integrator == Integrator::Adaptive && step.is_some() {
            self.report.warn(world.key("step").span(), "`adaptive` chooses its own steps, so `step` has no effect");
        } else if tolerance.is_some()
            && (step.is_some() || matches!(integrator, Integrator::Verlet | Integrator::Euler))
        {
            self.report
                .warn(world.key("tolerance").span(), "`tolerance` is for `adaptive`, and has no effect on fixed steps");
        }
        self.model.gravity = gravity;
        (self.model.world.integrator, self.model.world.step, self.model.world.tolerance) =
            (integrator, step, tolerance);
        duration.unwrap_or_default()
    }

    pub fn view(&mut self, view: Field) {
        let mut workshop = Workshop::new(self.context(), Stream::Other, Access::PARAMS, Access::FRAME);
        workshop.scope.only_body = only_body(workshop.cx);
        let [min, max, offset] = ["min", "max", "offset"].map(|key| workshop.point(view.key(key)));
        if let (Some(min), Some(max)) = (min, max) {
            workshop.check_corners(view, min, max, workshop.cx.dimensions(), true);
        }
        if offset == Some(DVec3::ZERO) && workshop.cx.dimensions() == 3 {
            self.report.error(view.key("offset").span(), "the camera must be some way from what it looks at");
        }
        let shows = |arrow| view.key("arrows").items().any(|item| item.node.text() == Some(arrow));
        let size = workshop.counts(view.key("size"), 2, limits::PICTURE_SIDE as usize, "pixels along a picture's side");
        let readouts = view
            .key("readout")
            .entries()
            .filter_map(|(field, _)| Some((field.name.to_owned(), workshop.reading(field)?)));
        let readouts = readouts.collect();
        workshop.trail(view.key("trails"));
        self.model.view = View {
            min,
            max,
            y_down: view.node.flag("y_down"),
            speed: workshop.number(view.key("speed")).unwrap_or(1.0),
            size: size.map(|size| [size[0] as u32, size[1] as u32]),
            follow: workshop.place(view.key("follow")).map(|(nodes, _)| workshop.graph.compile(&nodes)),
            offset,
            arrows: Arrows {
                velocity: shows("velocity"),
                acceleration: shows("acceleration"),
                forces: shows("forces"),
            },
            guides: view.node.flag("guides"),
            readouts,
            background: paint::solid(&mut workshop, view.key("background")),
        };
        self.start.mouse = min.zip(max).map_or(DVec3::ZERO, |(min, max)| min.midpoint(max));
    }
}

impl Workshop<'_> {
    /// Reports a `max` that is not beyond its `min`. A box that `may_be_flat` needs no depth along z.
    pub fn check_corners(&self, table: Field, min: DVec3, max: DVec3, axes: usize, may_be_flat: bool) {
        let is_sound = |axis: usize| min[axis] < max[axis] || (may_be_flat && axis == 2 && min.z == max.z);
        if !(0..axes).all(is_sound) {
            self.cx.report.error(
                table.key("max").span(),
                "`max` must be more than `min` along every axis: this is inside out, or flat",
            );
        }
    }

    pub fn trail(&mut self, field: Field) -> Trail {
        match field.node.value {
            Written::Bool(true) => Trail::Whole,
            Written::Bool(false) => Trail::None,
            _ => self.number(field).filter(|&time| time > 0.0).map_or(Trail::None, Trail::Last),
        }
    }

    /// A number, a vector or a condition, to be shown.
    fn reading(&mut self, field: Field) -> Option<Formula> {
        self.value(field).map(|value: Value| self.graph.compile(value.nodes()))
    }
}

fn only_body(cx: Context) -> Option<Members> {
    let [group] = cx.model.groups.as_slice() else { return None };
    (group.indices.len() == 1 && !group.spawned).then_some(Members { group: 0, index: Some(group.indices.start) })
}

/// A formula for a plot or a measure.
pub fn probe(cx: Context, name: &str, node: &Node) -> Option<Formula> {
    let mut workshop = Workshop::new(cx, Stream::Other, Access::FRAME, Access::FRAME);
    workshop.scope.only_body = only_body(cx);
    workshop.reading(Field::loose(node, name))
}

/// A number from a command line, which may use the params.
pub fn setting(cx: Context, name: &str, node: &Node, unit: Option<Dimension>) -> Option<f64> {
    Workshop::plain(cx).number(Field::loose(node, name).measured_in(unit))
}
