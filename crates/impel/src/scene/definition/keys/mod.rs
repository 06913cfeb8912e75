//! Every table and key of a scene.

mod bodies;
mod joints;

use bodies::{BODY, SURFACE};
use impel_formula::Dimension;
use joints::JOINT;

use super::Bounds::{AtLeast, Between, Positive};
use super::Fallback::{From, Is, Means, Numbered, Required, Zero};
use super::Kind::{Color, Condition, Either, Flag, Integer, List, Map, Name, Number, Text, Vector, Whole, Word};
use super::{Bounds, Key, Kind, Table, key};

const LENGTH: Dimension = Dimension::LENGTH;
const MASS: Dimension = Dimension::MASS;
const TIME: Dimension = Dimension::TIME;
const SPEED: Dimension = Dimension::SPEED;
const FORCE: Dimension = Dimension::FORCE;
const TORQUE: Dimension = Dimension::ENERGY;
const ANGLE: Dimension = Dimension::ANGLE;
const PLAIN: Dimension = Dimension::NONE;

const NOT_NEGATIVE: Bounds = AtLeast(0.0);
const ACCURACY: Bounds = Between(*impel_gravity::ACCURACY.start(), *impel_gravity::ACCURACY.end());
const VALUE: Kind = Either(&[Number, Vector]);
const NAMES: Kind = Either(&[Name, List(&Name)]);
const TRAIL: Kind = Either(&[Flag, Number]);
const COLLISIONS: Kind = Word(&["bounce", "merge", "none"]);

const fn table(title: &'static str, doc: &'static str, keys: &'static [Key]) -> Table {
    Table { title, doc, keys, one_of: &[], at_most_one_of: &[], any_of: &[] }
}

const fn name(numbered: &'static str, doc: &'static str) -> Key {
    key("name", Text, doc).or(Numbered(numbered))
}

const fn point(name: &'static str, doc: &'static str) -> Key {
    key(name, Vector, doc).unit(LENGTH)
}

const fn amount(name: &'static str, unit: Dimension, doc: &'static str) -> Key {
    key(name, Number, doc).unit(unit).bounds(NOT_NEGATIVE)
}

const LET: Key = key(
    "let",
    Map(&Either(&[Number, Vector, Flag])),
    "Helpers for this table's formulas, in any order. A random draw in one is made once for each body or firing.",
);
const COLOR: Key =
    key("color", Color, "A CSS name, `\"#rrggbb\"`, or a formula such as `\"hsl(360*i/n, 0.7, 0.5)\"`.").live();
const RESTITUTION: Key = amount(
    "restitution",
    PLAIN,
    "The share of the closing speed that a bounce gives back. A contact takes the smaller of its two sides' values.",
)
.or(Means("the other side's, or 1"));
const FRICTION: Key =
    amount("friction", PLAIN, "Coulomb's coefficient, for sliding and sticking. A contact takes the smaller of two.")
        .or(Means("the other side's, or 0"));
const OWN_COLLISIONS: Key = key(
    "collisions",
    COLLISIONS,
    "What happens on meeting another body. Between two, `none` wins over `merge`, and that over `bounce`.",
)
.or(From("world", "collisions"));
const IGNORES: Key = key(
    "ignores",
    NAMES,
    "Bodies, groups (its own too) or surfaces that pass through it, and that it never `touches`.",
);
const EASE: Key = key(
    "ease",
    Word(&["smooth", "spline", "linear"]),
    "`smooth` stops at each key, `spline` flows through them, and `linear` goes straight from one to the next.",
)
.or(Is("'smooth'"))
.needs(&["keys"]);
const KEY_TIME: Key = amount("t", TIME, "When. Each key is later than the one before.").or(Required);

