use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, UnixListener};

use crate::{Endpoint, StartError};

/// A connection of any kind.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub enum Listener {
    Tcp(TcpListener),
    Unix(UnixListener, PathBuf),
}

impl Listener {
    pub async fn bind(endpoint: &Endpoint) -> Result<Self, StartError> {
        let (address, bound) = match endpoint {
            Endpoint::Tcp(address) => (address.clone(), bind_tcp(address).await.map(Self::Tcp)),
            Endpoint::Unix(path) => (
                path.display().to_string(),
                bind_unix(path).map(|listener| Self::Unix(listener, path.clone())),
            ),
        };
        bound.map_err(|cause| StartError::Listen { address, cause })
    }

    /// Where it listens, with the port that the system chose for port 0.
    pub fn address(&self) -> String {
        match self {
            Self::Tcp(listener) => {
                listener.local_addr().map(|address| address.to_string()).unwrap_or_default()
            }
            Self::Unix(_, path) => path.display().to_string(),
        }
    }

    /// Waits for a connection. Failing to take one, as when file descriptors run out, passes.
    pub async fn accept(&self) -> Box<dyn Stream> {
        loop {
            let accepted: io::Result<Box<dyn Stream>> = match self {
                Self::Tcp(listener) => listener
                    .accept()
                    .await
                    .and_then(|(stream, _)| stream.set_nodelay(true).map(|()| Box::new(stream) as _)),
                Self::Unix(listener, _) => listener.accept().await.map(|(stream, _)| Box::new(stream) as _),
            };
            match accepted {
                Ok(stream) => return stream,
                Err(error) => tracing::warn!(%error, "Cannot accept a connection"),
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Self::Unix(_, path) = self {
            _ = std::fs::remove_file(path);
        }
    }
}

/// As in Go, `:port` means every interface, of IPv6 too where there is that.
async fn bind_tcp(address: &str) -> io::Result<TcpListener> {
    if !address.starts_with(':') {
        return TcpListener::bind(address).await;
    }
    match TcpListener::bind(format!("[::]{address}")).await {
        Ok(listener) => Ok(listener),
        Err(_) => TcpListener::bind(format!("0.0.0.0{address}")).await,
    }
}

/// A socket that a killed server left behind is replaced; one that is in use is not.
fn bind_unix(path: &Path) -> io::Result<UnixListener> {
    let is_refused = || {
        std::os::unix::net::UnixStream::connect(path)
            .is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
    };
    if path.symlink_metadata().is_ok_and(|file| file.file_type().is_socket()) && is_refused() {
        std::fs::remove_file(path)?;
    }
    UnixListener::bind(path)
}
