//! From the credentials that a caller shows to who it is.

use std::sync::Arc;

use tonic::Status;

use super::{
    tenants::{Directory, Tenant},
    token::{TokenDigest, Tokens},
};

/// Checks the token, on a server that has no tenants.
pub(super) fn check(tokens: &Tokens, token: Option<TokenDigest>) -> Result<(), Status> {
    let is_known = tokens.contains(&token.ok_or_else(no_token)?);
    is_known.then_some(()).ok_or_else(unknown_token)
}

/// A token that is shown must be valid, so that revoking it counts beside a certificate too.
pub(super) fn tenant(
    directory: &Directory,
    token_file: Option<&Tokens>,
    token: Option<TokenDigest>,
    certificate_names: Option<&[String]>,
) -> Result<Arc<Tenant>, Status> {
    let by_token = token.and_then(|token| directory.by_token(token));
    if let (Some(token), None) = (token, by_token)
        && !token_file.is_some_and(|tokens| tokens.contains(&token))
    {
        return Err(unknown_token());
    }
    let names = certificate_names.unwrap_or_default().iter();
    let by_name = names.filter_map(|name| directory.by_certificate_name(name));
    let mut named = by_token.into_iter().chain(by_name);
    match (named.next(), token.and(directory.of_token_file.as_ref())) {
        (Some(first), _) if named.any(|other| !Arc::ptr_eq(first, other)) => Err(
            Status::unauthenticated("the credentials name more than one tenant"),
        ),
        (Some(tenant), _) | (None, Some(tenant)) => Ok(tenant.clone()),
        (None, None) if certificate_names.is_some() => Err(Status::unauthenticated(
            "no tenant has any of the certificate's names, and the call has no token",
        )),
        (None, None) => Err(no_token()),
    }
}

fn unknown_token() -> Status {
    Status::unauthenticated("the token is not one of this server's")
}

fn no_token() -> Status {
    Status::unauthenticated(
        "this server needs a token; set HASHLANE_TOKEN, or send \"authorization: Bearer TOKEN\"",
    )
}
