//! Joining a file's faces into shells.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::f64::consts::PI;

use super::{BoxIndex, Cuboid, Mesh, Triangle, Vec3, perpendiculars};
use crate::text::point;

/// Corners on the rim of a hole join within this part of the mesh's size. Text files often have
/// only six digits.
const WELD: f64 = 1e-5;

/// An open shell counts as a solid with holes, and not as a sheet, if its holes are small: a disc whose
/// perimeter is their total rim has less than this fraction of the shell's area.
const SMALL_HOLES: f64 = 0.2;

/// What to make of a shell that is not closed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpenShells {
    Refused,
    /// They are sheets, unless they look like solids with holes.
    WideOpen,
    Sheets,
}

/// A file's faces, which may have any number of corners. Corners at the same place are stored once.
#[derive(Default)]
pub struct Polygons {
    corners: Vec<Vec3>,
    known: HashMap<[u64; 3], usize>,
    faces: Vec<Vec<usize>>,
}

fn edges(face: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    (0..face.len()).map(|k| [face[k], face[(k + 1) % face.len()]])
}

fn undirected([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

/// The edges that an odd number of these faces have, in order.
fn open_edges<'a>(faces: impl Iterator<Item = &'a Vec<usize>>) -> Vec<[usize; 2]> {
    let mut open = HashSet::new();
    for edge in faces.flat_map(|face| edges(face)).map(undirected) {
        if !open.remove(&edge) {
            open.insert(edge);
        }
    }
    let mut open: Vec<_> = open.into_iter().collect();
    open.sort_unstable();
    open
}

/// Drops repeated corners, and says whether a face is left.
fn tidy(face: &mut Vec<usize>) -> bool {
    face.dedup();
    if face.len() > 1 && face.first() == face.last() {
        face.pop();
    }
    face.len() >= 3
}

/// A convex face becomes a fan, and any other is cut by ear clipping.
fn triangles(corners: &[Vec3]) -> Vec<Triangle> {
    let normal_of = |[a, b, c]: &Triangle| (b - a).cross(&(c - a));
    let fan: Vec<_> = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]).collect();
    let normal: Vec3 = fan.iter().map(normal_of).sum();
    if fan.iter().all(|triangle| normal_of(triangle).dot(&normal) >= 0.0) {
        return fan;
    }
    let ((across, along), mut cut) = (perpendiculars(normal.normalize()), Vec::<usize>::new());
    let flat =
        corners.iter().map(|corner| [across, along].map(|axis| (corner - corners[0]).dot(&axis)));
    earcut::Earcut::new().earcut(flat, &[], &mut cut);
    let facing = |[a, b, c]: Triangle| {
        if normal_of(&[a, b, c]).dot(&normal) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    cut.as_chunks().0.iter().map(|ids: &[usize; 3]| facing(ids.map(|id| corners[id]))).collect()
}

impl Polygons {
    pub fn push(&mut self, face: impl IntoIterator<Item = Vec3>) {
        let ids = face.into_iter().map(|corner| {
            *self.known.entry(corner.map(|x| (x + 0.0).to_bits()).into()).or_insert_with(|| {
                self.corners.push(corner);
                self.corners.len() - 1
            })
        });
        let mut face = ids.collect();
        if tidy(&mut face) {
            self.faces.push(face);
        }
    }

    /// Closes cracks that are due to rounding, by merging corners on open edges that lie within `tolerance`.
    fn weld(&mut self, tolerance: f64) {
        let mut rim = open_edges(self.faces.iter()).concat();
        rim.sort_unstable();
        rim.dedup();
        let index = BoxIndex::new(rim.iter().map(|&id| Cuboid::around(self.corners[id], 0.0)));
        let mut joined_to = HashMap::new();
        for &id in &rim {
            if !joined_to.contains_key(&id) {
                for near in index.touching(&Cuboid::around(self.corners[id], tolerance)) {
                    joined_to.entry(rim[near]).or_insert(id);
                }
            }
        }
        self.faces.retain_mut(|face| {
            face.iter_mut().for_each(|id| *id = *joined_to.get(id).unwrap_or(id));
            tidy(face)
        });
    }

