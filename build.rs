//! Generates the Rust code and the descriptor set from `proto/`, with no `protoc`.

#[cfg(not(feature = "client"))]
fn main() {}

#[cfg(feature = "client")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::{env, fs, path::PathBuf};

    println!("cargo:rerun-if-changed=proto");
    let mut compiler = protox::Compiler::new(["proto"])?;
    // Source info carries the comments, which reflection serves as the reference.
    compiler
        .include_source_info(true)
        .include_imports(true)
        .open_files(["eggladder/v1/egg_drop.proto", "eggladder/v1/snakes_ladders.proto"])?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    let mut config = tonic_prost_build::Config::new();
    config.enable_type_names();
    tonic_prost_build::configure()
        .extern_path(".google.rpc", "::tonic_types")
        // So that a new RPC breaks no one who implements the service traits.
        .generate_default_stubs(true)
        .compile_fds_with_config(compiler.file_descriptor_set(), config)?;

    // Our own server gets a private copy of the services, so the public ones keep tonic's defaults.
    fs::create_dir_all(out.join("server"))?;
    let private = tonic_prost_build::configure()
        .out_dir(out.join("server"))
        .extern_path(".google.rpc", "::tonic_types")
        .extern_path(".eggladder.v1", "crate::v1")
        .build_client(false)
        .codec_path("crate::server::grpc::codec::SmallBuffers");
    private.clone().compile_fds(compiler.file_descriptor_set())?;

    let mut health = protox::Compiler::new(["proto"])?;
    health.include_source_info(true).open_file("grpc/health/v1/health.proto")?;
    fs::write(out.join("server/health.bin"), health.encode_file_descriptor_set())?;
    private.compile_fds(health.file_descriptor_set())?;
    Ok(())
}
