//! Bodies that the arithmetic cannot tell apart, or cannot reach.

use rayon::prelude::*;

use super::models::members;
use super::solver::Scale;
use super::{Method, Nbody, Precision};
use crate::text::brief;
use crate::{Error, Result};

/// Separations as parts of the distance from the frame's origin: one that single precision cannot
/// resolve, and one that it resolves no better than a part in a thousand.
const UNRESOLVED: f64 = 1e-6;
const BLURRED: f64 = 1e-4;
/// How many neighbours along x each body is compared with.
const LOOK_AHEAD: usize = 32;
/// The most that the farthest body's distance may be of a typical one's, in single precision.
const WIDEST: f64 = 1e15;

/// The listed pair whose softened separation is the smallest part of their distance from the
/// origin, with that part. Tracers do not pull on each other, so two of them are no pair.
fn tightest_pair(nbody: &Nbody) -> Option<(f64, usize, usize)> {
    let (origin, mut bodies, mut first) = (Scale::of(nbody).frame.origin, Vec::new(), 0);
    for (index, group) in nbody.bodies.iter().enumerate() {
        if group.model.is_none() {
            let listed = members(nbody, index, 0, usize::MAX).into_iter().zip(first..);
            bodies.extend(listed.map(|(body, id)| (body.position - origin, body.mass > 0.0, id)));
        }
        first += group.count();
    }
    // Along a slanted line, so that a lattice's bodies do not all tie.
    let along = |p: &crate::particles::Vec3| p.x + 0.618_034 * p.y + 0.414_214 * p.z;
    bodies.par_sort_unstable_by(|a, b| along(&a.0).total_cmp(&along(&b.0)).then(a.2.cmp(&b.2)));
    let pairs = (0..bodies.len()).into_par_iter().flat_map_iter(|k| {
        let (p, pulls, id) = bodies[k];
        let others = bodies[k + 1..].iter().take(LOOK_AHEAD).filter(move |other| pulls || other.1);
        others.map(move |&(q, _, other)| {
            let apart = (p - q).norm().hypot(nbody.softening());
            (apart / p.amax().max(f64::MIN_POSITIVE), id.min(other), id.max(other))
        })
    });
    pairs.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)).then(a.2.cmp(&b.2)))
}

/// Refuses, or warns of, what the chosen solver and precision would get wrong.
pub fn check(nbody: &Nbody, warnings: &mut Vec<String>) -> Result<()> {
    let survey = &nbody.survey;
    let is_single = nbody.precision == Precision::Single || nbody.solver == Method::Tree;
    let exactly = "set nbody.precision=double and nbody.solver=direct";
    if is_single && survey.farthest > WIDEST * survey.typical_radius {
        let (far, usual) = (brief(survey.farthest), brief(survey.typical_radius));
        let why = format!(
            "a body is {far} away while most are within {usual}, which is too wide for single precision; {exactly}"
        );
        return Err(Error::at_key("nbody.precision", why));
    }
    let crowd = survey.typical_radius
        + (crate::particles::Vec3::from(survey.centre) - Scale::of(nbody).frame.origin).amax();
    if nbody.softening() > BLURRED * crowd {
        return Ok(());
    }
    let Some((part, a, b)) = tightest_pair(nbody) else { return Ok(()) };
    let refuse = |why| Err(Error::at_key("nbody.softening", why));
    if part == 0.0 {
        return refuse(format!(
            "bodies {a} and {b} are at the same point; move one, or set nbody.softening above 0"
        ));
    }
    let close = format!(
        "bodies {a} and {b} are too close for single precision to find their pull well; raise nbody.softening, or {exactly}"
    );
    if is_single && part < UNRESOLVED {
        return refuse(close);
    }
    warnings.extend((is_single && part < BLURRED).then_some(close));
    Ok(())
}
