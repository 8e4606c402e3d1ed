//! The one flow from RTL to a clock rate and an area, on a Lattice ECP5-85F of speed grade 8.
//!
//! The design sits between two shift registers, which stand in for the rest of a chip. So every port
//! is timed, and no pin pulls the design apart. They are left out of the area.

mod floorplan;
mod inputs;
mod tools;

use std::{collections::HashMap, fs, path::Path, sync::atomic::AtomicBool};

use anyhow::{Context, Result, ensure};
use hashlane_verilate::{Parameters, UserFiles};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::tools::Tools;
use self::tools::{Ending, Watch};

const NEXTPNR_FLAGS: [&str; 12] = [
    "--quiet",
    "--85k",
    "--speed=8",
    "--package=CABGA381",
    "--freq=200",
    "--timing-allow-fail",
    "--lpf-allow-unconstrained",
    "--json",
    NETLIST,
    "--log",
    NEXTPNR_LOG,
    "--seed",
];
const NETLIST: &str = "netlist.json";
const NEXTPNR_LOG: &str = "nextpnr.log";
const DESIGN: &str = "design_under_test";

/// What to measure.
pub struct Design<'a> {
    /// A folder that is laid out like `backends`.
    pub root: &'a Path,
    /// The module.
    pub top: &'a str,
    /// Its parameters.
    pub parameters: &'a Parameters,
    /// They come before ours.
    pub user_files: Option<&'a UserFiles>,
    /// Whether only every other row of the chip is used.
    pub is_spaced: bool,
}

/// What was found.
#[derive(Serialize, Deserialize)]
pub struct Figures {
    /// Carry and RAM cells count as the LUTs that they occupy.
    pub lut4: u64,
    /// Those of the design alone.
    pub flip_flops: u64,
    /// Whether the chip has room for it.
    pub fits: bool,
    /// The median of the seeds, unless it was not routed.
    pub mhz: Option<f64>,
    /// The clock rate from each.
    pub mhz_by_seed: Vec<f64>,
}

/// One design's way through the tools.
pub struct Flow<'a> {
    /// What runs it.
    pub tools: &'a Tools,
    /// An empty one, for all its files.
    pub folder: &'a Path,
    /// Once it is set, the tool in hand is ended.
    pub stop: &'a AtomicBool,
    /// The most CPU time for each seed.
    pub cpu_seconds: Option<u64>,
    /// Hears each step as it starts.
    pub on_step: &'a dyn Fn(&str),
    /// Hears how far the step in hand has come.
    pub on_detail: &'a dyn Fn(&str),
}

/// What the netlist has beyond the design.
#[derive(Default)]
struct Shell {
    input_bits: u64,
    output_bits: u64,
    spacer_luts: u64,
}

impl Flow<'_> {
    /// Places and routes it from each seed, if it fits.
    pub fn run(&self, design: &Design<'_>, seeds: &[u32]) -> Result<Figures> {
        (self.on_step)("synthesizing");
        let shell = self.synthesize(design)?;
        (self.on_step)("packing");
        self.nextpnr(&["1", "--pack-only"], None)?;
        let mut figures = shell.area_in(&self.log())?;
        for seed in seeds.iter().filter(|_| figures.fits) {
            (self.on_step)(&format!("placing and routing from seed {seed}"));
            if self.nextpnr(&[&seed.to_string()], self.cpu_seconds)? == Ending::OutOfTime {
                return Ok(figures);
            }
            figures.mhz_by_seed.push(
                clock_rate_in(&self.log())
                    .context("nextpnr found no path between two registers")?,
            );
        }
        let mut rates = figures.mhz_by_seed.clone();
        rates.sort_by(f64::total_cmp);
        figures.mhz = rates
            .get(rates.len() / 2)
            .map(|upper| upper.midpoint(rates[(rates.len() - 1) / 2]));
        Ok(figures)
    }

    fn synthesize(&self, design: &Design<'_>) -> Result<Shell> {
        let read = inputs::copy(design, self.folder)? + &format!("rename -top {DESIGN}\n");
        self.yosys(&format!("{read}proc\nwrite_json ports.json\n"))?;
        let mut shell = Shell::default();
        let module = shell.around(&self.read_json("ports.json")?["modules"][DESIGN]["ports"])?;
        fs::write(self.folder.join("shell.sv"), module)?;
        self.yosys(&format!(
            "{read}read_verilog -sv shell.sv\nsynth_ecp5 -top shell -json {NETLIST}\n"
        ))?;
        // Two cores stay apart by themselves, and closer to the port.
        let is_array = design.user_files.is_none()
            && design
                .parameters
                .get("Cores")
                .is_some_and(|&count| count > 2);
        if is_array || design.is_spaced {
            let mut netlist = self.read_json(NETLIST)?;
            if is_array {
                floorplan::pin_cores(&mut netlist)
                    .context("the array's netlist has no anchor where the floorplan expects one")?;
            }
            if design.is_spaced {
                shell.spacer_luts = floorplan::space_out(&mut netlist);
            }
            fs::write(self.folder.join(NETLIST), netlist.to_string())?;
        }
        Ok(shell)
    }

    fn read_json(&self, name: &str) -> Result<Value> {
        Ok(serde_json::from_slice(&fs::read(self.folder.join(name))?)?)
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.join(NEXTPNR_LOG)).unwrap_or_default()
    }

    fn yosys(&self, script: &str) -> Result<()> {
        fs::write(self.folder.join("script.ys"), script)?;
        let watch = Watch {
            stop: self.stop,
            cpu_seconds: None,
            look: &|| {},
        };
        self.tools
            .yosys
            .run(self.folder, &["-q", "script.ys"], &watch)
            .map(drop)
    }

    /// The arguments start with the seed.
    fn nextpnr(&self, arguments: &[&str], cpu_seconds: Option<u64>) -> Result<Ending> {
        let look = || (self.on_detail)(&progress_in(&self.log()));
        let watch = Watch {
            stop: self.stop,
            cpu_seconds,
            look: &look,
        };
        self.tools.nextpnr.run(
            self.folder,
            &[&NEXTPNR_FLAGS[..], arguments].concat(),
            &watch,
        )
    }
}

