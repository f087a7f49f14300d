//! Finding which of many boxes touch another.

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::Cuboid;

pub struct BoxIndex(RTree<GeomWithData<Rectangle<[f64; 3]>, usize>>);

impl BoxIndex {
    pub fn new(boxes: impl IntoIterator<Item = Cuboid>) -> Self {
        let entries = boxes.into_iter().enumerate();
        let entries =
            entries.map(|(k, b)| GeomWithData::new(Rectangle::from_corners(b.min, b.max), k));
        Self(RTree::bulk_load(entries.collect()))
    }

    /// The places of the boxes that touch `region`, in order.
    pub fn touching(&self, region: &Cuboid) -> Vec<usize> {
        let found =
            self.0.locate_in_envelope_intersecting(AABB::from_corners(region.min, region.max));
        let mut places: Vec<_> = found.map(|entry| entry.data).collect();
        places.sort_unstable();
        places
    }
}
