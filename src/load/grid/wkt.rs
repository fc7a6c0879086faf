//! Well-known text, the tree of `KEYWORD["name", 1.0, CHILD[...]]` that describes a coordinate system.

/// No real description is nested half as deeply.
const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub struct Node<'a> {
    pub keyword: &'a str,
    /// Its texts, numbers and bare words.
    pub values: Vec<&'a str>,
    pub children: Vec<Self>,
}

impl<'a> Node<'a> {
    /// A node without a keyword, around all that the text holds. What is malformed is passed over.
    pub fn parse(mut text: &'a str) -> Self {
        Self::contents("", &mut text, 0)
    }

    fn contents(keyword: &'a str, text: &mut &'a str, depth: usize) -> Self {
        let mut node = Self { keyword, ..Self::default() };
        while let Some(at) = text.find(['[', ']', '(', ')', ',', '"']).filter(|_| depth < MAX_DEPTH) {
            let word = text[..at]
                .rsplit([' ', '=', '\n', '\t'])
                .find(|word| !word.trim().is_empty())
                .unwrap_or("")
                .trim();
            let mark = text.as_bytes()[at];
            *text = &text[at + 1..];
            match mark {
                b'[' | b'(' => node.children.push(Self::contents(word, text, depth + 1)),
                b'"' => {
                    let (quoted, rest) = text.split_once('"').unwrap_or_default();
                    node.values.push(quoted);
                    *text = rest;
                }
                _ => node.values.extend(Some(word).filter(|word| !word.is_empty())),
            }
            if matches!(mark, b']' | b')') && depth > 0 {
                break;
            }
        }
        node
    }

    /// Whether its keyword is one of these, which spaces separate.
    pub fn is(&self, keywords: &str) -> bool {
        keywords.split(' ').any(|keyword| self.keyword.eq_ignore_ascii_case(keyword))
    }

    /// The first node below it that passes the test, the nearest first.
    pub fn find_where(&self, test: &impl Fn(&Self) -> bool) -> Option<&Self> {
        self.children
            .iter()
            .find(|child| test(child))
            .or_else(|| self.children.iter().find_map(|child| child.find_where(test)))
    }

    pub fn find(&self, keywords: &str) -> Option<&Self> {
        self.find_where(&|node| node.is(keywords))
    }

    /// Its first value, in lower case and with spaces for underscores.
    pub fn name(&self) -> String {
        self.values.first().unwrap_or(&"").to_lowercase().replace('_', " ")
    }

    /// The number after its name.
    pub fn number(&self) -> Option<f64> {
        self.values.get(1)?.parse().ok()
    }
}
