//! Chooses the build items of one plate.

use hashbrown::{HashMap, HashSet};

use super::{part::Reference, project::Project};
use crate::load::{Plate, PlateSummary};

/// The items to draw, and what is on each plate.
pub fn choose<'a>(
    build: &'a [Reference],
    project: &Project,
    wanted: Plate,
) -> Result<(Vec<&'a Reference>, Vec<PlateSummary>), String> {
    // An object's instances are the items that place it, in order.
    let mut counts = HashMap::new();
    let instance = |item: &'a Reference| {
        let count = counts.entry(item.object).or_insert(0_u32);
        (item, (item.object, std::mem::replace(count, *count + 1)))
    };
    let items: Vec<_> = build.iter().map(instance).collect();
    let present: HashSet<_> = items.iter().map(|(_, instance)| *instance).collect();

    let plates = &project.plates;
    let chosen = match wanted {
        Plate::All => None,
        Plate::Number(1) if plates.is_empty() => None,
        Plate::First => {
            plates.iter().find(|plate| plate.instances.iter().any(|instance| present.contains(instance)))
        }
        Plate::Number(number) => Some(
            plates
                .iter()
                .find(|plate| plate.number == number)
                .ok_or_else(|| format!("there is no plate {number}: it has {}", plates.len().max(1)))?,
        ),
    };
    let on_plate: Option<HashSet<_>> = chosen.map(|plate| plate.instances.iter().collect());
    let is_shown =
        |instance: &(u32, u32)| on_plate.as_ref().is_none_or(|on_plate| on_plate.contains(instance));
    let mut shown: Vec<&Reference> =
        items.iter().filter(|(_, instance)| is_shown(instance)).map(|(item, _)| *item).collect();
    // As in the slicer's own picture, what is switched off is left out, unless all is.
    if shown.iter().any(|item| item.printable) {
        shown.retain(|item| item.printable);
    }

    let name = |&(id, _): &(u32, u32)| {
        let own = project.objects.get(&id).and_then(|object| object.name.as_deref());
        own.map_or_else(|| format!("object {id}"), String::from)
    };
    let summaries = plates.iter().map(|plate| PlateSummary {
        number: plate.number,
        name: plate.name.clone(),
        objects: plate.instances.iter().map(name).collect(),
        shown: chosen.is_none_or(|chosen| chosen.number == plate.number),
    });
    Ok((shown, summaries.collect()))
}
