//! Taking secrets out of a stream, however it is cut into writes.

use aho_corasick::{AhoCorasick, AhoCorasickKind, BuildError};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const MASK: &[u8] = b"***";
/// Shorter lines of a value, and shorter encodings, would be found in ordinary output.
const MIN_PART: usize = 6;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Every form in which the secrets are looked for.
pub struct Forms {
    sorted: Vec<Vec<u8>>,
    finder: AhoCorasick,
}

impl Forms {
    pub fn of<'a>(values: impl Iterator<Item = &'a str>) -> Result<Forms, BuildError> {
        let mut sorted: Vec<_> = values.flat_map(forms).filter(|it| !it.is_empty()).map(Vec::from).collect();
        sorted.sort();
        sorted.dedup();
        let finder = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(&sorted)?;
        Ok(Forms { sorted, finder })
    }

    /// Where the longest end of `bytes` begins that more bytes could make into a form.
    fn undecided(&self, bytes: &[u8]) -> usize {
        let may_grow = |&at: &usize| {
            let next = self.sorted.partition_point(|form| form[..] <= bytes[at..]);
            self.sorted.get(next).is_some_and(|form| form.starts_with(&bytes[at..]))
        };
        let from = bytes.len().saturating_sub(self.finder.max_pattern_len());
        (from..bytes.len()).find(may_grow).unwrap_or(bytes.len())
    }
}

fn forms(value: &str) -> Vec<String> {
    let json = serde_json::Value::from(value).to_string();
    let json = &json[1..json.len() - 1];
    let as_ascii = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    let url = |kept| utf8_percent_encode(value, kept).to_string();
    const OF_JAVASCRIPT: &AsciiSet =
        &RESERVED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');
    let mut parts = vec![
        json.to_owned(),
        json.replace('/', "\\/"),
        json.encode_utf16().map(as_ascii).collect(),
        url(RESERVED),
        url(RESERVED).replace("%20", "+"),
        url(RESERVED).replace("%2F", "/"),
        url(OF_JAVASCRIPT),
        hex::encode(value),
        hex::encode_upper(value),
        // As a shell traces it, and as an env file has it.
        value.replace('\'', r"'\''"),
        ['\\', '"', '$', '`'].iter().fold(value.to_owned(), |text, c| text.replace(*c, &format!("\\{c}"))),
    ];
    parts.extend(base64_forms(value));
    parts.extend(value.lines().map(|line| line.trim().to_owned()));
    parts.retain(|it| it.len() >= MIN_PART);
    let plain = value.trim().replace("\r\n", "\n");
    parts.extend([value.to_owned(), plain.replace('\n', "\r\n"), plain]);
    parts
}

/// By itself, and as part of a longer text such as `user:value`, where it may begin at any of three bytes.
fn base64_forms(value: &str) -> Vec<String> {
    let within = |before: usize| {
        let text = STANDARD.encode([&[0; 2][..before], value.as_bytes()].concat());
        text.get((before * 8).div_ceil(6)..(before + value.len()) * 8 / 6).unwrap_or_default().to_owned()
    };
    let mut all = vec![within(0), within(1), within(2), STANDARD.encode(value)];
    all.extend(all.clone().iter().map(|it| it.replace('+', "-").replace('/', "_")));
    // The lines of base64(1) and of openssl.
    for width in [76, 64] {
        let lines: Vec<_> = all[0].as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
        let wrapped = lines.join("\n");
        all.push(wrapped);
    }
    all
}

/// One stream. It holds back only an end that could be the start of a secret.
pub struct Masker<'a> {
    forms: &'a Forms,
    held: Vec<u8>,
    /// How much of `held` belongs to a secret that began before it.
    covered: usize,
    /// The last thing passed on was a mask, which stands for any secrets that touch it too.
    is_in_mask: bool,
}

