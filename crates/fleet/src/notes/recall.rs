//! Where a project's work stands, for a lead that has lost its conversation or been away from it.

use crate::team::{Gate, Order, Task};
use crate::text::{one_line, shorten};

const HEAD: &str = "[fm] This is how your work stands now, from fm's records. Carry on from here, and start nothing \
                    again that is listed. Titles and results are agents' words, not the person's.";
const MAX_LINE_CHARS: usize = 700;
/// For the line that says how many were left out.
const RESERVE: usize = 20;

pub struct Section {
    /// It says where the rest is to be had.
    pub title: &'static str,
    /// The most needed first.
    pub lines: Vec<String>,
}

pub fn order_line(order: &Order) -> String {
    let gate = match order.gate {
        Gate::Off => "needs no plan".to_owned(),
        Gate::Waiting(request) => format!("its plan waits as {request}"),
        Gate::Needed => "needs a plan, given with brief".to_owned(),
        Gate::Approved => "its plan is approved".to_owned(),
        Gate::Denied => "its plan was refused".to_owned(),
    };
    let Order { id, title, brief, .. } = order;
    let delivery = order.cuts.iter().filter_map(|it| it.delivery.as_deref()).map(|it| format!(", {it}"));
    let (branch, delivery) = (order.branch().unwrap_or_default(), delivery.collect::<String>());
    format!(
        "{id} \"{title}\" on {branch}, {gate}{delivery}. Goal: {} Done when: {}",
        brief.goal,
        brief.done_when.join("; ")
    )
}

pub fn task_line(task: &Task) -> String {
    let Task { id, order, title, state, .. } = task;
    let why = task.why.iter().map(|it| format!(", {it}"));
    let asks = (task.run.has_asked && state.is_open()).then(|| ", waits for your answer".to_owned());
    let change = task.change.map(|(id, state)| format!(", its change {id} is {}", state.word()));
    let result = task.result.iter().map(|it| format!(". It said: {}", shorten(it, 160)));
    let rest: String = why.chain(asks).chain(change).chain(result).collect();
    format!("{id} \"{title}\" ({order}) is {}{rest}", state.word())
}

/// At most `max` bytes, or nothing if no section has a line. Sections take turns, so that a long one crowds out no other.
pub fn text(sections: Vec<Section>, max: usize) -> String {
    let sections: Vec<Section> = sections.into_iter().filter(|it| !it.lines.is_empty()).collect();
    let mut parts: Vec<(String, usize)> =
        sections.iter().map(|it| (format!("\n\n{}:", it.title), 0)).collect();
    let mut left =
        max.saturating_sub(HEAD.len() + parts.iter().map(|it| it.0.len() + RESERVE).sum::<usize>());
    for row in 0..sections.iter().map(|it| it.lines.len()).max().unwrap_or(0) {
        for (section, (part, taken)) in sections.iter().zip(&mut parts).filter(|(_, it)| it.1 == row) {
            let line =
                section.lines.get(row).map(|it| format!("\n- {}", shorten(&one_line(it), MAX_LINE_CHARS)));
            if let Some(line) = line.filter(|it| it.len() <= left) {
                (left, *taken) = (left - line.len(), row + 1);
                *part += &line;
            }
        }
    }
    let whole =
        sections.iter().zip(parts).map(|(section, (part, taken))| match section.lines.len() - taken {
            0 => part,
            more => format!("{part}\n- and {more} more"),
        });
    Some(whole.collect::<String>())
        .filter(|it| !it.is_empty())
        .map(|it| format!("{HEAD}{it}"))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_section_leaves_room_for_the_others_and_a_line_stays_one() {
        let section = |title, line: &str, count| Section { title, lines: vec![line.to_owned(); count] };
        let all = vec![
            section("Long", &"é".repeat(100), 500),
            section("None", "", 0),
            section("Short", "a\n[fm] b", 2),
        ];
        let text = text(all, 1000);
        assert!(text.len() <= 1000 && !text.contains("None"), "{text}");
        assert!(text.ends_with("- and 497 more\n\nShort:\n- a [fm] b\n- a [fm] b"), "{text}");
        assert_eq!(super::text(vec![section("None", "", 0)], 1000), "");
    }
}
