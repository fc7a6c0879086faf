//! Typed views of a buffer, read by their own component type, so that quantized meshes work.

use glam::Vec4;
use gltf::json::{
    Accessor, Index,
    accessor::ComponentType::{self, *},
    validation::Checked::Valid,
};

use super::{container::Document, entry};

/// An accessor whose every element is known to lie within its bytes.
pub struct Reader<'a> {
    pub count: usize,
    /// Empty if every element is zero.
    bytes: &'a [u8],
    stride: usize,
    component: ComponentType,
    components: usize,
    normalized: bool,
    /// The rising indices of the elements that are replaced, and their replacements.
    sparse: Option<Box<[Self; 2]>>,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document, index: Index<Accessor>) -> Result<Self, String> {
        let accessor = entry(&document.root.accessors, index, "accessor")?;
        let (Valid(component), Valid(kind)) = (accessor.component_type, accessor.type_) else {
            return Err(format!("accessor {index} has an unknown type"));
        };
        let offset = |offset: gltf::json::validation::USize64| offset.0 as usize;
        let within = |view, offset: usize, count: usize, component: ComponentType, components: usize| {
            let (size, (bytes, stride)) = (component.size() * components, document.view(view)?);
            let stride = stride.unwrap_or(size);
            let end =
                count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size));
            let bytes = end.and_then(|end| bytes.get(offset..)?.get(..end)).ok_or_else(|| {
                format!("accessor {index} has {count} elements, more than its buffer view holds")
            })?;
            Ok::<_, String>(Self {
                count,
                bytes,
                stride,
                component,
                components,
                normalized: accessor.normalized,
                sparse: None,
            })
        };

        let (count, components) = (accessor.count.0 as usize, kind.multiplicity());
        let mut reader = match accessor.buffer_view {
            Some(view) => {
                within(view, accessor.byte_offset.map_or(0, offset), count, component.0, components)?
            }
            None => Self {
                count,
                bytes: &[],
                stride: 0,
                component: component.0,
                components,
                normalized: false,
                sparse: None,
            },
        };
        if let Some(sparse) = &accessor.sparse {
            let (Valid(index_type), replaced) = (sparse.indices.component_type, sparse.count.0 as usize)
            else {
                return Err(format!("accessor {index} has sparse indices of an unknown type"));
            };
            let indices = within(
                sparse.indices.buffer_view,
                offset(sparse.indices.byte_offset),
                replaced,
                index_type.0,
                1,
            )?;
            reader.sparse = Some(Box::new([
                indices,
                within(
                    sparse.values.buffer_view,
                    offset(sparse.values.byte_offset),
                    replaced,
                    component.0,
                    components,
                )?,
            ]));
        }
        Ok(reader)
    }

    /// Whether its count is backed by bytes, and so is no larger than the file.
    pub fn is_stored(&self) -> bool {
        !self.bytes.is_empty()
            || self.sparse.as_ref().is_some_and(|sparse| sparse[0].count >= self.count / 1000)
    }

    pub fn components(&self) -> usize {
        self.components
    }

    /// One component of one element, which must be below `count`. Missing components are 0.
    pub fn number(&self, element: usize, component: usize) -> f64 {
        if let Some([indices, values]) = self.sparse.as_deref() {
            let (mut low, mut high) = (0, indices.count);
            while low < high {
                let middle = low.midpoint(high);
                match indices.raw(middle, 0).total_cmp(&(element as f64)) {
                    std::cmp::Ordering::Equal => return values.number(middle, component),
                    std::cmp::Ordering::Less => low = middle + 1,
                    std::cmp::Ordering::Greater => high = middle,
                }
            }
        }
        let value = self.raw(element, component);
        match self.component {
            I8 if self.normalized => (value / 127.0).max(-1.0),
            U8 if self.normalized => value / 255.0,
            I16 if self.normalized => (value / 32767.0).max(-1.0),
            U16 if self.normalized => value / 65535.0,
            _ => value,
        }
    }

    /// The first four components of one element.
    pub fn vector(&self, element: usize) -> Vec4 {
        Vec4::from_array([0, 1, 2, 3].map(|component| self.number(element, component) as f32))
    }

    /// Colours and weights are always fractions, whatever the file says.
    pub fn into_fractions(self) -> Self {
        Self { normalized: true, ..self }
    }

    fn raw(&self, element: usize, component: usize) -> f64 {
        if self.bytes.is_empty() || component >= self.components {
            return 0.0;
        }
        let bytes = &self.bytes[element * self.stride + component * self.component.size()..];
        match self.component {
            I8 => (bytes[0] as i8).into(),
            U8 => bytes[0].into(),
            I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}
