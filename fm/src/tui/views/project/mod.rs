//! What a project keeps: its checklist, memory, decisions, secrets, skills and images.

mod tabs;

use std::any::Any;
use std::path::{Path, PathBuf};

use fleet::HostId;
use fleet::actions::Action;
use fleet::notes::Notes;
use fleet::text::one_line;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;
use serde_json::Value;

use self::tabs::Entry;
pub use self::tabs::Tab;
use super::board::list_width;
use super::dialog::{Confirm, Prompt, Typed};
use super::lead::Lead;
use crate::tui::hosts::project_name;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, WIDE, inset, row, split};
use crate::tui::parts::field::Filter;
use crate::tui::parts::list::{Item, List};
use crate::tui::parts::scroll::{MOVES, Scroll};
use crate::tui::parts::text::{Lines, plain};
use crate::tui::parts::{look, markdown};
use crate::tui::projects::undoing;
use crate::tui::view::{Changed, Context, Edited, Foreground, Hint, Input, Job, Offer, View};

pub struct ProjectView {
    /// Any folder of it, until its main checkout is found.
    project: PathBuf,
    tab: Tab,
    /// `None` until its command has answered.
    entries: Option<Result<Vec<Entry>, String>>,
    /// By [`Entry::args`].
    list: List<Vec<String>>,
    filter: Filter,
    /// The listing that was last asked for. Without one, it is asked for again.
    asked: Option<Vec<String>>,
    is_loading: bool,
    /// As last seen. A change in them may be one of memory.
    notes: Option<Notes>,
    /// The entry that `detail` is of.
    shown: Option<Entry>,
    detail: Scroll,
}

struct Found(Option<PathBuf>);
/// A command that may ask the person something.
struct InFront(Vec<String>);
struct Listed(Vec<String>, Result<Vec<Value>, String>);
struct Read(Vec<String>, Lines);

impl ProjectView {
    pub fn of(project: PathBuf, tab: Tab) -> ProjectView {
        let (entries, list, filter, asked, is_loading, notes, shown, detail) = Default::default();
        ProjectView { project, tab, entries, list, filter, asked, is_loading, notes, shown, detail }
    }

    fn repo(&self) -> String {
        format!("--repo={}", self.project.display())
    }

    fn args(&self, command: &str, rest: &[String]) -> Vec<String> {
        command.split(' ').map(String::from).chain([self.repo()]).chain(rest.iter().cloned()).collect()
    }

    /// Decisions are searched by their command, as it lists only the newest.
    fn listing(&self) -> Option<Vec<String>> {
        let mut args = self.args(self.tab.command()?, &["--json".into()]);
        if self.tab == Tab::Decisions && !self.filter.text().trim().is_empty() {
            args.push("--".into());
            args.extend(self.filter.text().split_whitespace().map(String::from));
        }
        Some(args)
    }

    fn all(&self) -> &[Entry] {
        self.entries.as_ref().and_then(|it| it.as_deref().ok()).unwrap_or_default()
    }

    fn turn_to(&mut self, tab: Tab) {
        *self = ProjectView { is_loading: self.is_loading, ..ProjectView::of(self.project.clone(), tab) };
    }

    fn show_selected(&mut self, context: &mut Context) {
        let selected = self.all().iter().find(|it| Some(&it.args) == self.list.selected());
        if selected == self.shown.as_ref() {
            return;
        }
        self.shown = selected.cloned();
        self.detail = Scroll::new(self.shown.as_ref().map(|it| it.detail.clone()).unwrap_or_default());
        if let (Tab::Memory, Some(Entry { args, .. })) = (self.tab, self.shown.clone()) {
            context.run(Job::new(self.args("memory show", &args)).then(move |printed| {
                // A file with a flaw is printed all the same.
                let mut lines = if printed.is_ok { Vec::new() } else { plain(&printed.said, look::BAD) };
                lines.extend(match printed.out.trim() {
                    "" => plain(Tab::Memory.about().1, look::DIM),
                    text => markdown::render(text),
                });
                Read(args, lines)
            }));
        }
    }

    fn draw_empty(&self, canvas: &mut Canvas, area: Rect) {
        let (title, words) = self.tab.about();
        match (&self.entries, self.tab) {
            (None, _) => {}
            (Some(Err(why)), _) => canvas.failure(area, why),
            _ if !self.filter.is_blank() => {
                canvas.empty(area, "Nothing matches", "", (Action::Back, "clears the filter"))
            }
            (_, Tab::Memory) => canvas.empty(area, title, words, (Action::Editor, "opens your editor")),
            (_, Tab::Skills) => canvas.empty(area, title, words, (Action::New, "adds one")),
            _ => canvas.empty(area, title, words, (Action::Lead, "goes to the lead")),
        }
    }

