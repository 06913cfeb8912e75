//! Guesses which bones are meant to swing, from their names and from the shape of the tree.

use super::Model;
use crate::Preset;

/// Words that name what swings. A plural counts too.
const SWINGING: [(Preset, &str); 5] = [
    (Preset::Tail, "tail tentacle trunk tongue fin"),
    (Preset::Hair, "hair ponytail pigtail twintail braid bang fringe mane beard ribbon scarf tassel"),
    (Preset::Antenna, "antenna antennae ear feather whisker feeler plume"),
    (Preset::Rope, "rope chain cord cable strap string pendant earring"),
    (Preset::Skirt, "skirt cape cloak coat dress robe sleeve cloth"),
];
/// Words that name what animators key themselves.
const KEYED: &str = "root hip pelvis spine torso chest neck head jaw shoulder clavicle arm forearm hand finger thumb \
                     index middle ring little pinky leg thigh calf shin foot toe wing";
/// The fewest bones in an unbranched run that is a likely chain whatever its name.
const SHORTEST_RUN: usize = 3;

/// A bone that could start a chain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    /// The first bone that would swing.
    pub bone: usize,
    /// What suits it. None where an avatar has settings of its own for it.
    pub preset: Option<Preset>,
}

/// The words of a name such as `b_LeftForeArm_010`, in small letters.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in name.chars() {
        spaced.extend((letter.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        last = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn has_any(words: &[String], of: &str) -> bool {
    of.split_whitespace().any(|known| words.iter().any(|word| matches!(word.strip_prefix(known), Some("" | "s"))))
}

impl Model {
    /// An avatar's own spring bones, and then any other likely chains in the tree's order.
    pub fn likely_chains(&self) -> Vec<Suggestion> {
        let own = crate::vrm::springs(self).map(|springs| springs.chains).unwrap_or_default();
        let mut found: Vec<_> = own.iter().map(|chain| Suggestion { bone: chain.bone, preset: None }).collect();
        let mut taken = vec![false; self.nodes.len()];
        own.iter()
            .flat_map(|chain| self.lineage(chain.bone).chain(self.subtree(chain.bone).iter().copied()))
            .for_each(|node| taken[node] = true);
        let runs = self.runs();
        let has_skin = self.nodes.iter().any(|node| node.skin.is_some());
        for &bone in &self.order {
            let node = &self.nodes[bone];
            if taken[bone] || node.parent.is_none() || (has_skin && node.skin.is_none()) {
                continue;
            }
            let words = words(&node.name);
            let named = SWINGING.iter().rev().find(|(_, known)| has_any(&words, known)).map(|&(preset, _)| preset);
            if let Some(preset) = named.or((runs[bone] >= SHORTEST_RUN).then_some(Preset::Tail)) {
                found.push(Suggestion { bone, preset: Some(preset) });
                self.subtree(bone).iter().for_each(|&node| taken[node] = true);
            }
        }
        found
    }

    /// By node: how many bones run from it to a leaf, if none of them forks or is part of a limb.
    fn runs(&self) -> Vec<usize> {
        let mut runs = vec![0; self.nodes.len()];
        for &node in self.order.iter().rev().filter(|&&node| !has_any(&words(&self.nodes[node].name), KEYED)) {
            runs[node] = match *self.nodes[node].children {
                [] => 1,
                [child] if runs[child] > 0 => runs[child] + 1,
                _ => 0,
            };
        }
        runs
    }
}
