//! `--resume`: whether a partial file belongs to this sweep, and how much of it is done.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use xxhash_rust::xxh3::xxh3_128;

use super::Tally;
use super::trial::{Batch, Trials};
use crate::failure::{Failure, Result, cause};
use crate::{console, output, words};

const START_OVER: &str = "or give --restart in place of --resume, which throws those rows away";

/// What decides a sweep's rows, apart from the varied values, which each row shows. A line is a digest and what it is of.
#[derive(Default)]
pub struct Record(RefCell<BTreeSet<String>>);

impl Record {
    pub fn add(&self, what: &str, bytes: &[u8]) {
        self.0.borrow_mut().insert(format!("{:032x} {}", xxh3_128(bytes), what.replace(char::is_control, " ")));
    }

    pub fn text(&self) -> String {
        self.0.borrow().iter().flat_map(|line| [line, "\n"]).collect()
    }

    /// An error unless the partial file's record is the same as this one.
    fn check(&self, partial: &Path) -> io::Result<()> {
        let path = output::record_path(partial);
        let older = fs::read_to_string(&path).map_err(|error| {
            let (path, why) = (path.display(), cause(&error));
            io::Error::other(format!(
                "{path}, which says what sweep it is from, cannot be read: {why}. Put that back, {START_OVER}"
            ))
        })?;
        let (older, own): (BTreeSet<_>, _) = (older.lines().map(String::from).collect(), self.0.borrow());
        let changed = older.symmetric_difference(&own).map(|line| line.split_once(' ').map_or("", |(_, what)| what));
        let changed: BTreeSet<_> = changed.filter(|what| !what.contains(char::is_control)).collect();
        if older == *own {
            return Ok(());
        }
        let (verb, changed) = (if changed.len() == 1 { "has" } else { "have" }, words::list(changed, "and"));
        Err(io::Error::other(format!("{changed} {verb} changed since it was written. Undo that, {START_OVER}")))
    }
}

fn holds_rows(partial: &Path) -> bool {
    fs::metadata(partial).is_ok_and(|file| file.is_file() && file.len() > 0)
}

/// Refuses a sweep that would start over in a partial file.
pub fn spare(tables: &[&Path]) -> Result<()> {
    let mut partials = tables.iter().filter(|table| !output::is_stdout(table)).map(|table| output::partial_path(table));
    partials.find(|partial| holds_rows(partial)).map_or(Ok(()), |partial| {
        Err(Failure::BadInput(format!(
            "{} holds the rows of a job that has not finished. Add --resume to go on from them, or --restart to throw \
             them away, or choose another name",
            partial.display()
        )))
    })
}

/// Adds the finished runs to the tally, and gives the length of their rows, header included.
pub fn read(tables: &[&Path], header: &[u8], trials: &Trials, record: &Record, tally: &mut Tally) -> Result<u64> {
    let path = match tables {
        [table] if !output::is_stdout(table) => output::partial_path(table),
        _ => return Err(Failure::bad_input("--resume needs exactly one table, given as `-o FILE.csv`")),
    };
    if !holds_rows(&path) {
        console::note(format_args!("there are no rows in {}, so the sweep starts from its first run", path.display()));
        return Ok(0);
    }
    let file = record.check(&path).and_then(|()| File::open(&path));
    let kept = file
        .and_then(|file| scan(BufReader::new(file), header, trials, tally))
        .map_err(|error| Failure::BadInput(format!("cannot resume from {}: {}", path.display(), cause(&error))))?;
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
            let advice = "Give the same --vary and --shard as before";
            return Err(io::Error::other(format!("line {number} is from another sweep. {advice}, {START_OVER}")));
        }
        kept += line.len() as u64;
        std::mem::swap(&mut line, &mut last);
    }
    // Runs repeat to the bit, so doing one again shows another build of the same version.
    if tally.runs > 0 && trials.worker()(tally.runs - 1..tally.runs).rows != last {
        let (line, advice) = (tally.runs + 1, "Use the same build of impel as before");
        return Err(io::Error::other(format!("the run on line {line} now has another result. {advice}, {START_OVER}")));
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
