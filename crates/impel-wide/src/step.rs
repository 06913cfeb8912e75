//! One step: the pairs, the narrow phase, and the substeps.

use std::cell::Cell;
use std::sync::Arc;

use fearless_simd::Simd;
use impel_geometry::ContactPoint;
use rayon::prelude::*;

use crate::World;
use crate::balls::Balls;
use crate::bodies::{Arrays, Kind, Loader, Room, SolverBodies, Units};
use crate::colours::Colouring;
use crate::impacts::{Found, Queue};
use crate::joints::{Bodies, Joints, Solve, Start, Stiffness};
use crate::lanes::{Quad, Space, vectorize};
use crate::law::{FAR, Law};
use crate::layout::{Builder, Layout, Node};
use crate::manifolds::Manifolds;
use crate::narrow::{Anchor, General, Measures, Narrow, Points, expose};
use crate::plan::{Beginning, Plan};
use crate::store::{Carry, Contact, Contacts, Index, Store};
use crate::sweep::{Findings, Prepare, Sweep};
use crate::tree::{Order, Subtree, both};

/// From this many bodies on, threads share the work.
pub const MANY: usize = 2000;

/// How often a step is taken again because a body went further than its pairs were looked for.
const RETRIES: usize = 3;

/// The sweeps of one round of parting.
const PARTING_SWEEPS: usize = 4;

/// How far a bounce may take a body in a step, in root mean square rebounds.
const SCATTER: f64 = 2.0;

/// What one step is to do.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub world: &'a World<'a>,
    pub old: Option<&'a Arc<Contacts>>,
    pub units: Units,
    pub law: Law,
    /// Of the joints that are swept.
    pub stiffness: Stiffness,
    pub cycles: usize,
    /// The root mean square speed of the rebounds of late.
    pub rebound: f64,
    /// Whether any body has lately been fast against another.
    pub is_stirred: bool,
    /// The length of the steps that a new layout is to serve for.
    pub usual: f64,
}

/// What came of it.
pub struct Outcome {
    pub contacts: Contacts,
    pub plan: Plan,
    pub measures: Measures,
    pub touches: bool,
    pub retries: usize,
}

/// A [`Solver`], whatever its instruction set and dimensions.
pub trait Stepper: Send + Sync {
    fn step(&mut self, request: Request, joints: &mut dyn Joints) -> Outcome;
}

/// Working memory. What it holds never affects a result.
pub struct Solver<S: Simd, const D: usize, const A: usize> {
    space: Space<S, D, A>,
    arrays: Arrays,
    work: Vec<Work<S, D, A>>,
    queue: Queue,
}

/// One node's part of it. Neighbours do not share a cache line.
#[repr(align(128))]
struct Work<S: Simd, const D: usize, const A: usize> {
    number: usize,
    store: Store,
    anchors: Vec<Anchor>,
    points: Vec<Points>,
    found: Vec<ContactPoint>,
    colouring: Colouring,
    balls: Balls<S, D, A>,
    manifolds: Manifolds<S, D, A>,
    rooms: Vec<Room>,
    strays: Vec<(usize, f32)>,
    record: Vec<Quad>,
    findings: Findings,
    measures: Measures,
    fits: bool,
    touches: bool,
}

impl<S: Simd, const D: usize, const A: usize> Stepper for Solver<S, D, A> {
    fn step(&mut self, mut request: Request, joints: &mut dyn Joints) -> Outcome {
        let (world, mut further) = (request.world, Vec::new());
        let is_current = |old: &&Arc<Contacts>| {
            Arc::ptr_eq(old.roster(), world.roster)
                && old.layout.unit == request.units.length
                && world.arrivals.placed.is_empty()
        };
        let mut start = request.old.filter(is_current).filter(|old| self.load(&old.layout, &request)).cloned();
        for retries in 0.. {
            let old = start.take().unwrap_or_else(|| {
                let fresh = self.lay_out(&request, &further);
                self.load(&fresh.layout, &request);
                Arc::new(fresh)
            });
            self.collide(&old, &request, further.iter().copied().fold(0.0, f64::max));
            self.begin_joints(&old.layout, &request, joints);
            if request.law.is_parting {
                self.part(&old.layout, &request, joints);
            } else {
                (0..request.units.substeps).for_each(|substep| self.substep(&old.layout, &request, substep, joints));
            }
            if retries == RETRIES || request.law.is_parting || !self.widen(&old.layout, &mut request, &mut further) {
                return self.finish(&old, &request, retries);
            }
        }
        unreachable!("the retries are bounded")
    }
}

