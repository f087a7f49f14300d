//! A camera that orbits a target, with z up.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{Isometry3, Matrix4, Perspective3, UnitQuaternion, Vector2};

use super::view::ResolvedView;
use crate::geometry::{Cuboid, Vec3};
use crate::solver::ViewerInput;
use crate::text::rounded;

/// The tangent of half the vertical field of view, which is about 33 degrees.
const HALF_HEIGHT: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    target: Vec3,
    distance: f64,
    azimuth: f64,
    elevation: f64,
    /// The part of the picture's height that is left to the legend. The target is centred above it.
    legend_band: f64,
    /// How much wider the picture is than what it takes in.
    margin: f64,
}

impl Camera {
    /// Stands just far enough back to take in the scene, in a picture of this width over height.
    pub fn framing(resolved_view: &ResolvedView, aspect: f64) -> Self {
        let [azimuth, elevation] = resolved_view.angles;
        let mut camera = Self {
            target: Vec3::zeros(),
            distance: 0.0,
            azimuth,
            elevation,
            legend_band: resolved_view.legend_band(aspect),
            margin: if resolved_view.look.image.is_some() { 1.0 } else { 1.08 },
        };
        let bounds = resolved_view.enter(&resolved_view.look.bounds);
        camera.take_in(&bounds.shifted(-bounds.centre()), aspect);
        camera.distance /= resolved_view.view.zoom;
        camera
    }

    /// Looks at the middle of a box from the same direction, just far enough back to see all of it.
    pub fn take_in(&mut self, bounds: &Cuboid, aspect: f64) {
        let needed = bounds.edges().flatten().map(|corner| {
            let seen = self.orientation().inverse() * (corner - bounds.centre());
            let reach = f64::max(seen.x.abs() / aspect, seen.y.abs() / (1.0 - self.legend_band));
            seen.z + self.margin * reach / HALF_HEIGHT
        });
        (self.distance, self.target) = (needed.fold(1e-3, f64::max), bounds.centre());
    }

    /// The `[view]` keys that put a camera here.
    pub fn keys(&self, resolved_view: &ResolvedView, aspect: f64) -> [(&'static str, String); 4] {
        let mut whole = *self;
        whole.take_in(&resolved_view.enter(&resolved_view.look.bounds), aspect);
        let target = resolved_view.coloring.frame.leave(self.target);
        [
            ("view.target", format!("{:?}", target.data.0[0].map(|x| rounded(x, 7)))),
            ("view.zoom", rounded(whole.distance / self.distance, 4).to_string()),
            ("view.azimuth", rounded(self.azimuth.to_degrees(), 4).to_string()),
            ("view.elevation", rounded(self.elevation.to_degrees(), 4).to_string()),
        ]
    }

    /// A camera that takes in a box from where a lamp is. The direction is in this camera's axes.
    pub fn at_lamp(&self, direction: Vec3, bounds: &Cuboid) -> Self {
        let from = (self.orientation() * direction).normalize();
        let (azimuth, elevation) = (from.x.atan2(-from.y), from.z.asin());
        let mut lamp = Self { azimuth, elevation, legend_band: 0.0, margin: 1.05, ..*self };
        lamp.take_in(bounds, 1.0);
        lamp
    }

    /// The same camera, moved without turning.
    pub fn shifted(self, offset: Vec3) -> Self {
        Self { target: self.target + offset, ..self }
    }

    /// The distance from the camera to its target.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    fn eye(&self) -> Vec3 {
        self.target + self.orientation() * Vec3::z() * self.distance
    }

    /// What lies under a point of the picture, as far ahead as the target is. The point is in window
    /// heights from the middle, with y down.
    fn under(&self, at: Vector2<f64>) -> Vec3 {
        self.target
            + self.orientation() * Vec3::new(at.x, -at.y, 0.0) * 2.0 * HALF_HEIGHT * self.distance
    }

    /// What the scene can know of this camera, with the mouse at a point as `under` takes it.
    pub fn viewer_input(
        &self,
        resolved_view: &ResolvedView,
        mouse: Vector2<f64>,
        is_dragging: bool,
    ) -> ViewerInput {
        let mouse = self.under(mouse + Vector2::y() * self.legend_band / 2.0);
        let [eye, target, mut mouse] =
            [self.eye(), self.target, mouse].map(|at| resolved_view.coloring.frame.leave(at));
        let (ray, plane) = (mouse - eye, resolved_view.look.bounds.centre().y);
        if resolved_view.look.flat && ray.y != 0.0 {
            mouse = eye + ray * ((plane - eye.y) / ray.y);
        }
        let axes = [Vec3::x(), Vec3::y(), -Vec3::z()].map(|axis| self.orientation() * axis);
        let field_of_view = 2.0 * HALF_HEIGHT.atan().to_degrees();
        ViewerInput { eye, target, axes, field_of_view, mouse, is_dragging }
    }

