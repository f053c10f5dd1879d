//! Steps through JSON, and passes over the objects and lists that are not read without parsing them.

use std::borrow::Cow;

use crate::scan::{WINDOW, marks, next_of};
use crate::values::escape::unescaped;

const MAX_DEPTH: u8 = 128;

/// A value, or what is wrong with the JSON.
pub(crate) type Lexed<T> = Result<T, &'static str>;

const CUT_SHORT: &str = "the JSON is cut short";

pub(crate) struct Lexer<'a> {
    text: &'a [u8],
    pub at: usize,
    depth: u8,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, depth: 0 }
    }

    /// A lexer for JSON that was held in a string here.
    pub fn nested<'b>(&self, text: &'b [u8]) -> Lexer<'b> {
        Lexer { text, at: 0, depth: self.depth }
    }

    /// The next byte that is not white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Lexed<u8> {
        loop {
            match *self.text.get(self.at).ok_or(CUT_SHORT)? {
                ..=b' ' => self.at += 1,
                byte => return Ok(byte),
            }
        }
    }

    pub fn finish(&mut self) -> Lexed<()> {
        self.peek().map_or(Ok(()), |_| Err("the JSON is malformed: something follows its end"))
    }

    /// The inside of the string that starts here, and whether it has escapes.
    #[inline(always)]
    fn raw_string(&mut self) -> Lexed<(&'a [u8], bool)> {
        let (start, mut has_escapes) = (self.at + 1, false);
        let mut end = next_of([b'"', b'\\'], self.text, start);
        while *self.text.get(end).ok_or(CUT_SHORT)? == b'\\' {
            has_escapes = true;
            end = next_of([b'"', b'\\'], self.text, self.text.len().min(end + 2));
        }
        self.at = end + 1;
        Ok((&self.text[start..end], has_escapes))
    }

    #[inline(always)]
    pub fn string(&mut self) -> Lexed<Cow<'a, [u8]>> {
        let (text, has_escapes) = self.raw_string()?;
        Ok(if has_escapes { unescaped(text.trim_ascii()).into() } else { text.trim_ascii().into() })
    }

    /// The number or the word that starts here. `null` is empty.
    #[inline(always)]
    pub fn word(&mut self) -> Lexed<&'a [u8]> {
        let start = self.at;
        self.at = next_of([b',', b'}', b']', b'"'], self.text, start);
        match self.text[start..self.at].trim_ascii_end() {
            word @ ([b'0'..=b'9'] | [b'0'..=b'9' | b'-', .., b'0'..=b'9']) => Ok(word),
            b"null" | b"None" | b"NaN" | b"nan" => Ok(&[]),
            word @ (b"true" | b"false" | b"True" | b"False" | b"Infinity" | b"-Infinity") => Ok(word),
            _ if self.at == self.text.len() => Err(CUT_SHORT),
            _ => Err("the JSON is malformed: a value is expected"),
        }
    }

    /// The value that starts here as a table's cell would hold it, if that takes no decoding.
    #[inline(always)]
    pub fn plain_value(&mut self, may_be_list: bool) -> Option<&'a [u8]> {
        match self.peek().ok()? {
            b'"' => self
                .raw_string()
                .ok()
                .filter(|(_, has_escapes)| !has_escapes)
                .map(|(text, _)| text.trim_ascii()),
            b'[' if may_be_list => {
                let (start, end) = (self.at, next_of([b']', b'[', b'{', b'\\'], self.text, self.at + 1));
                let list = self.text.get(start..=end).filter(|list| list.ends_with(b"]"))?;
                self.at = end + 1;
                // Every item must be a string without commas or quotes, or every item a number.
                let quotes = list.iter().filter(|&&byte| byte == b'"').count();
                let items = 1 + list.iter().filter(|&&byte| byte == b',').count();
                let is_plain =
                    quotes == 2 * items || quotes == 0 && !list.iter().any(u8::is_ascii_alphabetic);
                is_plain.then_some(list)
            }
            b'[' | b'{' => None,
            _ => self.word().ok(),
        }
    }

    #[inline(always)]
    pub fn skip(&mut self) -> Lexed<()> {
        match self.peek()? {
            b'"' => self.raw_string().map(drop),
            b'{' | b'[' => container_end(self.text, self.at).map(|end| self.at = end).ok_or(CUT_SHORT),
            _ => self.word().map(drop),
        }
    }

    /// Calls `each` before every element of the list that starts here. It must step over the element.
    #[inline(always)]
    pub fn elements(&mut self, each: impl FnMut(&mut Self) -> Lexed<()>) -> Lexed<()> {
        self.items(b']', each)
    }

    /// Calls `each` with every key of the object that starts here. It must step over the key's value.
    #[inline(always)]
    pub fn members(&mut self, mut each: impl FnMut(&mut Self, &[u8]) -> Lexed<()>) -> Lexed<()> {
        self.items(
            b'}',
            #[inline(always)]
            |json| {
                let key = json.key()?;
                each(json, &key)
            },
        )
    }

    /// The key that starts here. It steps over the colon too.
    #[inline(always)]
    pub fn key(&mut self) -> Lexed<Cow<'a, [u8]>> {
        if self.peek()? != b'"' {
            return Err("the JSON is malformed: a key is expected");
        }
        let (key, has_escapes) = self.raw_string()?;
        if self.peek()? != b':' {
            return Err("the JSON is malformed: a colon is expected");
        }
        self.at += 1;
        Ok(if has_escapes { unescaped(key).into() } else { key.into() })
    }

    /// Steps over `text`, if that comes next.
    #[inline(always)]
    pub fn accept(&mut self, text: &[u8]) -> bool {
        let is_next = self.text[self.at..].starts_with(text);
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    #[inline(always)]
    fn items(&mut self, closing: u8, mut each: impl FnMut(&mut Self) -> Lexed<()>) -> Lexed<()> {
        if self.depth == MAX_DEPTH {
            return Err("the JSON is nested deeper than the limit of 128");
        }
        (self.at, self.depth) = (self.at + 1, self.depth + 1);
        if self.peek()? != closing {
            loop {
                each(self)?;
                match self.peek()? {
                    b',' => self.at += 1,
                    byte if byte == closing => break,
                    _ => return Err("the JSON is malformed: a comma is expected"),
                }
            }
        }
        (self.at, self.depth) = (self.at + 1, self.depth - 1);
        Ok(())
    }
}

