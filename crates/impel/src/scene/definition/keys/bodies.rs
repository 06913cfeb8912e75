//! The keys of bodies and surfaces.

use super::*;
use crate::limits;

const SIZE: Key = point("size", "Makes a box, by its full side lengths.").bounds(Positive).excludes(&["radius"]);
const SIDES: Key = key("sides", Whole, "In 2D, makes a regular polygon, with a corner on its own +x axis at `radius`.")
    .bounds(Bounds::Whole(3.0, limits::SHAPE_POINTS as f64))
    .needs(&["radius"])
    .excludes(&["size"]);
const SHAPE: Key = key(
    "shape",
    Word(&["capsule", "cylinder"]),
    "With `radius` and `length`, along its own y axis. A cylinder is for 3D.",
)
.excludes(&["size", "sides"]);
const SHAPE_LENGTH: Key = key("length", Number, "Of a cylinder, or between the centres of a capsule's caps.")
    .unit(LENGTH)
    .bounds(Positive)
    .needs(&["shape"]);
const POINTS: Key =
    key("points", List(&Vector), "In 2D, the corners of a polygon, convex or not. In 3D, makes their convex hull.")
        .unit(LENGTH)
        .excludes(&["radius", "size", "sides", "shape"]);
const MESH: Key =
    key("mesh", Text, "In 3D, an OBJ, STL or glTF file. It is drawn as it is, and collides as its convex hull.")
        .excludes(&["radius", "size", "sides", "shape", "points"]);
const SCALE: Key = key("scale", Number, "Multiplies the lengths in `points` or in a `mesh`.")
    .bounds(Positive)
    .or(Means("1"))
    .needs(&["points", "mesh"]);
const TURN: Key =
    key("angle", VALUE, "In 2D, from +x toward +y. In 3D, a rotation vector.").unit(ANGLE).or(Means("zero"));

pub static BODY: Table = table(
    "`[[body]]`",
    "A point, a ball or another [shape](shapes.md), or a group of them. Start values may use each other and those of other bodies.",
    &[
        name("body", "With `count` or `file` the members are `name[0]`, `name[1]`, …, and `name` means them all."),
        key("count", Whole, "That many bodies, each with its own `i`. 0 makes a template for `spawn`.")
            .bounds(NOT_NEGATIVE),
        key(
            "file",
            Text,
            "A table beside the scene, one body a row, with any of the columns `name`, `mass`, `x`, `y`, `z`, `vx`, \
             `vy`, `vz`, `radius` and the `vars`. What it lacks comes from the keys here.",
        )
        .excludes(&["count"]),
        LET,
        point("position", "Of the shape's own origin. From then on `pos` is the centre of mass.").or(Zero).unless(&["path", "keys"]),
        key("velocity", Vector, "At the start.").unit(SPEED).or(Zero).unless(&["path", "keys"]),
        amount(
            "mass",
            MASS,
            "0 makes a tracer, which follows gravity and `acceleration` and bounces, but pulls and pushes nothing.",
        )
        .or(Is("1"))
        .unless(&["density", "parts"]),
        key("density", Number, "In place of `mass`: by area in 2D, and by volume in 3D.")
            .unit(Dimension::DENSITY)
            .bounds(Positive)
            .excludes(&["mass"]),
        amount("radius", LENGTH, "By itself it makes a ball. Two points never meet.")
            .or(Is("0"))
            .unless(&["size", "sides", "shape", "points", "mesh", "parts"]),
        SIZE,
        SIDES,
        SHAPE,
        SHAPE_LENGTH,
        POINTS,
        MESH,
        SCALE,
        key("parts", List(&Kind::Table(&PART)), "Shapes that move as one body.")
            .excludes(&["radius", "size", "sides", "shape", "points", "mesh"]),
        key(
            "inertia",
            Either(&[Word(&["solid-sphere", "hollow-sphere", "disc", "hoop"]), Number, Vector]),
            "The moment of inertia, which lets a ball turn and roll. In 3D a number holds about every axis, and a vector \
             gives the moments about the body's own three. The words are for balls.",
        )
        .unit(Dimension::INERTIA)
        .bounds(Positive)
        .or(Means("that of the uniform solid, but a ball slides without turning")),
        key("upright", Flag, "It never turns.").or(Means("`false`")),
        TURN,
        key("spin", VALUE, "Angular velocity. In 3D, a vector in the world's axes. A driven body keeps turning at it.")
            .unit(Dimension::ANGULAR_SPEED)
            .or(Means("zero")),
        RESTITUTION,
        FRICTION,
        OWN_COLLISIONS,
        IGNORES,
        key("fixed", Condition, "It pulls and blocks others, and never moves.").or(Is("false")),
        point("path", "Drives the body along a formula of `t`, its vars or other bodies. Nothing can push it.").live(),
        key("keys", List(&Kind::Table(&BODY_KEY)), "Drives the body through keyframes.").excludes(&["path"]),
        EASE,
        key("vars", Map(&Number), "The body's own numbers, read as `self.NAME`."),
        key("rates", Map(&Number), "How fast `m` or a var changes. No thrust is implied.").live(),
        COLOR,
        key("trail", TRAIL, "Draws the whole path, or that of the last so long.")
            .unit(TIME)
            .bounds(NOT_NEGATIVE)
            .or(From("view", "trails")),
    ],
);

