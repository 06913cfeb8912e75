//! H.264 in an MP4 file. Each frame goes to the file as soon as it is coded; only the index stays in memory.

use std::io::{self, Seek, SeekFrom, Write};
use std::num::NonZeroU32;

use rusty_h264_common::{BitWriter, NalUnit, NalUnitType, YuvFrame};
use rusty_h264_encoder::{Encoder, EncoderConfig, Pps, Sps};
use shiguredo_mp4::TrackKind;
use shiguredo_mp4::bitstream::h264::{self, H264NalUnitType, H264SampleEntryConfig, LengthSize};
use shiguredo_mp4::boxes::SampleEntry;
use shiguredo_mp4::mux::{Mp4FileMuxer, Mp4FileMuxerOptions, Sample, estimate_maximum_moov_box_size};

use super::Film;
use super::level::Demand;
use crate::raster::Image;

/// Ticks to a second. The usual frame rates all divide it.
const TIMESCALE: NonZeroU32 = NonZeroU32::new(90_000).unwrap();
/// H.264's quantiser, from 0 to 51. At this one, thin lines and text stay clean.
const QUANTISER: u8 = 21;
/// A player can seek to a key frame at once.
const SECONDS_BETWEEN_KEY_FRAMES: f64 = 2.0;
/// The index goes at the front, where a browser wants it, if the film has no more frames than this.
const INDEXED_IN_FRONT: usize = 1 << 20;

/// Writes an MP4 file in H.264's constrained baseline profile, which everything plays.
pub struct Mp4<W> {
    out: W,
    encoder: Encoder,
    muxer: Mp4FileMuxer,
    /// How to decode the frames. It goes with the first.
    entry: Option<SampleEntry>,
    /// The sequence's parameters, as the index has them until the level is known.
    sps: Vec<u8>,
    demand: Demand,
    planes: YuvFrame,
    /// The film so far, in bytes and in ticks.
    position: u64,
    length: u64,
}

impl<W: Write + Seek> Mp4<W> {
    /// Starts a film of about `frames` frames, at about `rate` a second. An odd width or height grows by one.
    pub fn new(mut out: W, size: [usize; 2], rate: f64, frames: usize) -> io::Result<Self> {
        let [width, height] = size.map(|side| side.next_multiple_of(2));
        let mut config = EncoderConfig::baseline(width, height);
        config.qp = QUANTISER;
        config.aq_strength = 0.0;
        // The preset leaves weighted prediction on, which this profile forbids (H.264, A.2.1).
        config.weightp = false;
        config.framerate = rate as f32;
        config.gop_size = (SECONDS_BETWEEN_KEY_FRAMES * rate).clamp(1.0, 250.0) as u32;
        let demand = Demand::new([config.mb_width(), config.mb_height()], rate);
        config.level_idc = demand.level()?;
        // The muxer takes them without their four-byte start codes.
        let sets = [with_colors(&Sps::from_config(&config)), Pps::from_config(&config).to_nal()];
        let [sps, pps] = sets.map(|set| [set.to_annex_b().split_off(4)]);
        let entry = h264::build_avc1_box(&sps, &pps, &H264SampleEntryConfig { length_size: LengthSize::FourBytes });
        let reserved_moov_box_size = estimate_maximum_moov_box_size(&[frames.min(INDEXED_IN_FRONT)]);
        let options = Mp4FileMuxerOptions { reserved_moov_box_size, ..Default::default() };
        let muxer = Mp4FileMuxer::with_options(options).map_err(io::Error::other)?;
        out.write_all(muxer.initial_boxes_bytes())?;
        Ok(Self {
            out,
            encoder: Encoder::new(config).map_err(io::Error::other)?,
            position: muxer.initial_boxes_bytes().len() as u64,
            muxer,
            entry: Some(SampleEntry::Avc1(entry.map_err(io::Error::other)?)),
            sps: sps.concat(),
            demand,
            planes: YuvFrame::black(width, height),
            length: 0,
        })
    }
}

