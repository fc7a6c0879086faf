//! What slicers keep beside the model: each part's role and filament, and the build plates.
//!
//! Bambu Studio and OrcaSlicer make each part a component. PrusaSlicer joins an object's parts into
//! one mesh, and lists the range of triangles that each has.

use std::{ops::Range, sync::Arc};

use glam::{Vec3, Vec4};
use hashbrown::HashMap;

use super::{
    attributes::{color, visible},
    package::Package,
};
use crate::{
    load::{model::part_name, xml::Tag},
    texture::ColorSpace,
};

const OBJECT_SETTINGS: [&str; 2] = ["Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config"];
const BAMBU_FILAMENTS: &str = "Metadata/project_settings.config";
const PRUSA_FILAMENTS: &str = "Metadata/Slic3r_PE.config";
const LAYER_COMMANDS: [&str; 2] =
    ["Metadata/custom_gcode_per_layer.xml", "Metadata/Prusa_Slicer_custom_gcode_per_print_z.xml"];
/// Settings are text of a few hundred kilobytes. Larger ones are not read.
const MAX_SETTINGS_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Printed,
    /// It is cut out of its object.
    Negative,
    /// It changes the settings within it.
    Modifier,
    /// It blocks or enforces supports.
    Support,
}

/// One part of an object.
#[derive(Clone, Default)]
pub struct Volume {
    /// The id of its component's object, or else its triangles.
    pub id: Option<u32>,
    pub triangles: Option<Range<usize>>,
    pub name: Option<Arc<str>>,
    pub role: Role,
    /// Counted from 1. 0 means the object's.
    pub filament: u32,
}

#[derive(Default)]
pub struct ObjectSettings {
    pub name: Option<Arc<str>>,
    pub filament: u32,
    pub volumes: Vec<Volume>,
}

#[derive(Default)]
pub struct PlateSettings {
    pub number: u32,
    pub name: String,
    /// Each object's id, and which of the items that place it is meant.
    pub instances: Vec<(u32, u32)>,
}

#[derive(Default)]
pub struct Project {
    /// By their ids in the root part.
    pub objects: HashMap<u32, ObjectSettings>,
    pub plates: Vec<PlateSettings>,
    pub filaments: Vec<Vec4>,
    /// Whether the print changes its filament at some height.
    pub changes_by_layer: bool,
}

/// The element that the next `metadata` is about.
#[derive(Clone, Copy)]
enum Subject {
    Nothing,
    Object(u32),
    Plate,
}

impl Project {
    /// Each file that cannot be read goes to `warn`, since the model can do without it.
    pub fn read(package: &mut Package, space: ColorSpace, mut warn: impl FnMut(String)) -> Self {
        let mut project = Self::default();
        let names = [&OBJECT_SETTINGS[..], &[PRUSA_FILAMENTS, BAMBU_FILAMENTS], &LAYER_COMMANDS].concat();
        for name in names {
            if package.contains(name) {
                project
                    .read_file(package, name, space)
                    .unwrap_or_else(|cause| warn(format!("the slicer's settings are left out: {cause}")));
            }
        }
        project
    }

