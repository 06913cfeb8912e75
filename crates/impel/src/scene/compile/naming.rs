//! Keys whose values are the names of bodies and surfaces.

use impel_formula::{Node, Value, is_identifier};

use super::field::Field;
use super::formula_builder::FormulaBuilder;
use crate::model::{Input, Members, Selection, Target, Thing, shown};
use crate::state::Column;

/// Bodies by name, with an index that is still to be worked out.
#[derive(Clone, Copy)]
pub struct Reference {
    pub members: Members,
    pub index: Option<Node>,
}

/// A body's group, and its index in it.
pub type Member = (u32, u32);

impl FormulaBuilder<'_> {
    /// Whether a value that may be a body's name or a point is meant as a name.
    pub fn is_name(&self, field: Field) -> bool {
        let Some(text) = field.node.text() else { return false };
        let stem = split(text).0;
        let is_value = self.cx.model.param_index(stem).is_some() || stem == "mouse";
        self.cx.model.find(stem).is_some() || (is_identifier(stem) && !is_value)
    }

    /// `ball`, or `bead[i + 1]` with any formula for an index.
    pub fn reference(&mut self, field: Field) -> Option<Reference> {
        let (model, text) = (self.cx.model, field.node.text()?);
        if let Some(members) = model.find(text) {
            return Some(Reference { members, index: None });
        }
        let (stem, index) = split(text);
        let Some(members) = model.find(stem) else {
            let span = self.cx.report.texts.within(field.node, 0..stem.len());
            match model.names.things.get(stem) {
                Some(_) => {
                    self.cx.report.error(&span, format!("`{stem}` is not a body, and `{}` needs one", field.name))
                }
                None => self.cx.report.unknown(&span, "body", stem, model.body_names()),
            }
            return None;
        };
        match self.lower(field, stem.len() + 1, index?)? {
            Value::Scalar(node) => Some(Reference { members, index: Some(node) }),
            other => self.cx.report.fail(field.span(), format!("an index is a number, but this is {}", other.kind())),
        }
    }

    /// The member of a reference that has this index.
    pub fn indexed(&self, members: Members, index: f64) -> Result<Members, String> {
        let whole = Some(index as u32).filter(|&whole| f64::from(whole) == index);
        let name = &self.cx.model.groups[members.group as usize].name;
        let whole = whole
            .ok_or_else(|| format!("there is no `{name}[{}]`: an index is a whole number from 0", shown(index)))?;
        self.cx.member(members, Some(whole))
    }

    pub fn members(&mut self, field: Field) -> Option<Members> {
        let Reference { members, index } = self.reference(field)?;
        let Some(index) = index else { return Some(members) };
        let index = self.evaluate(field, &[index])?[0];
        self.cx.report.placed(field.span(), self.indexed(members, index))
    }

    /// The group and index of one body.
    pub fn body(&mut self, field: Field) -> Option<Member> {
        let members = self.members(field)?;
        self.cx.report.placed(field.span(), self.cx.model.one(members))
    }

    /// The bodies of a key such as `on`. None only if it is absent.
    pub fn selection(&mut self, table: Field, key: &str) -> Option<Selection> {
        let field = table.has(key).then(|| table.key(key))?;
        if field.node.one_or_more().is_empty() {
            self.cx
                .report
                .error(field.span(), format!("`{key}` names no body: name some, or leave it out to mean all"));
        }
        Some(Selection::Listed(field.one_or_more().filter_map(|name| self.members(name)).collect()))
    }

    pub fn target(&mut self, field: Field) -> Option<Target> {
        let text = field.node.text()?;
        if let Some(&Thing::Surface(surface)) = self.cx.model.names.things.get(text) {
            return Some(Target::Surface(surface));
        }
        if self.cx.model.find(text).or_else(|| self.cx.model.find(split(text).0)).is_none() {
            self.cx.report.unknown(field.span(), "body or surface", text, self.cx.target_names());
            return None;
        }
        self.members(field).map(Target::Bodies)
    }

    /// A point, or a body's position along with that body.
    pub fn place(&mut self, field: Field) -> Option<(Vec<Node>, Option<Member>)> {
        if !self.is_name(field) {
            return Some((self.vector(field)?, None));
        }
        let (group, index) = self.body(field)?;
        let axes = &Column::POSITION[..self.cx.dimensions()];
        Some((
            axes.iter().map(|&column| self.graph.input(Input::Named { group, index, column })).collect(),
            Some((group, index)),
        ))
    }
}

/// A name, and what is in the square brackets after it.
pub fn split(text: &str) -> (&str, Option<&str>) {
    let parts = text.strip_suffix(']').and_then(|rest| rest.split_once('[')).filter(|(stem, _)| !stem.is_empty());
    parts.map_or((text, None), |(stem, index)| (stem, Some(index)))
}
