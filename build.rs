//! Compiles the proto, watches the web page, and tells the tests whether the published data sets
//! are at hand.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=SLIDED_TEST_DATA");
    if env::var_os("SLIDED_TEST_DATA").is_some() {
        println!("cargo::rustc-cfg=test_data");
    }
    // `include_dir!` cannot tell Cargo about files that are added or removed.
    #[cfg(feature = "server")]
    println!("cargo::rerun-if-changed=src/server/web/page");
    #[cfg(feature = "server")]
    compile_proto().expect("the proto compiles");
}

#[cfg(feature = "server")]
fn compile_proto() -> Result<(), Box<dyn std::error::Error>> {
    use std::fs;
    use std::path::PathBuf;

    use prost::Message;
    use tonic_prost_build::{Config, configure};

    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["slided/v1/solver.proto"], ["proto"])?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;

    let mut messages = Config::new();
    messages.enable_type_names();
    configure().build_server(false).compile_fds_with_config(descriptors.clone(), messages)?;

    // The server is generated apart from the client, because only it limits what it decodes.
    fs::create_dir_all(out.join("server"))?;
    configure()
        .build_client(false)
        .extern_path(".slided.v1", "crate::server::grpc::pb")
        .codec_path("crate::server::grpc::codec::LimitedCodec")
        .out_dir(out.join("server"))
        .compile_fds(descriptors)?;
    Ok(())
}
