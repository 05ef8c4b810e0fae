//! Glob patterns, as in KEYS: `*`, `?`, `[a-z]`, `[^a]` and `\` to escape.
//!
//! Stars cut a pattern into pieces, each of which matches a fixed number of bytes. The first piece
//! must begin the text and the last must end it. Each piece between them takes the earliest place
//! where it fits, which leaves the most text for the others, so no choice is ever undone.
//!
//! A piece is looked for by trying it at each position. Should that turn out slow, as `aaaaab` does
//! in `aaaaaaaaa`, the search changes to Shift-And (Baeza-Yates and Gonnet, 1992), which follows 64
//! partial matches in a word. With the limit on a pattern's length, time is linear in the text.

/// The longest pattern. Commands refuse a longer one, and [`glob_matches`] finds that it matches nothing.
pub const MAX_GLOB_LEN: usize = 16 * 1024;

/// Whether `pattern` matches the whole of `text`. `ignore_case` folds ASCII letters.
pub fn glob_matches(pattern: &[u8], text: &[u8], ignore_case: bool) -> bool {
    // In Redis, `**` does not match the empty key.
    if text.is_empty() {
        return matches!(pattern, b"" | b"*");
    }
    pattern.len() <= MAX_GLOB_LEN && Matcher { ignore_case }.matches(pattern, text).is_some()
}

#[derive(Clone, Copy)]
struct Matcher {
    ignore_case: bool,
}

impl Matcher {
    fn matches(self, pattern: &[u8], text: &[u8]) -> Option<()> {
        let (mut pattern, mut text) = self.strip_piece(pattern, text).ok()?;
        while let [_star, piece @ ..] = pattern {
            let (len, after) = self.measure(piece);
            if after.is_empty() {
                let tail = &text[text.len().checked_sub(len)?..];
                return self.strip_piece(piece, tail).ok().map(drop);
            }
            let piece = &piece[..piece.len() - after.len()];
            text = &text[self.find(piece, len, text)? + len..];
            pattern = after;
        }
        text.is_empty().then_some(())
    }

    /// Takes the piece at the start of `pattern` off the start of `text`, and returns what is left
    /// of both. The error is how many bytes of the pattern were read before it failed.
    fn strip_piece<'p, 't>(
        self,
        pattern: &'p [u8],
        mut text: &'t [u8],
    ) -> Result<(&'p [u8], &'t [u8]), usize> {
        let mut rest = pattern;
        while !matches!(rest, [] | [b'*', ..]) {
            match text {
                [byte, others @ ..] if self.accept(&mut rest, *byte) => text = others,
                _ => return Err(pattern.len() - rest.len()),
            }
        }
        Ok((rest, text))
    }

    /// How many bytes the piece at the start of `pattern` matches, and the pattern after it.
    fn measure(self, mut pattern: &[u8]) -> (usize, &[u8]) {
        let mut len = 0;
        while !matches!(pattern, [] | [b'*', ..]) {
            self.accept(&mut pattern, 0);
            len += 1;
        }
        (len, pattern)
    }

    /// Where in `text` a piece that matches `len` bytes first fits.
    fn find(self, piece: &[u8], len: usize, text: &[u8]) -> Option<usize> {
        let is_plain = |byte: &&u8| !self.ignore_case && !matches!(byte, b'?' | b'[' | b'\\');
        let (first, mut work) = (piece.first().filter(is_plain), 0);
        for start in 0..text.len().checked_sub(len)? + 1 {
            if first.is_some_and(|&first| first != text[start]) {
                continue;
            }
            let Err(read) = self.strip_piece(piece, &text[start..]) else {
                return Some(start);
            };
            work += read as u64;
            // Setting up Shift-And reads the piece 256 times.
            if work > 8 * start as u64 + 256 * piece.len() as u64 {
                return Some(start + self.find_by_shift_and(piece, len, &text[start..])?);
            }
        }
        None
    }

    #[cold]
    fn find_by_shift_and(self, piece: &[u8], len: usize, text: &[u8]) -> Option<usize> {
        let words = len.div_ceil(64);
        // For each byte, a row with a bit for each element of the piece that accepts it.
        let mut accepted = vec![0u64; 256 * words];
        for (byte, row) in accepted.chunks_mut(words).enumerate() {
            let mut rest = piece;
            for index in 0..len {
                row[index / 64] |= u64::from(self.accept(&mut rest, byte as u8)) << (index % 64);
            }
        }
        // Bit i says that the first i + 1 elements match the bytes just read.
        let mut partial = vec![0u64; words];
        let last = text.iter().position(|&byte| {
            let mut carry = 1;
            for (word, mask) in partial.iter_mut().zip(&accepted[usize::from(byte) * words..]) {
                (*word, carry) = ((*word << 1 | carry) & mask, *word >> 63);
            }
            partial[words - 1] >> ((len - 1) % 64) != 0
        })?;
        Some(last + 1 - len)
    }

