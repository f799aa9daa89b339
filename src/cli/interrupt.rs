//! Ctrl-C, for the commands that can print a best solution so far.
//!
//! The first Ctrl-C stops the searches, whose solutions are then printed. The second one ends the
//! process, and so does the first if there is no search to stop. A thread of its own listens, so
//! that this works even while the command is busy or blocked on a pipe.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures::future::poll_immediate;
use tokio::runtime::Builder;
use tokio::signal::ctrl_c;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::console::{clear_progress_line, say};
use super::limits::{INTERRUPT_GRACE, INTERRUPTED_EXIT_CODE, REPEATED_SIGNAL};

static RUNNING_SEARCHES: AtomicUsize = AtomicUsize::new(0);

/// While one of these exists, the first Ctrl-C lets the command finish.
pub(super) struct RunningSearch(());

impl RunningSearch {
    pub fn new() -> Self {
        RUNNING_SEARCHES.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for RunningSearch {
    fn drop(&mut self) {
        RUNNING_SEARCHES.fetch_sub(1, Relaxed);
    }
}

/// A token that the first Ctrl-C cancels. Call it outside any runtime.
pub(super) fn on_ctrl_c() -> std::io::Result<CancellationToken> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    // The first poll installs the signal handler, which must be there before any search begins.
    let mut first = Box::pin(ctrl_c());
    let early = runtime.block_on(poll_immediate(&mut first)).transpose()?;

    let token = CancellationToken::new();
    let interrupted = token.clone();
    let listen = async move {
        if early.is_some() || first.await.is_ok() {
            let stops_a_search = RUNNING_SEARCHES.load(Relaxed) > 0;
            interrupted.cancel();
            wait_to_quit(stops_a_search).await;
            // The progress line is locked while a write to stdout is blocked.
            let _ = timeout(REPEATED_SIGNAL, spawn_blocking(clear_progress_line)).await;
            std::process::exit(INTERRUPTED_EXIT_CODE.into());
        }
    };
    std::thread::Builder::new().spawn(move || runtime.block_on(listen))?;
    Ok(token)
}

async fn wait_to_quit(stops_a_search: bool) {
    let second = async {
        sleep(REPEATED_SIGNAL).await;
        ctrl_c().await
    };
    let mut second = std::pin::pin!(second);
    if timeout(INTERRUPT_GRACE, &mut second).await.is_err() && stops_a_search {
        spawn_blocking(|| say!("note: printing the best so far; press Ctrl-C again to quit"));
        let _ = second.await;
    }
}
