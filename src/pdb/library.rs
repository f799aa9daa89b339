//! Rent, then buy: tables are made once searching without them has cost about as much.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::cache::{Cache, CachedTable};
use super::guide::Guide;
use super::plan::Plan;
use super::workshop::{Delivery, Order, Workshop};
use crate::puzzle::geometry::bitboard::Bitboard;
use crate::puzzle::{Cell, Shape};
use crate::runtime::{MemoryBudget, Reclaim, TimeSlice};

/// A plan is bought when the rent reaches this fraction of its cost, for the next iteration of a
/// search costs several times all those before it.
const COST_PER_RENT: u32 = 3;

/// Below this rent, even drawing up the plans would not pay.
const FIRST_REVIEW: Duration = Duration::from_micros(300);

/// The tables of one process.
pub(crate) struct PdbRegistry {
    workshop: Arc<Workshop>,
    accounts: Mutex<FxHashMap<(Shape, Cell), Arc<Account>>>,
}

impl PdbRegistry {
    pub fn new(cache: Option<Cache>, memory: &MemoryBudget) -> Arc<Self> {
        let workshop = Arc::new(Workshop::new(cache, memory.clone()));
        let library = Arc::new(Self { workshop, accounts: Mutex::default() });
        memory.reclaim_from(Arc::downgrade(&library) as _);
        library
    }

    /// The account of all boards of `shape` whose blank ends on `blank_home`, if tables fit them.
    pub fn account(&self, shape: &Shape, blank_home: Cell) -> Option<Arc<Account>> {
        let key = (shape.clone(), blank_home);
        let mut accounts = self.accounts.lock();
        if let Some(account) = accounts.get(&key) {
            return Some(account.clone());
        }
        let account = Account::new(self.workshop.clone(), Bitboard::of(shape)?, blank_home);
        Some(accounts.entry(key).or_insert(Arc::new(account)).clone())
    }
}

impl Reclaim for PdbRegistry {
    fn evict_one(&self) -> bool {
        let mut accounts = self.accounts.lock();
        let unused = accounts.iter().filter(|(_, account)| Arc::strong_count(account) == 1);
        let oldest = unused.min_by_key(|(_, account)| account.books.lock().last_used);
        oldest.map(|(key, _)| key.clone()).is_some_and(|key| accounts.remove(&key).is_some())
    }
}

/// What the searches of one shape and home of the blank have spent and bought, over all jobs.
pub(crate) struct Account {
    workshop: Arc<Workshop>,
    grid: Bitboard,
    blank_home: Cell,
    books: Mutex<Books>,
}

struct Books {
    rent: Duration,
    next_review: Duration,
    last_used: Instant,
    /// The plans stronger than the one in use, once they have been drawn up.
    upgrades: Option<Vec<Plan>>,
    /// The order under way, and its place among the upgrades.
    pending: Option<(Arc<Order>, usize)>,
    /// The guide in use. Its order keeps its tables on the shelf for other accounts.
    current: Option<(Arc<Guide>, Arc<Order>)>,
}

impl Account {
    fn new(workshop: Arc<Workshop>, grid: Bitboard, blank_home: Cell) -> Self {
        let books = Books {
            rent: Duration::ZERO,
            next_review: FIRST_REVIEW,
            last_used: Instant::now(),
            upgrades: None,
            pending: None,
            current: None,
        };
        Self { workshop, grid, blank_home, books: Mutex::new(books) }
    }

    /// The strongest guide that is ready.
    pub fn guide(&self) -> Option<Arc<Guide>> {
        let mut books = self.books.lock();
        books.last_used = Instant::now();
        books.current.as_ref().map(|(guide, _)| guide.clone())
    }

    /// Records processor time spent on searching, which may order stronger tables.
    pub fn pay_rent(&self, time: Duration) {
        let mut books = self.books.lock();
        books.rent = books.rent.saturating_add(time);
        if books.pending.is_none() && books.rent >= books.next_review {
            self.review(&mut books);
        }
    }

