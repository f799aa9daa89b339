//! The store's formats, damage to its file, and failures of its disk.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus::{self, NotServing, Serving};
use tonic_health::pb::health_client::HealthClient;

use crate::client::pb::{self, JobState, StopCause};
use crate::client::*;
use crate::durability::KORF;
use crate::oracle::{Floor, shuffled};
use crate::process::{Daemon, Setup};

const PAGE: usize = 4096;

/// Two kinds of chunk, by their numbers in the file.
const JOB: u8 = 1;
const MOVES: u8 = 4;

/// The board in both fixtures.
const BOARD_ID: &str = "80b82062c026d15037c287060ad24069";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn setup_with(store: &[u8], flags: &[&str]) -> Setup {
    let setup = Setup::new(flags);
    fs::write(setup.data_dir().join("store.redb"), store).unwrap();
    setup
}

fn setup_with_fixture(version: u32, retention: &str) -> Setup {
    let store = fs::read(fixture(&format!("store-v{version}.redb"))).unwrap();
    setup_with(&store, &["--retention", retention, "--threads", "1"])
}

fn easy() -> pb::SolveNkRequest {
    detached(order(text("413726058")))
}

async fn list(daemon: &Daemon) -> Vec<pb::Job> {
    connect(daemon).await.list(pb::JobFilter::default()).await.unwrap()
}

async fn store_problem(daemon: &Daemon) -> String {
    connect(daemon).await.status().await.store_problem
}

async fn until_health_is(daemon: &Daemon, wanted: ServingStatus) {
    let mut health = HealthClient::new(channel(daemon).await);
    eventually(async || {
        let reply = health.check(HealthCheckRequest::default()).await.unwrap();
        (reply.into_inner().status() == wanted).then_some(())
    })
    .await;
}

/// Checks all that both fixtures hold, short of finishing the unfinished job, whose id it gives.
async fn check_fixture(daemon: &Daemon) -> String {
    let (client, listed) = (connect(daemon).await, list(daemon).await);
    let [unfinished, bounded, unsolvable, optimal] = &listed[..] else { panic!("{listed:?}") };

    // A search from the start would need longer to get this far.
    let progress = client.until(&unfinished.job_id, |now| now.nodes > 0).await;
    assert!(progress.nodes >= 1_148_510 && progress.lower_bound >= 55, "{progress:?}");
    assert!(progress.best_length.is_some_and(|length| length <= 59), "{progress:?}");

    let transcript = join(daemon, &bounded.job_id).await.finish().await;
    assert!(transcript.result.length > transcript.result.lower_bound);
    assert_eq!(
        (transcript.result.stopped_by(), bounded.priority()),
        (StopCause::Time, pb::Priority::Low)
    );

    let transcript = join(daemon, &unsolvable.job_id).await.finish().await;
    assert_eq!(transcript.result.outcome(), pb::Outcome::Unsolvable);
    assert_eq!(transcript.accepted.start.unwrap().cells, [7, -1, 0]);
    assert_eq!(transcript.accepted.goal.unwrap().cells, [-2, -1, 7]);

    let transcript =
        client.solve(pb::SolveNkRequest { request_id: "first".into(), ..easy() }).await;
    assert_eq!((&transcript.accepted.job_id, transcript.optimum()), (&optimal.job_id, 6));

    let floor = Floor { side: 3, movable: (0..9).map(|cell| cell != 2).collect() };
    crate::boards::check(&client, BOARD_ID, &floor, 20).await;
    assert_eq!(client.load(&floor).await.unwrap(), BOARD_ID);
    unfinished.job_id.clone()
}

/// Each fixture was written by the first daemon of its format, and is never written again.
#[tokio::test]
async fn a_store_of_each_format_opens_whole() {
    for (version, label) in [(1, ""), (2, "korf 1")] {
        let mut daemon = setup_with_fixture(version, "1000years").start();
        check_fixture(&daemon).await;
        daemon.restart();
        let unfinished = check_fixture(&daemon).await;
        assert_eq!(connect(&daemon).await.job(&unfinished).await.unwrap().label, label);
        assert_eq!(join(&daemon, &unfinished).await.finish().await.optimum(), KORF.1);
        assert_eq!(store_problem(&daemon).await, "");
    }
}

