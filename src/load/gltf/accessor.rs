//! Typed views of a buffer, read by their own component type, so that quantized meshes work.

use glam::Vec4;

use self::Component::*;
use super::{
    container::Document,
    schema::{Accessor, Whole},
};

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    /// From OpenGL's number for it.
    fn of(Whole(code): Whole) -> Option<Self> {
        let codes = [(5120, I8), (5121, U8), (5122, I16), (5123, U16), (5125, U32), (5126, F32)];
        codes.into_iter().find(|(own, _)| *own == code).map(|(_, component)| component)
    }

    fn size(self) -> usize {
        match self {
            I8 | U8 => 1,
            I16 | U16 => 2,
            U32 | F32 => 4,
        }
    }
}

/// An accessor whose every element is known to lie within its bytes.
pub struct Reader<'a> {
    pub count: usize,
    /// Empty if every element is zero.
    bytes: &'a [u8],
    stride: usize,
    component: Component,
    components: usize,
    normalized: bool,
    /// The rising indices of the elements that are replaced, and their replacements.
    sparse: Option<Box<[Self; 2]>>,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document, index: Whole) -> Result<Self, String> {
        let accessor = index.entry(&document.root.accessors, "accessor")?;
        let unknown = || format!("accessor {index} has an unknown type");
        let components = match accessor.kind.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => return Err(unknown()),
        };
        let dense = |place: &Accessor, Whole(count): Whole, component_type: Whole, components: usize| {
            let component = Component::of(component_type).ok_or_else(unknown)?;
            let normalized = accessor.normalized;
            let zeros =
                Self { count, bytes: &[], stride: 0, component, components, normalized, sparse: None };
            let Some(view) = place.buffer_view else { return Ok(zeros) };
            let (bytes, stride) = document.view(view)?;
            let size = component.size() * components;
            let stride = stride.unwrap_or(size);
            let end =
                count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size));
            let bytes = end.and_then(|end| bytes.get(place.byte_offset.0..)?.get(..end));
            let bytes = bytes.ok_or_else(|| {
                format!("accessor {index} has {count} elements, more than its buffer view holds")
            })?;
            Ok::<_, String>(Self { bytes, stride, ..zeros })
        };

        let mut reader = dense(accessor, accessor.count, accessor.component_type, components)?;
        if let Some(sparse) = &accessor.sparse {
            let indices = dense(&sparse.indices, sparse.count, sparse.indices.component_type, 1)?;
            let values = dense(&sparse.values, sparse.count, accessor.component_type, components)?;
            reader.sparse = Some(Box::new([indices, values]));
        }
        Ok(reader)
    }

    /// Whether anything but zeros is stored for it.
    pub fn is_stored(&self) -> bool {
        !self.bytes.is_empty() || self.sparse.is_some()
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
