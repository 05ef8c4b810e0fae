//! A tape as RESP text.

use super::{Token, Tokens, format_f64, push_integer};

/// The tape already has the types of its protocol, so each token has one spelling.
pub fn write_resp(tokens: Tokens, out: &mut Vec<u8>) {
    for token in tokens {
        match token {
            Token::Bulk(bytes) => blob(out, b'$', b"", bytes),
            Token::Verbatim(text) => blob(out, b'=', b"txt:", text),
            Token::Status(text) => line(out, b'+', text),
            Token::Error(text) => line(out, b'-', text),
            Token::BigNumber(digits) => line(out, b'(', digits),
            Token::Double(number) => line(out, b',', format_f64(number, &mut [0; 32])),
            Token::Decimal(text) => line(out, b',', text),
            Token::Boolean(flag) => line(out, b'#', if flag { b"t" } else { b"f" }),
            Token::Null => line(out, b'_', b""),
            Token::NullBulk => number(out, b'$', -1),
            Token::NullArray => number(out, b'*', -1),
            Token::Integer(integer) => number(out, b':', integer),
            Token::Array(len) => number(out, b'*', len as i64),
            Token::Map(pairs) => number(out, b'%', pairs as i64),
            Token::Set(len) => number(out, b'~', len as i64),
            Token::Push(len) => number(out, b'>', len as i64),
        }
    }
}

fn line(out: &mut Vec<u8>, kind: u8, text: &[u8]) {
    out.push(kind);
    out.extend_from_slice(text);
    out.extend_from_slice(b"\r\n");
}

fn number(out: &mut Vec<u8>, kind: u8, number: i64) {
    out.push(kind);
    push_integer(out, number);
    out.extend_from_slice(b"\r\n");
}

fn blob(out: &mut Vec<u8>, kind: u8, prefix: &[u8], bytes: &[u8]) {
    out.reserve(bytes.len() + 20);
    number(out, kind, (prefix.len() + bytes.len()) as i64);
    out.extend_from_slice(prefix);
    out.extend_from_slice(bytes);
    out.extend_from_slice(b"\r\n");
}
