//! The `KHR_materials_` extensions of one material.

use glam::{Vec3, Vec4};
use serde_json::Value;

use crate::{
    shade::{Anisotropy, Clearcoat, Iridescence, Lobes, Mapped, Sheen, Specular, Transmission},
    texture::{ColorSpace, Map},
};

/// Loads the texture that some JSON names, in a colour space, with or without its alpha.
type LoadMap<'a> = &'a mut dyn FnMut(&Value, ColorSpace, bool) -> Option<Map>;

pub fn read_lobes(extensions: &Value, space: ColorSpace, load: LoadMap) -> Lobes {
    let of = |name: &str| extensions.get(format!("KHR_materials_{name}")).filter(|json| json.is_object());
    let mut reader = Reader { space, load };
    let glossy = of("pbrSpecularGlossiness");
    let specular = match glossy {
        // Its specular colour is F0 itself, where the other extension's multiplies 0.04.
        Some(json) => {
            let Mapped { factor, map } =
                reader.color(json, "specularFactor", "specularGlossinessTexture", 1.0);
            Some(Specular { weight: 1.0.into(), color: Mapped { factor: factor / 0.04, map } })
        }
        None => of("specular").map(|json| Specular {
            weight: reader.share(json, "specularFactor", "specularTexture", 1.0, true),
            color: reader.color(json, "specularColorFactor", "specularColorTexture", 1.0),
        }),
    };
    // Exporters write these with a weight of 0 too.
    let weighted = |name: &str, factor: &str| of(name).filter(|json| number(&json[factor], 0.0) > 0.0);
    Lobes {
        single_scattering: false,
        // An index of 0 stands for an infinite one.
        ior: of("ior")
            .map(|json| number(&json["ior"], 1.5))
            .map(|ior| if ior == 0.0 { 1e4 } else { ior.clamp(1.0, 1e4) }),
        specular,
        glossiness: glossy
            .map(|json| reader.share(json, "glossinessFactor", "specularGlossinessTexture", 1.0, true)),
        clearcoat: weighted("clearcoat", "clearcoatFactor").map(|json| Clearcoat {
            weight: reader.share(json, "clearcoatFactor", "clearcoatTexture", 0.0, false),
            roughness: reader.share(
                json,
                "clearcoatRoughnessFactor",
                "clearcoatRoughnessTexture",
                0.0,
                false,
            ),
            normal_map: reader
                .data(&json["clearcoatNormalTexture"])
                .zip(Some(number(&json["clearcoatNormalTexture"]["scale"], 1.0))),
        }),
        sheen: of("sheen")
            .filter(|json| vector(&json["sheenColorFactor"], Vec4::ZERO).max_element() > 0.0)
            .map(|json| Sheen {
                color: reader.color(json, "sheenColorFactor", "sheenColorTexture", 0.0),
                roughness: reader.share(json, "sheenRoughnessFactor", "sheenRoughnessTexture", 0.0, true),
            }),
        transmission: weighted("transmission", "transmissionFactor").map(|json| {
            let volume = of("volume").unwrap_or(&Value::Null);
            Transmission {
                weight: reader.share(json, "transmissionFactor", "transmissionTexture", 0.0, false),
                thickness: Mapped {
                    factor: number(&volume["thicknessFactor"], 0.0).max(0.0),
                    map: reader.data(&volume["thicknessTexture"]),
                },
                attenuation_color: vector(&volume["attenuationColor"], Vec4::ONE).truncate().min(Vec3::ONE),
                attenuation_distance: number(&volume["attenuationDistance"], f32::INFINITY).max(1e-20),
            }
        }),
        iridescence: weighted("iridescence", "iridescenceFactor").map(|json| Iridescence {
            weight: reader.share(json, "iridescenceFactor", "iridescenceTexture", 0.0, false),
            ior: number(&json["iridescenceIor"], 1.3).clamp(1.0, 10.0),
            thickness: [("Minimum", 100.0), ("Maximum", 400.0)]
                .map(|(end, usual)| {
                    number(&json[format!("iridescenceThickness{end}")], usual).clamp(0.0, 1e6)
                })
                .into(),
            thickness_map: reader.data(&json["iridescenceThicknessTexture"]),
        }),
        anisotropy: weighted("anisotropy", "anisotropyStrength").map(|json| Anisotropy {
            strength: reader.share(json, "anisotropyStrength", "anisotropyTexture", 0.0, false),
            rotation: number(&json["anisotropyRotation"], 0.0).to_degrees(),
        }),
    }
}

struct Reader<'a> {
    space: ColorSpace,
    load: LoadMap<'a>,
}

impl Reader<'_> {
    fn data(&mut self, info: &Value) -> Option<Map> {
        (self.load)(info, ColorSpace::DATA, false)
    }

    /// A number from 0 to 1. Its texture may have it `in_alpha`.
    fn share(
        &mut self,
        json: &Value,
        factor: &str,
        texture: &str,
        usual: f32,
        in_alpha: bool,
    ) -> Mapped<f32> {
        Mapped {
            factor: number(&json[factor], usual).clamp(0.0, 1.0),
            map: (self.load)(&json[texture], ColorSpace::DATA, in_alpha),
        }
    }

    fn color(&mut self, json: &Value, factor: &str, texture: &str, usual: f32) -> Mapped<Vec3> {
        let factor = vector(&json[factor], Vec4::splat(usual)).truncate().max(Vec3::ZERO);
        Mapped {
            factor: self.space.convert_linear(factor),
            map: (self.load)(&json[texture], self.space, false),
        }
    }
}

/// `usual` stands in for anything but a finite number.
pub fn number(json: &Value, usual: f32) -> f32 {
    json.as_f64().map(|value| value as f32).filter(|value| value.is_finite()).unwrap_or(usual)
}

pub fn vector(json: &Value, usual: Vec4) -> Vec4 {
    Vec4::from_array([0, 1, 2, 3].map(|k| number(&json[k], usual[k])))
}
