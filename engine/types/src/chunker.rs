use fastcdc::v2020;
use hashlane_hashes::Quoted;

use crate::Error;

/// A rule for where chunks end. The default is FastCDC with sizes of 16, 64 and 256 KiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chunker {
    pub(crate) rule: Rule,
    sizes: [usize; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    FastCdc,
    Casync,
    MinCdc,
    Fixed,
}

const DEFAULT_AVERAGE_BYTES: usize = 64 * 1024;

impl Default for Chunker {
    fn default() -> Self {
        Self::new("", 0, 0, 0).expect("the defaults are valid")
    }
}

impl Chunker {
    /// `name` is `fastcdc`, `mincdc`, `casync`, or `fixed`, whose size is `average_bytes`. An empty name
    /// or a size of 0 means the default. The other sizes are then a quarter of the average and four
    /// times it, or for `mincdc` a quarter less and a quarter more.
    pub fn new(
        name: &str,
        min_bytes: usize,
        average_bytes: usize,
        max_bytes: usize,
    ) -> Result<Self, Error> {
        let or = |given, default| if given == 0 { default } else { given };
        let average = or(average_bytes, DEFAULT_AVERAGE_BYTES);
        let max = or(max_bytes, average.saturating_mul(4));
        let chunker = match name.to_ascii_lowercase().as_str() {
            "" | "fastcdc" => by_content(
                Rule::FastCdc,
                [or(min_bytes, average / 8 * 2), average, max],
            ),
            "casync" => by_content(Rule::Casync, [or(min_bytes, average / 4), average, max]),
            "mincdc" => by_minimum(min_bytes, average_bytes, max_bytes),
            "fixed"
                if [min_bytes, max_bytes]
                    .iter()
                    .any(|&size| or(size, average) != average) =>
            {
                Err("the fixed chunker takes its size from average_bytes alone".into())
            }
            "fixed" => within("average_bytes", average, 1, v2020::MAXIMUM_MAX).map(|()| Self {
                rule: Rule::Fixed,
                sizes: [average; 3],
            }),
            _ => Err(format!(
                "unknown chunker {}; choose fastcdc, fixed, casync, mincdc",
                Quoted(name)
            )),
        };
        chunker.map_err(Error::Invalid)
    }

    /// `fastcdc`, `mincdc`, `casync` or `fixed`.
    pub fn name(self) -> &'static str {
        match self.rule {
            Rule::FastCdc => "fastcdc",
            Rule::Casync => "casync",
            Rule::MinCdc => "mincdc",
            Rule::Fixed => "fixed",
        }
    }

    /// The least, average and greatest size. The last chunk can be shorter than the least.
    pub fn sizes(self) -> [usize; 3] {
        self.sizes
    }
}

fn by_content(rule: Rule, sizes @ [min, average, max]: [usize; 3]) -> Result<Chunker, String> {
    within(
        "average_bytes",
        average,
        v2020::AVERAGE_MIN,
        v2020::AVERAGE_MAX,
    )?;
    within(
        "min_bytes",
        min,
        v2020::MINIMUM_MIN,
        v2020::MINIMUM_MAX.min(average),
    )?;
    within(
        "max_bytes",
        max,
        v2020::MAXIMUM_MIN.max(average),
        v2020::MAXIMUM_MAX,
    )?;
    if rule == Rule::FastCdc && sizes.iter().any(|size| size % 2 == 1) {
        return Err("fastcdc's sizes must be even".into());
    }
    Ok(Chunker { rule, sizes })
}

/// Only the bounds move MinCDC's cuts. So a bound that is not given mirrors the other in the average.
fn by_minimum(min: usize, average: usize, max: usize) -> Result<Chunker, String> {
    let average = match average {
        0 if min > 0 && max > 0 => min.midpoint(max),
        0 => DEFAULT_AVERAGE_BYTES,
        given => given,
    };
    within(
        "average_bytes",
        average,
        v2020::AVERAGE_MIN,
        v2020::AVERAGE_MAX,
    )?;
    let mirrored = |bound: usize| (2 * average).saturating_sub(bound);
    let min = match (min, max) {
        (0, 0) => average - average / 4,
        (0, _) => mirrored(max).clamp(v2020::MINIMUM_MIN, average),
        (given, _) => given,
    };
    let max = if max == 0 { mirrored(min) } else { max };
    within("min_bytes", min, v2020::MINIMUM_MIN, average)?;
    within("max_bytes", max, average, v2020::MAXIMUM_MAX)?;
    Ok(Chunker {
        rule: Rule::MinCdc,
        sizes: [min, average, max],
    })
}

fn within(name: &str, size: usize, least: usize, most: usize) -> Result<(), String> {
    (least..=most)
        .contains(&size)
        .then_some(())
        .ok_or_else(|| format!("{name} is {size}, but here it must be from {least} to {most}"))
}
