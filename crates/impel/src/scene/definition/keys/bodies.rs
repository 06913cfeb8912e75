//! The keys of bodies and surfaces.

use super::*;

pub static BODY: Table = table(
    "`[[body]]`",
    "A point, a ball or a box, or a group of them. Start values may use each other and those of other bodies.",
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
        point("position", "Of the centre.").or(Zero).unless(&["path", "keys"]),
        key("velocity", Vector, "At the start.").unit(SPEED).or(Zero).unless(&["path", "keys"]),
        amount(
            "mass",
            MASS,
            "0 makes a tracer, which follows gravity and `acceleration` and bounces, but pulls and pushes nothing.",
        )
        .or(Is("1")),
        amount("radius", LENGTH, "Makes a ball. Two points never meet.").or(Is("0")).unless(&["size"]),
        point("size", "Makes a box, by its full side lengths. Boxes turn.").bounds(Positive).excludes(&["radius"]),
        key(
            "inertia",
            Either(&[Word(&["solid-sphere", "hollow-sphere", "disc", "hoop"]), Number]),
            "Lets a ball turn and roll. A number is its moment of inertia, which in 3D holds about every axis.",
        )
        .unit(Dimension::INERTIA)
        .bounds(Positive)
        .or(Means("it slides without turning"))
        .excludes(&["size"]),
        key("angle", VALUE, "In 2D, from +x toward +y. In 3D, a rotation vector.").unit(ANGLE).or(Means("zero")),
        key("spin", VALUE, "Angular velocity. In 3D, a vector in the world's axes. A driven body keeps turning at it.")
            .unit(Dimension::ANGULAR_SPEED)
            .or(Means("zero")),
        RESTITUTION,
        FRICTION,
        OWN_COLLISIONS,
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
            name("surface", "For `touches`, `touching` and `height`."),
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
            COLOR,
        ],
    )
};
