//! The checkpoint container: a JSON header and named arrays of bytes, each with a checksum.
//!
//! | Bytes | Content |
//! |---|---|
//! | 8 | `MOTESCKP` |
//! | 4 | The format version. Numbers are little-endian. |
//! | 8 | The header's length |
//! | 4 | The CRC-32 of the header |
//! | | The header, which lists the arrays with their lengths and CRC-32s |
//! | | The arrays, one after another |
//!
//! Every format so far has this container. They differ in what the header's `content` holds.

use std::io::{self, Read, Write};

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const MAGIC: &[u8] = b"MOTESCKP";
/// Raised whenever an older Motes could misread a new checkpoint.
pub const VERSION: u32 = 2;
const PREAMBLE: usize = 24;

#[derive(Serialize, Deserialize)]
struct Header<T> {
    content: T,
    arrays: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    bytes: u64,
    crc32: u32,
}

pub fn write(
    out: &mut impl Write,
    content: &impl Serialize,
    arrays: &[(String, &[u8])],
) -> io::Result<()> {
    let entries = arrays.par_iter().map(|(name, data)| Entry {
        name: name.clone(),
        bytes: data.len() as u64,
        crc32: crc32fast::hash(data),
    });
    let header = serde_json::to_vec(&Header { content, arrays: entries.collect() })?;
    let (length, crc32) = (header.len() as u64, crc32fast::hash(&header));
    out.write_all(
        &[MAGIC, &VERSION.to_le_bytes(), &length.to_le_bytes(), &crc32.to_le_bytes(), &header]
            .concat(),
    )?;
    arrays.iter().try_for_each(|(_, data)| out.write_all(data))
}

/// A checkpoint whose header has been read and checked, and whose arrays have not.
pub struct Opened<R> {
    pub version: u32,
    source: R,
    entries: Vec<Entry>,
}

pub fn damaged(why: impl std::fmt::Display) -> String {
    format!("this checkpoint is damaged: {why}")
}

fn read_checked(
    source: &mut impl Read,
    what: &str,
    bytes: u64,
    crc32: u32,
) -> Result<Vec<u8>, String> {
    let mut data = vec![0; bytes as usize];
    source.read_exact(&mut data).map_err(damaged)?;
    if crc32fast::hash(&data) == crc32 {
        Ok(data)
    } else {
        Err(damaged(format!("{what} fails its checksum")))
    }
}

/// Reads the header of a checkpoint that is `size` bytes long.
pub fn open<T: DeserializeOwned, R: Read>(
    mut source: R,
    size: u64,
) -> Result<(T, Opened<R>), String> {
    let mut preamble = [0; PREAMBLE];
    if source.read_exact(&mut preamble).is_err() || !preamble.starts_with(MAGIC) {
        return Err("this is not a Motes checkpoint, or its start is damaged".into());
    }
    let word = |index: usize| u32::from_le_bytes(preamble.as_chunks().0[index]);
    let (version, length, crc32) =
        (word(2), u64::from(word(3)) | u64::from(word(4)) << 32, word(5));
    if !(1..=VERSION).contains(&version) {
        return Err(format!(
            "this checkpoint has format {version}, and this Motes reads up to format {VERSION}. \
             It is damaged, or from a newer Motes: upgrade to open it"
        ));
    }
    let rest = size
        .saturating_sub(PREAMBLE as u64)
        .checked_sub(length)
        .ok_or_else(|| damaged("it is cut short"))?;
    let header = read_checked(&mut source, "its header", length, crc32)?;
    let Header { content, arrays } = serde_json::from_slice(&header).map_err(damaged)?;
    let claimed = arrays.iter().fold(0, |sum: u64, entry| sum.saturating_add(entry.bytes));
    if claimed != rest {
        return Err(damaged(format!("it should hold {claimed} bytes of state, and holds {rest}")));
    }
    Ok((content, Opened { version, source, entries: arrays }))
}

impl<R: Read> Opened<R> {
    /// Reads and checks the arrays, one at a time.
    pub fn arrays(self) -> impl Iterator<Item = Result<(String, Vec<u8>), String>> {
        let Self { mut source, entries, .. } = self;
        entries.into_iter().map(move |Entry { name, bytes, crc32 }| {
            read_checked(&mut source, &format!("`{name}`"), bytes, crc32).map(|data| (name, data))
        })
    }
}
