//! Prints the public items in a crate's rustdoc JSON, one a line.

/// They follow from private fields, and nothing is promised about them.
const UNPROMISED: [&str; 5] =
    ["::Freeze for", "::UnsafeUnpin for", "UnwindSafe for", "::StructuralPartialEq for", "impl !"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name a rustdoc JSON file")?;
    let api = public_api::Builder::from_rustdoc_json(path).omit_blanket_impls(true).build()?;
    let lines = api.items().map(ToString::to_string);
    lines.filter(|line| !UNPROMISED.iter().any(|words| line.contains(words))).for_each(|line| println!("{line}"));
    Ok(())
}
