//! The one error type, and the exit status that each kind maps to.

use std::fmt::Display;
use std::path::Path;

/// The result of anything in Motes that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A bad flag, scene or input file, or a size past a limit.
    Input,
    /// The OpenCL device, its driver or the display failed or is missing.
    Device,
    /// A result could not be written.
    Output,
    /// The simulation blew up.
    Diverged,
    /// The user stopped the run.
    Interrupted,
}

/// A failure, with a message that names the cause and, where there is one, the fix.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    key: Option<String>,
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), key: None }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn device(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Device, message)
    }

    /// A fault in the scene key with this dotted path. The scene loader points at the key.
    pub(crate) fn at_key(key: impl Into<String>, message: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..Self::input(message) }
    }

    /// Fails at the first of `faults` that applies. Each is a key of the table `key`, whether its value is
    /// wrong, and the message to give.
    pub(crate) fn at_first(key: &str, faults: &[(&str, bool, &str)]) -> Result<()> {
        let fault = faults.iter().find(|(_, is_wrong, _)| *is_wrong);
        fault.map_or(Ok(()), |(name, _, why)| Err(Self::at_key(format!("{key}.{name}"), *why)))
    }

    pub(crate) fn reading(path: &Path, cause: impl Display) -> Self {
        Self::input(format!("cannot read {}: {cause}", path.display()))
    }

    pub(crate) fn writing(path: &Path, cause: impl Display) -> Self {
        Self::new(ErrorKind::Output, format!("cannot write {}: {cause}", path.display()))
    }

    pub(crate) fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    pub(crate) fn exit_status(&self) -> u8 {
        match self.kind {
            ErrorKind::Input => 2,
            ErrorKind::Device | ErrorKind::Output | ErrorKind::Diverged => 1,
            ErrorKind::Interrupted => 130,
        }
    }
}
