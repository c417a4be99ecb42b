//! A page of memory, an entry to remember, and words of one to forget.

use std::collections::HashSet;

use fleet::memory::{Change, Page, Place};

use super::assert_printable_lines;
use crate::input::Input;

fn words(page: &Page) -> HashSet<String> {
    let text = String::from_utf8_lossy(&page.encode()).to_lowercase();
    text.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).map(String::from).collect()
}

pub fn check(input: &Input) {
    let (bytes, new, old) = (input.part(0), input.text(1), input.text(2));
    let page = Page::decode(bytes);
    assert_printable_lines(&page.told(&Place::User, 1000));
    assert!(page.flaw().is_some() || page.encode() == bytes);

    for way in ["add", "replace", "forget"] {
        let mut edited = page.clone();
        let change = match way {
            "forget" => edited.forget(&old),
            _ => edited.remember(&new, (way == "replace").then_some(&*old), usize::MAX),
        };
        match change {
            Err(_) => assert_eq!(edited, page),
            Ok(change) if change == Change::default() => assert_eq!(edited, page),
            Ok(change) => {
                assert!(page.flaw().is_none(), "a file that is not text is never written");
                // An undo may put an entry in another place, but loses no word.
                let was_undone = edited.undo(&change).is_ok();
                assert!(
                    !was_undone || !bytes.is_ascii() || words(&edited).is_superset(&words(&page)),
                    "{edited:?}"
                );
            }
        }
    }
}
