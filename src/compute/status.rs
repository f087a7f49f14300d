//! Turns OpenCL's error codes into messages, and keeps a failed device from causing a panic.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering};

use opencl3::error_codes::{
    CL_DEVICE_NOT_AVAILABLE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
    CL_INVALID_COMMAND_QUEUE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY,
    CL_OUT_OF_RESOURCES, ClError,
};

use crate::{Error, Result};

/// NVIDIA's own code for a kernel that touched memory it does not own.
const NVIDIA_ILLEGAL_ACCESS: i32 = -9999;

static DEVICE_LOST: AtomicBool = AtomicBool::new(false);

/// Names what was being done when an OpenCL call failed.
pub trait During<T> {
    fn during(self, action: &str) -> Result<T>;
}

impl<T> During<T> for Result<T, ClError> {
    fn during(self, action: &str) -> Result<T> {
        self.map_err(|error| {
            let advice = match error.0 {
                CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => {
                    ". The device is out of memory: lower -n, or close other programs that use it"
                }
                CL_OUT_OF_RESOURCES
                | CL_INVALID_COMMAND_QUEUE
                | CL_DEVICE_NOT_AVAILABLE
                | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                | NVIDIA_ILLEGAL_ACCESS => {
                    DEVICE_LOST.store(true, Ordering::Relaxed);
                    ". The device ran out of resources or was reset: lower -n, or run `motes doctor`"
                }
                _ => "",
            };
            Error::device(format!("OpenCL failed while {action}: {error} ({}){advice}", error.0))
        })
    }
}

/// An OpenCL object that is leaked once a device is lost, since `opencl3` panics when a release
/// fails.
pub struct Held<T>(ManuallyDrop<T>);

impl<T> Held<T> {
    pub fn new(object: T) -> Self {
        Self(ManuallyDrop::new(object))
    }
}

impl<T> Deref for Held<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Held<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        if !DEVICE_LOST.load(Ordering::Relaxed) {
            // SAFETY: this is the only drop of the object, and nothing can use it afterwards.
            unsafe { ManuallyDrop::drop(&mut self.0) }
        }
    }
}
