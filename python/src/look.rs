//! Materials and lights, from the fields of their Python classes.

use pyo3::prelude::*;
use rastrum::{
    Clearcoat, ColorSpace, Effects, LightKind, LightSource, Map, Mapped, Transmission, glam::Vec3,
};

use crate::{assets::Texture, convert::choice};

/// Decodes a colour, unless it is linear light already.
pub fn light_of(color: [f32; 3], is_linear: bool) -> Vec3 {
    if is_linear { color.into() } else { ColorSpace::Linear.decode(color.into()) }
}

#[pyclass(frozen)]
pub struct Material(pub rastrum::Material);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct MaterialFields {
    is_linear: bool,
    shading: String,
    color: [f32; 3],
    alpha: f32,
    specular: [f32; 3],
    shininess: f32,
    metallic: f32,
    roughness: f32,
    emissive: [f32; 3],
    clearcoat: f32,
    transmission: f32,
    mirror: f32,
    cutout: Option<f32>,
    single_scattering: bool,
    double_sided: bool,
    casts_shadow: bool,
    line_width: f32,
    texture: Option<MapFields>,
    normal_map: Option<MapFields>,
    metallic_roughness_map: Option<MapFields>,
    occlusion_map: Option<MapFields>,
    emissive_map: Option<MapFields>,
}

/// A texture, its wrapping along u and v, and its filter.
#[derive(FromPyObject)]
struct MapFields(Py<Texture>, String, String, String);

fn map(fields: Option<MapFields>) -> PyResult<Option<Map>> {
    let Some(MapFields(texture, across, up, filter)) = fields else { return Ok(None) };
    let wrap = [choice("wrap", &across)?, choice("wrap", &up)?];
    Ok(Some(Map { wrap, filter: choice("filter", &filter)?, ..Map::new(texture.get().0.clone()) }))
}

#[pymethods]
impl Material {
    #[new]
    fn new(fields: MaterialFields) -> PyResult<Self> {
        let MaterialFields { is_linear, clearcoat, transmission, mirror, .. } = fields;
        let mut effects = Effects {
            normal_map: map(fields.normal_map)?.zip(Some(1.0)),
            metallic_roughness_map: map(fields.metallic_roughness_map)?,
            occlusion_map: map(fields.occlusion_map)?,
            emissive_map: map(fields.emissive_map)?,
            emissive: light_of(fields.emissive, is_linear),
            mirror,
            ..Effects::default()
        };
        effects.lobes.single_scattering = fields.single_scattering;
        let even = |factor| Mapped { factor, map: None };
        effects.lobes.clearcoat = (clearcoat > 0.0).then(|| Clearcoat {
            weight: even(clearcoat),
            roughness: even(0.0),
            normal_map: None,
        });
        effects.lobes.transmission = (transmission > 0.0).then(|| Transmission {
            weight: even(transmission),
            thickness: even(0.0),
            attenuation_color: rastrum::glam::Vec3::ONE,
            attenuation_distance: f32::INFINITY,
        });
        Ok(Self(rastrum::Material {
            shading: choice("shading", &fields.shading)?,
            color: light_of(fields.color, is_linear),
            alpha: fields.alpha,
            specular: light_of(fields.specular, is_linear),
            shininess: fields.shininess,
            metallic: fields.metallic,
            roughness: fields.roughness,
            texture: map(fields.texture)?,
            cutout: fields.cutout,
            double_sided: fields.double_sided,
            casts_shadow: fields.casts_shadow,
            line_width: fields.line_width,
            effects: effects.into_shared(),
            ..rastrum::Material::default()
        }))
    }
}

/// With a direction and a cone it is a spot light, with only a direction a directional one, and with
/// neither a point.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct LightFields {
    is_linear: bool,
    color: [f32; 3],
    intensity: f32,
    shadows: bool,
    softness: f32,
    direction: Option<[f32; 3]>,
    /// Its angle and its blend.
    cone: Option<(f32, f32)>,
    inner_angle: Option<f32>,
}

impl LightFields {
    pub fn source(&self) -> LightSource {
        let kind = match (self.direction.map(Vec3::from), self.cone) {
            (Some(direction), Some((angle, blend))) => {
                LightKind::Spot { direction, angle, blend, slide: None }
            }
            (Some(direction), None) => LightKind::Directional { direction },
            (None, _) => LightKind::Point,
        };
        let Self { intensity, shadows, softness, inner_angle, .. } = *self;
        LightSource {
            color: light_of(self.color, self.is_linear),
            intensity,
            shadows,
            softness,
            inner_angle,
            ..LightSource::new(kind)
        }
    }
}
