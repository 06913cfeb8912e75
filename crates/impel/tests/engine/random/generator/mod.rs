//! Ordinary scenes that mix the engine's features, each from a seed.
//!
//! Every number here is in the scene's own units of length, time and mass, which are its params `L`, `T` and `M`.

mod forces;
mod links;

use std::ops::Range;

use impel::internal::glam::DVec3;
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

pub const DURATION: f64 = 2.5;
/// The scenes of the seeds from this one on have polygons, hulls, capsules, cylinders and compounds.
pub const SHAPED: u64 = 1_000_000;
/// And those from this one on have joints between their loose bodies, and torques.
pub const JOINTED: u64 = 2_000_000;

/// The far corner of the room, whose near one is the origin. Its +x side is a fixed box, beyond which the walls go on.
const ROOM: DVec3 = DVec3::new(10.0, 8.0, 4.0);
/// No ground is higher.
const GROUND: f64 = 1.4;
/// Ropes, cloth and tethers hang from this height.
const RAFTER: f64 = 7.3;

/// Length, time and mass: metres, pixels, grains, planets and atoms.
const UNITS: [[f64; 3]; 5] =
    [[1.0, 1.0, 1.0], [60.0, 50.0, 1.0], [2e-3, 0.05, 1e-5], [5e9, 2e6, 1e25], [3e-10, 1e-12, 1e-25]];

/// All is solid where dot(normal, x) < offset.
pub struct HalfSpace {
    pub normal: DVec3,
    pub offset: f64,
}

/// A point on a body, in the body's own axes, or in the world if there is no body.
pub struct Anchor {
    pub body: Option<String>,
    pub at: DVec3,
}

/// Two anchors that stay as far apart as they start, or no farther if it may go slack.
pub struct Span {
    pub ends: [Anchor; 2],
    pub may_slacken: bool,
}

/// A scene, and what is known of it without running it.
#[derive(Default)]
pub struct Experiment {
    pub dimensions: usize,
    pub units: [f64; 3],
    /// The scene's tables, but for `[params]` and `[world]`.
    tables: String,
    pub has_gravity: bool,
    /// It has so many bodies that they may be solved as a wide island at any quality.
    pub has_heap: bool,
    /// Some of its bodies start at rest on the ground.
    pub has_stack: bool,
    /// Nothing outside its free bodies acts on them.
    pub is_isolated: bool,
    /// It has nothing that takes or gives energy.
    pub is_conservative: bool,
    /// Its free bodies are all balls, and nothing links them.
    pub is_gas: bool,
    pub merges: bool,
    /// No body reaches into these.
    pub solids: Vec<HalfSpace>,
    pub spans: Vec<Span>,
    /// The pairs of bodies that may overlap, since they are joined.
    pub joined: Vec<[String; 2]>,
    /// A rule removes each member of this group as its centre passes below this height.
    pub drain: Option<(String, f64)>,
}

impl Experiment {
    pub fn new(seed: u64) -> Experiment {
        let mut draft = Draft {
            random: Pcg64Mcg::seed_from_u64(seed),
            scene: Experiment { is_isolated: true, is_conservative: true, is_gas: true, ..Experiment::default() },
            is_lossy: false,
            has_shapes: seed >= SHAPED,
            has_joints: seed >= JOINTED,
            loose: Vec::new(),
            taken: Vec::new(),
            free_groups: Vec::new(),
        };
        draft.compose();
        draft.scene
    }

    /// The scene file, with more keys in its `[world]`. The param `nudge` adds to gravity, and to the speed of each throw.
    pub fn text(&self, world: &str, nudge: f64) -> String {
        let ([length, time, mass], dimensions) = (self.units, self.dimensions);
        let gravity = if self.has_gravity { format!("gravity = {}; ", self.weight()) } else { String::new() };
        let head = format!(
            "[params]; L = {length:e}; T = {time:e}; M = {mass:e}; nudge = {nudge:e}; ; \
             [world]; dimensions = {dimensions}; duration = '{DURATION}*T'; {gravity}{world}; "
        );
        (head + &self.tables).replace("; ", "\n")
    }

