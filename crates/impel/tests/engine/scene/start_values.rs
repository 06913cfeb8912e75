//! What bodies, ropes, cloth and terrain start as.

use std::sync::Arc;

use impel::internal::{Column, Compiled, LinkKind, Mobility, SurfaceShape};

use super::{EVERYTHING, column, parsed, with_file};

const X: Column = Column::POSITION[0];
const Y: Column = Column::POSITION[1];

#[test]
fn start_values_use_each_other_in_any_order() {
    let scene = parsed(
        "[[body]]\nname = 'a'\nposition = ['y + 1', 'm']\nvelocity = '-b.m*b.vel/m'\nmass = 2\n\
         [[body]]\nname = 'b'\nvelocity = 'a.pos'\nmass = 'twice'\nlet = { twice = '2*once', once = 'a.m' }",
    );
    assert_eq!([X, Y].map(|axis| column(&scene, axis)), [[3.0, 0.0], [2.0, 0.0]]);
    assert_eq!(column(&scene, Column::VELOCITY[0]), [-6.0, 3.0]);
}

#[test]
fn start_values_may_use_a_path_and_the_size_of_a_group() {
    let scene = parsed(
        "[[body]]\nvelocity = 'cart.vel*crowd.n'\n[[body]]\nname = 'cart'\npath = '[2*t, 0]'\n\
         [[body]]\nname = 'crowd'\ncount = 3",
    );
    assert_eq!(column(&scene, Column::VELOCITY[0])[0], 6.0);
}

#[test]
fn a_rope_of_one_link_waits_for_its_end_bodies() {
    let scene =
        parsed("[[body]]\n[[body]]\nposition = ['y', '2*m']\n[[rope]]\nfrom = 'body1'\nto = 'body2'\nlinks = 1");
    assert_eq!(scene.start().links[0].length, 8.0_f64.sqrt());
}

#[test]
fn a_long_chain_of_params_needs_no_deep_stack() {
    let chain: String = (0..3000).map(|k| format!("p{k} = 'p{} + 1'\n", k + 1)).collect();
    assert_eq!(parsed(&format!("[params]\n{chain}p3000 = 0")).param("p0"), Some([3000.0].as_slice()));
}

#[test]
fn draws_are_even_independent_and_the_same_for_any_count() {
    let cloud = |count, seed| {
        parsed(&format!(
            "[world]\nseed = {seed}\n[[body]]\ncount = {count}\nlet = {{ u = 'random(0, 1)' }}\n\
             position = ['u', 'random(0, 1)']\nvelocity = ['u + 0*x', 0]"
        ))
    };
    let (many, count) = (cloud(40_000, 0), 40_000.0_f64);
    let (x, y) = (column(&many, X), column(&many, Y));
    let mean = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - 0.5) * (b - 0.5)).sum::<f64>() / count;
    let next_seed = column(&cloud(40_000, 1), X);
    for (a, b, want) in [(&x[..], &x[..], 1.0 / 12.0), (&x, &y, 0.0), (&x, &x[1..], 0.0), (&x, &next_seed, 0.0)] {
        assert!((mean(a, b) - want).abs() < 4.0 / 12.0 / count.sqrt(), "{} is not {want}", mean(a, b));
    }
    assert_eq!(column(&many, Column::VELOCITY[0]), x);
    assert_eq!(column(&cloud(3, 0), X), x[..3]);
}

#[test]
fn a_newborn_is_what_it_would_have_been_at_the_start() {
    let group = |count| {
        parsed(&format!(
            "[[body]]\ncount = {count}\nposition = 'polar(i, random(0, 1))'\nfixed = 'x > 1'\nvelocity = [1, 0]"
        ))
    };
    let (few, more) = (group(7), group(8).start());
    let (values, mobility) = few.model().newborn(&few.start(), 0, 7).unwrap();
    let expected: Vec<f64> = more.bodies.columns.iter().map(|column| column[7]).collect();
    assert_eq!((format!("{values:?}"), mobility), (format!("{expected:?}"), Mobility::Fixed));
}

#[test]
fn columns_of_one_value_share_their_memory() {
    let start = parsed("[[body]]\ncount = 100\nposition = ['i', 0]\n[[body]]").start();
    let mut distinct: Vec<_> = start.bodies.columns.iter().map(Arc::as_ptr).collect();
    distinct.sort();
    distinct.dedup();
    // x, the index, and the zeros, ones and NaNs.
    assert_eq!(distinct.len(), 5);
}

