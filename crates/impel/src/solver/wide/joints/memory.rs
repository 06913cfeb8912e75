//! The forces in the wide bodies' joints and cloth, from step to step.

use std::sync::Arc;

use glam::DVec3;
use impel_wide::{Cloth, Roster, Sheet};

use super::graph::{Edge, Graph};
use crate::model::{self, Link, LinkKind, Model};
use crate::solver::islands::{FABRIC, Mode};
use crate::state::{Bodies, BodyId, Column, State};

/// A cloth that is wide, or was when it fell asleep.
#[derive(Clone, Debug)]
pub struct Fabric {
    pub cloth: Cloth,
    pub is_awake: bool,
    model: model::Cloth,
}

/// The forces of a graph.
#[derive(Clone, Debug, Default)]
pub struct CachedForces {
    /// In each row.
    pub rows: Vec<f64>,
    /// On each end of each edge.
    pub ends: Vec<DVec3>,
}

#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub(super) graph: Arc<Graph>,
    pub(super) cached: Arc<CachedForces>,
    pub(super) fabrics: Vec<Fabric>,
    /// The wide bodies and the sleeping ones, for which these were made.
    made_for: (Option<Arc<Roster>>, Arc<[u32]>),
}

impl Fabric {
    /// None unless one of its particles is wide, or is asleep and has been.
    fn new(cloth: &model::Cloth, state: &State, old: Option<&Self>) -> Option<Self> {
        let (bodies, modes) = (&state.bodies, state.solver.modes());
        let has = |mode| bodies.roster.ranges[cloth.group as usize].clone().any(|body| modes.of(body) == Some(mode));
        if !has(Mode::Wide) {
            return old.filter(|_| has(Mode::Asleep)).map(|old| Self { is_awake: false, ..old.clone() });
        }
        let index = |particle: usize| bodies.index_of(BodyId(cloth.ids.start + particle as u32));
        let inverse_mass = |body: usize| match modes.of(body) {
            None => Some(0.0),
            Some(Mode::Wide) => Some(bodies.column(Column::MASS)[body].max(f64::from(f32::MIN_POSITIVE)).recip()),
            Some(_) => None,
        };
        let inverse_masses = (0..cloth.ids.len()).map(|particle| inverse_mass(index(particle)?)).collect();
        // A cloth that has been exact may hang further from a pin than it does when flat, and shorter tethers would fling it.
        let shears = old.map_or(state.t > 0.0 || cloth.ids.len() <= FABRIC, |old| old.cloth.shears());
        let sheet =
            Sheet { grid: [cloth.columns, cloth.rows], edges: [cloth.across, cloth.down], inverse_masses, shears };
        let new = Cloth::new(sheet, |particle| index(particle).unwrap_or(0) as u32, old.map(|old| &old.cloth));
        Some(Self { cloth: new, is_awake: true, model: cloth.clone() })
    }

    /// Whether a link is one of its edges. A merge may have passed one on to another body.
    fn holds(&self, link: &Link) -> bool {
        let is_own = |end: &model::Anchor| end.body.is_some_and(|id| self.model.ids.contains(&id.0));
        link.set == self.model.link_set && link.kind == LinkKind::Rod && link.ends.iter().all(is_own)
    }

    /// The index of the link between two neighbours.
    fn link(&self, [a, b]: [usize; 2]) -> u32 {
        let (columns, rows, first) = (self.model.columns, self.model.rows, a.min(b));
        let [column, row] = [first % columns, first / columns];
        (if a.abs_diff(b) == columns { (columns - 1) * rows + column * (rows - 1) + row } else { first - row }) as u32
    }

    fn tension(&self, index: usize) -> Option<f64> {
        let (columns, rows) = (self.model.columns, self.model.rows);
        match index.checked_sub((columns - 1) * rows) {
            None => Some(self.cloth.tension([index % (columns - 1), index / (columns - 1)], 0)),
            Some(k) => (k < columns * (rows - 1)).then(|| self.cloth.tension([k / (rows - 1), k % (rows - 1)], 1)),
        }
    }
}

impl Memory {
    pub fn is_empty(&self) -> bool {
        self.graph.edges.is_empty() && self.fabrics.is_empty()
    }

    pub fn bytes(&self) -> usize {
        let cloth = self.fabrics.iter().map(|fabric| fabric.cloth.bytes()).sum::<usize>();
        cloth + size_of_val(&*self.cached.rows) + size_of_val(&*self.cached.ends)
    }

