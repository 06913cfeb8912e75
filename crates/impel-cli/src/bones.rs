//! `impel bones`: a rig's bones, its clips, and the chains that are likely to swing.

use std::path::{Path, PathBuf};

use impel_gltf::{Model, Node, Preset, Suggestion};
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::{console, words};

/// Deeper bones are indented no further.
const DEEPEST: usize = 40;

#[derive(clap::Args, Debug)]
#[command(after_help = "Example:\n  impel bones Fox.glb")]
pub struct Args {
    /// A .glb, .gltf or .vrm file
    model: PathBuf,
    /// Print them as JSON
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<()> {
    let (model, _) = open(&args.model)?;
    let chains = model.likely_chains();
    if args.json {
        return console::print(format!("{:#}", as_json(&model, &chains)));
    }
    let clips =
        model.clips().iter().map(|clip| format!("  {}  ({} s)", clip.label, words::rounded(clip.end - clip.start, 3)));
    let chains = chains.iter().map(|chain| {
        let feel = chain.preset.map_or("  (the avatar's own)".into(), |preset| format!(" --preset {}", preset.name()));
        format!("  --chain {}{feel}", words::argument(&model.nodes()[chain.bone].label))
    });
    let sections = [
        ("Bones, each with its distance from its parent:", tree(&model)),
        ("Clips:", clips.collect()),
        ("Likely chains, for `impel bake`:", chains.collect()),
    ];
    let section = |(title, lines): (&str, Vec<String>)| match lines.is_empty() {
        true => format!("{title} none"),
        false => format!("{title}\n{}", lines.join("\n")),
    };
    console::print(sections.map(section).join("\n\n"))
}

/// A model, and every file that it was read from.
pub fn open(path: &Path) -> Result<(Model, Vec<PathBuf>)> {
    let (model, inputs) = Model::open(path).map_err(Failure::bad_input)?;
    model.warnings().iter().for_each(|warning| console::warning(format_args!("{}: {warning}", path.display())));
    Ok((model, inputs))
}

/// In the model's units, as modelled.
fn distance(model: &Model, node: &Node) -> Option<f64> {
    node.parent.map(|parent| model.nodes()[parent].world.translation.distance(node.world.translation))
}

fn tree(model: &Model) -> Vec<String> {
    let mut depths = vec![1; model.nodes().len()];
    let line = |&index: &usize| {
        let node = &model.nodes()[index];
        depths[index] += node.parent.map_or(0, |parent| depths[parent]);
        let away =
            distance(model, node).filter(|&away| away > 0.0).map(|away| format!("  ({})", words::rounded(away, 3)));
        format!("{}{}{}", "  ".repeat(DEEPEST.min(depths[index])), node.label, away.unwrap_or_default())
    };
    model.tree().iter().map(line).collect()
}

fn as_json(model: &Model, chains: &[Suggestion]) -> Value {
    let label = |node: usize| &model.nodes()[node].label;
    let bones = model.tree().iter().map(|&index| {
        let node = &model.nodes()[index];
        json!({ "name": node.label, "node": index, "parent": node.parent.map(label), "distance": distance(model, node) })
    });
    let clips = model.clips().iter().map(|clip| json!({ "name": clip.label, "start": clip.start, "end": clip.end }));
    let chains =
        chains.iter().map(|chain| json!({ "bone": label(chain.bone), "preset": chain.preset.map(Preset::name) }));
    json!({ "bones": Value::from_iter(bones), "clips": Value::from_iter(clips), "chains": Value::from_iter(chains) })
}
