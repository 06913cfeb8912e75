//! Times the drawing of a scene's frames, on one thread, apart from its simulation and any file.
//!
//! Give it a scene file or an example's name, and the time of the first frame. It prints the median seconds to make a
//! draw list and to paint it, and the share of the pixels that are not background.

use std::error::Error;
use std::time::Instant;

use impel::internal::Compiled;
use impel::{Scene, Simulation};
use impel_render::{Canvas, Foresight, Image, Layers, Stage, Trails, Viewpoint};

const FRAMES: usize = 21;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, name, start] =
        <[String; 3]>::try_from(std::env::args().collect::<Vec<_>>()).or(Err("give a scene and a time"))?;
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let scene = match std::fs::read_to_string(&name) {
        Ok(text) => Scene::parse(&text)?,
        Err(_) => Scene::example(&name)?,
    };
    let (model, start) = (scene.model(), start.parse::<f64>()?);
    let mut simulation = Simulation::new(&scene)?;
    let stage = Stage::set(&simulation, Foresight { until: scene.duration(), effort: 1e6, arrows: model.view.arrows });
    let (mut trails, mut canvas, mut image) =
        (Trails::new(model, scene.duration(), false), Canvas::default(), Image::default());
    let mut times = [Vec::new(), Vec::new()];
    for t in (0..FRAMES).map(|k| start + k as f64 * model.view.speed / 60.0) {
        while let Some(due) = trails.due().filter(|&due| due <= t && !simulation.has_stopped()) {
            simulation.advance_to(due)?;
            trails.record(&stage, &simulation.frame());
        }
        simulation.advance_to(t)?;
        let (frame, clock) = (simulation.frame(), Instant::now());
        let camera = stage.camera(&frame, stage.size(), Stage::lettering(stage.size()), &Viewpoint::default());
        let list = stage.draw(&frame, &camera, &Layers::of(model, &trails));
        let listed = clock.elapsed();
        canvas.paint(&list, &mut image);
        times[0].push(listed);
        times[1].push(clock.elapsed() - listed);
    }
    let [list, paint] = times.map(|mut times| times.select_nth_unstable(FRAMES / 2).1.as_secs_f64());
    let inked = image.pixels.iter().filter(|&&pixel| pixel != stage.theme().background.0).count();
    println!("{list} {paint} {}", inked as f64 / image.pixels.len() as f64);
    Ok(())
}
