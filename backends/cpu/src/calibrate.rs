//! Which kernel is fastest, and where its lanes start to pay, differs between processors. So both
//! are measured at start.

use std::{
    thread,
    time::{Duration, Instant},
};

use hashlane_hashes::{Family, Job};

use crate::group::{Group, WideKernel};

const SAMPLE_BLOCKS: usize = 48;
/// The fastest of several tries is the one that nothing interrupted.
const TRIES: usize = 5;
/// Lanes that seem not to pay get this many more tries, some time apart. Another program can slow
/// the vector units for a moment, and the choice lasts as long as the process.
const LATER_TRIES: usize = 8;
const PAUSE: Duration = Duration::from_micros(500);

/// Leaves the group with its fastest wide kernel, and then those that are faster for fewer jobs.
pub(crate) fn choose_kernels(group: &mut Group) {
    if group.wide.is_empty() {
        return;
    }
    let (single, passes) = measure(group);
    let mut kernels: Vec<_> = group.wide.drain(..).zip(passes).collect();
    let lane_time = |(kernel, pass): &(WideKernel, Duration)| *pass / kernel.lanes as u32;
    let Some(fastest) = (0..kernels.len()).min_by_key(|&index| lane_time(&kernels[index])) else {
        return;
    };
    let mut fastest = kernels.swap_remove(fastest);
    kernels.retain(|(kernel, _)| kernel.lanes < fastest.0.lanes);
    kernels.sort_by_key(|(kernel, pass)| (kernel.lanes, *pass));

    let mut chosen = Vec::new();
    for (mut kernel, pass) in kernels {
        kernel.break_even = break_even(pass, single, &chosen);
        if kernel.break_even <= kernel.lanes {
            chosen.push((kernel, pass));
        }
    }
    // It stays even if it never pays: AMD's first Zen shifts only 128 bits a cycle.
    fastest.0.break_even = break_even(fastest.1, single, &chosen);
    chosen.push(fastest);
    group.wide = chosen.into_iter().rev().map(|(kernel, _)| kernel).collect();
}

/// The fewest jobs for which one pass beats the single-stream kernel and the narrower ones.
fn break_even(pass: Duration, single: Duration, narrower: &[(WideKernel, Duration)]) -> usize {
    let passes = |other: Duration| pass.div_duration_f64(other.max(Duration::from_nanos(1)));
    let beats =
        |(kernel, other): &(WideKernel, Duration)| passes(*other) as usize * kernel.lanes + 1;
    narrower
        .iter()
        .map(beats)
        .fold((passes(single).ceil() as usize).max(2), usize::max)
}

/// The time for one message alone, and for one pass of each wide kernel.
fn measure(group: &Group) -> (Duration, Vec<Duration>) {
    let family: Family = group.families[0];
    let sample = vec![0; SAMPLE_BLOCKS * family.block_bytes()];
    let state = family
        .decode(&vec![0; family.state_bytes()])
        .expect("the length is right");
    let time = |run: &dyn Fn(&mut [Job<'_>])| {
        let mut jobs = [Job::new(family, state.clone(), 0, &sample, false)];
        let start = Instant::now();
        run(&mut jobs);
        start.elapsed()
    };
    let mut single = Duration::MAX;
    let mut passes = vec![Duration::MAX; group.wide.len()];
    for tries in 0..TRIES + LATER_TRIES {
        if tries >= TRIES {
            let pays =
                |(pass, kernel): (&Duration, &WideKernel)| *pass < single * kernel.lanes as u32;
            if passes.iter().zip(&group.wide).any(pays) {
                break;
            }
            thread::sleep(PAUSE);
        }
        single = single.min(time(&group.single));
        for (pass, kernel) in passes.iter_mut().zip(&group.wide) {
            *pass = time(&|jobs| (kernel.run)(jobs, 1, &|_| {})).min(*pass);
        }
    }
    (single, passes)
}
