//! A frame as plain data, and the threads and tiles that turn it into pixels.
//!
//! Each pass of a [`Frame`] has two parallel phases. *Binning* finds the tiles that each meshlet
//! touches. Then each *tile* is drawn from start to finish by one thread, in buffers that stay in
//! that core's cache: first what is visible, then its shading, so no hidden pixel is ever shaded.
//! No order depends on the threads, so neither do the pixels.

mod apart;
mod bin;
mod compose;
mod crew;
mod frame;
mod items;
mod paint;
mod picture;
mod renderer;
mod resolve;
mod shadow_views;
mod spans;
mod stencil;
mod tile;
mod translucent;
mod view;

pub use frame::{Antialias, Draw, Frame, HiddenSurfaces, Light, Pass, Purpose, Settings};
pub use picture::Picture;
pub use renderer::Renderer;
pub use shadow_views::ShadowPlanner;
pub use view::View;
