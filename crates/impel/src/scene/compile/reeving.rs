//! A string's `via`, where that names balls, and its `around`.

use glam::{DQuat, DVec3};

use super::Context;
use super::field::Field;
use crate::joints::Pose;
use crate::model::{Anchor, Bend, BodyId, Mobility, Reeving};
use crate::state::{Moment, State};

/// A way that bends by less than this, in radians, is straight; and two planes that differ by less are one.
const STRAIGHT: f64 = 1e-6;

/// What is wrong, and with which item.
pub type Mistake<'a> = (Field<'a>, String);

/// A string that has just been laid, with the length that it uses. `stops` are its ends and its pulleys, in order.
pub fn reeve<'a>(
    cx: Context,
    start: &State,
    stops: &[(Field<'a>, Anchor)],
    pegs: &[(Field<'a>, BodyId)],
) -> Result<(Reeving, f64), Mistake<'a>> {
    let (at, all, mut bodies) = (Moment::of(cx.model, start), &start.bodies, Vec::new());
    let mut place =
        |body| bodies.iter().position(|&known| known == body).unwrap_or_else(|| (bodies.len(), bodies.push(body)).0);
    let mut course: Vec<_> =
        stops.iter().map(|(_, stop)| Bend { place: place(stop.body), at: stop.at, ..Bend::default() }).collect();
    let centres: Vec<_> = stops
        .iter()
        .map(|(_, stop)| Pose::of(&at, stop.body))
        .zip(stops)
        .map(|(pose, (_, stop))| pose.position + pose.rotation * stop.at)
        .collect();
    let ball = |field: Field<'a>, id: BodyId| {
        let index = all.index_of(id).unwrap_or_default();
        match all.shape(index) {
            shape if shape.is_round() => Ok((index, shape.bounding_radius())),
            _ => Err((
                field,
                format!(
                    "a string runs only round balls, and `{}` is not one. For a wheel, use a ball with an `inertia`",
                    cx.model.name_of(start, index)
                ),
            )),
        }
    };

    // Each wheel's axle, by the way that the string turns there.
    let turn = |k: usize| {
        (centres[k] - centres[k - 1]).normalize_or_zero().cross((centres[k + 1] - centres[k]).normalize_or_zero())
    };
    let mut axle = (cx.dimensions() == 2).then_some(DVec3::Z);
    for (k, &(field, stop)) in stops.iter().enumerate().take(stops.len() - 1).skip(1) {
        let Some(id) = stop.body else { continue };
        let (index, radius) = ball(field, id)?;
        if radius == 0.0 {
            continue;
        } else if turn(k).length() < STRAIGHT {
            return Err((field, "a way through this pulley's centre does not bend to either side, so the string could go round both: move it, or what the string comes from".into()));
        }
        let axle = *axle.get_or_insert(turn(k).normalize());
        if turn(k).normalize().cross(axle).length() > STRAIGHT.sqrt() {
            return Err((field, "the pulleys of one string must turn about parallel axles, but this one lies in another plane: make it a fixed point".into()));
        }
        let grips = all.moments(cx.dimensions(), index) != DVec3::ZERO && all.roster.mobility[index] != Mobility::Fixed;
        course[k].radius = radius.copysign(turn(k).dot(axle));
        course[k].grip = grips.then(|| all.orientation(cx.dimensions(), index).conjugate());
    }
    let mut listed = Vec::new();
    for &(field, id) in pegs.iter().filter(|(_, id)| stops.iter().all(|(_, stop)| stop.body != Some(*id))) {
        let beside = (centres[1] - centres[0]).cross(Pose::of(&at, Some(id)).position - centres[0]).try_normalize();
        axle = axle.or(beside);
        let peg = (place(Some(id)), ball(field, id)?.1.max(f64::MIN_POSITIVE));
        listed.extend(Some(peg).filter(|peg| !listed.contains(peg)));
    }
    if let (None, Some(&(field, _))) = (axle, pegs.first()) {
        return Err((field, "in 3 dimensions a peg lies across the plane through it and the string, but this one starts in line with the string: move it aside".into()));
    }
    let axle = axle.map_or(DVec3::Z, |axle| {
        if axle.z < 0.0 {
            course.iter_mut().for_each(|bend| bend.radius *= -1.0);
            -axle
        } else {
            axle
        }
    });
    let poses: Vec<_> = bodies.iter().map(|&body| Pose::of(&at, body)).collect();
    let plane = DQuat::from_rotation_arc(DVec3::Z, axle);
    let mut reeving = Reeving { bodies, start: course, pegs: listed, plane, sections: Vec::new() };
    let inside = |k: usize| {
        (
            stops[k].0,
            "the string has no straight way to here, since this and what comes before it lie inside one another"
                .to_owned(),
        )
    };
    reeving.lay(&poses).map(|length| (reeving, length)).map_err(inside)
}
