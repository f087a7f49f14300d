//! Counting a scene's particles, and the rest of its `GeometrySummary`.

use super::{filling, relaxation, walls};
use crate::families::sph::Sph;
use crate::families::sph::sampling::{Rays, Regions, merged};
use crate::families::sph::table::Method;
use crate::geometry::{Cuboid, Vec3};
use crate::{Error, Result};

/// The ranges of z in which the vertical through `point` is more than `margin` inside the solids'
/// sides.
pub fn solid_spans(sph: &Sph, solids: &Regions, mut point: Vec3, margin: f64) -> Vec<[f64; 2]> {
    point.y *= f64::from(sph.dimensions == 3);
    let spans_at = |point: Vec3| -> Vec<_> {
        let (ray, mut column) =
            (Rays::through(point, 2, sph.spacing()), Cuboid::around(point, 0.0));
        (column.min[2], column.max[2]) = (f64::MIN, f64::MAX);
        let chords =
            solids.near(&column, 0.0).flat_map(|(_, solid)| ray.chords(&solid.solid_surface()));
        merged(chords.collect(), 0.0).iter().map(|chord| [chord.entry.at, chord.exit.at]).collect()
    };
    let sides = [Vec3::x(), -Vec3::x(), Vec3::y(), -Vec3::y()]
        .into_iter()
        .take(2 * sph.dimensions as usize - 2);
    // The rays are kept inside the tank, so that a solid that touches a wall does not seem to end there.
    let within = sph.tank.grown(sph.tank.size() * -1e-4);
    let beside = sides.map(|side| (point + side * margin).sup(&within.low()).inf(&within.high()));
    let length = |spans: &Vec<[f64; 2]>| spans.iter().map(|[low, high]| high - low).sum::<f64>();
    beside.map(spans_at).min_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or_default()
}

impl Sph {
    /// Whether liquid of this volume leaves no air in the tank, and no outlet lets any in.
    fn is_filled_by(&self, volume: f64) -> bool {
        let (basin, mut top) = (self.tank_with_buffers(), self.tank_with_buffers());
        top.min[2] = top.max[2] - self.spacing();
        let is_covered = || self.lid || self.periodic[2] || filling::open_volume(self, &top) == 0.0;
        let is_submerged = |depth: Option<f64>| {
            self.supported_gravity().z == 0.0 || depth >= Some(self.tank.size().z)
        };
        // Lattices that differ cut a solid a little differently.
        let slack = if self.obstacle.is_empty() { 1e-6 } else { 5e-3 };
        self.method == Method::DeltaPlus
            && self.outlet.iter().all(|outlet| is_submerged(outlet.depth))
            && is_covered()
            && volume >= (1.0 - slack) * filling::open_volume(self, &basin)
    }

    fn fluid_capacity(&self) -> Result<usize> {
        let at_start = self.summary.at_start;
        match self.capacity {
            Some(_) if self.inlet.is_empty() => {
                Err(Error::at_key("sph.capacity", "only a scene with inlets gains particles"))
            }
            Some(capacity) if capacity < at_start => Err(Error::at_key(
                "sph.capacity",
                format!("there are already {at_start} particles at the start"),
            )),
            Some(capacity) => Ok(capacity),
            None if self.inlet.is_empty() => Ok(at_start),
            None => Ok(at_start.max(
                (1.1 * self.tank_with_buffers().union(self.occupied()).volume()
                    / self.summary.volume) as usize,
            )),
        }
    }
    pub fn count_particles(&mut self, notes: &mut Vec<String>) -> Result<()> {
        let fillings = filling::fillings(self, self.spacing());
        let shaped: usize = fillings.iter().map(|filling| filling.lattice.count()).sum();
        let (listed, mass) = filling::listed(self)
            .fold((0, 0.0), |(count, mass), (file, row, _)| (count + 1, mass + file.mass[row]));
        if shaped + listed == 0 && self.inlet.is_empty() {
            return Err(Error::at_key("sph.fluid", "the obstacles leave no room for any liquid"));
        }
        // A file's masses give its particles' volume, if they suit the spacing.
        let cell = self.spacing().powi(self.dimensions as i32);
        let own = Some(mass / self.density / listed as f64)
            .filter(|own| (0.5..2.0).contains(&(own / cell)));
        if mass > 0.0 && own.is_none() {
            notes.push("passed over the masses in the liquid's file, since they do not suit sph.spacing and sph.density".into());
        }
        let volume = fillings.iter().map(|filling| filling.lattice.volume()).sum::<f64>()
            + listed as f64 * own.unwrap_or(cell);
        self.summary.at_start = shaped + listed;
        self.summary.volume =
            if volume > 0.0 { volume / self.summary.at_start as f64 } else { cell };
        self.summary.is_full = self.is_filled_by(volume);
        self.summary.fluid = self.fluid_capacity()?;
        self.placed.relaxation_level = relaxation::surface_level(self, &fillings);
        if self.placed.relaxation_level.is_some() {
            self.summary.volume *= relaxation::volume_correction(self);
        }
        self.summary.paddle_depth =
            self.paddle.map_or(0.0, |_| filling::depth_at_low_x(self, &fillings));
        // The paddle's stroke decides how long the walls are.
        self.validate_paddle()?;
        self.summary.walls = walls::count(self);
        let solids = walls::solids(self, self.spacing());
        let spans = self.gauge.iter().map(|gauge| {
            gauge.height.or(gauge.level).map_or(Vec::new(), |foot| {
                solid_spans(self, &solids, foot.into(), 0.01 * self.spacing())
            })
        });
        self.summary.solid_spans = spans.collect();
        Ok(())
    }
}
