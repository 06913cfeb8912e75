//! `[view]`.

use glam::DVec3;

use super::access::Access;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use super::{Compiler, outside, paint};
use crate::limits;
use crate::model::{Arrows, Trail, View};
use crate::scene::tree::Value as Written;

impl Compiler<'_> {
    pub fn view(&mut self, view: Field) {
        let mut builder = outside::onlooker(self.context(), Access::PARAMS);
        let [min, max, offset] = ["min", "max", "offset"].map(|key| builder.point(view.key(key)));
        if let (Some(min), Some(max)) = (min, max) {
            builder.check_corners(view, min, max, builder.cx.dimensions(), true);
        }
        if offset == Some(DVec3::ZERO) && builder.cx.dimensions() == 3 {
            self.report.error(view.key("offset").span(), "the camera must be some way from what it looks at");
        }
        let shows = |arrow| view.key("arrows").items().any(|item| item.node.text() == Some(arrow));
        let size = builder.counts(view.key("size"), 2, limits::PICTURE_SIDE as usize, "pixels along a picture's side");
        builder.trail(view.key("trails"));
        self.model.view = View {
            min,
            max,
            y_down: view.node.flag("y_down"),
            speed: builder.number(view.key("speed")).unwrap_or(1.0),
            size: size.map(|size| [size[0] as u32, size[1] as u32]),
            follow: builder.place(view.key("follow")).map(|(nodes, _)| builder.graph.compile(&nodes)),
            offset,
            arrows: Arrows {
                velocity: shows("velocity"),
                acceleration: shows("acceleration"),
                forces: shows("forces"),
            },
            guides: view.node.flag("guides"),
            readouts: Vec::new(),
            background: paint::solid(&mut builder, view.key("background")),
        };
        self.start.mouse = min.zip(max).map_or(DVec3::ZERO, |(min, max)| min.midpoint(max));
    }

    /// They come after the joints, which they may read.
    pub fn readouts(&mut self, view: Field) {
        let mut builder = outside::onlooker(self.context(), Access::PARAMS);
        let readouts = view.key("readout").entries();
        self.model.view.readouts =
            readouts.filter_map(|(field, _)| Some((field.name.to_owned(), builder.formula(field)?))).collect();
    }
}

impl FormulaBuilder<'_> {
    pub fn trail(&mut self, field: Field) -> Trail {
        match field.node.value {
            Written::Bool(true) => Trail::Whole,
            Written::Bool(false) => Trail::None,
            _ => self.number(field).filter(|&time| time > 0.0).map_or(Trail::None, Trail::Last),
        }
    }
}
