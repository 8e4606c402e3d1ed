//! Runs last jobs on the reference, so that a test of a circuit can compare whole states.
//!
//! Each line of input is `ALGORITHM BYTES_BEFORE DATA`. Each line of output has the algorithm's
//! family, its first state, the final state and the digest. Data and states are in hexadecimal.

use std::{error::Error, io};

use hashlane_hashes::{Algorithm, Job, reference};

fn main() -> Result<(), Box<dyn Error>> {
    for line in io::stdin().lines() {
        let line = line?;
        let [name, bytes_before, data] = line.split(' ').collect::<Vec<_>>()[..] else {
            return Err("a line must have an algorithm, a count of bytes and data".into());
        };
        let algorithm: Algorithm = name.parse()?;
        let data = hex::decode(data)?;
        let job = Job {
            bytes_before: bytes_before.parse()?,
            ..Job::whole(algorithm, &data)
        };
        let last = reference::run(&job);
        let [first, state] = [&job.state, &last].map(|state| hex::encode(job.family.encode(state)));
        let digest = algorithm.digest_of(&last);
        println!("{} {first} {state} {digest}", job.family.name());
    }
    Ok(())
}
