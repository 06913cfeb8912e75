//! `impel bake`: write a rig again, with its chains swinging.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use impel::internal::limits;
use impel_formula::Dimension;
use impel_gltf::{Baked, Model, Preset, Setup};

use crate::console::{self, Progress};
use crate::failure::{Failure, Result};
use crate::output::{self, OutputFile};
use crate::{bones, flags, load, words};

const EXAMPLES: &str = "\
Examples:
  impel bake Fox.glb --chain b_Tail01_012 -o out.glb
  impel bake Fox.glb --setup fox.toml --clip Walk --loop -o out.glb
  impel bake avatar.vrm --motion dance.vrma -o out.vrm";

/// The most chains or clips that a message names.
const NAMED: usize = 4;

#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .glb, .gltf or .vrm file
    model: PathBuf,
    /// The .glb or .vrm file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The first bone that swings; `impel bones` suggests some. Repeatable [default: an avatar's own]
    #[arg(long, value_name = "BONE", allow_hyphen_values = true)]
    chain: Vec<String>,
    /// How the chains move [default: tail]
    #[arg(long, ignore_case = true, value_parser = presets())]
    preset: Option<Preset>,
    /// The clip to bake. Repeatable [default: all]
    #[arg(long, value_name = "NAME")]
    clip: Vec<String>,
    /// Keys a second; the motion is the same at any rate [default: 60]
    #[arg(long, value_name = "N", value_parser = fps, allow_hyphen_values = true)]
    fps: Option<f64>,
    /// Make each clip's end lead into its start
    #[arg(long = "loop")]
    looped: bool,
    /// How much of the swing to use, from 0 to 1 [default: 1]
    #[arg(long, value_name = "0..1", value_parser = share, allow_hyphen_values = true)]
    blend: Option<f64>,
    /// Take chains, colliders and every other setting from a file; flags override it
    #[arg(long, value_name = "FILE.toml")]
    setup: Option<PathBuf>,
    /// Also write the set-up that was used, with every setting spelled out
    #[arg(long, value_name = "FILE.toml")]
    save_setup: Option<PathBuf>,
    /// Give a VRM avatar a clip, named after this file
    #[arg(long, value_name = "FILE.vrma")]
    motion: Option<PathBuf>,
    /// Print no summary
    #[arg(short, long)]
    quiet: bool,
}

fn presets() -> impl TypedValueParser<Value = Preset> {
    PossibleValuesParser::new(Preset::ALL.map(Preset::name)).map(|name| Preset::named(&name).unwrap_or_default())
}

fn fps(text: &str) -> Result<f64, String> {
    let (rate, range) = (flags::number(text, Some(Dimension::FREQUENCY))?, Setup::FPS);
    if range.contains(&rate) { Ok(rate) } else { Err(format!("it must be from {} to {}", range.start(), range.end())) }
}

fn share(text: &str) -> Result<f64, String> {
    let share = flags::number(text, Some(Dimension::NONE))?;
    if (0.0..=1.0).contains(&share) { Ok(share) } else { Err("it must be from 0 to 1".into()) }
}

/// Reads a model and gives it the clip of a `--motion`. Also gives every file that was read.
pub fn open(model: &Path, motion: Option<&Path>) -> Result<(Model, Vec<PathBuf>)> {
    let (mut model, mut inputs) = bones::open(model)?;
    if let Some(path) = motion {
        let (motion, read) = bones::open(path)?;
        let added = model.add_motion(&path.file_stem().unwrap_or_default().to_string_lossy(), &motion);
        added.map_err(|error| Failure::BadInput(format!("--motion {}: {error}", path.display())))?;
        inputs.extend(read);
    }
    Ok((model, inputs))
}

pub fn main(args: &Args) -> Result<()> {
    output::format_of(&args.output, &["glb", "vrm"])?;
    let (model, mut inputs) = open(&args.model, args.motion.as_deref())?;
    inputs.extend(args.setup.clone());
    let setup = args.set_up(&model)?;
    let mut files = vec![OutputFile::create(&args.output, &inputs)?];
    if let Some(path) = &args.save_setup {
        files.push(OutputFile::create(path, &inputs)?);
        files[1].write_all(setup.to_toml(&model).as_bytes())?;
    }

    let progress = Progress::new("Baking");
    let bakes = impel_gltf::bake(&model, &setup, |done| progress.set(done)).map_err(|error| args.in_model(error))?;
    drop(progress);
    constraint_warning(&model, &bakes)
        .inspect(|warning| console::warning(format_args!("{}: {warning}", args.model.display())));
    let said =
        (!args.quiet).then(|| (summary(&model, &setup, &bakes, &args.output), loop_advice(&model, &setup, &bakes)));
    model.write(bakes, &mut files[0])?;
    OutputFile::commit_all(files)?;
    let Some((summary, advice)) = said else { return Ok(()) };
    console::print(summary)?;
    advice.inspect(|advice| console::note(advice));
    Ok(())
}

