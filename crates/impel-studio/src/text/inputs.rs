//! Changes to a text's `[[input]]` tables, and to the `duration` that has to cover them.

use impel::internal::toml::{Node, Value};

use super::patch::{Patch, table_under};

pub const HEADER: &str = "[[input]]";

/// Cuts a text's inputs, but for the first `kept`. Gives the rest of the text, those that were cut as tables, and how many
/// are left. No table can follow an inline list, so that is cut whole.
pub fn cut(text: &str, kept: usize) -> Option<(String, String, usize)> {
    let (mut cut, mut left) = (String::new(), 0);
    let rest = Patch::apply(text, |scene, patch| {
        let Some(inputs) = scene.get("input") else { return };
        if matches!(inputs.items(), [first, ..] if patch.has_header(first)) {
            left = kept.min(inputs.items().len());
            for table in &inputs.items()[left..] {
                cut.extend(["\n", patch.remove_table(table).unwrap_or_default().trim_end(), "\n"]);
            }
            return;
        }
        cut.extend(inputs.one_or_more().iter().map(|table| table_under(HEADER, table)));
        patch.remove(scene, "input");
    })?;
    Some((rest, cut, left))
}

/// The text, less every input's change of this param.
pub fn without_changes(text: &str, param: &str) -> Option<String> {
    Patch::apply(text, |scene, patch| {
        let inputs = scene.get("input").map_or(&[][..], Node::one_or_more);
        let changes = |input: &&Node| input.get("params").is_some_and(|params| params.get(param).is_some());
        let is_alone = |input: &Node| input.named("params").len() == 1;
        // It has only its time and that change.
        let is_idle = |input: &Node| changes(&input) && is_alone(input) && input.entries().len() == 2;
        if inputs.first().is_some_and(|first| !patch.has_header(first)) && inputs.iter().all(is_idle) {
            return patch.remove(scene, "input");
        }
        for input in inputs.iter().filter(changes) {
            match input.get("params") {
                _ if is_idle(input) => _ = patch.remove_table(input),
                Some(params) if !is_alone(input) => patch.remove(params, param),
                _ => patch.remove(input, "params"),
            }
        }
    })
}

/// The `duration`, as it is written.
pub fn duration(text: &str) -> Option<String> {
    let scene = super::tree(text)?;
    Some(text[scene.get("world")?.get("duration")?.span.clone()].into())
}

/// The text with another `duration`, or with none.
pub fn with_duration(text: &str, duration: Option<String>) -> Option<String> {
    Patch::apply(text, |scene, patch| {
        match (scene.get("world").filter(|world| matches!(world.value, Value::Table(_))), duration) {
            (Some(world), Some(duration)) => patch.set(world, "duration", duration),
            (Some(world), None) => patch.remove(world, "duration"),
            (None, Some(duration)) => {
                let gap = if text.ends_with('\n') { "" } else { "\n" };
                patch.append(format!("{gap}\n[world]\nduration = {duration}\n"));
            }
            (None, None) => {}
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_inputs_are_cut_and_nothing_else() {
        let text = "[[input]]\nt = '1 s' # mine\n\n[[input]]\nt = 2 # two\n[input.params]\n\n# a body\n[[body]]\n";
        let (rest, later) =
            ("[[input]]\nt = '1 s' # mine\n\n# a body\n[[body]]\n", "\n[[input]]\nt = 2 # two\n[input.params]\n");
        assert_eq!(cut(text, 1), Some((rest.into(), later.into(), 1)));
        let inline = cut("input = [\n{ t = 1 },\n]\nworld.seed = 1\n", 1);
        assert_eq!(inline, Some(("world.seed = 1\n".into(), "\n[[input]]\nt = 1\n".into(), 0)));
    }

    #[test]
    fn a_params_changes_are_dropped_however_they_are_written() {
        for (with, without) in [
            ("[[body]]\n\n[[input]]\nt = 1\nparams = { g = 0 }\n", "[[body]]\n"),
            ("[[input]]\nt = 1\nparams = { a = 1, g = 0 }\n", "[[input]]\nt = 1\nparams = { a = 1 }\n"),
            ("[[input]]\nt = 1\nparams.g = 0\ngrab = false\n", "[[input]]\nt = 1\ngrab = false\n"),
            ("[[input]]\nt = 1\ngrab = false\n[input.params]\ng = 0\n", "[[input]]\nt = 1\ngrab = false\n"),
            ("input = [{ t = 1, grab = false }, { t = 2, params.g = 0 }]", "input = [{ t = 1, grab = false }]"),
            ("input = [{ t = 1, params.g = 1 }, { t = 2, params.g = 0 }]\n", ""),
        ] {
            assert_eq!(without_changes(with, "g").unwrap(), without);
        }
    }
}
