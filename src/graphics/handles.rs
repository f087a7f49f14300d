//! The native handles that OpenCL needs in order to share with an OpenGL context.

use glium::glutin::context::{AsRawContext, PossiblyCurrentContext, RawContext};
#[cfg(not(target_os = "macos"))]
use glium::glutin::display::{AsRawDisplay, GetGlDisplay, RawDisplay};

use crate::compute::GlHandles;

/// The handles of a context that is current on this thread.
#[cfg(all(unix, not(target_os = "macos")))]
pub fn of(context: &PossiblyCurrentContext) -> GlHandles {
    let (RawDisplay::Glx(display) | RawDisplay::Egl(display)) = context.display().raw_display();
    let display = display as isize;
    match context.raw_context() {
        RawContext::Glx(context) => GlHandles::Glx { context: context as isize, display },
        RawContext::Egl(context) => GlHandles::Egl { context: context as isize, display },
    }
}

#[cfg(all(unix, not(target_os = "macos")))]
pub fn of_egl(context: &glium::glutin::api::egl::context::PossiblyCurrentContext) -> GlHandles {
    let (RawDisplay::Glx(display) | RawDisplay::Egl(display)) = context.display().raw_display();
    let (RawContext::Glx(context) | RawContext::Egl(context)) = context.raw_context();
    GlHandles::Egl { context: context as isize, display: display as isize }
}

#[cfg(windows)]
pub fn of(context: &PossiblyCurrentContext) -> GlHandles {
    #[link(name = "opengl32")]
    unsafe extern "system" {
        safe fn wglGetCurrentDC() -> isize;
    }
    let (RawContext::Wgl(raw) | RawContext::Egl(raw)) = context.raw_context();
    match context.display().raw_display() {
        RawDisplay::Wgl => {
            GlHandles::Wgl { context: raw as isize, device_context: wglGetCurrentDC() }
        }
        RawDisplay::Egl(display) => {
            GlHandles::Egl { context: raw as isize, display: display as isize }
        }
    }
}

#[cfg(target_os = "macos")]
pub fn of(context: &PossiblyCurrentContext) -> GlHandles {
    #[link(name = "OpenGL", kind = "framework")]
    unsafe extern "C" {
        safe fn CGLGetCurrentContext() -> isize;
        fn CGLGetShareGroup(context: isize) -> isize;
    }
    // glutin's raw context is the NSOpenGLContext, and OpenCL wants the CGL one behind it.
    let RawContext::Cgl(_) = context.raw_context();
    // SAFETY: the caller's context is current, so the argument is a live CGL context.
    GlHandles::Cgl { share_group: unsafe { CGLGetShareGroup(CGLGetCurrentContext()) } }
}

/// Mesa's rusticl, ROCm and Intel's driver look OpenGL up among the process's global symbols, and glutin loads it
/// privately. This must come before the first OpenCL call.
pub fn publish_gl_symbols(handles: GlHandles) {
    #[cfg(all(unix, not(target_os = "macos")))]
    {
        use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
        // EGL's library has none of OpenGL's own functions, which are in either of the other two.
        let names: &[_] = match handles {
            GlHandles::Glx { .. } => &["libGL.so.1"],
            _ => &["libEGL.so.1", "libOpenGL.so.0", "libGL.so.1"],
        };
        for name in names {
            // SAFETY: these are the system's OpenGL libraries, whose driver glutin has loaded already.
            std::mem::forget(unsafe { Library::open(Some(name), RTLD_LAZY | RTLD_GLOBAL) });
        }
    }
    let _ = handles;
}
