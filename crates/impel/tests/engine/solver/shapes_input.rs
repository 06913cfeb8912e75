//! A shape that cannot be made is refused at its place, with what to do about it.

use impel::Scene;

/// `@` stands before the place that the one problem must point at.
#[track_caller]
fn assert_refused(dimensions: usize, cases: &[(&str, &str)]) {
    for (keys, words) in cases {
        let marked = format!("world.dimensions = {dimensions}\n[[body]]\n{}", keys.replace("; ", "\n"));
        let error = Scene::parse(&marked.replace('@', "")).err().unwrap_or_else(|| panic!("{keys} is accepted"));
        let is_right = matches!(error.problems(), [only]
            if only.place().map(|place| place.span().start) == marked.find('@') && only.message().contains(words));
        assert!(is_right, "{keys}\nwants \"{words}\", but gives\n{error}");
    }
}

#[test]
fn points_that_make_no_polygon_or_hull() {
    let many = format!("points = [{}@[0, 1]]", "[0, 0], ".repeat(500));
    assert_refused(
        2,
        &[
            ("points = @[[0, 0], [1, 0]]", "at least 3 points"),
            ("points = @[]", "at least 3 points"),
            ("points = @[[0, 0], [1, 1], [2, 2]]", "one line"),
            ("points = [[0, 0], [1, 0], @[1, 0], [0, 1]]", "point 3 repeats point 2"),
            ("points = [[0, 0], [1, 0], [0, 1], @[0, 0]]", "closes by itself"),
            (
                "points = [[0, 0], [1, 0], [0, 1], @[1, 1]]",
                "from point 4 to point 1 meets the side from point 2 to point 3",
            ),
            ("points = [[0, 0], [1, 0], @[0, 1, 2]]", "3 components"),
            ("count = 2; points = [[0, 0], [1, 0], @[0, 'i']]", "same for every member"),
            ("count = 2; points = [[0, 0], [1, 0], @[0, 'random(1, 2)']]", "same for every member"),
            ("@points = [[0, 0], [1, 0], [0, 1]]; radius = 1", "not both"),
            ("points = @[[0, 0], [1e200, 0], [0, 1e200]]", "too large"),
            (&many, "limit of 500"),
        ],
    );
    assert_refused(
        3,
        &[
            ("points = @[[0, 0, 0], [1, 0, 0], [0, 1, 0]]", "at least 4 points"),
            ("points = @[[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]", "flat"),
            ("points = @[[1, 1, 1], [1, 1, 1], [1, 1, 1], [1, 1, 1]]", "flat"),
        ],
    );
}

#[test]
fn sizes_that_are_missing_or_out_of_place() {
    assert_refused(
        2,
        &[
            ("@sides = 5", "without `radius`"),
            ("sides = @2; radius = 1", "from 3 to 500"),
            ("count = 2; sides = @'3 + i/2'; radius = 1", "whole number"),
            ("sides = 5; radius = @0", "more than 0"),
            ("shape = @'capsule'; radius = 1", "needs a `length`"),
            ("shape = @'capsule'; length = 1", "needs a `radius`"),
            ("shape = @'cylinder'; radius = 1; length = 1", "3 dimensions"),
            ("radius = 1; @length = 1", "without `shape`"),
            ("density = @2", "a point has no volume"),
            ("radius = 1; mass = 1; @density = 2", "not both"),
            ("size = [1, 1]; inertia = @'disc'", "for a ball"),
            ("radius = 1; inertia = @[1, 1, 1]", "in 3 dimensions"),
            ("size = [1, 1]; upright = true; spin = @1", "never turns"),
        ],
    );
    assert_refused(3, &[("sides = @5; radius = 1", "for 2 dimensions")]);
}

#[test]
fn parts_that_make_no_body() {
    let many = format!("parts = @[{}]", "{ radius = 1 }, ".repeat(1025));
    assert_refused(
        2,
        &[
            ("parts = @[]", "at least one part"),
            ("parts = [@{ position = [1, 0] }]", "needs `radius`"),
            ("parts = [{ radius = 1, mass = 1 }, @{ radius = 1 }]", "give this one its own"),
            ("parts = [{ radius = 1, mass = 1 }]; mass = @2", "their sum"),
            ("parts = [{ radius = 1, mass = 1 }]; density = @2", "leave `density` out"),
            ("parts = @[{ radius = 1, mass = 0 }]", "more than 0"),
            ("count = 2; parts = [{ radius = @'random(1, 2)' }]", "same for every member"),
            (&many, "limit of 1024"),
        ],
    );
}