impl<W: Write + Seek> Film for Mp4<W> {
    fn add(&mut self, image: &Image, until: f64) -> io::Result<()> {
        convert(image, &mut self.planes);
        let coded = self.encoder.encode_planes(&self.planes.as_planes()).map_err(io::Error::other)?;
        let (mut data_size, mut keyframe) = (0, false);
        for unit in h264::parse_annexb_nal_units(&coded).map_err(io::Error::other)? {
            if matches!(unit.nal_unit_type, H264NalUnitType::IdrSlice | H264NalUnitType::NonIdrSlice) {
                keyframe |= unit.nal_unit_type == H264NalUnitType::IdrSlice;
                self.out.write_all(&(unit.data.len() as u32).to_be_bytes())?;
                self.out.write_all(unit.data)?;
                data_size += 4 + unit.data.len();
            }
        }
        let ticks = (until * f64::from(TIMESCALE.get())).round() as u64;
        let duration = ticks.saturating_sub(self.length).clamp(1, i32::MAX as u64);
        let sample = Sample {
            track_kind: TrackKind::Video,
            sample_entry: self.entry.take(),
            keyframe,
            timescale: TIMESCALE,
            duration: duration as u32,
            composition_time_offset: None,
            data_offset: self.position,
            data_size,
        };
        self.position += data_size as u64;
        self.demand.add(data_size, self.length as f64 / f64::from(TIMESCALE.get()))?;
        self.length += duration;
        self.muxer.append_sample(&sample).map_err(io::Error::other)
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        let level = self.demand.final_level()?;
        for (offset, bytes) in self.muxer.finalize().map_err(io::Error::other)?.offset_and_bytes_pairs() {
            let mut boxes = bytes.to_vec();
            declare_level(&mut boxes, &self.sps, level);
            self.out.seek(SeekFrom::Start(offset))?;
            self.out.write_all(&boxes)?;
        }
        self.out.flush()
    }
}

/// Writes the level into the decoder's configuration, if these bytes of the index hold it. It stands there twice: five
/// bytes before the sequence's parameters (ISO/IEC 14496-15, `avcC`), and as their fourth byte.
fn declare_level(boxes: &mut [u8], sps: &[u8], level: u8) {
    if let Some(at @ 5..) = boxes.windows(sps.len()).position(|bytes| bytes == sps) {
        (boxes[at - 5], boxes[at + 3]) = (level, level);
    }
}

/// The sequence's parameters, saying that its colours are BT.709's; otherwise players guess from the picture's size.
/// The encoder's own end with "no video usability information" and a stop bit, which this replaces (H.264, E.1.1).
fn with_colors(sps: &Sps) -> NalUnit {
    let mut plain = BitWriter::new();
    sps.write_rbsp(&mut plain);
    let bits: Vec<bool> =
        plain.into_bytes().iter().flat_map(|byte| (0..8).rev().map(move |k| byte >> k & 1 == 1)).collect();
    let stop = bits.iter().rposition(|&bit| bit).unwrap_or(1);
    let mut out = BitWriter::new();
    bits[..stop - 1].iter().for_each(|&bit| out.write_bit(bit));
    out.write_bits(0b1001, 4); // present; no aspect ratio; no overscan; a signal type
    out.write_bits(0b10101, 5); // format unspecified; limited range; a colour description
    out.write_bits(0x01_0d_01, 24); // BT.709 primaries; sRGB transfer; BT.709 matrix
    out.write_bits(0, 6); // no chroma place, timing, reference decoders, picture structure or restrictions
    out.rbsp_trailing_bits();
    NalUnit::new(3, NalUnitType::Sps, out.into_bytes())
}

/// sRGB to limited-range BT.709 Y′CbCr, with colour at half the resolution. The last row and column fill any gap.
fn convert(image: &Image, planes: &mut YuvFrame) {
    let (width, half) = (planes.width, planes.width / 2);
    let mut rows = [vec![[0; 4]; width], vec![[0; 4]; width]];
    let chroma = planes.u.chunks_mut(half).zip(planes.v.chunks_mut(half));
    for (pair, (luma, (blue, red))) in planes.y.chunks_mut(2 * width).zip(chroma).enumerate() {
        for (k, (row, luma)) in rows.iter_mut().zip(luma.chunks_mut(width)).enumerate() {
            let source = &image.pixels[(2 * pair + k).min(image.height - 1) * image.width..][..image.width];
            row[..image.width].copy_from_slice(source);
            row[width - 1] = source[image.width - 1];
            for (y, &pixel) in luma.iter_mut().zip(row.iter()) {
                let word = u32::from_le_bytes(pixel);
                let (r, g, b) = ((word & 255) as u16, (word >> 8 & 255) as u16, (word >> 16 & 255) as u16);
                *y = ((47 * r + 157 * g + 16 * b + (16 << 8) + 128) >> 8) as u8;
            }
        }
        let squares = rows[0].as_chunks::<2>().0.iter().zip(rows[1].as_chunks::<2>().0);
        for ((cb, cr), (above, below)) in blue.iter_mut().zip(red).zip(squares) {
            // Red and blue are summed side by side in one word.
            let word = u32::from_le_bytes;
            let sum = |mask: u32| {
                (word(above[0]) & mask) + (word(above[1]) & mask) + (word(below[0]) & mask) + (word(below[1]) & mask)
            };
            let (outer, green) = (sum(0x00ff_00ff) + 0x0002_0002, sum(0xff00) + 0x200);
            let (r, g, b) = ((outer >> 2 & 255) as u16, (green >> 10) as u16, (outer >> 18) as u16);
            *cb = ((112 * b + (128 << 8) + 128 - 26 * r - 86 * g) >> 8) as u8;
            *cr = ((112 * r + (128 << 8) + 128 - 102 * g - 10 * b) >> 8) as u8;
        }
    }
}
