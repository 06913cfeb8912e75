//! Nothing of the user's is lost.

use std::fs;
use std::io::Read;

use crate::support::{FADING, Folder, SPRING, Said, numbers};

fn folder() -> Folder {
    Folder::with(&[("fading.toml", FADING), ("out.csv", "yesterday"), ("spring.toml", SPRING)])
}

#[track_caller]
fn assert_only_the_partial_file_is_new(here: &Folder, said: &Said) {
    assert!(said.status == Some(1) && said.err.contains("out.partial.csv"), "{said:?}");
    assert_eq!(here.read("out.csv"), "yesterday");
    assert_eq!(here.files(), ["fading.toml", "out.csv", "out.partial.csv", "spring.toml"]);
    assert!(here.read("out.partial.csv").ends_with('\n') && !numbers(&here.read("out.partial.csv"), "vy").is_empty());
}

#[test]
fn an_output_replaces_an_older_file_and_leaves_nothing_else() {
    let here = folder();
    here.ok("run spring.toml --at 1 -o out.csv -o COPY.CSV");
    assert_eq!(here.read("out.csv"), here.ok("run spring.toml --at 1 -o -"));
    assert_eq!(here.read("out.csv"), here.read("COPY.CSV"));
    assert_eq!(here.files(), ["COPY.CSV", "fading.toml", "out.csv", "spring.toml"]);
}

#[test]
fn a_failed_run_keeps_the_older_file_and_the_rows_so_far() {
    let here = folder();
    let said = here.ends_with(1, "run fading.toml --every 0.3 -o out.csv -o film.gif -o -", &["fading", "probe"]);
    assert_only_the_partial_file_is_new(&here, &said);
    assert_eq!(numbers(&here.read("out.partial.csv"), "t"), [0.0, 0.3, 0.6, 0.9]);
    assert_eq!(said.out, here.read("out.partial.csv"));
}

#[test]
fn outputs_are_checked_before_the_run() {
    let here = folder();
    fs::create_dir(here.path("folder.csv")).unwrap();
    here.refuses("run fading.toml -o fine.csv -o nowhere/a.csv", &["no folder nowhere"]);
    here.refuses("run fading.toml -o folder.csv", &["folder.csv"]);
    here.refuses("run fading.toml -o out.csv -o ./out.csv", &["goes there too"]);
    assert_eq!(here.files(), ["fading.toml", "folder.csv", "out.csv", "spring.toml"]);
}

#[test]
fn no_output_lands_on_an_input() {
    let scene = "[[body]]\nfile = 'bodies.csv'\n[[body]]\nfile = 'old.partial.csv'\n";
    let here = Folder::with(&[("a.toml", scene), ("bodies.csv", "x\n1\n"), ("old.partial.csv", "x\n2\n")]);
    fs::hard_link(here.path("bodies.csv"), here.path("hard.csv")).unwrap();
    fs::hard_link(here.path("a.toml"), here.path("scene.csv")).unwrap();
    for output in ["bodies.csv", "./bodies.csv", "hard.csv", "scene.csv", "old.csv"] {
        here.refuses(&format!("run a.toml -o {output}"), &["replace the input"]);
    }
    assert_eq!(
        [here.read("a.toml"), here.read("bodies.csv"), here.read("old.partial.csv")],
        [scene, "x\n1\n", "x\n2\n"]
    );
}

#[test]
fn no_verb_writes_over_what_it_reads() {
    let here = folder();
    here.write("data.svg", "t,x\n0,0.25\n0.1,0.245\n0.2,0.231\n");
    fs::hard_link(here.path("spring.toml"), here.path("scene.svg")).unwrap();
    for job in [
        "fit spring.toml data.svg --vary k -o data.svg",
        "fit spring.toml data.svg --vary k -o scene.svg",
        "plot spring.toml energy -o scene.svg",
        "sweep spring.toml --vary k=1,2 --measure t -o scene.svg",
    ] {
        here.refuses(job, &["replace the input"]);
    }
}