pub static SCENE: Table = table(
    "the top of a scene",
    "These keys come before the first table.",
    &[
        key("format", Integer, "The version of the scene format.").or(Is("1")),
        key("title", Text, "Shown above plots."),
        key("about", Text, "What to watch, and what to try."),
        key("params", Map(&Either(&[Number, Vector, Kind::Table(&PARAM)])), "Named values."),
        key("world", Kind::Table(&WORLD), "What holds everywhere.").or(Is("{}")),
        key("view", Kind::Table(&VIEW), "How the scene looks.").or(Is("{}")),
        key("body", List(&Kind::Table(&BODY)), "The things that move."),
        key("force", List(&Kind::Table(&FORCE_TABLE)), "What moves them."),
        key("surface", List(&Kind::Table(&SURFACE)), "What they bounce off and rest on."),
        key("link", List(&Kind::Table(&LINK)), "Rods, strings and springs."),
        key("joint", List(&Kind::Table(&JOINT)), "Hinges, sliders, and any constraint as a formula."),
        key("rope", List(&Kind::Table(&ROPE)), "Chains of particles."),
        key("cloth", List(&Kind::Table(&CLOTH)), "Grids of particles."),
        key("rule", List(&Kind::Table(&RULE)), "What happens when."),
        key("input", List(&Kind::Table(&INPUT)), "What a person did."),
    ],
);

static PARAM: Table = Table {
    any_of: &["value", "choices", "keys"],
    ..table(
        "a param",
        "Under `[params]`, write `name = VALUE`, or `name = { … }` with these keys. A param is a slider, and a name \
         for formulas, `--set`, `sweep` and `fit`. Params may use each other, in any order. When one changes during a run, \
         live keys, gravity, materials, `G`, springs and a joint's friction follow at once; start values wait for a restart.",
        &[
            key("value", VALUE, "A number or a vector. With `choices`, one of them, or its place from 0."),
            key("min", Number, "The low end of the slider and of a fit. `--set` may go beyond it."),
            key("max", Number, "The high end."),
            key("step", Number, "How far the slider moves at a time.").bounds(Positive),
            key("label", Text, "Shown beside the slider.").or(Means("the name")),
            key("choices", List(&Text), "Makes a menu, valued 0, 1, …").excludes(&["min", "max", "step", "keys"]),
            key("keys", List(&Kind::Table(&PARAM_KEY)), "Animates the param.").excludes(&["value"]),
            EASE,
        ],
    )
};

static PARAM_KEY: Table = table(
    "a param's key",
    "The param holds still before its first key and after its last.",
    &[KEY_TIME, key("value", VALUE, "The param's value then.").or(Required)],
);

static WORLD: Table = table(
    "`[world]`",
    "A scene has only the forces and losses that it names: there is no default gravity or damping.",
    &[
        key("dimensions", Integer, "2 or 3.").or(Is("2")),
        key("gravity", Vector, "A uniform acceleration. Its potential energy is zero at the origin.")
            .unit(Dimension::ACCELERATION),
        amount("duration", TIME, "How long `run` goes on.").or(Is("10")),
        key("seed", Integer, "Decides every random draw.").or(Is("0")),
        key("collisions", COLLISIONS, "What happens when two bodies meet. Surfaces always collide.").or(Is("'bounce'")),
        key(
            "integrator",
            Word(&["auto", "adaptive", "verlet", "euler"]),
            "`adaptive` is of high order and controls its error. `verlet` is of second order and takes constraints. \
             `euler` updates velocity and then position, as most tutorials and games do. `auto` with a `step` is `verlet`.",
        )
        .or(Is("'auto'")),
        amount("step", TIME, "The longest step of `verlet` and `euler`. Only events and tension in links shorten it.")
            .bounds(Positive)
            .or(Means("chosen from the motion")),
        amount("tolerance", PLAIN, "The relative error that `adaptive` aims at.")
            .bounds(Between(1e-20, 0.1))
            .or(Means("near round-off")),
        key(
            "quality",
            Word(&["auto", "exact", "realtime"]),
            "`exact` gives textbook accuracy. `realtime` gives speed, and lets bodies overlap, stretch and lose a \
             little energy. With `auto`, each island of touching bodies chooses by its own size.",
        )
        .or(Is("'auto'")),
        key(
            "sleep",
            Flag,
            "Whether bodies at rest under steady forces are passed over until something disturbs them. A body that \
             moves, however slowly, is not at rest.",
        )
        .or(Is("true")),
    ],
);

const FORMULA: &[&str] = &["formula"];
const DRAG: &[&str] = &["drag"];
const GRAVITATION: &[&str] = &["gravitation"];
const PAIR: &[&str] = &["pair"];

