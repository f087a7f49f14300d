//! Finding the plates and the gaps that are too narrow for the spacing to resolve.

use nalgebra::Vector2;

use super::counting::solid_spans;
use super::walls;
use crate::families::sph::Sph;
use crate::families::sph::sampling::{
    Chord, Hit, Lattice, PLATE_LENGTH, Rays, Regions, SolidPart, merged,
};
use crate::geometry::{Cuboid, Vec3};
use crate::text::{brief, point};

/// Two faces that meet within this many spacings make a corner, and no slot.
const SLOT_LENGTH: f64 = 8.0;

/// The narrowest place of some kind.
#[derive(Clone, Copy)]
struct NarrowPlace {
    width: f64,
    place: Vec3,
}

impl NarrowPlace {
    /// The space between two hits, if its faces stay apart for `length` and it is in the tank.
    fn between(sph: &Sph, rays: Rays, ray: usize, [a, b]: [Hit; 2], length: f64) -> Option<Self> {
        let (apart, place) = (b.at - a.at, rays.point(ray, (a.at + b.at) / 2.0));
        let width = apart / ((a.slope + b.slope) / 2.0).push(1.0).norm();
        let is_parallel = (b.slope - a.slope).norm() * length < apart;
        (is_parallel && sph.interior().contains(place)).then_some(Self { width, place })
    }

    fn narrower(known: Option<Self>, new: Option<Self>) -> Option<Self> {
        known.into_iter().chain(new).min_by(|a, b| a.width.total_cmp(&b.width))
    }

    fn describe(&self) -> (String, String) {
        (brief(self.width), point(self.place.into()))
    }
}

/// The thinnest sheet of solid and the narrowest slot, by rays along each axis of the lattice.
fn narrowest(sph: &Sph, solids: &Regions) -> [Option<NarrowPlace>; 2] {
    let (spacing, interior, mut sheet, mut slot) = (sph.spacing(), sph.interior(), None, None);
    for axis in (0..3).filter(|&axis| sph.tank.size()[axis] > 0.0) {
        let rays = Lattice::filling(&sph.tank_with_buffers(), spacing).rays(axis);
        let chords = solids.all.iter().flat_map(|(_, solid)| rays.chords(&solid.solid_surface()));
        let mut chords = merged(chords.collect(), 0.0);
        let flat = |at: f64| Hit { at, slope: Vector2::zeros() };
        let walls = [[f64::NEG_INFINITY, interior.min[axis]], [interior.max[axis], f64::INFINITY]];
        // Only rays that meet an obstacle get the tank's walls, since a narrow tank is no fault.
        let met = chords.chunk_by(|a, b| a.ray == b.ray).map(|line| line[0].ray);
        let walls = met.filter(|_| !sph.periodic[axis]).flat_map(|ray| {
            walls.map(|[from, to]| Chord { ray, entry: flat(from), exit: flat(to) })
        });
        chords.extend(walls.collect::<Vec<_>>());
        let chords = merged(chords, 0.02 * spacing);
        for &Chord { ray, entry, exit } in &chords {
            // A solid that a periodic face cuts goes on beyond it.
            let is_cut = sph.periodic[axis]
                && (entry.at <= interior.min[axis] + 1e-6 * spacing
                    || exit.at >= interior.max[axis] - 1e-6 * spacing);
            let found = NarrowPlace::between(sph, rays, ray, [entry, exit], PLATE_LENGTH * spacing);
            let is_thickened = |place: Vec3| {
                let parts = sph
                    .placed
                    .parts
                    .iter()
                    .flat_map(|parts| parts.near(&Cuboid::around(place, 0.0), 0.0));
                parts.into_iter().any(|(_, part)| {
                    matches!(part, SolidPart::Sheet(..)) && part.distance(place).0 < 0.0
                })
            };
            sheet =
                NarrowPlace::narrower(sheet, found.filter(|it| !is_cut && !is_thickened(it.place)));
        }
        for pair in chords.windows(2).filter(|pair| pair[0].ray == pair[1].ray) {
            let faces = [pair[0].exit, pair[1].entry];
            slot = NarrowPlace::narrower(
                slot,
                NarrowPlace::between(sph, rays, pair[0].ray, faces, SLOT_LENGTH * spacing),
            );
        }
    }
    [sheet, slot]
}

impl Sph {
    /// Finds thin sheets, narrow slots and buried gauges, among all the solids together.
    pub fn check_clearances(&self, notes: &mut Vec<String>, warnings: &mut Vec<String>) {
        let (spacing, solids) = (self.spacing(), walls::solids(self, self.spacing()));
        let ([sheet, slot], least) = (narrowest(self, &solids), self.least_thickness(spacing));
        if let Some((width, place)) =
            sheet.filter(|sheet| sheet.width < 0.8 * least).as_ref().map(NarrowPlace::describe)
        {
            warnings.push(format!(
                "an obstacle is only {width} m thick at {place}, and water will leak through it there. At this spacing a wall needs {} m; thicken it, or lower sph.spacing",
                brief(least)
            ));
        }
        if let Some(slot) = slot.filter(|slot| slot.width < 1.999 * self.h()) {
            let ((width, place), reach) = (slot.describe(), brief(2.0 * self.h()));
            let is_blocked = slot.width < 1.5 * self.h();
            let (list, effect) = if is_blocked {
                (&mut *warnings, "is blocked or badly wrong")
            } else {
                (notes, "is not accurate")
            };
            list.push(format!(
                "the gap of {width} m at {place} is narrower than the kernel's reach of {reach} m, so flow through it {effect}; lower sph.spacing, or close the gap"
            ));
        }
        for (name, point) in
            self.gauge.iter().filter_map(|gauge| Some((&gauge.name, gauge.pressure?)))
        {
            let spans = solid_spans(self, &solids, point.into(), spacing);
            if spans.iter().any(|[low, high]| (low + spacing..high - spacing).contains(&point[2])) {
                warnings.push(format!("the gauge `{name}` is inside an obstacle, so it cannot read the water's pressure; move it to the surface"));
            }
        }
    }
}
