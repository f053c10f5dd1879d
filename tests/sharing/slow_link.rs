//! A link to a server that carries only so many bytes a second towards it.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

/// Starts the link, and returns the address that leads over it.
pub fn slow_link(server: &str, bytes_a_second: u32) -> String {
    let (listener, server) = (TcpListener::bind("127.0.0.1:0").unwrap(), server.to_owned());
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let Ok(far) = TcpStream::connect(&server) else { continue };
            near.set_nodelay(true).and(far.set_nodelay(true)).unwrap();
            let [mut near_copy, mut far_copy] = [&near, &far].map(|end| end.try_clone().unwrap());
            thread::spawn(move || io::copy(&mut far_copy, &mut near_copy));
            thread::spawn(move || carry(near, far, bytes_a_second));
        }
    });
    address
}

fn carry(mut from: TcpStream, mut to: TcpStream, bytes_a_second: u32) -> io::Result<()> {
    let mut buffer = [0; 4096];
    while let length @ 1.. = from.read(&mut buffer)? {
        to.write_all(&buffer[..length])?;
        thread::sleep(Duration::from_secs(length as u64) / bytes_a_second);
    }
    to.shutdown(Shutdown::Both)
}
