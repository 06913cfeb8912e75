//! Hinges, sliders, welds and sockets.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::Notes;
use super::member::{Member, Shaped};
use crate::model::{Anchor, Column, Form, Frames, Hinge, Slider, Socket, Weld};
use crate::scene::compile::links::round_off;

/// The keys that make no sense on a hinge that nothing can turn.
const TURNING: [&str; 7] = ["motor", "limits", "stiffness", "damping", "friction", "swing", "twist"];
const GIVE_INERTIA: &str = "give it a `radius` and an `inertia`, such as \"disc\"";

/// Frames that have these origins in the world, and these axes.
pub fn frames(member: &Member, bodies: [Option<usize>; 2], origins: [DVec3; 2], axes: DQuat) -> Frames {
    let (all, dimensions) = (&member.start.bodies, member.cx.dimensions());
    let back = bodies.map(|body| body.map_or(DQuat::IDENTITY, |body| all.orientation(dimensions, body).conjugate()));
    let [first, last] = bodies.map(|body| body.map_or(0.0, |body| all.column(Column::ANGLE)[body]));
    let origin = |end: usize| match bodies[end].map(|body| all.vector(Column::POSITION, body)) {
        Some(centre) if centre.distance(origins[end]) <= round_off([centre, origins[end]]) => DVec3::ZERO,
        centre => back[end] * (origins[end] - centre.unwrap_or_default()),
    };
    Frames { origins: [0, 1].map(origin), rotations: back.map(|back| back * axes), angle: last - first, dimensions }
}

/// Whether a body is a free ball or point with no inertia, whose angle means nothing.
pub fn is_loose(member: &Member, body: usize) -> bool {
    member.is_free(body) && !member.turns(body) && member.start.bodies.shape(body).is_round()
}

/// The turn that takes an axis of the frames to the joint's `axis`.
fn axes(member: &mut Member, own: DVec3) -> Option<DQuat> {
    let (table, dimensions) = (member.table, member.cx.dimensions());
    match (table.word("type"), table.has("axis")) {
        ("socket", _) if dimensions == 2 => {
            member.fail(table.key("type"), "a socket needs 3 dimensions: in 2 it is a \"hinge\"")
        }
        ("hinge", true) if dimensions == 2 => member
            .fail(table.key("axis"), "in 2 dimensions a hinge turns in the plane, and has no `axis`: leave it out"),
        ("hinge", false) if dimensions == 3 => member
            .fail(table, "in 3 dimensions a hinge needs an `axis`, such as [0, 0, 1]. A \"socket\" turns every way"),
        (_, false) => Some(DQuat::IDENTITY),
        _ => match member.point("axis")?.try_normalize() {
            Some(axis) if dimensions == 2 => Some(DQuat::from_rotation_z(libm::atan2(axis.y, axis.x))),
            Some(axis) => {
                // The arc to a direction that is nearly opposite loses its digits, so half a turn comes first.
                let flip = if axis.dot(own) < 0.0 { DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0) } else { DQuat::IDENTITY };
                let from = flip * own;
                Some(DQuat::from_vec4(from.cross(axis).extend(1.0 + from.dot(axis))).normalize() * flip)
            }
            None => member.fail(table.key("axis"), "`axis` has no length, and so no direction"),
        },
    }
}

pub fn shape(member: &mut Member, notes: &mut Notes) -> Option<Shaped> {
    let (table, kind) = (member.table, member.table.word("type"));
    let (two, at) = (member.two_bodies(), member.optional("at", Member::point));
    let (axes, (first, last), at) = (axes(member, if kind == "slider" { DVec3::X } else { DVec3::Z })?, two?, at?);
    let (bodies, centre) = ([first, Some(last)], |body| member.start.bodies.vector(Column::POSITION, body));
    let loose: Vec<_> = bodies.into_iter().flatten().filter(|&body| is_loose(member, body)).collect();
    let at = at.unwrap_or(centre(last));
    let drawn = frames(member, bodies, [at; 2], axes);
    // A weld holds such a body by its centre, wherever it is said to be.
    let frames =
        loose.first().filter(|_| kind == "weld").map_or(drawn, |&body| frames(member, bodies, [centre(body); 2], axes));
    let off_centre =
        |&end: &usize| frames.origins[end] != DVec3::ZERO && bodies[end].is_some_and(|body| loose.contains(&body));
    if let Some(body) = (0..2).find(off_centre).and_then(|end| bodies[end]).filter(|_| kind != "slider") {
        let why = format!(
            "`{}` never turns, so a joint can hold it only by its centre: {GIVE_INERTIA}, or use a rod",
            member.name(body)
        );
        return member.fail(member.key_or_table(if table.has("at") { "at" } else { "between" }), why);
    }
    if let Some((key, &body)) = TURNING.into_iter().find(|key| table.has(key) && kind != "slider").zip(loose.last())
        && (body == last || !member.turns(last))
    {
        return member.fail(
            table.key(key),
            format!("`{}` never turns, so `{key}` could do nothing: {GIVE_INERTIA}", member.name(body)),
        );
    }
    let turns_any = bodies.into_iter().flatten().any(|body| member.turns(body));
    let form = match kind {
        "hinge" if frames.dimensions == 3 => Form::Hinge(Hinge { frames, angle: Some(member.note(notes, last, 0.0)?) }),
        "hinge" => Form::Hinge(Hinge { frames, angle: None }),
        "slider" => Form::Slider(Slider { frames, locks_turning: turns_any && !loose.contains(&last) }),
        "weld" => Form::Weld(Weld { frames, locks_turning: turns_any && loose.is_empty() }),
        _ => Form::Socket(socket(member, frames)?),
    };
    let free = (0..2).filter(|&end| kind != "slider" && bodies[end].is_some_and(|body| member.is_free(body)));
    let arm = free.map(|end| frames.origins[end].length()).fold(0.0, f64::max);
    let ends = [0, 1].map(|end| Anchor { body: member.id(bodies[end]), at: drawn.origins[end] });
    Some(Shaped { form, bodies: bodies.into(), ends, lever: member.lever(bodies.into_iter().flatten(), arm) })
}

fn socket(member: &mut Member, frames: Frames) -> Option<Socket> {
    let swing = member.optional("swing", |own, key| match own.numbers(key, 1)?[0] {
        swing if swing < PI => Some(swing),
        _ => own.fail(own.table.key(key), "`swing` must be less than half a turn: for degrees write \"45 deg\""),
    });
    let twist = member.optional("twist", |own, key| {
        let value = own.builder.value(own.table.key(key))?;
        let limits = match own.evaluate(own.table.key(key), value.nodes())?[..] {
            [most] => [-most, most],
            [low, high] => [low, high],
            _ => return own.fail(own.table.key(key), "`twist` takes one angle, or [low, high]"),
        };
        if limits[1] - limits[0] >= 2.0 * PI {
            return own
                .fail(own.table.key(key), "`twist` must span less than a whole turn: for degrees write \"45 deg\"");
        }
        own.limits(key, limits)
    });
    Some(Socket { frames, swing: swing?, twist: twist? })
}
