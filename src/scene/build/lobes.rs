//! Applies the layers that a `material` gives. Each replaces the whole of the one that its mesh has.

use glam::Vec3;

use super::assets::Assets;
use crate::{
    Result,
    scene::schema::*,
    shade::{Anisotropy, Clearcoat, Iridescence, Lobes, Mapped, Sheen, Specular, Transmission},
    texture::{ColorSpace, Map},
};

impl MaterialEntry {
    /// Whether it has a field that only physically based shading reads.
    pub(super) fn has_lobes(&self) -> bool {
        let layers = [
            self.reflectance.is_some(),
            self.clearcoat.is_some(),
            self.sheen.is_some(),
            self.transmission.is_some(),
            self.iridescence.is_some(),
            self.anisotropy.is_some(),
        ];
        layers.contains(&true)
            || self.ior.is_some()
            || self.glossiness.is_some()
            || self.glossiness_map.is_some()
    }

    pub(super) fn apply_lobes(
        &self,
        lobes: &mut Lobes,
        assets: &mut Assets,
        space: ColorSpace,
    ) -> Result<()> {
        let mut maps = Maps { assets, space };
        lobes.ior = self.ior.map(|ior| ior.0).or(lobes.ior);
        if self.glossiness.is_some() || self.glossiness_map.is_some() {
            lobes.glossiness = Some(maps.share(self.glossiness, 1.0, &self.glossiness_map)?);
        } else if self.roughness.is_some() {
            lobes.glossiness = None;
        }
        if let Some(entry) = &self.reflectance {
            lobes.specular = Some(Specular {
                weight: maps.share(entry.weight, 1.0, &entry.weight_map)?,
                color: maps.color(entry.color, &entry.color_map)?,
            });
        }
        if let Some(entry) = &self.clearcoat {
            lobes.clearcoat = Some(Clearcoat {
                weight: maps.share(entry.weight, 1.0, &entry.weight_map)?,
                roughness: maps.share(entry.roughness, 0.0, &entry.roughness_map)?,
                normal_map: maps.data(&entry.normal_map)?.zip(Some(1.0)),
            });
        }
        if let Some(entry) = &self.sheen {
            lobes.sheen = Some(Sheen {
                color: maps.color(entry.color, &entry.color_map)?,
                roughness: maps.share(entry.roughness, 0.5, &entry.roughness_map)?,
            });
        }
        if let Some(entry) = &self.transmission {
            lobes.transmission = Some(Transmission {
                weight: maps.share(entry.weight, 1.0, &entry.weight_map)?,
                thickness: Mapped {
                    factor: entry.thickness.unwrap_or_default().0,
                    map: maps.data(&entry.thickness_map)?,
                },
                attenuation_color: maps.color(entry.attenuation_color, &None)?.factor.min(Vec3::ONE),
                attenuation_distance: entry.attenuation_distance.map_or(1.0, |distance| distance.0),
            });
        }
        if let Some(entry) = &self.iridescence {
            lobes.iridescence = Some(Iridescence {
                weight: maps.share(entry.weight, 1.0, &entry.weight_map)?,
                ior: entry.ior.map_or(1.3, |ior| ior.0),
                thickness: entry
                    .thickness
                    .map_or((100.0, 400.0), |(thinnest, thickest)| (thinnest.0, thickest.0)),
                thickness_map: maps.data(&entry.thickness_map)?,
            });
        }
        if let Some(entry) = &self.anisotropy {
            lobes.anisotropy = Some(Anisotropy {
                strength: maps.share(entry.strength, 1.0, &entry.map)?,
                rotation: entry.rotation.unwrap_or_default().0,
            });
        }
        Ok(())
    }
}

struct Maps<'a> {
    assets: &'a mut Assets,
    space: ColorSpace,
}

impl Maps<'_> {
    fn data(&mut self, entry: &Option<MapEntry>) -> Result<Option<Map>> {
        entry.as_ref().map(|entry| entry.load(self.assets, ColorSpace::DATA)).transpose()
    }

    /// A map alone is used as it is.
    fn share(&mut self, given: Option<Fraction>, usual: f32, map: &Option<MapEntry>) -> Result<Mapped<f32>> {
        Ok(Mapped {
            factor: given.map_or(if map.is_some() { 1.0 } else { usual }, |given| given.0),
            map: self.data(map)?,
        })
    }

    fn color(&mut self, given: Option<Color>, map: &Option<MapEntry>) -> Result<Mapped<Vec3>> {
        let map = map.as_ref().map(|entry| entry.load(self.assets, self.space)).transpose()?;
        Ok(Mapped { factor: given.map_or(Vec3::ONE, |color| self.space.decode(color.0)), map })
    }
}
