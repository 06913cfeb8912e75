//! What formulas read of a joint. Its coordinate is a formula of its bodies' poses, so it has a value wherever they do.

use glam::{DQuat, DVec3};
use impel_formula::{Lookup, Node, Refusal, Value};

use crate::drive::rates_in_time;
use crate::model::{Column, Form, Frames, Hinge, Input, Joint, JointSet, Members, Track};
use crate::scene::compile::rotation::{of_body, turned};
use crate::scene::compile::{Context, Graph, scope};

pub const MEMBERS: [&str; 5] = ["angle", "travel", "speed", "force", "torque"];

/// One of those, of the joint of a set that has this `i`.
pub fn read(cx: Context, graph: &mut Graph, set: &JointSet, index: u32, member: &str) -> Lookup {
    let (name, link) = (&cx.model.link_sets[set.link_set as usize].name, [set.link_set, index]);
    let parts = [0, 1, 2, 3, 4, 5].map(|part| Input::JointLoad { link, part });
    let joint = match (member, set.joints.get(index as usize)) {
        ("force", _) => return Ok(scope::read(graph, &parts[..cx.dimensions()])),
        ("torque", _) => return Ok(scope::read(graph, &parts[if cx.dimensions() == 2 { 5 } else { 3 }..])),
        (_, Some(Some(joint))) => joint,
        (_, Some(None)) if !cx.report.is_clean() => return Err(Refusal::Reported),
        _ => {
            let why =
                format!("`{name}.{member}` cannot be used here, since this is worked out before that joint is made");
            return Err(Refusal::because(why, "forces, rules, motors, `keep`, readouts and plots can read a joint"));
        }
    };
    let own = if joint.is_angular() { "angle" } else { "travel" };
    if !joint.has_coordinate() {
        let why = format!("`{name}` has no `{member}`: only a hinge, a slider or a track has a coordinate");
        return Err(Refusal::because(why, format!("read its bodies, or `{name}.force` or `{name}.torque`")));
    } else if member != own && member != "speed" {
        return Err(Refusal::because(
            format!("`{name}` has no `{member}`"),
            format!("its coordinate is `{name}.{own}`"),
        ));
    }
    let coordinate = Reader { graph, joint, dimensions: cx.dimensions() }.coordinate();
    Ok(Value::Scalar(if member == "speed" {
        rates_in_time(cx.model, graph, &[coordinate], true)[0]
    } else {
        coordinate
    }))
}

struct Reader<'a> {
    graph: &'a mut Graph,
    joint: &'a Joint,
    dimensions: usize,
}

impl Reader<'_> {
    /// How a column of the body at an end is read, unless that is the world.
    fn input(&self, end: usize) -> Option<impl Fn(Column) -> Input + use<>> {
        let Members { group, index } = self.joint.names[end]?;
        Some(move |column| Input::Named { group, index: index.unwrap_or_default(), column })
    }

    fn column(&mut self, end: usize, column: Column) -> Node {
        match self.input(end) {
            Some(input) => self.graph.input(input(column)),
            None => self.graph.constant(0.0),
        }
    }

    /// A vector in the own axes of the body at an end, in the world's.
    fn carried(&mut self, end: usize, vector: DVec3) -> [Node; 3] {
        let nodes = vector.to_array().map(|part| self.graph.constant(part));
        let Some(input) = self.input(end).filter(|_| vector != DVec3::ZERO) else { return nodes };
        let rotation = of_body(self.graph, self.dimensions, input);
        turned(self.graph, rotation, nodes)
    }

    fn axis(&mut self, rotations: [DQuat; 2], end: usize, axis: DVec3) -> [Node; 3] {
        self.carried(end, rotations[end] * axis)
    }

    /// The last frame's origin, along the first so many axes of the first frame.
    fn offset(&mut self, frames: &Frames, axes: usize) -> Vec<Node> {
        let [first, last] = [0, 1].map(|end| {
            let arm = self.carried(end, frames.origins[end]);
            let place = |axis: usize| {
                let centre = self.column(end, Column::POSITION[axis]);
                self.graph.add(centre, arm[axis])
            };
            (0..frames.dimensions).map(place).collect::<Vec<_>>()
        });
        let gap: Vec<_> = last.into_iter().zip(first).map(|(last, first)| self.graph.sub(last, first)).collect();
        let along = |&axis: &DVec3| {
            let axis = self.axis(frames.rotations, 0, axis);
            self.graph.dot(&gap, &axis[..gap.len()])
        };
        DVec3::AXES[..axes].iter().map(along).collect()
    }

    fn coordinate(&mut self) -> Node {
        match &self.joint.form {
            Form::Hinge(hinge) => self.angle(hinge),
            Form::Slider(slider) => self.offset(&slider.frames, 1)[0],
            Form::Track(track) => self.travel(track),
            _ => self.graph.constant(0.0),
        }
    }

    fn angle(&mut self, &Hinge { frames, angle }: &Hinge) -> Node {
        let Some(column) = angle else {
            let ([first, last], start) =
                ([0, 1].map(|end| self.column(end, Column::ANGLE)), self.graph.constant(frames.angle));
            let turn = self.graph.sub(last, first);
            return self.graph.sub(turn, start);
        };
        // The angle that was last noted, plus the turn since then.
        let [x, y, own] =
            [(0, DVec3::X), (0, DVec3::Y), (1, DVec3::X)].map(|(end, axis)| self.axis(frames.rotations, end, axis));
        let (noted, graph) = (self.column(1, column), &mut *self.graph);
        let ([cos, sin], then) = ([graph.dot(&x, &own), graph.dot(&y, &own)], [graph.cos(noted), graph.sin(noted)]);
        let back = graph.neg(cos);
        let (ahead, along) = (graph.dot(&[sin, back], &then), graph.dot(&[cos, sin], &then));
        let since = graph.atan2(ahead, along);
        graph.add(noted, since)
    }

    /// The travel that was last noted, plus the way along the tangent since then.
    fn travel(&mut self, track: &Track) -> Node {
        let (offset, [u, noted]) =
            (self.offset(&track.frames, self.dimensions), track.columns.map(|column| self.column(1, column)));
        let graph = &mut *self.graph;
        let curve = graph.import(&track.curve);
        let curve = graph.substitute(&curve[..6], |_, input| (input == Input::Along).then_some(u));
        let away: Vec<_> = offset.iter().zip(&curve).map(|(&place, &point)| graph.sub(place, point)).collect();
        let (along, speed) = (graph.dot(&away, &curve[3..][..away.len()]), graph.length(&curve[3..]));
        let since = graph.div_or_zero(along, speed);
        graph.add(noted, since)
    }
}
