use std::sync::Arc;

use fearless_simd::Level;
use glam::{DQuat, DVec3};
use impel_geometry::{ContactPoint, Placed, Shape};

use crate::*;

/// Balls and boxes over a floor, with the table of pairs behind the general entry.
struct Heap {
    dimensions: usize,
    roster: Arc<Roster>,
    columns: [Vec<f64>; 14],
    acceleration: [Vec<f64>; 3],
}

struct Unjoined;

impl Joints for Unjoined {
    fn begin(&mut self, _: &Start, _: &mut Bodies) {}

    fn solve(&mut self, _: Solve, _: usize, _: &mut Bodies) {}

    fn demand(&self) -> Demand {
        Demand::default()
    }
}

impl Heap {
    /// Every third body is a ball, and the others are boxes with this outline.
    fn new(dimensions: usize, count: u32, outline: Outline) -> Self {
        let half = DVec3::new(0.5, 0.3, 0.4 * (dimensions - 2) as f64);
        let common = Properties {
            axes: impel_geometry::PrincipalAxes::OWN,
            has_parts: false,
            outline,
            half,
            radius: half.length(),
            size: 0.3,
            inverse_mass: 1.0,
            moments: DVec3::splat(0.1),
            is_driven: false,
            is_solid: true,
            class: Some(0),
        };
        let ball = Properties { outline: Outline::Round, half: DVec3::splat(0.4), radius: 0.4, ..common };
        let roster = Roster {
            ids: (0..count).collect(),
            kinds: (0..count).map(|k| u32::from(k % 3 == 0)).collect(),
            properties: vec![common, ball],
            members: (0..count).collect(),
            driven: Vec::new(),
        };
        let column = |value: &dyn Fn(f64) -> f64| (0..count).map(|k| value(k.into())).collect::<Vec<_>>();
        let mut columns = [(); 14].map(|()| column(&|_| 0.0));
        columns[0] = column(&|k| 1.5 * (k % 4.0) + 0.2 * libm::sin(k));
        columns[1] = column(&|k| 0.8 + 1.5 * (k / 4.0).floor());
        (columns[8], columns[13]) = (column(&|k| libm::sin(3.0 * k)), column(&|_| 1.0));
        let acceleration = [0.0, -10.0, 0.0].map(|g| column(&|_| g));
        Self { dimensions, roster: Arc::new(roster), columns, acceleration }
    }

    fn placed(&self, index: u32) -> Placed {
        let (body, at) = (self.roster.of(index), |column: usize| self.columns[column][index as usize]);
        let shape = match body.outline {
            Outline::Round => Shape::Ball { radius: body.radius },
            _ => Shape::Cuboid { half: body.half },
        };
        let rotation = DQuat::from_rotation_z(at(9)) * DQuat::from_xyzw(at(10), at(11), at(12), at(13));
        Placed { shape, position: DVec3::new(at(0), at(1), at(2)), rotation }
    }

    fn run(mut self, level: Level, steps: usize) -> Self {
        let (mut kernel, mut memory, mut share) = (Kernel::with(level), Memory::default(), Share::default());
        let acceleration = self.acceleration.clone();
        let (dimensions, acceleration) = (self.dimensions, acceleration.each_ref().map(Vec::as_slice));
        for _ in 0..steps {
            let [x, y, z, u, v, w, a, b, c, angle, i, j, k, real] = self.columns.each_ref().map(Vec::as_slice);
            let (position, velocity, spin, orientation) = ([x, y, z], [u, v, w], [a, b, c], [i, j, k, real]);
            let motion =
                Motion { dimensions, position, velocity, acceleration, spin, spin_up: &[], angle, orientation };
            let length = memory.review(&self.roster, &motion);
            let world =
                World { scene: &self, roster: &self.roster, motion, arrivals: Arrivals::default(), is_watched: false };
            let plan = kernel.step(&mut memory, &world, &mut Unjoined, length);
            let kick = |velocities: &mut [f64]| velocities.iter_mut().for_each(|velocity| *velocity -= 5.0 * length);
            plan.share(dimensions, [0.0, plan.length()], &mut share);
            kick(&mut self.columns[4]);
            let drift =
                Drift { dimensions, plan: &plan, renumbered: None, acceleration, length, lead: 0.5, defers: false };
            share.drift(&drift, self.columns.each_mut().map(Vec::as_mut_slice));
            kick(&mut self.columns[4]);
        }
        self
    }

    fn worst_overlap(&self) -> f64 {
        let count = self.roster.ids.len() as u32;
        let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
        let gaps = pairs.map(|(a, b)| impel_geometry::apart(self.dimensions, &self.placed(a), &self.placed(b)).gap);
        let heights = (0..count).map(|body| self.placed(body)).map(|body| body.position.y - body.extent(DVec3::NEG_Y));
        -gaps.chain(heights).fold(0.0, f64::min)
    }
}

impl Scene for Heap {
    fn material(&self, _: u32, _: Other) -> Option<Material> {
        Some(Material { friction: 0.5, restitution: 0.3, is_sensor: false })
    }

    fn fixed_within(&self, _: &Bounds, _: &mut dyn FnMut(u32)) {}

    fn surfaces(&self) -> u32 {
        1
    }

    fn half_spaces(&self, _: u32, _: f64, visit: &mut dyn FnMut(DVec3, DVec3)) -> bool {
        let is_flat = self.roster.properties[0].outline != Outline::General;
        if is_flat {
            visit(DVec3::Y, DVec3::ZERO);
        }
        is_flat
    }

    fn surface_within(&self, _: u32, bounds: &Bounds) -> bool {
        bounds.min.y <= 0.0
    }

    fn contact_points(
        &self,
        (body, other): (u32, Other),
        centre: DVec3,
        _: DVec3,
        margin: f64,
        out: &mut Vec<ContactPoint>,
    ) {
        let first = Placed { position: centre, ..self.placed(body) };
        let floor = impel_geometry::SurfaceShape::Plane { point: DVec3::ZERO, normal: DVec3::Y };
        match other {
            Other::Body(second) => impel_geometry::between(self.dimensions, &first, &self.placed(second), margin, out),
            Other::Surface(_) => impel_geometry::against(self.dimensions, &first, &floor, margin, out),
        }
    }
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    for dimensions in [2, 3] {
        let [least, best] =
            [Level::baseline(), Level::new()].map(|level| Heap::new(dimensions, 40, Outline::Cuboid).run(level, 100));
        assert_eq!(least.columns, best.columns);
    }
}

#[test]
fn the_closed_forms_hold_a_heap_apart_as_the_table_of_pairs_does() {
    for dimensions in [2, 3] {
        for outline in [Outline::Cuboid, Outline::General] {
            let overlap = Heap::new(dimensions, 40, outline).run(Level::new(), 300).worst_overlap();
            assert!(0.0 < overlap && overlap < 0.01, "{outline:?} in {dimensions}D: {overlap}");
        }
    }
}

#[test]
fn bodies_that_touch_nothing_keep_their_parabolas() {
    let mut heap = Heap::new(2, 4, Outline::Cuboid);
    heap.columns[1].fill(1e3);
    heap.columns[0] = vec![0.0, 10.0, 20.0, 30.0];
    let heap = heap.run(Level::new(), 20);
    for (height, velocity) in heap.columns[1].iter().zip(&heap.columns[4]) {
        assert!(*velocity < -1.0 && (height + velocity * velocity / 20.0 - 1e3).abs() < 1e-11);
    }
}