    fn confirmation(&self, action: Action, entry: &Entry) -> Confirm {
        let name = &entry.name;
        let facts: String = entry.detail.iter().map(|line| format!("{line}\n")).collect();
        let (command, effect) = match (action, self.tab) {
            (Action::Undo, _) => return undoing(name, &facts, &self.repo()),
            (Action::Open, _) => {
                let args = self.args("skill update", &entry.args);
                let body =
                    format!("{facts}\nIt moves to its source's newest commit, and you see what changed.");
                let job = Job::none().then(|_| InFront(args));
                return Confirm::new(format!("Update {name}?"), body, "update", job);
            }
            (_, Tab::Secrets) => ("secret rm", "The value is taken out of there, and fm has no copy of it."),
            (_, Tab::Decisions) => ("decisions rm", "Any decision that it superseded holds again."),
            _ => ("skill rm", "Agents that start from now on do not get it."),
        };
        let job = Job::new(self.args(command, &entry.args)).saying(format!("{name} is removed"));
        Confirm::new(format!("Remove {name}?"), format!("{facts}\n{effect}"), "remove", job.then(|_| Changed))
    }
}

fn adding() -> Prompt {
    let about =
        "Its source: owner/repo, owner/repo@skill or a git URL. With --global, every project gets it.";
    Prompt::new("Add a skill".into(), "", "add", |_| Job::none()).about(about)
}

impl View for ProjectView {
    fn title(&self) -> &str {
        "Project"
    }

    fn open(&mut self, context: &mut Context) {
        let folder = self.project.clone();
        // A host's folder is never opened here.
        if !HostId::of_path(&folder).is_local() {
            let top = context
                .model
                .every_card()
                .find(|it| folder == Path::new(&it.cwd))
                .and_then(|it| it.checkout.as_ref());
            self.project = top.map_or(folder, |it| it.top.clone().into());
            return;
        }
        self.is_loading = true;
        context.run(Job::none().then(move |_| Found(repo::main_path(&folder))));
    }

