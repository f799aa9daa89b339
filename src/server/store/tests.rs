//! The store against a model of what was written, with seeded damage.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use prost::Message;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;
use uuid::Uuid;

use super::chunk::RecordKind;
use super::limits::{CHUNK_BYTES, DELETE_BATCH};
use super::records::{EndRecord, JobRecord, PuzzleRecord, board_name};
use super::tables::{StoreTables, now};
use super::{Health, Store};
use crate::engine::{Outcome, StopCause};
use crate::huarong::Grid;
use crate::puzzle::{Goal, Puzzle};
use crate::runtime::Limits;
use crate::server::job_spec::{AnswerSummary, JobFilter, JobOutcome, JobSpec, Priority};

const PAGE: usize = 4096;

/// What a job was stored with.
#[derive(Clone, Debug, PartialEq)]
struct ModelJob {
    spec: JobSpec,
    end: Option<(JobOutcome, Vec<u8>)>,
}

type Model = BTreeMap<Uuid, ModelJob>;

fn open(folder: &Path) -> anyhow::Result<Store> {
    Store::open(folder, Duration::MAX)
}

fn store_file(folder: &TempDir) -> PathBuf {
    folder.path().join("store.redb")
}

fn folder_with(image: &[u8]) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(store_file(&folder), image).unwrap();
    folder
}

fn random_job(number: u64, rng: &mut ChaCha8Rng) -> ModelJob {
    let [start, goal] = ["1 @ 4000000000/0 2 2", "? @ 1/2 ? 0"].map(|text| text.parse().unwrap());
    let spec = JobSpec {
        puzzle: Puzzle::new(start, Goal::Board(goal)).unwrap(),
        limits: Limits { time: Some(Duration::MAX), nodes: rng.random::<bool>().then_some(number) },
        priority: [Priority::Low, Priority::Normal, Priority::High][rng.random_range(0..3)],
        detached: true,
        fresh: rng.random(),
        request_id: Some(format!("request {number}")),
        label: ["", "night", "día"][rng.random_range(0..3)].into(),
        unsolvable_note: rng.random::<bool>().then(|| "a note".into()),
    };
    let moves: Vec<u8> = (0..rng.random_range(0..200)).map(|_| rng.random()).collect();
    let answer = AnswerSummary {
        outcome: Outcome::Bounded,
        length: Some(moves.len() as u64),
        lower_bound: number,
        reason: None,
        stopped_by: StopCause::Time,
        nodes: rng.random(),
        time: Duration::from_nanos(rng.random()),
        remembered: false,
    };
    let end = match rng.random_range(0..6) {
        0 => None,
        1 => Some((JobOutcome::Failed("it panicked".into()), Vec::new())),
        _ => Some((JobOutcome::Finished(answer), moves)),
    };
    ModelJob { spec, end }
}

/// Stores a job in several commits, as the daemon does, which leaves old copies in free pages.
async fn put(store: &Store, id: Uuid, job: &ModelJob) -> Result<(), super::Error> {
    store.add_job(id, &job.spec).await?;
    store.checkpoint_job(id, id.as_bytes().into()).await?;
    let Some((outcome, moves)) = job.end.clone() else { return Ok(()) };
    let end = EndRecord::new(&outcome, moves.len(), now());
    store.transactions.write(move |tables| tables.finish_job(id.as_u128(), end, &moves)).await
}

fn only(id: Uuid) -> JobFilter {
    JobFilter { ids: vec![id..=id], ..JobFilter::default() }
}

fn board() -> Grid {
    Grid::new(3, 5, (0..15).map(|cell| cell != 9)).unwrap()
}

/// A store's content, its file as a crash leaves it, and its file after a clean stop.
async fn sample() -> (Model, [Vec<u8>; 2]) {
    let (folder, mut rng) = (TempDir::new().unwrap(), ChaCha8Rng::seed_from_u64(1));
    let (store, mut model) = (open(folder.path()).unwrap(), Model::new());
    store.add_board(board_name(7), board()).await.unwrap();
    for number in 0..48 {
        let (id, mut job) = (Uuid::from_u64_pair(number, !number), random_job(number, &mut rng));
        if number == 20 {
            job.end = Some((JobOutcome::Failed("long".into()), vec![7; CHUNK_BYTES + 100]));
        }
        put(&store, id, &job).await.unwrap();
        if number % 9 != 0 || store.delete_jobs(&only(id)).await.unwrap() == 0 {
            model.insert(id, job);
        }
    }
    let crashed = fs::read(store_file(&folder)).unwrap();
    store.close().await;
    (model, [crashed, fs::read(store_file(&folder)).unwrap()])
}

