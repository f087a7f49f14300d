//! Water in a tank, by weakly compressible smoothed particle hydrodynamics.

mod filling;
mod lattice;
pub mod reference;
mod solver;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::compute::Layout;
use crate::formats::Physics;
use crate::particles::units::System;
use crate::particles::{Cuboid, Vec3};
use crate::solver::{Family, Look, Measures, Quantity, Setting, Solver, Style, Time, measure};
use crate::text::{brief, grouped, rounded};
use crate::{Error, Result};
use filling::Census;

/// A liquid in a tank. SI units; the defaults are water under Earth's gravity.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sph {
    /// A 2-D scene lives in the x-z plane, and its masses and energies are per metre of y.
    #[schemars(range(min = 2, max = 3))]
    pub dimensions: u32,
    /// The distance between particles. The default gives about 20,000 of them.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m"))]
    pub spacing: Option<f64>,
    /// The smoothing length h over the spacing. Particles interact within 2 h.
    #[schemars(range(min = 1, max = 3))]
    pub smoothing: f64,
    /// The inner faces of the walls.
    pub tank: Cuboid,
    /// Whether the tank is closed at the top.
    pub lid: bool,
    /// Whether walls drag on the liquid that touches them.
    pub walls: Walls,
    /// The acceleration of free fall.
    #[schemars(extend("unit" = "m/s^2"))]
    pub gravity: [f64; 3],
    /// The density at rest.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "kg/m^3"))]
    pub density: f64,
    /// The default is ten times the fastest flow expected, which keeps the density within about 1%.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m/s"))]
    pub sound_speed: Option<f64>,
    /// The kinematic viscosity, for laminar flow.
    #[schemars(range(min = 0), extend("unit" = "m^2/s"))]
    pub viscosity: f64,
    /// Monaghan's alpha. The default is 0.02, or 0 where `viscosity` is given.
    #[schemars(range(min = 0, max = 1))]
    pub artificial_viscosity: Option<f64>,
    /// The delta of delta-SPH, which smooths noise out of the density.
    #[schemars(range(min = 0, max = 0.2))]
    pub density_diffusion: f64,
    /// The part of h that sound may cross in one sub-interval.
    #[schemars(range(max = 0.5), extend("exclusiveMinimum" = 0))]
    pub cfl: f64,
    /// Where there is liquid at the start.
    pub fluid: Vec<Fluid>,
    /// Solids in the tank. Liquid that would overlap one is left out.
    pub obstacle: Vec<Obstacle>,
    #[serde(skip)]
    census: Census,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Walls {
    /// The liquid slides along walls.
    FreeSlip,
    /// The liquid is at rest where it touches them.
    NoSlip,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fluid {
    /// The region to fill.
    #[serde(rename = "box")]
    pub region: Cuboid,
    /// Its velocity at the start.
    #[serde(default)]
    #[schemars(extend("unit" = "m/s"))]
    pub velocity: [f64; 3],
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Obstacle {
    /// A name for it.
    pub name: Option<String>,
    /// The region that is solid.
    #[serde(rename = "box")]
    pub region: Cuboid,
}

impl Default for Sph {
    fn default() -> Self {
        Self {
            dimensions: 3,
            spacing: None,
            smoothing: 2.0,
            tank: Cuboid { min: [0.0; 3], max: [1.0; 3] },
            lid: false,
            walls: Walls::FreeSlip,
            gravity: [0.0, 0.0, -9.81],
            density: 1000.0,
            sound_speed: None,
            viscosity: 0.0,
            artificial_viscosity: None,
            density_diffusion: 0.1,
            cfl: 0.3,
            fluid: Vec::new(),
            obstacle: Vec::new(),
            census: Census::default(),
        }
    }
}

const DEFAULT_COUNT: usize = 20_000;

impl Sph {
    fn spacing(&self) -> f64 {
        self.spacing.expect("resolving a scene sets the spacing")
    }

    /// The smoothing length.
    fn h(&self) -> f64 {
        self.smoothing * self.spacing()
    }

    /// The speed of a fall across the liquid's whole height, on top of its speed at the start.
    fn expected_speed(&self) -> f64 {
        let g = Vec3::from(self.gravity);
        let level = |region: &Cuboid, end: f64| {
            -g.dot(&region.centre()) + end * g.abs().dot(&region.size()) / 2.0
        };
        let speed2 = self.fluid.iter().map(|fluid| {
            let drop = level(&fluid.region, 1.0) - level(&self.tank, -1.0);
            Vec3::from(fluid.velocity).norm_squared() + 2.0 * drop
        });
        speed2.fold(0.0, f64::max).sqrt()
    }

    fn sound_speed(&self) -> f64 {
        let expected = self.expected_speed();
        self.sound_speed.unwrap_or(if expected > 0.0 { rounded(10.0 * expected, 3) } else { 10.0 })
    }

    fn artificial_viscosity(&self) -> f64 {
        self.artificial_viscosity.unwrap_or(if self.viscosity > 0.0 { 0.0 } else { 0.02 })
    }

    /// The mass of a particle.
    fn mass(&self) -> f64 {
        self.density * self.census.volume
    }

    /// Tait's equation: the pressure at a density.
    fn pressure_at(&self, density: f64) -> f64 {
        self.stiffness() * ((density / self.density).powi(7) - 1.0)
    }

    fn density_at(&self, pressure: f64) -> f64 {
        self.density * (1.0 + pressure / self.stiffness()).powf(1.0 / 7.0)
    }

    fn stiffness(&self) -> f64 {
        self.density * self.sound_speed().powi(2) / 7.0
    }

    /// The constant of Wendland's kernel, which is its value at r = 0.
    fn kernel_peak(&self) -> f64 {
        let shape = if self.dimensions == 2 { 7.0 / 4.0 } else { 21.0 / 16.0 };
        shape / (std::f64::consts::PI * self.h().powi(self.dimensions as i32))
    }

    /// Checks the shapes, and lays them flat in a 2-D scene.
    fn prepare_shapes(&mut self) -> Result<()> {
        let dimensions = self.dimensions;
        if self.fluid.is_empty() {
            let example = "[[sph.fluid]] with box = { min = [0, 0, 0], max = [0.5, 0.5, 0.5] }";
            return Err(Error::at_key("sph.fluid", format!("there is no liquid; add {example}")));
        }
        self.tank.require_volume(dimensions, "sph.tank")?;
        self.tank = self.tank.seen_in(dimensions);
        let fluids = self.fluid.iter_mut().map(|fluid| &mut fluid.region).enumerate();
        let solids = self.obstacle.iter_mut().map(|solid| &mut solid.region).enumerate();
        let regions =
            fluids.map(|each| ("fluid", each)).chain(solids.map(|each| ("obstacle", each)));
        for (kind, (index, region)) in regions {
            let key = format!("sph.{kind}.{index}.box");
            region.require_volume(dimensions, &key)?;
            *region = region.seen_in(dimensions);
        }
        if dimensions == 2 {
            self.gravity[1] = 0.0;
            self.fluid.iter_mut().for_each(|fluid| fluid.velocity[1] = 0.0);
        }
        Ok(())
    }
}

impl Family for Sph {
    fn name(&self) -> &'static str {
        "sph"
    }

    fn physics(&self) -> Physics {
        Physics { system: Some(System::SI), ..Physics::default() }
    }

    fn rescale(&mut self, count: usize) -> Result<()> {
        self.prepare_shapes()?;
        self.spacing = Some(filling::spacing_for(self, count)?);
        Ok(())
    }

    fn resolve(&mut self, _seed: u64, time: &mut Time, notes: &mut Vec<String>) -> Result<()> {
        self.prepare_shapes()?;
        if self.spacing.is_none() {
            self.rescale(DEFAULT_COUNT)?;
        }
        self.census = filling::census(self)?;
        self.sound_speed = Some(self.sound_speed());
        let stable = self.longest_dt(&Time::default());
        if time.dt.is_some_and(|dt| dt > 2.0 * stable) {
            let stable = brief(stable);
            notes.push(format!(
                "time.dt is well above the stable {stable} s; without it, it adapts"
            ));
        }
        Ok(())
    }

    fn count(&self) -> usize {
        self.census.fluid
    }

    /// The scene's own, or else the stable one for still water.
    fn longest_dt(&self, time: &Time) -> f64 {
        let h = self.h();
        // Artificial viscosity acts like a kinematic one of alpha h c / 8 at most.
        let viscosity = self.viscosity + self.artificial_viscosity() * h * self.sound_speed() / 8.0;
        time.dt.unwrap_or((self.cfl * h / self.sound_speed()).min(0.08 * h * h / viscosity))
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        let ball = if self.dimensions == 2 { 3.0 } else { 4.0 };
        let neighbours = ball * (2.0 * self.smoothing).powi(self.dimensions as i32);
        (1.5e6 * cores as f64 / ((30.0 + neighbours) * f64::from(time.substeps))) as usize
    }

    fn facts(&self, time: &Time) -> Vec<(&'static str, String)> {
        let mut facts = vec![
            ("wall particles", grouped(self.census.walls as u64)),
            ("spacing", format!("{} m", brief(self.spacing()))),
            ("smoothing length", format!("{} m", brief(self.h()))),
            ("sound speed", format!("{} m/s", brief(self.sound_speed()))),
        ];
        if time.dt.is_none() {
            facts.insert(
                0,
                ("time step", format!("adapts, up to {} s", brief(self.longest_dt(time)))),
            );
        }
        facts
    }

    fn look(&self) -> Look {
        let speed = self.expected_speed().max(0.01 * self.sound_speed());
        let pressure = self.density * speed * speed / 2.0;
        let densities = [self.density, self.density_at(pressure)];
        let regions = self.fluid.iter().map(|fluid| fluid.region);
        Look {
            bounds: regions.fold(self.tank, Cuboid::union),
            outlines: self.obstacle.iter().map(|solid| solid.region).chain([self.tank]).collect(),
            style: Style::Spheres,
            radius: 0.62 * self.spacing(),
            flat: self.dimensions == 2,
            quantities: vec![
                Quantity { name: "speed", range: [0.0, speed], palette: "water" },
                Quantity { name: "pressure", range: [0.0, pressure], palette: "viridis" },
                Quantity { name: "density", range: densities, palette: "viridis" },
            ],
        }
    }

    fn review(&self, _first: &Measures, last: &Measures, warnings: &mut Vec<String>) -> Measures {
        let leaked = measure(last, "leaked");
        if leaked > 0.0 {
            warnings
                .push(format!("{leaked} particles passed through a wall; raise sph.sound_speed"));
        }
        Vec::new()
    }

    fn cure(&self) -> &'static str {
        "leave time.dt unset so that it adapts, or raise sph.sound_speed"
    }

    fn solver(&self, setting: &Setting, layout: &mut Layout) -> Box<dyn Solver> {
        Box::new(solver::SphSolver::declare(self, setting, layout))
    }
}
