//! Shapes: meshes as they are authored, and the meshlets that they are drawn from.

mod bounds;
mod cluster;
mod lens;
mod mesh;
mod meshlet;
mod normals;
mod partition;
mod solids;

pub use bounds::Bounds;
pub use cluster::{Cluster, Geometry, MeshletIndex};
pub use lens::Lens;
pub use mesh::{Topology, TriangleMesh, Vertex, Welder};
pub use meshlet::{Meshlet, corner_rows};
pub use normals::{DEFAULT_CREASE, Smoothing};
pub use partition::sortable;
