//! Writes documents to standard output as they arrive.

use std::io::{self, BufWriter, StdoutLock, Write};

use clap::ValueEnum;
use tenon_value::{Value, json, yaml};

const LIST_START: &str = "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [";

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// A stream of YAML documents.
    #[default]
    Yaml,
    /// One JSON object of kind List.
    Json,
}

impl Format {
    /// One document as it stands in the output.
    pub fn encode(self, document: &Value) -> String {
        match self {
            Self::Yaml => yaml::to_string(document),
            Self::Json => json::to_string_pretty(document).replace('\n', "\n    "),
        }
    }
}

pub struct Output {
    format: Format,
    stdout: BufWriter<StdoutLock<'static>>,
    is_empty: bool,
}

impl Output {
    pub fn new(format: Format) -> Self {
        Self { format, stdout: BufWriter::with_capacity(1 << 16, io::stdout().lock()), is_empty: true }
    }

    pub fn write(&mut self, documents: &[String]) -> io::Result<()> {
        for document in documents {
            match (self.format, std::mem::take(&mut self.is_empty)) {
                (Format::Yaml, _) => write!(self.stdout, "---\n{document}")?,
                (Format::Json, true) => write!(self.stdout, "{LIST_START}\n    {document}")?,
                (Format::Json, false) => write!(self.stdout, ",\n    {document}")?,
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        match (self.format, self.is_empty) {
            (Format::Yaml, _) => {}
            (Format::Json, true) => writeln!(self.stdout, "{LIST_START}]\n}}")?,
            (Format::Json, false) => writeln!(self.stdout, "\n  ]\n}}")?,
        }
        self.stdout.flush()
    }
}
