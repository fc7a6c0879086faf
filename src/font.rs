//! The two typefaces, each cut down to Latin, Greek and Cyrillic. `assets/SOURCES.md` has their credits.

use std::sync::LazyLock;

use ab_glyph::FontRef;

/// For labels.
pub static PROPORTIONAL: LazyLock<FontRef> = LazyLock::new(|| parse(include_bytes!("../assets/inter.otf")));
/// For the overlay, whose tables and quotations need columns.
pub static MONOSPACED: LazyLock<FontRef> =
    LazyLock::new(|| parse(include_bytes!("../assets/jetbrains-mono.ttf")));

fn parse(bytes: &'static [u8]) -> FontRef<'static> {
    FontRef::try_from_slice(bytes).expect("the built-in fonts are sound")
}