    /// Takes one element off `pattern`, and says whether it matches `byte`.
    #[inline(always)]
    fn accept(self, pattern: &mut &[u8], byte: u8) -> bool {
        let accepted;
        (accepted, *pattern) = match *pattern {
            [b'?', rest @ ..] => (true, rest),
            [b'[', class @ ..] => self.accept_class(class, byte),
            [b'\\', literal, rest @ ..] | [literal, rest @ ..] => {
                (self.fold(*literal) == self.fold(byte), rest)
            }
            [] => return false,
        };
        accepted
    }

    /// Whether the class that starts `pattern` holds `byte`, and the pattern after the class.
    fn accept_class(self, pattern: &[u8], byte: u8) -> (bool, &[u8]) {
        let negated = pattern.first() == Some(&b'^');
        let (mut members, mut found) = (&pattern[usize::from(negated)..], false);
        loop {
            let hit;
            (hit, members) = match members {
                [b'\\', escaped, rest @ ..] => (*escaped == byte, rest),
                [b']', rest @ ..] | rest @ [] => return (found != negated, rest),
                [from, b'-', to, rest @ ..] => (self.is_between(*from, *to, byte), rest),
                [literal, rest @ ..] => (self.fold(*literal) == self.fold(byte), rest),
            };
            found |= hit;
        }
    }

    /// Redis takes the ends in either order, and compares bytes as signed.
    fn is_between(self, from: u8, to: u8, byte: u8) -> bool {
        let (low, high) = if from as i8 <= to as i8 { (from, to) } else { (to, from) };
        (self.fold(low) as i8..=self.fold(high) as i8).contains(&(self.fold(byte) as i8))
    }

    fn fold(self, byte: u8) -> u8 {
        if self.ignore_case { byte.to_ascii_lowercase() } else { byte }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const EXACT: Matcher = Matcher { ignore_case: false };

    fn by_backtracking(mut pattern: &[u8], text: &[u8]) -> bool {
        match (pattern, text) {
            ([b'*', rest @ ..], _) => (0..=text.len()).any(|at| by_backtracking(rest, &text[at..])),
            (_, [byte, rest @ ..]) => {
                EXACT.accept(&mut pattern, *byte) && by_backtracking(pattern, rest)
            }
            _ => pattern.is_empty(),
        }
    }

    #[test]
    fn matches_as_redis_does() {
        let cases = [
            ("h?llo", "hello", true),
            ("h*l*o", "hello", true),
            ("h*llo", "hllo!", false),
            ("h[^e]llo", "hello", false),
            ("[z-a]", "m", true),
            ("[a-]", "_", true),
            ("[]", "]", false),
            ("[\\]]", "]", true),
            ("[ab", "b", true),
            ("[*]", "a", false),
            ("\\*", "a", false),
            ("a\\", "a\\", true),
            ("*", "", true),
            ("**", "", false),
            ("A", "a", false),
        ];
        for (pattern, text, expected) in cases {
            assert_eq!(
                glob_matches(pattern.as_bytes(), text.as_bytes(), false),
                expected,
                "{pattern}"
            );
        }
        assert!(glob_matches(b"MAX*[A-Z]", b"maxmemory", true));
    }

    #[test]
    fn hostile_patterns_end() {
        let text = "a".repeat(100_000);
        for start in ["*a".repeat(8000), format!("*{}", "a?".repeat(1000))] {
            let pattern = start + "b*";
            assert!(!glob_matches(pattern.as_bytes(), text.as_bytes(), false));
            assert!(glob_matches(pattern.as_bytes(), (text.clone() + "bc").as_bytes(), false));
        }
    }

    proptest! {
        #![proptest_config(crate::types::seeded(1000))]

        #[test]
        fn agrees_with_backtracking(pattern in r"([ab*?]|[*\[\]^\\-]){0,8}", text in "[ab]{1,8}") {
            let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
            prop_assert_eq!(glob_matches(pattern, text, false), by_backtracking(pattern, text));
        }

        #[test]
        fn shift_and_finds_the_first_fit(piece in r"[ab]\?{0,130}[ab?]{0,4}", text in "[ab]{0,200}") {
            let (piece, text) = (piece.as_bytes(), text.as_bytes());
            let first = (0..text.len()).find(|&at| EXACT.strip_piece(piece, &text[at..]).is_ok());
            prop_assert_eq!(EXACT.find_by_shift_and(piece, piece.len(), text), first);
        }
    }
}