    /// More tables: 300 balls and boxes that fall into a bin of fixed tiles far away, and are too light to show in the ledger.
    pub fn company(&self) -> String {
        let (size, at) = (|x, y| self.vector(DVec3::new(x, y, 3.0), "L"), |x, y| self.formulas([x, y, "2"], "L"));
        let material = "mass = '1e-9*M'; friction = 0.4; restitution = 0.1";
        let mut tables = format!(
            "; [[body]]; name = 'far_ball'; count = 240; radius = '0.2*L'; inertia = 'solid-sphere'; {material}; position = {}; \
             ; [[body]]; name = 'far_box'; count = 60; size = {}; {material}; position = {}; \
             ; [[body]]; name = 'far_tile'; count = 60; size = {}; fixed = true; position = {}; \
             ; [[body]]; name = 'far_side'; count = 2; size = {}; fixed = true; position = {}; ",
            at("500.3 + 0.45*mod(i, 30) + 0.02*sin(i)", "0.8 + 0.45*floor(i/30)"),
            self.vector(DVec3::splat(0.35), "L"),
            at("500.3 + 0.45*mod(i, 30)", "4.5 + 0.45*floor(i/30)"),
            size(0.25, 0.5),
            at("499.625 + 0.25*i", "0.25"),
            size(0.5, 7.0),
            at("499.75 + 14.1*i", "4"),
        );
        if !self.has_gravity {
            let weight = self.weight();
            tables +=
                &format!("; [[force]]; name = 'far_weight'; on = ['far_ball', 'far_box']; acceleration = {weight}; ");
        }
        tables.replace("; ", "\n")
    }

    fn weight(&self) -> String {
        self.formulas(["0", "-9.81*(1 + nudge)", "0"], "L/T^2")
    }

    fn formulas(&self, parts: [&str; 3], unit: &str) -> String {
        format!("'[{}]*{unit}'", parts[..self.dimensions].join(", "))
    }

    fn vector(&self, vector: DVec3, unit: &str) -> String {
        let parts = vector.to_array().map(|part| part.to_string());
        self.formulas([&parts[0], &parts[1], &parts[2]], unit)
    }
}

/// A body that is thrown by itself, and that links and rules may name.
#[derive(Clone)]
struct Loose {
    name: String,
    position: DVec3,
    /// Zero, unless it is a box.
    half_size: DVec3,
    turns: bool,
}

struct Draft {
    random: Pcg64Mcg,
    scene: Experiment,
    /// Whether parts may have friction, or restitution below 1.
    is_lossy: bool,
    /// Whether other shapes take the place of most boxes.
    has_shapes: bool,
    has_joints: bool,
    loose: Vec<Loose>,
    /// The centre and radius of a sphere round each body so far.
    taken: Vec<(DVec3, f64)>,
    /// What forces act on, since they must leave the company alone.
    free_groups: Vec<String>,
}

impl Draft {
    /// To a hundredth, so that a scene reads as if someone had typed it.
    fn number(&mut self, range: Range<f64>) -> f64 {
        let share = self.random.next_u64() as f64 / u64::MAX as f64;
        (100.0 * (range.start + share * (range.end - range.start))).round() / 100.0
    }

