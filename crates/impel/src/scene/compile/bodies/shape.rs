//! The keys that give a body, or one of its parts, a shape.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use glam::DVec3;
use impel_formula::Node;
use impel_geometry::{Flaw, Shape, Stored};

use crate::limits;
use crate::model::{Bounds, Input};
use crate::scene::compile::Graph;
use crate::scene::compile::field::Field;
use crate::scene::compile::formula_builder::{FormulaBuilder, padded};
use crate::scene::files::Files;
use crate::state::{Collider, Column};

/// The keys that make something other than a ball.
pub const SHAPE_KEYS: [&str; 6] = ["size", "sides", "shape", "points", "mesh", "parts"];

/// A shape, with its sizes as formulas. All but a box and a stored shape have a radius besides.
pub enum Form {
    Ball,
    /// By half of its sides.
    Box(Vec<Node>),
    /// By its number of sides.
    Regular(Node),
    /// By half of its length, like the cylinder.
    Capsule(Node),
    Cylinder(Node),
    /// With its scale.
    Stored(Stored, Node),
}

impl Form {
    /// That of any table without `parts`.
    pub fn read(builder: &mut FormulaBuilder, table: Field, files: &mut Files) -> Option<Self> {
        let (report, is_flat) = (builder.cx.report, builder.cx.dimensions() == 2);
        if table.has("size") {
            let sides = builder.vector(table.key("size"))?;
            Some(Self::Box(sides.into_iter().map(|side| builder.graph.scale(0.5, side)).collect()))
        } else if table.has("points") {
            let stored = points(builder, table.key("points"))?;
            Some(Self::stored(builder, table, stored))
        } else if table.has("mesh") && is_flat {
            report.fail(table.key("mesh").span(), "a `mesh` is for 3 dimensions: in 2, give the outline as `points`")
        } else if table.has("mesh") {
            let stored = files.hull(table.key("mesh").node, report)?;
            Some(Self::stored(builder, table, stored))
        } else if table.has("sides") && is_flat {
            builder.scalar(table.key("sides")).map(Self::Regular)
        } else if table.has("sides") {
            let message = "`sides` makes a polygon, for 2 dimensions: in 3, use `points` or `shape = \"cylinder\"`";
            report.fail(table.key("sides").span(), message)
        } else if table.has("shape") {
            let (word, span) = (table.key("shape").node.text()?, table.key("shape").span());
            if word == "cylinder" && is_flat {
                return report.fail(span, "a cylinder is for 3 dimensions: in 2, its end is a ball and its side a box");
            } else if let Some(missing) = ["radius", "length"].into_iter().find(|key| !table.gives(key)) {
                return report.fail(span, format!("a {word} needs a `{missing}`"));
            }
            let length = builder.scalar(table.key("length"))?;
            let half = builder.graph.scale(0.5, length);
            Some(if word == "capsule" { Self::Capsule(half) } else { Self::Cylinder(half) })
        } else {
            Some(Self::Ball)
        }
    }

    pub fn stored(builder: &mut FormulaBuilder, table: Field, stored: Stored) -> Self {
        Self::Stored(stored, builder.scalar(table.key("scale")).unwrap_or_else(|| builder.graph.constant(1.0)))
    }

    /// A table's `radius`. Only a lone ball may do without one.
    pub fn radius<'a>(table: Field<'a>) -> Field<'a> {
        let field = table.key("radius");
        if table.has("sides") || table.has("shape") { Field { bounds: Bounds::Positive, ..field } } else { field }
    }

    /// The values of the shape's columns, each with the key that it comes from.
    pub fn columns<'a>(&self, graph: &mut Graph, table: Field<'a>) -> Vec<(Column, Node, Field<'a>)> {
        let (code, sizes, key) = match self {
            Self::Ball => return Vec::new(),
            Self::Box(half) => {
                return Column::HALF_SIZE
                    .into_iter()
                    .zip(half)
                    .map(|(to, &node)| (to, node, table.key("size")))
                    .collect();
            }
            Self::Regular(sides) => (Collider::REGULAR, vec![*sides], "sides"),
            Self::Capsule(half) => (Collider::CAPSULE, vec![*half], "length"),
            Self::Cylinder(half) => (Collider::CYLINDER, vec![*half], "length"),
            Self::Stored(stored, scale) => {
                (Collider::STORED, vec![graph.constant(stored.number as f64), *scale], "scale")
            }
        };
        let nodes = std::iter::once(graph.constant(code)).chain(sizes);
        Column::HALF_SIZE.into_iter().zip(nodes).map(|(column, node)| (column, node, table.key(key))).collect()
    }

    /// Its area in 2D, or its volume in 3D.
    pub fn volume(&self, graph: &mut Graph, dimensions: usize, radius: Node) -> Node {
        let square = graph.mul(radius, radius);
        let disc = graph.scale(PI, square);
        let (ball, section) = match dimensions {
            2 => (disc, graph.scale(2.0, radius)),
            _ => (product(graph, 4.0 / 3.0, &[disc, radius]), disc),
        };
        match *self {
            Self::Ball => ball,
            Self::Box(ref half) => product(graph, f64::from(1 << dimensions), half),
            Self::Regular(sides) => {
                let turn = graph.constant(TAU);
                let angle = graph.div(turn, sides);
                let sine = graph.sin(angle);
                product(graph, 0.5, &[sides, square, sine])
            }
            Self::Capsule(half) => {
                let middle = product(graph, 2.0, &[section, half]);
                graph.add(middle, ball)
            }
            Self::Cylinder(half) => product(graph, 2.0, &[section, half]),
            Self::Stored(stored, scale) => product(graph, stored.shape.volume(dimensions), &vec![scale; dimensions]),
        }
    }

    /// Where its centre of mass lies, from its own origin and in its own axes, unless it lies at that.
    pub fn centre(&self, graph: &mut Graph) -> Option<[Node; 3]> {
        let Self::Stored(Stored { centre, .. }, scale) = *self else { return None };
        (centre != DVec3::ZERO).then(|| centre.to_array().map(|part| graph.scale(part, scale)))
    }

    /// The shape itself, for a table whose sizes are the same for every body.
    pub fn evaluate(&self, builder: &mut FormulaBuilder, table: Field) -> Option<Shape> {
        let mut values = vec![(Column::RADIUS, 0.0)];
        if table.has("radius") {
            values[0].1 = shared_number(builder, table.key("radius"))?;
        }
        for (column, node, field) in self.columns(&mut builder.graph, table) {
            values.push((column, shared(builder, field, &[node])?[0]));
        }
        Some(Collider::shape_of(|column| values.iter().find(|value| value.0 == column).map_or(0.0, |value| value.1)))
    }
}

