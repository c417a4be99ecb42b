//! A session that prints numbered lines all the while. Its history must have each of them once.

use anyhow::{Context, Result, ensure};

use super::lab::Lab;
use super::tally::Count;

pub const NAME: &str = "counter";
const PADDING: &str = "is a line of history that is to be kept";
const GAP: &str = "some output was not saved";

pub fn start(lab: &Lab) {
    let tmp = lab.world.path("tmp");
    let script = format!(
        "cd {}; last=0
        until [ -e enough ]; do
            seq -f '%.0f {PADDING}' $((last + 1)) $((last + 400)); last=$((last + 400))
            echo $last >counting; mv counting counted; sleep 0.5
        done",
        tmp.display()
    );
    lab.world.ok(&["run", "--detach", "--name", NAME, "--", "sh", "-c", &script]);
}

/// A number that has been printed lately.
pub fn last(lab: &Lab) -> u64 {
    lab.world.read("tmp/counted").trim().parse().unwrap_or(0)
}

pub fn number(line: &str) -> Option<u64> {
    line.trim_end().strip_suffix(PADDING)?.trim_end().parse().ok()
}

pub fn audit(lab: &Lab) -> Result<()> {
    lab.world.write("tmp/enough", "");
    lab.until("the counter to end", || Ok(!lab.list(&["ls"])?.iter().any(|it| it["name"] == NAME)))?;
    let logs = lab.world.command("sh").args(["-c", &format!("fm logs {NAME} 2>&1")]).output()?;
    let (lines, gaps) = check(&String::from_utf8_lossy(&logs.stdout), last(lab)).context("in fm logs")?;
    ensure!(gaps == 0 || lab.tally.get(Count::FullDisk) > 0, "history has gaps, but the disk was never full");
    lab.tally.add(Count::Line, lines);
    lab.tally.add(Count::Gap, gaps);
    Ok(())
}

/// Returns how many lines and gaps there are. A line may be cut short on either side of a gap.
fn check(logs: &str, last: u64) -> Result<(usize, usize)> {
    let lines: Vec<&str> = logs.lines().filter(|line| !line.trim().is_empty()).collect();
    let (mut latest, mut count, mut gaps, mut may_skip) = (0, 0, 0, false);
    for (at, line) in lines.iter().enumerate() {
        if lines[at.saturating_sub(1)..lines.len().min(at + 2)].iter().any(|it| it.contains(GAP)) {
            gaps += usize::from(line.contains(GAP));
            may_skip = true;
            continue;
        }
        let next = number(line).filter(|&it| it == latest + 1 || may_skip && it > latest);
        let around = || &lines[at.saturating_sub(3)..lines.len().min(at + 4)];
        latest = next.with_context(|| format!("{line:?} follows line {latest}: {:#?}", around()))?;
        (count, may_skip) = (count + 1, false);
    }
    ensure!(latest == last, "history ends at line {latest} of {last}");
    Ok((count, gaps))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_may_be_missing_only_at_a_marked_gap() {
        let logs = |numbers: &[u64]| -> String {
            numbers
                .iter()
                .map(|&it| if it == 0 { format!("{GAP}\n") } else { format!("{it} {PADDING}\n") })
                .collect()
        };
        assert_eq!(check(&logs(&[1, 2, 3]), 3).unwrap(), (3, 0));
        assert_eq!(check(&logs(&[1, 2, 0, 8, 9]), 9).unwrap(), (2, 1));
        for wrong in [&[1, 3][..], &[1, 2, 2, 3], &[1, 2], &[1, 2, 3, 0, 1, 2, 3]] {
            assert!(check(&logs(wrong), 3).is_err(), "{wrong:?}");
        }
    }
}
