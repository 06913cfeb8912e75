//! Which bodies can meet.

use crate::Scene;
use crate::collide::{Response, any_can_meet, response};
use crate::internal::Compiled;

/// Whether any bodies of a scene can meet, and how each of these pairs of indices would.
fn responses<const N: usize>(text: &str, pairs: [[usize; 2]; N]) -> (bool, [Response; N]) {
    let scene = Scene::parse(text).unwrap();
    let (model, start) = (scene.model(), scene.start());
    let both_ways = |[a, b]: [usize; 2]| {
        assert_eq!(response(model, &start, a, b), response(model, &start, b, a));
        response(model, &start, a, b)
    };
    (any_can_meet(model, &start.bodies), pairs.map(both_ways))
}

#[test]
fn two_bodies_meet_unless_they_lack_the_same_thing() {
    let cases = [
        ("radius = 1", "radius = 1", Response::Collide),
        ("radius = 0", "size = [1, 1]", Response::Collide),
        ("radius = 1\nmass = 0", "radius = 1\nfixed = true", Response::Collide),
        ("radius = 1", "radius = 1\ncollisions = 'merge'", Response::Merge),
        ("radius = 1\ncollisions = 'none'", "radius = 1\ncollisions = 'merge'", Response::Pass),
        ("radius = 0", "radius = 0", Response::Pass),
        ("radius = 1\nmass = 0", "radius = 1\nmass = 0", Response::Pass),
        ("radius = 1\nfixed = true", "radius = 1\npath = '[t, 0]'", Response::Pass),
    ];
    for (first, second, expected) in cases {
        let text = format!("[[body]]\nposition = [9, 9]\n{first}\n[[body]]\n{second}");
        assert_eq!(responses(&text, [[0, 1]]), (expected != Response::Pass, [expected]), "{text}");
    }
}

#[test]
fn particles_pass_through_their_neighbours_only() {
    use Response::{Collide, Pass};
    let rope = |radius| format!("[[rope]]\nfrom = [0, 0]\nto = [9, 0]\nlinks = 9\nradius = {radius}");
    assert_eq!(responses(&rope(0.1), [[3, 4], [3, 5], [0, 9]]).1, [Pass, Collide, Collide]);
    assert_eq!(responses(&rope(1.2), [[3, 4], [3, 5], [3, 6]]).1, [Pass, Pass, Collide]);
    let load = "[[body]]\nname = 'load'\nradius = 2.5\n[[rope]]\nfrom = 'load'\nto = [9, 0]\nlinks = 9\nradius = 0.1";
    assert_eq!(responses(load, [[0, 1], [0, 2], [0, 3]]).1, [Pass, Pass, Collide]);
    let cloth = "[[cloth]]\ncorner = [0, 0]\nacross = [3, 0]\ndown = [0, -3]\ngrid = [4, 4]\nradius = 0.1";
    assert_eq!(responses(cloth, [[5, 6], [5, 9], [5, 8], [3, 4], [5, 7]]).1, [Pass, Pass, Pass, Collide, Collide]);
}

#[test]
fn tracers_merge() {
    let tracer = "[[body]]\nradius = 1\nmass = 0\n";
    assert_eq!(responses(&format!("{tracer}{tracer}collisions = 'merge'"), [[0, 1]]), (true, [Response::Merge]));
}

#[test]
fn pinned_bodies_pass_only_if_they_overlap_at_the_pin() {
    use Response::{Collide, Pass};
    let cases = [
        // A wheel in its chassis, one whose axle is just outside it, and one on a long fork.
        ("radius = 0.4\nposition = [0.8, 0]", [0.8, 0.0], [0.0, 0.0], Pass),
        ("radius = 0.4\nposition = [0.8, -0.7]", [0.8, -0.7], [0.0, 0.0], Pass),
        ("radius = 0.4\nposition = [0.8, -1]", [0.8, -1.0], [0.0, 0.0], Collide),
        // A lid on a hinge at the corner, and a plank bent at the middle of its end.
        ("size = [2, 1]\nposition = [2, 0]", [1.0, 0.5], [-1.0, 0.5], Collide),
        ("size = [1, 2]\nposition = [1, -1]", [1.0, 0.0], [0.0, 1.0], Pass),
    ];
    for (second, on_first, on_second, expected) in cases {
        let text = format!(
            "[[body]]\nname = 'a'\nsize = [2, 1]\n[[body]]\nname = 'b'\n{second}\n[[link]]\ntype = 'rod'\nlength = 0\n\
             between = [{{ body = 'a', at = {on_first:?} }}, {{ body = 'b', at = {on_second:?} }}]"
        );
        assert_eq!(responses(&text, [[0, 1]]).1, [expected], "{text}");
    }
}

#[test]
fn blades_on_one_axle_pass_until_a_pin_breaks() {
    let text = "[[body]]\nname = 'blade'\ncount = 2\nsize = [2, 0.2]\nangle = 'i'\n\
                [[link]]\ntype = 'rod'\ncount = 2\nlength = 0\nbetween = [[0, 0], 'blade[i]']";
    let scene = Scene::parse(text).unwrap();
    let mut state = scene.start();
    assert_eq!(response(scene.model(), &state, 0, 1), Response::Pass);
    std::sync::Arc::make_mut(&mut state.links).pop();
    assert_eq!(response(scene.model(), &state, 0, 1), Response::Collide);
}
