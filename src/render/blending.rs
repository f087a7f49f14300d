//! How what a pass draws is combined with the colours and depths that are already there.

use glium::{Blend, BlendingFunction, Depth, DepthTest, DrawParameters, LinearBlendingFactor};

/// How a new colour is combined with the one that is already there.
#[derive(Clone, Copy, PartialEq)]
pub enum BlendMode {
    Replace,
    Add,
    /// Lays it over the old one. Its colour has already been multiplied by its alpha.
    Over,
    /// The same for a colour that has not been multiplied by its alpha.
    OverStraight,
    Multiply,
}

/// Whether what is drawn can be hidden by nearer things, and whether it also hides farther ones.
#[derive(Clone, Copy, PartialEq)]
pub enum DepthMode {
    None,
    Test,
    TestAndWrite,
}

pub fn parameters(blend: BlendMode, depth: DepthMode) -> DrawParameters<'static> {
    use LinearBlendingFactor::{One, OneMinusSourceAlpha, SourceAlpha, SourceColor, Zero};
    let sum = |source, destination| BlendingFunction::Addition { source, destination };
    let function = match blend {
        BlendMode::Replace => BlendingFunction::AlwaysReplace,
        BlendMode::Add => sum(One, One),
        BlendMode::Over => sum(One, OneMinusSourceAlpha),
        BlendMode::OverStraight => sum(SourceAlpha, OneMinusSourceAlpha),
        BlendMode::Multiply => sum(Zero, SourceColor),
    };
    let alpha =
        if blend == BlendMode::OverStraight { sum(One, OneMinusSourceAlpha) } else { function };
    let test =
        if depth == DepthMode::None { DepthTest::Overwrite } else { DepthTest::IfLessOrEqual };
    DrawParameters {
        blend: Blend { color: function, alpha, ..Default::default() },
        depth: Depth { test, write: depth == DepthMode::TestAndWrite, ..Default::default() },
        ..Default::default()
    }
}
