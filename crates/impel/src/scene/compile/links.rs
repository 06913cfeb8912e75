//! `[[link]]`.

use std::sync::Arc;

use glam::DVec3;
use impel_formula::Node;

use super::access::Access;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use super::naming::{Member, Reference};
use super::{Compiler, Graph, reeving};
use crate::drive::rates_in_time;
use crate::limits;
use crate::model::{Anchor, Follower, Follows, Formula, Input, Link, LinkKind, Members, Reeving, Stream, shown};
use crate::state::{Column, State};

/// A rod or string whose ends start farther than this share of its length from fitting gets a warning. The rounding of
/// typed positions explains less.
const MISFIT: f64 = 0.01;

/// Ends that are within this share of their bodies' size are one point.
const SAME_POINT: f64 = 1e-9;
/// Two places that agree to this share of their coordinates may be one place, typed to fewer digits.
const TYPED_DIGITS: f64 = 1e-6;

/// How far apart the arithmetic of start values can leave two places that are meant to be one.
pub fn round_off(places: [DVec3; 2]) -> f64 {
    // At the origin there are no coordinates to go by, and `sin(pi)` still misses it by a rounding of 1.
    64.0 * f64::EPSILON * places[0].abs().max(places[1].abs()).max_element().max(1.0)
}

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
    via: Vec<End<'a>>,
    around: Vec<End<'a>>,
    length: Option<Formula>,
    /// Whether that is the same for every link.
    is_alike: bool,
    breaks_at: Option<Formula>,
    /// Stiffness and damping.
    spring: Option<Formula>,
}

impl Plan<'_> {
    /// Whether its strings need a course each: they run over bodies, or over points that differ from one to the next.
    fn is_reeved(&self) -> bool {
        let varies =
            |end: &End| end.body.is_some() || end.at.inputs().iter().any(|input| !matches!(input, Input::Param(_)));
        !self.around.is_empty() || self.via.iter().any(varies)
    }
}

impl Compiler<'_> {
    /// Without staged bodies it only checks the tables.
    pub fn links(&mut self, root: Field, is_staged: bool) {
        for (set, table) in (0..).zip(root.key("link").items()) {
            self.baked.start.set(true);
            let count = self.model.link_sets[set as usize].count;
            let still = Access::NAMED.and(Access::INDEX).and(Access::DRAWS);
            let builder = FormulaBuilder::new(self.context(), Stream::Link(set), still, Access::WORLD);
            let mut planner = Planner { builder, count, start: is_staged.then_some(&self.start) };
            let color = planner.builder.paint(table);
            planner.builder.live = still.and(Access::TIME);
            let Some(plan) = planner.plan(table, set) else { continue };
            let links: Vec<Link> = (0..count).map_while(|index| planner.link(&plan, index)).collect();
            let (first, is_reeved) = (OneLink { builder: &planner.builder, plan: &plan, index: 0 }, plan.is_reeved());
            let via = plan
                .via
                .iter()
                .filter(|end| end.body.is_none())
                .map(|end| DVec3::from_array(first.value(&end.at)))
                .collect();
            let member =
                |link: &Link| Some(self.start.bodies.member(self.start.bodies.index_of(link.bodies().next()?)?));
            let live = links.iter().filter_map(|link| link.live_length.clone().zip(member(link)));
            self.model.live_lengths.extend(live.take(if plan.is_alike { 1 } else { usize::MAX }));
            Arc::make_mut(&mut self.start.links).extend(links);
            let follows = |formula: &Formula| formula.inputs().iter().any(|input| matches!(input, Input::Param(_)));
            let follower =
                plan.spring.filter(follows).map(|formula| Follower { formula, target: Follows::Springs { set } });
            self.model.followers.extend(follower);
            self.model.reeved_sets.extend(is_reeved.then_some(set));
            let entry = &mut self.model.link_sets[set as usize];
            (entry.via, entry.color) = (via, color);
        }
    }
}

struct Planner<'a> {
    builder: FormulaBuilder<'a>,
    count: u32,
    start: Option<&'a State>,
}

