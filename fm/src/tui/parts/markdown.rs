//! Markdown as styled lines. Nothing is left out: addresses, comments and other HTML are shown as they are.

use fleet::text::printable;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::look;
use super::text::{HANG, Lines};

#[derive(Default)]
struct Page {
    lines: Lines,
    line: Vec<Span<'static>>,
    styles: Vec<Style>,
    /// For each open list, the next item's number if it has numbers.
    lists: Vec<Option<u64>>,
    quotes: usize,
    addresses: Vec<String>,
}

pub fn render(text: &str) -> Lines {
    let mut page = Page::default();
    let parser = Parser::new_ext(text, Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH);
    let mut definitions: Vec<_> =
        parser.reference_definitions().iter().map(|(_, it)| it.span.clone()).collect();
    parser.for_each(|event| page.take(event));
    definitions.sort_by_key(|span| span.start);
    definitions.into_iter().for_each(|span| page.write(&format!("{}\n", &text[span]), look::DIM));
    page.end_line();
    page.lines.pop_if(|line| line.width() == 0);
    page.lines
}

impl Page {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => self.write(&text, Style::new()),
            Event::Code(text) => self.write(&text, look::ACCENT),
            Event::Html(text) | Event::InlineHtml(text) => self.write(&text, look::DIM),
            // Tables are not parsed, and keep their rows this way.
            Event::SoftBreak if self.line.iter().all(|span| !span.content.contains('|')) => {
                self.write(" ", Style::new())
            }
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::Rule => self.write("────────\n", look::DIM),
            Event::TaskListMarker(is_done) => self.write(if is_done { "[x] " } else { "[ ] " }, Style::new()),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        let mut style = Style::new();
        match tag {
            Tag::Heading { .. } => style = look::ACCENT.bold(),
            Tag::Strong => style = style.bold(),
            Tag::Emphasis => style = style.italic(),
            Tag::Strikethrough => style = style.crossed_out(),
            Tag::CodeBlock(_) => {
                self.end_line();
                (style, self.quotes) = (look::ACCENT, self.quotes + 1);
            }
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::List(first) => {
                self.end_line();
                self.lists.push(first);
            }
            Tag::Item => {
                let number = self
                    .lists
                    .last_mut()
                    .and_then(Option::as_mut)
                    .map(|next| std::mem::replace(next, *next + 1));
                let indent = "  ".repeat(self.lists.len().saturating_sub(1));
                self.line.push(Span::styled(
                    number.map_or(format!("{indent}- "), |it| format!("{indent}{it}. ")),
                    look::DIM,
                ));
                self.line.push(HANG);
            }
            Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. } => {
                style = style.underlined();
                self.addresses.push(format!(" ({})", format!("{dest_url} {title}").trim_end()));
            }
            _ => {}
        }
        self.styles.push(style);
    }

    fn end(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::Link | TagEnd::Image => {
                self.addresses.pop().into_iter().for_each(|it| self.write(&it, look::DIM))
            }
            TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough => {}
            _ => {
                self.end_line();
                self.quotes -= usize::from(matches!(tag, TagEnd::CodeBlock | TagEnd::BlockQuote(_)));
                self.lists.truncate(self.lists.len() - usize::from(matches!(tag, TagEnd::List(_))));
                if self.lists.is_empty() && self.lines.last().is_some_and(|line| line.width() > 0) {
                    self.lines.push(Line::default());
                }
            }
        }
    }

    fn write(&mut self, text: &str, style: Style) {
        let style = self.styles.iter().fold(Style::new(), |all, it| all.patch(*it)).patch(style);
        for piece in text.split_inclusive('\n') {
            if self.line.is_empty() {
                self.line
                    .push(Span::styled("  ".repeat(self.lists.len()) + &"│ ".repeat(self.quotes), look::DIM));
            }
            self.line
                .push(Span::styled(printable(&piece.trim_end_matches('\n').replace('\t', "    ")), style));
            if piece.ends_with('\n') {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        if !self.line.is_empty() {
            self.lines.push(Line::from(std::mem::take(&mut self.line)));
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn nothing_is_hidden_by_being_markdown() {
        let lines = super::render("# A\n1. [b](c) <!-- d --> &#x202e;\n   - e\n\n[f]: g");
        let lines: Vec<String> = lines.iter().map(ToString::to_string).collect();
        assert_eq!(lines, ["A", "", "1. b (c) <!-- d --> \\u{202e}", "  - e", "", "[f]: g"]);
    }
}
