//! The `impel` command: a module for each verb, and below them what the verbs share.

mod bake;
mod bones;
mod check;
mod examples;
mod fit;
mod plot;
mod run;
mod solve;
mod studio;
mod sweep;

mod console;
mod failure;
mod flags;
mod load;
mod output;
mod playback;
mod schedule;

mod words;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use impel_render::cells as table;

use crate::failure::Result;

const EXAMPLES: &str = "\
Examples:
  impel studio wind
  impel examples
  impel run projectile -o flight.csv
  impel new mine.toml --from projectile

A SCENE is a file or the name of a built-in example. A number in a flag may be a quantity or a formula: \"2 min\", 1/1920.
The exit status is 0 when done, 2 for bad input, and 1 if the run failed.";

/// Write down the forces, get the motion.
#[derive(Parser, Debug)]
#[command(name = "impel", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand, Debug)]
enum Verb {
    /// Play with a scene in a live window; this is also what `impel` alone does
    Studio(studio::Args),
    /// Simulate a scene, print a summary and write outputs
    Run(run::Args),
    /// Report a scene's errors without running it
    Check(check::Args),
    /// List the built-in examples
    Examples(examples::List),
    /// Start a scene file
    New(examples::New),
    /// Graph formulas, or the energy ledger
    Plot(plot::Args),
    /// Solve a constant-acceleration problem
    Solve(solve::Args),
    /// Run a scene many times, over a grid of params
    Sweep(sweep::Args),
    /// Find the params that best fit measurements
    Fit(fit::Args),
    /// List a rig's bones, clips and likely chains
    Bones(bones::Args),
    /// Bake swinging tails, hair and chains into a rig
    Bake(bake::Args),
    /// Print the JSON Schema of scene files, for editors
    #[command(after_help = "Example:\n  impel schema > impel.schema.json")]
    Schema,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  impel completions bash > ~/.local/share/bash-completion/completions/impel")]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let _drafts = Tidy;
    let outcome = match Cli::parse().verb.unwrap_or(Verb::Studio(Default::default())) {
        Verb::Studio(args) => studio::main(&args),
        Verb::Run(args) => run::main(&args),
        Verb::Check(args) => check::main(&args),
        Verb::Examples(args) => examples::list(&args),
        Verb::New(args) => examples::new(&args),
        Verb::Plot(args) => plot::main(&args),
        Verb::Solve(args) => solve::main(&args),
        Verb::Sweep(args) => sweep::main(&args),
        Verb::Fit(args) => fit::main(&args),
        Verb::Bones(args) => bones::main(&args),
        Verb::Bake(args) => bake::main(&args),
        Verb::Schema => console::print(impel::internal::schema()),
        Verb::Completions { shell } => completions(shell),
    };
    ExitCode::from(outcome.map_or_else(|failure| failure.report(), |()| 0))
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "impel", &mut script);
    console::write(&script)
}

/// Deals with unfinished outputs, however `main` ends.
struct Tidy;

impl Drop for Tidy {
    fn drop(&mut self) {
        output::abandon_drafts();
    }
}
