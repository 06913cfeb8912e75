//! A description of the window, for the tests that drive it from outside.

use eframe::egui::FullOutput;
use impel::internal::Inspect;
use serde_json::{Map, Value, json};

use super::{Studio, Work};
use crate::screen;

/// The most bodies that are described.
const BODIES: usize = 40;

impl Studio {
    /// What the last frame showed. Places are in points from the window's corner, and `output` is that frame's.
    pub fn report(&self, output: &FullOutput) -> Value {
        let nodes = output.platform_output.accesskit_update.iter().flat_map(|update| &update.nodes);
        let widget = |(_, node): &(_, eframe::egui::accesskit::Node)| {
            let (name, rect) = (node.label().or(node.value())?, node.bounds()?);
            Some((name.to_owned(), json!([rect.x0, rect.y0, rect.x1, rect.y1])))
        };
        let mut report = json!({ "frames": self.frames, "widgets": nodes.filter_map(widget).collect::<Map<_, _>>() });
        match &self.work {
            Work::Scene(scene_view) if let Some(run) = &scene_view.run => {
                let (frame, camera) = (&run.remote.shown.frame, &run.remote.shown.camera);
                let body = |body: impel::Body| {
                    let seen = camera
                        .project(body.position().into())
                        .map(|at| screen::in_window(scene_view.controls.picture, at));
                    (
                        body.name(),
                        json!({ "position": body.position(), "velocity": body.velocity(), "at": seen.map(|at| [at.x, at.y]) }),
                    )
                };
                let params =
                    frame.model().params.iter().map(|param| (param.name.clone(), json!(frame.param(&param.name))));
                let plot = |graph: &crate::play::Graph| {
                    let graph = graph.counted_from(run.bars.zero());
                    let lines = graph.lines.iter().flatten();
                    (graph.formula.clone(), lines.map(|(_, points)| json!(points.first().map(|[_, y]| y))).collect())
                };
                report["scene"] = json!({
                    "title": scene_view.title(),
                    "time": frame.time(),
                    "digest": format!("{:016x}", frame.digest()),
                    "painting": run.remote.shown.painting,
                    "moving": scene_view.is_moving(),
                    "settled": scene_view.is_settled(),
                    "text": scene_view.document.text(),
                    "plots": run.remote.shown.graphs.iter().map(plot).collect::<Map<_, _>>(),
                    "count": frame.bodies().len(),
                    "bodies": frame.bodies().take(BODIES).map(body).collect::<Map<_, _>>(),
                    "params": params.collect::<Map<_, _>>(),
                });
            }
            #[cfg(not(target_arch = "wasm32"))]
            Work::Rig(preview) => report["rig"] = preview.report(),
            _ => {}
        }
        report
    }
}
