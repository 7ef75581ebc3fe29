//! What it costs a render to have thousands of CRDs on its schema path.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use tenon_value::{Map, Object, Value, yaml};

use crate::Result;

const ROUNDS: usize = 200;

#[derive(clap::Args)]
pub struct Schemas {
    /// The `tenon` binary.
    tenon: PathBuf,
    /// A folder of CRDs, a file each. It is filled up with copies in other API groups.
    crds: PathBuf,
    /// How many CRDs there are to be.
    #[arg(long, default_value_t = 2000)]
    count: usize,
    /// The arguments of `tenon render`.
    #[arg(last = true, required = true)]
    render: Vec<String>,
}

struct Crd {
    group: String,
    kind: String,
    text: String,
}

impl Schemas {
    pub fn run(&self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let [few, many, cache] = ["few", "many", "cache"].map(|name| scratch.path().join(name));
        let render = |schemas: &Path| {
            let mut command = Command::new(&self.tenon);
            command.args(["render", "--validate=warn", "--schemas"]).arg(schemas).args(&self.render);
            let start = Instant::now();
            let output = command.env("TENON_CACHE_DIR", &cache).output()?;
            Result::Ok((start.elapsed(), output))
        };
        let crds = read_crds(&self.crds)?;
        let used = kinds_in(&render(&self.crds)?.1)?;
        let used: Vec<_> =
            crds.iter().filter(|crd| used.contains(&(crd.group.clone(), crd.kind.clone()))).collect();
        if used.is_empty() {
            return Err("the render uses none of the CRDs".into());
        }
        write_all(&few, used.iter().map(|crd| crd.text.clone()))?;
        let copies = (1..).flat_map(|copy| {
            crds.iter().map(move |crd| crd.text.replace(&crd.group, &format!("copy{copy}.{}", crd.group)))
        });
        let bytes = write_all(&many, crds.iter().map(|crd| crd.text.clone()).chain(copies).take(self.count))?;

        let ((_, expected), (first, _)) = (render(&few)?, render(&many)?);
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (schemas, times) in [&few, &many].into_iter().zip(&mut times) {
                let (time, output) = render(schemas)?;
                if (output.status, &output.stdout) != (expected.status, &expected.stdout) {
                    return Err("the outputs differ".into());
                }
                times.push(time);
            }
        }
        let [with_few, with_many] = times.map(median);
        let ratio = with_many.div_duration_f64(with_few);
        println!("{} CRDs: {with_few:.2?}", used.len());
        println!("{} CRDs, {} MiB: {with_many:.2?}, and {first:.2?} the first time", self.count, bytes >> 20);
        println!("That is {ratio:.2} times as long.");
        if ratio < 2.0 { Ok(()) } else { Err("it takes twice as long or more".into()) }
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn read_crds(folder: &Path) -> Result<Vec<Crd>> {
    let mut crds = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|ending| ending == "yaml") {
            let text = fs::read_to_string(&path)?;
            let specs = objects_in(text.as_bytes())?.into_iter().map(|crd| crd["spec"].clone());
            let names =
                specs.map(|spec| [&spec["group"], &spec["names"]["kind"]].map(|name| name.text().to_owned()));
            crds.extend(names.take(1).map(|[group, kind]| Crd { group, kind, text: text.clone() }));
        }
    }
    Ok(crds)
}

pub fn objects_in(text: &[u8]) -> Result<Vec<Map>> {
    let values = yaml::documents(text).map(|document| Ok(document?.value)).collect::<Result<Vec<_>>>()?;
    Ok(values.iter().filter_map(Value::as_map).cloned().collect())
}

fn kinds_in(output: &Output) -> Result<BTreeSet<(String, String)>> {
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(objects_in(&output.stdout)?
        .iter()
        .map(|each| (each.group().to_owned(), each.kind().to_owned()))
        .collect())
}

fn write_all(folder: &Path, texts: impl Iterator<Item = String>) -> Result<usize> {
    fs::create_dir(folder)?;
    let mut bytes = 0;
    for (number, text) in texts.enumerate() {
        bytes += text.len();
        fs::write(folder.join(format!("{number}.yaml")), text)?;
    }
    Ok(bytes)
}