/// Checks that each job is as in `model`, reported as damaged, or missing, and counts the last two.
async fn compare(store: &Store, model: &Model) -> Result<(usize, usize), super::Error> {
    let listed = store.ended_jobs(&JobFilter::default(), Uuid::max(), usize::MAX).await?;
    let mut ids = store.unfinished_ids().await?;
    ids.extend(listed.iter().map(|entry| entry.id));
    let (mut damaged, mut missing) = (0, 0);
    for (&id, job) in model {
        // The entry comes last, since a read that meets damage repairs it.
        let (spec, moves) = (store.spec(id).await?, store.moves(id).await?);
        let checkpoint = store.checkpoint(id).await?;
        let of_request = store.job_of_request(job.spec.request_id.clone().unwrap()).await?;
        match store.entry(id).await? {
            None => missing += 1,
            Some(entry) if entry.damaged => {
                let outcome = entry.outcome.unwrap();
                assert!(matches!(outcome, JobOutcome::Failed(why) if why.contains("damaged")));
                assert_eq!((store.spec(id).await?, store.moves(id).await?), (None, None));
                assert!(ids.contains(&id));
                damaged += 1;
            }
            Some(entry) => {
                assert_eq!(entry.moves_bytes, moves.as_ref().map_or(0, Vec::len) as u64);
                assert_eq!(&ModelJob { spec: spec.unwrap(), end: entry.outcome.zip(moves) }, job);
                assert!(checkpoint.is_empty() || checkpoint == id.as_bytes());
                assert!(ids.contains(&id) && of_request == Some(id));
            }
        }
    }
    assert!(store.board(board_name(7)).await?.is_none_or(|grid| grid == board()));
    Ok((damaged, missing))
}

#[derive(Clone, Copy, Debug)]
enum Harm {
    FlipBit(usize),
    ZeroPage(usize),
    Truncate(usize),
}

impl Harm {
    /// Each bit of redb's flags, and seeded choices among all else.
    fn sample(image: &[u8], count: usize, rng: &mut ChaCha8Rng) -> Vec<Self> {
        let used: Vec<_> = (0..image.len()).filter(|&at| !matches!(image[at], 0 | 7)).collect();
        let mut harms: Vec<_> = (9 * 8..9 * 8 + 4).map(Self::FlipBit).collect();
        harms.extend([Self::ZeroPage(0), Self::Truncate(0), Self::Truncate(PAGE)]);
        for _ in 0..count {
            let (at, bit) = (used[rng.random_range(0..used.len())], rng.random_range(0..8));
            let page_start = at / PAGE * PAGE;
            harms.extend([
                Self::FlipBit(at * 8 + bit),
                // The file's header, and the counts, offsets and keys at the start of a page.
                Self::FlipBit(rng.random_range(0..320 * 8)),
                Self::FlipBit(page_start * 8 + rng.random_range(0..64 * 8)),
                Self::ZeroPage(at / PAGE),
                Self::Truncate(if rng.random() { at } else { page_start }),
            ]);
        }
        harms
    }

    fn apply(self, path: &Path) {
        let mut file = fs::File::options().write(true).open(path).unwrap();
        let (at, bytes) = match self {
            Self::FlipBit(bit) => {
                (bit / 8, vec![fs::read(path).unwrap()[bit / 8] ^ 1 << (bit % 8)])
            }
            Self::ZeroPage(page) => (page * PAGE, vec![0; PAGE]),
            Self::Truncate(len) => return file.set_len(len as u64).unwrap(),
        };
        file.seek(SeekFrom::Start(at as u64)).unwrap();
        file.write_all(&bytes).unwrap();
    }
}