    /// The same camera, this many radians further round z.
    pub fn orbited(self, angle: f64) -> Self {
        Self { azimuth: self.azimuth + angle, ..self }
    }

    /// From the camera's axes (right, up, backwards) to the scene's.
    fn orientation(&self) -> UnitQuaternion<f64> {
        UnitQuaternion::from_euler_angles(FRAC_PI_2 - self.elevation, 0.0, self.azimuth)
    }

    /// Turns the scene with a drag, given in window heights with y down.
    pub fn rotate(&mut self, drag: Vector2<f64>) {
        self.azimuth -= 3.5 * drag.x;
        self.elevation = (self.elevation + 3.5 * drag.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Slides the scene, so that the target follows such a drag.
    pub fn pan(&mut self, drag: Vector2<f64>) {
        self.target = self.under(-drag);
    }

    /// Moves closer by this many notches of a mouse wheel.
    pub fn zoom(&mut self, notches: f64) {
        self.distance = (self.distance * 0.88f64.powf(notches)).clamp(1e-4, 1e4);
    }

    pub fn view(&self) -> Matrix4<f64> {
        Isometry3::from_parts(self.eye().into(), self.orientation()).inverse().to_homogeneous()
    }

    pub fn projection(&self, aspect: f64) -> Matrix4<f64> {
        let (near, far) = (0.02 * self.distance, 100.0 * self.distance.max(1.0));
        let centred = Perspective3::new(aspect, 2.0 * HALF_HEIGHT.atan(), near, far).into_inner();
        Matrix4::new_translation(&(Vec3::y() * self.legend_band)) * centred
    }

    /// The pixels that a unit length covers at unit depth.
    pub fn focal_pixels(height: u32) -> f64 {
        f64::from(height) / (2.0 * HALF_HEIGHT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scene;

    /// Where a point lands, from -1 to 1 rightwards and upwards.
    fn on_screen(camera: &Camera, aspect: f64, point: Vec3) -> Vector2<f64> {
        (camera.projection(aspect) * camera.view()).transform_point(&point.into()).coords.xy()
    }

    #[test]
    fn every_built_in_scene_fills_the_picture_without_leaving_it_or_reaching_the_legend() {
        for name in crate::scene::catalogue::names() {
            let resolved_view = Scene::load(name).unwrap().resolved_view().unwrap();
            let bounds = resolved_view.enter(&resolved_view.look.bounds);
            // A kernel that draws on the screen has no bounds to keep within.
            for aspect in
                [0.6, 16.0 / 9.0].into_iter().filter(|_| resolved_view.look.screen().is_none())
            {
                let camera = Camera::framing(&resolved_view, aspect);
                let corners = bounds.shifted(-bounds.centre()).edges().flatten();
                let corners: Vec<_> = corners.map(|c| on_screen(&camera, aspect, c)).collect();
                let reach = corners.iter().map(|corner| corner.amax()).fold(0.0, f64::max);
                // Scenes that spread as they run stand further back.
                let least = 0.7 * resolved_view.view.zoom.powi(2);
                assert!((least..1.000_001).contains(&reach), "{name}: {reach}");
                // The legend and its margin are 4.2 ems high, and an em is 1/44 of the shorter side.
                let legend_top = 2.0 * 4.2 / 44.0 * aspect.min(1.0) - 1.0;
                let is_clear = corners.iter().all(|corner| corner.y > legend_top);
                assert!(is_clear || !resolved_view.has_legend, "{name}");
            }
        }
    }

    #[test]
    fn z_is_up_and_a_pan_follows_the_mouse() {
        let mut camera = Camera {
            target: Vec3::zeros(),
            distance: 5.0,
            azimuth: 0.0,
            elevation: 0.0,
            legend_band: 0.0,
            margin: 1.0,
        };
        assert!(
            on_screen(&camera, 1.0, Vec3::z()).y > 0.5
                && on_screen(&camera, 1.0, Vec3::x()).x > 0.5
        );
        camera.rotate(Vector2::new(0.3, 0.1));
        camera.pan(Vector2::new(0.25, 0.1));
        assert!((on_screen(&camera, 1.0, Vec3::zeros()) - Vector2::new(0.5, -0.2)).norm() < 1e-9);
    }
}
