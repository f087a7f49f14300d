//! What a custom scene can be coloured by.

use super::plan::{POSITION_BUFFER, PlannedBuffer};
use super::table::Custom;

/// What a quantity's colours come from.
#[derive(Clone, Copy)]
pub enum ColorSource {
    Own,
    Speed,
    /// A place in `Plan::buffers`.
    Buffer(usize),
}

impl Custom {
    /// What the scene can be coloured by. An image or a volume takes the palette, where there is one.
    pub(super) fn color_sources(&self) -> Vec<ColorSource> {
        let buffers = &self.plan.buffers;
        let scalars = |like: &PlannedBuffer| {
            let size = like.size.clone();
            (0..buffers.len())
                .filter(move |&index| buffers[index].is_scalar() && buffers[index].size == size)
        };
        if let Some(image) = self.named(&self.image).or(self.named(&self.volume)) {
            return [image]
                .into_iter()
                .chain(scalars(&buffers[image]).filter(|&other| other != image))
                .map(ColorSource::Buffer)
                .collect();
        }
        [ColorSource::Own, ColorSource::Speed]
            .into_iter()
            .chain(scalars(&buffers[POSITION_BUFFER]).map(ColorSource::Buffer))
            .collect()
    }
}
