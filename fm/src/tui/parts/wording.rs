//! A request as lines of text.

use fleet::request::{Content, Format, Kind, Request};
use fleet::text::{counted, one_line, printable_lines};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use super::text::{HANG, Lines, plain};
use super::{diff, look, markdown};

/// Words are marked in this many rows of a diff, as that is done while the person waits.
const MARKED_ROWS: usize = 200;
/// The Changes view has the rest of a landing.
const LANDING_ROWS: usize = 2000;

pub fn options(request: &Request) -> Vec<&str> {
    match &request.content.kind {
        Kind::Question(all) => all.iter().take(1).flat_map(|it| &it.options).map(|it| &*it.label).collect(),
        _ => request.options.iter().map(String::as_str).collect(),
    }
}

/// For a list. A command speaks for itself, and a path or an address needs its tool.
pub fn summary(request: &Request) -> String {
    let content = &request.content;
    let tool =
        request.tool().filter(|_| content.kind == Kind::Permission && content.format != Format::Command);
    one_line(&format!("{} {}", tool.unwrap_or_default(), content.summary))
}

pub fn head(request: &Request) -> Lines {
    let is_subagents = request.call.as_ref().is_some_and(|it| !it.agent.is_empty());
    let mut line = Line::from(look::badge(request).bold());
    if request.content.kind == Kind::Permission {
        line.extend([
            format!("  {}", one_line(request.tool().unwrap_or_default())).bold(),
            "  ".into(),
            HANG,
            one_line(&request.verdict.why).into(),
        ]);
    } else if request.content.kind.project().is_some() || matches!(request.content.kind, Kind::Budget(_)) {
        line.extend(["  ".into(), HANG, one_line(&request.verdict.why).into()]);
    }
    line.extend(is_subagents.then(|| "  (a subagent asks)".dim()));
    vec![line]
}

fn file_lines(mut file: diff::File) -> Lines {
    file.mark_words(MARKED_ROWS);
    let rows = file.rows.iter().map(|row| Line::from([vec![row.sign(), HANG], row.line().spans].concat()));
    [Line::from(file.path.clone().bold())].into_iter().chain(rows).collect()
}

/// What it is and which files it touches come first, as its diff may be of any length.
fn landing(content: &Content) -> Lines {
    let (files, mut lines) = (diff::parse(&content.body), plain(&content.summary, Style::new().bold()));
    lines.extend(content.notes.iter().flat_map(|it| plain(it, Style::new())));
    lines.extend([Line::default(), counted(files.len(), "file").dim().into()]);
    lines.extend(files.iter().take(LANDING_ROWS).map(|it| {
        let counts = look::counts(it.count(diff::Kind::Added), it.count(diff::Kind::Removed));
        Line::from([vec![format!("  {} ", it.path).into()], counts.to_vec()].concat())
    }));
    let (total, mut room) = (files.iter().map(|it| it.rows.len()).sum::<usize>(), LANDING_ROWS);
    for mut file in files {
        file.rows.truncate(room);
        room -= file.rows.len();
        if !file.rows.is_empty() {
            lines.extend([Line::default()].into_iter().chain(file_lines(file)));
        }
    }
    let rest = total.checked_sub(LANDING_ROWS).filter(|&it| it > 0);
    lines.extend(
        rest.map(|it| Line::styled(format!("Its review has {}.", counted(it, "more line")), look::WARN)),
    );
    lines
}

pub fn lines(content: &Content) -> Lines {
    let mut lines = match (&content.kind, content.format) {
        (Kind::Question(all), _) => {
            let question = |(index, it): (usize, &fleet::request::Question)| {
                let options = (1..).zip(&it.options).flat_map(move |(number, it)| {
                    let key =
                        if index == 0 { Span::styled(format!("{number} "), look::KEY) } else { "- ".dim() };
                    let description = format!("  {}", one_line(&it.description)).dim();
                    let option = Line::from(vec![key, HANG, one_line(&it.label).into(), description]);
                    let preview = printable_lines(&it.preview)
                        .map(|line| Line::from(vec!["  │ ".dim(), HANG, line.into()]));
                    [option].into_iter().chain(preview)
                });
                let gap = (index > 0).then(Line::default);
                gap.into_iter()
                    .chain(plain(&it.question, Style::new().bold()))
                    .chain(options)
                    .collect::<Lines>()
            };
            all.iter().enumerate().flat_map(question).collect()
        }
        (Kind::Landing(_), Format::Diff) => return landing(content),
        (Kind::Secret(_), _) => {
            let style = |line: &str| if line.starts_with("warning:") { look::WARN } else { Style::new() };
            printable_lines(&content.body).map(|it| Span::styled(it.clone(), style(&it)).into()).collect()
        }
        (_, Format::Markdown) => markdown::render(&content.body),
        (_, Format::Command) => plain(&content.body, Style::new().bold()),
        (_, Format::Text) => plain(&content.body, Style::new()),
        (_, Format::Diff) => diff::parse(&content.body).into_iter().flat_map(file_lines).collect(),
    };
    // A description is only a claim. Any other note changes what the call does.
    for note in &content.notes {
        lines.extend(match note.strip_prefix("description: ") {
            Some(words) => plain(&format!("The agent says: {}", one_line(words)), look::DIM.italic()),
            None => plain(note, Style::new()),
        });
    }
    lines
}