/// The relative acceleration that an impulse of one in each half substep stands for.
fn strength(units: Units) -> f64 {
    2.0 * units.speed() / units.time
}

impl<S: Simd, const D: usize, const A: usize> Solver<S, D, A> {
    pub fn new(simd: S) -> Self {
        Self { space: Space(simd), arrays: Arrays::default(), work: Vec::new(), queue: Queue::default() }
    }

    fn tree<'a>(&'a mut self, layout: &'a Layout) -> Subtree<'a, Work<S, D, A>> {
        self.work.truncate(layout.nodes.len());
        self.work.extend((self.work.len()..layout.nodes.len()).map(Work::new));
        let (bodies, is_parallel) = (self.arrays.bodies(D, layout.slots()), is_parallel(layout.roster.members.len()));
        Subtree { nodes: &layout.nodes, work: &mut self.work, bodies, is_parallel }
    }

    /// Finds the pairs afresh, and carries the old contacts over. `further` is empty, or has how much further than usual
    /// each body may go.
    fn lay_out(&self, &Request { world, old, units, rebound, usual, .. }: &Request, further: &[f64]) -> Contacts {
        let scatter = |index: u32| SCATTER * rebound * usual + further.get(index as usize).copied().unwrap_or(0.0);
        let World { scene, roster, motion, arrivals, .. } = world;
        let (unit, is_parallel) = (units.length, is_parallel(roster.members.len()));
        let kinds = match old.filter(|old| Arc::ptr_eq(old.roster(), roster) && old.layout.unit == unit) {
            Some(old) => Arc::clone(&old.layout.kinds),
            None => roster.properties.iter().map(|body| Kind::new(body, unit)).collect(),
        };
        let builder = Builder {
            simd: self.space.0,
            scene: *scene,
            roster,
            kinds,
            motion,
            unit,
            step: usual,
            scatter: &scatter,
            is_parallel,
        };
        let (layout, index) =
            both(is_parallel, || builder.build::<D>(), || old.map(|old| (&**old, Index::new(old, false))));
        let renumbered = old.filter(|old| !Arc::ptr_eq(old.roster(), roster) && old.roster().ids != roster.ids);
        let carry = Carry {
            layout: &layout,
            strength: old.map_or(strength(units), |old| old.strength),
            old: index,
            old_indices: renumbered.map(|old| old.roster().indices_of(roster.ids.iter().copied())),
            arrivals: *arrivals,
        };
        let stores = match is_parallel {
            true => layout.nodes.par_iter().map(|node| carry.store(node)).collect(),
            false => layout.nodes.iter().map(|node| carry.store(node)).collect(),
        };
        let strength = carry.strength;
        Contacts::new(Arc::new(layout), stores, strength)
    }

    /// Loads the bodies. Returns whether the layout serves for this step.
    fn load(&mut self, layout: &Layout, &Request { world, units, law, .. }: &Request) -> bool {
        let (kinds, loader) = (&layout.kinds[..], Loader::new(world.motion, units, law.is_parting));
        self.tree(layout).walk(Order::LeavesFirst, &|node, work, bodies| {
            work.fits = node.members.is_empty() || bodies.load::<D>(&node.members, kinds, loader, &mut work.rooms);
        });
        self.work.iter().all(|work| work.fits) && layout.driven.iter().all(|member| loader.fits::<D>(member, kinds))
    }

