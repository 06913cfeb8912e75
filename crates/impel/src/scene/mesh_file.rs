//! The triangles of OBJ, STL and glTF files.

use std::io::Cursor;

use glam::{DVec3, Vec3};

use super::Loader;
use crate::limits;

/// A file's triangles, of which there is at least one, or why it has none. Its extension says what it is.
pub fn triangles(path: &str, bytes: Vec<u8>, loader: &dyn Loader) -> Result<Vec<[DVec3; 3]>, String> {
    let triangles = match path.rsplit_once('.').unwrap_or_default().1.to_lowercase().as_str() {
        "obj" => obj(&bytes)?,
        "stl" => stl(&bytes).map_err(|error| format!("it is not a whole STL file: {error}"))?,
        "glb" | "gltf" | "vrm" => loader.gltf_triangles(path, bytes)?,
        _ => return Err("a mesh is a file that ends in .obj, .stl, .glb or .gltf".into()),
    };
    if triangles.is_empty() {
        Err("it has no faces: export the object as a mesh of triangles".into())
    } else if triangles.len() > limits::MESH_TRIANGLES {
        Err(format!("it is past the limit of {} triangles: export a coarser mesh", limits::MESH_TRIANGLES))
    } else if !triangles.as_flattened().as_flattened().iter().all(|number| number.is_finite()) {
        Err("one of its vertices is not a finite number: export it again".into())
    } else {
        Ok(triangles.into_iter().map(|corners| corners.map(|corner| Vec3::from(corner).as_dvec3())).collect())
    }
}

type Triangles = Vec<[[f32; 3]; 3]>;

fn obj(bytes: &[u8]) -> Result<Triangles, String> {
    // Names and comments may be in any encoding, and materials play no part.
    let text = String::from_utf8_lossy(bytes);
    let options =
        tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, ..Default::default() };
    let read =
        tobj::load_obj_buf(&mut text.trim_start_matches('\u{feff}').as_bytes(), &options, |_| Ok(Default::default()));
    let (models, _) = read.map_err(|error| format!("it is not a sound OBJ file: {error}"))?;
    let mut triangles = Vec::new();
    for tobj::Model { mesh, .. } in models {
        let (vertices, faces) = (mesh.positions.as_chunks::<3>().0, mesh.indices.as_chunks::<3>().0);
        triangles.extend(faces.iter().map(|face| face.map(|vertex| vertices[vertex as usize])));
    }
    Ok(triangles)
}

/// Reads no more than it takes to tell that there are too many.
fn stl(bytes: &[u8]) -> std::io::Result<Triangles> {
    let mut source = Cursor::new(bytes);
    let triangles = stl_io::create_stl_reader(&mut source)?.take(limits::MESH_TRIANGLES + 1);
    triangles.map(|triangle| Ok(triangle?.vertices.map(|vertex| vertex.0))).collect()
}
