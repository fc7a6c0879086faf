//! Which parser a file goes to.

use std::path::Path;

use super::Source;
use crate::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Obj,
    Stl,
    Ply,
    Gltf,
    Fbx,
    ThreeMf,
    Tri,
    Grid,
}

const EXTENSIONS: [(&str, Format); 14] = [
    ("obj", Format::Obj),
    ("stl", Format::Stl),
    ("ply", Format::Ply),
    ("gltf", Format::Gltf),
    ("glb", Format::Gltf),
    ("fbx", Format::Fbx),
    ("3mf", Format::ThreeMf),
    ("tri", Format::Tri),
    ("tif", Format::Grid),
    ("tiff", Format::Grid),
    ("asc", Format::Grid),
    ("hgt", Format::Grid),
    ("topo", Format::Grid),
    ("png", Format::Grid),
];

/// Extensions of other formats of models, which a folder job reports.
const UNSUPPORTED: &str = "3dm 3ds abc amf blend brep c4d dae drc dwg dxf e57 f3d fcstd ifc iges igs ipt jt \
    ksplat las laz lwo ma max mb md2 md3 md5mesh off pcd prt pts scad skp sldasm sldprt splat spz step stp stpz \
    usd usda usdc usdz vox vrm vrml vtk vtp vtu wrl x3d x3db x_t xyz";

/// How some files start, what they are, and the format that may start so.
const SIGNATURES: [(&[u8], &str, Option<Format>); 11] = [
    (b"Kaydara FBX Binary", "an FBX file; rename it to .fbx", Some(Format::Fbx)),
    (b"glTF\x02", "a GLB file; rename it to .glb", Some(Format::Gltf)),
    (b"ply\n", "a PLY file; rename it to .ply", Some(Format::Ply)),
    (b"ply\r", "a PLY file; rename it to .ply", Some(Format::Ply)),
    (b"solid ", "an STL file; rename it to .stl", Some(Format::Stl)),
    (b"PK\x03\x04", "a ZIP archive; unpack it, or if it is 3MF rename it to .3mf", Some(Format::ThreeMf)),
    (b"\x89PNG", "a PNG picture", Some(Format::Grid)),
    (b"\x1f\x8b\x08", "compressed with gzip; unpack it first", None),
    (b"<!DOCTYPE html", "a web page, so the download went wrong", None),
    (b"<!doctype html", "a web page, so the download went wrong", None),
    (b"version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`", None),
];

impl Format {
    /// By the file's name, unless its contents plainly say that the name is wrong.
    pub fn of(source: &Source) -> Result<Self> {
        let extension = source.extension();
        let Some(&(_, format)) = EXTENSIONS.iter().find(|(known, _)| *known == extension) else {
            let known: Vec<&str> = Self::extensions().collect();
            let cause = match extension.as_str() {
                "" => "it has no extension; name its format with --input-format, as one of".into(),
                _ => format!(
                    "Rastrum does not open `.{extension}` files; give a .ron scene, or convert it to one of"
                ),
            };
            return Err(source.error(format_args!("{cause} .{}", known.join(", ."))));
        };
        if source.bytes.is_empty() {
            return Err(source.error("the file is empty"));
        }
        // The header of a binary STL file is free text, and an SRTM tile has no header.
        let arbitrary =
            extension == "hgt" || (format == Self::Stl && super::stl::has_binary_size(&source.bytes));
        match SIGNATURES
            .iter()
            .find(|(start, _, own)| source.bytes.starts_with(start) && *own != Some(format) && !arbitrary)
        {
            Some((_, what, _)) => {
                Err(source.error(format_args!("this is not a .{extension} file: it is {what}")))
            }
            None => Ok(format),
        }
    }

    /// Whether a file that is found in a folder is a model or a grid. PNG files there are textures.
    pub fn is_model(path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        EXTENSIONS.iter().any(|(known, _)| extension.eq_ignore_ascii_case(known) && *known != "png")
    }

    /// Whether it is a model in a format that is not read.
    pub fn is_unsupported(path: &Path) -> bool {
        has_extension(path, UNSUPPORTED)
    }

    /// The extensions of all the formats.
    pub fn extensions() -> impl Iterator<Item = &'static str> {
        EXTENSIONS.into_iter().map(|(extension, _)| extension)
    }
}

/// Whether the path ends in one of these, which spaces separate, in any letter case.
pub fn has_extension(path: &Path, extensions: &str) -> bool {
    path.extension().is_some_and(|own| extensions.split(' ').any(|known| own.eq_ignore_ascii_case(known)))
}
