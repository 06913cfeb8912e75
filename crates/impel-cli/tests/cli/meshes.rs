//! Bodies whose shape comes from an OBJ, STL or glTF file.

use crate::support::{Folder, assert_near, numbers};

/// The corner of a cube, with a dent in its slanting face that its hull does not have.
const OBJ: &str = "mtllib none.mtl\nv 0 0 0\nv 4 0 0\nv 0 8 0\nv 0 0 12\nv 1 1 1\n\
                   f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 5\nf 3 4 5\nf 4 2 5\n";
const CORNERS: [[f32; 3]; 4] = [[0.0; 3], [4.0, 0.0, 0.0], [0.0, 8.0, 0.0], [0.0, 0.0, 12.0]];
const FACES: [[usize; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];

fn scene(keys: &str) -> String {
    format!("world.dimensions = 3\n[[body]]\n{keys}\n")
}

fn binary_stl(heading: &str) -> Vec<u8> {
    let mut bytes = format!("{heading:80}").into_bytes();
    bytes.extend(4_u32.to_le_bytes());
    for face in FACES {
        let numbers = [0.0; 3].into_iter().chain(face.into_iter().flat_map(|corner| CORNERS[corner]));
        bytes.extend(numbers.flat_map(f32::to_le_bytes).chain([0; 2]));
    }
    bytes
}

fn text_stl() -> String {
    let vertex = |corner: usize| format!("vertex {}\n", CORNERS[corner].map(|part| part.to_string()).join(" "));
    let facet =
        |face: [usize; 3]| format!("facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n", face.map(vertex).concat());
    format!("solid corner\n{}endsolid corner\n", FACES.map(facet).concat())
}

#[test]
fn every_format_gives_the_mass_and_centre_of_its_hull() {
    let folder = Folder::with(&[("corner.obj", OBJ), ("text.stl", &text_stl())]);
    folder.write("binary.STL", binary_stl("corner"));
    // Some programs begin a binary file as if it were text.
    folder.write("solid.stl", binary_stl("solid corner"));
    folder.write("points.toml", scene(&format!("points = {CORNERS:?}")));
    folder.ok("run points.toml --for 0.1 -o corner.glb");
    for file in ["corner.obj", "text.stl", "binary.STL", "solid.stl", "corner.glb"] {
        folder.write("mesh.toml", scene(&format!("mesh = '{file}'\nscale = 0.5\ndensity = 3\nposition = [10, 0, 0]")));
        let table = folder.ok("run mesh.toml --at 0 --columns m,x,y,z -o -");
        for (column, value) in [("m", 24.0), ("x", 10.5), ("y", 1.0), ("z", 1.5)] {
            assert_near(numbers(&table, column)[0], value, 1e-5);
        }
    }
}

#[test]
fn a_mesh_is_exported_as_itself_and_not_as_its_hull() {
    let folder = Folder::with(&[("corner.obj", OBJ), ("mesh.toml", &scene("mesh = 'corner.obj'"))]);
    folder.ok("run mesh.toml --for 0.1 -o mesh.glb -o mesh.png");
    let (model, _) = impel_gltf::Model::open(&folder.path("mesh.glb")).unwrap();
    assert_eq!(model.shapes().unwrap()[0].triangles.len(), 6);
}

#[test]
fn a_mesh_that_makes_no_body_is_refused_at_its_key() {
    let huge = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{}", "f 1 2 3\n".repeat(200_001));
    let cases: [(&str, &[u8], &str); 9] = [
        ("flat.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 4 3\n", "flat"),
        ("cloud.obj", b"v 0 0 0\nv 1 0 0\n", "no faces"),
        ("stray.obj", b"v 0 0 0\nf 1 2 9\n", "not a sound OBJ"),
        ("nan.obj", b"v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n", "not a finite number"),
        ("huge.obj", huge.as_bytes(), "limit of 200000 triangles"),
        ("short.stl", &binary_stl("cut")[..150], "not a whole STL"),
        ("empty.stl", b"", "not a whole STL"),
        ("noise.glb", b"glTF\x02\0\0\0", "cannot read `noise.glb`"),
        ("model.fbx", b"", ".obj, .stl, .glb or .gltf"),
    ];
    for (file, bytes, words) in cases {
        let folder = Folder::with(&[("mesh.toml", &scene(&format!("mesh = '{file}'")))]);
        folder.write(file, bytes);
        folder.refuses("check mesh.toml", &["mesh.toml:3:8", words]);
    }
    let folder = Folder::with(&[("corner.obj", OBJ), ("flat.toml", "[[body]]\nmesh = 'corner.obj'")]);
    folder.refuses("check flat.toml", &["flat.toml:2:8", "3 dimensions"]);
}