    /// Takes in new wide bodies, or new sleeping ones. Each joint keeps its forces.
    pub fn follow(&mut self, model: &Model, state: &State, roster: Option<&Arc<Roster>>) {
        let asleep = state.solver.modes().bodies(Mode::Asleep);
        let is_current = self.made_for.0.as_ref().map(Arc::as_ptr) == roster.map(Arc::as_ptr)
            && Arc::ptr_eq(&self.made_for.1, asleep);
        if is_current || (state.links.is_empty() && self.is_empty()) {
            return;
        }
        let old = |cloth: &model::Cloth| self.fabrics.iter().find(|fabric| fabric.model.link_set == cloth.link_set);
        let fabrics: Vec<_> = model.cloths.iter().filter_map(|cloth| Fabric::new(cloth, state, old(cloth))).collect();
        let others = state.links.chunk_by(|a, b| a.set == b.set).flat_map(|set| {
            let fabric = fabrics.iter().find(|fabric| fabric.model.link_set == set[0].set);
            set.iter().filter(move |link| fabric.is_none_or(|fabric| !fabric.holds(link)))
        });
        let graph = Graph::new(model, state, roster.map(|roster| &**roster), others, &self.graph);
        let mut cached = CachedForces { rows: vec![0.0; graph.rows], ends: vec![DVec3::ZERO; graph.ends] };
        for &(key, place, first) in &graph.keys {
            let count = graph.edges[place].rows.len();
            if let Some((old, rows)) = self.graph.find(key).filter(|(_, rows)| rows.len() == count) {
                cached.rows[first..first + count].copy_from_slice(&self.cached.rows[rows]);
                for ((_, new), (_, old)) in graph.edges[place].ends().zip(old.ends()) {
                    cached.ends[new] = self.cached.ends[old];
                }
            }
        }
        let made_for = (roster.cloned(), Arc::clone(asleep));
        *self = Self { graph: Arc::new(graph), cached: Arc::new(cached), fabrics, made_for };
    }

    /// The tension in a link, by its set and index, if it is one of these.
    pub fn tension(&self, key: [u32; 2]) -> Option<f64> {
        match self.graph.find(key) {
            Some((edge, rows)) => Some(edge.joint.tension(self.cached.rows[rows].iter().copied())),
            None => self.fabrics.iter().find(|fabric| fabric.model.link_set == key[0])?.tension(key[1] as usize),
        }
    }

    /// The force in each row of a joint, by its link's set and index. There are none if it is not one of these.
    pub fn row_forces(&self, key: [u32; 2]) -> &[f64] {
        self.graph.find(key).map_or(&[], |(_, rows)| &self.cached.rows[rows])
    }

    /// The force on a body from each of its links, with the link's set and index.
    pub fn link_forces(&self, body: BodyId) -> impl Iterator<Item = ([u32; 2], DVec3)> {
        let of_cloth =
            self.fabrics.iter().filter(move |fabric| fabric.model.ids.contains(&body.0)).flat_map(move |fabric| {
                let particle = (body.0 - fabric.model.ids.start) as usize;
                fabric
                    .cloth
                    .edge_forces(particle)
                    .map(move |(other, force)| ([fabric.model.link_set, fabric.link([particle, other])], force))
            });
        let of_joints = self.graph.keys.iter().filter_map(move |&(key, place, _)| {
            let (_, end) = self.graph.edges[place].ends().find(|&(end, _)| end == Some(body))?;
            Some((key, self.cached.ends[end]))
        });
        of_cloth.chain(of_joints)
    }

    /// Adds the force of its links on each body, in the bodies' order.
    pub fn reactions(&self, bodies: &Bodies, sums: &mut [DVec3]) {
        let mut add = |id: Option<BodyId>, force| {
            id.and_then(|id| bodies.index_of(id)).into_iter().for_each(|body| sums[body] += force)
        };
        self.graph.edges.iter().flat_map(Edge::ends).for_each(|(body, end)| add(body, self.cached.ends[end]));
        for Fabric { cloth, model, .. } in &self.fabrics {
            let edges = (0..model.ids.len())
                .map(|particle| (particle, cloth.edge_forces(particle).map(|(_, force)| force).sum()));
            edges
                .chain(cloth.tether_forces())
                .for_each(|(particle, force)| add(Some(BodyId(model.ids.start + particle as u32)), force));
        }
    }
}
