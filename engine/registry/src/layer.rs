//! Looks for one file at the root of a layer, without unpacking anything else.

use std::io::{BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;

use crate::contents::Fault;

const MAX_PACKAGE_BYTES: u64 = 512 << 20;
/// How much of a layer is decompressed in the search.
const MAX_UNPACKED_BYTES: u64 = 2 << 30;

/// What a layer does about the file.
pub enum Finding {
    Read,
    /// It hides that of the layers below.
    Removed,
    Nothing,
}

/// Hands the file to `read`, if the layer has it.
pub fn search(
    layer: impl Read,
    wanted: &str,
    read: impl FnOnce(&mut dyn BufRead) -> Result<(), Fault>,
) -> Result<Finding, Fault> {
    let mut archive = tar::Archive::new(decompressed(layer)?);
    let mut finding = Finding::Nothing;
    // Raw, or the library would read a long name of any size into memory. The names that matter are short.
    for entry in archive.entries().map_err(Fault::damaged)?.raw(true) {
        let entry = entry.map_err(Fault::damaged)?;
        if entry.raw_file_position().saturating_add(entry.size()) > MAX_UNPACKED_BYTES {
            return Err(Fault::Limit(format!(
                "a layer unpacks to more than {} GiB",
                MAX_UNPACKED_BYTES >> 30
            )));
        }
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        match name.trim_start_matches("./").trim_start_matches('/') {
            name if name == wanted && !entry.header().entry_type().is_file() => {
                return Err(Fault::Invalid(format!("its {wanted} is not a regular file")));
            }
            name if name == wanted && entry.size() > MAX_PACKAGE_BYTES => {
                let limit = MAX_PACKAGE_BYTES >> 20;
                return Err(Fault::Limit(format!("its {wanted} is larger than {limit} MiB")));
            }
            name if name == wanted => {
                let size = entry.size();
                let mut stream = BufReader::new(entry).take(size);
                read(&mut stream)?;
                let is_whole = stream.limit() == 0;
                return is_whole
                    .then_some(Finding::Read)
                    .ok_or_else(|| Fault::Invalid(format!("its {wanted} is cut short")));
            }
            name if name
                .strip_prefix(".wh.")
                .is_some_and(|hidden| [wanted, ".wh..opq"].contains(&hidden)) =>
            {
                finding = Finding::Removed
            }
            _ => {}
        }
    }
    Ok(finding)
}

/// Goes by the content, since media types are often wrong.
fn decompressed<'a>(layer: impl Read + 'a) -> Result<Box<dyn Read + 'a>, Fault> {
    let mut layer = BufReader::new(layer);
    match layer.fill_buf().map_err(Fault::damaged)? {
        [0x1f, 0x8b, ..] => Ok(Box::new(MultiGzDecoder::new(layer))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            Err(Fault::invalid("a layer is compressed with zstd, and only gzip is read"))
        }
        _ => Ok(Box::new(layer)),
    }
}
