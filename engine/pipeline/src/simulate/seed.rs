//! The source of everything that is made up about one resource.

use sha2::{Digest, Sha256};
use tenon_value::Str;

pub const ACCOUNT: &str = "000000000000";
pub const REGION: &str = "us-simulated-1";

pub struct Seed {
    digest: [u8; 32],
    group: Str,
    /// In lower case.
    pub kind: Str,
    /// The resource's ID: made up, unless the user or the Composition has named it.
    pub id: Str,
}

impl Seed {
    pub fn new(identity: &str, group: &str, kind: &str) -> Self {
        Self::of(Sha256::digest(identity).into(), group, kind)
    }

    /// The seed of an object that this one wraps.
    pub fn within(&self, group: &str, kind: &str) -> Self {
        Self::of(Sha256::digest(self.digest).into(), group, kind)
    }

    fn of(digest: [u8; 32], group: &str, kind: &str) -> Self {
        let kind = Str::from(kind).to_ascii_lowercase();
        let mut seed = Self { digest, group: group.into(), kind, id: Str::new() };
        seed.id = seed.own_name().into();
        seed
    }

    /// The first label of the API group: `ec2`.
    pub fn service(&self) -> &str {
        self.group.split('.').next().unwrap_or_default()
    }

    pub fn is_of(&self, cloud: &str) -> bool {
        self.group.split('.').any(|label| label == cloud)
    }

    /// A number that differs from resource to resource and from field to field, by FNV-1a.
    pub fn number(&self, field: &str) -> u32 {
        let bytes = self.digest[..8].iter().copied().chain(field.bytes());
        bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    }

    /// `subnet-simulated-1a2b3c4d`.
    pub fn name(&self, what: &str, field: &str) -> String {
        format!("{}-simulated-{:08x}", what.to_ascii_lowercase(), self.number(field))
    }

    fn own_name(&self) -> String {
        self.name(&self.kind, "")
    }

    pub fn uid(&self) -> String {
        let bytes = std::array::from_fn(|index| self.digest[16 + index]);
        uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
    }

    pub fn arn(&self) -> String {
        self.arn_of(&self.kind, "")
    }

    pub fn arn_of(&self, what: &str, field: &str) -> String {
        let (service, what) = (self.service(), what.to_ascii_lowercase());
        let region = if matches!(service, "iam" | "s3" | "route53" | "cloudfront") { "" } else { REGION };
        format!("arn:aws:{service}:{region}:{ACCOUNT}:{what}/{}", self.name(&what, field))
    }

    pub fn host(&self) -> String {
        format!("{}.invalid", self.own_name())
    }

    /// An address from the range that is reserved for documentation.
    pub fn ip(&self, field: &str) -> String {
        format!("192.0.2.{}", 1 + self.number(field) % 254)
    }

    pub fn port(&self) -> i64 {
        let mentions = |word: &str| self.service().contains(word) || self.kind.contains(word);
        match self.service() {
            "elasticache" | "memorydb" | "cache" => 6379,
            _ if mentions("redis") => 6379,
            _ if mentions("mysql") => 3306,
            "docdb" => 27017,
            "rds" | "sql" | "database" | "alloydb" | "redshift" | "neptune" => 5432,
            _ if mentions("postgres") || mentions("database") => 5432,
            _ => 443,
        }
    }

    /// Whether clients reach it by a host and a port, and not by a URL.
    pub fn is_database(&self) -> bool {
        self.port() != 443
    }
}
