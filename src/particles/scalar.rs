//! OpenCL's scalar types, and numbers as they store them.

use serde::{Deserialize, Serialize};

use crate::text::exact;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    Float,
    Double,
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
}

impl Scalar {
    pub const ALL: [Self; 10] = [
        Self::Float,
        Self::Double,
        Self::Char,
        Self::Uchar,
        Self::Short,
        Self::Ushort,
        Self::Int,
        Self::Uint,
        Self::Long,
        Self::Ulong,
    ];

    /// As OpenCL C spells it.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    #[inline]
    pub fn bytes(self) -> usize {
        match self {
            Self::Char | Self::Uchar => 1,
            Self::Short | Self::Ushort => 2,
            Self::Float | Self::Int | Self::Uint => 4,
            Self::Double | Self::Long | Self::Ulong => 8,
        }
    }

    pub fn is_whole(self) -> bool {
        !matches!(self, Self::Float | Self::Double)
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::Uchar | Self::Ushort | Self::Uint | Self::Ulong)
    }

    /// Refuses a number that this type cannot hold. A floating-point type may round it.
    pub fn admit(self, number: f64) -> Result<(), String> {
        let values = 256f64.powi(self.bytes() as i32);
        let least = if self.is_unsigned() { 0.0 } else { -values / 2.0 };
        let fits = match self {
            Self::Float => (number as f32).is_finite(),
            Self::Double => number.is_finite(),
            _ => number.fract() == 0.0 && (least..=least + (values - 1.0)).contains(&number),
        };
        if fits {
            Ok(())
        } else {
            Err(format!("the type {} cannot hold {}", self.name(), exact(number)))
        }
    }

    /// Writes `number` at the start of `out`. A whole number that is too large wraps.
    #[inline]
    pub fn encode(self, number: f64, out: &mut [u8]) {
        match self {
            Self::Float => out[..4].copy_from_slice(&(number as f32).to_le_bytes()),
            Self::Double => out[..8].copy_from_slice(&number.to_le_bytes()),
            _ => {
                out[..self.bytes()].copy_from_slice(&(number as i128).to_le_bytes()[..self.bytes()])
            }
        }
    }

    /// The number that `bytes` starts with.
    #[inline(always)]
    pub fn decode(self, bytes: &[u8]) -> f64 {
        match self {
            Self::Float => f32::from_le_bytes(bytes.as_chunks().0[0]).into(),
            Self::Double => f64::from_le_bytes(bytes.as_chunks().0[0]),
            Self::Uint => u32::from_le_bytes(bytes.as_chunks().0[0]).into(),
            _ => self.decode_whole(bytes),
        }
    }

    fn decode_whole(self, bytes: &[u8]) -> f64 {
        let most_significant_first = bytes[..self.bytes()].iter().rev();
        let bits = most_significant_first.fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let spare = 64 - 8 * self.bytes();
        if self.is_unsigned() { bits as f64 } else { ((bits << spare) as i64 >> spare) as f64 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_types_hold_their_limits_and_nothing_beyond() {
        let limits: [(_, f64, f64); 6] = [
            (Scalar::Char, i8::MIN.into(), i8::MAX.into()),
            (Scalar::Uchar, 0.0, u8::MAX.into()),
            (Scalar::Short, i16::MIN.into(), i16::MAX.into()),
            (Scalar::Ushort, 0.0, u16::MAX.into()),
            (Scalar::Int, i32::MIN.into(), i32::MAX.into()),
            (Scalar::Uint, 0.0, u32::MAX.into()),
        ];
        for (scalar, least, most) in limits {
            for limit in [least, most] {
                let mut bytes = [0; 8];
                scalar.encode(limit, &mut bytes);
                assert_eq!((scalar.admit(limit), scalar.decode(&bytes)), (Ok(()), limit));
            }
            assert!(
                [least - 1.0, most + 1.0, 0.5].iter().all(|&number| scalar.admit(number).is_err())
            );
        }
    }
}
