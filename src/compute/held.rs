//! Owning OpenCL objects, so that dropping them after a device is lost does not cause a panic.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::event::Event;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, ClMem, Image, Sampler};
use opencl3::program::Program;

/// An OpenCL object whose reference can be given back to the driver.
pub trait Release {
    /// # Safety
    /// The object must not be used or dropped afterwards.
    unsafe fn release(&self) -> Result<(), i32>;
}

macro_rules! released_by {
    ($($object:ty => $function:path),* $(,)?) => {$(
        impl Release for $object {
            unsafe fn release(&self) -> Result<(), i32> {
                // SAFETY: the wrapper holds one reference, which the caller gives up.
                unsafe { $function(self.get()) }
            }
        }
    )*};
}

released_by! {
    Buffer<u8> => cl3::memory::release_mem_object,
    CommandQueue => cl3::command_queue::release_command_queue,
    Context => cl3::context::release_context,
    Event => cl3::event::release_event,
    Image => cl3::memory::release_mem_object,
    Sampler => cl3::sampler::release_sampler,
    Kernel => cl3::kernel::release_kernel,
    Program => cl3::program::release_program,
}

/// An OpenCL object that is released when it is dropped, and does not mind if that fails.
///
/// Releases can fail once a context has lost its device, and the destructors of `opencl3` then
/// panic. Ignoring the failure keeps the loss within the one simulation that owns the context.
pub struct Held<T: Release>(ManuallyDrop<T>);

impl<T: Release> Held<T> {
    pub fn new(object: T) -> Self {
        Self(ManuallyDrop::new(object))
    }
}

impl<T: Release> Deref for Held<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Release> DerefMut for Held<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Release> Drop for Held<T> {
    fn drop(&mut self) {
        // SAFETY: the wrapper's own destructor never runs, and nothing can use it after this.
        let _ = unsafe { self.0.release() };
    }
}

#[cfg(test)]
mod tests {
    use std::ptr;

    use opencl3::error_codes::{CL_OUT_OF_RESOURCES, ClError};

    use super::*;
    use crate::Device;
    use crate::compute::Compute;
    use crate::compute::status::During;

    #[test]
    fn an_object_that_cannot_be_released_is_dropped_without_a_panic() {
        Device::best().unwrap();
        drop(Held::new(Event::new(ptr::null_mut())));
    }

    #[test]
    fn objects_are_still_released_after_another_context_has_lost_its_device() {
        let on = Compute::new(&Device::best().unwrap()).unwrap();
        Err::<(), _>(ClError(CL_OUT_OF_RESOURCES)).during("running kernels").unwrap_err();
        let before = on.context.reference_count().unwrap();
        let second_queue = on.second_queue().unwrap();
        assert!(on.context.reference_count().unwrap() > before);
        drop(second_queue);
        assert_eq!(on.context.reference_count().unwrap(), before);
    }
}