impl Args {
    fn in_model(&self, error: impl std::fmt::Display) -> Failure {
        Failure::BadInput(format!("{}: {error}", self.model.display()))
    }

    /// The set-up file, if there is one, with the flags on top.
    fn set_up(&self, model: &Model) -> Result<Setup> {
        let mut setup = match &self.setup {
            Some(path) => {
                let bytes = load::input(path, limits::SCENE_BYTES)?;
                Setup::parse(&path.display().to_string(), &bytes, model, self.preset.unwrap_or_default())?
            }
            None => Setup::default(),
        };
        let found = |flag: &str, names: &[String], find: fn(&Model, &str) -> Result<usize, impel_gltf::Error>| {
            let one = |name: &String| find(model, name).map_err(|error| Failure::BadInput(format!("{flag}: {error}")));
            names.iter().map(one).collect::<Result<Vec<_>>>()
        };
        let bones = found("--chain", &self.chain, Model::find_bone)?;
        setup.add_chains(model, &bones, self.preset).map_err(|error| self.in_model(error))?;
        if !self.clip.is_empty() {
            setup.clips = found("--clip", &self.clip, Model::find_clip)?;
        }
        (setup.fps, setup.blend) = (self.fps.unwrap_or(setup.fps), self.blend.unwrap_or(setup.blend));
        setup.looped |= self.looped;
        if setup.chains.is_empty() {
            let likely = model.likely_chains().first().map(|chain| words::argument(&model.nodes()[chain.bone].label));
            let flag = likely.map_or("--chain BONE".into(), |bone| format!("--chain {bone}, for instance"));
            return Err(
                self.in_model(format!("name the first bone that swings, with {flag}; `impel bones` lists them"))
            );
        }
        if model.clips().is_empty() {
            return Err(self
                .in_model("there is no clip to bake: export it with its animations, or give a VRM avatar a --motion"));
        }
        Ok(setup)
    }
}

/// The labels of a few things, or else how many there are.
fn few<'a>(labels: impl ExactSizeIterator<Item = &'a str>, many: &str) -> String {
    if labels.len() > NAMED { format!("{} {many}", labels.len()) } else { words::list(labels, "and") }
}

fn summary(model: &Model, setup: &Setup, bakes: &[Baked], output: &Path) -> String {
    let bones = bakes.iter().map(|baked| baked.rotations.len()).max().unwrap_or(0);
    format!(
        "Baked {} from {} into {} at {} fps: {}",
        words::count(bones as u64, "bone", "bones"),
        few(setup.chains.iter().map(|chain| model.nodes()[chain.bone].label.as_str()), "chains"),
        few(bakes.iter().map(|baked| model.clips()[baked.clip].label.as_str()), "clips"),
        words::number(setup.fps),
        output.display()
    )
}

/// A player puts a constraint's rotation in place of a bone's keys.
fn constraint_warning(model: &Model, bakes: &[Baked]) -> Option<String> {
    let bones = bakes.first()?.rotations.iter().map(|(node, _)| *node).filter(|&node| model.is_constrained(node));
    let bones: Vec<_> = bones.map(|node| model.nodes()[node].label.as_str()).collect();
    (!bones.is_empty()).then(|| {
        let bones = few(bones.into_iter(), "bones");
        format!("VRMC_node_constraint will override the baked keys of {bones} in a VRM player: remove it there, or `skip` them in a set-up file")
    })
}

/// A cycle that is baked from rest would jump each time that it comes round.
fn loop_advice(model: &Model, setup: &Setup, bakes: &[Baked]) -> Option<String> {
    let cycles = bakes
        .iter()
        .filter(|baked| !setup.looped && model.ends_as_it_starts(baked.clip, setup.chains[0].bone) == Ok(true));
    let cycles: Vec<_> = cycles.map(|baked| model.clips()[baked.clip].label.as_str()).collect();
    let verb = if cycles.len() == 1 { "ends as it starts" } else { "end as they start" };
    (!cycles.is_empty())
        .then(|| format!("{} {verb}; for a clip that repeats, add --loop", few(cycles.into_iter(), "clips")))
}
