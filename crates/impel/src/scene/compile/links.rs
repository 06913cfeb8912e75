//! `[[link]]`.

use std::sync::Arc;

use glam::DVec3;
use impel_formula::Node;

use super::Compiler;
use super::access::Access;
use super::field::Field;
use super::naming::Reference;
use super::workshop::Workshop;
use crate::model::{Anchor, Follower, Follows, Formula, Input, Link, LinkKind, Members, Stream, shown};
use crate::state::State;

/// One end of each of a table's links.
struct End<'a> {
    field: Field<'a>,
    /// The body, and the formula of its index.
    body: Option<(Members, Option<Formula>)>,
    at: Formula,
}

/// One `[[link]]` table, from which each of its links is worked out.
struct Plan<'a> {
    table: Field<'a>,
    set: u32,
    ends: [End<'a>; 2],
    via: Vec<DVec3>,
    length: Option<Formula>,
    breaks_at: Option<Formula>,
    /// Stiffness and damping.
    spring: Option<Formula>,
}

impl Compiler<'_> {
    /// Without staged bodies it only checks the tables.
    pub fn links(&mut self, root: Field, is_staged: bool) {
        for (set, table) in (0..).zip(root.key("link").items()) {
            self.baked.start.set(true);
            let count = self.model.link_sets[set as usize].count;
            let still = Access::NAMED.and(Access::INDEX).and(Access::DRAWS);
            let workshop = Workshop::new(self.context(), Stream::Link(set), still, Access::WORLD);
            let mut planner = Planner { workshop, count, start: is_staged.then_some(&self.start) };
            let color = planner.workshop.paint(table);
            let Some(plan) = planner.plan(table, set) else { continue };
            let links: Vec<Link> = (0..count).map_while(|index| planner.link(&plan, index)).collect();
            Arc::make_mut(&mut self.start.links).extend(links);
            let follows = |formula: &Formula| formula.inputs().iter().any(|input| matches!(input, Input::Param(_)));
            let follower =
                plan.spring.filter(follows).map(|formula| Follower { formula, target: Follows::Springs { set } });
            self.model.followers.extend(follower);
            let entry = &mut self.model.link_sets[set as usize];
            (entry.via, entry.color) = (plan.via.into(), color);
        }
    }
}

struct Planner<'a> {
    workshop: Workshop<'a>,
    count: u32,
    start: Option<&'a State>,
}

