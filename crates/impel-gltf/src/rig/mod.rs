//! A model as a rig: its nodes, clips and skins.

mod check;
mod clips;
mod constraints;
mod extensions;
mod likely;
mod motion;
mod names;
mod nodes;
mod rewrite;
mod shapes;
mod track;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use clips::Clip;
pub(crate) use clips::Property;
use constraints::Constraints;
use glam::DVec3;
use impel::Loader;
pub use likely::Suggestion;
pub use motion::Motion;
pub use nodes::{Node, Transform};
pub(crate) use nodes::{shortest_turn, unit};
pub(crate) use rewrite::Animation;
pub use shapes::Shape;
pub(crate) use track::{Interpolation, Track, mix};

use crate::Baked;
use crate::error::{Error, Result, printable};
use crate::file::{Document, Folder};

/// A glTF or VRM file, read and checked.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) document: Document,
    nodes: Vec<Node>,
    /// Every node, each just before all that hang from it.
    order: Vec<usize>,
    clips: Vec<Clip>,
    constraints: Constraints,
    warnings: Vec<String>,
    /// By node: the middle of the vertices that it moves, in its own space.
    flesh: OnceLock<Result<Vec<Option<DVec3>>>>,
}

impl Model {
    /// Reads a .glb, .gltf or .vrm file. The loader is asked only for relative paths that stay inside its folder.
    pub fn read(bytes: Vec<u8>, loader: &dyn Loader) -> Result<Self> {
        let mut document = Document::read(bytes, loader)?;
        check::references(&document)?;
        let warnings = [document.embed_images(loader)?, extensions::unheeded(&document)?].concat();
        let warnings = warnings.iter().map(|warning| printable(warning)).collect();
        let (nodes, order) = nodes::read(&document)?;
        let clips = clips::read(&document)?;
        let constraints = Constraints::read(&document, &nodes)?;
        Ok(Self { document, nodes, order, clips, constraints, warnings, flesh: OnceLock::new() })
    }

    /// Reads a model from the disk. Also gives every file that it read, which no output may replace.
    pub fn open(path: &Path) -> Result<(Self, Vec<PathBuf>)> {
        let opened =
            Folder::open(path).and_then(|(bytes, folder)| Ok((Self::read(bytes, &folder)?, folder.read.take())));
        opened.map_err(|error| Error(format!("{}: {}", path.display(), error.0)))
    }

    /// In the file's order.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The nodes' indices as a tree is listed: each one, then all that hang from it.
    pub fn tree(&self) -> &[usize] {
        &self.order
    }

    /// A node, then all that hang from it.
    pub fn subtree(&self, node: usize) -> &[usize] {
        &self.order[self.nodes[node].places.clone()]
    }

    /// Whether `node` is `top` or hangs from it.
    pub fn is_within(&self, node: usize, top: usize) -> bool {
        self.nodes[top].places.contains(&self.nodes[node].places.start)
    }

    /// A node, its parent, and so on up.
    pub(crate) fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// In the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    pub(crate) fn constraints(&self) -> &Constraints {
        &self.constraints
    }

    /// Whether a constraint sets this node's rotation, in place of its keys.
    pub fn is_constrained(&self, node: usize) -> bool {
        self.constraints.has(node)
    }

    /// What the user should know of how it was read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The node that a user means by a name or a [`Node::label`].
    pub fn find_bone(&self, word: &str) -> Result<usize> {
        names::find("bone", word, self.nodes.iter().map(|node| (node.name.as_str(), node.label.as_str())))
    }

    /// The clip that a user means by a name or a [`Clip::label`].
    pub fn find_clip(&self, word: &str) -> Result<usize> {
        names::find("clip", word, self.clips.iter().map(|clip| (clip.name.as_str(), clip.label.as_str())))
    }

    /// Writes a GLB file: the model as it was, with these bakes in place of the keys that they swing about.
    pub fn write(mut self, bakes: Vec<Baked>, out: &mut dyn Write) -> io::Result<()> {
        bakes.into_iter().try_for_each(|baked| self.store(baked)).map_err(io::Error::other)?;
        self.document.write(out)
    }
}