impl Planner<'_> {
    fn plan<'f>(&mut self, table: Field<'f>, set: u32) -> Option<Plan<'f>> {
        let between = table.key("between");
        let ends: Vec<Option<End>> = between.items().map(|end| self.end(end)).collect();
        let via: Vec<Option<End>> = table.key("via").items().map(|pulley| self.end(pulley)).collect();
        let pegs = table.key("around").one_or_more().filter(|_| table.has("around"));
        let around: Vec<Option<End>> = pegs.map(|peg| self.named_end(peg, Some(Vec::new()))).collect();
        let [length, breaks_at] = ["length", "breaks_at"]
            .map(|key| self.builder.components(table.key(key), 1).map(|nodes| self.baked(&nodes)));
        let inputs = || length.iter().flat_map(Formula::inputs);
        if inputs().any(|input| matches!(input, Input::Mouse(_) | Input::MouseDown)) {
            let why = "a `length` cannot follow the mouse, which jumps: use `t` or a param";
            return self.builder.cx.report.fail(table.key("length").span(), why);
        }
        let is_alike = inputs().all(|input| matches!(input, Input::Time | Input::Param(_)));
        let [stiffness, damping] = ["stiffness", "damping"].map(|key| self.builder.scalar(table.key(key)));
        let spring = stiffness.zip(damping).map(|(stiffness, damping)| self.formula(&[stiffness, damping]));
        let Ok([first, second]) = <[_; 2]>::try_from(ends) else {
            let why = "`between` takes two ends, such as [\"a\", \"b\"] or [[0, 0], \"bob\"]";
            return if between.node.is_broken() { None } else { self.builder.cx.report.fail(between.span(), why) };
        };
        Some(Plan {
            table,
            set,
            ends: [first?, second?],
            via: via.into_iter().collect::<Option<_>>()?,
            around: around.into_iter().collect::<Option<_>>()?,
            length,
            is_alike,
            breaks_at,
            spring,
        })
    }

    fn end<'f>(&mut self, field: Field<'f>) -> Option<End<'f>> {
        let (name, at) = match (field.node.entries(), self.builder.is_name(field)) {
            ([], false) => {
                return self.builder.vector(field).map(|nodes| End { field, body: None, at: self.baked(&nodes) });
            }
            ([], true) => (field, Some(Vec::new())),
            _ => (field.key("body"), self.builder.vector(field.key("at"))),
        };
        self.named_end(name, at)
    }

    fn named_end<'f>(&mut self, name: Field<'f>, at: Option<Vec<Node>>) -> Option<End<'f>> {
        let Reference { members, index } = self.builder.reference(name)?;
        Some(End { field: name, body: Some((members, index.map(|node| self.baked(&[node])))), at: self.baked(&at?) })
    }

    /// A formula of `i`, params and draws, with `n` and the bodies' start values filled in.
    fn formula(&mut self, nodes: &[Node]) -> Formula {
        let (cx, nodes) = (self.builder.cx, self.builder.with_size(nodes, self.count as usize));
        let nodes = self.builder.graph.substitute(&nodes, |graph, input| match input {
            Input::Named { .. } | Input::SizeOf(_) => Some(graph.constant(cx.model.read_start(input, self.start?, 0))),
            Input::Draw(_) => {
                cx.bake(&[input]);
                None
            }
            _ => None,
        });
        self.builder.graph.compile(&nodes)
    }

    /// The same, for what does not follow the params during a run.
    fn baked(&mut self, nodes: &[Node]) -> Formula {
        let formula = self.formula(nodes);
        self.builder.cx.bake(formula.inputs());
        formula
    }

    fn link(&self, plan: &Plan, index: u32) -> Option<Link> {
        let (cx, table) = (self.builder.cx, plan.table);
        let one = OneLink { builder: &self.builder, plan, index };
        let bodies = plan.ends.each_ref().map(|end| one.body(end));
        let bodies = [bodies[0]?, bodies[1]?];
        if bodies[0] == bodies[1] && plan.via.iter().all(|end| end.body.is_none() || one.body(end) == Some(bodies[0])) {
            let why = if bodies[0].is_some() {
                "a body cannot be linked to itself"
            } else {
                "one end at least must be a body"
            };
            return one.placed(plan.ends[1].field, Err(why.to_owned()));
        }
        let [first, second] = [0, 1].map(|end| one.anchor(&plan.ends[end], bodies[end], self.start?));
        let ((first, from), (second, to)) = (first?, second?);
        let pulleys =
            plan.via.iter().map(|end| one.anchor(end, one.body(end)?, self.start?)).collect::<Option<Vec<_>>>()?;
        let route = || [from].into_iter().chain(pulleys.iter().map(|&(_, place)| place)).chain([to]);
        let mut span: f64 = route().zip(route().skip(1)).map(|(from, to)| from.distance(to)).sum();
        let mut reeving = None;
        if plan.is_reeved() {
            let anchors = [first].into_iter().chain(pulleys.iter().map(|&(anchor, _)| anchor)).chain([second]);
            (reeving, span) = one.reeve(anchors, self.start?).map(|(reeving, span)| (Some(reeving), span))?;
        }
        let is_nil = span <= one.resolution(bodies, [from, to], self.start?);
        let length = one.number("length", plan.length.as_ref(), if is_nil { 0.0 } else { span })?;
        let span = if is_nil && length == 0.0 { 0.0 } else { span };
        let breaks_at = one.number("breaks_at", plan.breaks_at.as_ref(), f64::INFINITY)?;
        let (kind, misfit) = match (&plan.spring, table.word("type")) {
            (Some(spring), _) => {
                (one.placed(table.key("stiffness"), cx.model.spring(spring, cx.params, [plan.set, index]))?, 0.0)
            }
            (None, "string") => (LinkKind::String, span - length),
            (None, _) => (if length == 0.0 { LinkKind::Pin } else { LinkKind::Rod }, (span - length).abs()),
        };
        let is_rigid = matches!(kind, LinkKind::Rod | LinkKind::String);
        if is_rigid && !table.has("length") && span > 0.0 && span < TYPED_DIGITS * from.length() {
            let message = format!(
                "these ends are only {} apart, and so short a link takes tiny steps: write `length = 0` to pin them \
                 together, or give the length that you mean",
                shown(span)
            );
            cx.report.warn(table.key("between").span(), message);
        } else if misfit > MISFIT * length {
            let message = format!("the ends start {} apart, so they will be moved to fit this length", shown(span));
            cx.report.warn(table.key("length").span(), message);
        }
        // A pin has a row for each axis, and stays one.
        let is_pin = length == 0.0 && plan.spring.is_none();
        let live_length = plan.length.as_ref().filter(|_| !is_pin).and_then(|length| one.live(length));
        if is_pin {
            let is_timed = |input: &Input| {
                matches!(input, Input::Time)
                    || matches!(input, Input::Param(slot) if cx.model.keyed_slots.contains(slot))
            };
            if plan.length.iter().flat_map(Formula::inputs).any(is_timed) {
                return one.placed(
                    table.key("length"),
                    Err("a `length` that changes with time must start above 0".to_owned()),
                );
            }
        }
        let reeving = reeving.map(|mut reeving| {
            reeving.sections[0] += length - span;
            Arc::new(reeving)
        });
        Some(Link { breaks_at, live_length, reeving, ..Link::plain(kind, [first, second], length, [plan.set, index]) })
    }
}

