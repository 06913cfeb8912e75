use std::io::Cursor;

use impel_render::{Film, Gif, Image, Mp4};
use shiguredo_mp4::Decode;
use shiguredo_mp4::boxes::MoovBox;

use crate::support::*;

/// A ball that crosses the picture and goes through every hue, thirty frames in a second.
fn frames() -> Vec<Image> {
    let ball = "[[body]]\nposition = [2, 5]\nvelocity = [16, 0]\nradius = 2\ncolor = 'hsl(360*t, 1, 0.5)'";
    let mut run = Run::of(&format!("{}{ball}", SHEET.replace("[400, 200]", "[201, 101]")));
    (0..30).map(|k| run.picture(f64::from(k) / 30.0)).collect()
}

fn record(mut film: Box<dyn Film + '_>, frames: &[Image]) {
    (1..).zip(frames).for_each(|(k, frame)| film.add(frame, f64::from(k) / 30.0).unwrap());
    film.finish().unwrap();
}

#[test]
fn a_gif_plays_back_its_frames_on_time() {
    let (frames, mut file) = (frames(), Vec::new());
    record(Box::new(Gif::new(&mut file, &frames[0]).unwrap()), &frames);
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let (mut screen, mut length) = (vec![[0; 4]; 201 * 101], 0);
    for (part, frame) in options.read_info(&file[..]).unwrap().into_iter().map(Result::unwrap).zip(&frames) {
        let [left, top, width] = [part.left, part.top, part.width].map(usize::from);
        for (k, &pixel) in
            part.buffer.as_chunks().0.iter().enumerate().filter(|(_, pixel): &(_, &[u8; 4])| pixel[3] > 0)
        {
            screen[(top + k / width) * 201 + left + k % width] = pixel;
        }
        length += part.delay;
        let worst = screen.as_flattened().iter().zip(frame.bytes()).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(worst < Some(40), "{worst:?} levels off at {length}");
    }
    assert_eq!(length, 100);
}

#[test]
fn an_mp4_has_its_index_first_and_its_true_length() {
    let (frames, mut file) = (frames(), Cursor::new(Vec::new()));
    record(Box::new(Mp4::new(&mut file, [201, 101], 30.0, 30).unwrap()), &frames);
    let find = |name: &[u8]| file.get_ref().windows(4).position(|window| window == name).unwrap() - 4;
    assert!(find(b"moov") < find(b"mdat"));
    let (index, _) = MoovBox::decode(&file.get_ref()[find(b"moov")..]).unwrap();
    let track = &index.trak_boxes[0];
    assert_eq!(track.mdia_box.mdhd_box.duration, u64::from(track.mdia_box.mdhd_box.timescale.get()));
    assert_eq!([track.tkhd_box.width.integer, track.tkhd_box.height.integer], [202, 102]);
}

#[test]
fn an_mp4_declares_a_level_that_covers_its_bit_rate() {
    let mut state = 1u32;
    let mut speck = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let grey = (state >> 26) as u8 + 96;
        [grey, grey, grey, 255]
    };
    let mut file = Cursor::new(Vec::new());
    let mut film = Box::new(Mp4::new(&mut file, [320, 240], 60.0, 6).unwrap());
    for frame in 1..=6 {
        let image = Image { width: 320, height: 240, pixels: (0..320 * 240).map(|_| speck()).collect() };
        film.add(&image, f64::from(frame) / 60.0).unwrap();
    }
    film.finish().unwrap();
    let bytes = file.into_inner();
    let find = |name: &[u8]| bytes.windows(4).position(|window| window == name).unwrap() + 4;
    // By its size alone the film would be level 3.1, which allows 14 Mbit/s. Level 3.2 allows 20, and 4.1 allows 50.
    let megabits = (bytes.len() - find(b"mdat")) as f64 * 8e-6 / 0.1;
    let wanted = if megabits > 20.0 { 41 } else { 32 };
    assert!((14.0..50.0).contains(&megabits), "{megabits}");
    let configuration = &bytes[find(b"avcC")..];
    assert_eq!([configuration[3], configuration[11]], [wanted; 2]);
}
