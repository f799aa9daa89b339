//! Builds tables in advance, for `slided tables build`.

use anyhow::ensure;
use itertools::Itertools;

use super::cache::CachedTable;
use super::collection_spec::CollectionSpec;
use super::loader::PdbLoader;

/// Collections to put into the cache. They may have tables in common.
pub(crate) struct BuildPlan<'l> {
    pub(super) loader: &'l PdbLoader,
    pub(super) specs: Vec<CollectionSpec>,
}

impl BuildPlan<'_> {
    /// The least disk space that the tables take: 90% of their sizes, which are only estimates.
    pub fn least_bytes(&self) -> u64 {
        let tables = self.specs.iter().flat_map(|spec| &spec.tables).unique();
        tables.map(|(_, bytes)| bytes).sum::<u64>() / 10 * 9
    }

    /// Makes the tables, and lists their files. `progress` is called with the share that is ready.
    pub fn build(
        &self,
        threads: usize,
        mut progress: impl FnMut(f64),
    ) -> anyhow::Result<Vec<CachedTable>> {
        let total = self.specs.iter().map(CollectionSpec::bytes).sum::<u64>() as f64;
        let (mut done, mut files) = (0, Vec::new());
        for spec in &self.specs {
            let loading = self.loader.request(spec);
            let built =
                loading.finish(threads, || progress((done + loading.ready_bytes()) as f64 / total));
            ensure!(
                built.is_some(),
                "the tables do not fit in the memory budget, or their build failed"
            );
            let cached = self.loader.files(spec).collect_vec();
            // One file for each database, and one for the automaton.
            ensure!(
                cached.len() > spec.tables.len(),
                "the tables could not be written to the cache"
            );
            files.extend(cached);
            done += spec.bytes();
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        Ok(files)
    }
}
