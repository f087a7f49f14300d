//! The mouse's hold on the scene.

use nalgebra::Vector2;
use winit::event::MouseButton;

use super::input::Input;
use crate::particles::Vec3;
use crate::render::Camera;
use crate::scene::Staging;
use crate::solver::{Senses, Stir};

/// As a part of the distance from the eye: about a sixth of the window's height.
const REACH: f64 = 0.09;

#[derive(Default)]
pub struct Hand {
    /// Where it was at the last step, in the scene.
    last: Option<Vec3>,
}

impl Hand {
    /// What the scene can know of the camera and the mouse, and how the mouse stirs it over a step
    /// of this simulated `duration`.
    pub fn reach(
        &mut self,
        input: &Input,
        size: Vector2<f64>,
        camera: &Camera,
        staging: &Staging,
        duration: f64,
    ) -> (Senses, Option<Stir>) {
        let at = input.cursor.map_or(Vector2::zeros(), |cursor| (cursor - size / 2.0) / size.y);
        let senses = camera.senses(staging, at, input.grip().is_some());
        let last = std::mem::replace(&mut self.last, input.grip().map(|_| senses.mouse));
        // The scene's own fast speed is the most that it can be trusted to bear.
        let speeds = staging.look.quantities.iter().find(|quantity| quantity.name == "speed");
        let fast = speeds
            .and_then(|speeds| speeds.range)
            .map_or(0.02 * staging.coloring.frame.length / duration, |[_, high]| high);
        let stir = input.grip().map(|button| Stir {
            eye: senses.eye,
            ray: (senses.mouse - senses.eye).normalize(),
            reach: REACH,
            drag: ((senses.mouse - last.unwrap_or(senses.mouse)) / duration)
                .cap_magnitude(1.5 * fast),
            pull: if button == MouseButton::Left { 0.0 } else { 2.0 * fast },
            free: Vec3::new(1.0, f64::from(!staging.look.flat), 1.0),
        });
        (senses, stir)
    }
}
