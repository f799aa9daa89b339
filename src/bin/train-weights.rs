//! Trains the weights by which the beam search ranks boards.

use std::fs::{self, File};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;

/// Trains the weights by which the beam search ranks boards, by self-play on random boards.
///
/// The same arguments give the same file on the same platform. To use the weights, write them over
/// their file in src/search/anytime/eval, and build slided again.
#[derive(Parser)]
#[command(name = "train-weights")]
struct TrainArgs {
    /// The boards to train on: 2d, 2d-wide, 2d-large or 3d
    set: String,

    /// Start from these weights, and not from zero
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,

    /// The file to write when the training ends
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// The seed of the random boards
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// About how many boards to train on [default: from 3600 to 32000, by the set]
    #[arg(long, value_name = "N")]
    boards: Option<NonZeroUsize>,
}

fn main() -> anyhow::Result<()> {
    let TrainArgs { set, from, output, seed, boards } = TrainArgs::parse();
    let from = from.map(fs::read).transpose().context("cannot read the weights to start from")?;
    let cannot_write = || format!("cannot write {}", output.display());
    // Fail before the long work, but leave an existing file as it is until the end.
    File::options().create(true).append(true).open(&output).with_context(cannot_write)?;

    let mut reported = 0;
    let weights = slided::training::train(
        &set,
        &from.unwrap_or_default(),
        seed,
        boards.map(usize::from),
        |done, total| {
            if done == total || done - reported >= total / 20 {
                eprintln!("{done} of {total} boards");
                reported = done;
            }
        },
    )?;
    fs::write(&output, weights).with_context(cannot_write)
}
