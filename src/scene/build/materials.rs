//! Applies the `material` of an entity to what its mesh has.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::assets::Assets;
use crate::{
    Result,
    scene::schema::*,
    shade::{Checker, Displacement, Effects, Material, Shading},
    texture::ColorSpace,
};

impl MaterialEntry {
    pub fn colored(color: Color) -> Self {
        Self { color: Some(color), ..Self::default() }
    }

    pub fn has_texture(&self) -> bool {
        self.texture.is_some() || self.checker.is_some()
    }

    /// The displacement that the entries ask for, if any.
    pub fn displacement(entries: &[Arc<Self>], assets: &mut Assets) -> Result<Option<Displacement>> {
        let innermost = || entries.iter().rev();
        let Some(map) = innermost().find_map(|entry| entry.displacement_map.as_ref()) else {
            return Ok(None);
        };
        Ok(Some(Displacement {
            map: map.load(assets, ColorSpace::DATA)?,
            mapping: innermost().find_map(|entry| entry.mapping).unwrap_or_default(),
            height: innermost().find_map(|entry| entry.displacement_height).map_or(0.05, |height| height.0),
            subdivisions: innermost().find_map(|entry| entry.subdivisions),
        }))
    }

    /// Overrides the fields of `material` that the entries give. The last has the last word, except
    /// that their alphas multiply, so that a model fades as a whole.
    pub fn apply_all(
        entries: &[Arc<Self>],
        material: &mut Material,
        assets: &mut Assets,
        space: ColorSpace,
    ) -> Result<()> {
        set(
            &mut material.alpha,
            entries
                .iter()
                .filter_map(|entry| {
                    entry.alpha.map(|alpha| alpha.0).or(entry.color.and_then(|color| color.1))
                })
                .reduce(|a, b| a * b),
        );
        entries.iter().try_for_each(|entry| entry.apply(material, assets, space))
    }

    fn apply(&self, material: &mut Material, assets: &mut Assets, space: ColorSpace) -> Result<()> {
        set(&mut material.shading, self.shading);
        set(&mut material.color, self.color.map(|color| space.decode(color.0)));
        set(&mut material.mapping, self.mapping);
        set(&mut material.cutout, self.cutout.map(|least| Some(least.0)));
        set(&mut material.metallic, self.metallic.map(|metallic| metallic.0));
        set(&mut material.roughness, self.roughness.map(|roughness| roughness.0));
        if self.shading.is_none()
            && (self.metallic.or(self.roughness).is_some()
                || self.metallic_roughness_map.is_some()
                || self.has_lobes())
        {
            material.shading = Shading::Pbr;
        }
        if self.specular_map.is_some() && self.specular.is_none() && material.specular == Vec3::ZERO {
            material.specular = Vec3::ONE;
        }
        set(&mut material.specular, self.specular.map(|color| space.decode(color.0)));
        set(&mut material.shininess, self.shininess.map(|shininess| shininess.0));
        set(&mut material.double_sided, self.double_sided);
        set(&mut material.casts_shadow, self.casts_shadow);
        set(&mut material.line_width, self.line_width.map(|width| width.0));
        if let Some(CheckerEntry { size, colors }) = self.checker {
            let colors = colors.map_or([Vec3::ONE, Vec3::ZERO], |(even, odd)| {
                [even, odd].map(|color| space.decode(color.0))
            });
            material.checker = Some(Checker { size: Vec2::new(size.0.0, size.1.0), colors });
        }
        if let Some(entry) = &self.texture {
            material.texture = Some(entry.load(assets, space)?);
        }
        let mut effects = material.effects.as_deref().cloned().unwrap_or_default();
        self.apply_effects(&mut effects, assets, space)?;
        material.effects = effects.into_shared();
        Ok(())
    }

    fn apply_effects(&self, effects: &mut Effects, assets: &mut Assets, space: ColorSpace) -> Result<()> {
        let maps = [
            (&mut effects.light_map, &self.light_map, space),
            (&mut effects.specular_map, &self.specular_map, space),
            (&mut effects.emissive_map, &self.emissive_map, space),
            (&mut effects.metallic_roughness_map, &self.metallic_roughness_map, ColorSpace::DATA),
            (&mut effects.occlusion_map, &self.occlusion_map, ColorSpace::DATA),
        ];
        for (field, entry, space) in maps {
            set(field, entry.as_ref().map(|entry| entry.load(assets, space).map(Some)).transpose()?);
        }
        let scaled_maps = [
            (&mut effects.bump_map, &self.bump_map, self.bump_height, 0.02),
            (&mut effects.normal_map, &self.normal_map, self.normal_strength, 1.0),
        ];
        for (field, entry, scale, usual) in scaled_maps {
            set(
                field,
                entry
                    .as_ref()
                    .map(|entry| entry.load(assets, ColorSpace::DATA).map(|map| Some((map, usual))))
                    .transpose()?,
            );
            field.iter_mut().for_each(|(_, own)| set(own, scale.map(|scale| scale.0)));
        }
        set(
            &mut effects.emissive,
            self.emissive
                .map(|color| space.decode(color.0))
                .or(self.emissive_map.as_ref().map(|_| Vec3::ONE)),
        );
        set(&mut effects.reflectivity, self.reflectivity.map(|share| share.0));
        set(&mut effects.occlusion_strength, self.occlusion_strength.map(|strength| Some(strength.0)));
        self.apply_lobes(&mut effects.lobes, assets, space)?;
        set(&mut effects.sky_only, self.sky_only);
        set(&mut effects.shadow_only, self.shadow_only);
        set(&mut effects.mirror, self.mirror.map(|share| share.0));
        set(&mut effects.refraction, self.refraction.map(|index| Some(index.0)));
        set(&mut effects.thickness, self.thickness.map(|share| Some(share.0)));
        Ok(())
    }
}

fn set<T>(field: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *field = value;
    }
}
