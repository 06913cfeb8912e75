//! Turns nodes into bytecode: hoists what is uniform, fuses products into their users, and assigns registers.

use std::sync::Arc;

use super::{Code, Compiled, FEW_REGISTERS, Instruction, Program};
use crate::graph::{Op, Term};
use crate::{Graph, Node, Variable};

impl<I: Variable> Graph<I> {
    /// A program with an output for each of these nodes.
    pub fn compile(&self, outputs: &[Node]) -> Program<I> {
        let mut graph = Graph::new();
        let roots = graph.copy_from(self, outputs);
        let expanded = graph.expand_powers(&roots);
        let (inputs, code) = Compiler::new(&graph, &expanded).finish(&expanded);
        Program(Arc::new(Compiled { inputs, code, graph, roots }))
    }
}

/// An instruction that has no registers yet.
struct Step {
    node: Node,
    op: Op,
    operands: Vec<Node>,
}

/// The vectors are indexed by node.
struct Compiler<'a, I> {
    graph: &'a Graph<I>,
    order: Vec<Node>,
    uniform: Vec<bool>,
    /// How many operands and outputs are still to read it.
    readers: Vec<u32>,
    register: Vec<u32>,
    free: Vec<u32>,
    code: Code,
}

impl<'a, I: Variable> Compiler<'a, I> {
    fn new(graph: &'a Graph<I>, roots: &[Node]) -> Self {
        let order = graph.reachable(roots);
        let (mut uniform, mut readers) = (vec![true; graph.len()], vec![0; graph.len()]);
        for &node in &order {
            let term = graph.term(node);
            uniform[node.index()] = match term {
                Term::Input(input) => input.is_uniform(),
                _ => term.operands().iter().all(|operand| uniform[operand.index()]),
            };
            term.operands().iter().for_each(|operand| readers[operand.index()] += 1);
        }
        roots.iter().for_each(|root| readers[root.index()] += 1);
        Self { graph, order, uniform, readers, register: vec![0; graph.len()], free: Vec::new(), code: Code::default() }
    }

    fn finish(mut self, roots: &[Node]) -> (Vec<I>, Code) {
        let inputs = self.place_leaves();
        let (hoisted, varying): (Vec<Step>, Vec<Step>) =
            self.steps(roots).into_iter().partition(|step| self.uniform[step.node.index()]);
        self.code.uniform_instructions = hoisted.len();
        hoisted.iter().chain(&varying).for_each(|step| self.emit(step));

        let read = varying.iter().flat_map(|step| &step.operands).chain(roots);
        let shared = read.filter(|node| self.uniform[node.index()]);
        self.code.broadcast = shared.map(|node| self.register[node.index()]).collect();
        self.code.broadcast.sort_unstable();
        self.code.broadcast.dedup();
        self.code.outputs = roots.iter().map(|root| self.register[root.index()]).collect();
        self.code.start.resize(self.code.registers.max(FEW_REGISTERS), 0.0);
        (inputs, self.code)
    }

    /// Gives registers to the constants and inputs, and lists the inputs in that order.
    fn place_leaves(&mut self) -> Vec<I> {
        let graph = self.graph;
        let constants: Vec<_> = self.order.iter().filter_map(|&node| Some((node, graph.as_constant(node)?))).collect();
        let mut inputs: Vec<_> = self.order.iter().filter_map(|&node| Some((node, graph.as_input(node)?))).collect();
        inputs.sort_by_key(|(_, input)| !input.is_uniform());
        for node in constants.iter().map(|leaf| leaf.0).chain(inputs.iter().map(|leaf| leaf.0)) {
            self.register[node.index()] = self.take_register();
        }
        self.code.constants = constants.len();
        self.code.start = constants.into_iter().map(|(_, value)| value).collect();
        self.code.uniform_inputs = inputs.partition_point(|(_, input)| input.is_uniform());
        inputs.into_iter().map(|(_, input)| input).collect()
    }

    /// The operations, in order. Users are visited first, so that each can absorb what only it reads.
    fn steps(&self, roots: &[Node]) -> Vec<Step> {
        let mut needed = vec![false; self.graph.len()];
        roots.iter().for_each(|root| needed[root.index()] = true);
        let mut steps = Vec::new();
        for &node in self.order.iter().rev() {
            let term = self.graph.term(node);
            let (op, operands) = match term {
                Term::Call { .. } if needed[node.index()] => (Op::Call, term.operands().to_vec()),
                Term::Apply { op, operands: [a, b, _], .. } if needed[node.index()] => {
                    self.fuse(node, op, a, b).unwrap_or_else(|| (op, term.operands().to_vec()))
                }
                _ => continue,
            };
            operands.iter().for_each(|operand| needed[operand.index()] = true);
            steps.push(Step { node, op, operands });
        }
        steps.reverse();
        steps
    }

    /// The operands of a node, if it is that operation and the user can absorb it.
    fn absorb(&self, user: Node, wanted: Op, node: Node) -> Option<[Node; 2]> {
        let is_private = self.readers[node.index()] == 1 && self.uniform[node.index()] == self.uniform[user.index()];
        match self.graph.term(node) {
            Term::Apply { op, operands: [a, b, _], .. } if op == wanted && is_private => Some([a, b]),
            _ => None,
        }
    }

    fn fuse(&self, user: Node, op: Op, left: Node, right: Node) -> Option<(Op, Vec<Node>)> {
        if op == Op::Sqrt {
            let [a, b] = self.absorb(user, Op::Add, left)?;
            let (sum, operands) = self.fuse(user, Op::Add, a, b)?;
            return Some((if sum == Op::Dot { Op::RootDot } else { Op::RootMulAdd }, operands));
        }
        let factors = |node| self.absorb(user, Op::Mul, node);
        Some(match (op, factors(left), factors(right)) {
            (Op::Add, Some([a, b]), Some([c, d])) => (Op::Dot, vec![a, b, c, d]),
            (Op::Sub, Some([a, b]), Some([c, d])) => (Op::Cross, vec![a, b, c, d]),
            (Op::Add, Some([a, b]), _) => (Op::MulAdd, vec![a, b, right]),
            (Op::Add, _, Some([a, b])) => (Op::MulAdd, vec![a, b, left]),
            (Op::Sub, Some([a, b]), _) => (Op::MulSub, vec![a, b, right]),
            (Op::Sub, _, Some([a, b])) => (Op::SubMul, vec![a, b, left]),
            (Op::Mul, Some([a, b]), _) => (Op::MulMul, vec![a, b, right]),
            (Op::Mul, _, Some([a, b])) => (Op::MulMul, vec![a, b, left]),
            (Op::Div, Some([a, b]), _) => (Op::MulDiv, vec![a, b, right]),
            _ => return None,
        })
    }

    fn emit(&mut self, step: &Step) {
        let mut operands = [self.register[step.operands[0].index()]; 4];
        for (register, operand) in operands.iter_mut().zip(&step.operands) {
            let index = operand.index();
            *register = self.register[index];
            self.readers[index] -= 1;
            if self.readers[index] == 0 && !self.uniform[index] && self.graph.as_input(*operand).is_none() {
                self.free.push(*register);
            }
        }
        let call = self.code.calls.len() as u32;
        if let Term::Call { field, orders, .. } = self.graph.term(step.node) {
            self.code.calls.push((self.graph.field(field).clone(), orders));
        }
        let result = self.take_register();
        self.register[step.node.index()] = result;
        self.code.instructions.push(Instruction { op: step.op, result, operands, call });
    }

    fn take_register(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.code.registers += 1;
            self.code.registers as u32 - 1
        })
    }
}
