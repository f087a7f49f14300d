//! The OpenCL side of sharing buffers with OpenGL (`cl_khr_gl_sharing`).

use std::ffi::c_void;
use std::{mem, ptr};

use bytemuck::Pod;
use opencl3::error_codes::ClError;
use opencl3::memory::CL_MEM_READ_WRITE;
use opencl3::types::{cl_context_properties, cl_device_id, cl_int, cl_uint};

use super::buffer::Memory;
use super::held::Held;
use super::status::During;
use super::{Buffer, Compute, Device, DeviceKind, Tuning};
use crate::Result;

const CONTEXT_PLATFORM: cl_context_properties = 0x1084;
const GL_CONTEXT: cl_context_properties = 0x2008;
const EGL_DISPLAY: cl_context_properties = 0x2009;
const GLX_DISPLAY: cl_context_properties = 0x200a;
const WGL_HDC: cl_context_properties = 0x200b;
const APPLE_CGL_SHARE_GROUP: cl_context_properties = 0x1000_0000;
const CURRENT_DEVICE_FOR_GL_CONTEXT: cl_uint = 0x2006;

type GetGlContextInfo = unsafe extern "system" fn(
    properties: *const cl_context_properties,
    name: cl_uint,
    size: usize,
    value: *mut c_void,
    size_returned: *mut usize,
) -> cl_int;

/// The window system's handles to a live OpenGL context.
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "each platform makes only its own kinds")]
pub enum GlHandles {
    Glx { context: isize, display: isize },
    Egl { context: isize, display: isize },
    Wgl { context: isize, device_context: isize },
    Cgl { share_group: isize },
}

/// Why Intel's compute-runtime would crash in sharing with an EGL context on Linux, if it would.
/// Before 24.13 it calls a null pointer when a buffer is wrapped. Since then it does so when it is
/// asked about the context, unless OpenGL is among the process's global symbols.
fn intel_egl_fault(platform: &str, driver: &str, has_global_opengl: bool) -> Option<&'static str> {
    if !platform.starts_with("Intel(R) OpenCL") || !platform.ends_with("Graphics") {
        return None;
    }
    let version: Vec<u32> = driver.split('.').map_while(|part| part.parse().ok()).collect();
    if version[..] < [24, 13][..] {
        return Some("Intel's driver shares with EGL only from version 24.13");
    }
    (!has_global_opengl).then_some("Intel's driver needs libOpenGL.so.0, which is not installed")
}

fn has_global_opengl() -> bool {
    // SAFETY: the symbol is only looked up.
    #[cfg(unix)]
    return unsafe { libloading::os::unix::Library::this().get::<*const c_void>(b"glGetString") }
        .is_ok();
    #[cfg(not(unix))]
    true
}

impl GlHandles {
    fn properties(self, platform: isize) -> Vec<cl_context_properties> {
        let (context, kind, display) = match self {
            Self::Glx { context, display } => (context, GLX_DISPLAY, display),
            Self::Egl { context, display } => (context, EGL_DISPLAY, display),
            Self::Wgl { context, device_context } => (context, WGL_HDC, device_context),
            Self::Cgl { share_group } => return vec![APPLE_CGL_SHARE_GROUP, share_group, 0],
        };
        vec![GL_CONTEXT, context, kind, display, CONTEXT_PLATFORM, platform, 0]
    }

    fn properties_for(self, device: &Device) -> Vec<cl_context_properties> {
        self.properties(device.platform_handle.id() as isize)
    }

    /// Whether `device` is the one that runs this OpenGL context, or else why not.
    ///
    /// Trying it is no test: PoCL accepts the context's handles, and then exits the process when a
    /// buffer is wrapped.
    pub fn belong_to(self, device: &Device) -> Result<(), String> {
        if let Self::Cgl { .. } = self {
            // macOS has no such query. A share group covers every GPU.
            let is_gpu = device.kind == DeviceKind::Gpu;
            return is_gpu.then_some(()).ok_or_else(|| "it is not a GPU".into());
        }
        if let Self::Egl { .. } = self
            && cfg!(target_os = "linux")
            && let Some(why) =
                intel_egl_fault(&device.platform, &device.driver, has_global_opengl())
        {
            return Err(why.into());
        }
        // The Khronos loader does not export this function, so ask the platform for it.
        let address = cl3::load_library().as_ref().ok().and_then(|library| {
            let (platform, name) = (device.platform_handle.id(), c"clGetGLContextInfoKHR");
            library.clGetExtensionFunctionAddressForPlatform(platform, name.as_ptr())
        });
        // A loader may give an address even where the driver has no such function, and calling it
        // then crashes. NVIDIA has one without listing the extension.
        let is_offered = device.has_nvidias_driver()
            || device.handle.extensions().is_ok_and(|names| names.contains("cl_khr_gl_sharing"));
        let Some(address) = address.filter(|address| is_offered && !address.is_null()) else {
            return Err("its OpenCL driver has no OpenGL sharing".into());
        };
        let mut current: cl_device_id = ptr::null_mut();
        // SAFETY: the specification gives the function this signature. The list ends with a zero,
        // and `current` has the size that is passed.
        let status = unsafe {
            mem::transmute::<*mut c_void, GetGlContextInfo>(address)(
                self.properties_for(device).as_ptr(),
                CURRENT_DEVICE_FOR_GL_CONTEXT,
                size_of::<cl_device_id>(),
                (&raw mut current).cast(),
                ptr::null_mut(),
            )
        };
        match status {
            0 if current == device.handle.id() => Ok(()),
            0 => Err("it is not the device that draws the window".into()),
            _ => Err(format!("its driver refuses the window's context ({})", ClError(status))),
        }
    }
}

