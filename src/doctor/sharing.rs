//! What reaches OpenGL, through shared buffers and through the host.

use std::rc::Rc;

use super::families::{hold_painting, small_scenes};
use super::{Worst, require};
use crate::graphics::{Interop, Link, Points, Window};
use crate::{Device, Result, Simulation};

/// Steps each family as the viewer does, and reads OpenGL's buffers back. They must hold the
/// particles and, where the device can share, the same bytes either way.
pub fn check(window: &Window, device: &Device) -> Result<String> {
    let link = |interop| Link::new(window, Some(device.clone()), interop).map(Rc::new);
    let (best, copying) = (link(Interop::Auto)?, link(Interop::Copy)?);
    let mut worst = Worst::default();
    for scene in small_scenes(3001)? {
        let staging = scene.staging()?;
        let mut drawn = |link: &Rc<Link>| {
            let mut simulation = Simulation::on(&scene, link.compute.clone())?;
            let mut points = Points::new(link, &mut simulation, &staging)?;
            for _ in 0..3 {
                points.submit(&mut simulation, true)?;
                points.wait(&mut simulation)?;
            }
            let held = points.drawable().read_back()?;
            hold_painting(&mut worst, held.clone(), &simulation, &staging).map(|()| held)
        };
        let copied = drawn(&copying)?;
        if best.copying.is_none() {
            require(drawn(&best)? == copied, || {
                format!("{}: shared and copied buffers differ", scene.name())
            })?;
        }
    }
    Ok(match &best.copying {
        None => "shared; every family's shared and copied buffers hold the same data".into(),
        Some(why) => format!("copied through the host, because {why}"),
    })
}
