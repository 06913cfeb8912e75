//! An empty folder to run the command in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Folder(TempDir);

/// What one call printed.
#[derive(Debug)]
pub struct Said {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Folder {
    /// A new folder that holds these files, given as names and texts.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The names of the files, sorted.
    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `impel` with these arguments, quoted as for a shell.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_impel"));
        command.args(shlex::split(arguments).expect("the quotes match")).current_dir(self.0.path());
        for name in ["CLICOLOR_FORCE", "DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
            command.env_remove(name);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn impel(&self, arguments: &str) -> Said {
        let said = Said::from(self.command(arguments).output().unwrap());
        assert!(!said.err.contains("panicked"), "impel {arguments}: {}", said.err);
        said
    }

    /// A call from a Unix shell, after a script that sets limits.
    pub fn after(&self, script: &str, arguments: &str) -> Said {
        let script = format!("{script}; exec \"$0\" {arguments}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_impel")]).current_dir(self.0.path()).output().unwrap().into()
    }

    /// The standard output of a call that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.ends_with(0, arguments, &[]).out
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// A call that must end with this status, and with each of these phrases on standard error.
    #[track_caller]
    pub fn ends_with(&self, status: i32, arguments: &str, phrases: &[&str]) -> Said {
        let said = self.impel(arguments);
        assert_eq!(said.status, Some(status), "impel {arguments}: {}", said.err);
        for phrase in phrases {
            assert!(said.err.contains(phrase), "impel {arguments}: no `{phrase}` in: {}", said.err);
        }
        said
    }

    /// A call that is bad input, and prints no result.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, phrases: &[&str]) {
        assert_eq!(self.ends_with(2, arguments, phrases).out, "");
    }
}

impl From<std::process::Output> for Said {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

/// One column of a CSV text, by its heading.
#[track_caller]
pub fn cells(table: &str, heading: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let column = reader.headers().unwrap().iter().position(|name| name == heading).expect("the column exists");
    reader.records().map(|row| row.unwrap()[column].to_string()).collect()
}

#[track_caller]
pub fn numbers(table: &str, heading: &str) -> Vec<f64> {
    cells(table, heading).iter().map(|cell| cell.parse().unwrap()).collect()
}

/// Fails on NaN, and on JSON that is no number.
#[track_caller]
pub fn assert_near(got: impl Into<Value>, want: f64, tolerance: f64) {
    let got = got.into();
    assert!(got.as_f64().is_some_and(|got| (got - want).abs() <= tolerance), "got {got}, want {want} ± {tolerance:e}");
}

/// A throw that stops when it lands, after 2·speed·sin(angle)/10.
pub const THROW: &str = r#"
[params]
speed = "36 km/h"
angle = "45 deg"
[world]
gravity = [0, -10]
[[body]]
name = "ball"
velocity = "polar(speed, angle)"
[[rule]]
name = "landed"
when = "y < 0"
stop = true
"#;

/// A force that stops being a number at t = limit.
pub const FADING: &str = r#"
[params]
limit = 1
[[body]]
name = "probe"
[[force]]
name = "fading"
force = "[sqrt(limit - t), 0]"
"#;

/// A damped oscillator: 2·x'' = −k·x − b·x'.
pub const SPRING: &str = r#"
[params]
k = 8
b = 0.4
mass = 2
x0 = 0.25
unused = 1
[[body]]
name = "cart"
mass = "mass"
position = ["x0", 0]
[[force]]
potential = "k*x^2/2"
[[force]]
name = "air"
type = "drag"
linear = "b"
"#;

/// The position and velocity of [`SPRING`]'s cart.
pub fn spring_motion(t: f64) -> (f64, f64) {
    let (omega, amplitude) = (3.99f64.sqrt(), 0.25 * (-0.1 * t).exp());
    let (sin, cos) = (omega * t).sin_cos();
    (amplitude * (cos + 0.1 / omega * sin), -amplitude * 4.0 / omega * sin)
}
