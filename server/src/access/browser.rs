//! Tells when a web page may be using a browser to reach a server that asks for no credentials.
//!
//! A page of another site has that site as its `Origin`. A page whose own name has been pointed at
//! this machine has that name as its `Host`.

use std::net::IpAddr;

use http::{
    header::{HOST, ORIGIN},
    request::Parts,
    uri::Authority,
};

/// Why the request may be a foreign page's, if it may be. A gRPC client may use any name, because
/// it sends no `Origin` and a browser's POST always does.
pub(crate) fn foreign_page_reason(
    head: &Parts,
    is_grpc: bool,
    allowed_hosts: &[String],
) -> Option<&'static str> {
    let origin = head.headers.get(ORIGIN);
    if is_grpc && origin.is_none() {
        return None;
    }
    let from_header = || Authority::try_from(head.headers.get(HOST)?.as_bytes()).ok();
    let authority = head.uri.authority().cloned().or_else(from_header);
    let Some(authority) = authority.filter(|authority| is_own(authority, allowed_hosts)) else {
        return Some(
            "the request's Host is not an IP address, localhost or a name of --allow-host",
        );
    };
    let site = origin?
        .to_str()
        .ok()
        .and_then(|text| text.split_once("://"));
    let is_same = site.is_some_and(|(_, site)| site.eq_ignore_ascii_case(authority.as_str()));
    (!is_same).then_some("the request's Origin is another site")
}

fn is_own(authority: &Authority, allowed_hosts: &[String]) -> bool {
    let host = authority.host();
    let mut names = allowed_hosts
        .iter()
        .map(String::as_str)
        .chain(["localhost"]);
    host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || names.any(|name| name.eq_ignore_ascii_case(host) || authority == name)
}
