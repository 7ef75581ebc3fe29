//! Pulls the CRDs of a cluster.

use std::path::{Path, PathBuf};

use clap::Args;
use tenon_cluster::Cluster;
use tenon_fleet::LoadError;
use tenon_registry::{safe_name, write_file};
use tenon_value::{Diagnostic, Object, yaml};

use super::{Output, lower, schemas};

#[derive(Args)]
#[command(next_help_heading = "From a cluster")]
#[group(conflicts_with_all = ["packages", "update"])]
pub struct ClusterFlags {
    /// Read a cluster's CRDs instead of packages. Needs --into.
    #[arg(long, requires = "into")]
    cluster: bool,

    /// The kubeconfig, instead of those in KUBECONFIG or ~/.kube/config.
    #[arg(long, value_name = "FILE", requires = "cluster")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context, instead of its current one.
    #[arg(long, value_name = "NAME", requires = "cluster")]
    context: Option<String>,

    /// Only this API group and those below it: aws.upbound.io includes s3.aws.upbound.io. May be repeated.
    #[arg(long = "group", value_name = "GROUP", requires = "cluster")]
    groups: Vec<String>,
}

impl ClusterFlags {
    pub fn is_chosen(&self) -> bool {
        self.cluster
    }

    /// Writes nothing unless the whole list arrives.
    pub fn pull(&self, folder: &Path, output: &mut Output) -> Result<(), LoadError> {
        let (mut files, mut groups) = (Vec::new(), Vec::new());
        let cluster = Cluster::connect(self.kubeconfig.as_deref(), self.context.as_deref());
        let listed = cluster.and_then(|cluster| {
            cluster.crds(|crd| {
                let group = crd["spec"]["group"].text().to_owned();
                if self.groups.is_empty() || self.groups.iter().any(|wanted| includes(wanted, &group)) {
                    files.push((safe_name(crd.name()) + ".yaml", yaml::to_string(&crd.into())));
                }
                groups.push(group);
            })
        });
        listed.map_err(|error| LoadError::Unusable(Diagnostic::error("cannot-pull", error.to_string())))?;

        if let Some(absent) =
            self.groups.iter().find(|wanted| !groups.iter().any(|group| includes(wanted, group)))
        {
            let error =
                Diagnostic::error("no-schemas", format!("the cluster has no CRD in the group `{absent}`"));
            return Err(error.suggest(absent, groups.iter().map(String::as_str)).into());
        }
        for (name, text) in &files {
            write_file(&folder.join(name), text.as_bytes()).map_err(lower)?;
        }
        output.line(&format!("{}: {}", folder.display(), schemas(files.len())));
        Ok(())
    }
}

fn includes(wanted: &str, group: &str) -> bool {
    group.strip_suffix(wanted).is_some_and(|below| below.is_empty() || below.ends_with('.'))
}