static FORCE_TABLE: Table = Table {
    at_most_one_of: &["force", "acceleration", "potential"],
    any_of: &["force", "acceleration", "potential", "torque", "linear", "quadratic"],
    ..table(
        "`[[force]]`",
        "All forces on a body are summed. Drag is F = −(b + c·len(u))·u, with u = vel − w. Gravitation has the \
         potential −G·m₁·m₂ / sqrt(r² + ε²). A pair force counts each pair once, with the earlier body as `self`.",
        &[
            key("type", Word(&["formula", "drag", "gravitation", "pair"]), "The law.").or(Is("'formula'")),
            name("force", "Its entry in the energy ledger, and its arrow's label."),
            key("on", NAMES, "The bodies that feel it.").or(Means("all")),
            key("where", Condition, "Outside this the force is off. Its edges are found exactly.").live(),
            LET,
            key("color", Color, "Of its arrows, and of the region where a `where` on position holds.").live(),
            key("force", Vector, "On each body.").unit(FORCE).live().types(FORMULA),
            key("acceleration", Vector, "Of each body, whatever its mass.")
                .unit(Dimension::ACCELERATION)
                .live()
                .types(FORMULA),
            key("torque", VALUE, "On each body: a number in 2D, and a vector in the world's axes in 3D.")
                .unit(TORQUE)
                .live()
                .excludes(&["potential"])
                .types(FORMULA),
            point("at", "Where `force` acts: from the body's centre, in its own axes.")
                .or(Means("the centre"))
                .live()
                .needs(&["force"])
                .types(FORMULA),
            key(
                "potential",
                Number,
                "An energy. Its negative gradient is the force, and along the body's angle the torque.",
            )
            .unit(Dimension::ENERGY)
            .live()
            .types(&["formula", "pair"]),
            amount("linear", Dimension::DAMPING, "b.").live().types(DRAG),
            amount("quadratic", Dimension::QUADRATIC_DRAG, "c.").live().types(DRAG),
            key("flow", Vector, "w, the fluid's velocity.").unit(SPEED).live().or(Zero).types(DRAG),
            key("G", Number, "The gravitational constant.")
                .unit(Dimension::GRAVITATION)
                .or(Is("6.6743e-11"))
                .types(GRAVITATION),
            amount("softening", LENGTH, "ε, which tames close passes.").or(Is("0")).types(GRAVITATION),
            key("sources", NAMES, "The bodies that pull.").or(Means("those of `on`")).types(GRAVITATION),
            key("method", Word(&["auto", "direct", "multipole"]), "`direct` sums every pair. `auto` picks the faster.")
                .or(Is("'auto'"))
                .types(GRAVITATION),
            amount("accuracy", PLAIN, "The multipole method's median relative force error.")
                .bounds(ACCURACY)
                .or(Is("1e-3"))
                .types(GRAVITATION),
            key("force", Number, "In `r`, `self` and `other`. Positive pushes apart.").unit(FORCE).live().types(PAIR),
            amount("cutoff", LENGTH, "Farther pairs are skipped, so the cost grows only as the bodies do.")
                .bounds(Positive)
                .types(PAIR),
        ],
    )
};

static LINK: Table = table(
    "`[[link]]`",
    "A `rod` keeps its length. A `string` may go slack, and goes taut without rebound. Linked bodies still collide.",
    &[
        key("type", Word(&["rod", "string", "spring"]), "What it does.").or(Required),
        name("link", "For `NAME.tension`."),
        key(
            "between",
            List(&Either(&[Name, Vector, Kind::Table(&ANCHOR)])),
            "The two ends, each a body, a fixed point, or a point on a body.",
        )
        .unit(LENGTH)
        .or(Required),
        key("count", Whole, "That many links, each with its own `i`, as in `[\"bead[i]\", \"bead[i+1]\"]`.")
            .bounds(NOT_NEGATIVE),
        amount(
            "length",
            LENGTH,
            "At rest, over any pulleys. A rod of length 0 pins its ends together. A length that follows `t` or a param is a \
             winch, whose work counts under `drives`. A body that it names is read as it starts.",
        )
        .live()
        .or(Means("that at the start")),
        amount("stiffness", Dimension::STIFFNESS, "Force for each unit of stretch.").or(Required).types(&["spring"]),
        amount("damping", Dimension::DAMPING, "Force for each unit of stretching speed.")
            .or(Is("0"))
            .types(&["spring"]),
        amount(
            "breaks_at",
            FORCE,
            "The tension that breaks it. In a jerk, a rod or string gives as if it broke at 1% of stretch.",
        )
        .bounds(Positive),
        key(
            "via",
            List(&Either(&[Name, Vector])),
            "The pulleys that it runs over, each a fixed point or a ball. It goes round the side that a path through the ball's centre \
             would bend round. It turns a ball that has `inertia` without slipping, and slides over one that has none.",
        )
        .unit(LENGTH)
        .types(&["string"]),
        key("around", NAMES, "Pegs: balls that it wraps when it meets them, and leaves when it lifts off.").types(&["string"]),
        COLOR,
    ],
);

