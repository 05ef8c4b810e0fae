//! Command lines as redis-cli quotes them, with one addition: `"ab"*3` is `ababab`.

#[derive(Debug, PartialEq)]
pub struct Word {
    pub bytes: Vec<u8>,
    pub quoted: bool,
}

pub fn split(line: &str) -> Result<Vec<Word>, &'static str> {
    let mut rest = line.as_bytes().trim_ascii_start();
    let mut words = Vec::new();
    while let Some(&first) = rest.first() {
        let quoted = matches!(first, b'"' | b'\'');
        let inner = if quoted { read_quoted(&mut rest)? } else { Vec::new() };
        let end = rest.iter().position(u8::is_ascii_whitespace);
        let (tail, after) = rest.split_at(end.unwrap_or(rest.len()));
        let bytes = match tail {
            _ if !quoted => tail.to_vec(),
            [] => inner,
            [b'*', digits @ ..] => inner.repeat(number(digits).ok_or("a count must follow *")?),
            _ => return Err("a space must follow a closing quote"),
        };
        words.push(Word { bytes, quoted });
        rest = after.trim_ascii_start();
    }
    Ok(words)
}

fn read_quoted(rest: &mut &[u8]) -> Result<Vec<u8>, &'static str> {
    let (mark, mut at) = (rest[0], 1);
    let mut text = Vec::new();
    loop {
        let (byte, length) = match rest[at..] {
            [] => return Err("a quote is not closed"),
            [byte, ..] if byte == mark => break,
            [b'\\', b'\'', ..] => (b'\'', 2),
            [b'\\', _, ..] if mark == b'"' => unescape(&rest[at + 1..]),
            [byte, ..] => (byte, 1),
        };
        text.push(byte);
        at += length;
    }
    *rest = &rest[at + 1..];
    Ok(text)
}

/// The byte that the text after a backslash stands for, and the length of the whole escape.
fn unescape(text: &[u8]) -> (u8, usize) {
    let digit = |at: usize| char::from(*text.get(at)?).to_digit(16);
    match (text[0], digit(1), digit(2)) {
        (b'x', Some(high), Some(low)) => ((high * 16 + low) as u8, 4),
        (b'n', ..) => (b'\n', 2),
        (b'r', ..) => (b'\r', 2),
        (b't', ..) => (b'\t', 2),
        (b'a', ..) => (7, 2),
        (b'b', ..) => (8, 2),
        (other, ..) => (other, 2),
    }
}

pub fn quote(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii()).replace("\\'", "'")
}

pub fn number<T: std::str::FromStr>(bytes: &[u8]) -> Option<T> {
    std::str::from_utf8(bytes).ok()?.parse().ok()
}

#[test]
fn splitting_follows_redis_cli() {
    let words = split(r#" SET  "a\x00\n\"" 'it\'s \n' "" "ab"*2 a*2"#).unwrap();
    let bytes: Vec<&[u8]> = words.iter().map(|word| &word.bytes[..]).collect();
    assert_eq!(bytes, [&b"SET"[..], b"a\0\n\"", b"it's \\n", b"", b"abab", b"a*2"]);
    assert!(split("\"open").is_err());
    assert!(split("\"a\"b").is_err());
}

#[test]
fn splitting_undoes_quoting() {
    let bytes: Vec<u8> = (0..=255).chain(*b"\\'").collect();
    assert_eq!(split(&quote(&bytes)), Ok(vec![Word { bytes, quoted: true }]));
}
