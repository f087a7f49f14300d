//! What the command line prints and writes about a tank.

use super::Sph;
use super::keys::PaddleKind;
use super::setup::placing;
use crate::geometry::Triangle;
use crate::solver::{Dynamics, Measures, MeshKind, Reporting, Time, measure};
use crate::text::{brief, grouped};

impl Reporting for Sph {
    fn facts(&self, time: &Time) -> Vec<(&'static str, String)> {
        let mut facts = vec![
            ("wall particles", grouped(self.summary.walls as u64)),
            ("spacing", format!("{} m", brief(self.spacing()))),
            ("smoothing length", format!("{} m", brief(self.h()))),
            ("sound speed", format!("{} m/s", brief(self.sound_speed()))),
        ];
        facts.extend((!self.inlet.is_empty()).then(|| {
            ("at the start", format!("{} particles", grouped(self.summary.at_start as u64)))
        }));
        facts.extend(self.wavemaker().map(|it| {
            let stroke = match it.paddle.kind {
                PaddleKind::Piston => format!("{} m", brief(it.stroke())),
                PaddleKind::Flap => format!("{}°", brief(it.stroke().to_degrees())),
            };
            ("paddle", format!("a stroke of {stroke}, in {} m of water", brief(it.depth)))
        }));
        facts.extend((0..self.obstacle.len()).filter_map(|index| {
            let (body, unit) =
                (self.rigid_body(index)?, if self.dimensions == 2 { "kg/m" } else { "kg" });
            let centre =
                body.centre.data.0[0].map(|at| brief((at * 1e6).round() / 1e6 + 0.0)).join(", ");
            Some((
                "free body",
                format!("sph.obstacle.{index}, of {} {unit} about ({centre})", brief(body.mass)),
            ))
        }));
        let stages = self.viscous_stages(self.longest_dt(time));
        facts.extend(
            (stages > 1)
                .then(|| ("viscosity", format!("takes {stages} stages in each sub-interval"))),
        );
        let regions = self.placed.fluids.iter().chain(&self.placed.solids);
        let meshes = self
            .shapes()
            .zip(regions)
            .filter_map(|(shape, region)| Some((shape.mesh.as_ref()?, region.mesh.as_ref()?)));
        facts.extend(meshes.map(|(path, mesh)| {
            (
                "mesh",
                format!(
                    "{} spans {}",
                    path.file_name().unwrap_or_default().display(),
                    placing::describe(&mesh.bounds())
                ),
            )
        }));
        if time.dt.is_none() {
            facts.insert(
                0,
                ("time step", format!("adapts, up to {} s", brief(self.longest_dt(time)))),
            );
        }
        facts
    }

    fn count_measure(&self) -> Option<&'static str> {
        Some("count")
    }

    fn gauge_period(&self) -> Option<Option<f64>> {
        (!self.gauge.is_empty()).then_some(self.gauge_interval)
    }

    fn solids(&self) -> Vec<Triangle> {
        let obstacles =
            self.movable_solids().into_iter().filter(|(tag, _)| *tag != Self::PADDLE_TAG);
        self.surfaces_with(obstacles.map(|(_, solid)| solid))
    }

    fn meshes(&self) -> Vec<MeshKind> {
        let solids = self.obstacle.iter().any(|it| it.moves())
            || self.export_surface && self.paddle.is_some();
        let kinds = [(MeshKind::Solids, solids), (MeshKind::Surface, self.export_surface)];
        kinds.into_iter().filter_map(|(kind, is_written)| is_written.then_some(kind)).collect()
    }

    fn review(&self, _first: &Measures, last: &Measures, warnings: &mut Vec<String>) -> Measures {
        let leaked = measure(last, "leaked");
        if leaked > 0.0 {
            warnings
                .push(format!("{leaked} particles passed through a wall; raise sph.sound_speed"));
        }
        let count = if self.inlet.is_empty() {
            self.count() as f64
        } else {
            measure(last, "count").max(1.0)
        };
        let speed = (2.0 * measure(last, "kinetic") / (self.mass() * count)).sqrt();
        if speed > 0.2 * self.sound_speed() {
            let speed = brief(speed);
            warnings.push(format!("the water has reached {speed} m/s, which is too fast for it to stay incompressible; set sph.sound_speed to ten times that"));
        }
        Vec::new()
    }

    fn blow_up_advice(&self) -> &'static str {
        "leave time.dt unset so that it adapts, or raise sph.sound_speed"
    }
}
