//! Deciding whether to relax the liquid before the start.
//!
//! A lattice does not lie evenly against a sloping or curved solid, so still water would begin to move. The solver
//! can first move its particles to where they are at rest.

use super::filling::{Filling, open_sites, regions};
use super::walls;
use crate::families::sph::Sph;
use crate::families::sph::keys::Face;
use crate::families::sph::sampling::{Lattice, Region, SolidPart};
use crate::geometry::Cuboid;

/// Roughly the most sample points with which a volume is measured.
const MOST_SAMPLES: f64 = 2e7;

/// The liquid's true volume divided by that of its sites' cells. The two differ where solids cut cells.
pub fn volume_correction(sph: &Sph) -> f64 {
    let (spacing, solids) = (sph.spacing(), walls::solids(sph, sph.spacing()));
    let volumes = regions(sph).all.into_iter().map(|(_, Region { bounds, .. })| {
        let lattice = Lattice::filling(&bounds, spacing);
        let times = (MOST_SAMPLES / lattice.capacity()).powf(f64::from(sph.dimensions).recip());
        let finer = lattice.clone().divided((times as usize).clamp(1, 20));
        [finer, lattice].map(|lattice| open_sites(sph, lattice, &bounds, &solids, spacing).volume())
    });
    let [fine, coarse] = volumes.fold([0.0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
    fine / coarse
}

/// The z of the liquid's surface, if the liquid should be relaxed. That is so when its lattice does not line up with
/// the obstacles, and it could stay at rest: it fills the tank, or is boxes that are open only at a level top.
pub fn surface_level(sph: &Sph, fillings: &[Filling]) -> Option<f64> {
    let (spacing, fluids, parts) = (sph.spacing(), regions(sph), sph.placed.parts.as_ref()?);
    let (solids, level) = (walls::solids(sph, spacing), sph.occupied_by_liquid().max[2]);
    let lies_unevenly = |Filling { bounds, lattice, .. }: &Filling| {
        let mut near = parts.near(bounds, 0.0);
        near.any(
            |(_, part)| !matches!(part, SolidPart::Cuboid(solid) if lattice.is_aligned_with(solid)),
        )
    };
    let is_exposed = |bounds: &Cuboid, face: Face| {
        let mut beside = face.moved_out(*bounds, spacing);
        (if face.is_high() { &mut beside.min } else { &mut beside.max })[face.axis()] =
            face.of(bounds);
        sph.within_tank(&beside).is_some_and(|beside| {
            let others = fluids.near(&beside, 0.0).chain(solids.near(&beside, spacing));
            let open =
                Lattice::filling(&beside, spacing).outside(others.map(|(_, other)| other), 0.0);
            open_sites(sph, open, &beside, &solids, spacing).count() > 0
        })
    };
    let is_held = |(_, Region { bounds, mesh }): &(usize, Region)| {
        let faces = Face::ALL.into_iter().filter(|&face| bounds.size()[face.axis()] > 0.0);
        mesh.is_none()
            && faces
                .filter(|&face| face != Face::ZMax || bounds.max[2] < level)
                .all(|face| !is_exposed(bounds, face))
    };
    let weighs_down = sph.supported_gravity().xy().norm() == 0.0 && sph.supported_gravity().z < 0.0;
    let is_still_water = || sph.summary.is_full || weighs_down && fluids.all.iter().all(is_held);
    let is_shaped = sph.fluid.iter().all(|fluid| fluid.file.is_none());
    (is_shaped && fillings.iter().any(lies_unevenly) && is_still_water()).then_some(level)
}
