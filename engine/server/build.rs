//! Compiles the protocol's declarations into the descriptors that reflection serves.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost::Message;

const DECLARATIONS: &str = "../pipeline/proto/run_function.proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={DECLARATIONS}");
    let (out, v1) = (PathBuf::from(env::var("OUT_DIR")?), fs::read_to_string(DECLARATIONS)?);
    let files = ["v1", "v1beta1"].map(|version| (format!("run_function_{version}.proto"), version));
    for (name, version) in &files {
        fs::write(out.join(name), v1.replace("fn.proto.v1;", &format!("fn.proto.{version};")))?;
    }
    let mut compiler = protox::Compiler::new([&out])?;
    compiler.include_imports(true).open_files(files.map(|(name, _)| name))?;
    Ok(fs::write(out.join("descriptors.bin"), compiler.file_descriptor_set().encode_to_vec())?)
}
