//! `cjson.decode`. Unless told otherwise it also takes what C's `strtod` does, such as `0x10` and `nan`.

use super::{ARRAY_MARK, ESCAPES, Settings, expect_one_argument, settings};
use crate::script::lua::api::{Lua, MAX_DEPTH};
use crate::script::lua::number;
use itoa::Buffer as Digits;
use std::ffi::c_int;

pub extern "C" fn decode(lua: Lua) -> c_int {
    expect_one_argument(lua);
    let text = lua.check_bytes(1);
    if let [0, _, ..] | [_, 0, ..] = text {
        lua.fail(&[b"JSON parser does not support UTF-16 or UTF-32"]);
    }
    lua.charge(text.len() as u64);
    let mut decoder = Decoder { lua, text, at: 0, start: 0, settings: *settings(lua) };
    let first = decoder.token();
    decoder.value(first, 0);
    decoder.expect(Token::Mark(0), "the end");
    1
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// One of `{}[]:,`, or zero for the end.
    Mark(u8),
    /// This and the three that follow have been pushed.
    String,
    Number,
    Boolean,
    Null,
    Invalid(&'static str),
}

impl Token {
    fn name(self) -> &'static str {
        match self {
            Self::Mark(b'{') => "T_OBJ_BEGIN",
            Self::Mark(b'}') => "T_OBJ_END",
            Self::Mark(b'[') => "T_ARR_BEGIN",
            Self::Mark(b']') => "T_ARR_END",
            Self::Mark(b':') => "T_COLON",
            Self::Mark(b',') => "T_COMMA",
            Self::Mark(_) => "T_END",
            Self::String => "T_STRING",
            Self::Number => "T_NUMBER",
            Self::Boolean => "T_BOOLEAN",
            Self::Null => "T_NULL",
            Self::Invalid(cause) => cause,
        }
    }
}

struct Decoder<'a> {
    lua: Lua,
    text: &'a [u8],
    at: usize,
    /// Where the last token began, or where it went wrong.
    start: usize,
    settings: Settings,
}

