//! Scenes: loading, overrides and the built-in catalogue.

pub(crate) mod bundle;
mod camera;
pub(crate) mod catalogue;
mod conform;
pub(crate) mod copy;
mod document;
mod edit;
pub(crate) mod listing;
mod loaded;
mod overrides;
#[cfg(test)]
mod reference;
pub(crate) mod schema;
mod source;
mod view;

pub(crate) use camera::Camera;
pub use loaded::Scene;
pub use overrides::Overrides;
pub(crate) use view::ResolvedView;
