//! STL, binary and text. Its stored normals are often wrong, so only the winding counts.

use std::borrow::Cow;

use glam::{DVec3, UVec3, Vec3, Vec4};

use super::{
    Axis, Loader, MeshOptions, Model, Part, Source,
    model::origin_for,
    text::{finite, lines, quoted, words},
};
use crate::{
    Result,
    geometry::{TriangleMesh, Vertex, Welder},
    texture::{ColorSpace, srgb},
};

const HEADER: usize = 84;
const RECORD: usize = 50;
/// The vertices of this many triangles fit the cache.
const PIECE: usize = 1 << 15;

pub fn load(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let name = source.stem();
    let (mut mesh, origin, colors) = if is_text(&source.bytes) {
        let (mesh, origin) = read_text(source.into_text()?, loader)?;
        (mesh, origin, Vec::new())
    } else {
        read_binary(source, loader, options.space)?
    };
    let color = colors.first().copied().filter(|first| colors.iter().all(|color| color == first));
    if color.is_none() && !colors.is_empty() {
        options.fill_normals(&mut mesh);
        mesh = with_face_colors(&mesh, &colors);
    }
    Ok(Model {
        parts: vec![Part { color, ..Part::new(&name, options.geometry(mesh), None) }],
        origin,
        up: Axis::Z,
        ..Model::default()
    })
}

fn stated_count(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(HEADER - 4..)?.first_chunk()?) as usize)
}

pub fn has_binary_size(bytes: &[u8]) -> bool {
    stated_count(bytes)
        .is_some_and(|count| HEADER as u64 + RECORD as u64 * count as u64 == bytes.len() as u64)
}

/// Many binary files start with `solid` too, so the size and the zero bytes decide.
fn is_text(bytes: &[u8]) -> bool {
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    !has_binary_size(bytes) && (is_utf16 || !bytes.iter().take(HEADER + RECORD).any(|&byte| byte == 0))
}

/// The mesh, its origin, and each triangle's colour if the file has any.
fn read_binary(
    source: Source,
    loader: &mut Loader,
    space: ColorSpace,
) -> Result<(TriangleMesh, DVec3, Vec<Vec4>)> {
    let length = source.bytes.len();
    let stated = stated_count(&source.bytes)
        .ok_or_else(|| source.error_at_offset(length, "the file ends within its header"))?;
    let (records, rest) = source.bytes[HEADER..].as_chunks::<RECORD>();
    // A writer that streams leaves the count at 0.
    let count = if stated == 0 { records.len() + usize::from(rest.len() > 2) } else { stated };
    let records = records.get(..count).ok_or_else(|| {
        source.error_at_offset(
            length,
            format_args!(
                "the file ends after {} of {count} triangles; it is cut short or is not STL",
                records.len()
            ),
        )
    })?;
    // An interrupted copy or download leaves the length right and the rest zeros.
    let filled = records.iter().rposition(|record| *record != [0; RECORD]).map_or(0, |last| last + 1);
    if filled < count && (stated > 0 || filled == 0) {
        let cause =
            format!("the last {} of {count} triangles are all zeros; it may be cut short", count - filled);
        loader.warn(source.error_at_offset(HEADER + RECORD * filled, cause));
    }
    let records = &records[..filled];
    loader.budget.claim_mesh(filled, filled / 2).map_err(|cause| source.error(cause))?;
    if length - HEADER >= RECORD * (count + 1) {
        loader.warn(source.error_at_offset(
            HEADER + RECORD * count,
            format_args!("skipped what follows the {count} triangles that the header announces"),
        ));
    }

    let corners = |record: &[u8; RECORD]| {
        let number = |k: usize| f64::from(f32::from_le_bytes(record.as_chunks().0[k]));
        let corner = |k| DVec3::new(number(k), number(k + 1), number(k + 2));
        [corner(3), corner(6), corner(9)]
    };
    match records.iter().map(corners).position(|[a, b, c]| !(a + b + c).is_finite()) {
        Some(number) => {
            Err(source
                .error_at_offset(HEADER + number * RECORD, "this triangle has a corner that is not finite"))
        }
        None => {
            let (mesh, origin) = weld(records, corners);
            Ok((mesh, origin, colors(&source.bytes[..HEADER - 4], records, space)))
        }
    }
}

