use proptest::prelude::*;

use super::*;

const BY_HAND: &str = "# Shop\n\nSome prose about npm.\n\n* Use npm\n* Use npm for the docs,\n  which are old\n* Deploys\n\t- Never on Fridays\n\t- From main\n\n```\n- not an entry\n```\n\n1. Café first";

fn page(text: &str) -> Page {
    Page::decode(text.as_bytes())
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn a_change_and_its_undoing_keep_every_other_byte_however_the_file_is_saved() {
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        |it| it.into(),
        |it| format!("\u{feff}{}", it.replace('\n', "\r\n")).into(),
        |it| it.replace('\n', "\r").into(),
        |it| utf16(&it.replace('\n', "\r\n"), u16::to_le_bytes),
        |it| utf16(it, u16::to_be_bytes),
    ];
    let start = format!("{BY_HAND}\n");
    for save in ways {
        for (text, quote, old, new) in [
            (Some("- Be brief"), None, "first\n", "first\n* Be brief\n"),
            (Some("Use pnpm"), Some("use NPM"), "* Use npm\n", "* Use pnpm\n"),
            (Some("No docs"), Some("docs, which"), "Use npm for the docs,\n  which are old", "No docs"),
            (Some("Releases"), Some("Deploys"), "Deploys", "Releases"),
            (None, Some("fridays"), "\t- Never on Fridays\n", ""),
            (None, Some("are old"), "* Use npm for the docs,\n  which are old\n", ""),
            (None, Some("cafe\u{301}"), "1. Café first\n", ""),
        ] {
            let mut page = Page::decode(&save(&start));
            let change = match text {
                Some(text) => page.remember(text, quote, 1000),
                None => page.forget(quote.unwrap()),
            };
            let change = change.unwrap();
            assert_eq!(page.encode(), save(&start.replace(old, new)), "{page:?}");
            assert!(page.shows(&change, false) && !page.shows(&change, true));
            page.undo(&change).unwrap();
            assert_eq!(page.encode(), save(&start), "{page:?}");
            assert!(page.shows(&change, true) && page.undo(&change).is_err());
        }
    }
}

#[test]
fn changes_undone_in_another_order_leave_an_untidy_file_as_it_was() {
    for start in ["- a\n- b\n- c", "- a\n- b", "- a \t\n- b  \n- c \n", "- a\n- b\r\n  b\r\n- c\r\n"] {
        let mut page = page(start);
        let changes = [page.remember("x", Some("a"), 99), page.forget("b"), page.remember("y", None, 99)];
        [0, 1, 2].into_iter().for_each(|at| page.undo(changes[at].as_ref().unwrap()).unwrap());
        assert_eq!(page.encode(), start.as_bytes());
    }
    let mut converted = page("- a\r\n- c\r\n");
    converted.undo(&page("- a\n- b\n- c\n").forget("b").unwrap()).unwrap();
    assert_eq!(converted.encode(), b"- a\r\n- b\r\n- c\r\n");
}

#[test]
fn a_refusal_says_why() {
    for (words, why) in [
        (
            "npm",
            "2 entries have those words; quote more of the one that you mean: \"Use npm\", \"Use npm for",
        ),
        ("not an entry", "no entry has those words"),
        ("prose", "no entry has those words"),
        ("Deploys", "has others under it"),
    ] {
        let refusal = page(BY_HAND).forget(words).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
    assert!(page("```\nopen").remember("x", None, 99).unwrap_err().contains("never closed"));
    assert!(Page::decode(b"- a\n- caf\xe9").forget("a").unwrap_err().contains("line 2 is not UTF-8"));
}

#[test]
fn nothing_is_kept_twice() {
    let mut page = page("- Use pnpm.\n- Use yarn\n");
    assert_eq!(page.remember("use  PNPM", None, 99), Ok(Change::default()));
    assert_eq!(page.remember("Use pnpm.", Some("Use npm"), 99), Ok(Change::default()));
    assert_eq!(page.remember("Use pnpm.", Some("yarn"), 99).unwrap().added, None);
    assert_eq!(page.plain(), "- Use pnpm.\n");
}

#[test]
fn a_file_over_its_limit_is_cut_and_can_only_shrink() {
    let long = page(&(0..2000).map(|it| format!("- entry {it}.\n")).collect::<String>());
    assert!(long.clone().remember("more", None, 8000).unwrap_err().contains("its limit is 8000"));
    assert!(long.clone().remember("less", Some("entry 7."), 8000).is_ok());
    let topics = vec!["t".repeat(48); 40];
    let told = recall(&Place::Project, Ok(long), &topics, 9800);
    assert!(
        told.len() <= 9800 && told.contains(".\n[fm] The rest is cut") && told.ends_with("and 16 more\n")
    );
    let full = "x".repeat(7999);
    assert!(recall(&Place::Project, Ok(page(&full)), &topics, 9800).contains(&full));
    assert_eq!(recall(&Place::User, Ok(page("\u{feff} \r\n")), &[], 9800), "");
}

#[test]
fn a_forgotten_entry_comes_back_though_its_neighbours_have_gone() {
    let change = page(BY_HAND).forget("From main").unwrap();
    let mut rewritten = page("<p>All new</p>");
    rewritten.undo(&change).unwrap();
    assert_eq!(rewritten.plain(), "<p>All new</p>\n\n- From main\n");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_can_be_changed_or_is_left_alone(
        parts in prop::collection::vec(prop::sample::select(
            &["- ", "* ", "1. ", "\n", "\n", "\r\n", "\r", "  ", "\t", "> ", "```", "é", "a", "b", "\u{a0}", "\u{2003}", "#"][..]
        ), 0..30),
    ) {
        let start = page(&parts.concat());
        let mut changed = start.clone();
        if let Ok(change) = changed.remember("new", None, 999) {
            prop_assert!(changed.encode().starts_with(&start.encode()));
            changed.undo(&change).unwrap();
            prop_assert_eq!(changed.plain(), start.plain());
        }
        let mut changed = start.clone();
        match changed.forget("a") {
            Ok(change) => prop_assert!(change.removed.unwrap().text().contains('a')),
            Err(_) => prop_assert_eq!(changed, start),
        }
    }
}
