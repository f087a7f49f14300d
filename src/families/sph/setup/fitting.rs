//! Fitting wall particles to a scene's obstacles and inlets.

use std::sync::Arc;

use rayon::prelude::*;

use super::placing::wrapped;
use crate::families::sph::Sph;
use crate::families::sph::sampling::{
    Filled, Lattice, Moments, Region, Regions, SolidParts, WallParticle, middle_of_plates, seen_in,
};
use crate::families::sph::table::Method;
use crate::geometry::{Cuboid, Mesh, Vec3};
use crate::text::brief;
use crate::{Error, Result};

impl Sph {
    /// The thickness at which a solid has enough layers of particles to hold back a steady pressure.
    pub fn least_thickness(&self, spacing: f64) -> f64 {
        ((2.0 * self.smoothing).ceil() - 1.0).max(2.0) * spacing
    }

    /// How far each face of an obstacle must move out for it to hold water, if it is a box.
    pub fn thickening(&self, solid: &Region, spacing: f64) -> Vec3 {
        Vec3::from_fn(|axis, _| {
            let (bounds, side) = (solid.bounds, solid.bounds.size()[axis]);
            // A side against the tank has the tank's wall behind it.
            let is_backed = !self.periodic[axis]
                && (bounds.min[axis] <= self.tank.min[axis]
                    || bounds.max[axis] >= self.interior().max[axis]);
            let is_thickened =
                side > 0.0 && side < self.tank.size()[axis] && solid.mesh.is_none() && !is_backed;
            if is_thickened { (self.least_thickness(spacing) - side).max(0.0) / 2.0 } else { 0.0 }
        })
    }

    /// Each obstacle, with boxes thickened.
    pub fn thickened(&self, spacing: f64) -> impl Iterator<Item = (usize, Region)> {
        let thickened = move |solid: &Region| Region {
            bounds: solid.bounds.grown(self.thickening(solid, spacing)),
            ..solid.clone()
        };
        self.placed.solids.iter().map(thickened).enumerate()
    }

    /// An obstacle's shells, and then sheets in the middle of any that are too thin.
    fn pieces(&self, index: usize, solid: Region) -> Vec<Region> {
        let Some(mesh) = &solid.mesh else { return vec![solid] };
        let (least, obstacle) = (self.least_thickness(self.spacing()), &self.obstacle[index]);
        let room = self
            .interior()
            .grown(Vec3::repeat(if obstacle.moves() { 1e9 } else { 0.0 }))
            .seen_in(self.dimensions);
        let mut shells: Vec<_> = mesh.split().collect();
        let closed = shells.iter().filter(|shell| !shell.is_open(0) && !obstacle.shape.is_ball());
        let plates = closed.flat_map(|shell| {
            middle_of_plates(&seen_in(shell, self.dimensions), 0.8 * least, self.spacing(), &room)
        });
        let plates: Vec<_> = plates.collect();
        shells.extend((!plates.is_empty()).then(|| Mesh::of_sheet(plates)));
        let piece = |shell: Mesh| {
            let margin = Vec3::repeat(if shell.is_open(0) { least / 2.0 } else { 0.0 });
            Region {
                bounds: shell.bounds().grown(margin).seen_in(self.dimensions),
                mesh: Some(shell.into()),
            }
        };
        shells.into_iter().map(piece).collect()
    }

    fn parts(&self, regions: Regions) -> SolidParts {
        SolidParts::new(regions, self.dimensions, self.least_thickness(self.spacing()) / 2.0)
    }

    /// The cells that each part fills, with the index of its obstacle. A fixed solid is cut to the tank. One that moves
    /// is kept whole, unless it is longer than a periodic axis.
    fn fill(&self, parts: &SolidParts) -> Vec<(usize, Filled)> {
        let spacing = self.spacing();
        let fill = |(place, (obstacle, region)): (usize, &(usize, Region))| {
            let mut room = self.interior();
            for axis in (0..3).filter(|_| self.obstacle[*obstacle].moves()) {
                if !self.periodic[axis] || region.bounds.size()[axis] < self.tank.size()[axis] {
                    (room.min[axis], room.max[axis]) = (f64::MIN, f64::MAX);
                }
            }
            let margin = Vec3::repeat(if region.mesh.is_some() { spacing } else { 0.0 });
            let bounds =
                region.bounds.grown(margin).seen_in(self.dimensions).intersection(&room)?;
            let lattice = match region.mesh {
                Some(_) => Lattice::filling(&self.tank_with_buffers(), spacing).moved_to(&bounds),
                None => Lattice::filling(&bounds, spacing),
            };
            Some((*obstacle, parts.fill(place, &lattice, 2.0 * self.h() - spacing / 2.0)))
        };
        parts.regions.all.par_iter().enumerate().filter_map(fill).collect()
    }

