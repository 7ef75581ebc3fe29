//! A registry's credentials, from where `docker login` leaves them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use docker_credential::{CredentialRetrievalError as Failure, DockerCredential};
use oci_client::secrets::RegistryAuth;
use tenon_value::{Map, Value, json, map};

use crate::Error;

/// A registry's credentials, as a Secret holds them.
#[derive(Clone, Copy)]
pub enum Login<'a> {
    /// The content of Docker's `config.json`.
    DockerConfig(&'a [u8]),
    /// A user's name and password.
    #[expect(missing_docs, reason = "the names say it")]
    Password { user: &'a [u8], password: &'a [u8] },
}

pub fn of_login(registry: &str, login: Login<'_>) -> Result<RegistryAuth, Error> {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    match login {
        Login::Password { user, password } => Ok(RegistryAuth::Basic(text(user), text(password))),
        Login::DockerConfig(config) => {
            // Nothing else of it is read: a Secret must not be able to name a helper for this process to run.
            let auths = json::parse(&text(config)).map(|config| map! {"auths" => config["auths"].clone()});
            let auth =
                find(registry, json::to_string(&auths.map(Value::from).unwrap_or_default()).as_bytes());
            auth.map_err(|problem| Error::StepCredentials { registry: registry.to_owned(), problem })
        }
    }
}

pub fn for_registry(registry: &str) -> Result<RegistryAuth, Error> {
    let Some(config) = config_file() else { return Ok(RegistryAuth::Anonymous) };
    look_up(registry, &config).map_err(|problem| Error::Credentials {
        registry: registry.to_owned(),
        config,
        problem,
    })
}

fn config_file() -> Option<PathBuf> {
    let folder = env::var_os("DOCKER_CONFIG").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(folder.or_else(|| Some(env::home_dir()?.join(".docker")))?.join("config.json"))
}

fn look_up(registry: &str, config: &Path) -> Result<RegistryAuth, String> {
    let text = match fs::read(config) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(RegistryAuth::Anonymous),
        text => text.map_err(|error| error.to_string())?,
    };
    if text.trim_ascii().is_empty() {
        return Ok(RegistryAuth::Anonymous);
    }
    find(registry, &without_empty_helpers(&text).unwrap_or(text))
}

fn find(registry: &str, config: &[u8]) -> Result<RegistryAuth, String> {
    // Docker files the Hub's credentials under this URL.
    let server = if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry };
    match docker_credential::get_credential_from_reader(config, server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => Ok(RegistryAuth::Basic(user, password)),
        Ok(DockerCredential::IdentityToken(_)) => {
            Err("identity tokens are not supported; log in with a user name and a password".into())
        }
        Err(Failure::NoCredentialConfigured) => Ok(RegistryAuth::Anonymous),
        Err(Failure::HelperFailure { stdout, .. }) if stdout.contains("credentials not found") => {
            Ok(RegistryAuth::Anonymous)
        }
        // What a helper printed may be a secret.
        Err(Failure::HelperFailure { helper, .. }) => Err(format!("the credential helper `{helper}` failed")),
        Err(Failure::HelperCommunicationError) => {
            Err("its credential helper cannot be run; is that `docker-credential-*` program on PATH?".into())
        }
        Err(Failure::MalformedHelperResponse) => Err("its credential helper's answer is malformed".into()),
        Err(Failure::CredentialDecodingError) => Err("`auth` is not the base64 of USER:PASSWORD".into()),
        Err(Failure::CredentialMismatchError) => {
            Err("`auth` disagrees with `username` and `password`".into())
        }
        Err(Failure::ConfigNotFound | Failure::ConfigReadError) => {
            Err("it is not Docker's JSON configuration".into())
        }
    }
}

/// To Docker, a helper with an empty name is no helper; the library would try to run it.
fn without_empty_helpers(text: &[u8]) -> Option<Vec<u8>> {
    let mut config = json::parse(str::from_utf8(text).ok()?).ok()?.as_map()?.clone();
    if config["credsStore"].as_str() == Some("") {
        config.remove("credsStore");
    }
    if let Some(helpers) = config["credHelpers"].as_map() {
        let named = helpers.iter().filter(|(_, helper)| helper.as_str() != Some(""));
        let named: Map = named.map(|(registry, helper)| (registry.clone(), helper.clone())).collect();
        config.insert("credHelpers", named);
    }
    Some(json::to_string(&config.into()).into_bytes())
}
