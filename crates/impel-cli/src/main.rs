//! The `impel` command.

fn main() {}