impl Compute {
    /// Opens `device` so that it can use the buffers of an OpenGL context that belongs to it.
    pub fn sharing(device: &Device, gl: GlHandles) -> Result<Self> {
        Self::open(device, Tuning::best_for(device), &gl.properties_for(device))
    }

    /// Wraps an OpenGL buffer as memory that kernels can write while it is acquired.
    ///
    /// # Safety
    /// This context came from `sharing`, and `gl_name` is a buffer of that OpenGL context that
    /// holds `len` elements and keeps its storage until the result is dropped.
    pub unsafe fn wrap_gl_buffer<T: Pod>(&self, gl_name: u32, len: usize) -> Result<Buffer<T>> {
        // Kernels only write it, but a compiler may read a vector in order to write part of it.
        // SAFETY: as the caller promises.
        let memory =
            unsafe { Memory::create_from_gl_buffer(&self.context, CL_MEM_READ_WRITE, gl_name) };
        Ok(Buffer::new("shared", len, Some(memory.during("wrapping an OpenGL buffer")?)))
    }

    /// Takes wrapped buffers from OpenGL, which must have finished with them, until the guard goes.
    pub fn acquire(&self, buffers: &[Buffer<u8>]) -> Result<Acquired<'_>> {
        let handles = buffers.iter().map(|buffer| Ok(buffer.handle()?.cast_const()));
        let handles = handles.collect::<Result<Vec<_>>>()?;
        // SAFETY: the handles are live memory objects. The driver refuses any that is not shared.
        unsafe { self.queue().enqueue_acquire_gl_objects(&handles, &[]) }
            .map(Held::new)
            .during("acquiring OpenGL's buffers")?;
        Ok(Acquired { on: self, handles, _buffers: buffers.to_vec() })
    }
}

/// Shared buffers that OpenCL holds. Dropping the guard gives them back.
pub struct Acquired<'a> {
    on: &'a Compute,
    handles: Vec<*const c_void>,
    _buffers: Vec<Buffer<u8>>,
}

impl Acquired<'_> {
    /// Gives the buffers back, and reports a failure that dropping would hide.
    pub fn release(mut self) -> Result<()> {
        self.give_back()
    }

    fn give_back(&mut self) -> Result<()> {
        let handles = mem::take(&mut self.handles);
        if handles.is_empty() {
            return Ok(());
        }
        // SAFETY: these are the objects that were acquired, and `_buffers` keeps them alive.
        unsafe { self.on.queue().enqueue_release_gl_objects(&handles, &[]) }
            .map(|event| drop(Held::new(event)))
            .during("releasing OpenGL's buffers")
    }
}

impl Drop for Acquired<'_> {
    fn drop(&mut self) {
        let _ = self.give_back();
    }
}

#[cfg(test)]
mod tests {
    use opencl3::context::context::CL_CONTEXT_PLATFORM;

    use super::*;

    #[test]
    fn intels_driver_is_not_asked_to_share_where_it_would_crash() {
        let graphics = "Intel(R) OpenCL Graphics";
        for (platform, driver, has_opengl, crashes) in [
            ("Intel(R) OpenCL HD Graphics", "23.13.26032.7", true, true),
            (graphics, "24.09.28717", true, true),
            (graphics, "1.0.0", true, true),
            (graphics, "24.13.29138.7", true, false),
            (graphics, "25.01.32224", false, true),
            ("rusticl", "22.3.6", false, false),
        ] {
            assert_eq!(
                intel_egl_fault(platform, driver, has_opengl).is_some(),
                crashes,
                "{driver}"
            );
        }
    }

    #[test]
    fn each_window_system_gets_the_properties_of_the_khronos_headers() {
        let platform = CL_CONTEXT_PLATFORM;
        let gl = cl3::gl::CL_GL_CONTEXT_KHR;
        for (handles, display) in [
            (GlHandles::Glx { context: 1, display: 2 }, cl3::gl::CL_GLX_DISPLAY_KHR),
            (GlHandles::Egl { context: 1, display: 2 }, cl3::gl::CL_EGL_DISPLAY_KHR),
            (GlHandles::Wgl { context: 1, device_context: 2 }, cl3::gl::CL_WGL_HDC_KHR),
        ] {
            assert_eq!(handles.properties(3), [gl, 1, display, 2, platform, 3, 0]);
        }
        assert_eq!(GlHandles::Cgl { share_group: 1 }.properties(3), [0x1000_0000, 1, 0]);
    }
}