static ANCHOR: Table = table(
    "a point on a body",
    "One end of a link, which turns with the body.",
    &[key("body", Name, "The body.").or(Required), point("at", "From its centre, in its own axes.").or(Zero)],
);

const SHARED_MASS: Key = amount("mass", MASS, "Shared equally among its own particles.").bounds(Positive).or(Is("1"));
const THICKNESS: Key = amount("radius", LENGTH, "Of each particle.").or(Is("0"));
const BEND: Key =
    amount("bend", Dimension::FREQUENCY, "The frequency in hertz at which a bend springs back.").or(Is("0"));
const PIN: Key = key(
    "pin",
    Either(&[List(&Whole), Condition]),
    "The particles held still: their indices, or a condition on where they start.",
)
.bounds(NOT_NEGATIVE);
const PIN_TO: Key = key("pin_to", Name, "The pins ride on this body.").needs(&["pin"]);

static ROPE: Table = table(
    "`[[rope]]`",
    "A chain of equal links through the particles `name[0]` to `name[links]`, which are bodies with restitution 0.",
    &[
        name("rope", "The particles' group."),
        key("made_of", Word(&["rods", "strings"]), "Strings go slack, and so cannot push.").or(Means("`rods`")),
        key(
            "from",
            Either(&[Name, Vector]),
            "A point, which is free unless pinned, or a body, in place of the end particle.",
        )
        .unit(LENGTH)
        .or(Required),
        key("to", Either(&[Name, Vector]), "The other end.").unit(LENGTH).or(Required),
        key("links", Whole, "How many links.").bounds(AtLeast(1.0)).or(Is("20")),
        amount("length", LENGTH, "A rope longer than the distance starts sagging, as it would hang at rest.")
            .bounds(Positive)
            .or(Means("the distance")),
        SHARED_MASS,
        THICKNESS,
        BEND,
        FRICTION,
        PIN,
        PIN_TO,
        OWN_COLLISIONS,
        IGNORES,
        COLOR,
    ],
);

static CLOTH: Table = table(
    "`[[cloth]]`",
    "A grid of particles `name[row*columns + column]`, which are bodies with restitution 0.",
    &[
        name("cloth", "The particles' group."),
        point("corner", "Where particle 0 starts.").or(Zero),
        point("across", "The edge along the first row.").or(Required),
        point("down", "The edge along the first column.").or(Required),
        key("grid", Vector, "`[columns, rows]` of particles.").bounds(AtLeast(2.0)).or(Is("[20, 20]")),
        SHARED_MASS,
        THICKNESS,
        amount("shear", Dimension::FREQUENCY, "The frequency in hertz at which a skewed cell springs back.")
            .or(Is("0")),
        BEND,
        FRICTION,
        PIN,
        PIN_TO,
        OWN_COLLISIONS,
        IGNORES,
        COLOR,
    ],
);

