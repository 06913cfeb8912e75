//! Modes 1 and 2: triangles that reuse recent edges and vertices, and plain runs of indices.

use super::{Stream, unzigzag};

fn varint(stream: &mut Stream) -> Option<u32> {
    let mut value = 0;
    for shift in (0..32).step_by(7) {
        let byte = stream.byte()?;
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

pub fn sequence(mut stream: Stream, count: usize) -> Option<Vec<u32>> {
    stream.byte().filter(|&header| header == 0xd1)?;
    let mut lasts = [0_u32; 2];
    let next = |_| {
        let code = varint(&mut stream)?;
        let last = &mut lasts[code as usize & 1];
        *last = last.wrapping_add(unzigzag(code >> 1));
        Some(*last)
    };
    (0..count).map(next).collect()
}

/// What a triangle can refer to. The newest edge and vertex come first.
#[derive(Default)]
struct Recent {
    edges: [[u32; 2]; 16],
    vertices: [u32; 16],
    /// The lowest index not yet used, and the last one that was spelled out.
    next: u32,
    last: u32,
}

fn push<T>(recent: &mut [T; 16], newest: T) {
    recent.rotate_right(1);
    recent[0] = newest;
}

impl Recent {
    fn fresh(&mut self) -> u32 {
        self.next = self.next.wrapping_add(1);
        self.next.wrapping_sub(1)
    }

    fn shifted(&mut self, by: u32) -> u32 {
        self.last = self.last.wrapping_add(by);
        self.last
    }

    fn on_edge(&mut self, code: u8, data: &mut Stream) -> Option<[u32; 3]> {
        let ([a, b], low) = (self.edges[usize::from(code >> 4)], code & 15);
        let c = match low {
            0 => self.fresh(),
            1..13 => self.vertices[usize::from(low)],
            13 => self.shifted(u32::MAX),
            14 => self.shifted(1),
            _ => self.shifted(unzigzag(varint(data)?)),
        };
        if !(1..13).contains(&low) {
            push(&mut self.vertices, c);
        }
        Some([a, b, c])
    }

    fn apart(&mut self, code: u8, table: &[u8], data: &mut Stream) -> Option<[u32; 3]> {
        let pair = if code < 0xfe { table[usize::from(code & 15)] } else { data.byte()? };
        if code >= 0xfe && pair == 0 {
            self.next = 0;
        }
        let (earlier, mut corners) = (self.vertices, [0; 3]);
        for (corner, source) in corners.iter_mut().zip([if code == 0xff { 15 } else { 0 }, pair >> 4, pair & 15]) {
            *corner = match source {
                0 => self.fresh(),
                15 => self.shifted(unzigzag(varint(data)?)),
                _ => earlier[usize::from(source) - 1],
            };
            if matches!(source, 0 | 15) {
                push(&mut self.vertices, *corner);
            }
        }
        push(&mut self.edges, [corners[1], corners[0]]);
        Some(corners)
    }
}

pub fn triangles(mut stream: Stream, count: usize) -> Option<Vec<u32>> {
    stream.byte().filter(|&header| header == 0xe1)?;
    let (codes, table) = (stream.take(count)?, stream.take_last(16)?);
    let (mut recent, mut indices) = (Recent::default(), Vec::with_capacity(3 * count));
    for &code in codes {
        let [a, b, c] =
            if code < 0xf0 { recent.on_edge(code, &mut stream)? } else { recent.apart(code, table, &mut stream)? };
        push(&mut recent.edges, [c, b]);
        push(&mut recent.edges, [a, c]);
        indices.extend([a, b, c]);
    }
    Some(indices)
}
