//! Materials: what a surface is made of, and the stages that read its textures.
//!
//! A texture varies one input of the shading model from point to point. A normal map or a bump map
//! varies the normal itself, so that a flat triangle catches the light as a rough surface would.

mod checker;
mod description;
mod lobes;
mod maps;
mod normal_maps;
mod surface;

pub use checker::Checker;
pub use description::{Effects, Mapping, Material, Shading};
pub use lobes::{Anisotropy, Clearcoat, Iridescence, Lobes, Mapped, Sheen, Specular, Transmission};
pub use maps::{baked_light, base_color};
pub use normal_maps::{normal_map, normal_maps, tangent_frame};
pub use surface::{CaptureSlots, Surface};
