//! The binary and the public library, used from outside.

mod commands;
mod failures;
mod files;
mod flocks;
mod fluids;
mod fountains;
mod gravity;
mod reference;
mod support;
mod surviving;

#[cfg(target_os = "linux")]
mod oclgrind;
#[cfg(target_os = "linux")]
mod window;
