//! What the Changes view has more for a change on the train: its stage, and its reviewers' findings.

use fleet::text::{counted, one_line, shorten};
use fleet::train::{Change, ChangeId, Review};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use crate::tui::parts::canvas::{Canvas, inset, row, split};
use crate::tui::parts::diff::{File, Kind, Row};
use crate::tui::parts::look;
use crate::tui::parts::text::wrap;

const MAX_SUMMARY_ROWS: usize = 3;

/// All that a change's diff and its findings depend on.
#[derive(Clone, PartialEq)]
pub struct Pin {
    pub id: ChangeId,
    pub commit: String,
    /// Of that commit. The lines of another's findings would be wrong.
    reviews: Vec<Review>,
}

impl Pin {
    pub fn of(change: &Change) -> Pin {
        let reviews = change.reviews.iter().filter(|it| it.commit == change.commit).cloned().collect();
        Pin { id: change.id, commit: change.commit.clone(), reviews }
    }

    /// Puts each finding under its line or, if the diff lacks that, at the top of its file.
    pub fn annotate(&self, files: &mut Vec<File>) {
        for (review, finding) in
            self.reviews.iter().flat_map(|it| it.findings.iter().map(move |one| (it, one)))
        {
            let path = one_line(finding.path.trim_start_matches("./"));
            let index = files.iter().position(|it| it.path == path).unwrap_or_else(|| {
                files.push(File { path, rows: vec![Row::new(Kind::Note, 0, "It is not changed.".into())] });
                files.len() - 1
            });
            let (rows, number) = (&mut files[index].rows, finding.line.unwrap_or(0) as usize);
            let line =
                rows.iter().position(|it| matches!(it.kind, Kind::Same | Kind::Added) && it.number == number);
            let place = if line.is_none() && number > 0 { format!(", line {number}") } else { String::new() };
            let weight = if finding.is_blocking { "blocking" } else { "minor" };
            let text = format!("{}, {weight}{place}: {}", review.by, one_line(&finding.text));
            let after = line.map_or(0, |it| it + 1);
            let at = after + rows[after..].iter().take_while(|it| it.is_finding()).count();
            rows.insert(at, Row::new(Kind::Finding { is_blocking: finding.is_blocking }, number, text));
        }
    }
}

/// Returns the area below it. `commit` is the one whose diff is shown.
pub fn draw_head(canvas: &mut Canvas, area: Rect, change: &Change, commit: &str) -> Rect {
    let (sign, style) = look::change(change);
    let mut left = Line::from(vec![
        Span::styled(format!("{sign} {} ", change.state.word()), style),
        one_line(&change.title).bold(),
    ]);
    left.extend(change.why.iter().map(|why| format!("  {}", one_line(why)).dim()));
    let onto = if area.width < 60 {
        String::new()
    } else {
        format!(" onto {}", shorten(&one_line(&change.target), 24))
    };
    canvas.sides(inset(row(area, 0)), left, format!("{commit:.8}{onto}").dim().into());
    let review = change.reviews.iter().rfind(|it| it.commit == commit).map(|it| {
        let verdict = match it.blocking as usize {
            0 if it.summary.is_empty() => Span::styled(format!("{} approves", it.by), look::GOOD),
            0 => Span::styled(format!("{} approves: ", it.by), look::GOOD),
            count => Span::styled(format!("{}, {}: ", it.by, counted(count, "blocking finding")), look::BAD),
        };
        wrap(&vec![verdict, one_line(&shorten(&it.summary, 1000)).into()].into(), inset(area).width)
    });
    let (mut rows, room) = (review.unwrap_or_default(), MAX_SUMMARY_ROWS.min(usize::from(area.height) / 6));
    if rows.len() > room {
        rows.truncate(room);
        rows.last_mut().into_iter().for_each(|it| it.push_span("…".dim()));
    }
    let used = rows.len() as u16 + 1;
    (1..).zip(rows).for_each(|(index, line)| canvas.line(inset(row(area, index)), line));
    split(area, used).1
}
