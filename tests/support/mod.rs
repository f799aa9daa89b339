//! What the test programs share.

#![allow(dead_code, reason = "each test program uses its own part")]

use std::path::{Path, PathBuf};

/// A file of the published data sets. Tests that call this carry
/// `#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]`.
pub fn data(name: &str) -> PathBuf {
    let folder = std::env::var_os("SLIDED_TEST_DATA").expect("SLIDED_TEST_DATA names the data");
    Path::new(&folder).join(name)
}

/// The rows of a tab-separated file of the published data sets.
pub fn data_rows(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(data(name)).unwrap();
    text.lines().map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

/// A table cache that tests share, so that each table is built once.
pub fn shared_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("tables")
}
