//! GitHub's API for comments, and its releases, on loopback.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use tenon_value::{Value, json, map};

pub const TOKEN: &str = "ghs_onlyForTheMock";
pub const BOT: &str = "github-actions[bot]";

#[derive(Default)]
pub struct State {
    /// The author and the body of each comment, by its ID.
    pub comments: BTreeMap<i64, (String, String)>,
    /// Whose the token is, if it is a user's.
    pub user: Option<&'static str>,
    /// The status with which every write is refused.
    pub refusal: Option<u16>,
    pub downloads: BTreeMap<String, String>,
}

pub struct GitHub {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl GitHub {
    /// Serves until the tests end.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port is free");
        let url = format!("http://{}", listener.local_addr().expect("it has an address"));
        let github = Self { url, state: Arc::default() };
        let state = Arc::clone(&github.state);
        std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| serve(stream, &state)));
        github
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no test has panicked with it")
    }

    pub fn bodies(&self) -> Vec<String> {
        self.state().comments.values().map(|(_, body)| body.clone()).collect()
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name| head.iter().find_map(|line| line.strip_prefix(name));
    let mut body =
        vec![0; header("Content-Length: ").map_or(0, |length| length.parse().expect("it is a number"))];
    reader.read_exact(&mut body).expect("the body arrives");
    let sent = json::parse(&String::from_utf8_lossy(&body)).unwrap_or_default();
    let [method, path, _] = Vec::from_iter(head[0].split(' '))[..] else { panic!("no request line") };
    let mut state = state.lock().expect("no test has panicked with it");
    let (status, body) = match (path.strip_prefix("/releases/"), header("Authorization: Bearer ")) {
        (Some(file), None) => {
            state.downloads.get(file).map_or((404, String::new()), |text| (200, text.clone()))
        }
        (None, Some(TOKEN)) => {
            let (status, value) = state.answer(method, path, sent["body"].text());
            (status, json::to_string(&value))
        }
        _ => (401, String::new()),
    };
    _ = write!(
        stream,
        "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
}

impl State {
    pub fn add(&mut self, author: &str, body: &str) {
        let id = self.comments.keys().last().map_or(5_000_000_000, |last| last + 1);
        self.comments.insert(id, (author.into(), body.into()));
    }

    fn answer(&mut self, method: &str, path: &str, body: &str) -> (u16, Value) {
        let refused =
            |status| (status, map! { "message" => "Resource not accessible by integration" }.into());
        let path = path.strip_prefix("/repos/acme/fleet/issues/").unwrap_or(path);
        let id = path.strip_prefix("comments/").and_then(|id| id.parse().ok());
        match (method, id.filter(|id| self.comments.contains_key(id))) {
            ("GET", _) if path == "/user" => {
                self.user.map_or(refused(403), |user| (200, map! { "login" => user }.into()))
            }
            ("GET", _) if let Some(page) = path.strip_prefix("7/comments?per_page=100&page=") => {
                let skipped = 100 * (page.parse::<usize>().expect("it is a number") - 1);
                let listed = self.comments.iter().skip(skipped).take(100).map(|(id, (author, body))| {
                    map! { "id" => *id, "user" => map! { "login" => author.as_str() }, "body" => body.as_str() }
                });
                (200, listed.collect())
            }
            _ if let Some(status) = self.refusal => refused(status),
            _ if body.chars().count() > 65_536 => refused(422),
            ("POST", _) if path == "7/comments" => {
                self.add(self.user.unwrap_or(BOT), body);
                (201, Value::Null)
            }
            ("PATCH", Some(id)) => {
                self.comments.entry(id).or_default().1 = body.into();
                (200, Value::Null)
            }
            ("DELETE", Some(id)) => {
                self.comments.remove(&id);
                (200, Value::Null)
            }
            _ => refused(404),
        }
    }
}
