//! Headless Chromium, driven through WebDriver on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;
use tenon_value::{Map, Value, json, map};

use crate::support::folder_with;

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";

const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
];

pub struct Browser {
    driver: Child,
    port: u16,
    /// The start of every request's path.
    session: String,
    folder: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let driver = driver.expect("chromedriver is on PATH; tests/run installs it");
        let mut browser =
            Self { driver, port: 0, session: "/session".into(), folder: folder_with([("page.html", "")]) };
        let output = BufReader::new(browser.driver.stdout.as_mut().expect("it is piped"));
        let port =
            |line: String| line.split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok();
        browser.port =
            output.lines().map_while(Result::ok).find_map(port).expect("chromedriver names its port");

        // Chromium does not start as root with its sandbox.
        let is_root = browser.folder.path().metadata().is_ok_and(|folder| folder.uid() == 0);
        let flags = Value::from_iter(FLAGS.into_iter().chain(is_root.then_some("--no-sandbox")));
        let wanted = map! {
            "goog:chromeOptions" => map! { "args" => flags },
            "goog:loggingPrefs" => map! { "browser" => "ALL" },
        };
        let session = browser.post("", map! { "capabilities" => map! { "alwaysMatch" => wanted } });
        browser.session = format!("/session/{}", session["sessionId"].text());
        browser
    }

    pub fn open(&self, page: &str) {
        let file = self.folder.path().join("page.html");
        std::fs::write(&file, page).expect("the page can be written");
        self.post("/url", map! { "url" => format!("file://{}", file.display()) });
    }

    /// The text of each element that matches and can be seen.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let visible = format!(
            "[...document.querySelectorAll({selector:?})].filter(each => each.getClientRects().length)"
        );
        let texts = self.evaluate(&format!("{visible}.map(each => each.textContent)"));
        texts.items().iter().map(|text| text.text().to_owned()).collect()
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.post(
            "/execute/sync",
            map! { "script" => format!("return {expression}"), "args" => Value::List([].into()) },
        )
    }

    pub fn click(&self, selector: &str) {
        let found = self.post("/element", map! { "using" => "css selector", "value" => selector });
        let (_, id) = found.entries().next().expect("an element has an ID");
        self.post(&format!("/element/{}/click", id.text()), map! {});
    }

    /// Presses keys, wherever the focus is.
    pub fn press(&self, keys: &[&str]) {
        let stroke =
            |key: char| ["keyDown", "keyUp"].map(|way| map! { "type" => way, "value" => key.to_string() });
        let strokes = Value::from_iter(keys.concat().chars().flat_map(stroke));
        let keyboard = map! { "type" => "key", "id" => "keyboard", "actions" => strokes };
        self.post("/actions", map! { "actions" => Value::from_iter([keyboard]) });
    }

    /// Sends a command of the DevTools protocol.
    pub fn emulate(&self, command: &str, parameters: Map) {
        self.post(
            "/goog/cdp/execute",
            map! { "cmd" => format!("Emulation.{command}"), "params" => parameters },
        );
    }

    /// What the console has got since the last call: errors, and all that the page's policy blocked.
    pub fn console(&self) -> Vec<Value> {
        self.post("/se/log", map! { "type" => "browser" }).items().to_vec()
    }

    fn post(&self, path: &str, body: Map) -> Value {
        let answer = self.request("POST", path, body).expect("chromedriver answers");
        let value = json::parse(&answer).expect("its answer is JSON")["value"].clone();
        assert!(value["error"].is_null(), "{path}: {}", value["message"].text());
        value
    }

    fn request(&self, method: &str, path: &str, body: Map) -> io::Result<String> {
        let (mut stream, body) =
            (TcpStream::connect(("127.0.0.1", self.port))?, json::to_string(&body.into()));
        stream.set_read_timeout(Some(Duration::from_secs(300)))?;
        let head = format!("{method} {}{path} HTTP/1.1\r\nHost: 127.0.0.1:{}", self.session, self.port);
        stream.write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
        let mut reader = BufReader::new(stream);
        let headers = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let length = |line: String| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok();
        let length = headers.filter_map(length).last().unwrap_or_default();
        io::read_to_string(reader.take(length))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Ending the session ends Chromium, which killing its driver would not.
        _ = self.request("DELETE", "", map! {});
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}
