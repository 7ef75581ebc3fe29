//! A composed resource without what Crossplane adds to every one, which says nothing of its template.

use tenon_pipeline::{INHERITED_LABELS, RESOURCE_NAME};
use tenon_value::{Map, Object, Value};

pub fn has_generated_name(object: &Map) -> bool {
    let prefix = object.metadata()["generateName"].text().trim_end_matches('-');
    // A long prefix is cut to leave room for the suffix.
    let stem = object.name().rsplit_once('-').map_or("", |(stem, _)| stem);
    !prefix.is_empty() && !stem.is_empty() && prefix.starts_with(stem)
}

pub fn without_bookkeeping(object: &Map) -> Map {
    let [composite, ..] = INHERITED_LABELS;
    let (mut tidy, composite) = (object.clone(), object.label(composite).unwrap_or_default());
    let metadata = tidy.child("metadata");
    if has_generated_name(object) {
        metadata.remove("name");
    }
    if metadata["generateName"].text().strip_suffix('-') == Some(composite) {
        metadata.remove("generateName");
    }
    INHERITED_LABELS.iter().for_each(|label| _ = metadata.child("labels").remove(label));
    metadata.child("annotations").remove(RESOURCE_NAME);
    let owners =
        metadata["ownerReferences"].items().iter().filter(|owner| owner["controller"] != Value::Bool(true));
    metadata.insert("ownerReferences", owners.cloned().collect::<Value>());
    for field in ["labels", "annotations", "ownerReferences"] {
        if metadata[field].entries().next().is_none() && metadata[field].items().is_empty() {
            metadata.remove(field);
        }
    }
    if metadata.is_empty() {
        tidy.remove("metadata");
    }
    tidy
}
