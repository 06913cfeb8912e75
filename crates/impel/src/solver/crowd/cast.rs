//! What contacts need to know of each body, for as long as none is born, removed or changed.

use std::sync::Arc;

use glam::DVec3;

use crate::model::{Collisions, Material, Model};
use crate::solver::rigid;
use crate::state::{Bodies, Column, Mobility, Roster, State};

/// A box rests on several touches, each swept twice, so it bears a longer step than a ball.
const BOX_FIRMNESS: f64 = 3.0;

/// Tells when the bodies, or some of their columns, have changed.
#[derive(Clone, Debug)]
pub struct Seal {
    pub roster: Arc<Roster>,
    columns: Vec<(Column, Arc<Vec<f64>>)>,
}

impl Seal {
    pub fn new(bodies: &Bodies, columns: &[Column]) -> Self {
        let columns = columns.iter().map(|&column| (column, bodies.columns[usize::from(column.0)].clone())).collect();
        Self { roster: bodies.roster.clone(), columns }
    }

    pub fn holds(&self, bodies: &Bodies) -> bool {
        self.roster.epoch == bodies.roster.epoch
            && self.columns.iter().all(|(column, sealed)| {
                let now = &bodies.columns[usize::from(column.0)];
                Arc::ptr_eq(now, sealed) || now.iter().map(|x| x.to_bits()).eq(sealed.iter().map(|x| x.to_bits()))
            })
    }
}

/// Two bodies that share one of these marks never meet.
pub mod mark {
    pub const POINT: u8 = 1;
    pub const IMMOVABLE: u8 = 2;
    pub const TRACER: u8 = 4;
    /// The two sides of a seam.
    pub const SIDES: [u8; 2] = [8, 16];
}

/// One body.
#[derive(Clone, Copy, Debug)]
pub struct Actor {
    /// Zero for a body that nothing can push, and infinite for a tracer.
    pub inverse_mass: f64,
    /// Of the least ball about its centre that holds it.
    pub radius: f64,
    /// Its radius, or half of its least side.
    pub size: f64,
    /// m radius² / I, about a box's first axis; zero if it does not turn.
    pub turn: f32,
    pub marks: u8,
    pub mobility: Mobility,
    pub is_box: bool,
    /// Whether it can meet other bodies at all.
    pub solid: bool,
    /// Whether it simply bounces off every other plain body that shares no mark with it.
    pub plain: bool,
    pub merges: bool,
    pub material: Material,
}

impl Actor {
    fn new(model: &Model, bodies: &Bodies, row: usize) -> Self {
        let (mobility, mass) = (bodies.roster.mobility[row], bodies.column(Column::MASS)[row]);
        let (half, moment) =
            (bodies.vector(Column::HALF_SIZE, row), rigid::moments(model.world.dimensions, bodies, row).x);
        let (is_box, free) = (half != DVec3::ZERO, mobility == Mobility::Free);
        let (radius, size) = match (is_box, model.world.dimensions) {
            (true, 2) => (half.truncate().length(), half.truncate().min_element()),
            (true, _) => (half.length(), half.min_element()),
            (false, _) => (bodies.column(Column::RADIUS)[row], bodies.column(Column::RADIUS)[row]),
        };
        let group = bodies.roster.group[row];
        let woven = model.ropes.binary_search_by_key(&group, |rope| rope.group).is_ok()
            || model.cloths.binary_search_by_key(&group, |cloth| cloth.group).is_ok();
        let collisions = model.groups[group as usize].collisions;
        let marks = [(radius == 0.0, mark::POINT), (!free, mark::IMMOVABLE), (free && mass == 0.0, mark::TRACER)];
        Self {
            inverse_mass: if free { 1.0 / mass } else { 0.0 },
            radius,
            size,
            turn: if moment > 0.0 { (radius * radius / moment) as f32 } else { 0.0 },
            marks: marks.iter().filter(|(marked, _)| *marked).map(|(_, mark)| mark).sum(),
            mobility,
            is_box,
            solid: collisions != Collisions::None,
            plain: collisions == Collisions::Bounce && !woven,
            merges: collisions == Collisions::Merge,
            material: bodies.material(row),
        }
    }

    /// What its spin is multiplied by to give the speed of its rim; zero for a free ball that slides without turning.
    pub fn rim(&self) -> f64 {
        if self.turn > 0.0 || self.mobility != Mobility::Free { self.radius } else { 0.0 }
    }
}

