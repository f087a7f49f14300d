//! Writing a file so that it is either whole or not there.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// How the names of unfinished files begin.
pub const UNFINISHED: &str = ".motes-unfinished-";

/// A file in the same folder as `path`, which is removed unless it is persisted.
pub fn unfinished_beside(path: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    // Temporary files are private by default, and results should be like any other file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let temporary = builder.prefix(UNFINISHED).tempfile_in(path.parent().unwrap_or(path));
    // Its own message would name the temporary file, which means nothing to the user.
    temporary.map_err(|cause| cause.kind().into())
}

/// Calls `write` while another thread keeps syncing `file`, so that most of a large file is on the disk by
/// the time that it is complete.
fn while_syncing(file: &File, write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    std::thread::scope(|scope| {
        let (writing, ended) = mpsc::channel::<()>();
        let syncing = scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                file.sync_data()?;
            }
            Ok(())
        });
        let written = write();
        drop(writing);
        written.and(syncing.join().expect("syncing does not panic"))
    })
}

/// Writes beside `path`, syncs, and only then takes its place. A crash or a full disk leaves
/// whatever was at `path` as it was.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    fill_atomically(path, |temporary| {
        let mut out = BufWriter::with_capacity(1 << 18, temporary.as_file());
        write(&mut out).and_then(|()| out.flush())
    })
}

/// The same, for a library that opens the unfinished file itself.
pub fn fill_atomically(
    path: &Path,
    fill: impl FnOnce(&NamedTempFile) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        let temporary = unfinished_beside(path)?;
        while_syncing(temporary.as_file(), || fill(&temporary))?;
        temporary.as_file().sync_all()?;
        temporary.persist(path)?;
        io::Result::Ok(())
    };
    attempt().map_err(|cause| Error::writing(path, cause))
}
