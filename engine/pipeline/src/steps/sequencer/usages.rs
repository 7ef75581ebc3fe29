//! Usages, by which Crossplane keeps a resource until the one that follows it is deleted.

use sha2::{Digest, Sha256};
use tenon_value::{Diagnostic, Map, Object, Str, map};

use super::{Among, Sequencer};
use crate::protocol::{Ready, Resource};
use crate::steps::input_field::InputField;

const V1: &str = "apiextensions.crossplane.io/v1beta1";
const V2: &str = "protection.crossplane.io/v1beta1";

/// About how much memory a Usage takes, besides the names in it.
const USAGE_BYTES: usize = 1 << 10;

impl<'r> Sequencer<'r, '_, '_> {
    /// Adds a Usage by each observed resource of one item, of each resource of the item before it that is both
    /// observed and desired.
    pub(super) fn add_usages(
        &mut self,
        sequence: &[&'r str],
        user: usize,
        at: &InputField,
    ) -> Result<(), Diagnostic> {
        let mut users = self.matching(sequence, user, Among::Observed, at)?;
        users.retain(|name| !self.is_usage(self.observed_object(name)));
        let mut used = self.matching(sequence, user - 1, Among::Desired, at)?;
        used.retain(|name| self.observed.contains_key(name));
        let at = at.index(user);
        for (by_name, of_name) in users.iter().flat_map(|by| used.iter().map(move |of| (by, of))) {
            let (by, of) = (self.observed_object(by_name), self.observed_object(of_name));
            let name = format!("{by_name}-{of_name}-usage");
            let text =
                [by, of].map(|it| [it.api_version(), it.kind(), it.name(), it.namespace()].map(str::len));
            let bytes = USAGE_BYTES + name.len() + text.as_flattened().iter().sum::<usize>();
            self.budget.keep(bytes).map_err(|fault| fault.at(&at, self.call))?;
            if let Some(problem) = self.problem(by_name == of_name, by, of) {
                at.warn("suspicious-sequence", format_args!("the Usage `{name}` {problem}"), self.call);
            }
            self.usages.insert(name.into(), Resource { ready: Ready::True, ..self.usage(by, of).into() });
        }
        Ok(())
    }

    fn observed_object(&self, name: &Str) -> &'r Map {
        static NONE: Map = Map::new();
        self.observed.get(name).and_then(|observed| observed.object.as_ref()).unwrap_or(&NONE)
    }

    fn is_v1(&self) -> bool {
        self.input.usage_version == "v1"
    }

    /// Only one of the version in use counts.
    fn is_usage(&self, object: &Map) -> bool {
        match (object.api_version(), object.kind()) {
            (V1, "Usage") => self.is_v1(),
            (V2, "Usage" | "ClusterUsage") => !self.is_v1(),
            _ => false,
        }
    }

    fn problem(&self, is_same: bool, by: &Map, of: &Map) -> Option<&'static str> {
        match (by.namespace(), of.namespace()) {
            _ if is_same => Some("is of a resource by itself, since two items in a row match it"),
            ("", "") => None,
            _ if self.is_v1() => Some("is of version 1, which cannot refer to a resource in a namespace"),
            (by, of) if !by.is_empty() && by != of => Some("does not say which namespace its user is in"),
            _ => None,
        }
    }

    fn usage(&self, by: &Map, of: &Map) -> Map {
        let mut metadata = map! { "name" => usage_name(by, of) };
        let (api_version, kind) = match of.namespace() {
            _ if self.is_v1() => (V1, "Usage"),
            "" => (V2, "ClusterUsage"),
            namespace => {
                metadata.insert("namespace", namespace);
                (V2, "Usage")
            }
        };
        let reference = |to: &Map| {
            map! { "apiVersion" => to.api_version(), "kind" => to.kind(), "resourceRef" => map! { "name" => to.name() } }
        };
        let spec = map! {
            "by" => reference(by), "of" => reference(of),
            "reason" => "dependency", "replayDeletion" => self.input.replay_deletion,
        };
        map! { "apiVersion" => api_version, "kind" => kind, "metadata" => metadata, "spec" => spec }
    }
}

/// The kinds and names of both, cut to fit, and a hash of all that.
fn usage_name(by: &Map, of: &Map) -> String {
    const MAX_STEM: usize = 63 - "-123456-dependency".len();
    let whole = [by.kind(), by.name(), of.kind(), of.name()].join("-");
    // Go maps each letter to one other, whatever stands around it.
    let whole: String = whole.chars().filter_map(|letter| letter.to_lowercase().next()).collect();
    let hash = data_encoding::HEXLOWER.encode(&Sha256::digest(&whole)[..3]);
    if whole.len() <= MAX_STEM {
        return format!("{whole}-{hash}-dependency");
    }
    // Upstream cuts bytes, and each one that is left of a split letter becomes U+FFFD.
    let end = whole.floor_char_boundary(MAX_STEM);
    let stem = whole[..end].to_owned() + &"\u{fffd}".repeat(MAX_STEM - end);
    format!("{}-{hash}-dependency", stem.strip_suffix('-').unwrap_or(&stem))
}
