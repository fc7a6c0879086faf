//! The layers of a physically based `material`.

use serde::Deserialize;

use super::{maps::MapEntry, shorthands::Color, values::*};

/// Declares entries whose fields may all be left out.
macro_rules! entries {
    ($($entry:ident as $name:literal { $($field:ident: $type:ty),* })*) => {$(
        #[derive(Clone, Default, Deserialize)]
        #[serde(default, deny_unknown_fields, rename = $name)]
        pub struct $entry {
            $(pub $field: Option<$type>,)*
        }
    )*};
}

entries! {
    ReflectanceEntry as "Reflectance" { weight: Fraction, weight_map: MapEntry, color: Color, color_map: MapEntry }
    ClearcoatEntry as "Clearcoat" {
        weight: Fraction, weight_map: MapEntry, roughness: Fraction, roughness_map: MapEntry, normal_map: MapEntry
    }
    SheenEntry as "Sheen" { color: Color, color_map: MapEntry, roughness: Fraction, roughness_map: MapEntry }
    TransmissionEntry as "Transmission" {
        weight: Fraction, weight_map: MapEntry, thickness: Amount, thickness_map: MapEntry,
        attenuation_color: Color, attenuation_distance: Positive
    }
    IridescenceEntry as "Iridescence" {
        weight: Fraction, weight_map: MapEntry, ior: Index, thickness: (Amount, Amount), thickness_map: MapEntry
    }
    AnisotropyEntry as "Anisotropy" { strength: Fraction, rotation: Real, map: MapEntry }
}
