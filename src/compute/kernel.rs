//! Launching kernels, with their arguments and work sizes checked.

use std::collections::hash_map::Entry;
use std::ptr;

use bytemuck::Pod;
use opencl3::error_codes::{CL_SUCCESS, ClError, DLOPEN_FUNCTION_NOT_AVAILABLE};
use opencl3::event::Event;
use parking_lot::Mutex;

use super::held::Held;
use super::status::During;
use super::{Buffer, Compute, DeviceKind, Program};
use crate::{Error, Result};

/// How many work-items a launch has.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    /// At least this many independent items. The kernel ignores the padding.
    Items(usize),
    /// This many work-groups of `GROUP` items.
    Groups(usize),
    /// This many work-groups of `Tuning::warp` items, which on NVIDIA's GPUs run in step.
    Warps(usize),
}

/// Something that can be passed to a kernel.
pub trait Arg {
    /// Allocates any memory that the argument still needs. It is called before `bind`.
    fn prepare(&self, _on: &Compute) -> Result<()> {
        Ok(())
    }

    fn bind(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> Result<()>;
}

impl<T: Pod> Arg for Buffer<T> {
    fn prepare(&self, on: &Compute) -> Result<()> {
        self.make_room(on)
    }

    fn bind(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> Result<()> {
        // SAFETY: the handle is a live memory object, which OpenCL keeps until the launch ends.
        unsafe { kernel.set_arg(index, &self.handle()?) }.during("passing a buffer")
    }
}

/// A number, vector or `#[repr(C)]` struct, passed by value.
#[derive(Clone, Copy)]
pub struct Value<T>(pub T);

impl<T: Pod> Arg for Value<T> {
    fn bind(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> Result<()> {
        // SAFETY: `T` is plain data. The driver copies it, and checks its size.
        unsafe { kernel.set_arg(index, &self.0) }.during("passing a value")
    }
}

/// A value that the host has laid out byte by byte, because its type varies.
pub struct Packed(pub Vec<u8>);

impl Arg for Packed {
    fn bind(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> Result<()> {
        // SAFETY: the driver copies this many bytes during the call, and checks their number.
        unsafe {
            cl3::kernel::set_kernel_arg(kernel.get(), index, self.0.len(), self.0.as_ptr().cast())
        }
        .map_err(ClError)
        .during("passing a struct")
    }
}

pub struct Kernel {
    /// Locked from setting its arguments until it is launched.
    pub(super) handle: Mutex<Held<opencl3::kernel::Kernel>>,
    pub(super) arguments: usize,
    /// The largest work-group, which can be below the device's.
    pub(super) max_group: usize,
}

impl Compute {
    /// Submits a kernel, and returns without waiting for it.
    pub fn launch(
        &self,
        program: &Program,
        name: &'static str,
        work: Work,
        args: &[&dyn Arg],
    ) -> Result<()> {
        let mut programs = self.programs.lock();
        let built = match programs.get_mut(program) {
            Some(built) => built,
            None => programs.entry(program.clone()).insert_entry(self.build(program)?).into_mut(),
        };
        let kernel = match built.kernels.entry(name) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.find_kernel(&built.program, name)?),
        };
        let (global, local) = match work {
            Work::Items(items) => {
                let usual = if self.device.kind == DeviceKind::Cpu { 64 } else { 128 };
                let local = kernel.max_group.min(usual);
                (items.next_multiple_of(local), local)
            }
            Work::Warps(warps) => (warps * self.tuning.warp(), self.tuning.warp()),
            Work::Groups(groups) => (groups * self.tuning.group, self.tuning.group),
        };
        self.submit(kernel, name, &[global], Some(&[local]), args)
    }

    pub(super) fn find_kernel(
        &self,
        program: &opencl3::program::Program,
        name: &str,
    ) -> Result<Kernel> {
        let action = format!("looking up the kernel `{name}`");
        let handle = Held::new(opencl3::kernel::Kernel::create(program, name).during(&action)?);
        Ok(Kernel {
            arguments: handle.num_args().during(&action)? as usize,
            max_group: handle.get_work_group_size(self.device.handle.id()).during(&action)?,
            handle: Mutex::new(handle),
        })
    }

    pub(super) fn submit(
        &self,
        kernel: &Kernel,
        name: &str,
        size: &[usize],
        group: Option<&[usize]>,
        args: &[&dyn Arg],
    ) -> Result<()> {
        let failed = |why: String| Error::device(format!("kernel `{name}`: {why}"));
        assert!(group.is_none_or(|group| group.len() == size.len()));
        if args.len() != kernel.arguments {
            let (wanted, given) = (kernel.arguments, args.len());
            return Err(failed(format!("it takes {wanted} arguments, not {given}")));
        }
        let local = group.map_or(1, |group| group.iter().product());
        if local > kernel.max_group {
            let most = kernel.max_group;
            return Err(failed(format!(
                "it needs work-groups of {local}, and this device allows it {most}"
            )));
        }
        if size.contains(&0) {
            return Ok(());
        }
        args.iter().try_for_each(|arg| arg.prepare(self))?;
        let handle = kernel.handle.lock();
        for (index, arg) in (0..).zip(args) {
            arg.bind(&handle, index).map_err(|error| failed(error.to_string()))?;
        }
        let (handle, axes, group) =
            (handle.get(), size.len() as u32, group.map_or(ptr::null(), <[_]>::as_ptr));
        // An event slows a launch, and opencl3 would always ask for one.
        let (mut launches, mut event) = (self.launches.lock(), ptr::null_mut());
        let wanted = if launches.is_some() { &raw mut event } else { ptr::null_mut() };
        // Every argument is set, and the sizes are read during the call. That Motes' kernels stay inside
        // their buffers is tested under Oclgrind. A user's must be trusted.
        let status = cl3::load_library().as_ref().ok().and_then(|library| {
            library.clEnqueueNDRangeKernel(
                self.queue().get(),
                handle,
                axes,
                ptr::null(),
                size.as_ptr(),
                group,
                0,
                ptr::null(),
                wanted,
            )
        });
        let outcome = match status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
            CL_SUCCESS => Ok(()),
            failure => Err(ClError(failure)),
        };
        outcome.during("launching").map_err(|error| failed(error.to_string()))?;
        if let Some(launches) = launches.as_mut() {
            launches.push((name.into(), Held::new(Event::new(event))));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Device;

    #[test]
    fn a_bad_launch_is_an_error_that_names_the_kernel() {
        let on = Compute::new(&Device::best().unwrap()).unwrap();
        let program = Program::new("lib/percentiles.cl");
        let data = on.upload("data", &[1u32, 2]).unwrap();
        let launch = |name, args: &[&dyn Arg]| {
            on.launch(&program, name, Work::Groups(1), args).unwrap_err().to_string()
        };
        assert!(
            launch("sample_percentiles", &[&data])
                .contains("`sample_percentiles`: it takes 3 arguments")
        );
        assert!(launch("sample_percentiles", &[&data, &Value(0u8), &data]).contains("ARG_SIZE"));
        assert!(launch("no_such_kernel", &[]).contains("`no_such_kernel`"));
    }
}
