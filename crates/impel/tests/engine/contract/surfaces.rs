//! `[[surface]]`.

use super::*;

#[test]
fn a_plane_passes_through_its_point_and_its_normal_may_have_any_length() {
    let plane = "surface = [{ type = 'plane', point = [2, 0], normal = [-7, 7] }]";
    run(&["body = [{ name = 'p', velocity = [1, 0] }]", plane]).at(3.0).is("p.pos", [2, 1]);
}

#[test]
fn walls_hold_bodies_in_but_for_their_open_sides() {
    for (axis, side) in [(0, "x"), (1, "y"), (2, "z")] {
        for (sign, way) in [("+", 1.0), ("-", -1.0)] {
            let mut velocity = [0.0; 3];
            velocity[axis] = way;
            let world = |open: &str| {
                let walls =
                    format!("surface = [{{ type = 'walls', min = [-1, -1, -1], max = [1, 1, 1], open = [{open}] }}]");
                run(&["world.dimensions = 3", &format!("body = [{{ name = 'p', velocity = {velocity:?} }}]"), &walls])
            };
            world("").at(1.5).is(&format!("p.{side}"), [0.5 * way]);
            world(&format!("'{sign}{side}'")).at(1.5).is(&format!("p.{side}"), [1.5 * way]);
        }
    }
}

#[test]
fn a_line_has_two_sides_and_two_ends() {
    run(&[
        "body = [{ name = 'p', count = 3, position = ['2*i - 1', 'if(i == 1, -1, 1)'], velocity = [0, '-y'] }]",
        "surface = [{ type = 'line', points = [[-2, 0], [0, 0], [2, 0]] }]",
    ])
    .at(2.0)
    .is("[p[0].y, p[1].y, p[2].y]", [1, -1, -1]);
    refused(
        &["world.dimensions = 3", "surface = [{ type = 'line', points = [[0, 0, 0], [1, 0, 0]] }]"],
        "2 dimensions",
    );
}

#[test]
fn terrain_is_flat_between_the_corners_of_its_tiles_and_bodies_land_on_it() {
    let valley = "surface = [{ name = 'ground', type = 'terrain', min = -2, max = 2, tiles = 4, height = 'x^2' }]";
    let drop = "body = [{ name = 'p', position = [0.5, 1.5], velocity = [0, -1] }]";
    run(&[valley, drop]).is("height(ground, 1.5, 0)", [2.5]).at(1.25).is("p.pos", [0.25, 0.5]);
    let slope = "surface = [{ name = 'ground', type = 'terrain', min = [0, 0], max = [4, 8], tiles = [2, 4], height = 'x + z/2' }]";
    run(&["world.dimensions = 3", slope]).is("height(ground, 1, 5)", [3.5]);
}

#[test]
fn a_grid_of_heights_runs_along_x_then_z_and_its_range_scales_it() {
    let heights = |range: &str| {
        let ground = format!(
            "surface = [{{ name = 'g', type = 'terrain', min = [0, 0], max = [2, 1], file = 'g.csv'{range} }}]"
        );
        Run::of(&load(&["world.dimensions = 3", &ground], "0,1,2\n3,4,5\n").unwrap())
    };
    heights("").is("[height(g, 2, 0), height(g, 0, 1)]", [2, 3]);
    heights(", range = [10, 12]").is("[height(g, 2, 0), height(g, 0, 1)]", [14, 16]);
}
