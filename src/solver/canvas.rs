//! Painting: a solver's kernel writes a position and a colour for each particle into buffers that it is
//! given. It does not know whether OpenGL shares them.

use crate::Result;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Value, Work, kernel_structs};
use crate::geometry::{Cuboid, Float4, Frame, float4, xyz};

/// How one point looks. The first four bytes are its sRGB colour and its brightness, and the next three are
/// its direction of motion. The last changes when a particle is reborn, which breaks its trail.
pub type Mark = [u8; 8];

/// Half-precision numbers: a cell's linear colour times its extinction, and then that extinction.
pub type Voxel = [u16; 4];

/// The most points from which a painting's extent is estimated.
const SAMPLES: usize = 1024;

/// Where a solver writes its points, in one layout for all families.
#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    /// Position in `frame`, then the size relative to the usual one. Size 0 hides the point.
    pub points: &'a Buffer<Float4>,
    pub marks: &'a Buffer<Mark>,
    /// sRGB pixels from the bottom row up, where the look has an image.
    pub image: Option<&'a Buffer<[u8; 4]>>,
    /// The cells of the look's volume, if it has one. Their extinction is per unit of length of the canvas's
    /// frame.
    pub volume: Option<&'a Buffer<Voxel>>,
    /// The places among `points` of each line's two ends, and of each triangle's three corners.
    pub lines: Option<&'a Buffer<u32>>,
    pub triangles: Option<&'a Buffer<u32>>,
    pub paint_buffers: &'a PaintBuffers,
    pub coloring: Coloring,
}

/// What a painting is asked to show.
#[derive(Clone, Copy, Debug)]
pub struct Coloring {
    pub frame: Frame,
    /// An index into `Look::quantities`.
    pub quantity: usize,
    pub range: [f64; 2],
    /// Whether a particle must have the same point in every picture, as trails need.
    pub by_id: bool,
    /// Whether a mark holds how much of its particle is foam and spray, in place of its heading.
    pub has_foam: bool,
}

kernel_structs! {
    struct PaintParameters in "lib/canvas.cl" {
        placement: Float4,
        gain: f32,
        bias: f32,
        quantity: u32,
        count: u32,
        by_id: u32,
        sample_shift: u32,
        _padding: [u32; 2],
    }
}

/// The small buffers that every painting of a scene uses.
pub struct PaintBuffers {
    /// 256 colours.
    pub palette: Buffer<[u8; 4]>,
    samples: Buffer<Float4>,
    ends: Buffer<Float4>,
}

/// The 1st and 99th percentiles of the painted points' positions and values. They are `None` if no point was
/// shown.
pub struct Extent {
    /// In the canvas's frame.
    pub bounds: Option<Cuboid>,
    /// Of the quantity that they are coloured by.
    pub range: Option<[f64; 2]>,
}

impl PaintBuffers {
    pub fn declare(layout: &mut Layout) -> Self {
        Self {
            palette: layout.scratch("palette", 256),
            samples: layout.scratch("samples", SAMPLES),
            ends: layout.scratch("ends", 2),
        }
    }

    /// Forgets the last painting, and takes the palette for the next.
    pub fn prepare(&self, on: &Compute, palette: &[[u8; 4]]) -> Result<()> {
        on.write(&self.palette, palette)?;
        on.write(&self.samples, &[[f32::NAN; 4]; SAMPLES])
    }

    /// The extent of the last painting, which had this `range`.
    pub fn extent(&self, on: &Compute, [from, to]: [f64; 2]) -> Result<Extent> {
        let (program, count) = (Program::new("lib/percentiles.cl"), Value(SAMPLES as u32));
        let work = Work::Items(4 * SAMPLES);
        on.launch(&program, "sample_percentiles", work, &[&self.samples, &count, &self.ends])?;
        let ends = on.read(&self.ends)?;
        let bounds = Cuboid::new(xyz(ends[0]), xyz(ends[1]));
        let range = [0, 1].map(|end| from + (to - from) * f64::from(ends[end][3]));
        Ok(Extent {
            bounds: bounds.size().norm().is_finite().then_some(bounds),
            range: (range[1] - range[0]).is_finite().then_some(range),
        })
    }
}

/// A solver's painting kernel, with the units of the positions and values that it writes.
pub struct Painter<'a> {
    pub program: &'a Program,
    pub kernel: &'static str,
    /// The frame that its positions are in.
    pub frame: Frame,
    /// Its values of the chosen quantity are in multiples of this.
    pub unit: f64,
}

impl<'a> Canvas<'a> {
    /// A canvas that has only points.
    pub fn new(
        points: &'a Buffer<Float4>,
        marks: &'a Buffer<Mark>,
        paint_buffers: &'a PaintBuffers,
        coloring: Coloring,
    ) -> Self {
        let (image, volume, lines, triangles) = (None, None, None, None);
        Self { points, marks, image, volume, lines, triangles, paint_buffers, coloring }
    }

    /// Launches `count` items of a kernel that takes `CANVAS_ARGUMENTS` and then `own`.
    pub fn paint(&self, on: &Compute, by: Painter, count: usize, own: &[&dyn Arg]) -> Result<()> {
        let Coloring { frame, quantity, range: [low, high], by_id, .. } = self.coloring;
        let cells = self.image.map(Buffer::len).or(self.volume.map(Buffer::len));
        let most = self.points.len().max(cells.unwrap_or(0));
        let painting = Value(PaintParameters {
            placement: float4(
                frame.enter(by.frame.origin),
                (by.frame.length / frame.length) as f32,
            ),
            gain: (by.unit / (high - low)) as f32,
            bias: (-low / (high - low)) as f32,
            quantity: quantity as u32,
            count: count as u32,
            by_id: by_id.into(),
            sample_shift: most.div_ceil(SAMPLES).next_power_of_two().ilog2(),
            _padding: [0; 2],
        });
        let PaintBuffers { palette, samples, .. } = self.paint_buffers;
        let leading: [&dyn Arg; 5] = [self.points, self.marks, palette, samples, &painting];
        on.launch(by.program, by.kernel, Work::Items(count), &[&leading, own].concat())
    }
}
