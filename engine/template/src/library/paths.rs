//! Slash-separated paths. Upstream runs on Linux, so the `os` forms are the same on every system.

use super::binding::Table;
use crate::data::Text;

pub fn register(table: &mut Table) {
    table.add("base osBase", |path: Text| match path.split(is_slash).rfind(|name| !name.is_empty()) {
        Some(name) => Text::from(name),
        None => if path.is_empty() { "." } else { "/" }.into(),
    });
    table.add("dir osDir", |path: Text| clean(&path[..path.len() - last_name(&path).len()]));
    table.add("clean osClean", |path: Text| clean(&path));
    table.add("ext osExt", |path: Text| {
        let name = last_name(&path);
        Text::from(&name[name.iter().rposition(|&byte| byte == b'.').unwrap_or(name.len())..])
    });
    table.add("isAbs osIsAbs", |path: Text| path.starts_with(b"/"));
}

fn is_slash(byte: &u8) -> bool {
    *byte == b'/'
}

fn last_name(path: &[u8]) -> &[u8] {
    path.rsplit(is_slash).next().unwrap_or_default()
}

fn clean(path: &[u8]) -> Vec<u8> {
    let root = usize::from(path.starts_with(b"/"));
    let mut out = path[..root].to_vec();
    for name in path.split(is_slash).filter(|name| !matches!(*name, [] | b".")) {
        let last = last_name(&out);
        if name == b".." && !matches!(last, [] | b"..") {
            out.truncate((out.len() - last.len()).saturating_sub(1).max(root));
        } else if name != b".." || root == 0 {
            out.extend((out.len() > root).then_some(b'/'));
            out.extend_from_slice(name);
        }
    }
    if out.is_empty() { b".".to_vec() } else { out }
}