/// Checks a store that has opened in spite of `harm`, and says whether it was repaired.
async fn check_survivor(store: &Store, model: &Model, harm: Harm) -> Result<bool, super::Error> {
    let (damaged, missing) = compare(store, model).await?;
    assert_eq!(missing, 0, "{harm:?}");
    assert!(damaged <= 1 || !matches!(harm, Harm::FlipBit(_)), "{harm:?}");
    let ended = store.ended_jobs(&JobFilter::default(), Uuid::max(), usize::MAX).await?;
    assert_eq!(ended.len() + store.unfinished_ids().await?.len(), model.len(), "{harm:?}");
    // After a write that met damage, the store serves again once another write has succeeded.
    let health = store.health().wait_for(Health::is_serving).await.unwrap().clone();
    let is_repaired = health != Health::Good;
    assert!(is_repaired || damaged == 0, "{harm:?}");
    Ok(is_repaired)
}

/// Checks that a refusal says how to recover, and that doing so works and keeps the file.
async fn check_refusal(refusal: &str, folder: &TempDir, model: &Model, harm: Harm) {
    assert!(refusal.contains("--recover-store"), "{harm:?}: {refusal}");
    assert!(!matches!(harm, Harm::FlipBit(_)), "{harm:?}: {refusal}");
    let damaged_bytes = fs::read(store_file(folder)).unwrap();
    Store::recover(folder.path()).unwrap();
    let store = open(folder.path()).unwrap();
    compare(&store, model).await.unwrap();
    assert!(store.health().borrow().problem().contains("damaged"));
    let mut files = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().path());
    let kept = files.find(|file| file.to_str().unwrap().contains(".damaged-")).unwrap();
    assert!(fs::read(kept).unwrap() == damaged_bytes);
    store.close().await;
}

#[tokio::test]
async fn damage_before_the_start_changes_no_claim_and_hides_no_job() {
    let ((model, images), mut rng) = (sample().await, ChaCha8Rng::seed_from_u64(2));
    let (mut repairs, mut refusals) = (0, 0);
    for image in images {
        for harm in Harm::sample(&image, 10, &mut rng) {
            let folder = folder_with(&image);
            harm.apply(&store_file(&folder));
            match open(folder.path()) {
                Ok(store) => {
                    repairs += u32::from(check_survivor(&store, &model, harm).await.unwrap());
                    store.close().await;
                }
                Err(refusal) => {
                    check_refusal(&format!("{refusal:#}"), &folder, &model, harm).await;
                    refusals += 1;
                }
            }
        }
    }
    assert!(repairs > 10 && refusals > 3, "{repairs} repairs and {refusals} refusals");
}

#[tokio::test]
async fn damage_while_running_changes_no_claim_and_hides_no_job() {
    let ((model, [image, _]), mut rng) = (sample().await, ChaCha8Rng::seed_from_u64(3));
    let mut repairs = 0;
    for (harm, round) in Harm::sample(&image, 10, &mut rng).into_iter().zip(0..) {
        let (folder, mut model) = (folder_with(&image), model.clone());
        let store = open(folder.path()).unwrap();
        harm.apply(&store_file(&folder));
        // A write must not copy damaged bytes to a new page, where they would pass for intact.
        if round % 2 == 0 {
            let (id, job) = (Uuid::now_v7(), ModelJob { end: None, ..random_job(99, &mut rng) });
            if store.add_job(id, &job.spec).await.is_ok() {
                model.insert(id, job);
            }
        }
        match check_survivor(&store, &model, harm).await {
            Ok(is_repaired) => repairs += u32::from(is_repaired),
            Err(refusal) => {
                assert!(refusal.to_string().contains("--recover-store"), "{harm:?}: {refusal}");
                assert!(!store.health().borrow().is_serving());
            }
        }
        store.close().await;
        match open(folder.path()) {
            Ok(store) => {
                check_survivor(&store, &model, harm).await.unwrap();
                store.close().await;
            }
            Err(refusal) => check_refusal(&format!("{refusal:#}"), &folder, &model, harm).await,
        }
    }
    assert!(repairs > 5, "{repairs} repairs");
}

#[tokio::test]
async fn a_damaged_job_stays_so_through_a_second_repair_and_can_be_deleted() {
    let (model, [_, image]) = sample().await;
    let folder = folder_with(&image);
    let long_moves = image.chunks(PAGE).position(|page| page == [7; PAGE]).unwrap();
    for page in [long_moves, 0] {
        Harm::ZeroPage(page).apply(&store_file(&folder));
        let store = open(folder.path()).unwrap();
        assert_eq!(compare(&store, &model).await.unwrap(), (1, 0));
        store.close().await;
    }
    let store = open(folder.path()).unwrap();
    assert_eq!(store.delete_jobs(&only(Uuid::from_u64_pair(20, !20))).await.unwrap(), 1);
    assert_eq!(compare(&store, &model).await.unwrap(), (0, 1));
}