static RULE: Table = Table {
    one_of: &[&["when", "touches", "at", "every", "click"]],
    any_of: &["name", "set", "impulse", "spawn", "remove", "stop"],
    ..table(
        "`[[rule]]`",
        "One trigger and any actions. A rule fires at the exact moment, not at the end of a step.",
        &[
            key("name", Text, "A rule with a name is listed among the run's events when it fires."),
            key(
                "on",
                NAMES,
                "The bodies that it is about. Without it, a timed or clicked `spawn` or `stop` happens once.",
            )
            .or(Means("all")),
            key("where", Condition, "It fires only if this holds.").live(),
            LET,
            key("when", Condition, "Fires whenever this turns true, and at the start if it is true then.").live(),
            key("touches", NAMES, "Fires when a contact with that surface or body begins, just after the bounce."),
            amount("at", TIME, "Fires at that time."),
            amount("every", TIME, "Fires at each multiple, from the first period on.").bounds(Positive),
            key("click", Flag, "Fires when the mouse button goes down."),
            key(
                "set",
                Map(&VALUE),
                "Assigns `x`, `y`, `z`, `pos`, `vx`, `vy`, `vz`, `vel`, `m`, `radius`, `angle`, `spin` or a var. Every \
                 right-hand side sees the values from before.",
            )
            .live(),
            key(
                "impulse",
                Vector,
                "Adds momentum to the body that fired, after `set`; with `spawn` and no such body, to the new one.",
            )
            .unit(Dimension::MOMENTUM)
            .live(),
            key("spawn", Name, "Adds a member to that group. `set` then applies to it, and sees the body that fired."),
            key("remove", Flag, "Takes the body out."),
            key("stop", Flag, "Ends the run."),
        ],
    )
};

static INPUT: Table = Table {
    any_of: &["mouse", "mouse_down", "grab", "grab_lag", "params", "on", "spawn"],
    ..table(
        "`[[input]]`",
        "What a person or a program did, and when. Each value holds until the next. The studio and the library record \
         these, so that a live experiment replays exactly under `run`. The energy that they add counts under `drives`.",
        &[
            amount("t", TIME, "When. No input is earlier than the one before it.").or(Required),
            point("mouse", "Where the pointer is, in the world's units."),
            key("mouse_down", Flag, "Whether the button is held."),
            key("grab", Either(&[Name, Flag]), "A stiff spring pulls that body toward `mouse`. `false` lets go."),
            amount("grab_lag", TIME, "How soft that spring is: it is critically damped, at 1/`grab_lag` rad/s.")
                .bounds(Positive)
                .or(Means("as it was; 0.02 at first")),
            key("params", Map(&VALUE), "New values for params."),
            key("on", Name, "The body or group that a program acted on.").needs(&["set", "impulse", "remove"]),
            key("spawn", Name, "Adds a member to that group, and acts on it alone.").excludes(&["on"]),
            key("set", Map(&VALUE), "Assigns values, as a rule does.").needs(&["on", "spawn"]),
            key("impulse", Vector, "Then adds momentum to each body.")
                .unit(Dimension::MOMENTUM)
                .needs(&["on", "spawn"]),
            key("remove", Flag, "Takes the bodies out.").needs(&["on"]),
        ],
    )
};

static VIEW: Table = table(
    "`[view]`",
    "Looks only: nothing here changes the motion, except that `mouse` starts midway between `min` and `max`.",
    &[
        point("min", "The low corner of what is shown.").or(Means("fits the motion")),
        point("max", "The high corner.").or(Means("fits the motion")),
        key("y_down", Flag, "Draws y growing downward, as on a screen.").or(Is("false")),
        key("speed", Number, "Simulated time for each second of playback.").unit(TIME).bounds(Positive).or(Is("1")),
        key("size", Vector, "`[width, height]` in pixels.").bounds(AtLeast(1.0)),
        key("follow", Either(&[Name, Vector]), "The body or point to keep in the middle.").unit(LENGTH).live(),
        point("offset", "From there to the camera."),
        key("trails", TRAIL, "Every body's `trail`, unless it has its own.")
            .unit(TIME)
            .bounds(NOT_NEGATIVE)
            .or(Is("false")),
        key("arrows", List(&Word(&["velocity", "acceleration", "forces"])), "The vectors drawn on the bodies."),
        key("readout", Map(&VALUE), "Labels and the formulas that they show, as in `{ Height = \"ball.y\" }`.").live(),
        key("guides", Flag, "Draws the grid, the scale and the clock.").or(Is("true")),
        key("background", Color, "A CSS name or `\"#rrggbb\"`."),
    ],
);
