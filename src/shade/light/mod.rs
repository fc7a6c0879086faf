//! Light: what arrives at a point, whatever the surface then does with it.
//!
//! A *punctual* light comes from one direction (`punctual.rs`). A spot light's cone (`spot.rs`) and a
//! shadow map (`shadow.rs`, filtered in `pcf.rs` or `pcss.rs`) may take some of it away. The *environment* comes
//! from all directions at once (`environment.rs`, blurred for rough surfaces in `prefilter.rs`), and mirrors and glass show further views of the
//! scene (`reflection.rs`).

mod capture;
mod environment;
mod lighting;
mod occlusion;
mod pcf;
mod pcss;
mod prefilter;
mod punctual;
mod reflection;
mod shadow;
mod shadow_map;
mod source;
mod spot;
mod unshadowed;

pub use capture::{CUBE_FACES, CUBE_SIDE, Capture, CaptureKind, capture_coordinates};
pub use environment::{
    dominant_lobe, gather_irradiance, sample_environment, sample_rough_environment, with_brdf_table,
};
pub use lighting::{Lighting, ViewLight};
pub use occlusion::{find_openness, occlude_ambient, specular_occlusion, with_bounces};
pub use pcf::SOFT_TEXELS;
pub use pcss::PENUMBRA_TEXELS;
pub use prefilter::{brdf_table, irradiance, prefiltered};
pub use punctual::{
    Incident, Reflector, add_light, add_lights, attenuate, facing_packets, find_visibility, occlude,
};
pub use reflection::{mirror, reflect, refract, refracted};
pub use shadow::look_up_shadows;
pub use shadow_map::{ShadowMap, ShadowView};
pub use source::{LightKind, LightSource, looking_along};
pub use unshadowed::is_unshadowed;