/// Each triangle's colour from the last two bytes of its record, or none.
///
/// There are two conventions, of five bits a channel. VisCAM sets the top bit for a colour, and
/// has blue lowest. Materialise Magics gives a default after `COLOR=` in the header, sets the top
/// bit where that applies, and has red lowest.
fn colors(header: &[u8], records: &[[u8; RECORD]], space: ColorSpace) -> Vec<Vec4> {
    const TOP_BIT: u16 = 1 << 15;
    let words = || records.iter().map(|record| u16::from_le_bytes([record[48], record[49]]));
    let after_key =
        memchr::memmem::find(header, b"COLOR=").and_then(|at| header[at + 6..].first_chunk::<3>());
    let default =
        after_key.map(|&bytes| space.decode(glam::U8Vec3::from(bytes).as_vec3() / 255.0).extend(1.0));
    let levels: [f32; 32] = std::array::from_fn(|level| space.decode_channel(level as f32 / 31.0));
    let unpack = |word: u16, shifts: [u32; 3]| {
        Vec3::from(
            (UVec3::splat(word.into()) >> UVec3::from(shifts) & 31)
                .to_array()
                .map(|level| levels[level as usize]),
        )
        .extend(1.0)
    };
    let first = words().next().unwrap_or(0);
    let is_uniform = words().all(|word| word == first);
    match default {
        // Writers that know nothing of colours fill the field with one value.
        Some(default) if is_uniform && (first == 0 || first >= TOP_BIT) => vec![default; records.len()],
        None if words().all(|word| word < TOP_BIT) || is_uniform && matches!(first, TOP_BIT | u16::MAX) => {
            Vec::new()
        }
        // MeshLab writes the header and the order of Magics, but the top bit of VisCAM.
        Some(_) if words().all(|word| word >= TOP_BIT) => {
            words().map(|word| unpack(word, [0, 5, 10])).collect()
        }
        Some(default) => {
            words().map(|word| if word < TOP_BIT { unpack(word, [0, 5, 10]) } else { default }).collect()
        }
        None => {
            let plain = space.convert_linear(srgb(0.8, 0.8, 0.8)).extend(1.0);
            words().map(|word| if word >= TOP_BIT { unpack(word, [10, 5, 0]) } else { plain }).collect()
        }
    }
}

fn with_face_colors(mesh: &TriangleMesh, colors: &[Vec4]) -> TriangleMesh {
    let mut welder = Welder::with_capacity(mesh.positions.len());
    for (triangle, &color) in mesh.triangles.iter().zip(colors) {
        let corners = triangle.map(|index| welder.index(Vertex { color: Some(color), ..mesh.vertex(index) }));
        welder.mesh.triangles.push(corners);
    }
    welder.finish()
}