/// The offset after the object or list at `start`, unless the text ends first. It looks at 64 bytes at a time.
pub(crate) fn container_end(text: &[u8], start: usize) -> Option<usize> {
    let (mut depth, mut in_string, mut next_is_escaped) = (0usize, 0u64, 0u64);
    for window in (start..text.len()).step_by(WINDOW) {
        // A backslash escapes the next byte, unless it is escaped itself.
        let mut escaped = std::mem::take(&mut next_is_escaped);
        let mut backslashes = marks(text, window, [b'\\']) & !escaped;
        while backslashes != 0 {
            let first = backslashes & backslashes.wrapping_neg();
            (escaped, next_is_escaped) = (escaped | first << 1, first >> 63);
            backslashes &= !(first | first << 1);
        }
        // A byte is in a string if an odd number of quotes come before it.
        let quotes = marks(text, window, [b'"']) & !escaped;
        let strings =
            [1, 2, 4, 8, 16, 32].iter().fold(quotes, |bits, shift| bits ^ bits << shift) ^ in_string;
        in_string = (strings as i64 >> 63) as u64;
        let mut brackets = marks(text, window, [b'{', b'}', b'[', b']']) & !strings;
        while brackets != 0 {
            let at = window + brackets.trailing_zeros() as usize;
            brackets &= brackets - 1;
            match text.get(at)? {
                b'{' | b'[' => depth += 1,
                _ if depth <= 1 => return Some(at + 1),
                _ => depth -= 1,
            }
        }
    }
    None
}

/// A cell's JSON, or the JSON for the Python literal that pandas writes in its place.
pub(super) fn as_json(cell: &[u8]) -> Cow<'_, [u8]> {
    if cell.iter().find(|byte| matches!(byte, b'"' | b'\'')) != Some(&b'\'') {
        return cell.into();
    }
    let (mut json, mut quote, mut parentheses) = (Vec::with_capacity(cell.len()), None, 0usize);
    let mut bytes = cell.iter().copied();
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => json.extend([byte].into_iter().chain(bytes.next())),
            (Some(open), _) if byte == open => {
                json.push(b'"');
                quote = None;
            }
            (Some(_), b'"') => json.extend(b"\\\""),
            (Some(_), _) => json.push(byte),
            // A call such as `datetime.datetime(2024, 1, 31)`, or a tuple, becomes null.
            (None, b'(') if parentheses == 0 => {
                json.truncate(json.iter().rposition(|byte| b":,[".contains(byte)).map_or(0, |at| at + 1));
                json.extend(b"null");
                parentheses = 1;
            }
            (None, b'(') => parentheses += 1,
            (None, b')') if parentheses > 0 => parentheses -= 1,
            _ if parentheses > 0 => {}
            (None, b'\'' | b'"') => {
                json.pop_if(|prefix| *prefix == b'u');
                json.push(b'"');
                quote = Some(byte);
            }
            (None, _) => json.push(byte),
        }
    }
    json.into()
}
