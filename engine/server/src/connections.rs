//! Accepts connections, speaks HTTP on them, and winds them down.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use http::header;
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

use crate::cork::Corked;
use crate::listener::{Listener, Stream};
use crate::routes::Routes;
use crate::runner::Runner;
use crate::tls::Certificates;
use crate::{Config, Endpoint, StartError};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// Just under the 30 seconds that Kubernetes gives a pod by default.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(25);

/// Large enough that a request of a few MiB arrives without waiting for window updates.
const WINDOW_BYTES: u32 = 4 << 20;

pub async fn serve(
    config: &Config,
    mut tls: Option<Certificates>,
    runner: Arc<Runner>,
) -> Result<(), StartError> {
    let mut terminate = signal(SignalKind::terminate()).map_err(StartError::Runtime)?;
    let mut interrupt = signal(SignalKind::interrupt()).map_err(StartError::Runtime)?;
    let routes = Arc::new(Routes::new(Arc::clone(&runner), config.max_request_bytes).await);
    let metrics_address = start_metrics(config, runner).await;
    let listener = Listener::bind(&config.endpoint).await?;
    tracing::info!(
        address = listener.address(),
        metrics_address,
        tls = tls.is_some(),
        cores = config.cores,
        "Serving"
    );

    let (listening, shutdown) = (watch::Sender::new(()), GracefulShutdown::new());
    loop {
        let stream = tokio::select! {
            stream = listener.accept() => stream,
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
        };
        let handshake = handshake(stream, tls.as_mut().map(Certificates::acceptor));
        tokio::spawn(serve_grpc(handshake, Arc::clone(&routes), listening.subscribe(), shutdown.watcher()));
    }
    drop((listener, listening));
    routes.report_not_serving().await;
    tracing::info!("Finishing the calls in flight");
    if timeout(DRAIN_TIMEOUT, shutdown.shutdown()).await.is_err() {
        tracing::warn!("Some calls did not finish in time");
    }
    Ok(())
}

/// Waits until a client has proved who it is and begun to speak.
async fn handshake(mut stream: Box<dyn Stream>, tls: Option<TlsAcceptor>) -> io::Result<impl Stream> {
    if let Some(tls) = tls {
        stream = Box::new(tls.accept(stream).await?);
    }
    // Later reads are larger than this buffer, and so go past it.
    let mut stream = BufReader::with_capacity(1, stream);
    stream.fill_buf().await?;
    Ok(stream)
}

async fn serve_grpc(
    handshake: impl Future<Output = io::Result<impl Stream + 'static>>,
    routes: Arc<Routes>,
    mut listening: watch::Receiver<()>,
    shutdown: Watcher,
) {
    let stream = tokio::select! {
        outcome = timeout(HANDSHAKE_TIMEOUT, handshake) => outcome.unwrap_or_else(|elapsed| Err(elapsed.into())),
        // It has no call in flight, and a silent client would hold the server up until the drain times out.
        _ = listening.changed() => return,
    };
    let stream = match stream {
        Ok(stream) => stream,
        Err(error) => return tracing::debug!(%error, "Refused a connection"),
    };
    // Boxed, since the future is large and is moved several times on its way into a task.
    let service = service_fn(move |request| Box::pin(Arc::clone(&routes).route(request)));
    // The queue is what bounds calls. A limit on streams would make tenants wait for each other in the client.
    let mut http2 = http2::Builder::new(TokioExecutor::new());
    http2
        .max_concurrent_streams(None)
        .initial_stream_window_size(WINDOW_BYTES)
        .initial_connection_window_size(4 * WINDOW_BYTES)
        .max_frame_size(1 << 20)
        .auto_date_header(false);
    let connect = |stream| shutdown.watch(http2.serve_connection(TokioIo::new(stream), service));
    let outcome = Corked::drive(stream, connect).await;
    if let Err(error) = outcome.and_then(|served| served.map_err(std::io::Error::other)) {
        tracing::debug!(%error, "A connection failed");
    }
}

/// As upstream, the function goes on without metrics if their port is taken.
async fn start_metrics(config: &Config, runner: Arc<Runner>) -> Option<String> {
    let bound = Listener::bind(&Endpoint::Tcp(config.metrics_address.clone()?)).await;
    let listener = bound.inspect_err(|error| tracing::warn!(%error, "Not serving metrics")).ok()?;
    let address = listener.address();
    tokio::spawn(async move {
        loop {
            tokio::spawn(serve_metrics(listener.accept().await, Arc::clone(&runner)));
        }
    });
    Some(address)
}

async fn serve_metrics(stream: Box<dyn Stream>, runner: Arc<Runner>) {
    let service = service_fn(|request: http::Request<_>| {
        // The kubelet cannot present a client certificate, so its probes come here.
        let mut response = http::Response::new(if request.uri().path() == "/healthz" {
            "ok\n".to_owned()
        } else {
            runner.metrics_text()
        });
        response
            .headers_mut()
            .insert(header::CONTENT_TYPE, header::HeaderValue::from_static(prometheus::TEXT_FORMAT));
        std::future::ready(Ok::<_, Infallible>(response))
    });
    _ = http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service).await;
}