#[tokio::test]
async fn retention_times_run_on_through_the_migration() {
    let id = list(&setup_with_fixture(1, "1000years").start()).await.remove(0).job_id;
    let submitted = u64::from_str_radix(&id.replace('-', "")[..12], 16).unwrap();
    let age = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() - submitted / 1000;

    let mut daemon = setup_with_fixture(1, &format!("{}s", age + 3600)).start();
    // Writes happen in order, so this one waits for the first removal of what has expired.
    connect(&daemon).await.load(&Floor::random(4, 0)).await.unwrap();
    daemon.restart();
    check_fixture(&daemon).await;

    let daemon = setup_with_fixture(1, &format!("{}s", age / 2)).start();
    let client = connect(&daemon).await;
    eventually(async || (list(&daemon).await.len() == 1).then_some(())).await;
    refused(client.lengths(BOARD_ID, Vec::new()).await, Code::NotFound, "BOARD_NOT_FOUND");
}

#[test]
fn a_store_of_a_later_format_is_refused_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("store.redb");
    let database = redb::Database::create(&file).unwrap();
    let txn = database.begin_write().unwrap();
    let meta = redb::TableDefinition::<&str, u64>::new("meta");
    txn.open_table(meta).unwrap().insert("format_version", 99).unwrap();
    txn.commit().unwrap();
    drop(database);
    let before = fs::read(&file).unwrap();
    for recover in [None, Some("--recover-store")] {
        let flags = ["--data-dir", folder.path().to_str().unwrap()].into_iter().chain(recover);
        let refusal = Setup::new(&flags.collect::<Vec<_>>()).refusal();
        assert!(refusal.contains("format version 99"), "{refusal}");
        assert!(fs::read(&file).unwrap() == before);
    }
}

/// Ended jobs, most of them merely `bounded`, and their store as a crash leaves it.
async fn stored_results() -> (Vec<pb::Job>, Vec<u8>) {
    let mut daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    client.solve(easy()).await;
    for seed in 0..6 {
        let id = client.submit(detached(order(square(shuffled(7, seed))))).await.unwrap().id();
        client.until(&id, has_solution).await;
        client.cancel(&id).await;
    }
    daemon.restart();
    let jobs = list(&daemon).await;
    daemon.kill();
    (jobs, fs::read(daemon.data_dir().join("store.redb")).unwrap())
}

/// Checks that each of `jobs` is served as it was or is reported as damaged, and counts the latter.
async fn count_damaged(daemon: &Daemon, jobs: &[pb::Job]) -> usize {
    let mut damaged = 0;
    for job in jobs {
        let request = pb::WatchJobRequest { job_id: job.job_id.clone(), ..Default::default() };
        let watched = async { watch(daemon, request).await?.read().await }.await;
        let now = connect(daemon).await.job(&job.job_id).await.unwrap();
        if now.progress.unwrap().state() == JobState::Failed {
            assert!(now.failure.contains("damaged"), "{now:?}");
            assert!(watched.unwrap_err().message().contains("damaged"));
            damaged += 1;
        } else {
            assert_eq!(now.result, job.result);
            assert_eq!(Some(join(daemon, &job.job_id).await.finish().await.result), job.result);
        }
    }
    assert_eq!(list(daemon).await.len(), jobs.len());
    damaged
}

fn damaged_files(daemon: &Daemon) -> Vec<PathBuf> {
    let files = fs::read_dir(daemon.data_dir()).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.to_str().unwrap().contains(".damaged-")).collect()
}

/// Where the chunks of one kind begin, old copies included. See `docs/store.md`.
fn chunk_offsets(store: &[u8], kind: u8) -> Vec<usize> {
    let is_chunk = |&at: &usize| store[at..].starts_with(b"\xFFsl2") && store[at + 16] == kind;
    (0..store.len()).filter(is_chunk).collect()
}

