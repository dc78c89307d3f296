//! Following links from outside, which must not lead into the operator's own network.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use hyper_util::client::proxy::matcher::Matcher;

use super::{Response, Url, is_loopback, parse_url, shown};
use crate::{Error, Result};

const MOST_REDIRECTS: usize = 5;

/// The reply that is no redirect, and its address. `get` checks and fetches each step.
pub fn follow(url: &Url, mut get: impl FnMut(&Url) -> Result<Response>) -> Result<(Url, Response)> {
    let mut at = url.clone();
    for _ in 0..=MOST_REDIRECTS {
        at = parse_url(at.as_str()).map_err(|error| Error::bad_item(error.message()))?;
        let response = get(&at)?;
        match response.redirect() {
            Some(next) => at = next,
            None => return Ok((at, response)),
        }
    }
    Err(Error::bad_item(format!("cannot fetch {}: too many redirects", shown(url)))
        .hint("check the address"))
}

/// Where `url` leads, or `None` if any of that is private. Pin the request to these addresses, so
/// that a second look-up cannot give another.
///
/// Behind a proxy, only the proxy may be able to look names up, and there is then nothing to pin.
pub fn public_addresses(url: &Url) -> Result<Option<Vec<SocketAddr>>> {
    // These are the proxies that `reqwest` uses.
    if_public(url, url.socket_addrs(|| None), &Matcher::from_system())
}

fn if_public(
    url: &Url,
    found: io::Result<Vec<SocketAddr>>,
    proxies: &Matcher,
) -> Result<Option<Vec<SocketAddr>>> {
    let is_proxied = url.as_str().parse().is_ok_and(|uri| proxies.intercept(&uri).is_some());
    let addresses = match found {
        Ok(addresses) => addresses,
        Err(_) if is_proxied && !is_loopback(url) => Vec::new(),
        Err(cause) => {
            let host = url.host_str().unwrap_or_default();
            return Err(Error::outage(format!("cannot look up {host}: {cause}")));
        }
    };
    Ok(addresses.iter().all(|address| is_public(address.ip())).then_some(addresses))
}

fn is_public(address: IpAddr) -> bool {
    let inner = |high: u16, low: u16| {
        is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
    };
    match address {
        IpAddr::V4(v4) => !matches!(
            v4.octets(),
            [0 | 10 | 127 | 224.., ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 168, ..]
                | [192, 0, 0, _]
                | [198, 18 | 19, ..]
        ),
        IpAddr::V6(v6) => match v6.segments() {
            // Mapped, NAT64 and 6to4 addresses carry an IPv4 one.
            [0, 0, 0, 0, 0, 0xffff, high, low]
            | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
            | [0x2002, high, low, ..] => inner(high, low),
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_look_up_passes_only_where_a_proxy_carries_the_request() {
        let proxies = Matcher::builder().https("http://proxy.example").no("direct.example").build();
        let check = |url: &str, found| if_public(&Url::parse(url).unwrap(), found, &proxies);
        let failed = || Err(io::ErrorKind::NotFound.into());
        assert_eq!(check("https://example.org/", failed()), Ok(Some(Vec::new())));
        for direct in ["http://example.org/", "https://a.direct.example/", "https://localhost./"] {
            assert!(check(direct, failed()).unwrap_err().message().contains("cannot look up"));
        }
        let private = vec!["10.0.0.1:443".parse().unwrap()];
        assert_eq!(check("https://example.org/", Ok(private)), Ok(None));
    }

    #[test]
    fn only_addresses_of_the_open_internet_are_public() {
        let private = "0.0.0.0 10.1.2.3 127.0.0.2 100.64.0.1 169.254.1.1 172.31.0.1 192.168.1.1 \
            224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 \
            64:ff9b::7f00:1 2002:c0a8:101::";
        let public =
            "203.0.113.7 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::cb00:7107";
        for (addresses, expected) in [(private, false), (public, true)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }
}
