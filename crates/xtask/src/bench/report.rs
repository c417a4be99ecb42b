//! Samples in, one Markdown table out.

use std::fmt::Write;

use super::host::{PEERS, Subject};

#[derive(Clone, Copy)]
pub enum Target {
    /// Measured for information.
    None,
    /// fm's figure is at most this many times tmux's.
    Ratio(f64),
    Below(f64),
    AtMost(f64),
    Exactly(f64),
}

pub struct Row {
    label: String,
    target: Target,
    samples: Vec<(Subject, f64)>,
}

impl Row {
    pub fn new(label: impl Into<String>, target: Target) -> Self {
        Self { label: label.into(), target, samples: Vec::new() }
    }

    pub fn add(&mut self, subject: Subject, value: f64) {
        self.samples.push((subject, value));
    }

    /// A row of one figure, made from fm's medians in two others.
    pub fn comparing(
        label: impl Into<String>,
        target: Target,
        rows: [&Row; 2],
        by: fn(f64, f64) -> f64,
    ) -> Self {
        let [first, second] = rows.map(|row| row.median(Subject::Fm));
        let samples = first.zip(second).map(|(first, second)| (Subject::Fm, by(first, second)));
        Self { label: label.into(), target, samples: samples.into_iter().collect() }
    }

    /// A row of one figure: fm's median here, divided by the bare one.
    pub fn over_bare(&self, label: impl Into<String>, target: Target) -> Self {
        let ratio = self.median(Subject::Fm).zip(self.median(Subject::Bare)).map(|(fm, bare)| fm / bare);
        Self { label: label.into(), target, samples: ratio.map(|it| (Subject::Fm, it)).into_iter().collect() }
    }

    fn median(&self, subject: Subject) -> Option<f64> {
        median(self.samples.iter().filter(|(of, _)| *of == subject).map(|s| s.1).collect())
    }

    fn ratio(&self) -> Option<f64> {
        Some(self.median(Subject::Fm)? / self.median(Subject::Tmux).filter(|&tmux| tmux > 0.0)?)
    }

    /// The target in words and whether fm met it.
    fn verdict(&self) -> Option<(String, bool)> {
        let fm = self.median(Subject::Fm);
        match self.target {
            Target::None => None,
            Target::Ratio(most) => Some((format!("ratio ≤ {most}"), self.ratio().is_some_and(|r| r <= most))),
            Target::Below(limit) => Some((format!("under {limit}"), fm.is_some_and(|fm| fm < limit))),
            Target::AtMost(most) => Some((format!("at most {most}"), fm.is_some_and(|fm| fm <= most))),
            Target::Exactly(value) => Some((value.to_string(), fm == Some(value))),
        }
    }
}

pub fn table(rows: &[Row]) -> String {
    let peers = PEERS.into_iter().filter(|peer| rows.iter().any(|row| row.median(peer.0).is_some()));
    let columns = [(Subject::Bare, "bare PTY")].into_iter().chain(peers);
    let (subjects, names): (Vec<_>, Vec<_>) =
        columns.chain([(Subject::Tmux, "tmux"), (Subject::Fm, "fm")]).unzip();
    let mut out = format!("| measure | {} | fm / tmux | target | result |\n", names.join(" | "));
    let _ = writeln!(out, "|---|{}--:|---|---|", "--:|".repeat(names.len()));
    for row in rows {
        let figures = subjects.iter().map(|&subject| row.median(subject).map(figure).unwrap_or_default());
        let figures = Vec::from_iter(figures).join(" | ");
        let is_absolute = matches!(row.target, Target::Below(_) | Target::AtMost(_) | Target::Exactly(_));
        let ratio =
            row.ratio().filter(|_| !is_absolute).map(|ratio| format!("{ratio:.3}")).unwrap_or_default();
        let (target, result) = row
            .verdict()
            .map(|(target, met)| (target, if met { "met" } else { "MISSED" }))
            .unwrap_or_default();
        let _ = writeln!(out, "| {} | {figures} | {ratio} | {target} | {result} |", row.label);
    }
    out
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some((upper + values[(values.len() - 1) / 2]) / 2.0)
}

/// About three significant digits, and no decimals on a count.
pub fn figure(value: f64) -> String {
    let decimals = match value {
        _ if value.fract() == 0.0 => 0,
        100.0.. => 0,
        10.0.. => 1,
        1.0.. => 2,
        _ => 3,
    };
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(target: Target, tmux: &[f64], fm: &[f64]) -> String {
        let mut row = Row::new("x", target);
        tmux.iter().for_each(|&value| row.add(Subject::Tmux, value));
        fm.iter().for_each(|&value| row.add(Subject::Fm, value));
        table(&[row]).lines().last().unwrap().to_owned()
    }

    #[test]
    fn medians_are_held_against_the_target() {
        let (tmux, fm) = ([9.0, 2.0, 1.0], [0.25, 0.75]);
        assert_eq!(
            line(Target::Ratio(0.25), &tmux, &fm),
            "| x |  | 2 | 0.500 | 0.250 | ratio ≤ 0.25 | met |"
        );
        assert!(line(Target::Ratio(0.2), &tmux, &fm).ends_with("| MISSED |"));
        assert!(line(Target::Below(0.5), &tmux, &fm).ends_with("| under 0.5 | MISSED |"));
        assert_eq!(line(Target::Exactly(0.0), &[0.0], &[0.0]), "| x |  | 0 | 0 |  | 0 | met |");
    }

    #[test]
    fn a_peer_has_a_column_once_it_is_measured() {
        let mut row = Row::new("x", Target::None);
        row.add(Subject::Zellij, 3.0);
        let table = table(&[row]);
        assert!(table.starts_with("| measure | bare PTY | zellij | tmux | fm |"), "{table}");
        assert!(table.ends_with("| x |  | 3 |  |  |  |  |  |\n"), "{table}");
    }

    #[test]
    fn a_missing_figure_meets_no_target() {
        assert!(line(Target::Ratio(1.0), &[1.0], &[]).ends_with("| MISSED |"));
    }
}
