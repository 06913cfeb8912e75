//! The types of formulas, and their values as scalar nodes.

use std::fmt;

use crate::Node;

/// What a formula gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A number.
    Scalar,
    /// `[x, y]`
    Vector2,
    /// `[x, y, z]`, or a colour.
    Vector3,
    /// True or false.
    Condition,
}

/// With its article, for use in a sentence.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Scalar => "a number",
            Self::Vector2 => "a vector of 2",
            Self::Vector3 => "a vector of 3",
            Self::Condition => "a condition",
        })
    }
}

/// A formula's result, as a node for each component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// A number.
    Scalar(Node),
    /// `[x, y]`
    Vector2([Node; 2]),
    /// `[x, y, z]`, or red, green and blue from 0 to 1.
    Vector3([Node; 3]),
    /// 1 where it holds, else 0.
    Condition(Node),
}

impl Value {
    /// A scalar from one node, or a vector from two or three.
    ///
    /// # Panics
    /// If there are none, or more than three.
    pub fn from_nodes(nodes: &[Node]) -> Self {
        match *nodes {
            [x] => Self::Scalar(x),
            [x, y] => Self::Vector2([x, y]),
            [x, y, z] => Self::Vector3([x, y, z]),
            _ => panic!("a value has one to three components"),
        }
    }

    /// Its components.
    pub fn nodes(&self) -> &[Node] {
        match self {
            Self::Scalar(node) | Self::Condition(node) => std::slice::from_ref(node),
            Self::Vector2(nodes) => nodes,
            Self::Vector3(nodes) => nodes,
        }
    }

    /// Its type.
    pub fn kind(&self) -> Type {
        match self {
            Self::Scalar(_) => Type::Scalar,
            Self::Vector2(_) => Type::Vector2,
            Self::Vector3(_) => Type::Vector3,
            Self::Condition(_) => Type::Condition,
        }
    }

    /// Whether it has two or three components.
    pub fn is_vector(&self) -> bool {
        self.nodes().len() > 1
    }
}