impl Planner<'_> {
    fn plan<'f>(&mut self, table: Field<'f>, set: u32) -> Option<Plan<'f>> {
        let between = table.key("between");
        let ends: Vec<Option<End>> = between.items().map(|end| self.end(end)).collect();
        let via: Vec<Option<DVec3>> = table.key("via").items().map(|point| self.workshop.point(point)).collect();
        let [length, breaks_at] = ["length", "breaks_at"]
            .map(|key| self.workshop.components(table.key(key), 1).map(|nodes| self.baked(&nodes)));
        let [stiffness, damping] = ["stiffness", "damping"].map(|key| self.workshop.scalar(table.key(key)));
        let spring = stiffness.zip(damping).map(|(stiffness, damping)| self.formula(&[stiffness, damping]));
        let Ok([first, second]) = <[_; 2]>::try_from(ends) else {
            let why = "`between` takes two ends, such as [\"a\", \"b\"] or [[0, 0], \"bob\"]";
            return if between.node.is_broken() { None } else { self.workshop.cx.report.fail(between.span(), why) };
        };
        Some(Plan {
            table,
            set,
            ends: [first?, second?],
            via: via.into_iter().collect::<Option<_>>()?,
            length,
            breaks_at,
            spring,
        })
    }

    fn end<'f>(&mut self, field: Field<'f>) -> Option<End<'f>> {
        let (name, at) = match (field.node.entries(), self.workshop.is_name(field)) {
            ([], false) => {
                return self.workshop.vector(field).map(|nodes| End { field, body: None, at: self.baked(&nodes) });
            }
            ([], true) => (field, Some(Vec::new())),
            _ => (field.key("body"), self.workshop.vector(field.key("at"))),
        };
        let Reference { members, index } = self.workshop.reference(name)?;
        Some(End { field: name, body: Some((members, index.map(|node| self.baked(&[node])))), at: self.baked(&at?) })
    }

    /// A formula of `i`, params and draws, with `n` and the bodies' start values filled in.
    fn formula(&mut self, nodes: &[Node]) -> Formula {
        let (cx, nodes) = (self.workshop.cx, self.workshop.with_size(nodes, self.count as usize));
        let nodes = self.workshop.graph.substitute(&nodes, |graph, input| match input {
            Input::Named { .. } => Some(graph.constant(cx.model.read_start(input, self.start?, 0))),
            Input::Draw(_) => {
                cx.bake(&[input]);
                None
            }
            _ => None,
        });
        self.workshop.graph.compile(&nodes)
    }

    /// The same, for what does not follow the params during a run.
    fn baked(&mut self, nodes: &[Node]) -> Formula {
        let formula = self.formula(nodes);
        self.workshop.cx.bake(formula.inputs());
        formula
    }

    fn link(&self, plan: &Plan, index: u32) -> Option<Link> {
        let (cx, table) = (self.workshop.cx, plan.table);
        let which = if table.has("count") { format!(" (where i = {index})") } else { String::new() };
        let checked = |field: Field, result: Result<f64, String>| {
            cx.report.placed(field.span(), result.map_err(|why| why + &which))
        };
        let value = |formula: &Formula| {
            formula.vector(|input| cx.model.read_fixed(input, cx.params, Stream::Link(plan.set), index))
        };
        let bodies = plan.ends.each_ref().map(|end| {
            let Some((members, formula)) = &end.body else { return Some(None) };
            let member =
                formula.as_ref().map_or(Ok(*members), |formula| self.workshop.indexed(*members, value(formula)[0]));
            cx.report
                .placed(end.field.span(), member.and_then(|member| cx.one(member)).map_err(|why| why + &which))
                .map(Some)
        });
        let bodies = [bodies[0]?, bodies[1]?];
        if bodies[0] == bodies[1] {
            let why = if bodies[0].is_some() {
                "a body cannot be linked to itself"
            } else {
                "one end at least must be a body"
            };
            return cx.report.fail(plan.ends[1].field.span(), format!("{why}{which}"));
        }
        let start = self.start?;
        let mut ends = [Anchor { body: None, at: DVec3::ZERO }; 2];
        let mut places = [DVec3::ZERO; 2];
        for (k, end) in plan.ends.iter().enumerate() {
            let at = value(&end.at);
            at.iter().try_for_each(|&part| checked(end.field, end.field.bounds.check("between", part)).map(|_| ()))?;
            (ends[k].at, places[k]) = (at.into(), at.into());
            if let Some(body) = bodies[k] {
                let row = cx.report.placed(end.field.span(), cx.start_row(start, body))?;
                ends[k].body = Some(start.bodies.roster.ids[row]);
                places[k] = start.bodies.vector(crate::state::Column::POSITION, row)
                    + start.bodies.orientation(cx.dimensions(), row) * ends[k].at;
            }
        }
        let route = || [places[0]].into_iter().chain(plan.via.iter().copied()).chain([places[1]]);
        let span: f64 = route().zip(route().skip(1)).map(|(from, to)| from.distance(to)).sum();
        let given = |key, formula: &Option<Formula>, otherwise| match formula {
            Some(formula) => checked(table.key(key), table.key(key).bounds.check(key, value(formula)[0])),
            None => Some(otherwise),
        };
        let (length, breaks_at) =
            (given("length", &plan.length, span)?, given("breaks_at", &plan.breaks_at, f64::INFINITY)?);
        let kind = match (&plan.spring, table.word("type")) {
            (Some(spring), _) => cx
                .report
                .placed(table.key("stiffness").span(), cx.model.spring(spring, cx.params, [plan.set, index]))?,
            (None, "string") => LinkKind::String,
            (None, _) if length == 0.0 => LinkKind::Pin,
            (None, _) => LinkKind::Rod,
        };
        check_fit(self, table, kind, length, span);
        Some(Link { kind, ends, length, breaks_at, set: plan.set, index })
    }
}

/// Points out a rod or string whose ends must jump at the start.
fn check_fit(planner: &Planner, table: Field, kind: LinkKind, length: f64, span: f64) {
    /// As a share of the length: more than the rounding of typed positions explains.
    const MISFIT: f64 = 0.01;
    let misfit = match kind {
        LinkKind::Rod | LinkKind::Pin => (span - length).abs(),
        LinkKind::String => span - length,
        LinkKind::Spring { .. } => 0.0,
    };
    if misfit > MISFIT * length {
        let message = format!("the ends start {} apart, so they will be moved to fit this length", shown(span));
        planner.workshop.cx.report.warn(table.key("length").span(), message);
    }
}
