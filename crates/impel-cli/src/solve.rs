//! `impel solve`: constant-acceleration problems, with their working.

use std::fmt::Write;

use impel::kinematics::{self, Solution, Variable};
use impel_formula::Dimension;
use serde_json::{Map, json};

use crate::failure::{Failure, Result};
use crate::{console, flags, words};

const EXAMPLES: &str = "\
Examples:
  impel solve u=0 a=9.8 t=2
  impel solve u=0 v=100km/h t=5s m=1200kg";

#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Any of s (displacement), u (initial velocity), v (final velocity), a, t, F and m, with or without units
    #[arg(value_name = "NAME=VALUE", required = true)]
    givens: Vec<String>,
    /// Print the solutions as JSON
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<()> {
    let givens = regroup(&args.givens).iter().map(|text| given(text)).collect::<Result<Vec<_>>>()?;
    let solutions = kinematics::solve(&givens).map_err(|error| match error {
        kinematics::Error::Contradiction { equation, left, right, .. } => Failure::BadInput(format!(
            "the givens contradict each other: {equation} would need {} to equal {}; correct one or leave it out",
            words::rounded(left, 11),
            words::rounded(right, 11),
        )),
        error => Failure::bad_input(error),
    })?;
    if args.json {
        let entry = |solution: &Solution| -> Map<_, _> {
            Variable::ALL.iter().filter_map(|&v| Some((v.symbol().into(), solution.get(v)?.into()))).collect()
        };
        return console::print(format_args!(
            "{:#}",
            json!({ "solutions": solutions.iter().map(entry).collect::<Vec<_>>() })
        ));
    }
    let givens =
        givens.iter().map(|&(variable, value)| format!("{} = {}", variable.symbol(), quantity(variable, value)));
    let mut text = format!("Given {}:\n", words::list(givens, "and"));
    for (k, solution) in solutions.iter().enumerate() {
        if solutions.len() > 1 {
            _ = writeln!(text, "\nSolution {} of {}", k + 1, solutions.len());
        }
        text += &working(solution);
    }
    console::print(text)
}

/// Joins what the shell has split, as in `v=100 km/h` or `u = 3, t = 2` without quotes.
fn regroup(words: &[String]) -> Vec<String> {
    let words: Vec<_> = words.iter().flat_map(|word| word.split_whitespace()).collect();
    let mut givens: Vec<String> = Vec::new();
    for (k, word) in words.iter().enumerate() {
        let is_name =
            word.find('=').is_some_and(|at| at > 0) || words.get(k + 1).is_some_and(|next| next.starts_with('='));
        match givens.last_mut() {
            Some(given) if !is_name => _ = write!(given, " {word}"),
            _ => givens.push(word.to_string()),
        }
    }
    givens
}

fn given(text: &str) -> Result<(Variable, f64)> {
    let (name, value) = flags::assignment(text.trim_end_matches([',', ';']), "u=3")?;
    let Some(&variable) = Variable::ALL.iter().find(|v| name.eq_ignore_ascii_case(&v.symbol().to_string())) else {
        return Err(Failure::BadInput(format!(
            "`{name}` is not in the equations; use s (displacement), u (initial velocity), v (final velocity), \
             a (acceleration), t (time), F (force) or m (mass)"
        )));
    };
    let value =
        flags::number(value, Some(unit(variable).0)).map_err(|why| Failure::BadInput(format!("{text}: {why}")))?;
    Ok((variable, value))
}

fn unit(variable: Variable) -> (Dimension, &'static str) {
    match variable.symbol() {
        's' => (Dimension::LENGTH, "m"),
        'u' | 'v' => (Dimension::SPEED, "m/s"),
        'a' => (Dimension::ACCELERATION, "m/s²"),
        't' => (Dimension::TIME, "s"),
        'F' => (Dimension::FORCE, "N"),
        _ => (Dimension::MASS, "kg"),
    }
}

fn quantity(variable: Variable, value: f64) -> String {
    format!("{} {}", words::number(value), unit(variable).1)
}

/// A line for each step: the formula, the same with the numbers put in, the answer, and the equation that it comes from.
fn working(solution: &Solution) -> String {
    let put_in = |letter: char| {
        let value = Variable::ALL.iter().find(|v| v.symbol() == letter).and_then(|&v| solution.get(v));
        match value.map(words::number) {
            Some(number) if number.contains(['-', 'e']) => format!("({number})"),
            number => number.unwrap_or(letter.into()),
        }
    };
    let mut text = String::new();
    for step in solution.steps() {
        let rearranged = format!("{} = {}", step.variable.symbol(), step.formula);
        let numbers: String = step.formula.chars().map(put_in).collect();
        let answer = quantity(step.variable, solution.get(step.variable).unwrap_or(f64::NAN));
        let source = if rearranged == step.equation { String::new() } else { format!("   (from {})", step.equation) };
        _ = writeln!(text, "  {rearranged} = {numbers} = {answer}{source}");
    }
    text
}
