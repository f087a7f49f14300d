//! What reaches OpenGL, through shared buffers and through the host.

use std::rc::Rc;

use super::harness::{WorstError, require};
use super::painting::{check_points, small_scenes};
use crate::graphics::{Devices, Interop, Offscreen};
use crate::render::{Output, Passes, Quality, SimulationView};
use crate::scene::Camera;
use crate::{Device, Overrides, Result, Scene, Simulation};

/// Steps each family as the viewer does, and reads OpenGL's buffers back. They must hold the
/// particles and, where the device can share, the same bytes either way.
pub fn check(Offscreen { gl, .. }: &Offscreen, device: &Device, quick: bool) -> Result<String> {
    let devices = |interop| Devices::new(gl, Some(device.clone()), interop).map(Passes::new);
    let (best, copying) = (devices(Interop::Auto)?, devices(Interop::Copy)?);
    let mut worst = WorstError::default();
    for scene in small_scenes(if quick { 30 } else { 3001 })? {
        let mut drawn = |passes: &Rc<Passes>| {
            let simulation = Simulation::on(&scene, passes.devices.compute.clone())?;
            let mut view = SimulationView::new(passes, simulation, Quality::Fast)?;
            for _ in 0..3 {
                view.submit(|simulation| simulation.submit_intervals(2))?;
                view.wait()?;
            }
            let (points, tints) =
                view.drawable().vertices.as_ref().expect("so few are not splatted");
            let held = (points.read_back()?, tints.read_back()?);
            check_points(&mut worst, held.clone(), &view.simulation, view.resolved_view())
                .map(|()| held)
        };
        let copied = drawn(&copying)?;
        if best.devices.copying.is_none() {
            require(drawn(&best)? == copied, || {
                format!("{}: shared and copied buffers differ", scene.name())
            })?;
        }
    }
    for (name, style) in
        [("plummer", "splat"), ("plasma", "glow"), ("streamlines", "lines"), ("smoke", "glow")]
    {
        let scene = Scene::load_with(
            name,
            &Overrides::default().count(600).set("view.style", style).set("view.legend", false),
        )?;
        let picture = |passes: &Rc<Passes>| {
            let mut view = SimulationView::new(
                passes,
                Simulation::on(&scene, passes.devices.compute.clone())?,
                Quality::Fast,
            )?;
            view.render_to_pixels(
                [24, 16],
                &Camera::framing(view.resolved_view(), 1.5),
                Output::default(),
            )
        };
        let copied = picture(&copying)?;
        require(copied.bytes().iter().any(|&channel| channel > 60), || {
            format!("{name}: the picture is blank")
        })?;
        require(best.devices.copying.is_some() || picture(&best)? == copied, || {
            format!("{name}: shared and copied pixels differ")
        })?;
    }
    Ok(match &best.devices.copying {
        None => "shared; every family's shared and copied buffers hold the same data".into(),
        Some(why) => format!("copied through the host, because {why}"),
    })
}
