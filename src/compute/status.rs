//! Turns OpenCL's error codes into messages that say what was being done, and what to try.

use opencl3::error_codes::{
    CL_DEVICE_NOT_AVAILABLE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
    CL_INVALID_COMMAND_QUEUE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY,
    CL_OUT_OF_RESOURCES, ClError,
};

use crate::{Error, Result};

/// NVIDIA's own code for a kernel that touched memory it does not own.
const NVIDIA_ILLEGAL_ACCESS: i32 = -9999;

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
                    ". The device ran out of resources or was reset: lower -n, or run `motes doctor`"
                }
                _ => "",
            };
            Error::device(format!("OpenCL failed while {action}: {error} ({}){advice}", error.0))
        })
    }
}
