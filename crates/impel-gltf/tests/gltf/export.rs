//! Runs as GLB files, read back and played.

use glam::DVec3;
use impel::internal::{Column, Inspect};
use impel::{Frame, Scene, Simulation};
use impel_gltf::{Export, Model};

use crate::support::{frames, json_of, keep, largest, read};

/// A second of a scene at 20 frames a second, and its last frame.
fn export(name: &str, text: &str) -> (Vec<u8>, Frame) {
    let mut simulation = Simulation::new(&Scene::parse(text).unwrap_or_else(|error| panic!("{error}"))).unwrap();
    let (mut export, mut bytes) = (Export::default(), Vec::new());
    for time in frames(1.0, 20.0) {
        simulation.advance_to(time).unwrap();
        let frame = simulation.frame();
        export.record(&frame, || vec![[255, 128, 0]; frame.state().bodies.len()]).unwrap();
    }
    export.write(&simulation.frame(), &mut bytes).unwrap();
    keep(&format!("export-{name}.glb"), &bytes);
    (bytes, simulation.frame())
}

fn placed(model: &Model, name: &str, time: f64) -> glam::DAffine3 {
    model.motion(0).unwrap().pose(model, time)[model.find_bone(name).unwrap()]
}

#[test]
fn bodies_move_appear_and_vanish_among_the_surfaces() {
    let (bytes, _) = export("bodies", include_str!("scenes/bodies.toml"));
    let (json, model) = (json_of(&bytes), read(bytes));
    assert!(placed(&model, "ball", 0.5).translation.distance(DVec3::new(0.5, 9.0 - 1.25, 0.0)) < 1e-5);
    let size = |name, time| placed(&model, name, time).matrix3.x_axis.length();
    assert_eq!(
        [size("ball", 0.7), size("ball", 0.9), size("drop[0]", 0.2), size("drop[0]", 0.5)],
        [0.25, 0.0, 0.0, 0.5]
    );
    assert!(
        placed(&model, "crate", 1.0).matrix3.x_axis.angle_between(DVec3::new(1.0_f64.cos(), 1.0_f64.sin(), 0.0)) < 1e-5
    );
    assert!(
        ["floor", "room", "hills", "coil"].iter().all(|name| model.nodes()[model.find_bone(name).unwrap()].is_prop)
    );
    let green = json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][1].as_f64().unwrap();
    assert!((green - 0.2158605).abs() < 1e-6 && model.clips().len() == 1 && model.clips()[0].end == 1.0);
}

#[test]
fn ropes_and_cloth_are_skinned_to_their_particles() {
    let (bytes, last) = export("fabric", include_str!("scenes/fabric.toml"));
    let (model, bodies) = (read(bytes), &last.state().bodies);
    let (pose, shapes) = (model.motion(0).unwrap().pose(&model, 1.0), model.shapes().unwrap());
    let particles = |group: usize| bodies.roster.ranges[group].clone().map(|row| bodies.vector(Column::POSITION, row));
    let [rope, cloth] = [0, 1].map(|shape| shapes[shape].vertices(&pose));
    let rings = rope.chunks(rope.len() / particles(0).len()).zip(particles(0));
    let off = rings
        .flat_map(|(ring, centre)| ring.iter().map(move |vertex| (vertex.as_dvec3().distance(centre) - 0.02).abs()));
    assert!(largest(off) < 1e-5);
    assert!(
        largest(cloth.iter().zip(particles(1)).map(|(vertex, particle)| vertex.as_dvec3().distance(particle))) < 1e-5
    );
    assert_eq!((shapes.len(), shapes[1].triangles.len()), (2, 2 * 3 * 2));
}

#[test]
fn a_broken_rope_is_not_stretched_across_the_gap() {
    let (bytes, last) = export("broken", include_str!("scenes/broken.toml"));
    assert!(last.state().links.len() < 4);
    let model = read(bytes);
    let rope = model.shapes().unwrap().pop().unwrap();
    let vertices = rope.vertices(&model.motion(0).unwrap().pose(&model, 1.0));
    let sides = rope.triangles.iter().map(|&[a, _, c]| f64::from(vertices[a as usize].distance(vertices[c as usize])));
    assert!(largest(sides) < 0.3);
}

/// By the divergence theorem, a closed mesh that faces outward has the volume of its shape.
#[test]
fn every_shape_is_a_closed_mesh_of_its_volume() {
    let pi = std::f64::consts::PI;
    let cases = [
        (3, "points = [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]]", 1.0),
        (3, "shape = 'cylinder', radius = 1, length = 2", 2.0 * pi),
        (3, "shape = 'capsule', radius = 1, length = 2", 10.0 / 3.0 * pi),
        (
            3,
            "parts = [{ size = [1, 2, 3], color = 'red' }, { radius = 1, position = [4, 0, 0] }]",
            6.0 + 4.0 / 3.0 * pi,
        ),
        // A slab reaches to either side by the inner radius of its smallest piece.
        (2, "sides = 4, radius = 'sqrt(2)'", 8.0),
        (2, "points = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]", 3.0 * 8.0 / 9.0),
    ];
    for (number, (dimensions, shape, volume)) in cases.into_iter().enumerate() {
        let scene = format!("world.dimensions = {dimensions}\nbody = [{{ {shape} }}]");
        let model = read(export(&format!("shape{number}"), &scene).0);
        let (pose, mut found) = (model.motion(0).unwrap().pose(&model, 0.5), 0.0);
        for mesh in model.shapes().unwrap() {
            let vertices = mesh.vertices(&pose);
            let corners = mesh.triangles.iter().map(|triangle| triangle.map(|k| vertices[k as usize].as_dvec3()));
            found += corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f64>();
        }
        assert!((0.98..1.0001).contains(&(found / volume)), "{shape}: {found}, not {volume}");
    }
}
