//! Choosing a device for a window, and finding out whether the two can share buffers.

use std::rc::Rc;
use std::sync::Arc;

use glium::CapabilitiesSource;
use glium::backend::Context;

use super::{Gl, InteropBuffer, with_acquired};
use crate::compute::{Compute, VENDOR_AMD, VENDOR_NVIDIA};
use crate::{Device, DeviceKind, Error, Result};

/// How points get from OpenCL to OpenGL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Interop {
    /// Share where that works, and otherwise copy
    Auto,
    /// OpenCL writes OpenGL's own buffers; fail if it cannot
    Shared,
    /// Copy through the host
    Copy,
}

/// An open device and the OpenGL context that draws for it.
pub struct Devices {
    pub compute: Arc<Compute>,
    /// Why buffers are copied, or `None` where they are shared.
    pub copying: Option<String>,
    /// On a machine with two GPUs, how to make the faster one draw the window.
    pub advice: Option<String>,
    /// The width in pixels of the largest point that OpenGL draws.
    pub largest_point: f32,
    /// Last, so that it outlives the OpenCL context.
    pub gl: Rc<Context>,
}

impl Devices {
    /// Without a `chosen` device, one that can share with the window is preferred.
    pub fn new(window: &Gl, chosen: Option<Device>, interop: Interop) -> Result<Self> {
        let gl = window.context.clone();
        let (all, best) = (Device::all()?, Device::best()?);
        // On macOS every GPU can share.
        let sharers = all.iter().rev().filter(|device| window.handles.belong_to(device).is_ok());
        let drawing = sharers.max_by_key(|device| device.preference());
        let preferred =
            drawing.filter(|device| interop != Interop::Copy && device.kind == DeviceKind::Gpu);
        let device = chosen.or(preferred.cloned()).unwrap_or_else(|| best.clone());

        let renderer = gl.get_opengl_renderer_string();
        let draws_elsewhere = drawing
            .map_or(!is_same_make(&best, gl.get_opengl_vendor_string(), renderer), |d| {
                d.name != best.name
            });
        let advice = (best.kind == DeviceKind::Gpu && draws_elsewhere)
            .then(|| offload_advice(&best.name, best.vendor, renderer, std::env::consts::OS));

        let shared = match interop {
            Interop::Copy => Err("--interop copy was given".into()),
            _ => share(window, &device)
                .map_err(|why| format!("{} cannot share with {renderer}: {why}", device.name)),
        };
        let (compute, copying) = match shared {
            Ok(compute) => (compute, None),
            Err(why) if interop == Interop::Shared => {
                let fix = advice.unwrap_or_else(|| "Use --interop auto to copy instead".into());
                return Err(Error::device(format!("--interop shared: {why}. {fix}")));
            }
            Err(why) => (Compute::new(&device)?, Some(why)),
        };
        Ok(Self {
            compute: Arc::new(compute),
            copying,
            advice,
            largest_point: window.largest_point,
            gl,
        })
    }

    /// For a device that was opened before there was anything to draw with.
    pub fn copying(gl: &Gl, compute: Arc<Compute>) -> Self {
        let copying = Some("the device was opened without OpenGL".into());
        Self {
            compute,
            copying,
            advice: None,
            largest_point: gl.largest_point,
            gl: gl.context.clone(),
        }
    }

    pub fn interop_buffer<T: bytemuck::Pod>(&self, len: usize) -> Result<InteropBuffer<T>> {
        InteropBuffer::new(&self.gl, &self.compute, len, self.copying.is_none())
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        let renderer = self.gl.get_opengl_renderer_string().to_lowercase();
        ["llvmpipe", "softpipe", "software", "swiftshader", "basic render"]
            .iter()
            .any(|name| renderer.contains(name))
    }

    /// Refuses a picture that is too large for OpenGL.
    pub fn require_size(&self, [width, height]: [u32; 2]) -> Result<()> {
        let limits = self.gl.get_capabilities();
        let most =
            limits.max_texture_size.min(limits.max_viewport_dims.0).min(limits.max_viewport_dims.1)
                as u32;
        if width.max(height) <= most {
            return Ok(());
        }
        Err(Error::input(format!(
            "a picture of {width}x{height} is too large: this OpenGL driver allows sides of {most}"
        )))
    }

    /// The word for the title bar.
    pub fn mode(&self) -> &'static str {
        if self.copying.is_some() { "copy" } else { "shared" }
    }
}

/// Opens `device` for sharing, and proves with a few numbers that what it writes reaches OpenGL.
fn share(Gl { context, handles, .. }: &Gl, device: &Device) -> Result<Compute> {
    handles.belong_to(device).map_err(Error::device)?;
    let compute = Compute::sharing(device, *handles)?;
    let sent: Vec<u32> = (1..=256).collect();
    let buffer = InteropBuffer::new(context, &compute, sent.len(), true)?;
    with_acquired(context, &compute, buffer.shared().as_slice(), || {
        compute.write(&buffer.device, &sent)
    })?;
    compute.finish()?;
    if buffer.read_back::<u32>()? != sent {
        return Err(Error::device("what OpenCL wrote did not reach OpenGL"));
    }
    drop(buffer);
    Ok(compute)
}

fn is_same_make(device: &Device, gl_vendor: &str, renderer: &str) -> bool {
    let make = match device.vendor {
        VENDOR_NVIDIA => "nvidia",
        VENDOR_AMD => "amd",
        _ => device.name.split(['(', ' ']).next().unwrap_or(""),
    };
    format!("{gl_vendor} {renderer}").to_lowercase().contains(&make.to_lowercase())
}

fn offload_advice(fastest: &str, vendor: u32, renderer: &str, system: &str) -> String {
    let how = match (system, vendor) {
        ("windows", _) => {
            "set motes.exe to High performance in Settings > System > Display > Graphics"
        }
        ("macos", _) => "turn off automatic graphics switching in the Battery settings",
        (_, VENDOR_NVIDIA) => {
            "start Motes with __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia"
        }
        _ => "start Motes with DRI_PRIME=1",
    };
    format!("{renderer} draws the window, but {fastest} is faster. To put both jobs on it, {how}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_laptop_with_two_gpus_is_told_its_own_way_to_offload() {
        let advice = |vendor, system| offload_advice("Big GPU", vendor, "Small GPU", system);
        assert!(advice(VENDOR_NVIDIA, "linux").contains("__NV_PRIME_RENDER_OFFLOAD=1"));
        assert!(advice(VENDOR_AMD, "linux").contains("DRI_PRIME=1"));
        assert!(advice(VENDOR_NVIDIA, "windows").contains("High performance"));
    }
}