    fn chance(&mut self, probability: f64) -> bool {
        f64::from(self.random.next_u32()) < probability * f64::from(u32::MAX)
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.next_u32() as usize % choices.len()].clone()
    }

    /// With no z in 2D.
    fn flat(&self, vector: DVec3) -> DVec3 {
        if self.scene.dimensions == 2 { vector.with_z(0.0) } else { vector }
    }

    fn point(&mut self, low: DVec3, high: DVec3) -> DVec3 {
        let point = DVec3::from([0, 1, 2].map(|axis| self.number(low[axis]..high[axis])));
        self.flat(point)
    }

    fn around_zero(&mut self, most: f64) -> DVec3 {
        self.point(DVec3::splat(-most), DVec3::splat(most))
    }

    /// An angle or a spin.
    fn turn(&mut self, most: f64, unit: &str) -> String {
        let turn = self.around_zero(most);
        if self.scene.dimensions == 2 { format!("'{}*{unit}'", turn.x) } else { self.scene.vector(turn, unit) }
    }

    fn length(&self, vector: DVec3) -> String {
        self.scene.vector(vector, "L")
    }

    fn add(&mut self, table: &str, keys: &str) {
        self.scene.tables += &format!("; [[{table}]]; {keys}; ");
    }

    fn add_free(&mut self, table: &str, name: &str, keys: &str) {
        self.add(table, &format!("name = '{name}'; {keys}"));
        self.free_groups.push(name.into());
    }

    /// Keys to append, which may be none.
    fn material(&mut self) -> String {
        let mut keys = String::new();
        for (key, values) in [("restitution", [0.0, 0.01, 0.3, 0.6, 0.9]), ("friction", [0.0, 0.1, 0.4, 0.7, 1.2])] {
            if self.is_lossy && self.chance(0.75) {
                keys += &format!("; {key} = {}", self.one_of(&values));
            }
        }
        keys
    }

    /// The keys of a shape that is neither a ball nor a box. It lies within `reach` of its origin and of its centre.
    fn shape(&mut self, reach: f64) -> String {
        let is_flat = self.scene.dimensions == 2;
        let length = |share: f64| format!("'{:.3}*L'", share * reach);
        let points = |draft: &Self, points: &[[f64; 3]]| {
            let points = points.iter().map(|&point| draft.length((DVec3::from(point) * reach * 1e3).round() / 1e3));
            format!("points = [{}]", points.collect::<Vec<_>>().join(", "))
        };
        match self.one_of(&["capsule", "regular", "convex", "concave", "parts"]) {
            "capsule" => format!("shape = 'capsule'; radius = {}; length = {}", length(0.45), length(1.1)),
            "regular" if is_flat => format!("sides = {}; radius = {}", self.one_of(&[3, 5, 6, 12]), length(1.0)),
            "convex" if is_flat => {
                points(self, &[[-0.8, -0.4, 0.0], [0.9, -0.3, 0.0], [0.3, 0.6, 0.0], [-0.4, 0.5, 0.0]])
            }
            "concave" if is_flat => points(
                self,
                &[[-0.6, -0.6, 0.0], [0.7, -0.6, 0.0], [0.7, 0.0, 0.0], [0.0; 3], [0.0, 0.7, 0.0], [-0.6, 0.7, 0.0]],
            ),
            "regular" | "concave" => {
                let (radius, length_share) = self.one_of(&[(0.5, 1.6), (0.7, 1.3), (0.9, 0.6)]);
                format!("shape = 'cylinder'; radius = {}; length = {}", length(radius), length(length_share))
            }
            "convex" => points(
                self,
                &[
                    [-0.7, -0.4, -0.4],
                    [0.8, -0.4, -0.3],
                    [0.0, -0.4, 0.8],
                    [0.3, 0.7, 0.1],
                    [-0.4, 0.4, 0.4],
                    [0.0, 0.3, -0.7],
                ],
            ),
            _ => {
                let [size, low, high] =
                    [DVec3::new(1.1, 0.6, 0.7), DVec3::new(0.0, -0.25, 0.0), DVec3::new(0.2, 0.4, 0.1)]
                        .map(|vector| self.length((vector * reach * 1e3).round() / 1e3));
                format!(
                    "parts = [{{ size = {size}, position = {low} }}, {{ radius = {}, position = {high} }}]",
                    length(0.4)
                )
            }
        }
    }

    fn compose(&mut self) {
        self.scene.dimensions = self.one_of(&[2, 2, 3]);
        self.scene.units = if self.chance(0.5) { UNITS[0] } else { self.one_of(&UNITS) };
        let has_room = self.chance(0.8);
        self.scene.has_gravity = has_room && self.chance(0.85);
        self.scene.has_heap = self.chance(0.15);
        self.scene.merges = !self.scene.has_heap && self.chance(0.08);
        // An elastic heap under its own weight is no ordinary scene: it never settles.
        self.is_lossy = self.chance(0.7) || (self.scene.has_heap && self.scene.has_gravity);
        self.scene.is_conservative = !self.is_lossy && !self.scene.merges;
        let floor = has_room.then(|| self.room()).flatten();
        if self.scene.has_heap {
            self.heap();
        } else if let Some(floor) = floor.filter(|_| self.scene.has_gravity && self.chance(0.5)) {
            self.stack(floor);
        }
        // A paddle could pull a tethered body farther than its tether allows, so a scene has one or the other.
        let has_paddle = has_room && self.chance(0.15);
        if has_paddle {
            self.paddle();
        }
        (0..self.one_of(&[1, 2, 3, 4, 6])).for_each(|index| self.loose_body(index));
        let may_tether = has_room && !has_paddle;
        if !self.scene.merges {
            if self.has_joints {
                self.joints(may_tether)
            } else {
                self.links(may_tether)
            }
            match self.one_of(&[0, 1, 2, 3, 4, 5]) {
                0 => self.rope(may_tether),
                1 if self.scene.dimensions == 3 => self.cloth(may_tether),
                _ => {}
            }
        }
        self.inner_forces();
        if has_room {
            self.outer_forces();
            self.rules();
        }
    }

    /// Returns the height of its floor, if that is level.
    fn room(&mut self) -> Option<f64> {
        self.scene.is_isolated = false;
        let (low, high, material) = (self.length(DVec3::ZERO), self.length(ROOM.with_x(600.0)), self.material());
        self.add("surface", &format!("name = 'room'; type = 'walls'; min = {low}; max = {high}{material}"));
        let (at, size) = (self.length((ROOM / 2.0).with_x(ROOM.x + 1.0)), self.length((2.0 * ROOM).with_x(2.0)));
        self.add("body", &format!("name = 'partition'; fixed = true; position = {at}; size = {size}{material}"));
        for normal in &DVec3::AXES[..self.scene.dimensions] {
            self.solid(*normal, DVec3::ZERO);
            self.solid(-*normal, ROOM);
        }
        if !self.scene.has_heap && self.chance(0.25) {
            for index in 0..4 {
                let at = self.free_place(0.2);
                let keys =
                    format!("name = 'peg{index}'; fixed = true; radius = '0.2*L'; position = {}", self.length(at));
                self.add("body", &keys);
            }
        }
        self.ground()
    }

    fn solid(&mut self, normal: DVec3, point: DVec3) {
        let normal = normal.normalize();
        self.scene.solids.push(HalfSpace { normal, offset: normal.dot(point) });
    }

    fn ground(&mut self) -> Option<f64> {
        let (slope, material, is_flat) = (self.number(0.05..0.14), self.material(), self.scene.dimensions == 2);
        let bottom = DVec3::new(5.0, 0.2, 0.0);
        let keys = match self.one_of(&["none", "none", "tiles", "plane", "terrain", "line"]) {
            "none" => return Some(0.0),
            "tiles" => {
                let at = self.scene.formulas(["0.25 + 0.5*i", "0.25", "2"], "L");
                let size = self.length(DVec3::new(0.5, 0.5, ROOM.z));
                self.add(
                    "body",
                    &format!("name = 'tile'; count = 20; fixed = true; position = {at}; size = {size}{material}"),
                );
                self.solid(DVec3::Y, 0.5 * DVec3::Y);
                return Some(0.5);
            }
            "plane" => {
                let (normal, foot) = (DVec3::new(slope, 1.0, 0.0), ROOM.x * DVec3::X);
                self.solid(normal, foot);
                format!("type = 'plane'; normal = {}; point = {}", self.scene.vector(normal, "1"), self.length(foot))
            }
            kind => {
                // A valley, which reaches beyond the room. Terrain has bumps on top of it.
                [-slope, slope].into_iter().for_each(|slope| self.solid(DVec3::new(slope, 1.0, 0.0), bottom));
                if kind == "line" && is_flat {
                    let corner = |x: f64| self.length(bottom + DVec3::new(x, slope * x.abs(), 0.0));
                    format!("type = 'line'; points = [{}]", [-6.0, 0.0, 6.0].map(corner).join(", "))
                } else {
                    let (across, extent) = match is_flat {
                        true => ("1", "min = '-L'; max = '11*L'; tiles = 24"),
                        false => ("cos(z/L)", "min = '[-1, -1]*L'; max = '[11, 5]*L'; tiles = [12, 6]"),
                    };
                    let bumps = format!("{}*(1 + sin({}*x/L)*{across})", self.number(0.0..0.2), self.number(0.5..2.5));
                    format!("type = 'terrain'; {extent}; height = 'L*(0.2 + {slope}*abs(x/L - 5) + {bumps})'")
                }
            }
        };
        self.add("surface", &format!("name = 'ground'; {keys}{material}"));
        None
    }

    /// Somewhere above the ground, a stack and a heap, below the rafters, and clear of every body so far.
    fn free_place(&mut self, radius: f64) -> DVec3 {
        let lowest = if self.scene.has_heap { 4.4 } else { 2.8 };
        loop {
            let at = self.point(DVec3::new(1.0, lowest, 1.0), DVec3::new(9.0, 6.3, 3.0));
            if self.taken.iter().all(|&(other, reach)| at.distance(other) > radius + reach + 0.05) {
                self.taken.push((at, radius));
                return at;
            }
        }
    }

    fn heap(&mut self) {
        let count = self.one_of(&[40, 120, 250]);
        let (across, deep) = if self.scene.dimensions == 2 { (32, 1) } else { (8, 6) };
        let x = format!("{} + 0.25*mod(i, {across}) + random(0, 0.01)", 5.0 - 0.125 * f64::from(across));
        let y = format!("1.7 + 0.25*floor(i/{})", across * deep);
        let z = format!("1.4 + 0.25*mod(floor(i/{across}), {deep})");
        let shape = if self.has_shapes {
            self.scene.is_gas = false;
            self.shape(0.12)
        } else if self.chance(0.6) {
            "radius = 'random(0.08, 0.115)*L'; inertia = 'solid-sphere'; vars = { gyration = 0.4 }".into()
        } else {
            self.scene.is_gas = false;
            format!("size = {}", self.scene.formulas(["random(0.15, 0.23)"; 3], "L"))
        };
        let (at, velocity) = (self.scene.formulas([&x, &y, &z], "L"), self.scene.formulas(["random(-1, 1)"; 3], "L/T"));
        let material = self.material();
        let keys =
            format!("count = {count}; position = {at}; velocity = {velocity}; mass = '0.2*M'; {shape}{material}");
        self.add_free("body", "heap", &keys);
    }

    /// It starts at rest, so it may fall asleep before something hits it.
    fn stack(&mut self, floor: f64) {
        (self.scene.has_stack, self.scene.is_gas) = (true, false);
        let x = format!("{} + {}*mod(i, 2)", self.number(2.0..8.0), self.number(0.0..0.1));
        let at = self.scene.formulas([&x, &format!("{floor} + 0.2 + 0.4*i"), "2"], "L");
        let (count, size, material) =
            (self.one_of(&[1, 2, 4]), self.length(DVec3::new(0.7, 0.4, 0.6)), self.material());
        self.add_free(
            "body",
            "stack",
            &format!("count = {count}; position = {at}; size = {size}; mass = 'M'{material}"),
        );
    }

    /// It keeps too far from the scenery to crush anything.
    fn paddle(&mut self) {
        self.scene.is_conservative = false;
        let (start, rate) = (self.flat(DVec3::new(5.0, 5.0, 2.0)), self.number(1.0..3.0));
        self.taken.push((start, 0.7));
        let motion = if self.chance(0.5) {
            let (x, y) = (format!("5 + 2*sin({rate}*t/T)"), format!("4.3 + 0.7*cos({rate}*t/T)"));
            format!("path = {}", self.scene.formulas([&x, &y, "2"], "L"))
        } else {
            let keys = [(0, start), (1, start.with_x(7.0).with_y(3.6)), (2, start.with_x(3.0))];
            let keys = keys.map(|(t, at)| format!("{{ t = '{t}*T', position = {} }}", self.length(at)));
            format!("keys = [{}]", keys.join(", "))
        };
        let shapes = ["radius = '0.4*L'".into(), format!("size = {}", self.length(DVec3::new(1.0, 0.3, 0.8)))];
        let shape = self.one_of(&shapes);
        self.add("body", &format!("name = 'paddle'; {shape}; {motion}"));
    }

    fn loose_body(&mut self, index: usize) {
        let (mut half_size, radius) = (DVec3::ZERO, self.number(0.12..0.45));
        let spin = self.turn(5.0, "1/T");
        let shape = match self.one_of(&["box", "box", "box", "wheel", "wheel", "wheel", "puck", "puck", "point"]) {
            "box" | "wheel" if self.has_shapes && !self.scene.merges && self.chance(0.75) => {
                self.scene.is_gas = false;
                format!("{}; angle = {}; spin = {spin}", self.shape(radius), self.turn(1.5, "1"))
            }
            "box" if !self.scene.merges => {
                half_size = self.point(DVec3::splat(0.12), DVec3::splat(0.35));
                self.scene.is_gas = false;
                format!("size = {}; angle = {}; spin = {spin}", self.length(2.0 * half_size), self.turn(1.5, "1"))
            }
            "wheel" => {
                let (inertia, gyration) = self.one_of(&[("solid-sphere", 0.4), ("hollow-sphere", 2.0 / 3.0)]);
                format!(
                    "radius = '{radius}*L'; inertia = '{inertia}'; vars = {{ gyration = {gyration} }}; spin = {spin}"
                )
            }
            "point" => "radius = 0".into(),
            _ => format!("radius = '{radius}*L'"),
        };
        let position = self.free_place(radius.max(half_size.length()));
        // With no room to keep them together, bodies meet only if they are thrown at one place.
        let inward = if self.scene.is_isolated { (self.flat(ROOM / 2.0) - position).round() } else { DVec3::ZERO };
        let thrown = inward + self.around_zero(if self.scene.is_isolated { 0.4 } else { 4.0 });
        let nudge = self.around_zero(1.0).normalize_or(DVec3::X);
        let [x, y, z] = [0, 1, 2].map(|axis| format!("{:.2} + nudge*{:.2}", thrown[axis], nudge[axis]));
        let (at, velocity) = (self.length(position), self.scene.formulas([&x, &y, &z], "L/T"));
        let (mass, material) = (self.one_of(&[0.2, 0.5, 1.0, 1.0, 2.0, 8.0]), self.material());
        let merges = if self.scene.merges { "; collisions = 'merge'" } else { "" };
        let name = format!("loose{index}");
        let keys = format!("position = {at}; velocity = {velocity}; mass = '{mass}*M'; {shape}{material}{merges}");
        self.add_free("body", &name, &keys);
        self.loose.push(Loose { name, position, half_size, turns: shape.contains("spin") });
    }
}
