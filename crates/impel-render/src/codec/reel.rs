//! Encodes a film on a thread of its own, while the next frames are simulated and drawn.

use std::io;
use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::thread::{self, JoinHandle};

use super::Film;
use crate::raster::Image;

/// Frames that may wait for the encoder. Memory is bounded by this, not by the film's length.
const QUEUE: usize = 3;

/// A film that is being encoded.
pub struct Reel {
    /// None once the film is closed.
    running: Option<Running>,
    spent: Receiver<Image>,
}

struct Running {
    /// A frame and its end, or none to complete the film.
    frames: SyncSender<Option<(Image, f64)>>,
    thread: JoinHandle<io::Result<()>>,
}

impl Reel {
    /// `open` starts the film, given its first frame.
    pub fn start(open: impl FnOnce(&Image) -> io::Result<Box<dyn Film>> + Send + 'static) -> io::Result<Self> {
        let ((frames, queue), (returns, spent)) = (sync_channel::<Option<(Image, f64)>>(QUEUE), channel());
        let thread = thread::Builder::new().name("encoder".into()).spawn(move || {
            let Ok(Some(first)) = queue.recv() else { return Ok(()) };
            let mut film = open(&first.0)?;
            for frame in [Some(first)].into_iter().chain(queue) {
                let Some((image, until)) = frame else { return film.finish() };
                film.add(&image, until)?;
                _ = returns.send(image);
            }
            Ok(())
        })?;
        Ok(Self { running: Some(Running { frames, thread }), spent })
    }

    /// An image to paint the next frame into: one that the encoder has done with, if there is one.
    pub fn blank(&mut self) -> Image {
        self.spent.try_recv().unwrap_or_default()
    }

    /// Queues a frame, to be shown until this many seconds into the film. An error may be an earlier frame's.
    pub fn add(&mut self, image: Image, until: f64) -> io::Result<()> {
        let sent = self.running.as_ref().is_some_and(|running| running.frames.send(Some((image, until))).is_ok());
        if sent { Ok(()) } else { self.close() }
    }

    /// Waits for the encoder, and completes the file.
    pub fn finish(&mut self) -> io::Result<()> {
        if let Some(running) = &self.running {
            _ = running.frames.send(None);
        }
        self.close()
    }

    fn close(&mut self) -> io::Result<()> {
        let Running { frames, thread } =
            self.running.take().ok_or_else(|| io::Error::other("the film is already closed"))?;
        drop(frames);
        thread.join().unwrap_or_else(|_| Err(io::Error::other("the film's encoder failed")))
    }
}
