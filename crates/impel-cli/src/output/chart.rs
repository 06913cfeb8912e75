//! A graph, as SVG or PNG.

use std::io::Write;
use std::path::{Path, PathBuf};

use impel_render::Chart;

use super::{OutputFile, format_of};
use crate::failure::Result;

/// Where a chart will go. It is checked before the work that the chart shows.
pub struct ChartFile {
    file: OutputFile,
    is_svg: bool,
}

impl ChartFile {
    pub fn create(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let is_svg = format_of(path, &["svg", "png"])? == 0;
        Ok(Self { file: OutputFile::create(path, inputs)?, is_svg })
    }

    pub fn save(mut self, chart: &Chart) -> Result<()> {
        if self.is_svg {
            self.file.write_all(chart.svg().as_bytes())?;
        } else {
            chart.image().write_png(&mut self.file)?;
        }
        self.file.commit()
    }
}
