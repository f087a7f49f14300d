//! OpenCL's scalar and vector types, and numbers as they store them.

/// The least and the most, for types of whole numbers.
type Limits = Option<(f64, f64)>;

/// Each scalar's name, its bytes and its limits.
const SCALARS: [(&str, usize, Limits); 10] = [
    ("float", 4, None),
    ("double", 8, None),
    ("char", 1, Some((-128.0, 127.0))),
    ("uchar", 1, Some((0.0, 255.0))),
    ("short", 2, Some((-32_768.0, 32_767.0))),
    ("ushort", 2, Some((0.0, 65_535.0))),
    ("int", 4, Some((i32::MIN as f64, i32::MAX as f64))),
    ("uint", 4, Some((0.0, u32::MAX as f64))),
    ("long", 8, Some((i64::MIN as f64, i64::MAX as f64))),
    ("ulong", 8, Some((0.0, u64::MAX as f64))),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Element {
    pub scalar: &'static str,
    scalar_bytes: usize,
    limits: Limits,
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
        let &(scalar, scalar_bytes, limits) =
            SCALARS.iter().find(|(known, ..)| *known == scalar)?;
        Some(Self { scalar, scalar_bytes, limits, lanes })
    }

    pub fn is_whole(self) -> bool {
        self.limits.is_some()
    }

    /// Scalars from one element to the next. A vector of three takes the room of four.
    pub fn stride(self) -> usize {
        self.lanes.next_power_of_two()
    }

    pub fn bytes(self) -> usize {
        self.stride() * self.scalar_bytes
    }

    /// Refuses a number that this type would turn into another.
    pub fn admit(self, number: f64) -> Result<(), String> {
        let fits = match self.limits {
            Some((least, most)) => number.fract() == 0.0 && (least..=most).contains(&number),
            None => {
                if self.scalar_bytes == 4 {
                    (number as f32).is_finite()
                } else {
                    number.is_finite()
                }
            }
        };
        if fits {
            Ok(())
        } else {
            Err(format!("the type {} cannot hold {}", self.scalar, crate::text::exact(number)))
        }
    }

    /// Appends one element. Lanes that `numbers` lacks are 0, and whole numbers wrap.
    pub fn encode(self, numbers: impl IntoIterator<Item = f64>, out: &mut Vec<u8>) {
        for number in
            numbers.into_iter().take(self.lanes).chain(std::iter::repeat(0.0)).take(self.stride())
        {
            match (self.limits, self.scalar_bytes) {
                (None, 4) => out.extend((number as f32).to_le_bytes()),
                (None, _) => out.extend(number.to_le_bytes()),
                (Some(_), bytes) => out.extend(&(number as i128).to_le_bytes()[..bytes]),
            }
        }
    }

    /// One lane of each element in `bytes`.
    pub fn lane(self, bytes: &[u8], lane: usize) -> impl Iterator<Item = f64> {
        bytes.chunks_exact(self.bytes()).map(move |element| self.decode(element, lane))
    }

    /// One lane of the element that `bytes` starts with.
    pub fn decode(self, bytes: &[u8], lane: usize) -> f64 {
        let (size, mut word) = (self.scalar_bytes, [0; 8]);
        word[..size].copy_from_slice(&bytes[lane * size..][..size]);
        let (bits, spare) = (u64::from_le_bytes(word), 64 - 8 * size);
        match self.limits {
            None if size == 4 => f32::from_bits(bits as u32).into(),
            None => f64::from_bits(bits),
            Some((0.0, _)) => bits as f64,
            Some(_) => ((bits << spare) as i64 >> spare) as f64,
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_gives_back_its_own_limits() {
        for (scalar, bytes, limits) in SCALARS {
            let (element, mut stored) =
                (Element::parse(&format!("{scalar}3")).unwrap(), Vec::new());
            let (least, most) =
                limits.map_or((-0.5, 1e10), |(least, most)| (least, most.min(2f64.powi(53))));
            element.encode([least, most, 1.0], &mut stored);
            assert_eq!(stored.len(), 4 * bytes);
            assert_eq!(
                [0, 1, 2].map(|lane| element.decode(&stored, lane)),
                [least, most, 1.0],
                "{scalar}"
            );
        }
    }
}