    /// The narrow phase, and the constraints with their warm start.
    fn collide(&mut self, old: &Contacts, request: &Request, further: f64) {
        let (space, units) = (self.space, request.units);
        let scatter =
            ((SCATTER * request.rebound * units.time * units.substeps as f64 + further) / units.length) as f32;
        let warmth = if request.law.is_parting { 0.0 } else { (old.strength / strength(units)) as f32 };
        self.queue.clear();
        self.tree(&old.layout).walk(Order::LeavesFirst, &|node, work, bodies| {
            if request.is_stirred {
                expose::<D>(node, units.substeps as f32, bodies);
            }
            work.find_contacts(space, node, (&old.stores[work.number], &old.layout.kinds, request), scatter, bodies);
            work.prepare(space, node, warmth, bodies);
        });
    }

    fn begin_joints(
        &mut self,
        layout: &Layout,
        &Request { world, units, law, stiffness, cycles, .. }: &Request,
        joints: &mut dyn Joints,
    ) {
        let (has_contacts, level) = (self.work.iter().any(|work| work.anchors.len() > 1), self.space.0.level());
        let (motion, slots, is_parting) = (world.motion, &layout.slot_of[..], law.is_parting);
        let start = Start { motion, slots, units, is_parting, has_contacts, stiffness, cycles, level };
        joints.begin(&start, &mut Bodies { all: &mut self.arrays.bodies(D, layout.slots()), dimensions: D });
    }

    /// One solve: the joints, a sweep of the contacts, and the joints again if they ask to. `end` then visits each node, at
    /// once if it can, while that is still in the cache.
    fn solve<const POSITION: bool>(
        &mut self,
        (layout, law, number): (&Layout, &Law, usize),
        joints: &mut dyn Joints,
        end: impl Fn(&Node, &mut Work<S, D, A>, &mut SolverBodies) + Sync,
    ) {
        let (space, solve, concludes) =
            (self.space, if POSITION { Solve::Position } else { Solve::Velocity }, joints.concludes());
        joints.solve(solve, number, &mut Bodies { all: &mut self.arrays.bodies(D, layout.slots()), dimensions: D });
        self.tree(layout).walk(Order::LeavesLast, &|node, work, bodies| {
            work.sweep::<POSITION>(space, law, number as f32, bodies);
            if !concludes {
                end(node, work, bodies);
            }
        });
        if concludes {
            joints.conclude(
                solve,
                number,
                &mut Bodies { all: &mut self.arrays.bodies(D, layout.slots()), dimensions: D },
            );
            self.tree(layout).walk(Order::LeavesLast, &end);
        }
    }

    fn substep(
        &mut self,
        layout: &Layout,
        &Request { law, units, .. }: &Request,
        number: usize,
        joints: &mut dyn Joints,
    ) {
        let (space, is_last) = (self.space, number + 1 == units.substeps);
        self.solve::<true>((layout, &law, number), joints, |node, _, bodies| {
            if !node.members.is_empty() {
                vectorize!(space.0, bodies.advance(true));
            }
        });
        self.take_impacts(layout, &law, number as f32, joints);
        self.solve::<false>((layout, &law, number), joints, |node, work, bodies| {
            if !node.members.is_empty() {
                vectorize!(space.0, bodies.advance(false));
                work.note(bodies, units.substeps);
            }
            if is_last {
                work.store(space, node, bodies);
            }
        });
    }

    fn take_impacts(&mut self, layout: &Layout, law: &Law, time: f32, joints: &mut dyn Joints) {
        if self.work.iter().all(|work| work.findings.impacts.is_empty()) {
            return;
        }
        let (mut found, mut impacts) = (Vec::with_capacity(self.work.len()), Vec::new());
        for ((node, work), number) in layout.nodes.iter().zip(&mut self.work).zip(0..) {
            let contacts = Cell::from_mut(&mut work.store.contacts[..]).as_slice_of_cells();
            found.push(Found { node, contacts, anchors: &work.anchors, points: &work.points });
            impacts.extend(work.findings.impacts.iter().map(|&contact| [number, contact]));
        }
        self.queue.run::<D>(
            impacts.into_iter(),
            &found,
            (law, time),
            joints,
            &mut self.arrays.bodies(D, layout.slots()),
        );
    }

