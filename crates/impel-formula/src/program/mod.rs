//! Register bytecode, and its evaluation for one body.

mod block;
mod compile;

use std::sync::Arc;

pub use block::{BLOCK, Evaluator, Source};

use crate::graph::Op;
use crate::{Field, Graph, Node, Variable};

/// Compiled formulas, which read inputs named by `I` and give one or more scalars. A clone shares the code.
#[derive(Clone, Debug)]
pub struct Program<I>(Arc<Compiled<I>>);

#[derive(Debug)]
struct Compiled<I> {
    /// Those that are uniform come first.
    inputs: Vec<I>,
    code: Code,
    graph: Graph<I>,
    roots: Vec<Node>,
}

/// The registers hold the constants, then the inputs, then the results.
#[derive(Debug, Default)]
struct Code {
    constants: usize,
    /// The registers before the inputs are read: the constants, then zeros. There are at least [`FEW_REGISTERS`].
    start: Vec<f64>,
    uniform_inputs: usize,
    /// Those that are the same for every body come first, and their registers are not reused.
    instructions: Vec<Instruction>,
    uniform_instructions: usize,
    /// The uniform registers that are outputs or that the other instructions read.
    broadcast: Vec<u32>,
    calls: Vec<(Arc<dyn Field>, [u8; 3])>,
    outputs: Vec<u32>,
    registers: usize,
}

#[derive(Clone, Copy, Debug)]
struct Instruction {
    op: Op,
    result: u32,
    /// Registers; spare ones repeat the first.
    operands: [u32; 4],
    /// For [`Op::Call`], an index into the calls.
    call: u32,
}

/// Setting up the registers is a large part of a short program's cost, so they come in two sizes before the heap.
const FEW_REGISTERS: usize = 32;
const MANY_REGISTERS: usize = 256;

impl<I: Variable> Program<I> {
    /// A program whose outputs are these numbers.
    pub fn constant(values: &[f64]) -> Self {
        let mut graph = Graph::new();
        let nodes: Vec<Node> = values.iter().map(|&value| graph.constant(value)).collect();
        graph.compile(&nodes)
    }

    /// The inputs that it reads, once each.
    pub fn inputs(&self) -> &[I] {
        &self.0.inputs
    }

    /// How many scalars it gives.
    pub fn outputs(&self) -> usize {
        self.0.roots.len()
    }

    /// Works out the outputs for one body, into the start of `outputs`: as many as both have.
    #[inline]
    pub fn eval(&self, mut read: impl FnMut(I) -> f64, outputs: &mut [f64]) {
        let Compiled { inputs, code, .. } = &*self.0;
        let (mut few, mut many, mut heap);
        let registers: &mut [f64] = if code.registers <= FEW_REGISTERS {
            few = [0.0; FEW_REGISTERS];
            few.copy_from_slice(&code.start[..FEW_REGISTERS]);
            &mut few
        } else if code.registers <= MANY_REGISTERS {
            many = [0.0; MANY_REGISTERS];
            many[..code.constants].copy_from_slice(&code.start[..code.constants]);
            &mut many
        } else {
            heap = code.start.clone();
            &mut heap
        };
        for (register, &input) in registers[code.constants..].iter_mut().zip(inputs) {
            *register = read(input);
        }
        code.run(&code.instructions, registers);
        for (output, &register) in outputs.iter_mut().zip(&code.outputs) {
            *output = registers[register as usize];
        }
    }

    /// The first output, for one body.
    #[inline]
    pub fn scalar(&self, read: impl FnMut(I) -> f64) -> f64 {
        let mut output = [0.0];
        self.eval(read, &mut output);
        output[0]
    }

    /// The first three outputs, for one body; zero where it has fewer.
    #[inline]
    pub fn vector(&self, read: impl FnMut(I) -> f64) -> [f64; 3] {
        let mut output = [0.0; 3];
        self.eval(read, &mut output);
        output
    }

    /// Working space in which to run it on blocks of bodies. Making one allocates, so keep it for many blocks.
    pub fn evaluator(&self) -> Evaluator<I> {
        Evaluator::new(self.clone())
    }

    pub(crate) fn source(&self) -> (&Graph<I>, &[Node]) {
        (&self.0.graph, &self.0.roots)
    }
}

impl Code {
    /// Runs instructions on registers whose constants and inputs are filled in.
    fn run(&self, instructions: &[Instruction], registers: &mut [f64]) {
        for instruction in instructions {
            let value = self.result(instruction, |k| registers[instruction.operands[k] as usize]);
            registers[instruction.result as usize] = value;
        }
    }

    #[inline(always)]
    fn result(&self, instruction: &Instruction, operand: impl Fn(usize) -> f64) -> f64 {
        match instruction.op {
            Op::Call => {
                let (field, orders) = &self.calls[instruction.call as usize];
                field.derivative([operand(0), operand(1), operand(2)], *orders)
            }
            op => op.apply(operand),
        }
    }
}
