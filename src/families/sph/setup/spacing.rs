//! Choosing the spacing that gives a number of particles, and checking a spacing against the tank.

use super::filling::fillings;
use crate::families::sph::Sph;
use crate::families::sph::sampling::{Lattice, thinnest_side};
use crate::geometry::Cuboid;
use crate::particles::MAX_PARTICLES;
use crate::text::{brief, grouped, rounded};
use crate::{Error, Result, ranks};

/// The most sites in the tank for each rank, empty ones included. It keeps counting under a second.
const MOST_SITES: f64 = 4.0 * MAX_PARTICLES as f64;

/// The spacing, to three digits, whose number of fluid particles is nearest to `count`.
pub fn spacing_for(sph: &Sph, count: usize) -> Result<f64> {
    let exponent = 1.0 / f64::from(sph.dimensions);
    if sph.fluid.iter().any(|fluid| fluid.file.is_some()) {
        return Err(Error::input("the liquid comes from a file, so its count cannot be changed"));
    }
    let boxes: f64 = sph.placed.fluids.iter().map(|fluid| fluid.bounds.volume()).sum();
    // The shapes may overlap each other and the obstacles, so measure the liquid on a lattice.
    let probe = fillings(sph, (boxes / 1e6).powf(exponent));
    let volume: f64 = probe.iter().map(|filling| filling.lattice.volume()).sum();
    // Most of the liquid may be yet to come.
    let to_come = if sph.inlet.is_empty() { 0.0 } else { sph.tank.volume() / 4.0 };
    if volume < to_come {
        return Ok(rounded((to_come / count as f64).powf(exponent), 3));
    } else if volume == 0.0 {
        return Err(Error::at_key("sph.fluid", "none of the liquid is in the tank's free space"));
    }
    let even = (volume / count as f64).powf(exponent);
    // Whole rows matter less and less as the count grows, and counting them costs more.
    let tries = if count <= 2_000_000 { 12 } else { 0 };
    let step = (count as f64).powf(-exponent).min(0.5) / 12.0;
    let candidates = (0..=2 * tries).map(|k| if k % 2 == 0 { k / 2 } else { -(k + 1) / 2 });
    let spacings = candidates.map(|k| rounded(even * (1.0 + step * f64::from(k)), 3));
    let miss = |&spacing: &f64| match tries {
        0 => 0,
        _ => {
            fillings(sph, spacing).iter().map(|f| f.lattice.count()).sum::<usize>().abs_diff(count)
        }
    };
    Ok(spacings.min_by_key(miss).unwrap_or(even))
}

impl Sph {
    /// Refuses a spacing that is too fine to count, or too coarse for the tank, a fluid or a periodic axis.
    pub fn require_fitting_spacing(&self) -> Result<()> {
        let (spacing, shown) = (self.spacing(), brief(self.spacing()));
        let refuse = |why: String| Err(Error::at_key("sph.spacing", why));
        if (0..3).any(|axis| self.periodic[axis] && self.tank.size()[axis] < 4.0 * self.h()) {
            let why = format!(
                "a periodic axis must be at least 4 h = {} m long; lengthen it or lower the spacing",
                brief(4.0 * self.h())
            );
            return Err(Error::at_key("sph.periodic", why));
        }
        // Solids are cut by the tank's lattice, whose cells are as thin as the tank if that has only one layer of them.
        if thinnest_side(&self.tank) < spacing / 10.0 {
            let thinnest = brief(thinnest_side(&self.tank));
            let why = format!(
                "a side of {thinnest} m is too short for a spacing of {shown} m; lengthen it or lower the spacing"
            );
            return Err(Error::at_key("sph.tank", why));
        }
        // A solid that moves is simulated whole.
        let moving = self.placed.solids.iter().zip(&self.obstacle).filter(|(_, it)| it.moves());
        let solids = self.summary.solids.iter().copied().chain(moving.map(|(it, _)| it.bounds));
        let everything = solids.fold(self.occupied(), Cuboid::union);
        let most = MOST_SITES * ranks::count() as f64;
        if Lattice::filling(&everything, spacing).capacity() > most {
            let most = grouped(most as u64);
            return refuse(format!(
                "a spacing of {shown} m cuts the tank into more than {most} cells; raise the spacing or lower -n"
            ));
        }
        for (index, fluid) in self.placed.fluids.iter().enumerate() {
            let thinnest = thinnest_side(&fluid.bounds);
            if thinnest < spacing / 2.0 {
                let thinnest = brief(thinnest);
                return refuse(format!(
                    "a spacing of {shown} m is too coarse for sph.fluid.{index}, which is {thinnest} m across; lower the spacing or raise -n"
                ));
            }
        }
        Ok(())
    }
}