    fn refresh(&mut self, context: &mut Context) {
        let (model, listing) = (context.model, self.listing());
        let notes = model.notes_of(&self.project);
        if notes != self.notes.as_ref() {
            (self.notes, self.asked) = (notes.cloned(), None);
        }
        match listing {
            _ if self.is_loading => {}
            None => self.entries = Some(Ok(notes.map(|it| self.tab.of_notes(it, model)).unwrap_or_default())),
            Some(args) if self.asked.as_ref() != Some(&args) => {
                (self.asked, self.is_loading) = (Some(args.clone()), true);
                context.run(Job::new(&args).then(|printed| Listed(args, printed.json())));
            }
            Some(_) => {}
        }
        let matches = self.filter.matcher();
        let is_listed =
            |it: &&Entry| self.tab == Tab::Decisions || matches(&format!("{} {}", it.label, it.note));
        let item = |it: &Entry| Item { key: it.args.clone(), heading: String::new(), height: 1 };
        let items = self.all().iter().filter(is_listed).map(item).collect();
        self.list.set(items);
        self.show_selected(context);
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        if let Some(Found(project)) = digest.downcast_ref() {
            self.is_loading = false;
            match project {
                Some(project) => self.project = project.clone(),
                None if context.model.notes_of(&self.project).is_some() => {}
                None => {
                    context.close();
                    context.warn("that is not in a git repository; select a session of a project first");
                }
            }
        } else if let Some(InFront(args)) = digest.downcast_ref() {
            context.in_front(Foreground::Shown(args.clone()));
        } else if let Some(Typed(text)) = digest.downcast_ref() {
            let source = ["--".into(), text.replace("--global", "").trim().to_owned()];
            let command = if text.contains("--global") { "skill add --global" } else { "skill add" };
            context.in_front(Foreground::Shown(self.args(command, &source)));
        } else if let Some(Listed(args, rows)) = digest.downcast_ref() {
            self.is_loading = false;
            if self.listing().as_ref() == Some(args) {
                let entries = rows.as_ref().map(|rows| self.tab.of_rows(rows, context.model));
                self.entries = Some(entries.map_err(String::clone));
                self.shown = None;
                if self.tab == Tab::Decisions {
                    self.list = List::default();
                }
            }
        } else if let Some(Read(args, lines)) = digest.downcast_ref() {
            if self.tab == Tab::Memory && self.list.selected() == Some(args) {
                self.detail.set(lines.clone());
            }
        } else if digest.is::<Changed>() || digest.is::<Edited>() {
            self.asked = None;
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let (tabs, area) = split(area, 1);
        canvas.tabs(
            tabs,
            &Tab::ALL.map(Tab::title),
            self.tab as usize,
            &one_line(&project_name(&self.project)),
        );
        let area = self.filter.draw(canvas, area);
        canvas.rule(row(area, 0), Line::default(), Line::default());
        let Some(shown) = &self.shown else { return self.draw_empty(canvas, split(area, 1).1) };
        let (list, detail) = match area.width >= WIDE {
            true => canvas.columns(area, list_width(area.width)),
            false => split(area, (self.list.height() as u16 + 1).min(area.height / 2)),
        };
        let all = self.entries.as_ref().and_then(|it| it.as_deref().ok()).unwrap_or_default();
        self.list.draw(canvas, split(list, 1).1, |canvas, area, args| {
            if let Some(entry) = all.iter().find(|it| it.args == *args) {
                let label = [vec![" ".into()], entry.label.spans.clone()].concat();
                canvas.sides(area, label.into(), entry.note.clone().dim().into());
            }
        });
        self.detail.draw(canvas, inset(split(detail, 1).1));
        canvas.rule(row(detail, 0), shown.name.clone().bold().into(), self.detail.more().dim());
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> bool {
        if self.filter.input(input) || self.detail.wheel(input) || self.list.click(input).is_some() {
            return true;
        }
        input.digit().and_then(|index| Tab::ALL.get(index)).map(|&tab| self.turn_to(tab)).is_some()
    }

    fn offer(&self, action: Action, _: &Model) -> Offer {
        use Action::*;
        let is_selected = || Offer::when(self.shown.is_some(), "nothing is selected");
        match (action, self.tab) {
            (Open, Tab::Images) | (New | Open, Tab::Skills)
                if let Some(host) = HostId::of_path(&self.project).name() =>
            {
                Offer::Not(format!("that is done on the board of {host} itself"))
            }
            (Left | Right | Focus | Filter | Lead, _) | (New, Tab::Skills) | (Editor | Open, Tab::Memory) => {
                Offer::Yes
            }
            (Back, _) if self.filter.is_set() => Offer::Yes,
            (Undo, Tab::Log) if self.shown.as_ref().is_some_and(|it| it.is_undone) => {
                Offer::Not("that is undone already".into())
            }
            (Undo, Tab::Log)
            | (Remove, Tab::Decisions | Tab::Secrets | Tab::Skills)
            | (Open, Tab::Skills | Tab::Images) => is_selected(),
            (Project, _) => Offer::Not("this is the project".into()),
            _ => Offer::among(action, &MOVES),
        }
    }

    fn act(&mut self, action: Action, context: &mut Context) {
        use Action::*;
        let args = self.shown.as_ref().map(|it| it.args.clone()).unwrap_or_default();
        let (place, count) = (self.tab as usize, Tab::ALL.len());
        match (action, self.tab, &self.shown) {
            (Left, ..) => self.turn_to(Tab::ALL[(place + count - 1) % count]),
            (Right | Focus, ..) => self.turn_to(Tab::ALL[(place + 1) % count]),
            (Filter, ..) => self.filter.is_open = true,
            (Back, ..) => self.filter.clear(),
            (Lead, ..) => {
                context.open(self::Lead::of(Some(self.project.to_string_lossy().into()), context.model))
            }
            (New, ..) => context.open(adding().for_view(context.owner)),
            (Editor | Open, Tab::Memory, _) => {
                context.in_front(Foreground::Fm(self.args("memory edit", &args)))
            }
            (Open, Tab::Images, _) => {
                context.run(Job::new(self.args("image open", &args)).saying("it is opened"))
            }
            (Open | Remove | Undo, _, Some(entry)) => {
                context.open(self.confirmation(action, entry).for_view(context.owner))
            }
            (PageUp | PageDown, ..) if self.detail.is_longer_than_shown() => self.detail.go(action),
            _ => self.list.go(action),
        }
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        use Action::*;
        if self.filter.is_open {
            return self::Filter::hints();
        }
        let mut hints = vec![Hint::As(Right, "next tab"), Hint::As(Editor, "edit")];
        hints.extend((self.tab == Tab::Skills).then_some(Hint::As(Open, "update")));
        hints.extend((self.tab == Tab::Images).then_some(Hint::As(Open, "open")));
        hints.extend((self.tab == Tab::Skills).then_some(Hint::As(New, "add")));
        hints.extend([Undo, Remove].map(Hint::Action));
        hints.extend(self.detail.is_longer_than_shown().then_some(Hint::Action(PageDown)));
        hints.extend([Hint::As(Filter, "search"), Hint::Action(Help), Hint::Action(Back)]);
        hints
    }
}
