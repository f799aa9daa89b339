//! Pictures of solutions: self-contained animated SVG, with no script and no text from the user.

mod animation;
mod layout;
pub(crate) mod limits;
mod svg;

pub(crate) use animation::Animation;