    /// Finds the obstacles' parts, their wall particles and their moments. It follows the choice of spacing.
    pub fn fit_obstacles(&mut self, notes: &mut Vec<String>) -> Result<()> {
        let (spacing, least) = (self.spacing(), brief(self.least_thickness(self.spacing())));
        let solids: Vec<_> = self.thickened(spacing).collect();
        let pieces: Vec<_> =
            solids.into_par_iter().map(|(index, solid)| self.pieces(index, solid)).collect();
        let of = |index: usize| pieces[index].iter().map(move |piece| (index, piece.clone()));
        let (moving, fixed): (Vec<_>, Vec<_>) =
            (0..pieces.len()).partition(|&index| self.obstacle[index].moves());
        let is_fitted = self.method == Method::DeltaPlus;
        for (index, solid) in self.placed.solids.iter().enumerate() {
            if self.thickening(solid, spacing).max() > 0.005 * spacing
                || is_fitted && pieces[index].iter().any(Region::is_sheet)
            {
                notes.push(format!("sph.obstacle.{index} is thickened to {least} m where it is thinner, since it would leak at this spacing"));
            }
        }
        let centres = self.placed.solids.iter().map(|solid| solid.bounds.centre().into());
        let mut moments: Vec<_> =
            centres.map(|centre| Moments { centre, ..Moments::default() }).collect();
        if !is_fitted {
            self.summary.moments = moments;
            return Ok(());
        }

        let fixed = self.parts(wrapped(self, fixed.into_iter().flat_map(of)));
        let mut filled = self.fill(&fixed);
        for index in moving.iter().copied() {
            let own = self.fill(&self.parts(Regions::new(of(index).collect())));
            let whole =
                own.into_iter().fold(Filled::default(), |whole, (_, part)| whole.join(part));
            if whole.cells.is_empty() {
                let why = format!(
                    "sph.obstacle.{index} is too small to show at this spacing; lower it or raise -n"
                );
                return Err(Error::at_key("sph.spacing", why));
            }
            moments[index] = whole.moments(spacing);
            moments[index].centre[1] *= f64::from(self.dimensions == 3);
            filled.push((index, whole));
        }
        let particles = filled.iter().flat_map(|(index, filled)| {
            let flat = Vec3::new(1.0, f64::from(self.dimensions == 3), 1.0);
            filled.cells.iter().map(move |&(centre, volume)| {
                WallParticle::new(centre.component_mul(&flat), volume, Self::obstacle_tag(*index))
            })
        });
        self.placed.fitted = Arc::new(particles.collect());
        let everything = (0..pieces.len()).flat_map(of);
        self.placed.parts = Some(Arc::new(if moving.is_empty() {
            fixed
        } else {
            self.parts(wrapped(self, everything))
        }));
        self.summary.moments = moments;
        Ok(())
    }

    /// The kernel reaches into the floor or the bed that an obstacle stands on, so those wall particles take some of
    /// the water's force on its foot. This marks them, so that the obstacle's gauges count that force.
    pub fn attribute_supports(&self, walls: &mut [WallParticle]) {
        let Some(parts) = &self.placed.parts else { return };
        let spacing = self.spacing();
        let within = self.interior().grown(Vec3::repeat(-spacing / 2.0)).seen_in(self.dimensions);
        for index in (0..self.obstacle.len())
            .filter(|&index| self.is_gauged(index) && !self.obstacle[index].moves())
        {
            let bounds = self.summary.solids[index];
            let near = bounds.grown(Vec3::repeat(2.0 * self.h() + spacing));
            let is_bed = |(other, bed): (usize, &Cuboid)| {
                let is_around =
                    (0..2).all(|k| bed.min[k] <= bounds.min[k] && bounds.max[k] <= bed.max[k]);
                (other != index && is_around && !self.obstacle[other].moves())
                    .then_some(Self::obstacle_tag(other))
            };
            let beds: Vec<_> = self.summary.solids.iter().enumerate().filter_map(is_bed).collect();
            let owned =
                parts.near(&bounds, 0.0).filter(|&(place, _)| parts.regions.all[place].0 == index);
            let owned: Vec<_> = owned.map(|(_, part)| part).collect();
            walls.par_iter_mut().filter(|wall| near.contains(wall.position)).for_each(|wall| {
                let mut foot = wall.position.sup(&within.low()).inf(&within.high());
                if beds.contains(&wall.tag) {
                    foot.z = foot.z.max(bounds.min[2] + spacing / 2.0);
                } else if wall.tag != Self::TANK_TAG {
                    return;
                }
                let share = owned
                    .iter()
                    .map(|part| part.fraction_of(foot, Vec3::repeat(spacing)).0)
                    .fold(0.0, f64::max);
                if share > wall.share {
                    (wall.sharer, wall.share) = (Self::obstacle_tag(index), share);
                }
            });
        }
    }
}
