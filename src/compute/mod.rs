//! OpenCL: devices, programs, typed buffers, checked launches and profiling.
#![allow(unsafe_code)]

mod buffer;
mod cache;
mod device;
mod held;
mod image;
mod kernel;
mod layout;
mod profile;
mod program;
mod queue;
mod sharing;
mod source;
mod staging;
mod status;
pub(crate) mod structs;
mod tuning;
mod user;

pub use device::{Device, DeviceKind};

pub(crate) use buffer::Buffer;
pub(crate) use device::{VENDOR_AMD, VENDOR_INTEL, VENDOR_NVIDIA};
pub(crate) use image::{Channel, Edges, Image, Sampling};
pub(crate) use kernel::{Arg, Packed, Value, Work};
pub(crate) use layout::Layout;
pub(crate) use profile::KernelTime;
pub(crate) use program::Program;
pub(crate) use queue::{Compute, Marker};
pub(crate) use sharing::GlHandles;
pub(crate) use source::{Sources, included, relative};
pub(crate) use structs::kernel_structs;
pub(crate) use tuning::{Tuning, Variant};
pub(crate) use user::{Local, Parameter, UserKernel, UserProgram};
