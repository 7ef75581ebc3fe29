//! Kubernetes' rules for names, label keys and label values.

const MAX_LABEL: usize = 63;
const MAX_SUBDOMAIN: usize = 253;

/// What a name must look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NameRule {
    /// RFC 1123's label: `my-name`, `1st`.
    DnsLabel,
    /// RFC 1035's label, which starts with a letter.
    Dns1035Label,
    /// Labels joined by dots.
    DnsSubdomain,
    /// Whatever can be one segment of a URL's path.
    PathSegment,
    /// A label's key: `example.org/My_name`.
    QualifiedName,
    /// A label's value.
    LabelValue,
}

impl NameRule {
    /// The rule for the names of a built-in kind. Where it is not known, the one that all kinds obey.
    pub fn of_built_in(group: &str, kind: &str) -> Self {
        match (group, kind) {
            ("", "Namespace") | ("apps", "StatefulSet") => Self::DnsLabel,
            ("", "Service") => Self::Dns1035Label,
            ("", "Event")
            | ("networking.k8s.io", "IPAddress")
            | ("policy", "PodDisruptionBudget")
            | ("storage.k8s.io", "CSIDriver") => Self::PathSegment,
            ("" | "apps" | "autoscaling" | "batch" | "coordination.k8s.io" | "discovery.k8s.io", _)
            | ("admissionregistration.k8s.io" | "networking.k8s.io" | "node.k8s.io", _)
            | ("scheduling.k8s.io" | "storage.k8s.io", _) => Self::DnsSubdomain,
            _ => Self::PathSegment,
        }
    }

    /// Whether a whole name obeys the rule.
    pub fn allows(self, name: &str) -> bool {
        match self {
            Self::DnsLabel => name.len() <= MAX_LABEL && is_dns_word(name),
            Self::Dns1035Label => {
                Self::DnsLabel.allows(name) && name.starts_with(|first: char| first.is_ascii_lowercase())
            }
            Self::DnsSubdomain => name.len() <= MAX_SUBDOMAIN && name.split('.').all(is_dns_word),
            Self::PathSegment => !matches!(name, "." | "..") && self.allows_prefix(name),
            Self::QualifiedName => match name.split_once('/') {
                Some((prefix, name)) => Self::DnsSubdomain.allows(prefix) && is_label_word(name),
                None => is_label_word(name),
            },
            Self::LabelValue => name.is_empty() || is_label_word(name),
        }
    }

    /// Whether the start of a name, such as `generateName`, obeys the rule.
    pub fn allows_prefix(self, prefix: &str) -> bool {
        match prefix.as_bytes() {
            _ if self == Self::PathSegment => !prefix.contains(['/', '%']),
            // Kubernetes masks the byte before a final dash as well.
            [start @ .., _, b'-'] => {
                str::from_utf8(start).is_ok_and(|start| self.allows(&format!("{start}a")))
            }
            _ => self.allows(prefix),
        }
    }

    /// What the rule asks for, to follow "must be".
    pub fn describe(self) -> &'static str {
        match self {
            Self::DnsLabel => "at most 63 lower-case letters, digits and `-`, with no `-` at either end",
            Self::Dns1035Label => {
                "at most 63 lower-case letters, digits and `-`, with a letter first and no `-` last"
            }
            Self::DnsSubdomain => {
                "at most 253 lower-case letters, digits, `-` and `.`, with a letter or digit at each end and beside each `.`"
            }
            Self::PathSegment => "free of `/` and `%`, and neither `.` nor `..`",
            Self::QualifiedName => {
                "1 to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end, after an optional prefix such as `example.org/`"
            }
            Self::LabelValue => {
                "at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end"
            }
        }
    }
}

fn is_dns_word(word: &str) -> bool {
    is_word(word, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), b"-")
}

fn is_label_word(word: &str) -> bool {
    word.len() <= MAX_LABEL && is_word(word, |byte| byte.is_ascii_alphanumeric(), b"-_.")
}

fn is_word(word: &str, is_plain: impl Fn(u8) -> bool, only_inside: &[u8]) -> bool {
    let ends = [word.bytes().next(), word.bytes().next_back()];
    ends.iter().all(|end| end.is_some_and(&is_plain))
        && word.bytes().all(|byte| is_plain(byte) || only_inside.contains(&byte))
}
