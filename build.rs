//! Compiles the proto, and tells the tests whether the published data sets are at hand.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=SLIDED_TEST_DATA");
    if env::var_os("SLIDED_TEST_DATA").is_some() {
        println!("cargo::rustc-cfg=test_data");
    }

    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["slided/v1/solver.proto"], ["proto"])?;
    let for_reflection = PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin");
    fs::write(for_reflection, descriptors.encode_to_vec())?;
    tonic_prost_build::configure().compile_fds(descriptors)?;
    Ok(())
}
