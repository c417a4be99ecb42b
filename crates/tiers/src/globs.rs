//! The files that a word is aimed at, if its program expands braces and globs itself.

use wildcard::WildcardBuilder;

/// How many paths one word may stand for.
const MAX_AIMS: usize = 128;
/// The longest word that is expanded.
const MAX_WORD: usize = 1024;

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{', '(', '\\'])
}

/// The paths that `text` could stand for, with each wildcard filled in from the `names` that it fits.
/// `None` if there are too many.
pub fn aims(text: &str, names: &[String]) -> Option<Vec<String>> {
    // Without git's magic, as in `:(icase)name`.
    let text = text.strip_prefix(":(").and_then(|it| it.split_once(')')).map_or(text, |it| it.1);
    let mut aims = Vec::new();
    for choice in choices(text)? {
        let mut paths = vec![String::new()];
        for part in choice.split_inclusive('/') {
            let name = part.trim_end_matches('/');
            let glob = without_classes(name);
            let mut fits = vec![name];
            if glob.contains(['*', '?']) {
                // It reaches into the folder that it is in.
                aims.extend(paths.iter().filter(|it| !it.is_empty()).cloned());
                fits.extend(names.iter().map(String::as_str).filter(|it| is_aimed(&glob, it)));
            }
            let slash = &part[name.len()..];
            paths =
                paths.iter().flat_map(|it| fits.iter().map(move |fit| format!("{it}{fit}{slash}"))).collect();
            if aims.len() + paths.len() > MAX_AIMS {
                return None;
            }
        }
        aims.extend(paths);
    }
    Some(aims)
}

/// Every way to take one choice from each `{a,b}` and `@(a|b)`. A range stands for any text.
pub fn choices(text: &str) -> Option<Vec<String>> {
    let (mut left, mut done) = (vec![text.replace('\\', "")], Vec::new());
    while let Some(text) = left.pop() {
        if text.len() > MAX_WORD || left.len() + done.len() > MAX_AIMS {
            return None;
        }
        let innermost = |(end, _)| Some((text[..end].rfind(['{', '('])?, end));
        let Some((start, end)) = text.match_indices(['}', ')']).find_map(innermost) else {
            done.push(text);
            continue;
        };
        let (mut before, mut inside) = (&text[..start], &text[start + 1..end]);
        let is_range = inside.split_once("..").is_some_and(|it| !it.0.is_empty() && !it.1.is_empty());
        if text[start..].starts_with('(') {
            before = before.strip_suffix(['@', '+', '?', '!']).unwrap_or(before);
        } else if is_range && !inside.contains([',', '/']) {
            inside = "*";
        }
        left.extend(inside.split([',', '|']).map(|it| format!("{before}{it}{}", &text[end + 1..])));
    }
    Some(done)
}

/// With `?` for each `[abc]`.
fn without_classes(name: &str) -> String {
    let mut parts = name.split('[');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |glob, part| glob + "?" + part.rsplit(']').next().unwrap_or_default())
}

/// `*` and `*.json` take files as they come, as naming their folder does, and are aimed at none.
fn is_aimed(glob: &str, name: &str) -> bool {
    let fits = |glob: &str| {
        let builder = WildcardBuilder::new(glob.as_bytes()).without_escape().case_insensitive(true);
        builder.build().is_ok_and(|it| it.is_match(name.as_bytes()))
    };
    let is_wild = |text: &str| text.contains(['*', '?']);
    let rest = glob.trim_start_matches('*');
    let is_broad =
        rest.is_empty() || glob.starts_with('*') && (rest == ".*" || rest.starts_with('.') && !is_wild(rest));
    // As `server.pe?` is at `*.pem`.
    let ending = glob.rfind('.').map(|at| &glob[at..]).filter(|it| is_wild(it) && *it != ".*");
    !is_broad && (fits(glob) || ending.is_some_and(fits))
}