fn read_text(source: Source, loader: &mut Loader) -> Result<(TriangleMesh, DVec3)> {
    // No facet is written in fewer bytes than this, and most take three times as many.
    let most = source.bytes.len() / 80;
    loader.budget.claim_mesh(most, 0).map_err(|cause| source.error(cause))?;
    let mut words =
        lines(&source.bytes).flat_map(|(line, text)| words(text).map(move |word| (line, word))).peekable();
    let mut triangles = Vec::new();
    let mut facet = Vec::new();
    // The line of the open facet, and whether the last solid was closed.
    let mut open = None;
    let mut closed = false;
    let mut first = true;
    while let Some((line, word)) = words.next() {
        // Some writers part a keyword, as in `end facet`.
        let parted = |(_, next): &(usize, &[u8])| {
            [&b"loop"[..], b"facet", b"solid"].iter().any(|rest| next.eq_ignore_ascii_case(rest))
        };
        let rest = word
            .eq_ignore_ascii_case(b"end")
            .then(|| words.next_if(|next| next.0 == line && parted(next)))
            .flatten();
        let word = &*rest.map_or(Cow::Borrowed(word), |(_, rest)| [word, rest].concat().into());
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        let starts = |keyword: &str| {
            word.get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword.as_bytes()))
        };
        if std::mem::take(&mut first) && !starts("solid") && !is("facet") {
            return Err(source.error_at(
                line,
                format_args!("expected `solid`, found {}; this is not an STL file", quoted(word)),
            ));
        }
        if is("vertex") && open.is_some() {
            let mut number = || {
                words
                    .next()
                    .map_or(Err("the file ends within a vertex".into()), |(_, word)| finite(word))
                    .map_err(|cause| source.error_at(line, cause))
            };
            facet.push(DVec3::new(number()?, number()?, number()?));
        } else if is("facet") && open.is_none() {
            open = Some(line);
            while words.next_if(|(own, word)| *own == line && !word.eq_ignore_ascii_case(b"vertex")).is_some()
            {
            }
        } else if is("endfacet") && open.take().is_some() {
            if facet.len() < 3 {
                return Err(
                    source.error_at(line, format_args!("this facet has {} vertices, not three", facet.len()))
                );
            }
            triangles.extend(facet[1..].windows(2).map(|pair| [facet[0], pair[0], pair[1]]));
            facet.clear();
        } else if open.is_none() && (starts("solid") || starts("endsolid") || is("end") || is("color")) {
            // A name runs to the end of its line, unless the whole file is that line.
            closed = starts("end");
            if is("color") {
                loader.warn(source.error("its `color` statements are not drawn"));
            }
            while words
                .next_if(|(own, word)| *own == line && (closed || !word.eq_ignore_ascii_case(b"facet")))
                .is_some()
            {}
        } else if !(is("outer") || is("outerloop") || is("loop") || is("endloop")) {
            return Err(source.error_at(line, format_args!("did not expect {} here", quoted(word))));
        }
    }
    if let Some(line) = open {
        return Err(source.error_at(line, "the file ends within this facet; it is cut short"));
    }
    if !closed && !triangles.is_empty() {
        loader.warn(source.error("there is no `endsolid`, so the file may be cut short"));
    }
    Ok(weld(&triangles, |&corners| corners))
}

/// A large mesh's table of vertices outgrows the cache. So each piece is welded on its own, and
/// only the sixth of its corners that are left are looked up there.
fn weld<T: Sync>(triangles: &[T], corners: impl Fn(&T) -> [DVec3; 3] + Sync) -> (TriangleMesh, DVec3) {
    let origin = origin_for(triangles.iter().flat_map(&corners));
    let weld_piece = |triangles: &[T]| {
        let mut welder = Welder::with_capacity(triangles.len());
        let mut index = |corner: DVec3| welder.index(Vertex::at((corner - origin).as_vec3()));
        let triangles =
            triangles.iter().map(&corners).map(|[a, b, c]| [index(a), index(b), index(c)]).collect();
        TriangleMesh { triangles, ..welder.finish() }
    };
    let mut whole = Welder::with_capacity(triangles.len() / 2);
    let mut add = |piece: &TriangleMesh| {
        let indices: Vec<u32> = piece.positions.iter().map(|&at| whole.index(Vertex::at(at))).collect();
        whole
            .mesh
            .triangles
            .extend(piece.triangles.iter().map(|corners| corners.map(|k| indices[k as usize])));
    };
    let last = triangles
        .chunks(PIECE)
        .fold(TriangleMesh::default(), |last, next| rayon::join(|| weld_piece(next), || add(&last)).0);
    add(&last);
    (whole.finish(), origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corners_are_shared_across_pieces() {
        let point = |k: usize| DVec3::new((k / 2) as f64, (k % 2) as f64, 0.0);
        let strip: Vec<usize> = (0..2 * PIECE + 5).collect();
        let (mesh, _) = weld(&strip, |&k| [point(k), point(k + 1), point(k + 2)]);
        assert_eq!(mesh.positions.len(), strip.len() + 2);
        assert!(mesh.triangles.into_iter().eq((0..strip.len() as u32).map(|k| [k, k + 1, k + 2])));
    }
}
