//! Shapes: meshes as they are authored, and the meshlets that they are drawn from.

mod bounds;
mod cluster;
mod facets;
mod grow;
mod lens;
mod lettering;
mod linings;
mod mesh;
mod meshlet;
mod normals;
mod packed;
mod partition;
mod random;
mod refine;
pub mod shapes;
mod solids;
mod subject;
mod terrain;
mod weld;

pub use bounds::Bounds;
pub use cluster::{Cluster, MeshletIndex};
pub use lens::Lens;
pub use lettering::{Align, Lettering};
pub use mesh::{Topology, TriangleMesh, Vertex};
pub use meshlet::{INNER_EDGES, MAX_TRIANGLES, Meshlet, REPEATED_EDGES, corner_rows};
pub use normals::Smoothing;
pub use packed::Geometry;
pub use partition::sortable;
pub use random::Random;
pub use shapes::Inside;
pub use subject::Subject;
pub use terrain::{Grid, GridFaces, GridNormals, Terrain};
pub use weld::{Welder, position_key};
