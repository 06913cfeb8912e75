//! Runs a program on a block of bodies at once, so that decoding an instruction is paid for once a block.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::{Code, Compiled, Instruction, Program};
use crate::Variable;
use crate::elementary::{Cos, Elementary, Exp, Ln, Sin};
use crate::graph::Op;

/// The most bodies in a block.
pub const BLOCK: usize = 256;

/// The bodies in one vector.
const WIDTH: usize = 8;

/// Where an input's values for a block come from.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// One for each body, from the start of the slice.
    Column(&'a [f64]),
    /// The same for all of them.
    Uniform(f64),
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Lanes([f64; BLOCK]);

/// Where a register's values are, during one call of [`Evaluator::eval`].
#[derive(Clone, Copy, Debug)]
struct Place(*const f64);

// SAFETY: a place is read only within the call that set it, while the evaluator is borrowed mutably.
unsafe impl Send for Place {}
// SAFETY: as above; no method that takes `&self` reads a place.
unsafe impl Sync for Place {}

/// Runs one [`Program`] on blocks of bodies. It gives the same bits as [`Program::eval`], on any CPU.
#[derive(Clone, Debug)]
pub struct Evaluator<I> {
    program: Program<I>,
    level: Level,
    scalars: Vec<f64>,
    lanes: Vec<Lanes>,
    places: Vec<Place>,
    len: usize,
}

impl<I: Variable> Evaluator<I> {
    pub(super) fn new(program: Program<I>) -> Self {
        let registers = program.0.code.registers;
        Self {
            level: Level::new(),
            scalars: program.0.code.start.clone(),
            lanes: vec![Lanes([f64::NAN; BLOCK]); registers],
            places: vec![Place(std::ptr::null()); registers],
            len: 0,
            program,
        }
    }

    /// Reads the uniform inputs and works out all that follows from them alone. Call it before the first block, even
    /// if there are none, and whenever they change.
    pub fn set_uniforms(&mut self, mut read: impl FnMut(I) -> f64) {
        let Compiled { inputs, code, .. } = &*self.program.0;
        for (scalar, &input) in self.scalars[code.constants..].iter_mut().zip(&inputs[..code.uniform_inputs]) {
            *scalar = read(input);
        }
        code.run(&code.instructions[..code.uniform_instructions], &mut self.scalars);
        for &register in &code.broadcast {
            let (Lanes(lanes), value) = (&mut self.lanes[register as usize], self.scalars[register as usize]);
            if lanes[0].to_bits() != value.to_bits() {
                lanes.fill(value);
            }
        }
    }

    /// Works out the outputs for `len` bodies. `read` is asked for each input that is not uniform.
    ///
    /// # Panics
    /// If `len` is more than [`BLOCK`], or a column is shorter than `len`.
    #[inline]
    pub fn eval<'a>(&mut self, len: usize, mut read: impl FnMut(I) -> Source<'a>) {
        assert!(len <= BLOCK);
        self.len = len;
        let Compiled { inputs, code, .. } = &*self.program.0;
        let padded = len.next_multiple_of(WIDTH);
        let lanes = self.lanes.as_mut_ptr();
        for (register, place) in self.places.iter_mut().enumerate() {
            *place = Place(lanes.wrapping_add(register).cast());
        }
        for (k, &input) in inputs.iter().enumerate().skip(code.uniform_inputs) {
            let register = code.constants + k;
            // SAFETY: there are lanes for each register, and nothing else refers to them.
            let own = unsafe { &mut (*lanes.add(register)).0 };
            match read(input) {
                Source::Column(column) if column.len() >= padded && !code.outputs.contains(&(register as u32)) => {
                    self.places[register] = Place(column.as_ptr());
                }
                Source::Column(column) => own[..len].copy_from_slice(&column[..len]),
                Source::Uniform(value) => own[..padded].fill(value),
            }
        }
        let columns = &self.places[code.constants..][code.uniform_inputs..inputs.len()];
        let streams = if len == BLOCK { columns } else { &[] };
        Machine { code, places: &self.places, streams, lanes, len }.dispatch(self.level);
    }

    /// An output's value for each body of the last block.
    #[inline]
    pub fn output(&self, output: usize) -> &[f64] {
        &self.lanes[self.program.0.code.outputs[output] as usize].0[..self.len]
    }
}

/// One block's evaluation.
///
/// Each register has its own `lanes`, which nothing else refers to. Its place points to those or to a borrowed column,
/// and so to at least `len` numbers rounded up to whole vectors. A result may overwrite one of its operands.
#[derive(Clone, Copy)]
struct Machine<'a> {
    code: &'a Code,
    places: &'a [Place],
    /// The inputs whose next block probably follows this one in memory.
    streams: &'a [Place],
    lanes: *mut Lanes,
    len: usize,
}

