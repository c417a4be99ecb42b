//! The facts that the model has been told. Each may be told once at most.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use testkit::model::Heard;

/// A conversation, and how many replies it had had.
type Place = (String, usize);

#[derive(Default)]
pub struct Ledger(Mutex<HashMap<String, HashMap<Place, usize>>>);

impl Ledger {
    /// Only what follows the last reply is news, and a request that is tried again tells nothing new.
    pub fn note(&self, conversation: &str, heard: &[Heard]) {
        let facts = heard.last().map(|it| facts(&it.everything)).unwrap_or_default();
        let mut known = self.0.lock().unwrap();
        for fact in &facts {
            let times = facts.iter().filter(|it| *it == fact).count();
            known.entry(fact.clone()).or_default().insert((conversation.to_owned(), heard.len()), times);
        }
    }

    pub fn times(&self, fact: &str) -> usize {
        self.0.lock().unwrap().get(fact).map_or(0, |places| places.values().sum())
    }

    pub fn audit(&self) -> Result<()> {
        let known = self.0.lock().unwrap();
        let doubled: Vec<_> = known.iter().filter(|(_, places)| places.values().sum::<usize>() > 1).collect();
        ensure!(doubled.is_empty(), "the model was told these more than once: {doubled:?}");
        Ok(())
    }
}

/// The words that begin with `soak-`, the answers to questions, and fm's news for agents.
pub fn facts(text: &str) -> Vec<String> {
    // Claude Code reports an answer as "question"="answer".
    let text = text.replace("\"=\"", " soak-chose-");
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
    let news = text.lines().filter_map(|line| Some(line.split_once("[fm] ")?.1));
    let is_news = |it: &&str| {
        ["Change C", "The person approved", "You are task"].iter().any(|start| it.starts_with(start))
    };
    let news = news.filter(|it| is_news(it) || it.contains(") is done."));
    words.filter(|word| word.starts_with("soak-")).chain(news).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heard(texts: &[&str]) -> Vec<Heard> {
        texts.iter().map(|&text| Heard { everything: text.into(), ..Heard::default() }).collect()
    }

    #[test]
    fn history_and_retries_tell_nothing_new_but_a_repeat_does() {
        let ledger = Ledger::default();
        for texts in [&["soak-1."][..], &["soak-1."], &["soak-1.", r#""Which?"="red-1""#]] {
            ledger.note("a", &heard(texts));
        }
        assert_eq!(
            [ledger.times("soak-1"), ledger.times("soak-chose-red-1"), ledger.times("soak-2")],
            [1, 1, 0]
        );
        assert!(ledger.audit().is_ok());
        ledger.note("b", &heard(&["soak-1"]));
        assert!(ledger.audit().is_err());
    }

    #[test]
    fn a_wake_that_comes_twice_is_a_fault() {
        let (ledger, wake) = (Ledger::default(), "[fm] Change C1 \"a\" (T1) has landed on main: merged.");
        ledger.note("a", &heard(&[wake]));
        ledger.note("a", &heard(&[wake, wake]));
        assert!(ledger.audit().is_err());
    }
}
