//! What a tool call asks of the person, and how a hook gives their answer.

use std::time::Duration;

use fleet::request::answer::Answer;
use fleet::request::content::{SUMMARY_CHARS, summarize};
use fleet::request::{Call, Choice, Content, Format, Kind, Question};
use fleet::text::shorten;
use serde_json::{Value, json};

/// After this a diff is still right, but may not be the shortest.
const DIFF_PATIENCE: Duration = Duration::from_millis(200);

/// The file that the call would change, whose present text [`content`] wants.
pub fn edited_file(call: &Call) -> Option<&str> {
    call.input["file_path"].as_str().filter(|_| matches!(&*call.tool, "Edit" | "MultiEdit" | "Write"))
}

/// The one thing that most tools are about: a command, a path, an address or a query.
pub(crate) fn subject(input: &Value) -> Option<(&'static str, &str)> {
    let names = ["command", "file_path", "notebook_path", "url", "pattern", "query", "skill"];
    names.into_iter().find_map(|name| Some((name, input[name].as_str()?)))
}

/// Every part of the call's input is in the body or the notes.
pub fn content(call: &Call, old_text: Option<&str>) -> Content {
    let input = &call.input;
    let relative = |path: &str| path.strip_prefix(&format!("{}/", call.cwd)).unwrap_or(path).to_owned();
    let questions: Vec<Question> = list(&input["questions"]).iter().map(question).collect();
    let permission = |format, summary: &str, body| Content {
        kind: Kind::Permission,
        summary: summarize(summary),
        body,
        format,
        notes: Vec::new(),
    };
    let (content, shown): (_, &[&str]) = match (&*call.tool, edited_file(call)) {
        ("AskUserQuestion", _) if !questions.is_empty() => (Content::questions(questions), &["questions"]),
        ("ExitPlanMode", _) => (Content::plan(text(&input["plan"])), &["plan", "planFilePath"]),
        (_, Some(path)) => {
            let shown = &["file_path", "content", "old_string", "new_string", "replace_all", "edits"];
            (permission(Format::Diff, &relative(path), diff(&relative(path), input, old_text)), shown)
        }
        _ if let Some(command) = call.command() => {
            (permission(Format::Command, command, command.to_owned()), &["command"])
        }
        _ => {
            let summary = subject(input).map_or_else(|| input.to_string(), |(_, it)| relative(it));
            return permission(Format::Text, &summary, fields(input, &[]).join("\n"));
        }
    };
    let notes = fields(input, shown).iter().map(|note| shorten(note, 10 * SUMMARY_CHARS)).collect();
    Content { notes, ..content }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn fields(input: &Value, but: &[&str]) -> Vec<String> {
    let all = input.as_object().into_iter().flatten().filter(|(name, _)| !but.contains(&name.as_str()));
    all.map(|(name, value)| {
        format!("{name}: {}", value.as_str().map_or_else(|| format!("{value:#}"), String::from))
    })
    .collect()
}

fn question(it: &Value) -> Question {
    let choice = |it: &Value| Choice {
        label: text(&it["label"]),
        description: text(&it["description"]),
        preview: text(&it["preview"]),
    };
    Question {
        question: text(&it["question"]),
        header: text(&it["header"]),
        multi_select: it["multiSelect"] == true,
        options: list(&it["options"]).iter().map(choice).collect(),
    }
}

/// Against the file where the edits apply to it, and otherwise of each edit's own two texts.
fn diff(path: &str, input: &Value, old_text: Option<&str>) -> String {
    let hunks = |old: &str, new: &str| {
        similar::TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(old, new).unified_diff().to_string()
    };
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let texts = |edit: &Value| (text(&edit["old_string"]), text(&edit["new_string"]));
    let apply = |file: String, edit: &Value| {
        let (old, new) = texts(edit);
        let count = if edit["replace_all"] == true { file.matches(&old).count() } else { 1 };
        let is_sane = !old.is_empty() && file.contains(&old) && count.saturating_mul(new.len()) <= 8 << 20;
        is_sane.then(|| file.replacen(&old, &new, count))
    };
    let new_text = input["content"].as_str().map(String::from);
    let hunks = match new_text.or_else(|| edits.iter().try_fold(old_text?.to_owned(), apply)) {
        Some(new) => hunks(old_text.unwrap_or_default(), &new),
        None => edits.iter().map(texts).map(|(old, new)| hunks(&(old + "\n"), &(new + "\n"))).collect(),
    };
    format!("--- {path}\n+++ {path}\n{hunks}")
}

/// What a waiting hook prints to give this answer. `None` if only a key can give it.
pub fn decision(kind: &Kind, call: &Call, answer: &Answer) -> Option<Value> {
    let decision = match (answer, kind) {
        (Answer::Allow(_), Kind::Permission) => json!({"behavior": "allow"}),
        // A bare allow leaves a plan's or a question's dialog open.
        (Answer::Allow(_), Kind::Plan) => json!({"behavior": "allow", "updatedInput": call.input}),
        (Answer::Reply(replies), Kind::Question(questions)) => {
            let mut input = call.input.as_object()?.clone();
            let answers = questions.iter().zip(replies).map(|(it, reply)| (&*it.question, &**reply));
            input.insert("answers".into(), answers.collect());
            json!({"behavior": "allow", "updatedInput": input})
        }
        (Answer::Deny(Some(reason)), _) => json!({"behavior": "deny", "message": reason}),
        (Answer::Deny(None), _) => {
            json!({"behavior": "deny", "message": "The user declined.", "interrupt": true})
        }
        _ => return None,
    };
    Some(json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}))
}

