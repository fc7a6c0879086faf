//! Picks one of a file's variants, cameras or animations.

/// The index of the entry with this name, or else with this number, counted from 0 as glTF does.
pub fn choose<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    wanted: &str,
    kind: &str,
) -> Result<usize, String> {
    let count = names.clone().count();
    let numbered = wanted.parse().ok().filter(|&number| number < count);
    names.clone().position(|name| name == wanted).or(numbered).ok_or_else(|| {
        let listed: Vec<String> =
            names.take(50).enumerate().map(|(number, name)| format!("{number} `{name}`")).collect();
        let known = if count == 0 { "it has none".into() } else { format!("it has {}", listed.join(", ")) };
        format!("there is no {kind} `{wanted}`; {known}")
    })
}
