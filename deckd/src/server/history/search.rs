//! Searching one session's history. The rendering and matching happen off the main thread, a block at a time.

use std::collections::VecDeque;
use std::io;

use fleet::search::{LineHit, Matcher, Query};
use protocol::{Position, Response};
use tokio::task::spawn_blocking;

use super::{Reader, Source};

/// The most hits that one session gives, which keeps the answer within a frame.
const MAX_HITS: usize = 10_000;

struct Search {
    reader: Reader,
    matcher: Matcher,
    limit: usize,
    lines: u64,
    hits: VecDeque<LineHit>,
    more: bool,
}

/// The last `limit` lines that match, in the history up to `end` and on the screen.
pub async fn search(
    source: Source,
    end: Option<Position>,
    query: Query,
    limit: usize,
) -> io::Result<Response> {
    let matcher = match spawn_blocking(move || Matcher::new(&query)).await? {
        Ok(matcher) => matcher,
        Err(error) => return Ok(Response::Refused(error.to_string())),
    };
    let mut search = Search {
        reader: Reader::new(source, false, None),
        matcher,
        limit: limit.min(MAX_HITS),
        lines: 0,
        hits: VecDeque::new(),
        more: false,
    };
    let mut goes_on = true;
    while goes_on {
        (goes_on, search) = spawn_blocking(move || (search.step(end), search)).await?;
    }
    Ok(Response::Hits { hits: search.hits.into(), more: search.more })
}

impl Search {
    fn step(&mut self, end: Option<Position>) -> bool {
        let mut responses = self.reader.step(end);
        let goes_on = !responses.is_empty();
        if !goes_on {
            responses.push(self.reader.finish());
        }
        for response in responses {
            if let Response::Lines { text, .. } | Response::Text(text) = response {
                self.scan(&text);
            }
        }
        goes_on
    }

    fn scan(&mut self, text: &str) {
        for piece in text.split_inclusive('\n') {
            let snippet = self.matcher.snippet(piece.trim_end_matches('\n'));
            self.hits.extend(snippet.map(|snippet| LineHit { line: self.lines + 1, snippet }));
            // A very long line comes in several pieces.
            self.lines += u64::from(piece.ends_with('\n'));
            if self.hits.len() > self.limit {
                self.hits.pop_front();
                self.more = true;
            }
        }
    }
}
