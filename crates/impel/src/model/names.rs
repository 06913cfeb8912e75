//! What the names in a scene stand for.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Column, Members, Model};

/// How a group's members are named.
#[derive(Clone, Debug, Default)]
pub enum Naming {
    /// One body, which has the group's name.
    #[default]
    Single,
    /// `name[0]`, `name[1]`, …
    Indexed,
    /// By a file's `name` column.
    Listed(Arc<MemberNames>),
}

/// The names of a group's members.
#[derive(Debug)]
pub struct MemberNames {
    names: Vec<String>,
    /// The members in the order of their names.
    sorted: Vec<u32>,
}

impl MemberNames {
    /// Fails with two members that have one name.
    pub(crate) fn new(names: Vec<String>) -> Result<Self, [usize; 2]> {
        let mut sorted: Vec<u32> = (0..names.len() as u32).collect();
        sorted.sort_by_key(|&index| &names[index as usize]);
        let mut pairs = sorted.windows(2).map(|pair| [pair[0] as usize, pair[1] as usize]);
        match pairs.find(|&[a, b]| names[a] == names[b] && !names[a].is_empty()) {
            Some(twins) => Err(twins),
            None => Ok(Self { names, sorted }),
        }
    }

    pub(crate) fn index(&self, name: &str) -> Option<u32> {
        let place = self.sorted.binary_search_by_key(&name, |&index| &self.names[index as usize]).ok();
        place.filter(|_| !name.is_empty()).map(|place| self.sorted[place])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str).filter(|name| !name.is_empty())
    }
}

/// Something with a name. Each holds an index into the model's list of such things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Thing {
    Group(u32),
    Surface(u32),
    LinkSet(u32),
}

/// The model's tables of names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub things: BTreeMap<String, Thing>,
    pub params: BTreeMap<String, usize>,
    /// Those of ropes and cloth too, whose names are their groups' among the things.
    pub link_sets: BTreeMap<String, u32>,
    /// The groups whose members have names of their own.
    pub listed: Vec<(u32, Arc<MemberNames>)>,
    /// In the order of their columns. One that is empty holds a body's random draw, for its live keys.
    pub vars: Vec<String>,
}

impl Model {
    /// The bodies that `ball`, `rope[3]` or a name from a file means. A member need not be alive.
    pub fn find(&self, name: &str) -> Option<Members> {
        let group = |name: &str| match self.names.things.get(name) {
            Some(&Thing::Group(group)) => Some(group),
            _ => None,
        };
        let whole = group(name).map(|group| Members { group, index: None });
        let listed = || self.names.listed.iter().find_map(|(group, names)| Some((*group, names.index(name)?)));
        let indexed = || {
            let (name, index) = name.strip_suffix(']')?.rsplit_once('[')?;
            let (group, index) = (group(name)?, index.trim().parse().ok()?);
            self.groups[group as usize].may_have(index).then_some((group, index))
        };
        whole.or_else(|| listed().or_else(indexed).map(|(group, index)| Members { group, index: Some(index) }))
    }

    /// The group and index of the one body that is meant.
    pub(crate) fn one(&self, members: Members) -> Result<(u32, u32), String> {
        let group = &self.groups[members.group as usize];
        let index = members.index.or((group.indices.len() == 1).then_some(group.indices.start));
        let (name, first) = (&group.name, group.indices.start);
        index
            .map(|index| (members.group, index))
            .ok_or_else(|| format!("`{name}` is a group: say which member, as in `{name}[{first}]`"))
    }

    /// The name of a group's member, by its `i`.
    pub fn body_name(&self, group: u32, index: u32) -> String {
        let group = &self.groups[group as usize];
        let own = match &group.naming {
            Naming::Single if index == 0 => Some(&group.name),
            Naming::Listed(listed) => listed.names.get(index as usize).filter(|name| !name.is_empty()),
            _ => None,
        };
        own.cloned().unwrap_or_else(|| format!("{}[{index}]", group.name))
    }

    /// The names of the groups and of the first members that have their own, for suggestions.
    pub fn body_names(&self) -> impl Iterator<Item = &str> {
        const MOST_MEMBERS: usize = 10_000;
        let members = self.names.listed.iter().flat_map(|(_, names)| names.iter()).take(MOST_MEMBERS);
        self.groups.iter().map(|group| group.name.as_str()).chain(members)
    }

    /// A param's place in [`Model::params`].
    pub fn param_index(&self, name: &str) -> Option<usize> {
        self.names.params.get(name).copied()
    }

    /// The column of a var.
    pub fn var(&self, name: &str) -> Option<Column> {
        self.names.vars.iter().position(|var| var == name && !var.is_empty()).map(Column::var)
    }

    /// Every name that some body has under `vars`.
    pub fn var_names(&self) -> impl Iterator<Item = &str> {
        self.names.vars.iter().map(String::as_str).filter(|name| !name.is_empty())
    }
}