    fn read_file(&mut self, package: &mut Package, name: &str, space: ColorSpace) -> Result<(), String> {
        if package.size(name) > MAX_SETTINGS_BYTES {
            return Err(format!("{name} is larger than the limit of {} MiB", MAX_SETTINGS_BYTES >> 20));
        }
        let mut subject = Subject::Nothing;
        let colors = match name {
            BAMBU_FILAMENTS => {
                bambu_filaments(&package.bytes(name)?).map_err(|cause| format!("{name}: {cause}"))?
            }
            PRUSA_FILAMENTS => prusa_filaments(&String::from_utf8_lossy(&package.bytes(name)?)),
            _ => {
                return package.for_each_tag(name, |tag| {
                    self.element(tag, &mut subject);
                    Ok(())
                });
            }
        };
        self.filaments =
            colors.iter().map(|text| color(text, space).map(visible)).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn element(&mut self, tag: &Tag, subject: &mut Subject) {
        match (tag.name(), *subject) {
            ("object", _) => *subject = tag.parsed("id").map_or(Subject::Nothing, Subject::Object),
            ("part" | "volume", Subject::Object(id)) => {
                let ends = tag.parsed::<usize>("firstid").zip(tag.parsed::<usize>("lastid"));
                self.objects.entry(id).or_default().volumes.push(Volume {
                    id: tag.parsed("id"),
                    triangles: ends.map(|(first, last)| first..last.saturating_add(1)),
                    role: role(&tag.get("subtype").unwrap_or_default()),
                    ..Volume::default()
                });
            }
            ("plate", _) => {
                self.plates
                    .push(PlateSettings { number: self.plates.len() as u32 + 1, ..PlateSettings::default() });
                *subject = Subject::Plate;
            }
            ("assemble", _) => *subject = Subject::Nothing,
            // Types 0 and 2 are a change of colour and a change of tool.
            ("layer" | "code", _) => self.changes_by_layer |= matches!(tag.parsed("type"), Some(0 | 2)),
            ("metadata", _) => {
                let [key, value] = ["key", "value"].map(|name| tag.get(name).unwrap_or_default());
                match (*subject, self.plates.last_mut()) {
                    (Subject::Object(id), _) => self.objects.entry(id).or_default().set(&key, &value),
                    (Subject::Plate, Some(plate)) => plate.set(&key, &value),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// The colour of a filament, counted from 1. Slicers take one that is not there for the first.
    pub fn filament(&self, number: u32) -> Option<Vec4> {
        self.filaments.get(number.saturating_sub(1) as usize).or(self.filaments.first()).copied()
    }
}

/// A colour that tells a filament from the first, in a file that does not say what they are.
pub fn stand_in_color(filament: u32, space: ColorSpace) -> Option<Vec4> {
    const COLORS: [[f32; 3]; 6] = [
        [0.8, 0.2, 0.2],
        [0.2, 0.4, 0.8],
        [0.2, 0.6, 0.3],
        [0.9, 0.7, 0.1],
        [0.5, 0.3, 0.7],
        [0.2, 0.2, 0.2],
    ];
    Some(space.decode(Vec3::from(COLORS[filament.checked_sub(2)? as usize % COLORS.len()])).extend(1.0))
}

impl ObjectSettings {
    /// An object's own settings come before its parts.
    fn set(&mut self, key: &str, value: &str) {
        let name = || Some(part_name(value)).filter(|name| !name.is_empty());
        let number = value.trim().parse().unwrap_or(0);
        match (key, self.volumes.last_mut()) {
            ("name", None) => self.name = name(),
            ("extruder", None) => self.filament = number,
            ("name", Some(volume)) => volume.name = name(),
            ("extruder", Some(volume)) => volume.filament = number,
            ("volume_type" | "part_type", Some(volume)) => volume.role = role(value),
            ("modifier", Some(volume)) if number == 1 && volume.role == Role::Printed => {
                volume.role = Role::Modifier
            }
            _ => {}
        }
    }

    /// The settings of the component at `index`. Parts with equal meshes share an id.
    pub fn component(&self, index: usize, id: u32) -> Option<&Volume> {
        let others = self.volumes.iter().take(4096);
        self.volumes.get(index).into_iter().chain(others).find(|volume| volume.id == Some(id))
    }
}

impl PlateSettings {
    fn set(&mut self, key: &str, value: &str) {
        match (key, value.trim().parse(), self.instances.last_mut()) {
            ("plater_name", ..) => self.name = part_name(value).to_string(),
            ("plater_id", Ok(number), _) => self.number = number,
            ("object_id", Ok(id), _) => self.instances.push((id, 0)),
            ("instance_id", Ok(number), Some((_, instance))) => *instance = number,
            _ => {}
        }
    }
}

fn role(name: &str) -> Role {
    match name {
        "negative_part" | "NegativeVolume" => Role::Negative,
        "modifier_part" | "ParameterModifier" => Role::Modifier,
        "support_blocker" | "support_enforcer" | "SupportBlocker" | "SupportEnforcer" => Role::Support,
        _ => Role::Printed,
    }
}

fn bambu_filaments(json: &[u8]) -> serde_json::Result<Vec<String>> {
    #[derive(serde::Deserialize)]
    struct Settings {
        #[serde(default)]
        filament_colour: Vec<String>,
    }
    serde_json::from_slice(json).map(|settings: Settings| settings.filament_colour)
}

/// From lines such as `; extruder_colour = "";#FF0000`. An extruder's colour wins over its filament's.
fn prusa_filaments(text: &str) -> Vec<String> {
    let values = |key: &str| -> Vec<&str> {
        let mut settings =
            text.lines().filter_map(|line| line.trim_start_matches([';', ' ']).split_once('='));
        let list = settings.find(|(own, _)| own.trim() == key).map(|(_, list)| list);
        list.into_iter()
            .flat_map(|list| list.split(';'))
            .map(|value| value.trim_matches(['"', ' ']))
            .collect()
    };
    let lists = [values("extruder_colour"), values("filament_colour")];
    let color = |k: usize| lists.iter().filter_map(|list| list.get(k).copied()).find(|text| !text.is_empty());
    (0..lists[0].len().max(lists[1].len())).map(|k| color(k).unwrap_or("#FF8000").to_owned()).collect()
}