/// The values of a key of a shape that all members of a group share.
pub fn shared(builder: &FormulaBuilder, field: Field, nodes: &[Node]) -> Option<Vec<f64>> {
    let groups = builder.cx.groups_of(&builder.scope.subjects);
    let is_many =
        |&group: &u32| matches!(&builder.cx.model.groups[group as usize], it if it.spawned || it.indices.len() > 1);
    let varies = |&node: &Node| {
        builder.graph.depends_on(node, |input| matches!(input, Input::Draw(_) | Input::Own(Column::INDEX)))
    };
    if groups.iter().any(is_many) && nodes.iter().any(varies) {
        let message = "`points` and `parts` are the same for every member of a group: vary the `scale` of `points`, or give each shape a `[[body]]` of its own";
        return builder.cx.report.fail(field.span(), message);
    }
    builder.evaluate(field, nodes)
}

pub fn shared_number(builder: &mut FormulaBuilder, field: Field) -> Option<f64> {
    let node = builder.scalar(field)?;
    Some(shared(builder, field, &[node])?[0])
}

pub fn shared_point(builder: &mut FormulaBuilder, field: Field) -> Option<DVec3> {
    let nodes = builder.vector(field)?;
    shared(builder, field, &nodes).map(|values| padded(&values))
}

/// Refuses a shape that reaches so far from its origin, or so little, that its inertia is no ordinary number.
pub fn check_reach(builder: &FormulaBuilder, field: Field, reach: f64) -> Option<()> {
    let Range { start, end } = limits::SHAPE_REACH;
    if reach == 0.0 || limits::SHAPE_REACH.contains(&reach) {
        return Some(());
    }
    let fault = if reach < start { "small" } else { "large" };
    builder.cx.report.fail(
        field.span(),
        format!("this shape is too {fault}: choose units in which it is from {start:e} to {end:e} across"),
    )
}

fn product(graph: &mut Graph, factor: f64, nodes: &[Node]) -> Node {
    nodes.iter().fold(graph.constant(factor), |product, &node| graph.mul(product, node))
}

fn points(builder: &mut FormulaBuilder, field: Field) -> Option<Stored> {
    let (report, dimensions, items) = (builder.cx.report, builder.cx.dimensions(), field.items().collect::<Vec<_>>());
    if let Some(extra) = items.get(limits::SHAPE_POINTS) {
        let (count, limit) = (items.len(), limits::SHAPE_POINTS);
        return report
            .fail(extra.span(), format!("{count} points are past the limit of {limit} for one shape: use fewer"));
    }
    let points: Vec<_> = items.iter().map(|&point| shared_point(builder, point)).collect();
    let points: Vec<_> = points.into_iter().collect::<Option<_>>().filter(|_| !field.node.is_broken())?;
    check_reach(builder, field, points.iter().map(|point| point.abs().max_element()).fold(0.0, f64::max))?;
    let side = |from: usize| format!("the side from point {} to point {}", from + 1, (from + 1) % points.len() + 1);
    let (at, message) = match Stored::of_points(dimensions, &points) {
        Ok(stored) => return Some(stored),
        Err(Flaw::TooFew) => {
            let (shape, least) = (["a polygon", "a hull"][dimensions - 2], dimensions + 1);
            (field, format!("{shape} needs at least {least} points, but this has {}", points.len()))
        }
        Err(Flaw::Flat) if dimensions == 2 => (
            field,
            "these points lie on one line, so the polygon has no area: move one aside, or use a thin box".into(),
        ),
        Err(Flaw::Flat) => {
            (field, "these points lie in one plane, so their hull is flat: add one off it, or use a thin box".into())
        }
        Err(Flaw::Repeated { earlier: 0, later }) if later + 1 == points.len() => {
            (items[later], "the last point repeats the first: a polygon closes by itself, so leave it out".into())
        }
        Err(Flaw::Repeated { earlier, later }) => {
            (items[later], format!("point {} repeats point {}: give each corner once", later + 1, earlier + 1))
        }
        Err(Flaw::Crossing { earlier, later }) => {
            let (own, other) = (side(later), side(earlier));
            (
                items[later],
                format!("this polygon crosses itself: {own} meets {other}. List the corners in order round it"),
            )
        }
    };
    report.fail(at.span(), message)
}
