//! `slided tables`

use std::io::Write;

use anyhow::Context;
use bytesize::ByteSize;

use super::connect::EngineArgs;
use super::console::{self, ProgressLine, say};
use super::exit::Exit;
use super::input::GoalArgs;

const EXAMPLES: &str = "\
Each table is printed as: shape, tiles, bytes, file.

Examples:
  slided tables build --shape 4x4
  slided tables build --shape 5x5 --goal first --memory 8GiB
  slided tables list";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(subcommand)]
    action: TablesCommand,

    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(clap::Subcommand)]
enum TablesCommand {
    /// List the cached tables
    List,
    /// Build what hard boards of a shape would use, ahead of time
    Build(GoalArgs),
    /// Delete the cached tables; they are built again when needed
    Clear,
}

pub(super) fn run(Args { action, engine }: Args) -> anyhow::Result<Exit> {
    console::show_warnings();
    let engine = engine.engine();
    let (tables, what) = match action {
        TablesCommand::List => (engine.cached_tables().context("cannot read the cache")?, "cached"),
        TablesCommand::Clear => {
            (engine.clear_tables().context("cannot clear the cache")?, "deleted")
        }
        TablesCommand::Build(target) => {
            let ((shape, goal), progress) = (target.resolve()?, ProgressLine);
            let show =
                |share| progress.show(Some(share), || format!("building tables for {shape}"));
            (engine.build_tables(&shape, &goal, show)?, "ready")
        }
    };
    let mut out = console::results();
    for table in &tables {
        let (shape, tiles, bytes) = (&table.shape, table.tiles, table.bytes);
        writeln!(out, "{shape}\t{tiles}\t{bytes}\t{}", table.path.display())?;
    }
    out.flush()?;
    let size = ByteSize(tables.iter().map(|table| table.bytes).sum());
    say!("tables {what}: {} ({size})", tables.len());
    Ok(Exit::Done)
}
