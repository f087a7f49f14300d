//! One picture of a simulation, for a program that embeds Motes.

use std::cell::OnceCell;
use std::path::Path;

use super::{Output, Passes, Quality, SimulationView};
use crate::formats::picture::{self, Pixels};
use crate::graphics::{Devices, Offscreen};
use crate::scene::Camera;
use crate::{Error, Overrides, Result, Simulation};

/// A picture in sRGB.
#[derive(Clone, Debug, PartialEq)]

pub struct Picture {
    /// Its width and its height in pixels.
    pub size: [u32; 2],
    /// Three bytes for each pixel, or four with opacity, row by row from the top.
    pub bytes: Vec<u8>,
}

impl Picture {
    /// The bytes of a PNG file of it.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let count = self.size[0] as usize * self.size[1] as usize;
        let pixels = match self.bytes.len() {
            bytes if bytes == 3 * count => Pixels::Opaque(self.bytes.clone()),
            bytes if bytes == 4 * count => Pixels::Transparent(self.bytes.clone()),
            _ => return Err(Error::input("a picture has three or four bytes for each pixel")),
        };
        picture::encode(self.size, &pixels)
            .map_err(|cause| Error::writing(Path::new("a PNG"), cause))
    }
}

thread_local! {
    /// It is never closed, since a driver may be gone by the time that a thread ends.
    static OFFSCREEN: OnceCell<Result<&'static Offscreen>> = const { OnceCell::new() };
}

impl Simulation {
    /// Draws the simulation as it stands, as `motes render` would, but without trails.
    ///
    /// `view` may set keys of the table `view` for this picture alone. The default size is that of
    /// `motes render`. A transparent picture leaves out the backdrop.
    pub fn render(
        &mut self,
        size: Option<[u32; 2]>,
        view: &Overrides,
        is_transparent: bool,
    ) -> Result<Picture> {
        if !view.changes_only_the_view() {
            return Err(Error::input("a picture takes only `view.` keys"));
        }
        let settings = self.scene().with_live_changes(view)?.document().view.clone();
        let resolved = settings.resolve(self.scene().family().look())?;
        let size = size.unwrap_or_else(|| self.scene().picture_size(&resolved));
        if size.iter().any(|&side| side < 16) {
            return Err(Error::input("a picture's sides are 16 pixels or more"));
        }
        let open = || Offscreen::without_window().map(|offscreen| &*Box::leak(Box::new(offscreen)));
        let offscreen = OFFSCREEN.with(|cell| cell.get_or_init(open).clone())?;
        let passes = Passes::new(Devices::copying(&offscreen.gl, self.compute().clone()));
        let mut shown = SimulationView::showing(&passes, self, resolved, Quality::Full)?;
        let camera =
            Camera::framing(shown.resolved_view(), f64::from(size[0]) / f64::from(size[1]));
        let pixels =
            shown.render_to_pixels(size, &camera, Output { is_transparent, is_linear: false })?;
        Ok(Picture { size, bytes: pixels.bytes().into() })
    }
}
