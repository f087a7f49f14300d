//! Turning a scene's liquid into particles.

use std::ops::Range;

use rayon::iter::repeat_n;
use rayon::prelude::*;

use super::placing::wrapped;
use super::walls;
use crate::Particles;
use crate::families::sph::Sph;
use crate::families::sph::sampling::{Lattice, Region, Regions, SolidPart};
use crate::families::sph::table::Method;
use crate::geometry::{Cuboid, Vec3};
use crate::particles::Particle;
use crate::text::rounded;

/// The least distance, in spacings, from a site to liquid that is already there or to walls that are cut from a
/// lattice.
const CLEARANCE: f64 = 0.35;

/// Sites that belong to one fluid. No two fillings overlap.
pub struct Filling {
    pub fluid: usize,
    /// The bounds of the shape that it is part of.
    pub bounds: Cuboid,
    pub lattice: Lattice,
}

/// Each fluid's separate shells, within the tank.
pub(super) fn regions(sph: &Sph) -> Regions {
    let shaped =
        sph.placed.fluids.iter().enumerate().filter(|&(index, _)| sph.fluid[index].file.is_none());
    let shells = shaped.flat_map(|(index, fluid)| {
        let shells = fluid.mesh.iter().flat_map(|mesh| mesh.split()).filter_map(|shell| {
            let bounds = shell.bounds().seen_in(sph.dimensions).intersection(&fluid.bounds)?;
            Some(Region { bounds, mesh: Some(shell.into()) })
        });
        shells.chain(fluid.mesh.is_none().then(|| fluid.clone())).map(move |region| (index, region))
    });
    wrapped(sph, shells)
}

/// Lattices that hold exactly what is left of a box outside the `earlier` ones.
fn fill_box(region: &Region, earlier: &[&Region], spacing: f64) -> Vec<Lattice> {
    let whole = Lattice::filling(&region.bounds, spacing)
        .outside(earlier.iter().copied(), CLEARANCE * spacing);
    let pieces = earlier.iter().fold(vec![region.bounds], |pieces, other| {
        pieces.into_iter().flat_map(|piece| piece.minus(&other.bounds)).collect()
    });
    let volume: f64 = pieces.iter().map(Cuboid::volume).sum();
    // One lattice will do if the others' faces fall between its sites.
    if earlier.is_empty() || (whole.volume() - volume).abs() <= 1e-6 * volume {
        return vec![whole];
    }
    let holds_a_site =
        |piece: &&Cuboid| piece.size().iter().all(|&side| side == 0.0 || side > 0.499 * spacing);
    pieces.iter().filter(holds_a_site).map(|piece| Lattice::filling(piece, spacing)).collect()
}

/// The sites of a lattice in `bounds` that no obstacle takes.
pub(super) fn open_sites(
    sph: &Sph,
    lattice: Lattice,
    bounds: &Cuboid,
    solids: &Regions,
    spacing: f64,
) -> Lattice {
    let clearance = if sph.method == Method::Delta { CLEARANCE * spacing } else { 0.0 };
    let lattice = lattice.outside(solids.near(bounds, spacing).map(|(_, solid)| solid), clearance);
    let Some(parts) = &sph.placed.parts else { return lattice };
    let sheets = parts.near(bounds, 0.0).filter(|(_, part)| matches!(part, SolidPart::Sheet(..)));
    sheets.fold(lattice, |lattice, (place, sheet)| {
        lattice.clear_of(&parts.regions.all[place].1.bounds, |site| sheet.distance(site).0)
    })
}

/// The volume of a box that obstacles leave open.
pub fn open_volume(sph: &Sph, bounds: &Cuboid) -> f64 {
    let (spacing, solids) = (sph.spacing(), walls::solids(sph, sph.spacing()));
    open_sites(sph, Lattice::filling(bounds, spacing), bounds, &solids, spacing).volume()
}

/// All the liquid's sites. Where a box and a mesh overlap, the sites are those of the box's lattice, and they belong to
/// whichever fluid is listed first.
pub fn fillings(sph: &Sph, spacing: f64) -> Vec<Filling> {
    let (fluids, solids, mut fillings) = (regions(sph), walls::solids(sph, spacing), Vec::new());
    for (place, &(fluid, ref region)) in fluids.all.iter().enumerate() {
        let mut add = |fluid: usize, lattice: Lattice| {
            let lattice = open_sites(sph, lattice, &region.bounds, &solids, spacing);
            fillings.push(Filling { fluid, bounds: region.bounds, lattice });
        };
        let near = fluids.near(&region.bounds, spacing);
        if region.mesh.is_some() {
            let taken = near.filter(|(other, its)| *other < place || its.mesh.is_none());
            add(fluid, region.lattice(sph, spacing).outside(taken.map(|(_, other)| other), 0.0));
            continue;
        }
        let earlier: Vec<_> = near.filter(|&(other, _)| other < place).collect();
        let boxes: Vec<_> =
            earlier.iter().map(|&(_, other)| other).filter(|other| other.mesh.is_none()).collect();
        for mut lattice in fill_box(region, &boxes, spacing) {
            for (other, its, mesh) in
                earlier.iter().filter_map(|&(k, its)| Some((k, its, its.mesh.as_ref()?)))
            {
                add(fluids.all[other].0, lattice.clone().within(mesh));
                lattice = lattice.outside([its], 0.0);
            }
            add(fluid, lattice);
        }
    }
    fillings
}

