//! `hashlane health`, for images that have no curl.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, Result};

use crate::{flags::values, output};

const TIMEOUT: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    /// The server's metrics address
    #[arg(long, env = "HASHLANE_METRICS_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:9464", value_parser = values::socket_address)]
    metrics_listen: SocketAddr,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut address = args.metrics_listen;
    match address {
        _ if !address.ip().is_unspecified() => {}
        SocketAddr::V4(_) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        SocketAddr::V6(_) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
    }
    let is_serving = ask(address).with_context(|| format!("cannot reach a server at {address}"))?;
    writeln!(
        io::stdout(),
        "{}",
        if is_serving { "serving" } else { "not serving" }
    )?;
    Ok(output::exit_code(is_serving))
}

fn ask(address: SocketAddr) -> io::Result<bool> {
    let mut socket = TcpStream::connect_timeout(&address, TIMEOUT)?;
    socket.set_read_timeout(Some(TIMEOUT))?;
    socket.write_all(b"GET /healthz HTTP/1.0\r\n\r\n")?;
    let mut start = [0; "HTTP/1.0 200".len()];
    socket.read_exact(&mut start)?;
    Ok(start.ends_with(b" 200"))
}
