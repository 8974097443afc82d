//! Notices the end of stdin. rmcp would wait five seconds for calls whose client has gone.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::watch;

pub struct Watched<R> {
    input: R,
    closed: watch::Sender<bool>,
}

pub struct Closing(watch::Receiver<bool>);

impl<R> Watched<R> {
    pub fn new(input: R) -> (Self, Closing) {
        let (closed, closing) = watch::channel(false);
        (Self { input, closed }, Closing(closing))
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for Watched<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        task: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let outcome = ready!(Pin::new(&mut self.input).poll_read(task, buffer));
        if room > 0 && buffer.remaining() == room {
            self.closed.send_replace(true);
        }
        Poll::Ready(outcome)
    }
}

impl Closing {
    pub fn has_happened(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn wait(&self) {
        let _ = self.0.clone().wait_for(|closed| *closed).await;
    }
}
