//! The runs that lie side by side in a table, and the clock of each column.
//!
//! Capstone and Logger Pro name the run in each heading. In a spreadsheet, a run begins where the columns repeat. phyphox
//! has one run, but gives a quantity its own column of times wherever it is sampled at other moments.

use impel::internal::Header;

use super::heading::Meaning;

pub struct Run {
    /// What `--run` calls it: the number in its name, or else its place from 1.
    pub number: u64,
    pub name: Option<String>,
    /// Its columns, from the left.
    pub places: Vec<usize>,
}

/// `meanings` has one for each header.
pub fn find(headers: &[Header], meanings: &[Option<Meaning>]) -> Vec<Run> {
    let is_time = |place: &usize| meanings[*place] == Some(Meaning::Time);
    let mut blocks: Vec<Run> = Vec::new();
    for (place, header) in headers.iter().enumerate() {
        let block = match &header.run {
            Some(_) => blocks.iter_mut().rfind(|block| block.name == header.run),
            None => blocks.last_mut().filter(|block| {
                let has_begun = || block.places.iter().any(is_time) && !block.places.last().is_some_and(is_time);
                block.name.is_none() && !(is_time(&place) && has_begun())
            }),
        };
        match block {
            Some(block) => block.places.push(place),
            None => blocks.push(Run { number: 0, name: header.run.clone(), places: vec![place] }),
        }
    }
    let mut runs: Vec<Run> = Vec::new();
    for block in blocks {
        let is_apart = |run: &Run| {
            let is_same = |a: usize, b: usize| match meanings[a] {
                Some(_) => meanings[a] == meanings[b],
                None => !headers[a].name.is_empty() && headers[a].name == headers[b].name,
            };
            let repeats = |&new: &usize| !is_time(&new) && run.places.iter().any(|&old| is_same(old, new));
            let have_clocks = block.places.iter().any(is_time) && run.places.iter().any(is_time);
            (have_clocks && block.name.is_some() && run.name.is_some()) || block.places.iter().any(repeats)
        };
        match runs.last_mut().filter(|run| !is_apart(run)) {
            Some(run) => {
                run.places.extend(block.places);
                run.places.sort_unstable();
                run.name = run.name.take().or(block.name);
            }
            None => runs.push(block),
        }
    }
    number(&mut runs);
    runs
}

fn number(runs: &mut [Run]) {
    let named = |run: &Run| run.name.as_ref()?.split(|c: char| !c.is_ascii_digit()).find_map(|part| part.parse().ok());
    let mut numbers: Vec<u64> = runs.iter().zip(1..).map(|(run, place)| named(run).unwrap_or(place)).collect();
    if numbers.iter().collect::<std::collections::BTreeSet<_>>().len() < runs.len() {
        numbers = (1..).take(runs.len()).collect();
    }
    runs.iter_mut().zip(numbers).for_each(|(run, number)| run.number = number);
}

impl Run {
    /// The nearest of `clocks` to a column's left. There is none if several could be meant, as when two stand together or
    /// one stands last.
    pub fn clock_of(&self, place: usize, clocks: &[usize]) -> Option<usize> {
        let leads = |clock: &usize| {
            self.places.iter().find(|&next| next > clock).is_some_and(|next| clocks.binary_search(next).is_err())
        };
        match clocks {
            [only] => Some(*only),
            _ if clocks.iter().all(leads) => clocks.iter().copied().rfind(|&clock| clock < place),
            _ => None,
        }
    }
}