/// The link of a plan that has a given `i`.
struct OneLink<'a> {
    builder: &'a FormulaBuilder<'a>,
    plan: &'a Plan<'a>,
    index: u32,
}

impl OneLink<'_> {
    fn placed<T>(&self, field: Field, result: Result<T, String>) -> Option<T> {
        let which = |why| if self.plan.table.has("count") { format!("{why} (where i = {})", self.index) } else { why };
        self.builder.cx.report.placed(field.span(), result.map_err(which))
    }

    fn value(&self, formula: &Formula) -> [f64; 3] {
        formula.vector(|input| if input == Input::Time { 0.0 } else { self.read(input) })
    }

    fn read(&self, input: Input) -> f64 {
        let cx = self.builder.cx;
        cx.model.read_fixed(input, cx.params, Stream::Link(self.plan.set), self.index)
    }

    /// A length as [`Link::live_length`] has it, if it follows the time or the params.
    fn live(&self, length: &Formula) -> Option<Formula> {
        let is_live = |input: Input| matches!(input, Input::Time | Input::Param(_));
        length.inputs().iter().copied().any(is_live).then_some(())?;
        let (model, mut graph) = (self.builder.cx.model, Graph::new());
        let roots = graph.import(length);
        let length =
            graph.substitute(&roots, |graph, input| (!is_live(input)).then(|| graph.constant(self.read(input))))[0];
        let rate = rates_in_time(model, &mut graph, &[length], false)[0];
        let outputs =
            [length, rate, rates_in_time(model, &mut graph, &[rate], false)[0], graph.derivative(length, Input::Time)];
        Some(graph.compile(&outputs))
    }

    fn number(&self, key: &str, formula: Option<&Formula>, otherwise: f64) -> Option<f64> {
        let field = self.plan.table.key(key);
        formula.map_or(Some(otherwise), |formula| self.placed(field, field.bounds.check(key, self.value(formula)[0])))
    }

    /// The group and index of an end's body, if it has one.
    fn body(&self, end: &End) -> Option<Option<Member>> {
        let Some((members, index)) = &end.body else { return Some(None) };
        let member = index.as_ref().map_or(Ok(*members), |index| self.builder.indexed(*members, self.value(index)[0]));
        self.placed(end.field, member.and_then(|member| self.builder.cx.model.one(member))).map(Some)
    }

    /// The course of a string through its ends and pulleys, and the length that it uses.
    fn reeve(&self, anchors: impl Iterator<Item = Anchor>, start: &State) -> Option<(Reeving, f64)> {
        let (cx, plan) = (self.builder.cx, self.plan);
        let fields = [&plan.ends[0]].into_iter().chain(&plan.via).chain([&plan.ends[1]]).map(|end| end.field);
        let mut pegs = Vec::new();
        for End { field, body, .. } in &plan.around {
            let (members, index) = body.as_ref()?;
            let members =
                index.as_ref().map_or(Ok(*members), |index| self.builder.indexed(*members, self.value(index)[0]));
            pegs.extend(
                start
                    .bodies
                    .indices_of(self.placed(*field, members)?)
                    .map(|peg| (*field, start.bodies.roster.ids[peg])),
            );
        }
        if pegs.len() + plan.via.len() > limits::KEPT_BODIES {
            let why = format!("this is past the limit of {} pulleys and pegs for one string", limits::KEPT_BODIES);
            return self.placed(plan.table.key(if pegs.is_empty() { "via" } else { "around" }), Err(why));
        }
        let laid = reeving::reeve(cx, start, &fields.zip(anchors).collect::<Vec<_>>(), &pegs);
        let (reeving, span) = laid.map_or_else(|(field, why)| self.placed(field, Err(why)), Some)?;
        let bodies = reeving.bodies.iter().filter_map(|&body| start.bodies.index_of(body?));
        self.placed(plan.ends[0].field, cx.check_unmerging(start, bodies, "a string over pulleys or pegs"))?;
        Some((reeving, span))
    }

    /// The distance within which ends on these bodies, at these places, are one point.
    fn resolution(&self, bodies: [Option<Member>; 2], places: [DVec3; 2], start: &State) -> f64 {
        let rows = bodies.into_iter().flatten().filter_map(|body| self.builder.cx.start_row(start, body).ok());
        let sizes = rows.map(|row| start.bodies.shape(row).bounding_radius());
        // A speck on a rod may hang from a far larger body.
        round_off(places).max(SAME_POINT * sizes.filter(|&size| size > 0.0).reduce(f64::min).unwrap_or(0.0))
    }

    /// An end, and where it starts.
    fn anchor(&self, end: &End, body: Option<Member>, start: &State) -> Option<(Anchor, DVec3)> {
        let (cx, at) = (self.builder.cx, DVec3::from_array(self.value(&end.at)));
        self.placed(end.field, end.field.bounds.check("between", at.element_sum()))?;
        let Some(body) = body else { return Some((Anchor { body: None, at }, at)) };
        let (row, bodies) = (self.placed(end.field, cx.start_row(start, body))?, &start.bodies);
        let place = bodies.vector(Column::POSITION, row) + bodies.orientation(cx.dimensions(), row) * at;
        Some((Anchor { body: Some(bodies.roster.ids[row]), at }, place))
    }
}