impl Shell {
    /// The module that connects these ports, whose bits it counts.
    fn around(&mut self, ports: &Value) -> Result<String> {
        let mut connections = Vec::new();
        for (name, port) in ports.as_object().context("Yosys found no ports")? {
            let width = port["bits"].as_array().map_or(0, Vec::len) as u64;
            let (side, count) = match port["direction"].as_str() {
                _ if name == "clk_i" || name == "clk" => {
                    connections.push(format!(".{name}(clk_i)"));
                    continue;
                }
                Some("input") => ("inputs", &mut self.input_bits),
                _ => ("outputs", &mut self.output_bits),
            };
            connections.push(format!(".{name}({side}[{count}+:{width}])"));
            *count += width;
        }
        ensure!(
            self.input_bits > 0 && self.output_bits > 0,
            "the top module has no inputs or no outputs"
        );
        // Yosys names cells after their places in this text, and names sway the result.
        Ok(format!(
            "
            module shell (input logic clk_i, input logic in_i, output logic out_o);
              (* keep *) logic [{}:0] inputs;
              logic [{}:0] outputs, mixed;
              {DESIGN} u_design ({});
              always_ff @(posedge clk_i) inputs <= {{inputs, in_i}};
              always_ff @(posedge clk_i) {{out_o, mixed}} <= {{mixed, 1'b0}} ^ outputs;
            endmodule
        ",
            self.input_bits - 1,
            self.output_bits - 1,
            connections.join(", ")
        ))
    }

    /// From lines such as `Info: Total LUT4s: 3937/83640 4%`.
    fn area_in(&self, log: &str) -> Result<Figures> {
        let usage = log.lines().filter_map(|line| {
            let (start, counts) = line.rsplit_once(':')?;
            let (used, rest) = counts.split_once('/')?;
            let counts: [u64; 2] = [
                used.trim().parse().ok()?,
                rest.split_whitespace().next()?.parse().ok()?,
            ];
            Some((start.split_whitespace().last()?, counts))
        });
        let usage: HashMap<_, _> = usage.collect();
        let used = |kind| {
            usage
                .get(kind)
                .map(|&[used, _]| used)
                .with_context(|| format!("nextpnr did not count the {kind}"))
        };
        ensure!(
            used("DP16KD")? + used("MULT18X18D")? == 0,
            "it uses block RAM or multipliers, which an area in LUTs would leave out; mark its memories with (* ram_style = \"logic\" *)"
        );
        Ok(Figures {
            lut4: used("LUT4s")?.saturating_sub(self.output_bits + self.spacer_luts),
            flip_flops: used("DFFs")?.saturating_sub(self.input_bits + self.output_bits),
            fits: usage.values().all(|[used, all]| used <= all),
            mhz: None,
            mhz_by_seed: Vec::new(),
        })
    }
}

/// The last estimate is that of the routed design.
fn clock_rate_in(log: &str) -> Option<f64> {
    let line = log
        .lines()
        .rfind(|line| line.contains("Max frequency for clock"))?;
    line.split_once(" MHz")?.0.rsplit(' ').next()?.parse().ok()
}

fn progress_in(log: &str) -> String {
    let left = |line: &str| line.split('|').nth(3)?.trim().parse::<u64>().ok();
    match log.split_once("Info: Routing..") {
        Some((_, routing)) => routing
            .lines()
            .rev()
            .find_map(left)
            .map_or("routing".into(), |count| {
                format!("routing, {count} wires left")
            }),
        None if log.contains("analytic placement") => "placing".into(),
        None => String::new(),
    }
}
