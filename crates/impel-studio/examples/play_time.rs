//! Plays a scene in the whole studio on one thread, with no window, at 60 frames a second and with the mouse moving.
//!
//! Give it a scene file or an example's name, the seconds to play, and the window's width and height. It prints the mean
//! seconds for a frame, the part of that which went into painting pixels, and the simulated time reached.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{Context, Event, Pos2, RawInput, Rect, Vec2};
use impel_studio::{Arrival, Disk, Host, Opening, Output, Pace, Studio};

/// Frames that go into opening the scene.
const OPENING: u32 = 5;

struct Nowhere;

impl Host for Nowhere {
    fn pace(&self) -> Pace {
        Pace { threads: false, slice: Duration::MAX }
    }

    fn disk(&self) -> Option<Disk> {
        None
    }

    fn create(&mut self, _: &Path, _: &[PathBuf]) -> Result<Output, String> {
        Err("nothing is saved here".into())
    }

    fn arrivals(&mut self) -> Vec<Arrival> {
        Vec::new()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, name, seconds, width, height] = <[String; 5]>::try_from(std::env::args().collect::<Vec<_>>())
        .or(Err("give a scene, seconds, width and height"))?;
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let opening = std::fs::read(&name).map_or(Opening::Example(name.clone()), |bytes| Opening::Text(name, bytes));
    let (window, frames) =
        (Rect::from_min_size(Pos2::ZERO, Vec2::new(width.parse()?, height.parse()?)), 60 * seconds.parse::<u32>()?);
    let context = Context::default();
    let mut studio = Studio::new(&context, Box::new(Nowhere), opening);
    let (mut clock, mut painting) = (Instant::now(), 0.0);
    for frame in 0..=OPENING + frames {
        let time = f64::from(frame) / 60.0;
        let mouse = window.lerp_inside(Vec2::new(0.4, 0.3)) + Vec2::angled(time as f32) * 0.1 * window.width();
        let input = RawInput {
            screen_rect: Some(window),
            time: Some(time),
            events: vec![Event::PointerMoved(mouse)],
            ..Default::default()
        };
        let mut output = context.run_ui(input, |ui| studio.show(ui));
        std::hint::black_box(context.tessellate(std::mem::take(&mut output.shapes), 1.0));
        output.textures_delta.clear();
        if frame == OPENING || frame == OPENING + frames {
            let (spent, scene) = (clock.elapsed().as_secs_f64(), &studio.report(&output)["scene"]);
            let painted = scene["painting"].as_f64().ok_or("the scene did not open")?;
            if frame > OPENING {
                println!(
                    "{} {} {}",
                    spent / f64::from(frames),
                    (painted - painting) / f64::from(frames),
                    scene["time"]
                );
            }
            (clock, painting) = (Instant::now(), painted);
        }
    }
    Ok(())
}
