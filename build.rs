//! Compiles the proto, and tells the tests whether the published data sets are at hand.

fn main() {
    println!("cargo::rerun-if-env-changed=SLIDED_TEST_DATA");
    if std::env::var_os("SLIDED_TEST_DATA").is_some() {
        println!("cargo::rustc-cfg=test_data");
    }
}
