//! Turning a drag with Ctrl held into a force on the particles.

use nalgebra::Vector2;
use winit::event::MouseButton;

use super::input::Input;
use crate::geometry::Vec3;
use crate::scene::{Camera, ResolvedView};
use crate::solver::{Stir, ViewerInput};

/// As a part of the distance from the eye: about a sixth of the window's height.
const REACH: f64 = 0.09;

#[derive(Default)]
pub struct MouseForce {
    /// Where it was at the last step, in the scene.
    last: Option<Vec3>,
}

impl MouseForce {
    /// What the scene can know of the camera and the mouse, and how the mouse stirs it over a step
    /// of this simulated `duration`.
    pub fn measure_drag(
        &mut self,
        input: &Input,
        size: Vector2<f64>,
        camera: &Camera,
        resolved_view: &ResolvedView,
        duration: f64,
    ) -> (ViewerInput, Option<Stir>) {
        let at = input.cursor.map_or(Vector2::zeros(), |cursor| (cursor - size / 2.0) / size.y);
        let viewer_input =
            camera.viewer_input(resolved_view, at, input.stirring_button().is_some());
        let last =
            std::mem::replace(&mut self.last, input.stirring_button().map(|_| viewer_input.mouse));
        // A faster drag than the top of the scene's range of speeds could make the simulation blow up.
        let speeds = resolved_view.look.quantities.iter().find(|quantity| quantity.name == "speed");
        let fast = speeds
            .and_then(|speeds| speeds.range)
            .map_or(0.02 * resolved_view.coloring.frame.length / duration, |[_, high]| high);
        let stir = input.stirring_button().map(|button| Stir {
            eye: viewer_input.eye,
            ray: (viewer_input.mouse - viewer_input.eye).normalize(),
            reach: REACH,
            drag: ((viewer_input.mouse - last.unwrap_or(viewer_input.mouse)) / duration)
                .cap_magnitude(1.5 * fast),
            pull: if button == MouseButton::Left { 0.0 } else { 2.0 * fast },
            free: Vec3::new(1.0, f64::from(!resolved_view.look.flat), 1.0),
        });
        (viewer_input, stir)
    }
}
