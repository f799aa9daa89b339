//! What the engine keeps in memory, and its cache of table files.

use std::io;

use anyhow::{Context, bail, ensure};
use bytesize::ByteSize;

use super::Engine;
use crate::pdb::{Cache, CachedTable, LoadedTables};
use crate::puzzle::limits::MAX_TABLE_CELLS;
use crate::puzzle::{Board, Content, Goal, Puzzle, Shape};
use crate::search::Portfolio;

impl Engine {
    /// An upper estimate of the bytes that one started solve holds beyond its reservations.
    pub(crate) fn working_memory(&self, puzzle: &Puzzle) -> u64 {
        Portfolio::working_memory(puzzle)
    }

    pub(crate) fn loaded_tables(&self) -> Vec<LoadedTables> {
        self.resources.pdbs.loaded()
    }

    pub(crate) fn cached_tables(&self) -> io::Result<Vec<CachedTable>> {
        self.cache.as_ref().map_or(Ok(Vec::new()), Cache::list)
    }

    /// Deletes the cached tables, and lists them.
    pub(crate) fn clear_tables(&self) -> io::Result<Vec<CachedTable>> {
        self.cache.as_ref().map_or(Ok(Vec::new()), Cache::clear)
    }

    /// Caches the tables that hard boards of `shape` would use within the memory budget, and lists
    /// them. `progress` is called with the share that is done.
    pub(crate) fn build_tables(
        &self,
        shape: &Shape,
        goal: &Goal,
        progress: impl FnMut(f64),
    ) -> anyhow::Result<Vec<CachedTable>> {
        let cache =
            self.cache.as_ref().context("there is no cache folder; set SLIDED_CACHE_DIR")?;
        let tiles =
            Board::new(shape.clone(), (0..shape.cell_count() as u32).map(Content::from_number))?;
        let goal = goal.board_for(&tiles)?;
        ensure!(goal.shape() == shape, "the goal is {}, not {shape}", goal.shape());
        let blank_home = goal.find(Content::Blank).next().context("the goal has no blank")?;
        let Some(plan) = self.resources.pdbs.plan(&shape.squeezed(), blank_home) else {
            bail!(
                "{shape} boards are solved without tables, which serve two or more axes and up to {MAX_TABLE_CELLS} cells"
            );
        };
        let check_limit = |bytes| {
            let (wanted, limit) = (ByteSize(bytes), ByteSize(cache.limit()));
            ensure!(
                wanted <= limit,
                "the cache's limit of {limit} is too small: the tables for {shape} need at least {wanted}; \
                 raise --cache-limit, or lower --memory to get smaller tables"
            );
            Ok(())
        };
        // A build that cannot succeed must not evict other tables.
        check_limit(plan.least_bytes())?;
        let built = plan.build(self.threads(), progress);
        // The limit would be the cause of a table that is missing from the cache.
        check_limit(cache.wanted_bytes()).and(built)
    }
}
