//! Code that is put together from the pieces of a file that is not all code, such as a notebook or a template.

#[derive(Default)]
pub struct Extract {
    pub code: String,
    pub origins: Origins,
}

/// Where in the file each stretch of the code came from.
#[derive(Default, Clone)]
pub struct Origins(Vec<Piece>);

#[derive(Clone, Copy)]
struct Piece {
    in_code: u32,
    in_file: u32,
    is_verbatim: bool,
}

impl Extract {
    /// `part` is a slice of `file`.
    pub fn copy(&mut self, file: &str, part: &str) {
        self.push(part, offset_in(file, part), true);
    }

    /// Code that stands for what the file has at this offset.
    pub fn write_for(&mut self, code: &str, in_file: u32) {
        self.push(code, in_file, false);
    }

    /// Code that only joins the pieces.
    pub fn write(&mut self, code: &str) {
        self.write_for(code, self.origins.locate(self.code.len() as u32));
    }

    pub fn append(&mut self, other: &Self) {
        let shift = self.code.len() as u32;
        self.origins
            .0
            .extend(other.origins.0.iter().map(|piece| Piece { in_code: piece.in_code + shift, ..*piece }));
        self.code.push_str(&other.code);
    }

    fn push(&mut self, code: &str, in_file: u32, is_verbatim: bool) {
        self.origins.0.push(Piece { in_code: self.code.len() as u32, in_file, is_verbatim });
        self.code.push_str(code);
    }
}

impl Origins {
    /// With no pieces, the code is the file.
    pub fn locate(&self, offset: u32) -> u32 {
        self.exactly(offset).or_else(|| Some(self.piece(offset)?.in_file)).unwrap_or(offset)
    }

    /// `None` for code that the file does not have as it is.
    pub fn exactly(&self, offset: u32) -> Option<u32> {
        match self.piece(offset) {
            Some(piece) => piece.is_verbatim.then(|| piece.in_file + offset - piece.in_code),
            None => Some(offset),
        }
    }

    fn piece(&self, offset: u32) -> Option<&Piece> {
        self.0[..self.0.partition_point(|piece| piece.in_code <= offset)].last()
    }
}

/// Where a slice of `file` begins.
pub fn offset_in(file: &str, part: &str) -> u32 {
    (part.as_ptr() as usize).saturating_sub(file.as_ptr() as usize).min(file.len()) as u32
}
