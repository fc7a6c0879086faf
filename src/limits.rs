//! The sizes past which input is refused. `docs/formats.md` lists them for users.

/// The largest width or height of a picture. The rasterizer's guard band sets it.
pub const PICTURE_SIDE: u32 = 16_384;
/// The largest width or height of a texture.
pub const TEXTURE_SIDE: u32 = 16_384;
/// An archive may unpack to this many times its size...
pub const UNPACKED_RATIO: u64 = 100;
/// ...and always to this many bytes.
pub const UNPACKED_ALWAYS: u64 = 256 << 20;
/// Bytes in one input file, or unpacked from one archive.
pub const FILE_BYTES: u64 = 8 << 30;
/// Bytes of memory that one file may take, with all that it names and its pictures.
pub const MEMORY: u64 = 8 << 30;
/// Letters that are kept of a name in a model.
pub const NAME_LETTERS: usize = 256;
/// Triangles, lines and points stored for one model.
pub const TRIANGLES: usize = 200_000_000;
/// Points in an elevation grid's file. Its mesh may have half as many as [`TRIANGLES`].
pub const GRID_POINTS: u64 = 1_000_000_000;
/// Triangles in a scene, counting each placement of a mesh.
pub const PLACED_TRIANGLES: u64 = 1_000_000_000;
/// Entities in a scene, after models and copies are expanded.
pub const ENTITIES: u64 = 2_000_000;
/// Levels of glTF nodes inside each other.
pub const NODE_NESTING: usize = 100_000;
/// Levels of children, models and 3MF components inside each other.
pub const NESTING: usize = 256;
/// The views that mirrors and glass show have at most this many times the picture's pixels.
pub const REFLECTED_PICTURES: u64 = 24;
/// The widest line or point, in pixels.
pub const LINE_WIDTH: f32 = 64.0;
