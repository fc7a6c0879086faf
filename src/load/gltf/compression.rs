//! Draco and meshopt. Each is decoded into plain buffer views, so the rest of the loader sees neither.

use std::collections::HashMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointAttribute, PointIndex};
use meshoptimizer_rs::{Limits, Workspace, codec};
use serde::Deserialize;
use serde_json::Value;

use super::{
    container::Document,
    primitive,
    schema::{Accessor, Attributes, BufferView, Whole},
};
use crate::{
    load::decoder::decoded,
    memory::{Budget, cost},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meshopt {
    #[serde(flatten)]
    source: BufferView,
    count: Whole,
    mode: String,
    #[serde(default)]
    filter: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Draco {
    buffer_view: Whole,
    /// Each one's id in the stream.
    attributes: Attributes,
}

pub fn decompress(document: &mut Document, budget: &mut Budget) -> Result<(), String> {
    for index in 0..document.root.buffer_views.len() {
        let extensions = &document.root.buffer_views[index].extensions;
        if let Some(json) =
            extensions.get("EXT_meshopt_compression").or(extensions.get("KHR_meshopt_compression"))
        {
            let bytes = unpack_meshopt(document, json, budget)
                .map_err(|cause| format!("buffer view {index}: {cause}"))?;
            let byte_stride = document.root.buffer_views[index].byte_stride;
            document.root.buffer_views[index] = BufferView { byte_stride, ..document.add_buffer(bytes) };
        }
    }

    // Primitives with different materials may share one stream.
    let mut known = HashMap::new();
    for mesh in 0..document.root.meshes.len() {
        for number in 0..document.root.meshes[mesh].primitives.len() {
            let Some(json) =
                document.root.meshes[mesh].primitives[number].extensions.get("KHR_draco_mesh_compression")
            else {
                continue;
            };
            let key = json.to_string();
            if !known.contains_key(&key) {
                let unpacked = unpack_draco(document, [mesh, number], budget)
                    .map_err(|cause| format!("mesh {mesh}: {cause}"))?;
                known.insert(key.clone(), unpacked);
            }
            let (attributes, indices) = known[&key].clone();
            let primitive = &mut document.root.meshes[mesh].primitives[number];
            primitive.attributes.extend(attributes);
            primitive.indices = indices;
            primitive.mode =
                Some(Whole(if indices.is_some() { primitive::TRIANGLES } else { primitive::POINTS }));
        }
    }
    Ok(())
}

fn unpack_meshopt(document: &Document, json: &Value, budget: &mut Budget) -> Result<Vec<u8>, String> {
    let Meshopt { source, count: Whole(count), mode, filter } =
        Meshopt::deserialize(json).map_err(|cause| cause.to_string())?;
    let Whole(stride) = source.byte_stride;
    budget.claim(count.saturating_mul(stride) as u64, "its meshopt data")?;
    let packed = document.bytes(&source)?;
    let decode = match mode.as_str() {
        "ATTRIBUTES" => codec::decode_vertex_buffer,
        "TRIANGLES" => codec::decode_index_buffer,
        "INDICES" => codec::decode_index_sequence,
        other => return Err(format!("meshopt has no mode `{other}`")),
    };
    let filter: fn(&mut [u8], usize, usize, &mut Workspace) -> _ = match filter.as_str() {
        "" | "NONE" => |_, _, _, _| Ok(()),
        "OCTAHEDRAL" => codec::decode_filter_oct,
        "QUATERNION" => codec::decode_filter_quat,
        "EXPONENTIAL" => codec::decode_filter_exp,
        "COLOR" => codec::decode_filter_color,
        other => return Err(format!("meshopt has no filter `{other}`")),
    };
    decoded("meshopt data", || {
        let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
        let mut bytes = decode(count, stride, packed, workspace)?;
        filter(&mut bytes, count, stride, workspace).map(|()| bytes)
    })
}

/// New accessors for one primitive's attributes, and for its indices unless it is a point cloud.
fn unpack_draco(
    document: &mut Document,
    [mesh, number]: [usize; 2],
    budget: &mut Budget,
) -> Result<(Attributes, Option<Whole>), String> {
    let primitive = &document.root.meshes[mesh].primitives[number];
    let draco = Draco::deserialize(&primitive.extensions["KHR_draco_mesh_compression"])
        .map_err(|cause| cause.to_string())?;
    let announced = primitive.attributes.clone();
    // Encoders split and join vertices after the counts are written, so those are only a guide.
    let (triangles, vertices) = primitive::counts(&document.root, primitive);
    let most = (triangles.max(vertices) as u64).saturating_mul(3).saturating_add(1024);
    budget.claim_scratch(most.saturating_mul(cost::VERTEX), "its Draco data")?;
    let limits = DecodeLimits::default()
        .with_max_points(most)
        .with_max_faces(most)
        .with_max_decoded_bytes(most * cost::VERTEX);
    let (packed, _) = document.view(draco.buffer_view)?;
    let mut unpacked = draco_core::Mesh::new();
    decoded("Draco data", || {
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(packed).with_limits(limits), &mut unpacked)
            .map_err(|cause| cause.to_string())
    })?;

    let mut attributes = Attributes::new();
    for (name, Whole(id)) in draco.attributes {
        let own = unpacked
            .attribute_by_unique_id(id as u32)
            .ok_or_else(|| format!("its Draco data has no {name}"))?;
        let normalized = announced
            .get(&name)
            .and_then(|index| document.root.accessors.get(index.0))
            .is_some_and(|own| own.normalized);
        budget.claim(
            (unpacked.num_points() as u64).saturating_mul(own.byte_stride() as u64),
            "its Draco data",
        )?;
        let (accessor, bytes) = plain_attribute(own, unpacked.num_points())
            .ok_or_else(|| format!("its Draco {name} is malformed"))?;
        attributes.insert(name, document.add_accessor(Accessor { normalized, ..accessor }, bytes));
    }
    budget.claim(12 * unpacked.num_faces() as u64, "its Draco data")?;
    let corners: Vec<u8> =
        unpacked.faces().as_flattened().iter().flat_map(|corner| corner.0.to_le_bytes()).collect();
    let indices = Accessor {
        component_type: Whole(5125),
        count: Whole(corners.len() / 4),
        kind: "SCALAR".into(),
        ..Accessor::default()
    };
    Ok((attributes, (!corners.is_empty()).then(|| document.add_accessor(indices, corners))))
}

/// An attribute with a value for each point, where Draco stores each distinct value once.
fn plain_attribute(attribute: &PointAttribute, points: usize) -> Option<(Accessor, Vec<u8>)> {
    let component_type = match attribute.data_type() {
        DataType::Int8 => 5120,
        DataType::Uint8 => 5121,
        DataType::Int16 => 5122,
        DataType::Uint16 => 5123,
        DataType::Int32 | DataType::Uint32 => 5125,
        DataType::Float32 => 5126,
        _ => return None,
    };
    let components = usize::from(attribute.num_components());
    let kind = *["SCALAR", "VEC2", "VEC3", "VEC4"].get(components.checked_sub(1)?)?;
    let size = components * attribute.data_type().byte_length();
    let mut bytes = Vec::with_capacity(points * size);
    for point in 0..points as u32 {
        let start = attribute.mapped_index(PointIndex(point)).0 as usize * attribute.byte_stride() as usize;
        bytes.extend_from_slice(attribute.buffer().data().get(start..start + size)?);
    }
    Some((
        Accessor {
            component_type: Whole(component_type),
            count: Whole(points),
            kind: kind.into(),
            ..Accessor::default()
        },
        bytes,
    ))
}