/// What a `PreToolUse` hook prints to force a dialog.
pub fn force_dialog(why: &str) -> Value {
    before_use("ask", why)
}

/// What it prints to do without one. Deny and ask rules still hold.
pub fn skip_dialog(why: &str) -> Value {
    before_use("allow", why)
}

/// What it prints to refuse a call, with no dialog.
pub fn refuse_call(why: &str) -> Value {
    before_use("deny", why)
}

/// What a `PostToolBatch` hook prints to end the turn before the model is asked again.
pub fn end_turn(why: &str) -> Value {
    json!({"continue": false, "stopReason": why})
}

fn before_use(decision: &str, why: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": why,
    }})
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn call(tool: &str, input: Value) -> Call {
        let (nonce, agent, name) = Default::default();
        Call { nonce, tool: tool.into(), input, cwd: "/shop".into(), agent, name }
    }

    #[test]
    fn an_edit_is_a_diff_of_its_file_or_failing_that_of_its_own_texts() {
        let edit =
            json!({"file_path": "/shop/a.txt", "old_string": "b", "new_string": "B", "replace_all": true});
        let edit = call("Edit", edit);
        assert_eq!(
            content(&edit, Some("a\nb\nb\n")).body,
            "--- a.txt\n+++ a.txt\n@@ -1,3 +1,3 @@\n a\n-b\n-b\n+B\n+B\n"
        );
        assert_eq!(content(&edit, None).body, "--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-b\n+B\n");
    }

    #[test]
    fn nothing_of_a_call_is_left_out() {
        let bash = json!({"command": "ls\nrm a", "description": "List", "dangerouslyDisableSandbox": true});
        let Content { summary, body, notes, .. } = content(&call("Bash", bash), None);
        assert_eq!((&*summary, &*body), ("ls ⏎ rm a", "ls\nrm a"));
        assert_eq!(notes, ["description: List", "dangerouslyDisableSandbox: true"]);
        let other = content(&call("mcp__db__run", json!({"query": "drop", "on": ["a"]})), None);
        assert_eq!((&*other.summary, &*other.body), ("drop", "query: drop\non: [\n  \"a\"\n]"));
    }
}
