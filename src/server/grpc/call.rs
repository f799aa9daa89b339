//! What wraps every handler: a log span, metrics, the deadline, and a status for every way to end.

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use futures::stream::BoxStream;
use futures::{FutureExt, Stream, StreamExt};
use tonic::metadata::MetadataMap;
use tonic::{Code, Response, Status};
use tracing::{Instrument, Span, debug, info_span};

use super::call_metrics::CallMetrics;
use super::error::Error;
use super::transport::{Committed, grpc_timeout};
use crate::server::jobs::{self, Deadline, Fault, Jobs};

pub(super) type Replies<T> = BoxStream<'static, Result<T, Status>>;

/// One call of one method. It is logged and counted when it is dropped.
pub(super) struct Call {
    pub deadline: Option<Deadline>,
    method: &'static str,
    span: Span,
    started: Instant,
    /// Starts as `Cancelled`, because tonic just drops a call that its client has abandoned.
    code: Code,
    /// The client has all that it asked for once it has the first reply, and may then leave.
    first_reply_suffices: bool,
    jobs: Arc<Jobs>,
    metrics: Arc<CallMetrics>,
}

impl Call {
    pub fn new(
        method: &'static str,
        headers: &MetadataMap,
        jobs: Arc<Jobs>,
        metrics: Arc<CallMetrics>,
    ) -> Self {
        let timeout = grpc_timeout(headers.as_ref());
        let (deadline, span) = (timeout.map(Deadline::after), info_span!("call", method));
        Self {
            deadline,
            method,
            span,
            started: Instant::now(),
            code: Code::Cancelled,
            first_reply_suffices: false,
            jobs,
            metrics,
        }
    }

    /// Counts a stream as successful even if its client closes it after the first reply. That
    /// reply acknowledges something, so it is sent even if memory is short.
    pub fn succeed_after_first_reply(&mut self) {
        self.first_reply_suffices = true;
    }

    pub async fn unary<T>(
        mut self,
        reply: impl Future<Output = Result<T, Error>>,
    ) -> Result<Response<T>, Status> {
        let reply = self.guard(reply).await?;
        self.end(Code::Ok);
        Ok(Response::new(reply))
    }

    pub async fn stream<T: Send + 'static, S: Stream<Item = Result<T, Error>> + Send + 'static>(
        mut self,
        open: impl Future<Output = Result<S, Error>>,
    ) -> Result<Response<Replies<T>>, Status> {
        let replies = self.guard(open).await?;
        let is_committed = self.first_reply_suffices;
        let replies = async_stream::try_stream! {
            let mut replies = pin!(replies);
            while let Some(reply) = self.guard(replies.next().map(Option::transpose)).await? {
                if self.first_reply_suffices {
                    self.end(Code::Ok);
                }
                yield reply;
            }
            self.end(Code::Ok);
        };
        let mut response = Response::new(replies.boxed());
        if is_committed {
            response.extensions_mut().insert(Committed);
        }
        Ok(response)
    }

    /// Turns a panic, a shutdown or a missed deadline into an error status. Without this, tonic
    /// would end a stream normally after a panic, and keep it open in the other two cases.
    async fn guard<T>(
        &mut self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Status> {
        let deadline_passed = async {
            match self.deadline {
                Some(deadline) => deadline.passed().await,
                None => std::future::pending().await,
            }
        };
        let result = tokio::select! {
            biased;
            () = self.jobs.closing() => Err(jobs::Error::ShuttingDown.into()),
            () = deadline_passed => Err(Error::DeadlinePassed),
            result = AssertUnwindSafe(work).catch_unwind().instrument(self.span.clone()) => {
                result.unwrap_or_else(|panic| Err(Fault::from(panic).into()))
            }
        };
        result.map_err(Status::from).inspect_err(|status| self.end(status.code()))
    }

    /// Sets the code that is counted when the call is dropped.
    fn end(&mut self, code: Code) {
        self.code = code;
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let seconds = self.started.elapsed().as_secs_f64();
        debug!(parent: &self.span, code = ?self.code, seconds, "answered");
        self.metrics.count(self.method, self.code, seconds);
    }
}

/// Yields to tokio between replies, so that a stream that is always ready cannot starve other calls.
pub(super) fn yielding_stream<T>(replies: impl Iterator<Item = T>) -> impl Stream<Item = T> {
    futures::stream::iter(replies.enumerate()).then(|(index, reply)| async move {
        if index > 0 {
            tokio::task::yield_now().await;
        }
        reply
    })
}
