//! The `material` of an entity.

use serde::Deserialize;

use super::{lobes::*, maps::MapEntry, shorthands::Color, values::*};
use crate::shade::{Mapping, Shading};

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Material")]
pub struct MaterialEntry {
    pub shading: Option<Shading>,
    pub color: Option<Color>,
    pub alpha: Option<Fraction>,
    pub specular: Option<Color>,
    pub shininess: Option<Positive>,
    pub texture: Option<MapEntry>,
    pub checker: Option<CheckerEntry>,
    pub mapping: Option<Mapping>,
    pub double_sided: Option<bool>,
    pub casts_shadow: Option<bool>,
    pub line_width: Option<LineWidth>,
    pub cutout: Option<Fraction>,
    pub metallic: Option<Fraction>,
    pub roughness: Option<Fraction>,
    pub metallic_roughness_map: Option<MapEntry>,
    pub occlusion_map: Option<MapEntry>,
    pub occlusion_strength: Option<Fraction>,
    pub ior: Option<Index>,
    pub glossiness: Option<Fraction>,
    pub glossiness_map: Option<MapEntry>,
    pub reflectance: Option<Box<ReflectanceEntry>>,
    pub clearcoat: Option<Box<ClearcoatEntry>>,
    pub sheen: Option<Box<SheenEntry>>,
    pub transmission: Option<Box<TransmissionEntry>>,
    pub iridescence: Option<Box<IridescenceEntry>>,
    pub anisotropy: Option<Box<AnisotropyEntry>>,
    pub bump_map: Option<MapEntry>,
    pub bump_height: Option<Real>,
    pub normal_map: Option<MapEntry>,
    pub normal_strength: Option<Real>,
    pub displacement_map: Option<MapEntry>,
    pub displacement_height: Option<Real>,
    pub subdivisions: Option<u32>,
    pub light_map: Option<MapEntry>,
    pub specular_map: Option<MapEntry>,
    pub emissive: Option<Color>,
    pub emissive_map: Option<MapEntry>,
    pub reflectivity: Option<Fraction>,
    pub sky_only: Option<bool>,
    pub shadow_only: Option<bool>,
    pub mirror: Option<Fraction>,
    pub refraction: Option<Index>,
    pub thickness: Option<Amount>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, rename = "Checker")]
pub struct CheckerEntry {
    pub size: (Positive, Positive),
    pub colors: Option<(Color, Color)>,
}
