//! Runs the examples in the README and in `docs/`. Each page goes from top to bottom, in an empty folder of its own.
//!
//! | block | what happens |
//! |---|---|
//! | `toml` | it is a whole scene, and must pass `impel check`. A first line such as `# ball.toml` saves it under that name |
//! | `toml,fragment` | nothing |
//! | `csv,file=track.csv`, in any language | it is saved under that name |
//! | `console` | each `$ impel`, `$ cat` and `$ head -N` line is run, and what it prints must match the lines under it |
//!
//! In those lines, `...` alone stands for any lines, and `…` for any text. A command with no lines under it must succeed.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::Folder;

struct Block<'a> {
    tags: Vec<&'a str>,
    /// Of the opening fence, from 1.
    line: usize,
    lines: Vec<&'a str>,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut lines) = (Vec::new(), page.lines().zip(1..));
    while let Some((text, line)) = lines.next() {
        if let Some((indent, tags)) = text.split_once("```").filter(|(indent, _)| indent.trim().is_empty()) {
            let inside = lines.by_ref().map(|(text, _)| text.strip_prefix(indent).unwrap_or(text));
            let lines = inside.take_while(|text| text.trim() != "```").collect();
            blocks.push(Block { tags: tags.split(',').map(str::trim).collect(), line, lines });
        }
    }
    blocks
}

/// What is wrong with a page's examples, each with its line.
fn faults(page: &str) -> Vec<(usize, String)> {
    let folder = Folder::with(&[]);
    let blocks = blocks(page);
    let mut faults = Vec::new();
    let save = |block: &Block, name: &str| folder.write(name, block.lines.join("\n") + "\n");
    // A scene may be shown before the table that it reads.
    blocks
        .iter()
        .rev()
        .filter_map(|block| Some((block, data_name(block)?)))
        .for_each(|(block, name)| save(block, name));
    for block in &blocks {
        if let Some(name) = data_name(block) {
            save(block, name);
        } else if block.tags == ["toml"] {
            let named = block.lines.first().and_then(|first| first.strip_prefix("# "));
            let name = named.filter(|name| name.ends_with(".toml") && !name.contains(' ')).unwrap_or("unnamed.toml");
            save(block, name);
            faults.extend(try_command(&folder, &format!("impel check {name}"), &[]).map(|fault| (block.line, fault)));
        } else if block.tags == ["console"] {
            for call in block.lines.chunk_by(|_, next| !next.starts_with("$ ")) {
                let command = call[0].strip_prefix("$ ").unwrap_or_default();
                faults.extend(try_command(&folder, command, &call[1..]).map(|fault| (block.line, fault)));
            }
        }
    }
    faults
}

fn data_name<'a>(block: &Block<'a>) -> Option<&'a str> {
    block.tags.iter().find_map(|tag| tag.strip_prefix("file="))
}

fn try_command(folder: &Folder, command: &str, shown: &[&str]) -> Option<String> {
    let (succeeded, printed) = match command.split_once(' ') {
        Some(("impel", arguments)) => {
            let said = folder.impel(arguments);
            (said.status == Some(0), said.out + &said.err)
        }
        Some(("cat", name)) => (true, folder.read(name)),
        Some(("head", rest)) => {
            let (count, name) = rest.trim_start_matches(['-', 'n', ' ']).split_once(' ')?;
            (true, folder.read(name).split_inclusive('\n').take(count.parse().unwrap()).collect())
        }
        _ => return Some(format!("`{command}` cannot be run here: put it in an sh block")),
    };
    let shown = shown.join("\n");
    let (shown, lines): (Vec<_>, Vec<_>) = (shown.trim_end().lines().collect(), printed.trim_end().lines().collect());
    let shows_an_error = shown.iter().any(|line| line.contains("error") || line.contains("^"));
    let agrees = (succeeded || shows_an_error) && (shown.is_empty() || lines_match(&shown, &lines));
    (!agrees).then(|| format!("$ {command}\n{printed}"))
}

fn lines_match(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        (["...", rest @ ..], _) => (0..=printed.len()).any(|skipped| lines_match(rest, &printed[skipped..])),
        ([want, shown @ ..], [got, printed @ ..]) => {
            line_matches(want.trim_end(), got.trim_end()) && lines_match(shown, printed)
        }
        _ => shown.is_empty() && printed.is_empty(),
    }
}

fn line_matches(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return rows_match(shown, printed) };
    let any_end = |tail: &str| (0..=tail.len()).filter_map(|at| tail.get(at..)).any(|end| line_matches(rest, end));
    printed.strip_prefix(start).is_some_and(any_end)
}

/// A scene's last bits may change from release to release, so the numbers of a CSV row are compared to 12 digits.
fn rows_match(shown: &str, printed: &str) -> bool {
    let cells_match = |(want, got): (&str, &str)| match (want.parse::<f64>(), got.parse::<f64>()) {
        (Ok(want), Ok(got)) => (want - got).abs() <= 1e-12 * want.abs().max(got.abs()),
        _ => want == got,
    };
    shown.matches(',').count() == printed.matches(',').count()
        && shown.split(',').zip(printed.split(',')).all(cells_match)
}

fn pages(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { pages(&path) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

#[test]
fn every_example_in_the_manual_works() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let mut pages = pages(&root.join("docs"));
    assert!(!pages.is_empty(), "the manual is missing");
    pages.extend([root.join("README.md")].into_iter().filter(|readme| readme.exists()));
    let report = |page: &PathBuf| -> String {
        let place = page.strip_prefix(root).unwrap().display();
        faults(&fs::read_to_string(page).unwrap())
            .iter()
            .map(|(line, fault)| format!("{place}:{line}: {fault}\n"))
            .collect()
    };
    let reports: String = std::thread::scope(|scope| {
        let threads: Vec<_> = pages.iter().map(|page| scope.spawn(|| report(page))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(reports.is_empty(), "these examples do not do what the manual shows:\n\n{reports}");
}

#[test]
fn a_wrong_example_is_caught() {
    assert!(rows_match("1,a,5.0", "1,a,5.000000000000004") && !rows_match("1,a,5.0", "1,a,5.0000001"));
    let count = |page: &str| faults(page).len();
    assert_eq!(count("```toml\n[[body]]\nmas = 1\n```\n```toml,fragment\nmas = 1\n```\n"), 1);
    assert_eq!(count("```console\n$ impel solve F=6 m=2\n...\n  a = … = 3 m/s²…\n```\n"), 0);
    assert_eq!(count("```console\n$ impel solve F=6 m=2\n...\n  a = … = 4 m/s²…\n$ impel solve F=6\n```\n"), 2);
}
