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