    /// Finds displacements that undo the excused overlaps, as one substep from rest.
    fn part(&mut self, layout: &Layout, Request { law, .. }: &Request, joints: &mut dyn Joints) {
        for sweep in 1..=PARTING_SWEEPS {
            self.solve::<true>((layout, law, 0), joints, |node, work, bodies| {
                if sweep == PARTING_SWEEPS && !node.members.is_empty() {
                    bodies.advance(true);
                    bodies.added_velocity.fill(Quad::default());
                    work.note(bodies, 1);
                }
            });
        }
    }

    /// Whether the step may have missed a contact. If so, notes how much further to look.
    fn widen(&self, layout: &Layout, request: &mut Request, further: &mut Vec<f64>) -> bool {
        let (units, rebound) = (request.units, self.measures().rebound() * request.units.speed());
        let is_livelier = (rebound - 2.0 * request.rebound) * request.usual > 0.1 * units.length;
        request.rebound = request.rebound.max(rebound);
        for (node, work) in layout.nodes.iter().zip(&self.work) {
            for &(slot, distance) in &work.strays {
                further.resize(layout.slot_of.len(), 0.0);
                further[node.members[slot - 1].index as usize] += 1.5 * f64::from(distance) * units.length;
            }
        }
        is_livelier || self.work.iter().any(|work| !work.strays.is_empty())
    }

    fn measures(&self) -> Measures {
        self.work.iter().fold(Measures::default(), |all, work| all.with(work.measures))
    }

    fn finish(&mut self, old: &Contacts, &Request { units, law, .. }: &Request, retries: usize) -> Outcome {
        let layout = &old.layout;
        let pushed = self.work.iter().zip(0..).flat_map(|(work, node)| {
            work.findings.beginnings.iter().map(move |&(contact, time)| ([node, contact], time))
        });
        let beginning = |([node, contact], time): ([u32; 2], f32)| {
            let contact = &self.work[node as usize].store.contacts[contact as usize];
            let pair = &layout.nodes[node as usize].pairs[contact.pair as usize];
            let is_sensor = layout.nodes[node as usize].constants[pair.constants as usize].restitution() < 0.0;
            Beginning { is_sensor, body: pair.body, other: pair.other, time: f64::from(time) * units.time }
        };
        let beginnings =
            pushed.chain(self.queue.beginnings.iter().copied()).filter(|_| law.is_watched).map(beginning).collect();
        let drive_work = self.work.iter().map(|work| work.findings.drive_work).sum::<f64>() + self.queue.drive_work;
        let records = self.work.iter_mut().map(|work| std::mem::take(&mut work.record)).collect();
        let plan = Plan::new(Arc::clone(layout), units, records, self.queue.bounces.clone(), beginnings, drive_work);
        let stores = self.work.iter_mut().map(|work| std::mem::take(&mut work.store)).collect();
        let contacts =
            Contacts::new(Arc::clone(layout), stores, if law.is_parting { old.strength } else { strength(units) });
        Outcome {
            contacts,
            plan,
            measures: self.measures(),
            touches: self.work.iter().any(|work| work.touches),
            retries,
        }
    }
}

pub fn is_parallel(bodies: usize) -> bool {
    bodies >= MANY && rayon::current_num_threads() > 1
}

impl<S: Simd, const D: usize, const A: usize> Work<S, D, A> {
    fn new(number: usize) -> Self {
        let (store, anchors, points, found, colouring, rooms, strays, record, findings, measures) = Default::default();
        let (balls, manifolds, fits, touches) = (Balls::new(), Manifolds::new(), false, false);
        Self {
            number,
            store,
            anchors,
            points,
            found,
            colouring,
            balls,
            manifolds,
            rooms,
            strays,
            record,
            findings,
            measures,
            fits,
            touches,
        }
    }

