//! Sends what a connection writes in one go with one system call.
//!
//! The HTTP/2 library flushes after each body, so an answer and its trailers would wake the caller twice.

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, BufWriter, ReadBuf};

/// Longer writes go straight through.
const BUFFER_BYTES: usize = 32 << 10;

/// A stream that ignores flushes. [`Corked::drive`] does the flushing.
pub struct Corked<S>(Arc<Mutex<BufWriter<S>>>);

impl<S: AsyncRead + AsyncWrite + Unpin> Corked<S> {
    /// Runs a connection on a stream, and flushes whenever the connection has nothing more to do.
    pub async fn drive<F: Future>(stream: S, connect: impl FnOnce(Self) -> F) -> io::Result<F::Output> {
        let corked = Self(Arc::new(Mutex::new(BufWriter::with_capacity(BUFFER_BYTES, stream))));
        let mut connection = pin!(connect(Self(Arc::clone(&corked.0))));
        poll_fn(|context| {
            let progress = connection.as_mut().poll(context);
            // A connection that ends well has shut the stream down, which flushes it.
            if progress.is_pending() {
                _ = corked.with(|stream| stream.poll_flush(context))?;
            }
            progress.map(Ok)
        })
        .await
    }

    fn with<T>(&self, operate: impl FnOnce(Pin<&mut BufWriter<S>>) -> T) -> T {
        operate(Pin::new(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncRead for Corked<S> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.with(|stream| stream.poll_read(context, buffer))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncWrite for Corked<S> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.with(|stream| stream.poll_write(context, bytes))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.with(|stream| stream.poll_shutdown(context))
    }
}
