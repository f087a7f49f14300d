//! The binary and the public library, used from outside.

mod catalogue;
mod commands;
mod custom;
mod defaults;
mod examples;
mod failures;
mod files;
mod flocks;
mod fluids;
mod folders;
mod fountains;
mod geometry;
mod gravity;
mod library;
mod mutation;
#[cfg(feature = "viewer")]
mod pictures;
mod reference;
mod resuming;
mod solids;
mod stored;
#[cfg_attr(
    not(target_os = "linux"),
    allow(dead_code, reason = "the window is tested only on Linux")
)]
mod support;
mod surviving;
mod tree;

#[cfg(all(target_os = "linux", feature = "viewer"))]
mod desktop;
#[cfg(target_os = "linux")]
mod oclgrind;
#[cfg(all(target_os = "linux", feature = "viewer"))]
mod panel;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod processors;
#[cfg(all(target_os = "linux", feature = "viewer"))]
mod window;
