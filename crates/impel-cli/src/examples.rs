//! `impel examples` and `impel new`: the built-in scenes, and a start on one's own.

use std::io::Write;
use std::path::PathBuf;

use impel::internal::{EXAMPLES, STARTER};
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::output::OutputFile;
use crate::{console, words};

#[derive(clap::Args, Debug)]
#[command(after_help = "Example:\n  impel examples --json")]
pub struct List {
    /// Print the names and titles as JSON
    #[arg(long)]
    json: bool,
}

pub fn list(args: &List) -> Result<()> {
    if args.json {
        let entries = EXAMPLES.iter().map(|example| json!({ "name": example.name, "title": example.title() }));
        return console::print(format_args!("{:#}", entries.collect::<Value>()));
    }
    let width = EXAMPLES.iter().map(|example| example.name.len()).max().unwrap_or_default();
    let lines = EXAMPLES.iter().map(|example| format!("{:width$}  {}\n", example.name, example.title()));
    console::print(lines.collect::<String>())
}

#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:\n  impel new ball.toml\n  impel new orbit.toml --from binary")]
pub struct New {
    /// The scene file to make. It must not exist yet
    file: PathBuf,
    /// The example to copy [default: a ball under gravity]
    #[arg(long, value_name = "EXAMPLE")]
    from: Option<String>,
}

pub fn new(args: &New) -> Result<()> {
    let text = args.from.as_deref().map_or(Ok(STARTER), example)?;
    let name = args.file.display();
    if args.file.symlink_metadata().is_ok() {
        return Err(Failure::BadInput(format!("{name} exists already; choose another name, or remove it first")));
    }
    let mut file = OutputFile::create(&args.file, &[])?;
    file.write_all(text.as_bytes())?;
    file.commit()?;
    console::print(format_args!("Wrote {name}. Edit it, then try: impel run {}", words::argument(&name.to_string())))
}

fn example(name: &str) -> Result<&'static str> {
    EXAMPLES.iter().find(|example| example.name == name).map(|example| example.text).ok_or_else(|| {
        let names: Vec<_> = EXAMPLES.iter().map(|example| example.name).collect();
        Failure::BadInput(format!("there is no example called `{name}`; {}", words::suggestion(name, &names)))
    })
}
