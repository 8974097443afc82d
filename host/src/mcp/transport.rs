//! rmcp's transport behind a gate that answers oversized requests itself.
//!
//! rmcp would find the id of such a request only near its start, and parse a long array at over a
//! hundred times its size.

use std::io;

use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::mpsc;

use super::oversized::Measure;
use super::stdin::{Closing, Watched};

const BUFFER_BYTES: usize = 64 << 10;

type Outgoing = TxJsonRpcMessage<RoleServer>;

pub struct Gated<W: AsyncWrite> {
    inner: AsyncRwTransport<RoleServer, Watched<DuplexStream>, W>,
    refusals: mpsc::Receiver<Outgoing>,
}

impl<W: AsyncWrite + Send + Unpin + 'static> Gated<W> {
    pub fn new(input: impl AsyncRead + Send + Unpin + 'static, output: W) -> (Self, Closing) {
        let (gate, admitted) = tokio::io::duplex(BUFFER_BYTES);
        let (refuse, refusals) = mpsc::channel(1);
        tokio::spawn(admit(input, gate, refuse));
        let (admitted, closed) = Watched::new(admitted);
        (Self { inner: AsyncRwTransport::new(admitted, output), refusals }, closed)
    }
}

/// Passes on each line that is within the limits, until the input ends.
async fn admit(
    input: impl AsyncRead + Unpin,
    mut gate: DuplexStream,
    refuse: mpsc::Sender<Outgoing>,
) -> io::Result<()> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
    while let Some((line, measure)) = read_line(&mut input).await? {
        match (measure.excess(), measure.id) {
            (None, _) => gate.write_all(&line).await?,
            (Some(excess), None) => tracing::warn!("A message without an id was dropped: {excess}."),
            (Some(excess), id) => {
                let message =
                    format!("The request was refused: {excess}. Nothing was done; send less at a time.");
                let refusal = Outgoing::error(ErrorData::invalid_request(message, None), id);
                refuse.send(refusal).await.map_err(|_| io::ErrorKind::BrokenPipe)?;
            }
        }
    }
    Ok(())
}

/// Of a line that is over a limit, only the start is kept.
async fn read_line(input: &mut (impl AsyncBufReadExt + Unpin)) -> io::Result<Option<(Vec<u8>, Measure)>> {
    let (mut line, mut measure) = (Vec::new(), Measure::default());
    loop {
        let arrived = input.fill_buf().await?;
        let Some(part) = arrived.split_inclusive(|byte| *byte == b'\n').next() else { return Ok(None) };
        measure.add(part);
        if measure.excess().is_none() {
            line.extend_from_slice(part);
        }
        let (length, is_last) = (part.len(), part.ends_with(b"\n"));
        input.consume(length);
        if is_last {
            return Ok(Some((line, measure)));
        }
    }
}

impl<W: AsyncWrite + Send + Unpin + 'static> Transport<RoleServer> for Gated<W> {
    type Error = io::Error;

    fn send(&mut self, message: Outgoing) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        loop {
            tokio::select! {
                biased;
                // In a task, since the caller may drop this future at any moment.
                Some(refusal) = self.refusals.recv() => drop(tokio::spawn(self.inner.send(refusal))),
                message = self.inner.receive() => return message,
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}
