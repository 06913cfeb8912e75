//! Settles things that use each other, each after those that it uses.

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    /// On the path that is being followed.
    Open,
    Settled,
}

/// Calls `attempt` on each of `count` things. It returns the things that it had to wait for, and is called again once
/// those are settled. Returns each cycle that it met. Nothing here recurses, so a chain may be of any length.
pub fn settle(count: usize, mut attempt: impl FnMut(usize) -> Vec<usize>) -> Vec<Vec<usize>> {
    let mut progress = vec![Progress::Waiting; count];
    let mut cycles = Vec::new();
    let mut path: Vec<(usize, Vec<usize>)> = Vec::new();
    for root in 0..count {
        if progress[root] == Progress::Waiting {
            path.push((root, Vec::new()));
        }
        while let Some((thing, wanted)) = path.last_mut() {
            let thing = *thing;
            progress[thing] = Progress::Open;
            wanted.retain(|&other| progress[other] != Progress::Settled);
            if wanted.is_empty() {
                *wanted = attempt(thing);
                wanted.retain(|&other| progress[other] != Progress::Settled);
            }
            match wanted.pop() {
                Some(next) if progress[next] == Progress::Waiting => {
                    path.push((next, Vec::new()));
                    continue;
                }
                Some(next) => cycles.push(path.iter().map(|step| step.0).skip_while(|&step| step != next).collect()),
                None => {}
            }
            progress[thing] = Progress::Settled;
            path.pop();
        }
    }
    cycles
}

/// Says that these use each other in a ring.
pub fn cycle_message(names: impl Iterator<Item = String> + Clone) -> String {
    let ring: Vec<String> = names.clone().chain(names.take(1)).map(|name| format!("`{name}`")).collect();
    format!(
        "{} uses {}, which is a cycle: give one of them a value of its own",
        ring[0],
        ring[1..].join(", which uses ")
    )
}