impl<'a> Masker<'a> {
    pub fn new(forms: &'a Forms) -> Masker<'a> {
        Masker { forms, held: Vec::new(), covered: 0, is_in_mask: false }
    }

    /// Returns what may be shown now.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.held.extend(bytes);
        self.release(self.forms.undecided(&self.held))
    }

    /// A stream that ends well into a secret was most likely cut off while printing it.
    pub fn finish(mut self) -> Vec<u8> {
        if self.held.len() >= MIN_PART {
            self.covered = self.held.len();
        }
        self.release(self.held.len())
    }

    fn release(&mut self, count: usize) -> Vec<u8> {
        let (mut ends, mut out) = (vec![0; self.held.len()], Vec::with_capacity(count));
        for found in self.forms.finder.find_overlapping_iter(&self.held) {
            ends[found.start()] = found.end().max(ends[found.start()]);
        }
        for (at, byte) in self.held.drain(..count).enumerate() {
            self.covered = self.covered.max(ends[at]);
            let is_secret = at < self.covered;
            match (is_secret, std::mem::replace(&mut self.is_in_mask, is_secret)) {
                (false, _) => out.push(byte),
                (true, false) => out.extend(MASK),
                (true, true) => {}
            }
        }
        self.covered = self.covered.saturating_sub(count);
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(values: &[&str], text: &str, mut size: impl FnMut() -> usize) -> String {
        let forms = Forms::of(values.iter().copied()).unwrap();
        let (mut masker, mut out, mut rest) = (Masker::new(&forms), Vec::new(), text.as_bytes());
        while !rest.is_empty() {
            out.extend(masker.push(rest.split_off(..size().min(rest.len())).unwrap()));
        }
        String::from_utf8([out, masker.finish()].concat()).unwrap()
    }

    #[test]
    fn each_form_is_masked_in_writes_of_any_size() {
        let values = ["p@ss w/\"rd\"é", "first line\nsecond line", "abcdef", "defghi"];
        for (text, shown) in [
            ("<p@ss w/\"rd\"é>", "<***>"),
            ("<p%40ss%20w%2F%22rd%22%C3%A9> <p%40ss+w%2F%22rd%22%C3%A9>", "<***> <***>"),
            (r#"<p@ss w/\"rd\"é> <p@ss w/\"rd\"\u00e9> <first line\nsecond line>"#, "<***> <***> <***>"),
            ("<first line\r\nsecond line> log: second line\n", "<***> log: ***\n"),
            (
                "<abcdefghi> <abcde> <616263646566> <YWJjZGVm> <bWU6YWJjZGVm>",
                "<***> <abcde> <***> <***> <bWU6***>",
            ),
            ("<dXNlcjphYmNkZWY=>", "<dXNlcjp***Y=>"),
            ("cut off: first li", "cut off: ***"),
            ("plain f", "plain f"),
        ] {
            (1..=text.len()).for_each(|size| assert_eq!(masked(&values, text, || size), shown));
        }
        assert_eq!(masked(&[], "plain", || 2), "plain");
    }

    #[test]
    fn how_a_stream_is_cut_changes_nothing_and_no_value_is_left() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut word =
                |most| (0..random.usize(1..most)).map(|_| random.char('a'..='c')).collect::<String>();
            let (one, other, text) = (word(8), word(5), word(60));
            let whole = masked(&[&one, &other], &text, || usize::MAX);
            assert_eq!(masked(&[&one, &other], &text, || random.usize(1..5)), whole);
            assert!(!whole.contains(&one) && !whole.contains(&other));
        }
    }

    #[test]
    fn ordinary_output_is_not_held_back() {
        let forms = Forms::of(["hunter2"].into_iter()).unwrap();
        let mut masker = Masker::new(&forms);
        assert_eq!(masker.push(b"Uploading... "), b"Uploading... ");
        assert_eq!(masker.push(b"the hunt"), b"the ");
        assert_eq!(masker.push(b" is on"), b"hunt is on");
    }
}
