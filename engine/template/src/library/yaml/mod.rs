//! `toYaml` and `fromYaml`. They follow yaml.v3, not the version that reads the template's output.

mod read;
mod write;

use super::binding::Table;

pub fn register(table: &mut Table) {
    table.add("toYaml", write::to_yaml);
    table.add("fromYaml", read::from_yaml);
}
