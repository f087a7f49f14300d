//! Finding which of many boxes touch another.

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, ParentNode, RTree, RTreeNode};

use super::Cuboid;

type Entry = GeomWithData<Rectangle<[f64; 3]>, usize>;

#[derive(Debug, Default)]
pub struct BoxIndex(RTree<Entry>);

/// One node of a bounding volume hierarchy that is listed depth first.
pub enum BoxNode {
    /// `end` is the place in the list after the last node within it.
    Branch { bounds: Cuboid, end: usize },
    /// The place of one of the indexed boxes.
    Leaf(usize),
}

fn list(parent: &ParentNode<Entry>, nodes: &mut Vec<BoxNode>) {
    let (place, envelope) = (nodes.len(), parent.envelope());
    nodes.push(BoxNode::Leaf(0));
    for child in parent.children() {
        match child {
            RTreeNode::Leaf(entry) => nodes.push(BoxNode::Leaf(entry.data)),
            RTreeNode::Parent(inner) => list(inner, nodes),
        }
    }
    let bounds = Cuboid { min: envelope.lower(), max: envelope.upper() };
    nodes[place] = BoxNode::Branch { bounds, end: nodes.len() };
}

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

    /// The hierarchy in a form that a kernel can walk without a stack.
    pub fn depth_first(&self) -> Vec<BoxNode> {
        let mut nodes = Vec::new();
        if self.0.size() > 0 {
            list(self.0.root(), &mut nodes);
        }
        nodes
    }
}
