//! `[[link]]`, `[[rope]]` and `[[cloth]]`.

use super::*;

#[test]
fn a_rod_pushes_and_a_string_goes_slack() {
    let tied = |kind: &str| {
        let link = format!("link = [{{ type = '{kind}', between = ['a', 'b'] }}]");
        run(&["body = [{ name = 'a', velocity = [1, 0] }, { name = 'b', position = [2, 0] }]", &link])
    };
    tied("rod").at(1.0).is("[a.x, b.x]", [0.5, 2.5]);
    tied("string").at(1.0).is("[a.x, b.x]", [1, 2]).at(6.0).is("[a.x, b.x]", [5, 3]);
}

#[test]
fn two_linked_bodies_still_collide() {
    let bodies =
        "body = [{ name = 'a', velocity = [1, 0], radius = 0.5 }, { name = 'b', position = [2, 0], radius = 0.5 }]";
    run(&[bodies, "link = [{ type = 'string', between = ['a', 'b'] }]"]).at(1.5).is("[a.vx, b.vx]", [0, 1]);
}

#[test]
fn a_spring_starts_at_rest_unless_it_has_a_length_and_its_damping_resists_stretching() {
    let spring = |keys: &str| {
        let link = format!("link = [{{ type = 'spring', between = [[0, 0], 'p'], stiffness = 4{keys} }}]");
        run(&["body = [{ name = 'p', position = [3, 0], velocity = [2, 5] }]", &link])
    };
    spring("").is("p.acc", [0, 0]);
    spring(", length = 1, damping = 0.5").is("p.acc", [-9, 0]).is("link1.tension", [9]);
}

#[test]
fn counted_links_join_a_row_and_each_bears_what_hangs_below() {
    run(&[
        FALL,
        "body = [{ name = 'bead', count = 4, position = [0, '-i'], fixed = 'i == 0' }]",
        "link = [{ name = 'rod', type = 'rod', count = 3, between = ['bead[i]', 'bead[i+1]'] }]",
    ])
    .at(1.0)
    .within(1e-6)
    .is("[rod[0].tension, rod[1].tension, rod[2].tension]", [30, 20, 10]);
}

#[test]
fn a_rope_shares_its_mass_among_its_own_particles() {
    let mut run = run(&[
        "body = [{ name = 'hook', mass = 7 }]",
        "rope = [{ from = [0, 1], to = [3, 1], links = 3 }, { from = 'hook', to = [2, 0], links = 2, mass = 6 }]",
    ]);
    assert_eq!(run.names(), ["hook", "rope1[0]", "rope1[1]", "rope1[2]", "rope1[3]", "rope2[1]", "rope2[2]"]);
    run.is("[rope1[0].m, rope2[1].m, hook.m]", [0.25, 3.0, 7.0]).is("[rope1[2].x, rope1[2].radius]", [2, 0]);
}

#[test]
fn an_end_that_is_a_point_is_free_unless_pinned() {
    let rope = |pin: &str| run(&[FALL, &format!("rope = [{{ from = [0, 0], to = [0, -2], links = 2{pin} }}]")]);
    rope("").at(1.0).is("rope1[0].y", [-5]);
    rope(", pin = [0]").at(1.0).is("[rope1[0].y, rope1[2].y]", [0, -2]);
    rope(", pin = 'y > -0.5'").at(1.0).is("[rope1[0].y, rope1[2].y]", [0, -2]);
}

#[test]
fn cloth_is_numbered_row_by_row_and_its_pins_ride_on_a_body() {
    let mut run = run(&[
        "world.dimensions = 3",
        "body = [{ name = 'handle', path = '[0, 0, t]' }]",
        "cloth = [{ corner = [1, 1, 0], across = [2, 0, 0], down = [0, -1, 0], grid = [3, 2], pin = [0, 2], pin_to = 'handle' }]",
    ]);
    run.is("cloth1[4].pos", [2, 0, 0])
        .is("[6*cloth1[4].m, cloth1.n]", [1, 6])
        .at(0.5)
        .is("cloth1[2].pos", [3.0, 1.0, 0.5]);
}

#[test]
fn particles_land_dead_and_slide_with_their_friction() {
    let thrown = "rule = [{ at = 0, on = 'rope1', set = { vx = 4 } }]";
    let rope = "rope = [{ from = [0, 0.3], to = [1, 0.3], links = 2, radius = 0.1, friction = 0.5 }]";
    // It lands at t = 0.2, and by any later time the floor has borne all of its weight.
    run(&[FALL, FLOOR, rope, thrown]).at(0.6).within(1e-5).is("rope1[1].vel", [1, 0]).is("rope1[1].y", [0.1]);
}

#[test]
fn particles_meet_neither_their_neighbours_nor_a_carrier_that_they_start_inside() {
    let hand = "body = [{ name = 'hand', radius = 2, fixed = true }]";
    let rope = "rope = [{ from = 'hand', to = [0, -3], links = 3, radius = 0.6 }]";
    let cloth = "cloth = [{ across = [1, 0], down = [0, 1], grid = [2, 2], radius = 0.6, pin = [0], pin_to = 'hand' }]";
    run(&[hand, rope]).at(1.0).is("[rope1[1].y, rope1[2].y, rope1[3].y]", [-1, -2, -3]);
    run(&[hand, cloth]).at(1.0).is("cloth1[3].pos", [1, 1]);
}

#[test]
fn a_rod_passes_to_the_survivor_of_a_merge() {
    let bodies = "body = [{ name = 'bob', radius = 1 }, { name = 'big', radius = 1, mass = 3 }]";
    let rod = "link = [{ name = 'rod', type = 'rod', between = [[0, 5], 'bob'] }]";
    run(&[FALL, "world.collisions = 'merge'", bodies, rod]).at(1.0).within(1e-6).is("[big.y, rod.tension]", [0, 40]);
}
