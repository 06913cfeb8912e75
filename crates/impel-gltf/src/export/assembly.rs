//! Puts figures, scenery and skins together as a glTF document.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DQuat;
use serde_json::{Value, json};

use super::Color;
use super::fabric::Skin;
use super::figure::{Figure, Form};
use super::mesh::Mesh;
use super::shapes::Shapes;
use crate::file::{Document, UNSIGNED_INT, UNSIGNED_SHORT};
use crate::rig::{Animation, Interpolation, Property};

/// A buffer view's `target`.
const VERTICES: usize = 34962;
const INDICES: usize = 34963;

pub struct Assembly<'a> {
    document: Document,
    times: &'a [f32],
    shapes: &'a Shapes,
    animation: Animation,
    /// The accessor of each run of the times.
    spans: BTreeMap<(usize, usize), usize>,
    /// Each form's primitives, without a material, and with their colours if they have their own.
    forms: BTreeMap<Form, Vec<(Value, Option<Color>)>>,
    meshes: BTreeMap<(Form, Color), usize>,
    materials: BTreeMap<(Color, bool), usize>,
}

/// From sRGB, as IEC 61966-2-1 defines it.
fn linear(part: u8) -> f64 {
    let part = f64::from(part) / 255.0;
    if part <= 0.04045 { part / 12.92 } else { libm::pow((part + 0.055) / 1.055, 2.4).min(1.0) }
}

impl<'a> Assembly<'a> {
    pub fn new(times: &'a [f32], shapes: &'a Shapes) -> Self {
        let (document, animation, spans, forms, meshes, materials) = Default::default();
        Self { document, times, shapes, animation, spans, forms, meshes, materials }
    }

    fn primitive(document: &mut Document, mesh: &Mesh) -> Value {
        let [places, normals] =
            [&mesh.places, &mesh.normals].map(|all| document.push_floats(all.as_flattened(), 3, Some(VERTICES)));
        let indices = document.push_wholes(&mesh.indices, UNSIGNED_INT, 1, INDICES);
        json!({ "attributes": { "POSITION": places, "NORMAL": normals }, "indices": indices })
    }

    fn mesh(&mut self, name: &str, primitive: Value, color: Color, both_sides: bool) -> usize {
        let primitive = self.painted(primitive, color, both_sides);
        self.document.push("meshes", &json!({ "name": name, "primitives": [primitive] }))
    }

