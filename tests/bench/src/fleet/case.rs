//! Makes fleets of one XR.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tenon_value::{Map, Value, yaml};

use crate::Result;
use crate::schemas::objects_in;

pub struct Case {
    folder: PathBuf,
    xr: Map,
    scratch: TempDir,
}

impl Case {
    pub fn read(folder: &Path) -> Result<Self> {
        let xr = read_objects(&folder.join("xr.yaml"))?.pop().ok_or("xr.yaml holds no XR")?;
        Ok(Self { folder: folder.to_owned(), xr, scratch: tempfile::tempdir()? })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// What both programs are given.
    pub fn arguments(&self, xrs: &Path, functions: &Path) -> [PathBuf; 5] {
        [xrs.into(), self.file("composition.yaml"), functions.into(), "--xrd".into(), self.file("xrd.yaml")]
    }

    /// The XR under another name, and with another ID if it has one, so that no two compose the same.
    pub fn nth(&self, number: u32) -> String {
        let (mut xr, name) = (self.xr.clone(), format!("tenant-{number:06}"));
        xr.child("metadata").insert("name", name.as_str());
        if !xr["spec"]["parameters"]["id"].is_null() {
            xr.child("spec").child("parameters").insert("id", name);
        }
        document(xr)
    }

    pub fn as_files(&self, count: u32) -> Result<PathBuf> {
        let folder = self.scratch(&format!("files-{count}"));
        fs::create_dir_all(&folder)?;
        (0..count)
            .try_for_each(|number| fs::write(folder.join(format!("{number}.yaml")), self.nth(number)))?;
        Ok(folder)
    }

    pub fn as_stream(&self, count: u32) -> Result<PathBuf> {
        let file = self.scratch(&format!("stream-{count}.yaml"));
        fs::write(&file, String::from_iter((0..count).map(|number| self.nth(number))))?;
        Ok(file)
    }
}

pub fn read_objects(path: &Path) -> Result<Vec<Map>> {
    objects_in(&fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

pub fn document(object: Map) -> String {
    format!("---\n{}", yaml::to_string(&Value::from(object)))
}
