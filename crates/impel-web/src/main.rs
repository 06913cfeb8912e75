//! `cargo run -p impel-web [FOLDER]` builds the studio as a static site, by default in `target/site`.
#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use serde_json::Value;

const TARGET: &str = "wasm32-unknown-unknown";
const PAGE: [(&str, &str); 2] =
    [("index.html", include_str!("../site/index.html")), ("page.js", include_str!("../site/page.js"))];

fn main() -> ExitCode {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new("."));
    let site = env::args_os().nth(1).map_or(workspace.join("target/site"), PathBuf::from);
    match compile(workspace).and_then(|module| assemble(&module, &site)) {
        Ok(()) => {
            println!("The studio is in {0}. To try it: python3 -m http.server --directory {0}", site.display());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Gives the WebAssembly module. `WEB_CARGO` names another toolchain's cargo, where that one has the target.
fn compile(workspace: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let other = env::var_os("WEB_CARGO").map(PathBuf::from);
    let mut cargo = Command::new(other.clone().unwrap_or_else(|| env!("CARGO").into()));
    match other {
        Some(other) => _ = cargo.env("RUSTC", other.with_file_name("rustc")),
        // Where there is no rustup, cargo itself says what is missing.
        None => _ = Command::new("rustup").args(["target", "add", TARGET]).current_dir(workspace).status(),
    }
    cargo.args(["build", "--locked", "--lib", "-p", "impel-web", "--profile", "web", "--target", TARGET]);
    cargo.arg("--message-format=json-render-diagnostics").current_dir(workspace).stderr(Stdio::inherit());
    let built = cargo.env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", "-C target-feature=+simd128").output()?;
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>().flatten();
    let files = messages.flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default());
    let module =
        files.filter_map(|file| file.as_str().map(PathBuf::from)).find(|file| file.ends_with("impel_web.wasm"));
    Ok(module.filter(|_| built.status.success()).ok_or(format!("the build for {TARGET} failed"))?)
}

fn assemble(module: &Path, site: &Path) -> Result<(), Box<dyn Error>> {
    let mut bindings = wasm_bindgen_cli_support::Bindgen::new();
    bindings.input_path(module).out_name("impel").web(true)?.typescript(true).omit_default_module_path(false);
    bindings.remove_name_section(true).generate(site)?;
    Ok(PAGE.iter().try_for_each(|(name, text)| fs::write(site.join(name), text))?)
}
