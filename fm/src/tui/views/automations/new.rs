//! Adding an automation. All that this does not ask is in its definition.

use std::any::Any;

use fleet::automation::schedule::parse_cron;
use fleet::automation::{AutomationId, Definition};
use fleet::text::one_line;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Span;

use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, row, split};
use crate::tui::parts::field::Field;
use crate::tui::parts::look;
use crate::tui::view::{Context, DRAFT_LOSS, Edited, Foreground, Hint, Input, Job, Owner, View, Wish};

const LABELS: [&str; 4] = ["Name", "Prompt", "Schedule", "Project"];
const PROMPT: usize = 1;
const SCHEDULE: usize = 2;
const INDENT: u16 = 10;

pub struct NewAutomation {
    /// One for each of [`LABELS`].
    fields: [Field; 4],
    part: usize,
    is_busy: bool,
    /// The view that is given [`Added`].
    heir: Owner,
}

pub struct Added(pub Option<AutomationId>);

impl NewAutomation {
    /// `None` is the board's own folder.
    pub fn of(folder: Option<String>, heir: Owner) -> NewAutomation {
        let mut project = Field::new("this folder's");
        project.set(&folder.unwrap_or_default());
        let prompt = Field::new("The order that each run gives the lead").of_lines();
        let fields = [Field::new("such as deps"), prompt, Field::new("0 9 * * 1-5, or @daily"), project];
        NewAutomation { fields, part: 0, is_busy: false, heir }
    }

    fn add(&mut self, context: &mut Context) {
        let texts = self.fields.each_ref().map(|it| it.text().trim().to_owned());
        if let Some(empty) = texts[..=PROMPT].iter().position(String::is_empty) {
            let is_there = std::mem::replace(&mut self.part, empty) == empty;
            return context.wishes.extend(
                is_there.then(|| Wish::Warn(format!("it needs a {}", LABELS[empty].to_lowercase()))),
            );
        }
        let [name, prompt, cron, folder] = texts;
        let mut job = Job::new(["auto", "add", "--prompt"]).with_text(prompt);
        job.args.extend((!cron.is_empty()).then(|| format!("--cron={cron}")));
        job.args.extend((!folder.is_empty()).then(|| format!("--repo={}", context.model.path(&folder))));
        job.args.extend(["--".into(), name]);
        self.is_busy = true;
        context.run(job.saying("").then(|printed| Added(printed.out.parse().ok())));
    }

    fn schedule(&self) -> Span<'static> {
        match self.fields[SCHEDULE].text().trim() {
            "" => "with none, you run it".dim(),
            text => parse_cron(text).map_or_else(
                |_| Span::styled("minute hour day month weekday", look::WARN),
                |cron| Span::styled(one_line(cron.describe().trim_end_matches('.')), look::GOOD),
            ),
        }
    }
}

impl View for NewAutomation {
    fn title(&self) -> &str {
        "New automation"
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        match (digest.downcast_ref(), digest.downcast_ref()) {
            (Some(Added(Some(_))), _) => {
                context.close();
                context.wish(Wish::Give(self.heir, digest));
            }
            (_, Some(Edited(text))) => self.fields[PROMPT].set(text),
            _ => self.is_busy = false,
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let (mut rest, schedule) = (canvas.dialog(area, self.title(), 11), self.schedule());
        let value =
            |area: Rect| Rect { x: area.x + INDENT, width: area.width.saturating_sub(INDENT), ..area };
        let prompt_rows = rest.height.saturating_sub(6).max(1);
        for (part, field) in self.fields.iter_mut().enumerate() {
            let (own, is_active);
            ((own, rest), is_active) =
                (split(rest, if part == PROMPT { prompt_rows } else { 1 }), part == self.part);
            let style = if is_active { look::ACCENT.bold() } else { look::DIM };
            canvas.line(row(own, 0), Span::styled(LABELS[part], style).into());
            field.draw(canvas, value(own), is_active && !self.is_busy);
            if part == SCHEDULE {
                canvas.line(value(row(rest, 0)), schedule.clone().into());
                rest = split(rest, 1).1;
            }
        }
        let Definition { daily_usd, monthly_usd, .. } = Definition::default();
        canvas
            .line(row(rest, 1), format!("Up to ${daily_usd} a day and ${monthly_usd} a month").dim().into());
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        match input.key() {
            "Escape" | "C-c" => context.close(),
            _ if self.is_busy => {}
            "Enter" => self.add(context),
            "C-g" => context.in_front(Foreground::Edit(self.fields[PROMPT].text())),
            _ if self.fields[self.part].input(input) => {}
            "Tab" | "Down" => self.part = (self.part + 1) % LABELS.len(),
            "BTab" | "Up" => self.part = (self.part + LABELS.len() - 1) % LABELS.len(),
            _ => return false,
        }
        true
    }

    fn loss(&self) -> Option<&'static str> {
        (!self.fields[PROMPT].text().trim().is_empty()).then_some(DRAFT_LOSS)
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        let own: &[_] =
            if self.part == PROMPT { &[("ctrl-j", "new line"), ("ctrl-g", "editor")] } else { &[] };
        Hint::keys(&[&[("enter", "add"), ("tab", "next")], own, &[("esc", "cancel")]].concat())
    }

    fn is_dialog(&self) -> bool {
        true
    }
}