#[test]
fn every_verb_that_prints_ends_quietly_at_a_closed_pipe() {
    let here = folder();
    let sweep = "sweep spring.toml --vary k=1:2:1e8 --measure t";
    for job in ["examples", "schema", "completions zsh", "solve F=6 m=2", "check spring.toml", "run spring.toml", sweep]
    {
        let (_, closed) = std::io::pipe().unwrap();
        let said = Said::from(here.command(job).stdout(closed).output().unwrap());
        assert_eq!((said.status, said.err.as_str()), (Some(0), ""), "{job}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly_but_costs_no_file() {
    let here = folder();
    for flags in ["--for 1e6", "--for 100 -o out.csv"] {
        let mut child = here.command(&format!("run spring.toml {flags} -o -")).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let said = Said::from(child.wait_with_output().unwrap());
        assert_eq!((said.status, said.err.as_str()), (Some(0), ""));
    }
    assert_eq!(numbers(&here.read("out.csv"), "t").len(), 6001);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::{Command, Stdio};
    use std::time::Duration;

    use super::*;

    #[test]
    fn links_are_followed_and_permissions_kept() {
        let here = folder();
        symlink("spring.toml", here.path("trap.csv")).unwrap();
        here.refuses("run spring.toml -o trap.csv", &["replace the input spring.toml"]);

        symlink("out.csv", here.path("link.csv")).unwrap();
        symlink("fading.toml", here.path("link.partial.csv")).unwrap();
        fs::set_permissions(here.path("out.csv"), PermissionsExt::from_mode(0o640)).unwrap();
        here.ok("run spring.toml --at 0 -o link.csv");
        assert!(here.path("link.csv").is_symlink() && here.read("out.csv").starts_with("t,body"));
        assert_eq!(here.path("out.csv").metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(here.read("fading.toml"), FADING);
    }

    fn wait_for_rows(here: &Folder) {
        let has_rows = || fs::read_to_string(here.path("out.partial.csv")).is_ok_and(|text| text.lines().count() > 1);
        for _ in (0..3000).take_while(|_| !has_rows()) {
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    #[test]
    fn a_killed_run_spares_older_files_and_the_next_clears_up_after_it() {
        let here = folder();
        here.write("out.glb", "yesterday");
        let mut child = here.command("run spring.toml --set b=0 --at 0,1e12 -o out.glb -o out.csv").spawn().unwrap();
        wait_for_rows(&here);
        let rival = here.impel("run spring.toml -o out.glb");
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(rival.err.contains("another impel"), "{rival:?}");
        assert_eq!([here.read("out.csv"), here.read("out.glb")], ["yesterday"; 2]);
        here.ok("run spring.toml -o out.glb -o out.csv");
        assert_eq!(here.files(), ["fading.toml", "out.csv", "out.glb", "out.partial.csv", "spring.toml"]);
    }

    #[test]
    fn an_interrupted_sweep_resumes_to_the_same_table() {
        let (here, sweep) =
            (folder(), "sweep spring.toml --measure cart.x --for 0.1 --threads 2 --vary seed=0:1e8:100000001");
        let child = here.command(&format!("{sweep} -o out.csv -o -")).stdout(Stdio::null()).spawn().unwrap();
        wait_for_rows(&here);
        Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
        assert_eq!(child.wait_with_output().unwrap().status.code(), Some(1));
        assert_eq!(here.files(), ["fading.toml", "out.csv", "out.partial.csv", "out.partial.sweep", "spring.toml"]);
        let runs = here.read("out.partial.csv").lines().count() + 9;
        let shorter = sweep.replace("1e8:100000001", &format!("{runs}:{}", runs + 1));
        here.ends_with(0, &format!("{shorter} --resume -o out.csv"), &["going on"]);
        assert!(here.read("out.csv") == here.ok(&shorter));
    }

    #[test]
    fn every_kind_of_output_spares_the_older_file_when_there_is_no_room() {
        let here = folder();
        here.write("data.csv", "t,x\n0,0.25\n0.1,0.245\n0.2,0.231\n");
        let run = "run spring.toml --for 1 --size 160x90";
        let others = [
            ("plot spring.toml energy", "svg"),
            ("sweep spring.toml --vary k=1,2 --measure t", "png"),
            ("fit spring.toml data.csv --vary k", "svg"),
        ];
        for (job, extension) in ["png", "gif", "mp4", "glb"].map(|extension| (run, extension)).into_iter().chain(others)
        {
            let name = format!("old.{extension}");
            here.write(&name, "yesterday");
            let (before, said) = (here.files(), here.after("ulimit -f 0", &format!("{job} -o {name}")));
            assert!(said.status == Some(1) && said.err.contains(&format!("cannot write {name}")), "{job}: {said:?}");
            assert_eq!((here.files(), here.read(&name)), (before, "yesterday".into()));
        }
    }

    #[test]
    fn an_interrupted_run_keeps_the_older_file_and_the_rows_so_far() {
        for signal in ["INT", "TERM"] {
            let here = folder();
            let child = here.command("run spring.toml --set b=0 --at 0,1e12 -o out.csv").spawn().unwrap();
            wait_for_rows(&here);
            let rival = here.impel("run spring.toml -o out.csv");
            Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())).status().unwrap();
            assert_only_the_partial_file_is_new(&here, &child.wait_with_output().unwrap().into());
            assert!(rival.err.contains("another impel"), "{rival:?}");
        }
    }

    #[test]
    fn running_out_of_room_is_an_error_that_leaves_whole_rows() {
        let here = folder();
        let said = here.after("ulimit -f 20", "run spring.toml -o out.csv");
        assert!(said.err.contains("cannot write out.csv"), "{said:?}");
        assert_only_the_partial_file_is_new(&here, &said);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_full_disk_is_named() {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let said = Said::from(folder().command("run spring.toml -o -").stdout(full).output().unwrap());
        assert!(said.status == Some(1) && said.err.contains("the disk is full"), "{said:?}");
    }
}
