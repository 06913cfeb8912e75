//! A body's `path` and `keys`.

use glam::DVec3;
use impel_formula::Node;

use super::access::Access;
use super::bodies::orientation;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use super::order;
use super::staging::Draft;
use crate::batch::named_by;
use crate::model::{Course, Drive, Ease, Formula, Input, Keys, Members, Model, Stream, shown};
use crate::state::{Column, Mobility};

/// Also gives the bodies their start positions.
pub fn read(builder: &mut FormulaBuilder, table: Field, group: u32, draft: &mut Draft) -> Vec<Drive> {
    let Some(driver) = ["path", "keys"].into_iter().find(|key| table.has(key)) else { return Vec::new() };
    draft.group.mobility = Mobility::Driven;
    let steers = |key| table.key("keys").items().any(|frame| frame.has(key));
    let [moves, turns] = [driver == "path" || steers("position"), steers("angle")];
    draft.group.prescribed = [moves, turns];
    let idle = [("position", moves), ("velocity", true), ("angle", turns), ("spin", turns)];
    for (key, _) in idle.into_iter().filter(|&(key, is_idle)| is_idle && table.has(key)) {
        builder
            .cx
            .report
            .warn(table.key(key).span(), format!("`{driver}` moves this body, so its `{key}` has no effect"));
    }
    let drives = if driver == "path" { path(builder, table, group, draft) } else { keys(builder, table, group, draft) };
    drives.unwrap_or_default()
}

/// Puts each drive after those of the bodies that its path names, so that it sees where they are now.
pub fn sort(model: &mut Model) {
    let mut leaders = vec![Vec::new(); model.groups.len()];
    for Drive { bodies, course } in &model.drives {
        if let Course::Path(path) = course {
            leaders[bodies.group as usize].extend(named_by([path]).iter().map(|leader| leader.group as usize));
        }
    }
    let mut depths = vec![0; leaders.len()];
    order::settle(leaders.len(), |group| {
        depths[group] = leaders[group].iter().map(|&leader| depths[leader] + 1).max().unwrap_or(0);
        leaders[group].clone()
    });
    model.drives.sort_by_key(|drive| depths[drive.bodies.group as usize]);
}

fn path(builder: &mut FormulaBuilder, table: Field, group: u32, draft: &mut Draft) -> Option<Vec<Drive>> {
    let field = table.key("path");
    let live = std::mem::replace(&mut builder.live, Access::WORLD.and(Access::OWN).and(Access::DRAWS));
    let nodes = builder.vector(field);
    builder.live = live;
    let nodes = draft.keep_draws(builder, &nodes?, field);
    let formula = builder.graph.compile(&nodes);
    let is_own_motion = |input: &Input| matches!(input, Input::Own(column) if *column < Column::MASS);
    if formula.inputs().iter().any(is_own_motion) {
        return builder.cx.report.fail(
            field.span(),
            "a `path` says where the body is, so it cannot use its position or velocity: write it in `t`",
        );
    }
    // For the start values of other bodies.
    let velocity = builder.graph.rates(&nodes, |graph, input| match input {
        Input::Time => Some(graph.constant(1.0)),
        Input::Named { group, index, column } => {
            let column = Column::VELOCITY[Column::POSITION.iter().position(|&axis| axis == column)?];
            Some(graph.input(Input::Named { group, index, column }))
        }
        _ => None,
    });
    draft.put(&Column::POSITION, Some(nodes), field);
    draft.put(&Column::VELOCITY, Some(velocity), Field { name: "velocity", ..field });
    Some(vec![Drive { bodies: Members { group, index: None }, course: Course::Path(formula) }])
}

/// The keys that give one of `position` and `angle`, each with its time.
type Track<'a> = Vec<(f64, Field<'a>, Formula)>;

