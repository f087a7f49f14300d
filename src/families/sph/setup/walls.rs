//! Turning the tank, its paddle and its inlets into wall particles, and listing them with the obstacles'.

use std::ops::Range;

use super::placing::wrapped;
use crate::families::sph::Sph;
use crate::families::sph::sampling::{Lattice, Region, Regions, WallParticle};
use crate::families::sph::table::Method;
use crate::geometry::Vec3;

/// The obstacles as they are simulated: thickened, and carried round periodic faces.
pub fn solids(sph: &Sph, spacing: f64) -> Regions {
    wrapped(sph, sph.thickened(spacing))
}

impl Region {
    /// A box is filled exactly. Other shapes take their sites from the tank's lattice.
    pub fn lattice(&self, sph: &Sph, spacing: f64) -> Lattice {
        match &self.mesh {
            None => Lattice::filling(&self.bounds, spacing),
            Some(mesh) => Lattice::filling(&sph.tank_with_buffers(), spacing)
                .moved_to(&self.bounds)
                .within(mesh),
        }
    }
}

/// Walls are as deep as the kernel reaches, so that fluid at a face has a full neighbourhood.
fn lattices(sph: &Sph) -> Vec<(Lattice, u32)> {
    let (spacing, depth, basin) = (sph.spacing(), 2.0 * sph.h(), sph.tank_with_buffers());
    let (inner, solids) = (Lattice::filling(&basin, spacing), solids(sph, spacing));
    let (mut below, mut above) =
        (Vec3::repeat(depth), Vec3::new(depth, depth, if sph.lid { depth } else { 0.0 }));
    (0..3)
        .filter(|&axis| sph.periodic[axis])
        .for_each(|axis| (below[axis], above[axis]) = (0.0, 0.0));
    for face in sph.outlet.iter().map(|outlet| outlet.face) {
        (if face.is_high() { &mut above } else { &mut below })[face.axis()] = 0.0;
    }
    let (mut hollow, mut lattices) = (basin, Vec::new());
    if sph.paddle.is_some() {
        // The paddle is the end wall, sliding in a channel that goes on behind it. An obstacle that
        // touches it, such as a raised bed, goes on too, and the paddle slides over that.
        (below.x, hollow.min[0]) = (depth + sph.paddle_travel(), f64::NEG_INFINITY);
        let is_open =
            inner.clone().outside(solids.all.iter().map(|(_, solid)| solid), 0.0).open_rows();
        let behind = |length: f64| {
            inner.clone().extended(Vec3::x() * length, Vec3::zeros()).without([basin])
        };
        lattices.push((behind(depth).with_rows(|row| is_open[row]), Sph::PADDLE_TAG));
        lattices.push((behind(below.x).with_rows(|row| !is_open[row]), Sph::TANK_TAG));
    }
    lattices.push((
        inner.extended(below, above).without(sph.wall_cutouts_for_inlets().chain([hollow])),
        Sph::TANK_TAG,
    ));
    for (place, (obstacle, solid)) in
        solids.all.iter().enumerate().filter(|_| sph.method == Method::Delta)
    {
        let core = solid.bounds.grown(Vec3::repeat(-depth - spacing / 2.0)).seen_in(sph.dimensions);
        let lattice = solid
            .lattice(sph, spacing)
            .without((core.size().min() >= 0.0 && solid.mesh.is_none()).then_some(core));
        let earlier = solids.near(&solid.bounds, spacing).filter(|&(other, _)| other < place);
        lattices.push((
            lattice.outside(earlier.map(|(_, other)| other), 0.0),
            Sph::obstacle_tag(*obstacle),
        ));
    }
    lattices
}

fn of_inlets(sph: &Sph) -> impl Iterator<Item = WallParticle> {
    let inlets = sph
        .placed
        .parts
        .iter()
        .flat_map(|parts| sph.inlet.iter().enumerate().map(move |it| (it, parts)));
    inlets
        .flat_map(|((index, inlet), parts)| sph.inlet_particles(inlet, sph.inlet_tag(index), parts))
}

pub fn count(sph: &Sph) -> usize {
    let on_lattices: usize = lattices(sph).iter().map(|(lattice, _)| lattice.count()).sum();
    on_lattices + sph.placed.fitted.len() + of_inlets(sph).count()
}

/// The wall particles whose indices are in the range `own`. Those of each moving solid are consecutive, and the inlets'
/// come last.
pub fn particles(sph: &Sph, own: Range<usize>) -> Vec<WallParticle> {
    let lattices = lattices(sph);
    let on_lattices = lattices.iter().flat_map(|&(ref lattice, tag)| {
        lattice.sites().map(move |position| WallParticle::new(position, lattice.cell_volume(), tag))
    });
    let all = on_lattices.chain(sph.placed.fitted.iter().copied()).chain(of_inlets(sph));
    let mut all: Vec<_> = all.take(own.end).skip(own.start).collect();
    sph.attribute_supports(&mut all);
    all
}
