//! The binary and the public library, used from outside.

mod commands;
mod failures;
mod physics;
mod reference;
mod support;

#[cfg(target_os = "linux")]
mod oclgrind;
#[cfg(target_os = "linux")]
mod window;