    #[cfg(feature = "cluster")]
    pub fn rent(&self) -> Duration {
        self.books.lock().rent
    }

    pub fn is_building(&self) -> bool {
        self.books.lock().pending.is_some()
    }

    /// Works on the tables that are on order. False if there is nothing for this thread.
    pub fn build(&self, slice: &TimeSlice) -> bool {
        let Some((order, place)) = self.books.lock().pending.clone() else { return false };
        let worked = order.advance(slice);
        let guide = match order.delivery() {
            Delivery::Pending => return worked,
            Delivery::Ready(guide) => Some(guide),
            Delivery::OutOfMemory => None,
        };
        let mut books = self.books.lock();
        if books.pending.take_if(|(pending, _)| Arc::ptr_eq(pending, &order)).is_some() {
            books.next_review =
                if guide.is_some() { books.rent } else { books.rent.saturating_mul(2) };
            if let Some(guide) = guide {
                books.upgrades.get_or_insert_default().drain(..=place);
                books.current = Some((guide, order));
            }
        }
        worked
    }

    /// Orders the strongest plan that the rent has paid for.
    fn review(&self, books: &mut Books) {
        let upgrades = books.upgrades.get_or_insert_with(|| self.plans());
        let prices: Vec<_> =
            upgrades.iter().map(|plan| self.workshop.cost(plan) / COST_PER_RENT).collect();
        let paid_for = prices.iter().rposition(|&price| price <= books.rent);
        books.pending =
            paid_for.map(|place| (Arc::new(self.workshop.order(&upgrades[place])), place));
        // Prices fall when another process fills the cache, so look again before long.
        let soon = books.rent.saturating_mul(2);
        books.next_review = prices.into_iter().min().map_or(Duration::MAX, |price| price.min(soon));
    }

    fn plans(&self) -> Vec<Plan> {
        let mut plans = Plan::ladder(&self.grid, self.blank_home);
        plans.retain(|plan| self.workshop.has_room_for(plan));
        plans
    }

    /// Makes every plan's tables ahead of need, and lists their files. `make` carries an order to
    /// its end, and learns which share of all the work lies before it and in it.
    pub fn stock<E>(
        &self,
        mut make: impl FnMut(&Stocking) -> Result<(), E>,
    ) -> Result<Vec<CachedTable>, E> {
        let plans = self.plans();
        let total = plans.iter().map(Plan::bytes).sum::<u64>() as f64;
        let (mut before, mut files) = (0.0, Vec::new());
        for plan in &plans {
            let share = plan.bytes() as f64 / total;
            make(&Stocking {
                workshop: &self.workshop,
                plan,
                order: self.workshop.order(plan),
                before,
                share,
            })?;
            files.extend(self.workshop.files(plan));
            before += share;
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        Ok(files)
    }
}

/// One plan's tables, being made ahead of need.
pub(crate) struct Stocking<'a> {
    workshop: &'a Workshop,
    plan: &'a Plan,
    order: Order,
    before: f64,
    share: f64,
}

impl Stocking<'_> {
    /// Whether every piece has its file.
    pub fn is_cached(&self) -> bool {
        self.workshop.files(self.plan).count() == self.plan.tables.len() + 1
    }

    /// Works on a piece that no other thread has in hand. False if there is none.
    pub fn advance(&self, slice: &TimeSlice) -> bool {
        self.order.advance(slice)
    }

    /// The share of all plans' work that is done.
    pub fn progress(&self) -> f64 {
        self.before + self.share * self.order.progress()
    }

    /// None while there is work left; then whether everything fitted in memory.
    pub fn succeeded(&self) -> Option<bool> {
        match self.order.delivery() {
            Delivery::Pending => None,
            Delivery::Ready(_) => Some(true),
            Delivery::OutOfMemory => Some(false),
        }
    }
}