#[tokio::test]
async fn a_flipped_bit_or_a_zeroed_page_is_reported_and_never_served() {
    let ((jobs, sound), mut rng) = (stored_results().await, ChaCha8Rng::seed_from_u64(12));
    let mut damaged = 0;
    for round in 0..12 {
        let (mut store, offsets) = (sound.clone(), chunk_offsets(&sound, [JOB, MOVES][round % 2]));
        let at = offsets[rng.random_range(0..offsets.len())] + rng.random_range(0..70);
        match round / 2 {
            0 => store[..PAGE].fill(0),
            1 | 2 => store[at / PAGE * PAGE..][..PAGE].fill(0),
            _ => store[at] ^= 1 << rng.random_range(0..8),
        }
        let daemon = setup_with(&store, &[]).start();
        let count = count_damaged(&daemon, &jobs).await;
        assert!(count <= 1 || round < 6);
        damaged += count;

        if let [kept] = &damaged_files(&daemon)[..] {
            assert!(fs::read(kept).unwrap() == store);
            assert!(store_problem(&daemon).await.contains("repaired"));
            fs::remove_file(kept).unwrap();
            eventually(async || store_problem(&daemon).await.is_empty().then_some(())).await;
        } else {
            assert_eq!(count, 0);
        }
        until_health_is(&daemon, Serving).await;
        assert_eq!(connect(&daemon).await.solve(easy()).await.optimum(), 6);
    }
    assert!(damaged > 0);
}

#[tokio::test]
async fn damage_under_a_running_daemon_is_repaired_or_shows_in_its_health() {
    let (jobs, sound) = stored_results().await;
    let daemon = setup_with(&sound, &[]).start();
    let path = |daemon: &Daemon| daemon.data_dir().join("store.redb");
    let open_store = |daemon: &Daemon| fs::File::options().write(true).open(path(daemon)).unwrap();
    let (file, store) = (open_store(&daemon), fs::read(path(&daemon)).unwrap());
    for at in chunk_offsets(&store, MOVES) {
        file.write_all_at(&[store[at + 20] ^ 1], at as u64 + 20).unwrap();
    }
    assert_eq!(count_damaged(&daemon, &jobs).await, jobs.len());
    assert!(store_problem(&daemon).await.contains("damaged"));
    assert_eq!(connect(&daemon).await.solve(easy()).await.optimum(), 6);

    let mut daemon = setup_with(&sound, &[]).start();
    let client = connect(&daemon).await;
    open_store(&daemon).set_len(PAGE as u64).unwrap();
    let request = pb::WatchJobRequest { job_id: jobs[0].job_id.clone(), ..Default::default() };
    let watched = async { watch(&daemon, request).await?.read().await }.await;
    let refusal = refused(watched, Code::Unavailable, "STORE_FAILED");
    assert!(refusal.contains("--recover-store"), "{refusal}");
    refused(client.submit(easy()).await, Code::Unavailable, "STORE_FAILED");
    until_health_is(&daemon, NotServing).await;
    assert!(store_problem(&daemon).await.contains("without trace"));
    assert_eq!(client.solve(pb::SolveNkRequest { detach: false, ..easy() }).await.optimum(), 6);
    assert!(daemon.terminate().success());
}

