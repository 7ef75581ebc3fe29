//! Registries that hand out bearer tokens, as the public ones do.

use crate::images::{Image, basic_login};
use crate::mock::{Answer, serve};
use crate::registry::PASSWORD;
use crate::user::User;

/// Anyone gets a token for `acme/public`, and only the user for another repository.
fn registry(token_answer: &'static str) -> String {
    let image = Image::defining(&["Bucket"]);
    serve(move |request| {
        if let Some(query) = request.path.strip_prefix("/token?") {
            let is_allowed =
                query.contains("acme%2Fpublic%3Apull&") || request.authorization == basic_login();
            return if is_allowed {
                Answer::new(200, token_answer)
            } else {
                Answer::new(401, &*request.authorization)
            };
        }
        if request.authorization == "Bearer t0ken" {
            return Answer::from_image(&image, request);
        }
        let headers = format!(
            "WWW-Authenticate: Bearer realm=\"http://{}/token\",service=\"mock\"\r\n",
            request.address
        );
        Answer { headers, ..Answer::new(401, "") }
    })
}

#[test]
fn a_token_is_fetched_with_or_without_credentials() {
    let (user, address) = (User::new(), registry(r#"{"token": "t0ken"}"#));
    user.sees(&format!("schemas pull {address}/acme/public:v1"), 0, "1 schema");
    let pull = format!("schemas pull {address}/acme/private:v1 --into out");
    user.sees(&pull, 2, "run `docker login");
    user.log_in(&address, "hunter2");
    assert!(!user.sees(&pull, 2, "refused the credentials").contains("Basic"));
    user.log_in(&address, PASSWORD);
    user.sees(&pull, 0, "1 schema");
}

#[test]
fn an_unusable_token_is_not_shown() {
    for answer in [r#"{"token": "t0ken\n"}"#, r#"{"token": ["t0ken"]}"#] {
        let pull = format!("schemas pull {}/acme/public:v1", registry(answer));
        assert!(!User::new().sees(&pull, 2, "holds no token").contains("t0ken"));
    }
}
