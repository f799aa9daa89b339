//! The table cache, as its owner sees it.

use std::io;

use anyhow::{Context, ensure};

use super::Engine;
use crate::pdb::{Cache, CachedTable, Stocking};
use crate::puzzle::limits::MAX_TABLE_CELLS;
use crate::puzzle::{Board, Content, Goal, Shape};
use crate::runtime::{SLICE, SliceStatus, StopFlag, TimeSlice, run_on_threads};

impl Engine {
    pub(crate) fn cached_tables(&self) -> io::Result<Vec<CachedTable>> {
        self.cache.as_ref().map_or(Ok(Vec::new()), Cache::list)
    }

    /// Deletes the cached tables, and lists them.
    pub(crate) fn clear_tables(&self) -> io::Result<Vec<CachedTable>> {
        self.cache.as_ref().map_or(Ok(Vec::new()), Cache::clear)
    }

    /// Caches what hard boards of `shape` would use within the memory budget, and lists it.
    /// `progress` hears the share that is done.
    pub(crate) fn build_tables(
        &self,
        shape: &Shape,
        goal: &Goal,
        mut progress: impl FnMut(f64),
    ) -> anyhow::Result<Vec<CachedTable>> {
        ensure!(self.cache.is_some(), "there is no cache folder; set SLIDED_CACHE_DIR");
        let tiles =
            Board::new(shape.clone(), (0..shape.cell_count() as u32).map(Content::from_number))?;
        let goal = goal.board_for(&tiles)?;
        ensure!(goal.shape() == shape, "the goal is {}, not {shape}", goal.shape());
        let blank_home = goal.find(Content::Blank).next().context("the goal has no blank")?;
        let account = self.resources.pdbs.account(&shape.squeezed(), blank_home).with_context(|| {
            format!("{shape} boards are solved without tables, which serve two or more axes and up to {MAX_TABLE_CELLS} cells")
        })?;
        account.stock(|stocking| {
            run_on_threads(self.threads(), || advance(stocking), || progress(stocking.progress()));
            ensure!(
                stocking.succeeded() == Some(true),
                "the tables do not fit in the memory budget"
            );
            ensure!(stocking.is_cached(), "the tables could not be written to the cache");
            Ok(())
        })
    }
}

fn advance(stocking: &Stocking) -> SliceStatus {
    if stocking.succeeded().is_some() {
        SliceStatus::Finished
    } else if stocking.advance(&TimeSlice::new(SLICE, &StopFlag::default())) {
        SliceStatus::Worked
    } else {
        SliceStatus::Idle
    }
}