    fn painted(&mut self, mut primitive: Value, color: Color, both_sides: bool) -> Value {
        let material = self.materials.entry((color, both_sides)).or_insert_with(|| {
            let (name, [red, green, blue]) =
                (format!("#{:02x}{:02x}{:02x}", color[0], color[1], color[2]), color.map(linear));
            let surface =
                json!({ "baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.6 });
            self.document
                .push("materials", &json!({ "name": name, "pbrMetallicRoughness": surface, "doubleSided": both_sides }))
        });
        primitive["material"] = (*material).into();
        primitive
    }

    fn shared_mesh(&mut self, form: Form, color: Color) -> usize {
        if let Some(&mesh) = self.meshes.get(&(form, color)) {
            return mesh;
        }
        let parts = self.forms.entry(form).or_insert_with(|| match form {
            Form::Shape(number) => {
                let parts = self.shapes.parts[number].iter();
                parts.map(|(mesh, color)| (Self::primitive(&mut self.document, mesh), *color)).collect()
            }
            _ => vec![(Self::primitive(&mut self.document, &Mesh::of(form)), None)],
        });
        // A mesh from a file may be open, or wound either way.
        let is_own = matches!(form, Form::Shape(_));
        let primitives: Vec<_> =
            parts.clone().into_iter().map(|(part, own)| self.painted(part, own.unwrap_or(color), is_own)).collect();
        let name = if is_own { "shape".into() } else { format!("{form:?}").to_lowercase() };
        let mesh = self.document.push("meshes", &json!({ "name": name, "primitives": primitives }));
        self.meshes.insert((form, color), mesh);
        mesh
    }

    /// Adds a channel with a key at each of these samples.
    fn animate(&mut self, node: usize, property: Property, samples: Range<usize>, values: &[f32]) {
        let input = self.spans.entry((samples.start, samples.end));
        let input = *input.or_insert_with(|| self.document.push_floats(&self.times[samples], 1, None));
        self.animation.add(&mut self.document, (node, property), input, values, Interpolation::Linear);
    }

    pub fn add_figure(&mut self, mut figure: Figure, gauge: f64) {
        if let Some((form, _)) = figure.look {
            let unsized_axes = figure.scale.0.as_flattened_mut().iter_mut().filter(|scale| **scale == 0.0);
            unsized_axes.for_each(|scale| *scale = (form.girth() * gauge) as f32);
        }
        let (life, scale) = (figure.life.clone(), if figure.life.start == 0 { figure.scale.get(0) } else { [0.0; 3] });
        let mut node = json!({ "name": figure.name, "translation": figure.translation.get(0), "rotation": figure.rotation.get(0), "scale": scale });
        if let Some((form, color)) = figure.look {
            node["mesh"] = self.shared_mesh(form, color).into();
        }
        let node = self.document.push("nodes", &node);
        if figure.translation.changes() {
            self.animate(node, Property::Translation, life.clone(), figure.translation.0.as_flattened());
        }
        if figure.rotation.changes() {
            self.animate(node, Property::Rotation, life.clone(), figure.rotation.0.as_flattened());
        }
        if life.len() < self.times.len() {
            self.appear_and_vanish(node, &figure);
        } else if figure.scale.changes() {
            self.animate(node, Property::Scale, life, figure.scale.0.as_flattened());
        }
    }

    /// Outside its life, a figure's scale is zero.
    fn appear_and_vanish(&mut self, node: usize, figure: &Figure) {
        let unborn = (figure.life.start > 0).then_some((self.times[0], [0.0; 3]));
        let alive = self.times[figure.life.clone()].iter().copied().zip(figure.scale.0.iter().copied());
        let gone = self.times.get(figure.life.end).map(|&time| (time, [0.0; 3]));
        let (times, scales): (Vec<_>, Vec<_>) = unborn.into_iter().chain(alive).chain(gone).unzip();
        let input = self.document.push_floats(&times, 1, None);
        self.animation.add(
            &mut self.document,
            (node, Property::Scale),
            input,
            scales.as_flattened(),
            Interpolation::Step,
        );
    }

    pub fn add_scenery(&mut self, name: &str, mesh: &Mesh, color: Color, both_sides: bool) {
        if !mesh.indices.is_empty() {
            let primitive = Self::primitive(&mut self.document, mesh);
            let mesh = self.mesh(name, primitive, color, both_sides);
            self.document.push("nodes", &json!({ "name": name, "mesh": mesh }));
        }
    }

    fn add_skin(&mut self, skin: &Skin) -> usize {
        let mut primitive = Self::primitive(&mut self.document, &skin.mesh);
        let count = skin.mesh.places.len();
        let joints: Vec<_> = (0..count).flat_map(|vertex| [(vertex / skin.each) as u32, 0, 0, 0]).collect();
        primitive["attributes"]["JOINTS_0"] = self.document.push_wholes(&joints, UNSIGNED_SHORT, 4, VERTICES).into();
        primitive["attributes"]["WEIGHTS_0"] =
            self.document.push_floats(&[1.0, 0.0, 0.0, 0.0].repeat(count), 4, Some(VERTICES)).into();
        let mesh = self.mesh(&skin.name, primitive, skin.color, true);
        let (joints, binds): (Vec<_>, Vec<_>) = skin.joints.iter().copied().unzip();
        let binds = self.document.push_floats(binds.as_flattened(), 16, None);
        let index =
            self.document.push("skins", &json!({ "name": skin.name, "joints": joints, "inverseBindMatrices": binds }));
        self.document.push("nodes", &json!({ "name": skin.name, "mesh": mesh, "skin": index }))
    }

    /// Hangs every node so far from one root, which is turned `upright`. The skinned meshes stand beside that.
    pub fn finish(mut self, title: &str, upright: DQuat, skins: &[Skin]) -> Document {
        let (title, count) = (if title.is_empty() { "Impel" } else { title }, self.document.count("nodes"));
        let mut root = json!({ "name": "Impel scene", "rotation": upright.to_array() });
        if count > 0 {
            root["children"] = (0..count).collect();
        }
        let mut roots = vec![self.document.push("nodes", &root)];
        // The clip lasts as long as the run, even if nothing moves.
        if !self.spans.contains_key(&(0, self.times.len())) && !self.times.is_empty() {
            self.animate(count, Property::Translation, 0..self.times.len(), &vec![0.0; 3 * self.times.len()]);
        }
        roots.extend(skins.iter().filter(|skin| !skin.mesh.indices.is_empty()).map(|skin| self.add_skin(skin)));
        self.document.push("scenes", &json!({ "name": title, "nodes": roots }));
        self.document.set_member("scene", &json!(0));
        self.document.set_member(
            "asset",
            &json!({ "version": "2.0", "generator": concat!("Impel ", env!("CARGO_PKG_VERSION")) }),
        );
        self.animation.finish(&mut self.document, title);
        self.document
    }
}
