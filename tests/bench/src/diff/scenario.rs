//! A fleet in a Git repository, and a change to it that must read as three entries.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use tenon_value::{Value, json};

const XRD: &str = include_str!("../../diff/xrd.yaml");
const COMPOSITION: &str = include_str!("../../diff/composition.yaml");
const RESIZED: usize = 10;

/// Commits a fleet. Then adds a tag everywhere, resizes ten tenants and drops a resource of another.
pub fn write(folder: &Path, tenants: usize) -> io::Result<()> {
    let claim = |number: usize, spec: &str| {
        let metadata = format!("metadata: {{name: production, namespace: tenant-{number:04}}}");
        let text =
            format!("apiVersion: platform.example.org/v1\nkind: Environment\n{metadata}\nspec: {spec}\n");
        fs::write(folder.join(format!("tenants/{number:04}.yaml")), text)
    };
    fs::create_dir(folder.join("tenants"))?;
    fs::write(folder.join("tenon.yaml"), "version: 1\n")?;
    fs::write(folder.join("xrd.yaml"), XRD)?;
    fs::write(folder.join("composition.yaml"), COMPOSITION)?;
    (0..tenants).try_for_each(|number| claim(number, "{nodes: 3}"))?;
    // Packed, as the objects of a clone are.
    for arguments in ["init -q", "add .", "commit -q -m base", "repack -q -d"] {
        git(folder, arguments)?;
    }
    let tagged = COMPOSITION.replace(r#"dict "tenant""#, r#"dict "owner" "platform" "tenant""#);
    fs::write(folder.join("composition.yaml"), tagged)?;
    (0..RESIZED).try_for_each(|number| claim(number, "{nodes: 5}"))?;
    claim(RESIZED, "{nodes: 3, backups: false}")
}

/// Holds a review, as JSON, against what it must say.
pub fn check(review: &str, tenants: usize) -> Result<(), String> {
    let review = json::parse(review).map_err(|error| error.to_string())?;
    let describe = |entry: &Value| {
        let changes = entry["changes"].items().iter();
        let changes = changes.map(|change| format!("{} {}", change["action"].text(), change["field"].text()));
        let (category, count) = (entry["category"].text(), entry["tenants"].items().len());
        format!("{category} of {count}: {}", Vec::from_iter(changes).join(", ").trim_end())
    };
    let found = Vec::from_iter(review["entries"].items().iter().map(describe));
    let expected = [
        "deletion of 1: delete".to_owned(),
        format!("shared of {tenants}: add spec.forProvider.tags.owner"),
        format!("shared of {RESIZED}: modify spec.forProvider.scalingConfig[0].desiredSize"),
    ];
    if found == expected { Ok(()) } else { Err(format!("the review reads {found:?}, not {expected:?}")) }
}

/// Runs Git with none of the user's settings. The arguments are separated by spaces.
pub fn git(folder: &Path, arguments: &str) -> io::Result<String> {
    let mut command = Command::new("git");
    command
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("GIT_CONFIG_NOSYSTEM", "1");
    command.current_dir(folder).args(["-c", "user.name=tenon", "-c", "user.email=tenon@example.org"]);
    let output = command.args(arguments.split(' ')).output()?;
    if !output.status.success() {
        return Err(io::Error::other(format!(
            "git {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
