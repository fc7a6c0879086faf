//! Turns an object's triangles into meshes, one for each look that they have.

use std::{collections::BTreeMap, ops::Range};

use glam::DVec3;

use super::{
    painting::Painting,
    part::Object,
    properties::{Finish, Layer, Properties},
};
use crate::{
    geometry::{TriangleMesh, Vertex, Welder},
    load::{MeshOptions, model::origin_for},
    memory::{Budget, cost},
};

/// What the triangles of one mesh have in common. Lower layers sort first, so they are drawn first.
#[derive(Clone, Copy, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Look {
    pub layer: usize,
    /// The filament that colours it, if nothing else does. 0 is that of its volume.
    pub filament: Option<u32>,
    pub textures: [Option<u32>; 2],
    pub finish: Option<Finish>,
}

pub struct Surfaces {
    pub meshes: Vec<(Look, TriangleMesh)>,
    /// What was taken off every position.
    pub origin: DVec3,
    pub warning: Option<&'static str>,
}

pub fn build(
    object: &Object,
    range: Range<usize>,
    properties: &Properties,
    options: &MeshOptions,
    budget: &mut Budget,
) -> Result<Surfaces, String> {
    let corners = object.triangles[range.clone()].as_flattened();
    let origin = origin_for(corners.iter().map(|&index| object.positions[index as usize]));
    // A slicer keeps each volume's vertices together.
    let first = corners.iter().copied().min().unwrap_or(0);
    let used = &object.positions[first as usize..=corners.iter().copied().max().unwrap_or(0) as usize];
    budget.claim_mesh(range.len(), used.len())?;
    let mut plain = TriangleMesh {
        positions: used.iter().map(|&position| (position - origin).as_vec3()).collect(),
        triangles: object.triangles[range.clone()]
            .iter()
            .map(|corners| corners.map(|index| index - first))
            .collect(),
        ..TriangleMesh::default()
    };
    let mut warning = None;
    if object.properties.is_empty() && object.usual_property.is_none() && object.painting.is_empty() {
        return Ok(Surfaces {
            meshes: vec![(Look { filament: Some(0), ..Look::default() }, plain)],
            origin,
            warning,
        });
    }
    // Normals come first, so that a change of colour leaves no mark in the shading.
    options.fill_normals(&mut plain);

    let mut painting = Painting::default();
    let mut layers = Vec::new();
    let mut welders = BTreeMap::<Look, Welder>::new();
    // The first round only learns which edges the painting halves.
    for is_last_round in [false, true].into_iter().skip(usize::from(object.painting.is_empty())) {
        for (triangle, number) in plain.triangles.iter().zip(range.clone()) {
            let corners = triangle.map(|index| plain.vertex(index));
            let mut pieces = Vec::new();
            if let Some(code) = object.painting.get(&number) {
                if !is_last_round {
                    budget
                        .claim(code.len() as u64 * 3 * size_of::<[Vertex; 3]>() as u64 / 2, "its painting")?;
                }
                if painting
                    .decode(code, corners, &mut |piece, filament| pieces.push((piece, filament)))
                    .is_none()
                {
                    warning = Some("some triangles' painting is malformed, and is left out");
                    pieces.clear();
                }
            }
            if !is_last_round {
                continue;
            }
            layers.clear();
            match object.properties.get(number).copied().flatten().or(object.usual_property) {
                _ if !pieces.is_empty() => {}
                Some(property) => warning = properties.layers(property, &mut layers).err().or(warning),
                None => layers.push(Layer::default()),
            }
            let painted = pieces
                .into_iter()
                .map(|(piece, filament)| (Look { filament: Some(filament), ..Look::default() }, piece));
            let layered = layers.iter().enumerate().map(|(number, layer)| dress(number, layer, corners));
            for (look, corners) in painted.chain(layered) {
                painting
                    .mend(corners, &mut |corners| add(welders.entry(look).or_default(), corners, budget))?;
            }
        }
    }
    let meshes = welders.into_iter().map(|(look, welder)| (look, welder.finish())).collect();
    Ok(Surfaces { meshes, origin, warning })
}

/// Gives a triangle's corners the colours and coordinates of its layer with this number.
fn dress(number: usize, layer: &Layer, corners: [Vertex; 3]) -> (Look, [Vertex; 3]) {
    let is_textured = layer.textures[0].is_some();
    let filament = (layer.colors.is_none() && !is_textured).then_some(0);
    let corner = |k: usize| Vertex {
        color: layer.colors.map(|colors| colors[k]),
        uv: is_textured.then_some(layer.uvs[k]),
        ..corners[k]
    };
    (Look { layer: number, filament, textures: layer.textures, finish: layer.finish }, [0, 1, 2].map(corner))
}

/// Layers and painting multiply triangles, so their memory is claimed as a mesh grows.
fn add(welder: &mut Welder, corners: [Vertex; 3], budget: &mut Budget) -> Result<(), String> {
    let count = welder.mesh.triangles.len();
    if count == 0 || count.is_power_of_two() {
        budget.claim(
            cost::MESH / 16 + count as u64 * (cost::TRIANGLE + cost::VERTEX),
            "its coloured triangles",
        )?;
    }
    let triangle = corners.map(|corner| welder.index(corner));
    welder.mesh.triangles.push(triangle);
    Ok(())
}