/// How two inverse masses split a change in their relative velocity.
pub fn shares([a, b]: [f64; 2]) -> [f32; 2] {
    if a.is_infinite() || b.is_infinite() {
        [a.is_infinite().into(), b.is_infinite().into()]
    } else if a + b == 0.0 {
        [0.0; 2]
    } else {
        let reduced = 1.0 / (a + b);
        [(a * reduced) as f32, (b * reduced) as f32]
    }
}

/// All the bodies.
#[derive(Debug)]
pub struct Cast {
    pub seal: Seal,
    materials: Vec<Material>,
    pub actors: Vec<Actor>,
    /// For each row, the first of the run of bodies that contacts cannot tell from it.
    pub likes: Vec<u32>,
    /// For each row, whether it is free, and whether it also keeps its axis of spin.
    pub free: Vec<bool>,
    pub steady: Vec<bool>,
    /// The rows of the boxes, and of the driven bodies.
    pub boxes: Vec<usize>,
    pub driven: Vec<usize>,
    /// The size of a smallish free body, if any has a size.
    pub size: Option<f64>,
    /// How much stiffer than a ball's its contacts are.
    pub firmness: f64,
    /// Whether anything can touch anything.
    pub touches: bool,
    /// Whether a rule or a merge waits for contacts to begin.
    pub watched: bool,
    /// Whether any free body can turn.
    pub turns: bool,
}

impl Cast {
    pub fn new(model: &Model, state: &State) -> Self {
        let bodies = &state.bodies;
        let [x, y, z] = Column::HALF_SIZE;
        let watched =
            [Column::MASS, Column::RADIUS, x, y, z, Column::INERTIA_FACTOR, Column::RESTITUTION, Column::FRICTION];
        let likes = likes(bodies, &watched);
        let mut actors = Vec::with_capacity(likes.len());
        for (row, &like) in likes.iter().enumerate() {
            actors.push(actors.get(like as usize).copied().unwrap_or_else(|| Actor::new(model, bodies, row)));
        }
        let rows =
            |wanted: fn(&Actor) -> bool| (0..actors.len()).filter(|&row| wanted(&actors[row])).collect::<Vec<_>>();
        let free: Vec<_> = actors.iter().map(|actor| actor.mobility == Mobility::Free).collect();
        let (boxes, mut steady) = (rows(|actor| actor.is_box), free.clone());
        for &row in &boxes {
            steady[row] &= rigid::is_round(rigid::moments(model.world.dimensions, bodies, row));
        }
        let moving = || actors.iter().filter(|actor| actor.mobility == Mobility::Free);
        let mut sizes: Vec<_> = moving().map(|actor| actor.size).filter(|&size| size > 0.0).collect();
        let quartile = sizes.len() / 4;
        let obstacles = !model.surfaces.is_empty() || actors.iter().any(|actor| actor.solid && actor.radius > 0.0);
        Self {
            seal: Seal::new(bodies, &watched),
            materials: state.surface_materials.clone(),
            size: (!sizes.is_empty()).then(|| *sizes.select_nth_unstable_by(quartile, f64::total_cmp).1),
            firmness: if moving().filter(|actor| actor.is_box).count() > 3 * quartile { BOX_FIRMNESS } else { 1.0 },
            touches: obstacles && free.contains(&true),
            watched: model.has_touches_rules || model.groups.iter().any(|group| group.collisions == Collisions::Merge),
            turns: moving().any(|actor| actor.rim() > 0.0),
            driven: rows(|actor| actor.mobility == Mobility::Driven),
            free,
            steady,
            boxes,
            actors,
            likes,
        }
    }

    pub fn fits(&self, state: &State) -> bool {
        self.seal.holds(&state.bodies) && self.materials == state.surface_materials
    }

    /// The reduced mass of a body and what it touches.
    pub fn reduced_mass(&self, row: u32, other: super::Other) -> f64 {
        let inverse = |row: u32| self.actors[row as usize].inverse_mass;
        1.0 / (inverse(row) + other.row().map_or(0.0, inverse))
    }
}

/// See [`Cast::likes`].
fn likes(bodies: &Bodies, columns: &[Column]) -> Vec<u32> {
    let (roster, columns) = (&bodies.roster, columns.iter().map(|&column| bodies.column(column)).collect::<Vec<_>>());
    let alike = |a: usize, b: usize| {
        (roster.group[a], roster.mobility[a]) == (roster.group[b], roster.mobility[b])
            && columns.iter().all(|column| column[a].to_bits() == column[b].to_bits())
    };
    let mut first = 0;
    let like = |row: usize| {
        first = if alike(first, row) { first } else { row };
        first as u32
    };
    (0..bodies.len()).map(like).collect()
}
