//! The benchmark's command line, and the commands that it runs.

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::{Parser, ValueEnum};

/// Measures slided, and prints Markdown tables.
#[derive(Clone, Parser)]
pub struct Args {
    /// What to measure; everything but `fifty` and `climbs` by default
    pub sections: Vec<Section>,
    /// The program to measure, such as an earlier release
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_slided"))]
    pub binary: PathBuf,
    /// A folder of published sets; without it, seeded boards of the same kinds are used
    #[arg(long, env = "SLIDED_TEST_DATA")]
    pub data: Option<PathBuf>,
    /// A 15-puzzle solver: reads a board a line, blank first in the goal, and prints each length
    #[arg(long, value_name = "COMMAND")]
    pub peer_15: Option<String>,
    /// The same for 24-puzzles
    #[arg(long, value_name = "COMMAND")]
    pub peer_24: Option<String>,
    /// The same for 15-puzzles in the multi-tile metric; it runs twice, first without its tables
    #[arg(long, value_name = "COMMAND")]
    pub peer_slides: Option<String>,
    /// A Klotski solver: reads a board and its goal a line, and prints each length in piece moves, or -
    #[arg(long, value_name = "COMMAND")]
    pub peer_klotski: Option<String>,
    /// The same for any blocks, on two threads
    #[arg(long, value_name = "COMMAND")]
    pub peer_blocks: Option<String>,
    /// A Rush Hour solver: reads 36 characters a line, and prints each length in slides
    #[arg(long, value_name = "COMMAND")]
    pub peer_cars: Option<String>,
    /// Builds one 6-tile table for 5x5
    #[arg(long, value_name = "COMMAND")]
    pub peer_table: Option<String>,
    /// A solution to the Huarong Dao problem; if several are given, the fastest counts
    #[arg(long, value_name = "COMMAND")]
    pub peer_judge: Vec<String>,
    /// Where tables are kept between runs
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/tables"))]
    pub cache_dir: PathBuf,
    /// Give each board of the section `fifty` this time limit, such as 15s
    #[arg(long, value_name = "DURATION")]
    pub fifty_limit: Option<String>,
    /// Use only the first boards of each set that has a time limit
    #[arg(long, value_name = "COUNT", default_value_t = 50)]
    pub boards: usize,
    /// Scale the counts, sizes and durations of the load section to this percentage
    #[arg(long, value_name = "PERCENT", default_value_t = 100)]
    pub load_percent: usize,
    /// Draw the comparisons with peers
    #[arg(long, value_name = "SVG")]
    pub chart: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Section {
    Fifteen,
    Bulk,
    TwentyFour,
    Harder,
    Fifty,
    Table,
    Scaling,
    Eighty,
    Cubes,
    Shapes,
    Reach,
    Short,
    Large,
    SeveralBlanks,
    Blocks,
    OtherBlocks,
    Climbs,
    Metrics,
    Judge,
    Huarong,
    Daemon,
    Http,
    Load,
    #[cfg(feature = "cluster")]
    Cluster,
}

impl Args {
    /// The binary, on two threads and 8 GiB, whatever the environment says.
    pub fn slided(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.env_clear().env("SLIDED_THREADS", "2").env("SLIDED_MEMORY", "8GiB");
        command.env("SLIDED_CACHE_DIR", &self.cache_dir).args(arguments);
        command
    }

    /// The same settings with another table cache.
    pub fn with_cache(&self, folder: &Path) -> Self {
        Self { cache_dir: folder.into(), ..self.clone() }
    }
}

/// A peer's command line, split at spaces: a shell would add to its time.
pub fn peer(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().expect("a peer's command"));
    command.args(words);
    command
}
