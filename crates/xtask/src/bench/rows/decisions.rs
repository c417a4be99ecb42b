//! What it costs to search a project's decisions.

use anyhow::{Result, ensure};
use fleet::decisions::{Decision, DecisionId};
use jiff::Timestamp;
use serde_json::json;
use store::Table;

use crate::bench::host::Subject::Fm;
use crate::bench::project::Project;
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, millis, turns};

const SEARCH_TARGET: Target = Target::Below(10.0);
/// As deckd has it, which the searches check.
const DECISIONS: Table<Decision> = Table::new("decisions", 1);
const WORDS: &str =
    "cursor page retry cache index queue schema token upload invoice locale export limit batch";

fn decision(id: u64, project: &std::path::Path) -> Decision {
    let (words, mut random) = (Vec::from_iter(WORDS.split(' ')), fastrand::Rng::with_seed(id));
    let mut some =
        |count| Vec::from_iter((0..count).filter_map(|_| random.choice(&words).copied())).join(" the ");
    Decision {
        id: DecisionId(id),
        at: Timestamp::now(),
        project: project.to_owned(),
        order: None,
        key: format!("{}.part{id}x", some(1)),
        value: format!("Always {}.", some(12)),
        why: Some(format!("Because of {}.", some(20))),
        superseded_by: None,
    }
}

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let count = bench.sizes.decisions as u64;
    let mut project = Project::with(bench, 10, 10, |store, repo| {
        Ok(store.write(|changes| {
            (1..=count).try_for_each(|id| changes.put(DECISIONS, id, &decision(id, repo)))
        })?)
    })?;
    let (first, reading) = project.call("decisions_search", json!({"query": "D1"}))?;
    ensure!(first["decisions"][0]["id"] == "D1", "deckd lacks the stored decisions");
    let mut read = Row::new(
        format!("ms for a search while a new server still reads its {count} decisions"),
        Target::None,
    );
    read.add(Fm, millis(reading));

    let queries = [("one has the word", "part7x", 1), ("all have the words", "THE because always", count)];
    let mut rows = queries.map(|(what, ..)| {
        Row::new(format!("ms to search {count} decisions over MCP: {what}"), SEARCH_TARGET)
    });
    for turn in turns(rows.len(), bench.sizes.rounds * bench.sizes.repeats) {
        let (_, query, wanted) = queries[turn];
        let (found, time) = project.call("decisions_search", json!({"query": query}))?;
        let shown = found["decisions"].as_array().map_or(0, Vec::len) as u64;
        ensure!(found["more"] == wanted - shown, "a search for {query} gave {found}");
        rows[turn].add(Fm, millis(time));
    }
    Ok(rows.into_iter().chain([read]).collect())
}
