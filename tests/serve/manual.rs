//! The examples of a page of the manual.

/// The contents of its code blocks in a language.
pub fn blocks<'p>(page: &'p str, language: &'p str) -> impl Iterator<Item = &'p str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// The YAML blocks that start with a file's name in a comment.
pub fn files(page: &str) -> impl Iterator<Item = (&str, &str)> {
    blocks(page, "yaml").filter_map(|block| block.strip_prefix("# ")?.split_once('\n'))
}

/// One of its [`files`].
pub fn file<'p>(page: &'p str, name: &str) -> &'p str {
    files(page).find(|(known, _)| *known == name).expect("the page has this file").1
}
