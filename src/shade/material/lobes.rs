//! What a physically based material may have besides its base. Each is one of glTF's
//! `KHR_materials_` extensions, and a material pays only for those that it has.

use glam::Vec3;

use crate::texture::Map;

/// A value that a picture may multiply.
#[derive(Clone, Debug)]
pub struct Mapped<T> {
    /// The value itself.
    pub factor: T,
    /// The picture. The field that holds it says which channels count.
    pub map: Option<Map>,
}

impl<T> From<T> for Mapped<T> {
    fn from(factor: T) -> Self {
        Self { factor, map: None }
    }
}

/// The further lobes of [`Shading::Pbr`](crate::Shading::Pbr).
#[derive(Clone, Debug, Default)]
pub struct Lobes {
    /// The index of refraction of what is not metal, instead of 1.5.
    pub ior: Option<f32>,
    /// Changes how what is not metal reflects.
    pub specular: Option<Specular>,
    /// 1 - roughness, by a map's alpha. It replaces the material's roughness.
    pub glossiness: Option<Mapped<f32>>,
    /// A layer of varnish.
    pub clearcoat: Option<Clearcoat>,
    /// The fuzz of cloth.
    pub sheen: Option<Sheen>,
    /// Light that passes through.
    pub transmission: Option<Transmission>,
    /// A thin film, as on a soap bubble.
    pub iridescence: Option<Iridescence>,
    /// Grooves, as on brushed metal.
    pub anisotropy: Option<Anisotropy>,
    /// Whether light that bounces between facets is lost, as in older renderers. Rough metal is then darker.
    pub single_scattering: bool,
}

/// The reflection of a dielectric.
#[derive(Clone, Debug)]
pub struct Specular {
    /// Multiplies it at every angle, by a map's alpha.
    pub weight: Mapped<f32>,
    /// Multiplies it head-on.
    pub color: Mapped<Vec3>,
}

/// A clear dielectric layer over all the rest.
#[derive(Clone, Debug)]
pub struct Clearcoat {
    /// From 0 to 1, by a map's red.
    pub weight: Mapped<f32>,
    /// By a map's green.
    pub roughness: Mapped<f32>,
    /// Its own tangent-space normals, and a factor for their tilt. The base's do not apply to it.
    pub normal_map: Option<(Map, f32)>,
}

/// Fibres that stand up from the surface, and shine at a grazing angle.
#[derive(Clone, Debug)]
pub struct Sheen {
    /// Black for none.
    pub color: Mapped<Vec3>,
    /// By a map's alpha.
    pub roughness: Mapped<f32>,
}

/// The light that is not reflected passes through, tinted by the base colour and blurred by roughness.
#[derive(Clone, Debug)]
pub struct Transmission {
    /// The share of it that does, by a map's red.
    pub weight: Mapped<f32>,
    /// How far a bent ray travels, in the mesh's units, by a map's green. A thin wall has 0.
    pub thickness: Mapped<f32>,
    /// What white light becomes over `attenuation_distance`.
    pub attenuation_color: Vec3,
    /// In the world's units. It may be infinite.
    pub attenuation_distance: f32,
}

/// A film whose two sides' reflections interfere.
#[derive(Clone, Debug)]
pub struct Iridescence {
    /// From 0 to 1, by a map's red.
    pub weight: Mapped<f32>,
    /// The film's index of refraction.
    pub ior: f32,
    /// In nanometres, where `thickness_map` has a green of 0 and of 1. Without a map, the second.
    pub thickness: (f32, f32),
    /// See `thickness`.
    pub thickness_map: Option<Map>,
}

/// Roughness that is greater along one direction of the surface.
#[derive(Clone, Debug)]
pub struct Anisotropy {
    /// From 0 to 1, by a map's blue. The map's red and green give a direction in tangent space.
    pub strength: Mapped<f32>,
    /// Degrees that the direction is turned, from the tangent towards the bitangent.
    pub rotation: f32,
}

impl Lobes {
    pub(crate) fn is_empty(&self) -> bool {
        matches!(
            self,
            Self {
                ior: None,
                specular: None,
                glossiness: None,
                clearcoat: None,
                sheen: None,
                transmission: None,
                iridescence: None,
                anisotropy: None,
                single_scattering: false
            }
        )
    }

    pub(crate) fn needs_tangents(&self) -> bool {
        self.anisotropy.is_some() || self.clearcoat.as_ref().is_some_and(|coat| coat.normal_map.is_some())
    }

    pub(crate) fn has_maps(&self) -> bool {
        let either = |a: &Option<Map>, b: &Option<Map>| a.is_some() || b.is_some();
        self.specular.as_ref().is_some_and(|own| either(&own.weight.map, &own.color.map))
            || self.glossiness.as_ref().is_some_and(|own| own.map.is_some())
            || self.clearcoat.as_ref().is_some_and(|own| either(&own.weight.map, &own.roughness.map))
            || self.sheen.as_ref().is_some_and(|own| either(&own.color.map, &own.roughness.map))
            || self.transmission.as_ref().is_some_and(|own| either(&own.weight.map, &own.thickness.map))
            || self.iridescence.as_ref().is_some_and(|own| either(&own.weight.map, &own.thickness_map))
    }
}