/// The mean depth of the liquid's first column along x, which is what a paddle pushes.
pub fn depth_at_low_x(sph: &Sph, fillings: &[Filling]) -> f64 {
    let starts = || {
        fillings.iter().flat_map(|Filling { lattice, .. }| {
            lattice.run_starts().map(|site| (site.x, lattice.cell_volume() / lattice.pitch.x))
        })
    };
    let first = starts().map(|(x, _)| x).fold(f64::INFINITY, f64::min);
    let area: f64 =
        starts().filter(|(x, _)| *x < first + sph.spacing() / 2.0).map(|(_, area)| area).sum();
    rounded(area / if sph.dimensions == 3 { sph.tank.size().y } else { 1.0 }, 9)
}

/// The particles of the fluids' files that are in no obstacle: each one's file and row, and its fluid's velocity.
pub fn listed(sph: &Sph) -> impl Iterator<Item = (&Particles, usize, Vec3)> {
    sph.fluid.iter().flat_map(move |fluid| {
        let rows = fluid
            .listed
            .iter()
            .flat_map(|listed| (0..listed.len()).map(move |row| (&**listed, row)));
        let is_open = move |&(listed, row): &(&Particles, usize)| {
            sph.placed
                .parts
                .as_ref()
                .is_none_or(|parts| !parts.contain(sph.in_plane(listed.position[row])))
        };
        rows.filter(is_open).map(|(listed, row)| (listed, row, fluid.velocity.into()))
    })
}

/// The fluid particles that have these numbers, with a `density` column. Liquid that rests on something starts under
/// hydrostatic pressure; liquid in mid-air starts under none.
pub fn fluid(sph: &Sph, own: Range<usize>) -> Particles {
    let (spacing, mut particles) = (sph.spacing(), Particles::with_columns(&["density"]));
    let (fluids, solids, lift) =
        (regions(sph), walls::solids(sph, spacing), Vec3::z() * spacing / 2.0);
    let boxes_touching = |bounds: &Cuboid| -> Vec<_> {
        let boxes = fluids.near(bounds, 0.0).filter(|(_, region)| region.mesh.is_none());
        boxes.map(|(_, region)| region.bounds).collect()
    };
    let mut earlier = 0;
    for Filling { fluid, bounds, lattice } in fillings(sph, spacing) {
        let (mut beneath, mut overhead) = (bounds.shifted(-lift), bounds);
        (beneath.max[2], overhead.max[2]) = (beneath.min[2], f64::MAX);
        let rests = beneath.min[2] <= sph.tank.min[2]
            || solids.near(&beneath, 0.0).next().is_some()
            || !boxes_touching(&beneath).is_empty();
        let weight = if rests { sph.density * (-sph.supported_gravity().z).max(0.0) } else { 0.0 };
        let mut stack = boxes_touching(&overhead);
        stack.sort_by(|a, b| a.min[2].total_cmp(&b.min[2]));
        let (sites, first) = (lattice.numbered(), particles.len());
        let taken =
            own.start.saturating_sub(earlier)..own.end.saturating_sub(earlier).min(sites.count);
        earlier += sites.count;
        particles
            .position
            .par_extend(taken.clone().into_par_iter().map(|k| <[f64; 3]>::from(sites.get(k))));
        let densities = particles.position[first..].par_iter().map(|&position| {
            let position = Vec3::from(position);
            let surface = stack.iter().fold(bounds.max[2], |top, above| {
                let just_above = Vec3::new(position.x, position.y, top) + lift;
                if above.contains(just_above) { above.max[2] } else { top }
            });
            sph.density_at(weight * (surface - position.z))
        });
        particles.columns[0].values.par_extend(densities);
        particles.id.par_extend(first as u32..(first + taken.len()) as u32);
        particles.velocity.par_extend(repeat_n(sph.fluid[fluid].velocity, taken.len()));
        particles.mass.par_extend(repeat_n(sph.mass(), taken.len()));
    }
    for (file, row, velocity) in
        listed(sph).take(own.end.saturating_sub(earlier)).skip(own.start.saturating_sub(earlier))
    {
        let by_pressure = file.column("pressure").map(|pressure| sph.density_at(pressure[row]));
        let density = file.column("density").map(|density| density[row]).or(by_pressure);
        let [position, own] = [file.position[row], file.velocity[row]].map(|it| sph.in_plane(it));
        let particle = Particle { position, velocity: velocity + own, mass: sph.mass() };
        particles.push(particles.len() as u32, particle, &[density.unwrap_or(sph.density)]);
    }
    particles
}