    /// The shell that each face is in, by union and find. Shells that share only a corner are apart.
    fn shells(&self) -> Vec<usize> {
        let mut parent: Vec<_> = (0..self.faces.len()).collect();
        let root = |parent: &mut [usize], mut at: usize| {
            while parent[at] != at {
                (parent[at], at) = (parent[parent[at]], parent[at]);
            }
            at
        };
        let mut first_at = HashMap::new();
        for (id, face) in self.faces.iter().enumerate() {
            for edge in edges(face).map(undirected) {
                let other = *first_at.entry(edge).or_insert(id);
                let (a, b) = (root(&mut parent, id), root(&mut parent, other));
                parent[a] = b;
            }
        }
        (0..parent.len()).map(|id| root(&mut parent, id)).collect()
    }

    /// Keeps one of each face that is listed more than once, unless its shell needs them all to be
    /// closed, as two solids do that meet at a face.
    fn drop_repeats(&mut self) {
        let mut seen = HashSet::new();
        let is_first = self.faces.iter().map(|face| {
            let mut ids = face.clone();
            ids.sort_unstable();
            seen.insert(ids)
        });
        let is_first: Vec<_> = is_first.collect();
        if is_first.contains(&false) {
            let firsts =
                self.faces.iter().zip(&is_first).filter_map(|(face, &keep)| keep.then_some(face));
            let (open, shells) = (open_edges(firsts), self.shells());
            let is_open = |edge| open.binary_search(&undirected(edge)).is_ok();
            let at_holes =
                self.faces.iter().zip(&shells).filter(|(face, _)| edges(face).any(is_open));
            let in_need: HashSet<_> = at_holes.map(|(_, shell)| shell).collect();
            let mut stays = is_first
                .iter()
                .zip(&shells)
                .map(|(&first, shell)| first || in_need.contains(shell));
            self.faces.retain(|_| stays.next() == Some(true));
        }
    }

    /// Whether each edge is run along as often one way as the other.
    fn is_oriented(&self) -> bool {
        let mut balance = HashMap::new();
        for [a, b] in self.faces.iter().flat_map(|face| edges(face)) {
            *balance.entry(undirected([a, b])).or_insert(0) += if a < b { 1 } else { -1 };
        }
        balance.values().all(|&sum| sum == 0)
    }

    pub fn into_mesh(mut self, open_shells: OpenShells) -> Result<Mesh, String> {
        if self.corners.iter().any(|corner| !corner.norm().is_finite()) {
            return Err("it has a corner that is not a finite point".into());
        }
        self.weld(WELD * Cuboid::holding(self.corners.iter().copied()).size().norm());
        self.drop_repeats();
        let open = open_edges(self.faces.iter());
        let mut mesh = Mesh { is_oriented: self.is_oriented(), ..Mesh::default() };
        let mut rims = BTreeMap::<usize, f64>::new();
        for (face, shell) in self.faces.iter().zip(self.shells()) {
            mesh.triangles
                .extend(triangles(&face.iter().map(|&id| self.corners[id]).collect::<Vec<_>>()));
            mesh.shells.resize(mesh.triangles.len(), shell);
            for [a, b] in edges(face).filter(|&edge| open.binary_search(&undirected(edge)).is_ok())
            {
                *rims.entry(shell).or_default() += (self.corners[a] - self.corners[b]).norm();
            }
        }
        mesh.open = rims.keys().copied().collect();
        let sheets = || mesh.split().filter(|shell| shell.is_open(0)).zip(rims.values());
        let is_damaged =
            |(sheet, rim): (Mesh, &f64)| rim * rim / (4.0 * PI) < SMALL_HOLES * sheet.area();
        if let Some(&[id, _]) = open.first()
            && (open_shells == OpenShells::Refused
                || open_shells == OpenShells::WideOpen && sheets().any(is_damaged))
        {
            let (count, place) = (open.len(), point(self.corners[id].into()));
            let otherwise = if open_shells == OpenShells::Refused {
                ""
            } else {
                ", or set sheet = true if it is meant to be open"
            };
            return Err(format!(
                "it is not closed: {count} edges border a hole, one at {place}. Fill its holes in a mesh editor{otherwise}"
            ));
        }
        if mesh.triangles.is_empty() { Err("it has no triangles".into()) } else { Ok(mesh) }
    }
}
