//! `--resume`: how much of a partial file belongs to this sweep.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::Tally;
use super::trial::{Batch, Trials};
use crate::failure::{Failure, Result, cause};
use crate::{console, output, words};

/// Adds the finished runs to the tally, and gives the length of their rows, header included.
pub fn read(tables: &[&Path], header: &[u8], trials: &Trials, inputs: &[PathBuf], tally: &mut Tally) -> Result<u64> {
    let path = match tables {
        [table] if !output::is_stdout(table) => output::partial_path(table),
        _ => return Err(Failure::bad_input("--resume needs exactly one table, given as `-o FILE.csv`")),
    };
    let kept = match File::open(&path).and_then(|file| scan(BufReader::new(file), header, trials, tally)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            console::note(format_args!("there is no {}, so the sweep starts from its first run", path.display()));
            return Ok(0);
        }
        kept => kept
            .map_err(|error| Failure::BadInput(format!("cannot resume from {}: {}", path.display(), cause(&error))))?,
    };
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if let Some(input) = inputs.iter().find(|input| modified(input) > modified(&path)) {
        let (input, path) = (input.display(), path.display());
        console::warning(format_args!("{input} is newer than {path}; if it has changed, sweep again without --resume"));
    }
    console::note(format_args!("going on after {} in {}", words::count(tally.runs, "run", "runs"), path.display()));
    Ok(kept)
}

fn scan(mut file: impl BufRead, header: &[u8], trials: &Trials, tally: &mut Tally) -> io::Result<u64> {
    let (mut kept, mut line, mut last) = (0, Vec::new(), Vec::new());
    for number in 1u64.. {
        line.clear();
        file.read_until(b'\n', &mut line)?;
        // A sweep that was killed may have left half a row.
        if !line.ends_with(b"\n") {
            break;
        }
        let belongs = match number {
            1 => line == header,
            _ => row(&line, trials, number - 2).map(|batch| tally.add(&batch)).is_some(),
        };
        if !belongs {
            let advice = "give the same --vary, --measure and --shard as before, or leave out --resume";
            return Err(io::Error::other(format!("line {number} is from another sweep; {advice}")));
        }
        kept += line.len() as u64;
        std::mem::swap(&mut line, &mut last);
    }
    // Runs repeat to the bit, so doing one again shows a change that the columns do not.
    if tally.runs > 0 && trials.worker()(tally.runs - 1..tally.runs).rows != last {
        let advice = "give the same scene, --set, --seed, --for and --measure as before, or leave out --resume";
        return Err(io::Error::other(format!("the run on line {} now has another result; {advice}", tally.runs + 1)));
    }
    Ok(kept)
}

/// Reads a line, if it is the row of the run at this place in the shard.
fn row(line: &[u8], trials: &Trials, place: u64) -> Option<Batch> {
    let run = (place < trials.shard.share(trials.grid.runs)).then(|| trials.shard.run(place))?;
    let mut label = Vec::new();
    trials.grid.push_label(&mut label, run);
    let columns = trials.columns().count();
    let mut cells = str::from_utf8(line.strip_prefix(&label[..])?).ok()?.splitn(columns + 1, ',');
    let value = |cell: &str| if cell.is_empty() { Some(f64::NAN) } else { cell.parse().ok() };
    let values = cells.by_ref().take(columns).map(value).collect::<Option<_>>()?;
    let error = cells.next()?.trim_end().trim_matches('"');
    let failures = if error.is_empty() { Vec::new() } else { vec![(run, error.into())] };
    Some(Batch { runs: 1, rows: Vec::new(), values, failures })
}
