//! A PLY header: the elements that follow, and the properties of each.

use crate::{
    Result,
    load::{
        Source,
        text::{Lines, Words, quoted, words},
    },
};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

impl Scalar {
    fn named(name: &[u8]) -> Result<Self, String> {
        Ok(match name {
            b"char" | b"int8" => Self::Signed(1),
            b"short" | b"int16" => Self::Signed(2),
            b"int" | b"int32" => Self::Signed(4),
            b"int64" => Self::Signed(8),
            b"uchar" | b"uint8" => Self::Unsigned(1),
            b"ushort" | b"uint16" => Self::Unsigned(2),
            b"uint" | b"uint32" => Self::Unsigned(4),
            b"uint64" => Self::Unsigned(8),
            b"float" | b"float32" => Self::Float(4),
            b"double" | b"float64" => Self::Float(8),
            _ => return Err(format!("expected a type such as `float` or `uchar`, found {}", quoted(name))),
        })
    }

    pub fn bytes(self) -> usize {
        let (Self::Signed(bytes) | Self::Unsigned(bytes) | Self::Float(bytes)) = self;
        bytes
    }
}

pub struct Property {
    /// In lower case.
    pub name: Vec<u8>,
    pub scalar: Scalar,
    /// The type of its length, if it is a list.
    pub length: Option<Scalar>,
}

pub struct Element {
    pub name: Vec<u8>,
    pub line: usize,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl Element {
    /// The index of the first property with one of these names, which spaces separate.
    pub fn find(&self, names: &str) -> Option<usize> {
        names
            .split(' ')
            .find_map(|name| self.properties.iter().position(|property| property.name == name.as_bytes()))
    }
}

pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// What `comment TextureFile` lines name.
    pub textures: Vec<String>,
}

impl Header {
    /// Leaves `lines` at the start of the body.
    pub fn read(source: &Source, lines: &mut Lines) -> Result<Self> {
        if !lines
            .find(|(_, text)| !text.trim_ascii().is_empty())
            .is_some_and(|(_, text)| text.trim_ascii().eq_ignore_ascii_case(b"ply"))
        {
            return Err(source.error_at(1, "expected `ply`; this is not a PLY file"));
        }
        let mut header = Self { encoding: Encoding::Text, elements: Vec::new(), textures: Vec::new() };
        let mut last_line = 1;
        for (line, text) in lines.by_ref() {
            let mut words = words(text);
            match &words.next().unwrap_or_default().to_ascii_lowercase()[..] {
                b"end_header" => return header.check_counts(source, lines.rest.len()),
                keyword => {
                    header.statement(keyword, words, line).map_err(|cause| source.error_at(line, cause))?
                }
            }
            last_line = line;
        }
        Err(source.error_at(last_line, "the file ends before `end_header`"))
    }

    fn statement(&mut self, keyword: &[u8], mut words: Words, line: usize) -> Result<(), String> {
        let mut next = || words.next().unwrap_or_default().to_ascii_lowercase();
        match (keyword, &next()[..]) {
            (b"format", b"ascii") => self.encoding = Encoding::Text,
            (b"format", b"binary_little_endian") => self.encoding = Encoding::LittleEndian,
            (b"format", b"binary_big_endian") => self.encoding = Encoding::BigEndian,
            (b"format", other) => return Err(format!("{} is not a PLY format", quoted(other))),
            (b"comment", b"texturefile") => self.textures.push(String::from_utf8_lossy(words.rest()).into()),
            (b"element", name) => {
                let word = next();
                let count = str::from_utf8(&word).ok().and_then(|text| text.parse().ok());
                let count = count.ok_or_else(|| format!("expected a count, found {}", quoted(&word)))?;
                self.elements.push(Element { name: name.to_vec(), line, count, properties: Vec::new() });
            }
            (b"property", kind) => {
                let length = (kind == b"list").then(|| Scalar::named(&next())).transpose()?;
                let scalar = if length.is_some() { Scalar::named(&next())? } else { Scalar::named(kind)? };
                let element = self.elements.last_mut().ok_or("a property comes before any element")?;
                element.properties.push(Property { name: next(), scalar, length });
            }
            // Passing over a damaged declaration would shift or drop the data.
            _ if ["format", "element", "property"]
                .iter()
                .any(|known| memchr::memmem::find(keyword, known.as_bytes()).is_some()) =>
            {
                return Err(format!("expected `format`, `element` or `property`, found {}", quoted(keyword)));
            }
            // Some writers put remarks in the header without `comment`.
            _ => {}
        }
        Ok(())
    }

    /// Refuses counts that the body cannot hold, before anything is allocated for them.
    fn check_counts(mut self, source: &Source, body: usize) -> Result<Self> {
        self.elements.retain(|element| !element.properties.is_empty());
        let mut left = body + usize::from(self.encoding == Encoding::Text);
        for Element { name, line, count, properties } in &self.elements {
            let least = |property: &Property| {
                if self.encoding == Encoding::Text {
                    2
                } else {
                    property.length.unwrap_or(property.scalar).bytes()
                }
            };
            left = left.checked_sub(count.saturating_mul(properties.iter().map(least).sum())).ok_or_else(|| {
                source.error_at(*line, format_args!("{count} of {} cannot fit in the {body} bytes after the header; the file is cut short", quoted(name)))
            })?;
        }
        Ok(self)
    }
}
