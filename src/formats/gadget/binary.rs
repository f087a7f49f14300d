//! GADGET's binary formats: Fortran records, each with its length before and after it. The first is
//! the header, and then come positions, velocities, ids and masses, with the kinds in order within
//! each. Format 2 puts a record with a four-letter label before each of those.

use std::io::{Read, Seek};

use super::header::{Block, Header, sum};
use crate::Particles;
use crate::formats::reading::unsigned;

/// The bytes of GADGET-2's header, which is padded. GADGET-4's has no padding, and any number of kinds.
const CLASSIC: usize = 256;
/// The bytes of a record that holds a label.
const LABEL: usize = 8;

/// How many kinds GADGET-4 has if its header is this long: 24 bytes for each, and then 32 or, with
/// the counts of its merger trees, 48.
fn kinds_in(length: usize) -> Option<usize> {
    let tail =
        [48, 32].into_iter().find(|&tail| length > tail && (length - tail).is_multiple_of(24))?;
    Some((length - tail) / 24).filter(|&kinds| kinds <= 16)
}

/// Whether a file that starts with a header's or a label's record is little-endian.
pub fn byte_order(start: &[u8]) -> Option<bool> {
    [true, false].into_iter().find(|&is_little| {
        let word = |at: usize| Some(unsigned(start.get(at..at + 4)?, is_little) as usize);
        word(0).is_some_and(|length| match length {
            LABEL => start.get(4..8) == Some(b"HEAD"),
            CLASSIC => word(4 + length).is_none_or(|after| after == length),
            _ => kinds_in(length).is_some() && word(4 + length) == Some(length),
        })
    })
}

pub struct Binary<R> {
    source: R,
    /// The bytes that have yet to be read.
    left: u64,
    is_little: bool,
    has_labels: bool,
    pub header: Header,
}

impl<R: Read + Seek> Binary<R> {
    /// Reads the header of a file that is `size` bytes long.
    pub fn open(mut source: R, size: u64) -> Result<Self, String> {
        let mut start = Vec::new();
        let read = source.by_ref().take(512).read_to_end(&mut start).and_then(|_| source.rewind());
        read.map_err(|cause| cause.to_string())?;
        let is_little = byte_order(&start).ok_or("this does not start with a GADGET header")?;
        let has_labels = unsigned(&start[..4], is_little) as usize == LABEL;
        let mut file =
            Self { source, left: size, is_little, has_labels, header: Header::default() };
        file.seek_label(b"HEAD", "header")?;
        let length = file.marker("header")?;
        if length as usize != CLASSIC && kinds_in(length as usize).is_none() {
            return Err(format!("its header has {length} bytes, which no GADGET writes"));
        }
        let bytes = file.content(length, "header")?;
        file.header = file.parse(&bytes);
        Ok(file)
    }

    fn parse(&self, bytes: &[u8]) -> Header {
        let whole = |at: usize, size: usize| unsigned(&bytes[at..at + size], self.is_little);
        let real = |at: usize| f64::from_bits(whole(at, 8));
        let wholes = |at: usize, size: usize, count| {
            (0..count).map(|k| whole(at + size * k, size)).collect()
        };
        let reals = |at: usize, count| (0..count).map(|k| real(at + 8 * k)).collect();
        match kinds_in(bytes.len()) {
            Some(kinds) => Header {
                counts: wholes(0, 8, kinds),
                totals: wholes(8 * kinds, 8, kinds),
                masses: reals(16 * kinds, kinds),
                time: real(24 * kinds),
                redshift: real(24 * kinds + 8),
                box_size: real(24 * kinds + 16),
                files: whole(24 * kinds + 24, 4) as usize,
                ..Header::default()
            },
            None => Header {
                counts: wholes(0, 4, 6),
                masses: reals(24, 6),
                time: real(72),
                redshift: real(80),
                totals: wholes(96, 4, 6),
                files: whole(124, 4) as usize,
                box_size: real(128),
                omega_matter: Some(real(136)),
                omega_lambda: real(144),
                hubble: Some(real(152)),
                ..Header::default()
            },
        }
    }

