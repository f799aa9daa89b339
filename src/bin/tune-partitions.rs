//! Chooses partitions for `src/pdb/tuned.txt`.

use std::io::{self, Write};

use clap::Parser;
use slided::tuning::{TuningOptions, tune};

fn main() -> anyhow::Result<()> {
    let paragraph = tune(&TuningOptions::parse(), |stage| eprintln!("{stage}"))?;
    Ok(io::stdout().write_all(paragraph.as_bytes())?)
}