#[tokio::test]
async fn a_job_that_was_damaged_while_it_ran_is_stored_whole_at_its_end() {
    let folder = TempDir::new().unwrap();
    let (store, id) = (open(folder.path()).unwrap(), Uuid::now_v7());
    let spec = random_job(0, &mut ChaCha8Rng::seed_from_u64(6)).spec;
    let damage = move |tables: &mut StoreTables| {
        Ok(tables.add_damaged_job(id.as_u128(), JobRecord::default(), "its record is lost")?)
    };
    store.transactions.write(damage).await.unwrap();
    let outcome = JobOutcome::Failed("its own outcome".into());
    store.finish_job(id, &spec, &outcome, None).await.unwrap();
    let model = Model::from([(id, ModelJob { spec, end: Some((outcome, Vec::new())) })]);
    assert_eq!(compare(&store, &model).await.unwrap(), (0, 0));
}

#[tokio::test]
async fn lists_and_deletions_agree_with_a_plain_filter() {
    let (folder, mut rng) = (TempDir::new().unwrap(), ChaCha8Rng::seed_from_u64(4));
    let store = open(folder.path()).unwrap();
    let count = DELETE_BATCH as u64 * 3 / 2;
    let model: Model =
        (0..count).map(|n| (Uuid::from_u128(rng.random()), random_job(n, &mut rng))).collect();
    let puts = model.iter().map(|(&id, job)| put(&store, id, job));
    futures::future::try_join_all(puts).await.unwrap();

    for _ in 0..100 {
        let prefixes: Vec<_> = (0..rng.random_range(0..5))
            .map(|_| Uuid::from_u128(rng.random()).to_string()[..rng.random_range(0..3)].to_owned())
            .collect();
        let filter = JobFilter {
            unfinished: rng.random(),
            finished: rng.random(),
            failed: rng.random(),
            label: [None, Some(""), Some("día"), Some("d")][rng.random_range(0..4)].map(Into::into),
            detached: [None, None, Some(true), Some(false)][rng.random_range(0..4)],
            ids: prefixes.iter().map(|prefix| JobFilter::id_range(prefix).unwrap()).collect(),
        };
        let (before, count) = (Uuid::from_u128(rng.random()), rng.random_range(0..60));
        let expected = model.range(..before).rev().filter(|(id, job)| {
            let Some((outcome, _)) = &job.end else { return false };
            (if let JobOutcome::Failed(_) = outcome { filter.failed } else { filter.finished })
                && filter.label.as_ref().is_none_or(|label| *label == job.spec.label)
                && filter.detached != Some(false)
                && (prefixes.is_empty() || prefixes.iter().any(|p| id.to_string().starts_with(p)))
        });
        let listed = store.ended_jobs(&filter, before, count).await.unwrap();
        let expected = expected.take(count).map(|(id, _)| *id);
        itertools::assert_equal(listed.iter().map(|entry| entry.id), expected);
    }

    let ended = model.values().filter(|job| job.end.is_some()).count();
    assert!(ended > DELETE_BATCH);
    assert_eq!(store.delete_jobs(&JobFilter::default()).await.unwrap(), ended as u64);
    assert_eq!(compare(&store, &model).await.unwrap(), (0, ended));
}

#[tokio::test]
async fn records_may_have_fields_that_this_release_does_not_know() {
    let folder = TempDir::new().unwrap();
    let (store, id) = (open(folder.path()).unwrap(), Uuid::now_v7());
    let spec = random_job(0, &mut ChaCha8Rng::seed_from_u64(5)).spec;
    store.add_job(id, &spec).await.unwrap();
    let (job, puzzle) = (JobRecord::new(&spec), PuzzleRecord::new(&spec.puzzle));
    for (kind, mut record) in
        [(RecordKind::Job, job.encode_to_vec()), (RecordKind::Puzzle, puzzle.encode_to_vec())]
    {
        prost::encoding::string::encode(99, &"a later field".to_owned(), &mut record);
        let put =
            store.transactions.write(move |tables| Ok(tables.put(kind, id.as_u128(), &record)?));
        put.await.unwrap();
    }
    assert_eq!(store.spec(id).await.unwrap(), Some(spec));
}
