//! The lines of a transcript, and a text to search it for.

use claude::transcript::{Finder, Record, Summary, Tally, receipt};
use fleet::request::Call;
use fleet::request::answer::Answer;
use fleet::search::{Matcher, Query};
use serde_json::json;

use super::{NOW, with_half_pairs};
use crate::input::Input;

pub fn check(input: &Input) {
    let lines = input.part(0);
    let [mut whole, mut by_line] = [Tally::default(), Tally::default()];
    whole.add(lines);
    lines.split_inclusive(|&it| it == b'\n').for_each(|line| by_line.add(line));
    assert_eq!(whole, by_line);

    let mut summary = Summary::default();
    summary.add_start(lines);
    assert!(summary.title().chars().count() <= 200);

    let call = Call {
        nonce: NOW,
        tool: "Bash".into(),
        input: json!({"command": "ls"}),
        cwd: String::new(),
        agent: String::new(),
        name: String::new(),
    };
    let gist = |lines: &[u8]| {
        let speakers = Record::all_in(lines).flat_map(|it| it.entries).map(|it| it.speaker);
        (speakers.collect::<Vec<_>>(), receipt(lines, &call, &Answer::ROUTINE))
    };
    let cut = str::from_utf8(lines).ok().and_then(with_half_pairs);
    let as_it_is = gist(lines);
    assert!(cut.as_ref().is_none_or(|cut| gist(cut.as_bytes()) == as_it_is));

    let query = Query { text: input.text(1).chars().take(24).collect(), is_regex: !input.part(2).is_empty() };
    // A count can make a pattern that takes long to build.
    if let Some(Ok(matcher)) = (!query.text.contains('{')).then(|| Matcher::new(&query)) {
        check_search(matcher, &input.text(0));
    }
}

/// Searching the raw JSON finds what searching the text would.
fn check_search(matcher: Matcher, text: &str) {
    let (expected, mut hits) = (matcher.snippet(text).filter(|_| !text.trim().is_empty()), Vec::new());
    let Ok(finder) = Finder::new(matcher) else { return };
    let record = json!({"type": "assistant", "message": {"content": text}}).to_string();
    finder.find(record.as_bytes(), &mut hits);
    assert_eq!(hits.pop().map(|it| it.snippet), expected);
    finder.find(text.as_bytes(), &mut hits);
}
