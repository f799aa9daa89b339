//! The arguments of `tune-partitions`.

use std::fmt;
use std::num::NonZeroUsize;

use crate::puzzle::Shape;

/// Chooses the partitions into pattern databases that make IDA* expand the fewest nodes.
///
/// It prints a paragraph for src/pdb/tuned.txt. A comment before it compares the estimated nodes
/// with those of the strongest built-in tier whose patterns are no larger. The same arguments give
/// the same output on the same platform.
#[derive(Clone, Debug, clap::Parser)]
#[command(name = "tune-partitions")]
#[command(after_help = "Example:\n  tune-partitions --shape 5x5 --patterns 4 --tiles 6")]
pub struct TuningOptions {
    /// The shape of the board, such as 5x5 or 3x3x3
    #[arg(long)]
    pub shape: Shape,

    /// The number of patterns in a partition
    #[arg(long, value_name = "N")]
    pub patterns: usize,

    /// The most tiles in a pattern
    #[arg(long, value_name = "N")]
    pub tiles: usize,

    /// The blank's cell in the goal, counted row by row from 0
    #[arg(long, value_name = "CELL", default_value_t = 0)]
    pub blank_home: usize,

    /// The seed of the boards, the samples and the annealing
    #[arg(long, default_value_t = 0)]
    pub seed: u64,

    /// The most partitions to choose, mirror images included
    #[arg(long, value_name = "N", default_value_t = 32)]
    pub max_partitions: usize,

    /// The most different patterns in them
    #[arg(long, value_name = "N", default_value_t = 48)]
    pub max_slots: usize,

    /// The most tables for those patterns; congruent patterns share one
    #[arg(long, value_name = "N", default_value_t = 18)]
    pub max_tables: usize,

    /// If there are more partitions than this, only the most compact ones are considered
    #[arg(long, value_name = "N", default_value = "10000")]
    pub candidates: NonZeroUsize,

    /// Random boards to choose by
    #[arg(long, value_name = "N", default_value = "384")]
    pub boards: NonZeroUsize,

    /// Other random boards, on which the choice is only measured
    #[arg(long, value_name = "N", default_value = "128")]
    pub held_out_boards: NonZeroUsize,

    /// Nodes to sample from each board's search tree
    #[arg(long, value_name = "N", default_value = "256")]
    pub nodes: NonZeroUsize,

    /// Sample the iteration whose threshold is the start's h + 2 * N [default: cells / 4]
    #[arg(long, value_name = "N")]
    pub slack: Option<u8>,

    /// Steps of simulated annealing
    #[arg(long, value_name = "N", default_value = "200000")]
    pub steps: NonZeroUsize,
}

impl TuningOptions {
    pub(super) fn slack(&self) -> u8 {
        self.slack.unwrap_or(self.shape.cell_count() as u8 / 4)
    }
}

/// The command that repeats the run. Its later lines begin with `#`, for use in a comment.
impl fmt::Display for TuningOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { shape, patterns, tiles, blank_home, seed, boards, nodes, steps, .. } = self;
        let Self { max_partitions, max_slots, max_tables, candidates, held_out_boards, .. } = self;
        write!(
            f,
            "tune-partitions --shape {shape} --patterns {patterns} --tiles {tiles} \
             --blank-home {blank_home} --seed {seed}\n\
             #   --max-partitions {max_partitions} --max-slots {max_slots} \
             --max-tables {max_tables} --candidates {candidates}\n\
             #   --boards {boards} --held-out-boards {held_out_boards} --nodes {nodes} \
             --slack {} --steps {steps}",
            self.slack()
        )
    }
}
