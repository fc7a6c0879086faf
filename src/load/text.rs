//! Lines, words and numbers, as the text formats share them.

/// Each line with its number from 1. A line ends at LF, CR LF or a lone CR.
#[derive(Clone)]
pub struct Lines<'a> {
    pub rest: &'a [u8],
    number: usize,
}

pub fn lines(text: &[u8]) -> Lines<'_> {
    Lines { rest: text, number: 0 }
}

impl<'a> Iterator for Lines<'a> {
    type Item = (usize, &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() {
            return None;
        }
        let (line, end) =
            self.rest.split_at(memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()));
        self.rest = match end {
            // A file that was converted to CR LF twice has two CRs.
            [b'\r', b'\r', b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | [_, rest @ ..] => rest,
            [] => end,
        };
        self.number += 1;
        Some((self.number, line))
    }
}

/// The words of a line, which spaces, tabs and other control characters separate.
#[derive(Clone)]
pub struct Words<'a>(&'a [u8]);

pub fn words(line: &[u8]) -> Words<'_> {
    Words(line)
}

impl<'a> Words<'a> {
    /// What has not been taken yet, without the space around it.
    pub fn rest(&self) -> &'a [u8] {
        self.0.trim_ascii()
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let text = &self.0[self.0.iter().position(|&byte| byte > b' ')?..];
        let (word, rest) = text.split_at(text.iter().position(|&byte| byte <= b' ').unwrap_or(text.len()));
        self.0 = rest;
        Some(word)
    }
}

/// The part of a line before a `#`, other than the one in a number such as `1.#INF`.
pub fn without_comment(line: &[u8]) -> &[u8] {
    let mut marks = memchr::memchr_iter(b'#', line);
    &line[..marks.find(|&at| at == 0 || line[at - 1] != b'.').unwrap_or(line.len())]
}

/// Reads a number, also with a decimal comma, a Fortran exponent, or as Visual C++ prints NaN.
pub fn number(word: &[u8]) -> Result<f64, String> {
    let respelled = |text: &str| match text.contains(".#") || text.to_ascii_lowercase().contains("nan(") {
        true => Some(f64::NAN),
        false => text.replace(',', ".").replace(['d', 'D'], "e").replace('\u{2212}', "-").parse().ok(),
    };
    let value = str::from_utf8(word).ok().and_then(|text| text.parse().ok().or_else(|| respelled(text)));
    value.ok_or_else(|| format!("expected a number, found {}", quoted(word)))
}

/// Reads a number that an `f32` can hold.
pub fn finite(word: &[u8]) -> Result<f64, String> {
    let value = number(word)?;
    if (value as f32).is_finite() {
        Ok(value)
    } else {
        Err(format!("expected a finite number, found {}", quoted(word)))
    }
}

/// A word from a file, for a message.
pub fn quoted(word: &[u8]) -> String {
    let (shown, more) = if word.len() > 60 { (&word[..60], "...") } else { (word, "") };
    format!("`{}{more}`", String::from_utf8_lossy(shown))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_once() {
        let found: Vec<_> = lines(b"a\r\nb\rc\n\nd\r\r\ne").collect();
        assert_eq!(found, [(1, &b"a"[..]), (2, b"b"), (3, b"c"), (4, b""), (5, b"d"), (6, b"e")]);
    }

    #[test]
    fn numbers_are_read_as_exporters_spell_them() {
        for (word, value) in [("2,5", 2.5), ("+1.5D2", 150.0), ("-.5", -0.5), ("1e+002", 100.0)] {
            assert_eq!(number(word.as_bytes()), Ok(value));
        }
        assert!(
            number(b"-1.#IND00").is_ok_and(f64::is_nan)
                && finite(b"1e39").is_err()
                && number(b"1,2,3").is_err()
        );
    }
}
