//! What the peers' programs share. Each reads a job from standard input and prints its answer, both in JSON.

pub mod rigid;

use cpu_time::ProcessTime;
use serde_json::Value;

/// The job on standard input.
pub fn job() -> Value {
    serde_json::from_reader(std::io::stdin().lock()).expect("the job is JSON")
}

/// One number of a job.
pub fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

/// A job's list of lists of `N` numbers.
pub fn table<const N: usize>(value: &Value) -> Vec<[f64; N]> {
    value.as_array().expect("a list").iter().map(|row| std::array::from_fn(|column| number(&row[column]))).collect()
}

/// The CPU time of some work in seconds, and its result.
pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = ProcessTime::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}