#[tokio::test]
async fn a_store_that_has_lost_jobs_without_trace_opens_only_on_request() {
    let (jobs, sound) = stored_results().await;
    let mut damaged_v1 = fs::read(fixture("store-v1.redb")).unwrap();
    damaged_v1[PAGE..].iter_mut().step_by(PAGE / 4).for_each(|byte| *byte ^= 1);
    for store in [&sound[..PAGE + 100], &[], &damaged_v1] {
        let refusal = setup_with(store, &[]).refusal();
        assert!(refusal.contains("--recover-store") && !refusal.contains("panicked"), "{refusal}");

        let daemon = setup_with(store, &["--recover-store"]).start();
        assert!(fs::read(&damaged_files(&daemon)[0]).unwrap() == store);
        assert!(store_problem(&daemon).await.contains("repaired"));
        assert_eq!(connect(&daemon).await.solve(easy()).await.optimum(), 6);
    }
    let daemon = setup_with(&sound, &["--recover-store"]).start();
    assert_eq!((list(&daemon).await, damaged_files(&daemon)), (jobs, vec![]));
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod failing_disk {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};
    use std::sync::LazyLock;

    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};
    use tempfile::TempDir;

    use super::*;
    use crate::process::{BINARY, command};

    static PRELOAD: LazyLock<String> = LazyLock::new(|| {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.args(["--edition=2024", "--crate-type=cdylib", "--out-dir"]).arg(folder.path());
        assert!(rustc.arg(fixture("disk_faults.rs")).status().unwrap().success());
        let library = concat!(env!("CARGO_TARGET_TMPDIR"), "/libdisk_faults.so");
        fs::rename(folder.path().join("libdisk_faults.so"), library).unwrap();
        library.into()
    });

    /// Controls `tests/fixtures/disk_faults.rs`, which lists the faults.
    struct Disk(TempDir);

    impl Disk {
        fn new() -> Self {
            Self(TempDir::new().unwrap())
        }

        fn plan_file(&self) -> PathBuf {
            self.0.path().join("fault")
        }

        fn under(&self, setup: Setup) -> Setup {
            setup.env("LD_PRELOAD", &PRELOAD).env("DISK_FAULT", self.plan_file().to_str().unwrap())
        }

        fn set_fault(&self, fault: &str) {
            fs::write(self.0.path().join("next"), fault).unwrap();
            fs::rename(self.0.path().join("next"), self.plan_file()).unwrap();
        }
    }

    #[tokio::test]
    async fn a_job_whose_sync_failed_is_gone_and_can_be_submitted_again() {
        let disk = Disk::new();
        let mut daemon = disk.under(Setup::new(&[])).start();
        let mut stored = Vec::new();
        for (round, crash_at_once) in [true, false].into_iter().enumerate() {
            let named = || pb::SolveNkRequest { request_id: format!("job {round}"), ..easy() };
            let client = connect(&daemon).await;
            stored.insert(0, client.solve(easy()).await.accepted.job_id);
            disk.set_fault("sync");
            refused(client.submit(named()).await, Code::Unavailable, "STORE_FAILED");
            if crash_at_once {
                daemon.restart();
            }
            itertools::assert_equal(list(&daemon).await.iter().map(|job| &job.job_id), &stored);

            stored.insert(0, connect(&daemon).await.solve(named()).await.accepted.job_id);
            until_health_is(&daemon, Serving).await;
            daemon.restart();
            itertools::assert_equal(list(&daemon).await.iter().map(|job| &job.job_id), &stored);
        }
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn while_writes_fail_reads_go_on_and_nothing_is_acknowledged() {
        for fault in ["read-only", "full", "file size limit"] {
            let disk = Disk::new();
            let mut daemon = disk.under(Setup::new(&["--threads", "1"])).start();
            let (mut client, floor) = (connect(&daemon).await, Floor::random(4, 0));
            let board_id = client.load(&floor).await.unwrap();
            let ended = client.solve(easy()).await.accepted.job_id;
            let running = client.submit(detached(endless(0))).await.unwrap().id();
            let room = getrlimit(Resource::Fsize);
            let set_room = |daemon: &Daemon, current| {
                prlimit(Some(daemon.pid()), Resource::Fsize, Rlimit { current, ..room }).unwrap();
            };

            disk.set_fault(fault);
            if fault == "file size limit" {
                set_room(&daemon, Some(0));
            }
            refused(client.submit(easy()).await, Code::Unavailable, "STORE_FAILED");
            refused(client.load(&Floor::random(4, 1)).await, Code::Unavailable, "STORE_FAILED");
            let cancel = pb::CancelJobRequest { job_id: running.clone() };
            refused(client.cancel_job(cancel).await, Code::Unavailable, "STORE_FAILED");
            let delete = pb::DeleteJobsRequest { filter: Some(pb::JobFilter::default()) };
            refused(client.delete_jobs(delete).await, Code::Unavailable, "STORE_FAILED");
            let attached = pb::SolveNkRequest { request_id: "a".into(), detach: false, ..easy() };
            assert_eq!(client.solve(attached).await.optimum(), 6);

            // The file size limit does not pass to the next process.
            if fault != "file size limit" {
                daemon.restart();
                client = connect(&daemon).await;
            }
            until_health_is(&daemon, NotServing).await;
            assert!(store_problem(&daemon).await.contains("cannot write"));
            assert_eq!(join(&daemon, &ended).await.finish().await.optimum(), 6);
            assert_eq!(client.job(&running).await.unwrap().result, None);
            crate::boards::check(&client, &board_id, &floor, 5).await;

            disk.set_fault("none");
            set_room(&daemon, room.current);
            until_health_is(&daemon, Serving).await;
            let cancelled = client.cancel(&running).await;
            daemon.restart();
            let listed = list(&daemon).await;
            let [newest, oldest] = &listed[..] else { panic!("a refused job is listed") };
            assert_eq!((&newest.result, &oldest.job_id), (&Some(cancelled), &ended));
        }
    }

    /// Starts a daemon that is killed at its disk call number `call`, and says whether that came
    /// before it listened.
    fn is_killed_while_starting(setup: &Setup, call: u32) -> bool {
        let disk = Disk::new();
        disk.set_fault(&format!("kill {call}"));
        let mut serve = command(BINARY);
        serve.args(["serve", "--listen", "127.0.0.1:0", "--retention", "1000years"]);
        serve.arg("--data-dir").arg(setup.data_dir()).arg("--cache-dir").arg(disk.0.path());
        serve.env("LD_PRELOAD", &*PRELOAD).env("DISK_FAULT", disk.plan_file());
        let mut child = serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let listens = BufReader::new(child.stdout.take().unwrap()).lines().next().is_some();
        if listens {
            child.kill().unwrap();
        }
        assert_eq!(child.wait().unwrap().signal(), Some(9));
        !listens
    }

    #[tokio::test]
    async fn a_kill_at_any_point_of_a_migration_or_a_repair_loses_nothing() {
        let mut without_header = fs::read(fixture("store-v2.redb")).unwrap();
        without_header[..PAGE].fill(0);
        for store in [fs::read(fixture("store-v1.redb")).unwrap(), without_header] {
            let mut kills = 0;
            loop {
                let setup = setup_with(&store, &["--retention", "1000years", "--threads", "1"]);
                if !is_killed_while_starting(&setup, kills) {
                    break;
                }
                kills += 1;
                // Until the new file is in place, all that a kill leaves is a part of it.
                if fs::read(setup.data_dir().join("store.redb")).unwrap() != store
                    || kills % 10 == 0
                {
                    check_fixture(&setup.start()).await;
                }
            }
            assert!(kills > 10, "{kills}");
        }
    }

    #[tokio::test]
    async fn a_migration_without_room_leaves_the_store_as_it_is() {
        let (disk, folder) = (Disk::new(), TempDir::new().unwrap());
        let file = folder.path().join("store.redb");
        fs::copy(fixture("store-v1.redb"), &file).unwrap();
        disk.set_fault("full");
        let setup = Setup::new(&["--data-dir", folder.path().to_str().unwrap()]);
        let refusal = disk.under(setup).refusal();
        assert!(refusal.contains("cannot migrate") && refusal.contains("No space"), "{refusal}");
        assert!(fs::read(file).unwrap() == fs::read(fixture("store-v1.redb")).unwrap());
    }

    #[test]
    fn a_new_store_and_its_new_folders_are_synced() {
        let (disk, root) = (Disk::new(), TempDir::new().unwrap());
        let root = root.path().canonicalize().unwrap();
        let data_dir = root.join("a/b");
        disk.set_fault("trace");
        let mut daemon =
            disk.under(Setup::new(&["--data-dir", data_dir.to_str().unwrap()])).start();
        daemon.kill();
        let log = daemon.log();
        let (before, after) = log.split_once("rename()").unwrap();
        let synced = |folder: &Path| format!("fsync({})", folder.display());
        assert!(before.contains(&synced(&root)) && before.contains(&synced(&root.join("a"))));
        assert!(before.ends_with("store.redb.new)\n") && after.contains(&synced(&data_dir)));
        assert!(before.lines().last().unwrap().starts_with("fdatasync"));
    }
}