static PART: Table = Table {
    any_of: &["radius", "size", "points", "mesh"],
    ..table(
        "a body's part",
        "One shape among a body's `parts`. Its values may use params, and are the same for all members of a group.",
        &[
            point("position", "Of its own origin, from the body's and in the body's axes.").or(Zero),
            TURN,
            key("radius", Number, "By itself it makes a solid ball, or in 2D a disc.").unit(LENGTH).bounds(Positive),
            SIZE,
            SIDES,
            SHAPE,
            SHAPE_LENGTH,
            POINTS,
            MESH,
            SCALE,
            amount("mass", MASS, "The body's is then the sum of its parts'.").or(Means("its share by volume")),
            RESTITUTION.or(Means("the body's")),
            FRICTION.or(Means("the body's")),
            key("color", Color, "As a body's, but it never changes.").or(Means("the body's")),
        ],
    )
};

static BODY_KEY: Table = Table {
    any_of: &["position", "angle"],
    ..table(
        "a body's key",
        "The body holds still before its first key and after its last.",
        &[
            KEY_TIME,
            point("position", "Where the body is then."),
            key("angle", VALUE, "How it is turned then.").unit(ANGLE),
        ],
    )
};

const TERRAIN: &[&str] = &["terrain"];

pub static SURFACE: Table = Table {
    one_of: &[&["height", "file"]],
    ..table(
        "`[[surface]]`",
        "Scenery that never moves: a `plane`, the inside of a box of `walls`, a thin two-sided `line` in 2D, or \
         `terrain`, with +y up.",
        &[
            key("type", Word(&["plane", "walls", "line", "terrain"]), "The shape.").or(Required),
            name("surface", "For `touches`, `ignores`, `touching` and `height`."),
            point("point", "Any point on the plane.").or(Zero).types(&["plane"]),
            key("normal", Vector, "Toward the free side, of any length.").or(Required).types(&["plane"]),
            point("min", "The low corner.").or(Required).types(&["walls"]),
            point("max", "The high corner.").or(Required).types(&["walls"]),
            key("open", List(&Word(&["-x", "+x", "-y", "+y", "-z", "+z"])), "Sides to leave out.").types(&["walls"]),
            key("points", List(&Vector), "Two or more.").unit(LENGTH).or(Required).types(&["line"]),
            key("min", VALUE, "The low end along x, or `[x, z]` in 3D.").unit(LENGTH).or(Required).types(TERRAIN),
            key("max", VALUE, "The high end.").unit(LENGTH).or(Required).types(TERRAIN),
            key("tiles", Either(&[Whole, Vector]), "How many along x, or `[x, z]` in 3D.")
                .bounds(AtLeast(1.0))
                .or(Means("the file's, or 64"))
                .types(TERRAIN),
            key("height", Number, "A formula in `x` and `z`.").unit(LENGTH).types(TERRAIN),
            key("file", Text, "A grid of heights or a grey PNG. Columns run along x, and rows along z.").types(TERRAIN),
            point("range", "The heights that a file's 0 and 1 stand for. A picture's black is 0 and its white is 1.")
                .or(Is("[0, 1]"))
                .needs(&["file"])
                .types(TERRAIN),
            RESTITUTION,
            FRICTION,
            IGNORES,
            COLOR,
        ],
    )
};
