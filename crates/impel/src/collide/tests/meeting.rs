//! Which bodies can meet.

use crate::Scene;
use crate::collide::{any_can_meet, meeting};
use crate::internal::Compiled;
use crate::model::Collisions;

/// Whether any bodies of a scene can meet, and how each of these pairs of rows would.
fn meetings<const N: usize>(text: &str, pairs: [[usize; 2]; N]) -> (bool, [Collisions; N]) {
    let scene = Scene::parse(text).unwrap();
    let (model, bodies) = (scene.model(), scene.start().bodies);
    let both_ways = |[a, b]: [usize; 2]| {
        assert_eq!(meeting(model, &bodies, a, b), meeting(model, &bodies, b, a));
        meeting(model, &bodies, a, b)
    };
    (any_can_meet(model, &bodies), pairs.map(both_ways))
}

#[test]
fn two_bodies_meet_unless_they_lack_the_same_thing() {
    let cases = [
        ("radius = 1", "radius = 1", Collisions::Bounce),
        ("radius = 0", "size = [1, 1]", Collisions::Bounce),
        ("radius = 1\nmass = 0", "radius = 1\nfixed = true", Collisions::Bounce),
        ("radius = 1", "radius = 1\ncollisions = 'merge'", Collisions::Merge),
        ("radius = 1\ncollisions = 'none'", "radius = 1\ncollisions = 'merge'", Collisions::None),
        ("radius = 0", "radius = 0", Collisions::None),
        ("radius = 1\nmass = 0", "radius = 1\nmass = 0", Collisions::None),
        ("radius = 1\nfixed = true", "radius = 1\npath = '[t, 0]'", Collisions::None),
    ];
    for (first, second, expected) in cases {
        let text = format!("[[body]]\nposition = [9, 9]\n{first}\n[[body]]\n{second}");
        assert_eq!(meetings(&text, [[0, 1]]), (expected != Collisions::None, [expected]), "{text}");
    }
}

#[test]
fn particles_pass_through_their_neighbours_only() {
    use Collisions::{Bounce, None};
    let rope = |radius| format!("[[rope]]\nfrom = [0, 0]\nto = [9, 0]\nlinks = 9\nradius = {radius}");
    assert_eq!(meetings(&rope(0.1), [[3, 4], [3, 5], [0, 9]]).1, [None, Bounce, Bounce]);
    assert_eq!(meetings(&rope(1.2), [[3, 4], [3, 5], [3, 6]]).1, [None, None, Bounce]);
    let load = "[[body]]\nname = 'load'\nradius = 2.5\n[[rope]]\nfrom = 'load'\nto = [9, 0]\nlinks = 9\nradius = 0.1";
    assert_eq!(meetings(load, [[0, 1], [0, 2], [0, 3]]).1, [None, None, Bounce]);
    let cloth = "[[cloth]]\ncorner = [0, 0]\nacross = [3, 0]\ndown = [0, -3]\ngrid = [4, 4]\nradius = 0.1";
    assert_eq!(meetings(cloth, [[5, 6], [5, 9], [5, 8], [3, 4], [5, 7]]).1, [None, None, None, Bounce, Bounce]);
}
