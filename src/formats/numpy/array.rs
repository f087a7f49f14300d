//! One `.npy` array: its header and its numbers.

use std::io::Read;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use crate::formats::Array;
use crate::formats::extras::Cell;
use crate::formats::reading::unsigned;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy itself refuses headers over 10,000 bytes unless told otherwise.
const LONGEST_HEADER: u64 = 1 << 16;

/// The time that parsing a header takes grows steeply with the depth of its brackets. A record of records with shapes has six.
const DEEPEST_HEADER: i32 = 8;

/// The most bytes of an array that is read whole.
pub const LARGEST_ARRAY: u64 = 4 << 30;

/// Reads a header, and gives its length in bytes too.
pub fn read_header(source: &mut impl Read) -> Result<(NpyHeader, u64), &'static str> {
    let (missing, mut bytes) = ("this does not start with a NumPy header", Vec::new());
    let mut append = |bytes: &mut Vec<u8>, count: u64| {
        source.take(count).read_to_end(bytes).map_err(|_| missing)
    };
    // The magic and the version are followed by the length of the text: two bytes in version 1, and then four.
    append(&mut bytes, 8)?;
    let width = if bytes.get(6) == Some(&1) { 2 } else { 4 };
    append(&mut bytes, width)?;
    let (start, length) = (bytes.len(), unsigned(bytes.get(8..).unwrap_or_default(), true));
    append(&mut bytes, length.min(LONGEST_HEADER))?;
    let mut depths = bytes[start..].iter().scan(0, |depth, byte| {
        *depth =
            0.max(*depth + i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte)));
        Some(*depth)
    });
    if bytes.starts_with(MAGIC) && depths.any(|depth| depth > DEEPEST_HEADER) {
        return Err("its header is damaged, or its records are nested too deeply");
    }
    Ok((NpyHeader::from_reader(&bytes[..]).map_err(|_| missing)?, bytes.len() as u64))
}

/// Reads a number of any common type from the start of `bytes`.
pub fn decode(dtype: &DType, bytes: &[u8]) -> Result<Cell, String> {
    let unusable = || format!("its type {} is not an integer, float32 or float64", dtype.descr());
    let DType::Plain(kind) = dtype else { return Err(unusable()) };
    let size = kind.num_bytes().filter(|size| (1..=8).contains(size)).ok_or_else(unusable)?;
    let bits = unsigned(&bytes[..size], kind.endianness() != Endianness::Big);
    let spare = 64 - 8 * size;
    match (kind.type_char(), size) {
        (TypeChar::Float, 8) => Ok(Cell::Real(f64::from_bits(bits))),
        (TypeChar::Float, 4) => Ok(Cell::Real(f32::from_bits(bits as u32).into())),
        (TypeChar::Uint | TypeChar::Bool, _) => Ok(Cell::Whole(bits.into())),
        (TypeChar::Int, _) => Ok(Cell::Whole(((bits << spare) as i64 >> spare).into())),
        _ => Err(unusable()),
    }
}

/// The header of an array of numbers, and its data, which are checked to be all there.
pub fn plain_array(mut bytes: &[u8]) -> Result<(NpyHeader, &[u8]), String> {
    let (header, _) = read_header(&mut bytes)?;
    let (dtype, shape) = (header.dtype(), header.shape());
    let item = decode(&dtype, &[0; 8]).map(|_| dtype.num_bytes().unwrap_or(1) as u64)?;
    let claimed = shape.iter().try_fold(item, |total, &length| total.checked_mul(length));
    if claimed != Some(bytes.len() as u64) {
        return Err(format!("its header claims the shape {shape:?}, and it holds another amount"));
    }
    Ok((header, bytes))
}

/// Reads a plain array of any shape.
pub fn read_array(bytes: &[u8]) -> Result<Array, String> {
    let (header, bytes) = plain_array(bytes)?;
    let (dtype, shape): (_, Vec<_>) =
        (header.dtype(), header.shape().iter().map(|&length| length as usize).collect());
    let item = dtype.num_bytes().unwrap_or(1);
    let place = |index: usize| match header.order() {
        Order::C => index,
        Order::Fortran => {
            shape
                .iter()
                .rev()
                .fold((0, index), |(place, rest), length| {
                    (place * length + rest % length, rest / length)
                })
                .0
        }
    };
    let values = (0..bytes.len() / item)
        .map(|index| decode(&dtype, &bytes[item * place(index)..]).map(Cell::real));
    Ok(Array { values: values.collect::<Result<_, _>>()?, shape })
}
