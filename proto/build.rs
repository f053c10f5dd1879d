//! Compiles the .proto files with protox, so that building needs no protoc.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use protox::Compiler;

/// Compiles every file of some packages, with what they import.
fn compile(packages: &[&str]) -> Result<Compiler, Box<dyn Error>> {
    let mut files = Vec::new();
    for package in packages {
        for entry in Path::new(package).read_dir()? {
            files.push(entry?.path());
        }
    }
    files.sort();
    let mut compiler = Compiler::new(["."])?;
    compiler.include_source_info(true).include_imports(true).open_files(files)?;
    Ok(compiler)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=groundswell");
    let public = compile(&["groundswell/v1"])?.encode_file_descriptor_set();
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("public.bin"), public)?;

    let all = compile(&["groundswell/v1", "groundswell/worker/v1", "groundswell/journal/v1"])?;
    // Sorted maps encode the same way every time, which comparing requests relies on.
    tonic_prost_build::configure().bytes(".").btree_map(".").compile_fds(all.file_descriptor_set())?;
    Ok(())
}