    fn find_contacts(
        &mut self,
        space: Space<S, D, A>,
        node: &Node,
        (old, kinds, request): (&Store, &[Kind], &Request),
        scatter: f32,
        bodies: &SolverBodies,
    ) {
        self.store = Store {
            contacts: Vec::with_capacity(self.anchors.len() + self.anchors.len() / 8),
            cache: old.cache.emptied(),
        };
        self.anchors.clear();
        self.points.clear();
        self.store.contacts.push(Contact::default());
        self.anchors.push(Anchor { offset: [1.0, 0.0, 0.0, -FAR], ..Anchor::default() });
        let (Request { world, units, law, .. }, Store { contacts, cache }) = (request, &mut self.store);
        let mut narrow = Narrow {
            node,
            kinds,
            bodies,
            substeps: units.substeps as f32,
            scatter,
            is_parting: law.is_parting,
            excuses: law.excuses,
            old: &old.contacts[1..],
            contacts,
            anchors: &mut self.anchors,
            points: &mut self.points,
            measures: Measures { pairs: node.pairs.len(), ..Measures::default() },
        };
        narrow.balls::<D>();
        if D == 2 {
            narrow.rectangles(space.0);
        }
        narrow.half_spaces::<D>();
        narrow.general::<D>(&mut General {
            scene: world.scene,
            roster: world.roster,
            motion: &world.motion,
            unit: units.length,
            old: &old.cache,
            old_contacts: &old.contacts,
            new: cache,
            found: &mut self.found,
        });
        self.measures = narrow.measures;
    }

    fn prepare(&mut self, space: Space<S, D, A>, node: &Node, warmth: f32, bodies: &mut SolverBodies) {
        self.findings.beginnings.clear();
        self.record.clear();
        self.strays.clear();
        self.findings.drive_work = 0.0;
        let (anchors, first_manifold) = (&self.anchors[..], self.anchors.len() - self.points.len());
        let ends = |anchor: &Anchor| (anchor.tier, anchor.slots);
        let mut from = Prepare { contacts: &self.store.contacts, anchors, constants: &node.constants, bodies, warmth };
        let batches = self.colouring.pack(node.slots.len(), 1, anchors[1..first_manifold].iter().map(ends));
        vectorize!(space.0, self.balls.prepare(space, batches, &mut from));
        let batches = self.colouring.pack(node.slots.len(), first_manifold, anchors[first_manifold..].iter().map(ends));
        vectorize!(space.0, self.manifolds.prepare(space, batches, &self.points, &mut from));
    }

    fn sweep<const POSITION: bool>(&mut self, space: Space<S, D, A>, law: &Law, time: f32, bodies: &mut SolverBodies) {
        self.findings.impacts.clear();
        let mut sweep = Sweep { law, bodies, findings: &mut self.findings, time };
        vectorize!(space.0, self.balls.sweep::<POSITION>(space, &mut sweep));
        vectorize!(space.0, self.manifolds.sweep::<POSITION>(space, &mut sweep));
    }

    /// Records what the solves have added to a leaf's bodies so far.
    fn note(&mut self, bodies: &SolverBodies, substeps: usize) {
        self.record.reserve_exact((2 * substeps * bodies.free.len()).saturating_sub(self.record.len()));
        self.record.extend_from_slice(bodies.added_shift);
        self.record.extend_from_slice(bodies.added_velocity);
    }

    fn store(&mut self, space: Space<S, D, A>, node: &Node, bodies: &SolverBodies) {
        let contacts = &mut self.store.contacts;
        self.touches = vectorize!(space.0, self.balls.store(space, contacts) | self.manifolds.store(space, contacts));
        if !node.members.is_empty() {
            bodies.find_strays::<D>(&self.rooms, &mut self.strays);
        }
    }
}
