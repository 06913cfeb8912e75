//! The box that a picture has to show.

use std::collections::BTreeMap;

use glam::{DVec3, dvec3};
use impel::Frame;
use impel::internal::{BodyId, Inspect, SurfaceShape};

use super::survey::Track;

/// A body is a stray if it goes this many times as far as most do, and is not seen to turn back.
const STRAY: f64 = 4.0;
/// From this many bodies on, the view is for the crowd, and its outermost few may leave.
const CROWD: usize = 200;
/// Scenery is taken in if the view grows at most this many times for it.
const SCENERY: f64 = 40.0;
/// The least half-height of a view, in the sizes of its largest moving body.
const ELBOW_ROOM: f64 = 2.5;

/// A box along the axes. It is empty if `min` exceeds `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    min: DVec3,
    max: DVec3,
}

impl Bounds {
    const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    fn about(middle: DVec3, half: DVec3) -> Self {
        Self { min: middle - half, max: middle + half }
    }

    fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().map(|point| Self::about(point, DVec3::ZERO)).fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn middle(&self) -> DVec3 {
        if self.min.cmple(self.max).all() { 0.5 * self.min + 0.5 * self.max } else { DVec3::ZERO }
    }

    pub fn half(&self) -> DVec3 {
        (0.5 * self.max - 0.5 * self.min).max(DVec3::ZERO)
    }

    fn size(&self) -> f64 {
        self.half().max_element()
    }

    pub fn corners(self) -> impl Iterator<Item = DVec3> {
        (0..8).map(move |k| DVec3::select(glam::bvec3(k & 1 > 0, k & 2 > 0, k & 4 > 0), self.max, self.min))
    }
}

/// What the scene's `min` and `max` say, and where they are silent, what fits the motion.
pub(super) fn choose(start: &Frame, tracks: &BTreeMap<BodyId, Track>, followed: &[Option<DVec3>]) -> Bounds {
    let view = &start.model().view;
    let moving: Vec<&Track> = tracks.values().filter(|track| !track.fixed).collect();
    let largest = moving.iter().map(|track| track.reach.max_element()).fold(0.0, f64::max);
    let mut bounds = motion(&moving, |_| Some(DVec3::ZERO));
    if view.follow.is_some() {
        let travel = 0.25 * bounds.size();
        let least = if largest > 0.0 { travel.clamp(4.0 * largest, 16.0 * largest) } else { travel };
        let about = motion(&moving, |glance| followed[glance]);
        bounds = Bounds::about(DVec3::ZERO, (about.middle().abs() + about.half()).max(DVec3::splat(least)));
    } else {
        bounds = with_scenery(bounds, start, tracks.values().filter(|track| track.fixed));
    }
    // A single point says nothing of scale, unless by how far off it is.
    let smallest = 1e-9 * bounds.middle().abs().max_element();
    let least = if bounds.size() > smallest { ELBOW_ROOM * largest } else { smallest.max(1.0) };
    if bounds.size() <= least {
        bounds = Bounds::about(bounds.middle(), DVec3::splat(least));
    }
    let (min, max) = (view.min.unwrap_or(bounds.min), view.max.unwrap_or(bounds.max));
    let whole = 2.0 * DVec3::splat(bounds.size());
    match (view.min, view.max) {
        (Some(_), None) => Bounds { min, max: DVec3::select(max.cmpgt(min), max, min + whole) },
        (None, Some(_)) => Bounds { min: DVec3::select(max.cmpgt(min), min, max - whole), max },
        _ => Bounds { min, max },
    }
}

/// The value that this share of the values do not exceed.
fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let place = (share * values.len().saturating_sub(1) as f64) as usize;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(place, f64::total_cmp).1 }
}

/// Where the bodies go, from an origin that may move, but for the strays.
fn motion(tracks: &[&Track], origin: impl Fn(usize) -> Option<DVec3>) -> Bounds {
    let path = |track: &Track| track.places.iter().filter_map(|&(k, place)| Some(place - origin(k)?)).collect();
    let paths: Vec<(Vec<DVec3>, DVec3)> = tracks.iter().map(|track| (path(track), track.reach)).collect();
    let firsts = || paths.iter().filter_map(|(path, reach)| Some((*path.first()?, reach.max_element())));
    let home = DVec3::from([0, 1, 2].map(|axis| quantile(firsts().map(|(first, _)| first[axis]), 0.5)));
    let farthest = |path: &[DVec3]| path.iter().map(|place| place.distance(home)).fold(0.0, f64::max);
    let crowd = paths.len() >= CROWD;
    let travellers = paths.iter().filter(|(path, _)| path.first() != path.last());
    let usual = quantile(travellers.map(|(path, reach)| farthest(path) + reach.max_element()), 0.75)
        .max(quantile(firsts().map(|(first, size)| first.distance(home) + size), if crowd { 0.95 } else { 1.0 }));

    let mut kept = Vec::new();
    for (path, reach) in &paths {
        let far = farthest(path);
        let leaving = crowd || path.last().is_some_and(|last| last.distance(home) > 0.99 * far);
        let limit = if leaving && far > STRAY * usual { usual } else { f64::INFINITY };
        kept.extend(
            path.iter().filter(|place| place.distance(home) <= limit).map(|&place| Bounds::about(place, *reach)),
        );
    }
    let all = kept.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    if !crowd {
        return all;
    }
    let level =
        |share: f64| DVec3::from([0, 1, 2].map(|axis| quantile(kept.iter().map(|one| one.middle()[axis]), share)));
    let most = Bounds::of([level(0.01), level(0.99)]);
    let roomy = Bounds::about(most.middle(), most.half() + 0.25 * most.size());
    Bounds { min: all.min.max(roomy.min), max: all.max.min(roomy.max) }
}

/// Takes in what stands still, unless it would dwarf the motion.
fn with_scenery<'a>(motion: Bounds, start: &Frame, fixed: impl Iterator<Item = &'a Track>) -> Bounds {
    let model = start.model();
    let anchors = start.view().links().iter().flat_map(|link| link.ends).filter(|end| end.body.is_none());
    let pulleys = model.link_sets.iter().flat_map(|set| set.via.iter().copied());
    let mut bounds = motion.union(Bounds::of(anchors.map(|end| end.at).chain(pulleys)));
    let surfaces = model.surfaces.iter().map(|surface| match &surface.shape {
        SurfaceShape::Plane { .. } => Bounds::EMPTY,
        SurfaceShape::Walls { min, max, .. } => Bounds::of([*min, *max]),
        SurfaceShape::Line { points } => Bounds::of(points.iter().copied()),
        SurfaceShape::Terrain(terrain) => Bounds::of(
            terrain.heights.iter().flat_map(|&height| [terrain.min, terrain.max].map(|[x, z]| dvec3(x, height, z))),
        ),
    });
    let limit = if bounds.size() > 0.0 { SCENERY * bounds.size() } else { f64::INFINITY };
    for part in fixed.map(|track| Bounds::about(track.places[0].1, track.reach)).chain(surfaces) {
        bounds = Some(bounds.union(part)).filter(|grown| grown.size() <= limit).unwrap_or(bounds);
    }
    for surface in &model.surfaces {
        if let SurfaceShape::Plane { point, normal } = surface.shape {
            let height = |corner: DVec3| (corner - point).dot(normal);
            let nearest = bounds.corners().min_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap_or_default();
            let reach = if bounds.size() > 0.0 { 8.0 * bounds.size() } else { f64::MAX };
            if (0.0..reach).contains(&height(nearest)) {
                bounds = bounds.union(Bounds::of([nearest - normal * height(nearest)]));
            }
        }
    }
    bounds
}
