//! Share links.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use impel_studio::Opening;
use impel_studio::link::{self, LARGEST_SCENE, LONGEST, LinkError, Target};

use crate::support::{FALL, Window, assert_near};

/// The file is never edited: a link that was once given out opens in every later release.
#[test]
fn a_stored_link_of_format_1_still_opens() {
    let stored = include_str!("stored/format-1.link");
    let Ok(Target::Scene(text)) = link::read(stored) else { panic!("it does not open") };
    assert!(text.starts_with("# Zoë’s throw, at 30°\n") && text.ends_with("params = { g = 0 }\n"));
    let mut window = Window::open(Opening::Link(stored.into()));
    window.enter("Time", "2");
    // Gravity of 10 acts for the first second.
    assert_near(window.body("ball", "position")[1], 10.0 * 2.0 - 5.0 - 10.0, 1e-9);
}

#[test]
fn a_link_holds_the_scene_with_its_sliders() {
    let mut window = Window::file(FALL);
    window.enter("Gravity value", "6");
    window.click("Share");
    window.click("Copy link");
    assert!(window.copied.starts_with("https://example.org/impel/#scene=1."));
    assert_eq!(link::read(&window.copied), Ok(Target::Scene(FALL.replace("value = 2,", "value = 6,"))));

    window.enter("Time", "1");
    window.click("Share");
    window.click("Record this run");
    window.click("Copy link");
    let mut other = Window::open(Opening::Link(window.copied.clone()));
    other.enter("Time", "1");
    assert_eq!(other.scene()["digest"], window.scene()["digest"]);
}

#[test]
fn a_link_survives_the_mail() {
    let link = link::write(FALL).unwrap();
    let (head, tail) = link.split_at(40);
    for mailed in [format!("<https://example.org/{head}\r\n{tail}>."), format!("{head}%20{tail})")] {
        assert_eq!(link::read(&mailed), Ok(Target::Scene(FALL.into())));
    }
}

#[test]
fn a_link_that_is_cut_or_changed_anywhere_is_never_another_scene() {
    let link = link::write(FALL).unwrap();
    for at in 0..link.len() {
        assert_eq!(link::read(&link[..at]), Err(LinkError::Damaged));
        for letter in ["A", "9", "-", "%", "é", "#", ""] {
            let read = link::read(&[&link[..at], letter, &link[at + 1..]].concat());
            assert!(read.is_err() || read == Ok(Target::Scene(FALL.into())), "{at} {letter}");
        }
    }
    assert_eq!(link::read(&link.replace("scene=1.", "scene=2.")), Err(LinkError::Newer(2)));
    let window = Window::open(Opening::Link(link[..link.len() - 9].into()));
    assert!(window.says("This link is damaged") && window.scene().is_null());
}

#[test]
fn an_oversized_link_is_refused_by_name() {
    let bomb = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b'#'; 4 * LARGEST_SCENE], 1);
    for link in
        [format!("#scene=1.{}", BASE64_URL_SAFE_NO_PAD.encode(bomb)), format!("#scene=1.{}", "A".repeat(LONGEST))]
    {
        assert!(Window::open(Opening::Link(link)).says("past the limit for a link"));
    }
    assert_eq!(link::write(&"#".repeat(LARGEST_SCENE + 1)), Err(LinkError::TooLarge));
    assert!(link::read(&link::write(&"#".repeat(LARGEST_SCENE)).unwrap()).is_ok());
}

#[test]
fn a_shared_scene_reads_no_file() {
    let window = Window::new(crate::support::IN_STEP, [1200.0, 800.0], |folder| {
        std::fs::write(folder.join("bodies.csv"), "x,y\n1,2\n").unwrap();
        Opening::Link(link::write(&format!("[[body]]\nfile = '{}'", folder.join("bodies.csv").display())).unwrap())
    });
    assert!(window.says("may read no files") && window.scene().is_null());
}
