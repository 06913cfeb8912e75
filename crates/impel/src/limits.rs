//! Every stated limit on input. Each is far above real use, and `docs/limits.md` lists them.

/// A fuzzer's build lowers the limits that bound work, so that whatever is slow or large there has escaped one.
#[allow(unexpected_cfgs)]
const fn work(limit: usize) -> usize {
    if cfg!(fuzzing) { 300 } else { limit }
}

/// Bodies alive at once, the particles of ropes and cloth among them.
pub const BODIES: usize = work(10_000_000);

/// Links in a scene, the rods of ropes and cloth among them.
pub const LINKS: usize = work(10_000_000);

/// Joints in one `[[joint]]`.
pub const JOINTS: usize = work(1_000_000);

/// Bodies in one `keep`, and pulleys and pegs of one string.
pub const KEPT_BODIES: usize = 256;

/// Tracks, and hinges in 3D, that have the same last body. Each needs a column or two of its own.
pub const JOINTS_ON_A_BODY: usize = 500;

/// The time that a run may reach, in the scene's unit. The square of a step must not overflow.
pub const TIME: f64 = 1e100;

/// Bytes in a scene file.
pub const SCENE_BYTES: usize = 16 << 20;

/// Bytes in a table or a height picture.
pub const FILE_BYTES: usize = 1 << 30;

/// Cells in a table.
pub const TABLE_CELLS: usize = 100_000_000;

/// Columns in a table with headings: what a spreadsheet can hold.
pub const TABLE_COLUMNS: usize = 16_384;

/// Bytes that a workbook unpacks to, and that its cells come to as text.
pub const WORKBOOK_BYTES: usize = 512 << 20;

/// The same, as a multiple of the workbook's own size. Spreadsheets pack about tenfold, and a zip bomb a thousandfold.
pub const WORKBOOK_GROWTH: usize = 100;

/// Tiles in one terrain.
pub const TERRAIN_TILES: usize = work(4096 * 4096);

/// Points in one polygon or hull, and sides of a regular polygon.
pub const SHAPE_POINTS: usize = impel_geometry::MOST_SIDES;

/// How far a polygon, a hull or a part reaches from its origin. Its inertia goes as the fifth power of that.
pub const SHAPE_REACH: std::ops::Range<f64> = 1e-30..1e30;

/// Triangles in the file of one `mesh`.
pub const MESH_TRIANGLES: usize = work(200_000);

/// Convex pieces in one body's `parts`.
pub const SHAPE_PIECES: usize = impel_geometry::MOST_PIECES;

/// Forces with a `where`. Each may need a column of its own.
pub const REGIONS: usize = 40_000;

/// Params in a scene.
pub const PARAMS: usize = 10_000;

/// Helpers in one table's `let`.
pub const HELPERS: usize = 1000;

/// Different names under `vars` in a scene.
pub const VARS: usize = 256;

/// Pixels along either side of a picture.
pub const PICTURE_SIDE: u32 = 8192;

/// Mistakes reported for one file. The rest are counted.
pub const PROBLEMS_SHOWN: usize = 100;

/// Bytes in a glTF model with the files that it names: what a GLB file can hold.
pub const MODEL_BYTES: usize = u32::MAX as usize;

/// Nodes in a glTF model.
pub const MODEL_NODES: usize = 1_000_000;

/// Bones from a swinging chain's first to its last.
pub const CHAIN_BONES: usize = 1000;

/// Seconds in a clip that is baked.
pub const CLIP_SECONDS: f64 = 36_000.0;

/// Keys in one bake or export, over all bones, bodies and clips.
pub const KEYS: usize = 100_000_000;

/// Elements in a glTF accessor that has no buffer view, and so no size in the file to vouch for it.
pub const IMPLIED_ELEMENTS: usize = work(1_000_000);

/// Sample times in one output.
pub const SAMPLES: f64 = 1e9;

/// Sample times in a plot.
pub const PLOTTED_SAMPLES: f64 = 500_000.0;

/// Seconds of playback in a film.
pub const FILM_SECONDS: f64 = 86_400.0;

/// Steps that a given `step` or `every` makes of one run.
pub const STEPS: f64 = 1e12;

/// Runs in a sweep.
pub const RUNS: u64 = 1_000_000_000;

/// Runs in a sweep that is plotted, since a plot holds them all in memory.
pub const PLOTTED_RUNS: u64 = 10_000_000;

/// Threads that one job may ask for.
pub const THREADS: u64 = 1024;

/// Pairs of colliding bodies that lie inside one another, besides one pair for each body: 2000 balls on one spot.
pub const OVERLAPS: usize = 2_000_000;

/// Finds out whether the system has this many more bytes to give. If not, the words go after a subject.
pub(crate) fn check_memory(bytes: usize) -> Result<(), String> {
    /// Less than this is not worth asking about.
    const TRIFLE: usize = 1 << 27;
    // The memory is only reserved, never touched. The compiler may leave out a reservation that nothing looks at.
    let mut trial = Vec::<u8>::new();
    if bytes < TRIFLE || std::hint::black_box(&mut trial).try_reserve_exact(bytes).is_ok() {
        return Ok(());
    }
    Err(format!(
        "needs about {:.1} GB, which is past the limit of the memory that the system gives",
        bytes as f64 / 1e9
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn memory_that_no_system_has_is_refused() {
        assert!(super::check_memory(isize::MAX as usize).unwrap_err().contains("limit"));
        assert_eq!(super::check_memory(1 << 28), Ok(()));
    }
}
