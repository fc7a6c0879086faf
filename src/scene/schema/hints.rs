//! What the writer of a faulty scene file probably meant.

/// The name that is nearest to a misspelt one, if any is near.
pub fn nearest<'a>(found: &str, known: &[&'a str]) -> Option<&'a str> {
    let found = found.to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&found, &name.to_lowercase());
    known
        .iter()
        .copied()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|name| likeness(name) > 0.8)
}

/// The offset of a bracket that is never closed, if more are opened than closed.
///
/// Counting alone would blame the outermost. So a bracket is blamed if it is still open when a line
/// starts that is indented no more than its own, or when another kind of bracket closes.
pub fn unclosed_bracket(text: &str) -> Option<usize> {
    // Each open bracket's offset, its line's indent, and what closes it.
    let mut open: Vec<(usize, usize, u8)> = Vec::new();
    let (mut by_indent, mut by_kind) = (None, None);
    let (mut indent, mut line_start, mut is_first) = (0, 0, true);
    for (at, byte) in code(text) {
        if byte == b'\n' {
            (line_start, is_first) = (at + 1, true);
        } else if !byte.is_ascii_whitespace() && std::mem::take(&mut is_first) {
            indent = at - line_start;
            let least = indent + usize::from(b")]}".contains(&byte));
            by_indent = by_indent
                .or(open.last().filter(|bracket| bracket.1 >= least.max(1)).map(|bracket| bracket.0));
        }
        if let Some(kind) = b"([{".iter().position(|&opener| opener == byte) {
            open.push((at, indent, b")]}"[kind]));
        } else if b")]}".contains(&byte) {
            by_kind =
                by_kind.or(Some(open.pop()?).filter(|bracket| bracket.2 != byte).map(|bracket| bracket.0));
        }
    }
    open.last().map(|bracket| by_indent.or(by_kind).unwrap_or(bracket.0))
}

/// The bytes that are not in comments or within strings, with their offsets.
fn code(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut resume = 0;
    text.bytes().enumerate().filter(move |&(at, byte)| {
        if at < resume {
            return false;
        }
        let rest = &text.as_bytes()[at..];
        let until = |end: &[u8]| memchr::memmem::find(rest, end).unwrap_or(rest.len());
        resume = at
            + match rest {
                [b'/', b'/', ..] => until(b"\n"),
                [b'/', b'*', ..] => until(b"*/") + 2,
                [b'"', ..] => rest
                    .windows(2)
                    .position(|pair| pair[0] != b'\\' && pair[1] == b'"')
                    .map_or(rest.len(), |end| end + 2),
                _ => 1,
            };
        byte != b'/'
    })
}
