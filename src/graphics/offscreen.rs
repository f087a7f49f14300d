//! OpenGL with nothing on the screen.

use super::{Gl, Window};
use crate::Result;

/// A context to draw pictures with. It must outlive everything that is made from it.
pub struct Offscreen {
    pub gl: Gl,
    _window: Option<(Window, winit::event_loop::EventLoop<()>)>,
}

impl Offscreen {
    /// Where there is a display this is a hidden window, since that is where sharing works.
    pub fn open() -> Result<Self> {
        match Window::open(Some([64, 64])) {
            Ok(window) => Ok(Self { gl: window.0.gl(), _window: Some(window) }),
            #[cfg(all(unix, not(target_os = "macos")))]
            Err(_) => Ok(Self { gl: egl::open()?, _window: None }),
            #[cfg(not(all(unix, not(target_os = "macos"))))]
            Err(error) => Err(error),
        }
    }

    /// For use inside another program, which may have windows and an event loop of its own. Only EGL
    /// can do without those.
    pub fn without_window() -> Result<Self> {
        #[cfg(all(unix, not(target_os = "macos")))]
        return Ok(Self { gl: egl::open()?, _window: None });
        #[cfg(not(all(unix, not(target_os = "macos"))))]
        Self::open()
    }
}

#[cfg(all(unix, not(target_os = "macos")))]
mod egl {
    use std::ffi::{CString, c_void};

    use glium::SwapBuffersError;
    use glium::backend::{Backend, Context};
    use glium::debug::DebugCallbackBehavior;
    use glium::glutin::api::egl::{
        context::PossiblyCurrentContext, device::Device, display::Display,
    };
    use glium::glutin::config::{ConfigSurfaceTypes, ConfigTemplateBuilder};
    use glium::glutin::context::PossiblyCurrentGlContext;
    use glium::glutin::display::{GetGlDisplay, GlDisplay};

    use crate::graphics::{Gl, handles, largest_point, window};
    use crate::{Error, Result};

    struct Surfaceless(PossiblyCurrentContext);

    // SAFETY: every answer comes from the live context.
    unsafe impl Backend for Surfaceless {
        fn swap_buffers(&self) -> Result<(), SwapBuffersError> {
            Ok(())
        }

        unsafe fn get_proc_address(&self, symbol: &str) -> *const c_void {
            self.0.display().get_proc_address(&CString::new(symbol).unwrap_or_default())
        }

        fn get_framebuffer_dimensions(&self) -> (u32, u32) {
            (1, 1)
        }

        fn resize(&self, _size: (u32, u32)) {}

        fn is_current(&self) -> bool {
            self.0.is_current()
        }

        unsafe fn make_current(&self) {
            // A failure shows in the calls that follow.
            let _ = self.0.make_current_surfaceless();
        }
    }

    fn open_on(device: &Device) -> Result<Gl, Box<dyn std::error::Error>> {
        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty());
        // SAFETY: no native display or window is involved, so there is nothing to outlive.
        let context = unsafe {
            let display = Display::with_device(device, None)?;
            let config =
                display.find_configs(template.build())?.next().ok_or("it has no configuration")?;
            display.create_context(&config, &window::wanted_context().build(None))?
        };
        let context = context.make_current_surfaceless()?;
        let handles = handles::of_egl(&context);
        handles::publish_gl_symbols(handles);
        let largest_point = largest_point(&context.display());
        // SAFETY: the context is current, and glium makes it so again if another takes its place.
        let context =
            unsafe { Context::new(Surfaceless(context), true, DebugCallbackBehavior::Ignore)? };
        Ok(Gl { context, handles, largest_point })
    }

    /// The first device that works. Drivers list hardware before software.
    pub fn open() -> Result<Gl> {
        let mut why = "there is no EGL device".to_string();
        for device in Device::query_devices().into_iter().flatten() {
            match open_on(&device) {
                Ok(gl) => return Ok(gl),
                Err(cause) => why = cause.to_string(),
            }
        }
        Err(Error::device(format!(
            "cannot draw without a display: {why}. Install an OpenGL 3.3 driver (Debian and Ubuntu: \
             sudo apt install libegl1 libgl1-mesa-dri)"
        )))
    }
}
