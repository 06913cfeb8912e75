//! The places that one CSV text goes to: files, standard output, or both.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Older, OutputFile, is_stdout};
use crate::console;
use crate::failure::{Failure, Result};

/// Rows for standard output are gathered until there are this many bytes, or the last went this long ago.
const BUFFER: usize = 1 << 15;
const LONGEST_WAIT: Duration = Duration::from_millis(10);

pub struct Tables {
    pub files: Vec<OutputFile>,
    /// The rows that wait for standard output, if it takes any, and when it last had some.
    stdout: Option<(Vec<u8>, Instant)>,
    outlives_pipe: bool,
}

impl Tables {
    /// A closed pipe ends the job, unless that would lose a file: one of these, or the job's `other_outputs`.
    pub fn create(paths: &[&Path], inputs: &[PathBuf], older: Older, other_outputs: bool) -> Result<Self> {
        let named = paths.iter().filter(|path| !is_stdout(path));
        let files: Vec<_> = named.map(|path| OutputFile::create_rows(path, inputs, older)).collect::<Result<_>>()?;
        let stdout = (files.len() < paths.len()).then(|| (Vec::new(), Instant::now()));
        Ok(Self { stdout, outlives_pipe: other_outputs || !files.is_empty(), files })
    }

    /// Writes whole rows.
    pub fn write(&mut self, rows: &[u8]) -> Result<()> {
        self.files.iter_mut().try_for_each(|file| file.write_all(rows))?;
        let Some((waiting, since)) = &mut self.stdout else { return Ok(()) };
        waiting.extend_from_slice(rows);
        if waiting.len() >= BUFFER || since.elapsed() >= LONGEST_WAIT { self.flush() } else { Ok(()) }
    }

    /// Sends the rows that wait for standard output.
    pub fn flush(&mut self) -> Result<()> {
        let Some((mut waiting, _)) = self.stdout.take() else { return Ok(()) };
        match console::write(&waiting) {
            Err(Failure::ClosedPipe) if self.outlives_pipe => return Ok(()),
            written => written?,
        }
        waiting.clear();
        self.stdout = Some((waiting, Instant::now()));
        Ok(())
    }
}

impl Drop for Tables {
    /// A run that fails still gives the rows before its failure, which is the error to report.
    fn drop(&mut self) {
        _ = self.flush();
    }
}