fn keys(builder: &mut FormulaBuilder, table: Field, group: u32, draft: &mut Draft) -> Option<Vec<Drive>> {
    let still = std::mem::replace(&mut builder.still, Access::PARAMS);
    let times = key_times(builder, table);
    builder.still = Access::INDEX.and(Access::DRAWS);
    let [positions, angles] = ["position", "angle"].map(|key| {
        let frames = table.key("keys").items().zip(times.iter().flatten()).map(|(frame, &time)| (time, frame.key(key)));
        frames
            .filter_map(|(time, field)| Some((time, field, key_value(builder, field, draft.group.indices.len())?)))
            .collect::<Track>()
    });
    builder.still = still;
    if let Some((_, field, formula)) = positions.first() {
        draft.put(&Column::POSITION[..builder.cx.dimensions()], Some(builder.graph.import(formula)), *field);
    }
    if let Some((_, field, formula)) = angles.first() {
        let mut vector = builder.graph.import(formula);
        vector.drain(..if builder.cx.dimensions() == 2 { 2 } else { 0 });
        let (columns, nodes) = orientation(builder, Some(vector));
        draft.put(columns, nodes, *field);
    }
    let inputs = || positions.iter().chain(&angles).flat_map(|(.., formula)| formula.inputs()).copied();
    let varies = inputs().any(|input| !matches!(input, Input::Param(_)));
    builder.cx.bake(&inputs().filter(|input| !matches!(input, Input::Own(_))).collect::<Vec<_>>());
    if varies && draft.group.spawned {
        return builder.cx.report.fail(
            table.key("keys").span(),
            "the `keys` of bodies that a rule spawns must be the same for all: use a `path`",
        );
    }
    let members: Vec<Option<u32>> = if varies { draft.group.indices.clone().map(Some).collect() } else { vec![None] };
    let drive = |index: Option<u32>| {
        let [position, angle] =
            [&positions, &angles].map(|track| evaluate(builder, track, group, index.unwrap_or(0), ease(table)));
        Drive { bodies: Members { group, index }, course: Course::Keys { position, angle } }
    };
    Some(members.into_iter().map(drive).collect())
}

/// A key's position or angle, with three outputs. An angle in 2D lies along z.
fn key_value(builder: &mut FormulaBuilder, field: Field, size: usize) -> Option<Formula> {
    let nodes = if field.name == "angle" { builder.turn(field) } else { builder.vector(field) }?;
    let nodes = builder.with_size(&nodes, size);
    let zero = builder.graph.constant(0.0);
    let nodes: [Node; 3] = match nodes[..] {
        [z] => [zero, zero, z],
        [x, y] => [x, y, zero],
        _ => nodes.try_into().ok()?,
    };
    Some(builder.graph.compile(&nodes))
}

fn evaluate(builder: &FormulaBuilder, track: &Track, group: u32, index: u32, ease: Ease) -> Option<Keys> {
    let cx = builder.cx;
    let value = |(_, field, formula): &(f64, Field, Formula)| {
        let value = formula.vector(|input| cx.model.read_fixed(input, cx.params, Stream::Group(group), index));
        cx.report
            .placed(field.span(), value.iter().try_for_each(|&part| field.bounds.check(field.name, part).map(|_| ())));
        DVec3::from_array(value)
    };
    (!track.is_empty()).then(|| Keys {
        times: track.iter().map(|key| key.0).collect(),
        values: track.iter().map(value).collect(),
        ease,
    })
}

/// The times of a body's or a param's `keys`.
pub fn key_times(builder: &mut FormulaBuilder, table: Field) -> Option<Vec<f64>> {
    let (field, report) = (table.key("keys"), builder.cx.report);
    if field.items().len() == 0 {
        return if field.node.is_broken() { None } else { report.fail(field.span(), "`keys` needs at least one key") };
    }
    let times: Vec<Option<f64>> = field.items().map(|key| builder.number(key.key("t"))).collect();
    let times: Vec<f64> = times.into_iter().collect::<Option<_>>()?;
    for (pair, key) in times.windows(2).zip(field.items().skip(1)).filter(|(pair, _)| pair[0] >= pair[1]) {
        report.error(
            key.key("t").span(),
            format!("keys go in order of time: this one must be later than {}", shown(pair[0])),
        );
    }
    Some(times)
}

pub fn ease(table: Field) -> Ease {
    match table.word("ease") {
        "spline" => Ease::Spline,
        "linear" => Ease::Linear,
        _ => Ease::Smooth,
    }
}

impl FormulaBuilder<'_> {
    /// The nodes with `n` filled in.
    pub fn with_size(&mut self, nodes: &[Node], size: usize) -> Vec<Node> {
        self.graph.substitute(nodes, |graph, input| (input == Input::GroupSize).then(|| graph.constant(size as f64)))
    }
}
