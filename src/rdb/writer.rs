//! Writing RDB's numbers and strings, in the forms that `reader` describes.

pub struct Writer<'a>(pub &'a mut Vec<u8>);

impl Writer<'_> {
    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// A time in Unix milliseconds.
    pub fn libraries(&mut self, sources: &[Vec<u8>]) {
        for source in sources {
            self.byte(super::opcode::FUNCTION);
            self.string(source);
        }
    }

    pub fn time(&mut self, time: i64) {
        self.bytes(&time.to_le_bytes());
    }

    pub fn length(&mut self, length: u64) {
        match length {
            ..0x40 => self.byte(length as u8),
            0x40..0x4000 => self.bytes(&(length as u16 | 0x4000).to_be_bytes()),
            _ => {
                let is_wide = length > u32::MAX.into();
                self.byte(0x80 | u8::from(is_wide));
                self.bytes(&length.to_be_bytes()[if is_wide { 0 } else { 4 }..]);
            }
        }
    }

    pub fn string(&mut self, string: &[u8]) {
        self.length(string.len() as u64);
        self.bytes(string);
    }
}
