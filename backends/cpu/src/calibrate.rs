//! Which kernel is fastest, and where its lanes start to pay, differs between processors. So both
//! are measured at start.

use std::{
    thread,
    time::{Duration, Instant},
};

use hashlane_hashes::{Family, Job};

use crate::{
    group::{Group, WideKernel},
    kernels::Kernels,
    stitch::{Stitch, UNIT_BYTES},
};

const SAMPLE_BLOCKS: usize = 48;
/// The fastest of several tries is the one that nothing interrupted.
const TRIES: usize = 5;
/// Lanes that seem not to pay get this many more tries, some time apart. Another program can slow
/// the vector units for a moment, and the choice lasts as long as the process.
const LATER_TRIES: usize = 8;
const PAUSE: Duration = Duration::from_micros(500);

const STITCH_SAMPLE_BYTES: usize = 12 * UNIT_BYTES;
/// Families that run apart can use several cores, so a stitch must save at least this much.
const LEAST_STITCH_GAIN: f64 = 1.05;

pub(crate) fn choose_kernels(kernels: &mut Kernels) {
    kernels.groups.iter_mut().for_each(choose_lanes);
    choose_stitches(kernels);
}

/// Keeps each stitch that beats its families' own kernels, and each smaller stitch beside those.
fn choose_stitches(Kernels { groups, stitches }: &mut Kernels) {
    let sample = vec![0; STITCH_SAMPLE_BYTES];
    let time = |families: &[Family], run: &dyn Fn(&mut [Job<'_>])| {
        let tries = (0..TRIES).map(|_| time_once(families, &sample, run));
        tries.min().unwrap_or_default()
    };
    let is_stitched = |family: &Family| stitches.iter().any(|of| of.families.contains(family));
    let mut singles = Vec::new();
    for group in &*groups {
        for &family in group.families.iter().filter(|family| is_stitched(family)) {
            singles.push((family, time(&[family], &group.single)));
        }
    }
    let apart = |families: &[Family]| -> Duration {
        let own = singles.iter().filter(|single| families.contains(&single.0));
        own.map(|single| single.1).sum()
    };

    let mut kept: Vec<(Stitch, Duration)> = Vec::new();
    for stitch in stitches.drain(..) {
        let together = time(&stitch.families, &|jobs| stitch.run(jobs, |_| {}));
        let all_apart = apart(&stitch.families);
        let smaller = kept.iter().filter(|kept| kept.0.is_among(&stitch.families));
        let otherwise = smaller
            .map(|(smaller, time)| all_apart - apart(&smaller.families) + *time)
            .fold(all_apart, Duration::min);
        if together.mul_f64(LEAST_STITCH_GAIN) < otherwise {
            kept.push((stitch, together));
        }
    }
    stitches.extend(kept.into_iter().map(|(stitch, _)| stitch));
}

/// Leaves the group with its fastest wide kernel, and then those that are faster for fewer jobs.
fn choose_lanes(group: &mut Group) {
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
    let time = |run: &dyn Fn(&mut [Job<'_>])| time_once(&[family], &sample, run);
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

/// Of one job for each family.
fn time_once(families: &[Family], sample: &[u8], run: &dyn Fn(&mut [Job<'_>])) -> Duration {
    let job = |&family: &Family| {
        let state = family.decode(&vec![0; family.state_bytes()]);
        let state = state.expect("the length is right");
        Job::new(family, state, 0, sample, false)
    };
    let mut jobs: Vec<_> = families.iter().map(job).collect();
    let start = Instant::now();
    run(&mut jobs);
    start.elapsed()
}