    fn bytes(&mut self, length: u64, what: &str) -> Result<Vec<u8>, String> {
        self.left = self.left.checked_sub(length).ok_or_else(|| cut_short(what))?;
        let mut bytes = vec![0; length as usize];
        self.source.read_exact(&mut bytes).map_err(|cause| cause.to_string())?;
        Ok(bytes)
    }

    /// The length that stands before and after a record.
    fn marker(&mut self, what: &str) -> Result<u32, String> {
        Ok(unsigned(&self.bytes(4, what)?, self.is_little) as u32)
    }

    /// The rest of a record. Its markers have only the low 32 bits of its `length`.
    fn content(&mut self, length: impl Into<u64>, what: &str) -> Result<Vec<u8>, String> {
        let length = length.into();
        let bytes = self.bytes(length, what)?;
        if self.marker(what)? == length as u32 {
            Ok(bytes)
        } else {
            Err(format!("it is damaged: the record of its {what} does not end where it should"))
        }
    }

    /// In format 2, passes over records until the next is the one with this label.
    fn seek_label(&mut self, label: &[u8; 4], what: &str) -> Result<(), String> {
        while self.has_labels {
            if self.marker(what)? as usize != LABEL {
                return Err(format!("it is damaged: a label is missing before its {what}"));
            }
            if self.content(LABEL as u32, what)?.starts_with(label) {
                break;
            }
            let length = u64::from(self.marker(what)?) + 4;
            self.left = self.left.checked_sub(length).ok_or_else(|| cut_short(what))?;
            self.source.seek_relative(length as i64).map_err(|cause| cause.to_string())?;
        }
        Ok(())
    }

    /// A record of `count` numbers of 4 or 8 bytes each, which `decode` is given with their size.
    fn numbers<T>(
        &mut self,
        (label, what): (&[u8; 4], &str),
        count: usize,
        decode: impl Fn(u64, usize) -> T,
    ) -> Result<Vec<T>, String> {
        if count == 0 {
            return Ok(Vec::new());
        }
        self.seek_label(label, what)?;
        let marker = self.marker(what)?;
        let size = [4, 8].into_iter().find(|&size| (size * count) as u32 == marker).ok_or_else(|| {
            format!("its header calls for {count} numbers as its {what}, but their record has {marker} bytes")
        })?;
        let bytes = self.content((size * count) as u64, what)?;
        Ok(bytes
            .chunks_exact(size)
            .map(|cell| decode(unsigned(cell, self.is_little), size))
            .collect())
    }

    pub fn blocks(mut self) -> Result<Vec<Block>, String> {
        let (header, count) = (self.header.clone(), sum(&self.header.counts));
        let real = |bits: u64, size| match size {
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        };
        let own_masses = header.kinds().filter(|(kind, _)| !header.has_shared_mass(*kind));
        let positions = self.numbers((b"POS ", "positions"), 3 * count, real)?;
        let velocities = self.numbers((b"VEL ", "velocities"), 3 * count, real)?;
        let ids = self.numbers((b"ID  ", "ids"), count, |bits, _| bits)?;
        let masses = self.numbers((b"MASS", "masses"), own_masses.map(|(_, n)| n).sum(), real)?;
        let (mut first, mut masses) = (0, masses.into_iter());
        let blocks = header.kinds().map(|(kind, count)| {
            let rows = first..first + count;
            first = rows.end;
            let own_masses = if header.has_shared_mass(kind) { 0 } else { count };
            let bodies = Particles {
                position: positions.as_chunks().0[rows.clone()].into(),
                velocity: velocities.as_chunks().0[rows.clone()].into(),
                mass: masses.by_ref().take(own_masses).collect(),
                source_id: ids[rows].into(),
                ..Particles::default()
            };
            (kind, bodies)
        });
        Ok(blocks.collect())
    }
}

fn cut_short(what: &str) -> String {
    format!("it is cut short: it ends before the end of its {what}")
}
