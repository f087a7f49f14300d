//! The types of buffers' elements and of kernels' arguments: OpenCL's scalars and vectors.

use crate::particles::Scalar;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Element {
    pub scalar: Scalar,
    pub lanes: usize,
}

impl Element {
    pub const ON_OFFER: &str = "The types are float, double, char, uchar, short, ushort, int, uint, long and ulong, alone or with 2, 3, 4, 8 or 16 after them";

    pub fn parse(name: &str) -> Option<Self> {
        let scalar = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let lanes = match &name[scalar.len()..] {
            "" => 1,
            digits => digits.parse().ok().filter(|lanes| [2, 3, 4, 8, 16].contains(lanes))?,
        };
        let scalar = Scalar::ALL.into_iter().find(|known| known.name() == scalar)?;
        Some(Self { scalar, lanes })
    }

    /// As OpenCL C spells it.
    pub fn name(self) -> String {
        let scalar = self.scalar.name();
        if self.lanes > 1 { format!("{scalar}{}", self.lanes) } else { scalar }
    }

    pub fn is_whole(self) -> bool {
        self.scalar.is_whole()
    }

    /// Scalars from one element to the next. A vector of three takes the room of four.
    pub fn stride(self) -> usize {
        self.lanes.next_power_of_two()
    }

    pub fn bytes(self) -> usize {
        self.stride() * self.scalar.bytes()
    }

    /// Appends one element. Lanes that `numbers` lacks are 0, and whole numbers wrap.
    pub fn encode(self, numbers: impl IntoIterator<Item = f64>, out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + self.bytes(), 0);
        let lanes = out[start..].chunks_exact_mut(self.scalar.bytes()).take(self.lanes);
        lanes.zip(numbers).for_each(|(lane, number)| self.scalar.encode(number, lane));
    }

    /// Elements that hold `numbers`, which must be enough for `count` of them if that is given. The
    /// error continues a sentence about what is being filled.
    pub fn pack(self, numbers: &[f64], count: Option<usize>) -> Result<Vec<u8>, String> {
        // A point has three numbers, and is often held in four.
        let is_point = (numbers.len(), self.lanes, count) == (3, 4, Some(1));
        let wanted = self.lanes * count.unwrap_or(numbers.len().div_ceil(self.lanes));
        if numbers.len() != wanted && !is_point {
            let kind = match count {
                Some(1) => format!("a {}", self.name()),
                Some(count) => format!("{count} of {}", self.name()),
                None => format!("an array of {}", self.name()),
            };
            return Err(format!("is {kind}, but its value has {} number(s)", numbers.len()));
        }
        let hint = if self.is_whole() { " (step = 1 keeps a slider to whole numbers)" } else { "" };
        let admitted = numbers.iter().try_for_each(|&number| self.scalar.admit(number));
        admitted.map_err(|why| format!("cannot be given its value: {why}{hint}"))?;
        let mut bytes = Vec::new();
        numbers.chunks(self.lanes).for_each(|one| self.encode(one.iter().copied(), &mut bytes));
        Ok(bytes)
    }

    /// One lane of the element that `bytes` starts with.
    pub fn decode(self, bytes: &[u8], lane: usize) -> f64 {
        self.scalar.decode(&bytes[lane * self.scalar.bytes()..])
    }

    /// What each lane of a buffer with this name is called in a table.
    pub fn columns(self, name: &str) -> Vec<String> {
        let column = |lane: usize| match self.lanes {
            1 => name.into(),
            2..=4 => format!("{name}_{}", ["x", "y", "z", "w"][lane]),
            _ => format!("{name}_{lane}"),
        };
        (0..self.lanes).map(column).collect()
    }
}
