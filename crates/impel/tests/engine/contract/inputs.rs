//! `[[input]]`.

use super::*;

#[test]
fn each_value_holds_until_the_next() {
    let inputs =
        "input = [{ t = 1, mouse = [1, 2], mouse_down = true, params = { k = 5 } }, { t = 2, mouse = [3, 4] }]";
    let mut run = run(&["params.k = 0", inputs]);
    run.at(0.9).holds("k == 0 and not mouse_down").at(1.9).is("mouse", [1, 2]);
    run.at(9.0).is("mouse", [3, 4]).holds("k == 5 and mouse_down");
}

#[test]
fn a_grabbed_body_still_collides_and_obeys_its_links() {
    let ball = "body = [{ name = 'p', position = [0, 2], radius = 1, restitution = 0 }]";
    run(&[ball, FLOOR, "input = [{ t = 0, mouse = [3, -1], grab = 'p' }]"]).at(1.0).within(1e-5).is("p.pos", [3, 1]);
    let rod = "link = [{ type = 'rod', between = [[0, 0], 'p'] }]";
    run(&[ball, rod, "input = [{ t = 0, mouse = [3, 0], grab = 'p' }]"]).at(1.0).within(1e-5).is("p.pos", [2, 0]);
}

#[test]
fn an_input_acts_on_bodies_as_a_rule_would_and_counts_under_drives() {
    let mut run = run(&[
        "body = [{ name = 'b', count = 2, vars = { q = 0 } }, { name = 'shot', position = [0, 9], mass = 3 }]",
        "input = [
            { t = 1, on = 'b', set = { m = 2, q = 7, y = '50 cm' }, impulse = [2, 0] },
            { t = 2, spawn = 'shot', set = { vy = 2 } },
            { t = 3, on = 'b[0]', remove = true },
        ]",
    ]);
    run.at(4.0).is("b[1].pos", [3.0, 0.5]).is("b[1].q", [7]).is("[shot[0].y, shot[1].y]", [9, 13]);
    assert_eq!(run.names(), ["b[1]", "shot", "shot[1]"]);
    assert_eq!(run.work("drives"), 7.0);
}

#[test]
fn an_action_needs_its_bodies_and_plain_numbers() {
    let body = "body = [{ name = 'p' }]\nrope = [{ from = [0, 0], to = [1, 0] }]";
    refused(&[body, "input = [{ t = 1, mouse_down = true, impulse = [1, 0] }]"], "without `on` or `spawn`");
    refused(&[body, "input = [{ t = 1, on = 'p' }]"], "without `set`, `impulse` or `remove`");
    refused(&[body, "input = [{ t = 1, on = 'p', set = { x = 'y' } }]"], "numbers and params");
    refused(&[body, "input = [{ t = 1, on = 'p', set = { m = -1 } }]"], "0 or more");
    refused(&[body, "input = [{ t = 1, spawn = 'rope1' }]"], "`[[body]]`");
}