#[test]
fn shapes_and_turns_fill_their_columns() {
    let scene = parsed(
        "[world]\ndimensions = 3\n[[body]]\nsize = [1, 2, 4]\nangle = [0, 0, '90 deg']\n\
         [[body]]\nradius = 2\nmass = 3\ninertia = 6\nposition = 'body1.angle'",
    );
    assert_eq!(Column::HALF_SIZE.map(|half| column(&scene, half)[0]), [0.5, 1.0, 2.0]);
    assert_eq!(column(&scene, Column::MOMENTS[0]), [0.0, 0.5]);
    let turned = scene.start().bodies.orientation(3, 0) * impel::internal::glam::DVec3::X;
    assert!((turned.y - 1.0).abs() < 1e-15);
    assert!((column(&scene, Column::POSITION[2])[1] - std::f64::consts::FRAC_PI_2).abs() < 1e-15);
}

#[test]
fn a_slack_rope_starts_sagging_with_every_link_at_its_length() {
    for (to, length, links) in [("[2, 0]", 3.0, 40), ("[1, 5]", 5.2, 7), ("[0, -1]", 9.0, 2), ("[0, 0]", 1.0, 5)] {
        let scene = parsed(&format!("[[rope]]\nfrom = [0, 0]\nto = {to}\nlength = {length}\nlinks = {links}"));
        let (x, y) = (column(&scene, X), column(&scene, Y));
        for k in 0..links {
            assert!(((x[k + 1] - x[k]).hypot(y[k + 1] - y[k]) * links as f64 / length - 1.0).abs() < 1e-12, "{to}");
        }
        assert!(y[links / 2] < y[links] / 2.0 + 1e-12, "{to}");
    }
}

#[test]
fn a_slack_rope_starts_as_a_catenary() {
    let scene =
        parsed("[[rope]]\nfrom = [-1, 'cosh(1)']\nto = [2, 'cosh(2)']\nlength = 'sinh(1) + sinh(2)'\nlinks = 400");
    for (x, y) in column(&scene, X).into_iter().zip(column(&scene, Y)) {
        assert!((y - x.cosh()).abs() < 1e-4, "{y} at {x}");
    }
}

#[test]
fn a_short_rope_keeps_its_held_end() {
    let scene = parsed(
        "[[rope]]\nfrom = [0, 0]\nto = [4, 0]\nlength = 2\nlinks = 2\npin = [2]\n[[body]]\nposition = 'rope1[0].pos'",
    );
    assert_eq!(column(&scene, X), [2.0, 2.0, 3.0, 4.0]);
}

#[test]
fn ropes_and_cloth_are_joined_and_pinned() {
    let scene = parsed(EVERYTHING);
    let (model, start) = (scene.model(), scene.start());
    let id = |name| start.bodies.roster.ids[start.bodies.indices_of(model.find(name).unwrap()).start];
    assert_eq!(model.find("rope1[0]"), None);
    assert_eq!(model.ropes[0].nodes[..2], [id("handle"), id("rope1[1]")]);
    assert_eq!(start.bodies.roster.mobility[id("rope1[8]").0 as usize], Mobility::Fixed);
    assert_eq!(
        model.riders.iter().map(|rider| rider.particle).collect::<Vec<_>>(),
        ["cloth1[0]", "cloth1[1]", "cloth1[2]"].map(id)
    );
    assert_eq!(start.links.len(), 5 + 1 + 8 + (2 * 4 + 3 * 3));
    assert!(start.links.is_sorted_by_key(|link| (link.set, link.index)));
    assert_eq!(start.links[4].kind, LinkKind::Spring { stiffness: 40.0 * (1.0 + 4.0 / 5.0), damping: 0.0 });
}

#[test]
fn particles_that_start_inside_an_end_body_never_meet_it() {
    let scene = parsed("[[body]]\nname = 'ball'\nradius = 0.25\n[[rope]]\nfrom = 'ball'\nto = [1, 0]\nlinks = 10");
    assert_eq!(scene.model().exempt.iter().map(|pair| pair.map(|id| id.0)).collect::<Vec<_>>(), [[0, 1], [0, 2]]);
}

#[test]
fn terrain_comes_from_a_formula_a_grid_or_a_picture() {
    let heights = |keys: &str, file: &[u8]| {
        let text =
            format!("[world]\ndimensions = 3\n[[surface]]\ntype = 'terrain'\nmin = [0, 0]\nmax = [2, 4]\n{keys}");
        let scene = with_file(&text, file).unwrap_or_else(|error| panic!("{error}"));
        let SurfaceShape::Terrain(terrain) = &scene.model().surfaces[0].shape else { panic!("not a terrain") };
        terrain.heights.clone()
    };
    let want = [0.0, 1.0, 2.0, 4.0, 5.0, 6.0];
    assert_eq!(heights("height = 'x + z'\ntiles = [2, 1]", b""), want);
    assert_eq!(heights("file = 'a.csv'", b"Survey\n0;1,0;2\n4;5;6\n"), want);
    assert_eq!(heights("file = 'a.csv'\ntiles = [2, 1]", b"0 2\n4 6"), want);
    assert_eq!(heights("file = 'a.png'\nrange = [1, 3]", &[0, 255, 255, 0]), [1.0, 3.0, 3.0, 1.0]);
}
