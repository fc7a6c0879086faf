//! A frame as plain data, and the passes, threads and tiles that turn it into pixels.
//!
//! A [`Frame`] (`frame.rs`, `settings.rs`) is a list of *passes*: shadow maps (`shadow_views.rs`),
//! the views that mirrors and glass show (`view.rs`), and last the camera's. `renderer.rs` draws each
//! into its *targets*: depth alone, a texture, or the picture (`picture.rs`) and the G-buffer
//! (`gbuffer.rs`). Above a draft, directions of the sky get shadow maps too (`sky_samples.rs`), and at
//! best the frame is drawn in several *rounds*, which are summed (`accumulation.rs`).
//!
//! A pass is *sort-middle* (Molnar et al., 1994), in two parallel phases. Binning (`bin.rs`) finds the
//! tiles that each meshlet touches. Then `scheduler.rs` hands out the tiles, and one thread draws each
//! from start to finish (`tile/`), in buffers that stay in its core's cache. No order depends on the
//! threads, so neither do the pixels.

mod accumulation;
mod bin;
mod draw_state;
mod frame;
mod gbuffer;
mod pass_data;
mod picture;
mod renderer;
mod scheduler;
mod settings;
mod shadow_cache;
mod shadow_views;
mod sky_samples;
mod tile;
mod view;

pub use frame::{Draw, Frame, Light, Pass, PassKind, SkySample};
pub use gbuffer::{GBuffer, Hit};
pub use picture::Picture;
pub use renderer::Renderer;
pub use settings::{Antialias, HiddenSurfaces, Quality, Settings};
pub use shadow_views::ShadowPlanner;
pub use sky_samples::sample_sky;
pub use view::View;
