//! The keys of joints.

use super::*;

const HINGE: &[&str] = &["hinge"];
const LINEAR: &[&str] = &["slider", "track"];
const SOCKET: &[&str] = &["socket"];
const TRACK: &[&str] = &["track"];
const OF_BODIES: &[&str] = &["hinge", "slider", "weld", "socket", "track"];

const LIMITS: &str = "`[low, high]`, with 0 between them. They are met without rebound.";

pub static JOINT: Table = table(
    "`[[joint]]`",
    "A joint's coordinate is that of the last body against the first, and is 0 at the start. Formulas read it as `NAME.angle` or \
     `NAME.travel`, and its rate as `NAME.speed`. See [joints](joints.md).",
    &[
        key(
            "type",
            Word(&["hinge", "slider", "weld", "socket", "gear", "track", "formula"]),
            "What it keeps: one turning, one sliding, nothing, a ball and socket in 3D, a ratio between two joints, a centre on a \
             curve, or any comparison.",
        )
        .or(Required),
        name("joint", "For formulas and gears, and its entry in the energy ledger."),
        key("between", List(&Name), "Two bodies, or one, which is then joined to the world.").or(Required).types(OF_BODIES),
        key("between", List(&Name), "Two hinges or sliders.").or(Required).types(&["gear"]),
        key("count", Whole, "That many joints, each with its own `i`.").bounds(NOT_NEGATIVE),
        LET,
        point("at", "In the world, at the start.").or(Means("the last body's centre")).types(&["hinge", "weld", "socket"]),
        key("axis", Vector, "What it turns about, in 3D. In the world, at the start.").types(HINGE),
        key("axis", Vector, "What it slides along. In the world, at the start.").or(Required).types(&["slider"]),
        key("axis", Vector, "What `swing` and `twist` are measured from.").needs(&["swing", "twist"]).types(SOCKET),
        key("swing", Number, "How far the axis may lean, less than half a turn.")
            .unit(ANGLE)
            .bounds(Positive)
            .needs(&["axis"])
            .types(SOCKET),
        key("twist", VALUE, "How far it may turn about the axis: either way, or `[low, high]`.")
            .unit(ANGLE)
            .needs(&["axis"])
            .types(SOCKET),
        key("ratio", Number, "The second coordinate is this times the first. Wheels that mesh have a negative one.")
            .or(Required)
            .types(&["gear"]),
        point("curve", "A formula of `u`, and maybe of `t`. A first body carries it along.").or(Required).live().types(TRACK),
        key("range", Vector, "`[first, last]` of `u`. The track is closed if its ends meet, and otherwise stops the body there.")
            .or(Required)
            .types(TRACK),
        key(
            "keep",
            Condition,
            "One comparison, with `==`, `<=` or `>=`, in any bodies' positions and angles, params and `t`. It must hold at the start.",
        )
        .or(Required)
        .live()
        .types(FORMULA),
        key("limits", Vector, LIMITS).unit(ANGLE).types(HINGE),
        key("limits", Vector, LIMITS).unit(LENGTH).types(LINEAR),
        key("motor", Kind::Table(&TURNING_MOTOR), "Drives it at a speed.").types(HINGE),
        key("motor", Kind::Table(&SLIDING_MOTOR), "Drives it at a speed.").types(LINEAR),
        amount("stiffness", TORQUE.per(ANGLE), "Of a spring toward 0: torque for each radian.").types(HINGE),
        amount("stiffness", Dimension::STIFFNESS, "Of a spring toward 0.").types(LINEAR),
        amount("damping", TORQUE.per(Dimension::ANGULAR_SPEED), "Torque for each unit of speed.").types(HINGE),
        amount("damping", Dimension::DAMPING, "Force for each unit of speed.").types(LINEAR),
        amount("friction", TORQUE, "A torque that resists turning, whatever the load.").types(HINGE),
        amount("friction", FORCE, "A force that resists sliding, whatever the load.").types(LINEAR),
        key("collide", Flag, "Whether its two bodies still meet.")
            .or(Is("false"))
            .types(&["hinge", "slider", "weld", "socket", "gear", "track"]),
        amount("breaks_at", FORCE, "The size of the force that breaks it, as for a link.")
            .bounds(Positive)
            .types(&["hinge", "slider", "weld", "socket", "track", "formula"]),
        key("breaks_at", Number, "The torque or force on the second joint that breaks it.").bounds(Positive).types(&["gear"]),
        COLOR,
    ],
);

const AT_ONCE: &str = "it has its speed at once";

static TURNING_MOTOR: Table = table(
    "a hinge's motor",
    "It pulls as hard as it may until it has its speed.",
    &[
        key("speed", Number, "Of the angle.").unit(Dimension::ANGULAR_SPEED).live().or(Required),
        amount("max", TORQUE, "The greatest torque.").live().or(Means(AT_ONCE)),
    ],
);

static SLIDING_MOTOR: Table = table(
    "a slider's or track's motor",
    "It pulls as hard as it may until it has its speed.",
    &[
        key("speed", Number, "Of the travel.").unit(SPEED).live().or(Required),
        amount("max", FORCE, "The greatest force.").live().or(Means(AT_ONCE)),
    ],
);
