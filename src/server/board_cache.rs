//! The Huarong Dao boards that are prepared and in memory.
//!
//! Eviction is invisible to callers: a board that had to leave memory is prepared again from its
//! stored definition. Without a store, nothing is evicted.

use std::sync::Arc;
use std::time::Instant;

use lru::LruCache;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;

use crate::huarong::{Board, Grid};
use crate::runtime::{MemoryBudget, Reclaim};
use crate::server::limits::LOADED_BOARDS;
use crate::server::store::{self, Store};

/// The boards that clients have submitted. Clones share them.
#[derive(Clone)]
pub(crate) struct Boards {
    loaded: Arc<LoadedBoards>,
    store: Option<Store>,
    /// A grid's size is not known, and so not reserved, until it is read. So one is read at a time.
    store_reads: Arc<tokio::sync::Mutex<()>>,
}

struct LoadedBoards(Mutex<LruCache<String, BoardSlot>>);

#[derive(Default)]
struct BoardSlot {
    /// Callers that want the same board at the same time share one preparation.
    board: Arc<OnceCell<Board>>,
    /// When the store was last told that the board is in use, which postpones its expiry.
    touched: Option<Instant>,
}

impl Boards {
    pub fn new(memory: &MemoryBudget, store: Option<Store>) -> Self {
        let loaded = Arc::new(LoadedBoards(Mutex::new(LruCache::unbounded())));
        if store.is_some() {
            memory.reclaim_from(Arc::downgrade(&loaded) as _);
        }
        Self { loaded, store, store_reads: Arc::default() }
    }

    /// Prepares and stores `grid` under its [`board_id`], unless it is there already.
    pub async fn submit<E: From<store::Error>, P: Future<Output = Result<Board, E>>>(
        &self,
        id: &str,
        grid: Grid,
        prepare: impl FnOnce(Grid) -> P,
    ) -> Result<Board, E> {
        let load = async {
            let board = prepare(grid.clone()).await?;
            if let Some(store) = &self.store {
                store.add_board(id.to_owned(), grid).await?;
            }
            Ok::<_, E>(board)
        };
        self.get_or_load(id, load).await
    }

    /// The board, prepared again if it was evicted.
    pub async fn get<E: From<store::Error> + From<UnknownBoard>, P>(
        &self,
        id: &str,
        prepare: impl FnOnce(Grid) -> P,
    ) -> Result<Board, E>
    where
        P: Future<Output = Result<Board, E>>,
    {
        if !is_board_id(id) {
            return Err(UnknownBoard.into());
        }
        let load = async {
            let store = self.store.as_ref().ok_or(UnknownBoard)?;
            let reading = self.store_reads.lock().await;
            let grid = store.board(id.to_owned()).await?.ok_or(UnknownBoard)?;
            drop(reading);
            prepare(grid).await
        };
        self.get_or_load(id, load).await
    }

    /// Forgets a board, and says whether it was there.
    pub async fn delete(&self, id: String) -> Result<bool, store::Error> {
        if !is_board_id(&id) {
            return Ok(false);
        }
        let Self { loaded, store, .. } = self.clone();
        let delete = async move {
            let stored = match store {
                Some(store) => store.remove_board(id.clone()).await?,
                None => false,
            };
            Ok(loaded.0.lock().pop(&id).is_some_and(|slot| slot.board.initialized()) || stored)
        };
        // In a task of its own, so that a cancelled call cannot stop it half way.
        tokio::spawn(delete).await.expect("deleting does not panic")
    }

    /// Forgets the boards that have not been used for the retention time.
    pub async fn expire(&self) -> Result<(), store::Error> {
        let Some(store) = &self.store else { return Ok(()) };
        for id in store.expire_boards().await? {
            self.loaded.0.lock().pop(&id);
        }
        Ok(())
    }

    /// The number of boards in memory.
    pub fn loaded(&self) -> usize {
        self.loaded.0.lock().len()
    }

    async fn get_or_load<E>(
        &self,
        id: &str,
        load: impl Future<Output = Result<Board, E>>,
    ) -> Result<Board, E> {
        let cell = self.loaded.0.lock().get_or_insert_ref(id, BoardSlot::default).board.clone();
        let board = cell.get_or_try_init(|| load).await.cloned();

        let mut slots = self.loaded.0.lock();
        match (slots.peek_mut(id), &self.store) {
            // Loading failed. The slot stays while other callers wait for it, since they try again.
            (Some(slot), _) if !slot.board.initialized() && Arc::strong_count(&cell) == 2 => {
                slots.pop(id);
            }
            (Some(slot), Some(store)) => {
                // One write for each hundredth of the retention time is precise enough.
                if slot.touched.is_none_or(|touched| touched.elapsed() > store.retention() / 100) {
                    slot.touched = Some(Instant::now());
                    store.touch_board(id.to_owned());
                }
                while slots.len() > LOADED_BOARDS {
                    slots.pop_lru();
                }
            }
            _ => {}
        }
        board
    }
}

impl Reclaim for LoadedBoards {
    fn evict_one(&self) -> bool {
        let mut slots = self.0.lock();
        // Evicting a board that a call is using would free nothing.
        let is_idle = |slot: &BoardSlot| slot.board.get().is_some_and(|board| !board.is_shared());
        let oldest = slots.iter().rev().find(|(_, slot)| is_idle(slot));
        oldest.map(|(id, _)| id.clone()).and_then(|id| slots.pop(&id)).is_some()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("no such board: it was never submitted, or it was deleted or has expired")]
pub(crate) struct UnknownBoard;

const DIGEST_BYTES: usize = 16;

/// Clients and stores keep these ids, so the way to compute them must never change.
pub(crate) fn board_id(grid: &Grid) -> String {
    let mut hasher = Sha256::new();
    hasher.update((grid.rows() as u64).to_le_bytes());
    hasher.update((grid.columns() as u64).to_le_bytes());
    hasher.update(bytemuck::cast_slice::<bool, u8>(grid.cells()));
    hex::encode(&hasher.finalize()[..DIGEST_BYTES])
}

fn is_board_id(id: &str) -> bool {
    id.len() == 2 * DIGEST_BYTES
}