impl Machine<'_> {
    fn dispatch(self, level: Level) {
        dispatch!(level, simd => self.run(simd));
    }

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
        for (turn, instruction) in self.code.instructions[self.code.uniform_instructions..].iter().enumerate() {
            self.prefetch(turn);
            let result: *mut f64 = self.lanes.wrapping_add(instruction.result as usize).cast();
            // A macro, since a closure might be compiled without the chosen instruction set.
            macro_rules! each {
                (|$($operand:ident),+| $value:expr) => {{
                    let [$($operand,)+ ..] = instruction.operands;
                    $(let $operand = self.places[$operand as usize].0;)+
                    for start in (0..self.len.div_ceil(WIDTH)).map(|vector| vector * WIDTH) {
                        // SAFETY: the vector at `start` lies within every place and every register's lanes.
                        unsafe {
                            $(let $operand = f64x8::load_array(simd, $operand.add(start).cast::<[f64; WIDTH]>().read());)+
                            result.add(start).cast::<[f64; WIDTH]>().write($value.to_array());
                        }
                    }
                }};
            }
            match instruction.op {
                Op::Neg => each!(|a| -a),
                Op::Abs => each!(|a| a.abs()),
                Op::Sqrt => each!(|a| a.sqrt()),
                Op::Floor => each!(|a| a.floor()),
                Op::Ceil => each!(|a| a.ceil()),
                Op::Sin => self.elementary::<Sin>(instruction, result),
                Op::Cos => self.elementary::<Cos>(instruction, result),
                Op::Exp => self.elementary::<Exp>(instruction, result),
                Op::Ln => self.elementary::<Ln>(instruction, result),
                Op::Not => each!(|a| a.simd_eq(zero).select(one, zero)),
                Op::Add => each!(|a, b| a + b),
                Op::Sub => each!(|a, b| a - b),
                Op::Mul => each!(|a, b| a * b),
                Op::Div => each!(|a, b| a / b),
                Op::DivOrZero => each!(|a, b| b.simd_eq(zero).select(zero, a / b)),
                Op::Min => each!(|a, b| (a.simd_lt(b) | a.is_nan()).select(a, b)),
                Op::Max => each!(|a, b| (a.simd_gt(b) | a.is_nan()).select(a, b)),
                Op::Less => each!(|a, b| a.simd_lt(b).select(one, zero)),
                Op::LessOrEqual => each!(|a, b| a.simd_le(b).select(one, zero)),
                Op::Equal => each!(|a, b| a.simd_eq(b).select(one, zero)),
                Op::And => each!(|a, b| a.simd_eq(zero).select(zero, b)),
                Op::Or => each!(|a, b| a.simd_eq(zero).select(b, one)),
                Op::Select => each!(|a, b, c| a.simd_eq(zero).select(c, b)),
                Op::MulAdd => each!(|a, b, c| a * b + c),
                Op::MulSub => each!(|a, b, c| a * b - c),
                Op::SubMul => each!(|a, b, c| c - a * b),
                Op::MulMul => each!(|a, b, c| a * b * c),
                Op::MulDiv => each!(|a, b, c| a * b / c),
                Op::Dot => each!(|a, b, c, d| a * b + c * d),
                Op::Cross => each!(|a, b, c, d| a * b - c * d),
                Op::RootMulAdd => each!(|a, b, c| (a * b + c).sqrt()),
                Op::RootDot => each!(|a, b, c, d| (a * b + c * d).sqrt()),
                _ => self.one_at_a_time(instruction, result),
            }
        }
    }

    /// Each turn asks for half of one input's next block. The CPU's own guesses come too late for reads in bursts, and
    /// asking for everything at once would stall it too.
    #[inline(always)]
    fn prefetch(self, turn: usize) {
        const HALF: usize = BLOCK / 2;
        if let Some(stream) = self.streams.get(turn / 2) {
            let first = stream.0.wrapping_add(BLOCK + turn % 2 * HALF);
            (0..HALF / WIDTH).for_each(|line| prefetch(first.wrapping_add(line * WIDTH)));
        }
    }

    #[inline(always)]
    fn elementary<F: Elementary>(self, instruction: &Instruction, result: *mut f64) {
        let operand = self.places[instruction.operands[0] as usize].0;
        // SAFETY: a place holds at least `len` numbers, and nothing is written while this slice is in use.
        let arguments = unsafe { std::slice::from_raw_parts(operand, self.len) };
        let (mut values, mut all_usual) = ([0.0; BLOCK], true);
        for (value, &x) in values.iter_mut().zip(arguments) {
            *value = F::usual(x);
            all_usual &= F::is_usual(x);
        }
        if all_usual {
            // SAFETY: a register's lanes hold a whole block, and are not `values`.
            unsafe { result.copy_from_nonoverlapping(values.as_ptr(), self.len) };
        } else {
            self.one_at_a_time(instruction, result);
        }
    }

    #[inline(never)]
    fn one_at_a_time(self, instruction: &Instruction, result: *mut f64) {
        let places = instruction.operands.map(|register| self.places[register as usize].0);
        for body in 0..self.len {
            // SAFETY: `body` lies within every place and every register's lanes.
            unsafe { result.add(body).write(self.code.result(instruction, |k| places[k].add(body).read())) };
        }
    }
}

#[inline(always)]
fn prefetch(_address: *const f64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch of any address is only a hint.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}