impl Decoder<'_> {
    fn refuse(&self, parts: [&str; 4]) -> ! {
        let mut digits = Digits::new();
        let ([a, b, c, d], place) =
            (parts.map(str::as_bytes), digits.format(self.start as i64 + 1));
        self.lua.fail(&[a, b, c, d, b" at character ", place.as_bytes()])
    }

    fn unexpected(&self, token: Token, wanted: &str) -> ! {
        self.refuse(["Expected ", wanted, " but found ", token.name()])
    }

    fn expect(&mut self, wanted: Token, name: &str) {
        let token = self.token();
        if token != wanted {
            self.unexpected(token, name);
        }
    }

    fn value(&mut self, token: Token, depth: i32) {
        match token {
            Token::Mark(open @ (b'{' | b'[')) => self.table(open == b'[', depth + 1),
            Token::Mark(_) | Token::Invalid(_) => self.unexpected(token, "value"),
            _ => {}
        }
    }

    fn table(&mut self, is_array: bool, depth: i32) {
        let (lua, close) = (self.lua, Token::Mark(if is_array { b']' } else { b'}' }));
        if depth > self.settings.decode_depth.min(MAX_DEPTH as i32) {
            self.refuse([
                "Found too many nested data structures (",
                Digits::new().format(i64::from(depth)),
                ")",
                "",
            ]);
        }
        lua.make_room(5, c"nesting");
        lua.push_table(0, 0);
        if is_array && self.settings.marks_arrays == 1 {
            lua.push_boolean(true);
            lua.wrap(ARRAY_MARK);
            lua.set_readonly(-1, true);
            lua.set_metatable(-2);
        }
        let mut token = self.token();
        if token == close {
            return;
        }
        for position in 1.. {
            if is_array {
                self.value(token, depth);
                lua.set_item(-2, position);
            } else {
                self.member(token, depth);
            }
            token = match self.token() {
                Token::Mark(b',') => self.token(),
                token if token == close => return,
                token if is_array => self.unexpected(token, "comma or array end"),
                token => self.unexpected(token, "comma or object end"),
            };
        }
    }

    fn member(&mut self, key: Token, depth: i32) {
        if key != Token::String {
            self.unexpected(key, "object key string");
        }
        self.expect(Token::Mark(b':'), "colon");
        let token = self.token();
        self.value(token, depth);
        self.lua.raw_set(-3);
    }

    /// The byte at `at`, or zero past the end.
    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    fn skip(&mut self, wanted: fn(&u8) -> bool) -> usize {
        let count = self.text[self.at..].iter().take_while(|byte| wanted(byte)).count();
        self.at += count;
        count
    }

    fn take(&mut self, word: &[u8], in_any_case: bool) -> bool {
        let next = self.text[self.at..].get(..word.len()).unwrap_or_default();
        let found = next == word || in_any_case && next.eq_ignore_ascii_case(word);
        self.at += if found { word.len() } else { 0 };
        found
    }

    fn token(&mut self) -> Token {
        self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
        self.start = self.at;
        match self.byte(self.at) {
            0 => Token::Mark(0),
            mark @ (b'{' | b'}' | b'[' | b']' | b':' | b',') => {
                self.at += 1;
                Token::Mark(mark)
            }
            b'"' => self.string(),
            first if self.take(b"true", false) || self.take(b"false", false) => {
                self.lua.push_boolean(first == b't');
                Token::Boolean
            }
            _ if self.take(b"null", false) => {
                self.lua.push_pointer(std::ptr::null_mut());
                Token::Null
            }
            first => self.number(first),
        }
    }

    fn number(&mut self, first: u8) -> Token {
        let is_lax = self.settings.decodes_invalid_numbers == 1;
        self.at += usize::from(matches!(first, b'-' | b'+'));
        let has_prefix = self.byte(self.at) == b'0'
            && matches!(self.byte(self.at + 1), b'0'..=b'9' | b'x' | b'X');
        let is_word =
            self.take(b"infinity", true) || self.take(b"inf", true) || self.take(b"nan", true);
        if !(matches!(first, b'-' | b'0'..=b'9') || is_lax && (is_word || first == b'+')) {
            return Token::Invalid("invalid token");
        }
        if !is_word {
            self.skip_numeral();
        }
        let number = number::parse(&self.text[self.start..self.at]);
        let Some(number) = number.filter(|_| is_lax || !(is_word || has_prefix)) else {
            return Token::Invalid("invalid number");
        };
        self.lua.charge(20);
        self.lua.push_number(number);
        Token::Number
    }

    fn skip_numeral(&mut self) {
        let is_hexadecimal = self.byte(self.at + 2).is_ascii_hexdigit() && self.take(b"0x", true);
        let is_digit = if is_hexadecimal { u8::is_ascii_hexdigit } else { u8::is_ascii_digit };
        self.skip(is_digit);
        if self.take(b".", false) {
            self.skip(is_digit);
        }
        let end = self.at;
        if self.take(if is_hexadecimal { b"p" } else { b"e" }, true) {
            self.at += usize::from(matches!(self.byte(self.at), b'-' | b'+'));
            if self.skip(u8::is_ascii_digit) == 0 {
                self.at = end;
            }
        }
    }

    fn string(&mut self) -> Token {
        let out = self.lua.buffer();
        self.at += 1;
        let cause = loop {
            let plain = self.skip(|byte| !matches!(byte, 0 | b'"' | b'\\'));
            out.write(&self.text[self.at - plain..self.at]);
            let (at, letter) = (self.at, self.byte(self.at + 1));
            if self.take(b"\"", false) {
                out.finish();
                return Token::String;
            } else if self.byte(at) == 0 {
                break "unexpected end of string";
            } else if letter == b'u' {
                let Some((character, len)) = self.character() else {
                    break "invalid unicode escape code";
                };
                out.write(character.encode_utf8(&mut [0; 4]).as_bytes());
                self.at += len;
            } else if let Some(escape) = ESCAPES.iter().find(|escape| escape.0 == letter) {
                out.byte(escape.1);
                self.at += 2;
            } else {
                break "invalid escape code";
            }
        };
        self.start = self.at;
        Token::Invalid(cause)
    }

    /// The character of a `\uXXXX` or of a surrogate pair of them, and the length of that text.
    fn character(&self) -> Option<(char, usize)> {
        let unit = |at: usize| {
            let digits = self.text.get(at..at + 6)?.strip_prefix(b"\\u")?;
            digits.iter().try_fold(0, |unit, &digit| {
                Some(unit << 4 | char::from(digit).to_digit(16)? as u16)
            })
        };
        let character =
            char::decode_utf16([unit(self.at)?, unit(self.at + 6).unwrap_or(0)]).next()?.ok()?;
        Some((character, 6 * character.len_utf16()))
    }
}
