//! The values that any kernel can take without the scene declaring them.

use super::element::Element;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BuiltIn {
    Dt,
    Time,
    Interval,
    Count,
    Seed,
    /// The grid's cells along an axis.
    Cells(usize),
    BoxMin,
    BoxMax,
    Camera,
    Target,
    Mouse,
    /// One of `ViewerInput::axes`.
    CameraAxis(usize),
    FieldOfView,
    /// The screen's pixels along an axis.
    Pixels(usize),
    IntervalsAtRest,
    Repetition,
}

/// How many of `BUILT_INS` have names that a scene cannot use. Released scenes may already have a
/// buffer or a parameter with one of the others' names, and that then takes its place.
pub const RESERVED: usize = 13;

pub const BUILT_INS: [(&str, BuiltIn); 21] = [
    ("dt", BuiltIn::Dt),
    ("time", BuiltIn::Time),
    ("interval", BuiltIn::Interval),
    ("count", BuiltIn::Count),
    ("seed", BuiltIn::Seed),
    ("width", BuiltIn::Cells(0)),
    ("height", BuiltIn::Cells(1)),
    ("depth", BuiltIn::Cells(2)),
    ("box_min", BuiltIn::BoxMin),
    ("box_max", BuiltIn::BoxMax),
    ("camera", BuiltIn::Camera),
    ("target", BuiltIn::Target),
    ("mouse", BuiltIn::Mouse),
    ("camera_right", BuiltIn::CameraAxis(0)),
    ("camera_up", BuiltIn::CameraAxis(1)),
    ("camera_forward", BuiltIn::CameraAxis(2)),
    ("field_of_view", BuiltIn::FieldOfView),
    ("screen_width", BuiltIn::Pixels(0)),
    ("screen_height", BuiltIn::Pixels(1)),
    ("intervals_at_rest", BuiltIn::IntervalsAtRest),
    ("repetition", BuiltIn::Repetition),
];

impl BuiltIn {
    /// The type that it needs, in words, unless `element` is such a type.
    pub fn required_type(self, element: Element) -> Option<&'static str> {
        match self {
            Self::Dt | Self::Time | Self::FieldOfView => {
                (element.is_whole() || element.lanes > 1).then_some("a float or a double")
            }
            Self::Interval
            | Self::Count
            | Self::Seed
            | Self::Cells(_)
            | Self::Pixels(_)
            | Self::IntervalsAtRest
            | Self::Repetition => (element.bytes() < 4 || element.lanes > 1)
                .then_some("an int, a uint or another scalar that is as wide"),
            _ => (element.is_whole() || !(3..=4).contains(&element.lanes))
                .then_some("a float3 or a float4"),
        }
    }
}
