//! The results for a spreadsheet: a line for each row, and one more for each class of a mix.

use serde_json::Value;

use crate::Report;

/// Paths into a row's JSON. With `_` for `/`, they are the headings.
const CASE: [&str; 10] = [
    "server",
    "backend",
    "algorithm",
    "call",
    "size_bytes",
    "mix",
    "items",
    "concurrency",
    "rate",
    "max_p99_seconds",
];
const FIGURES: [&str; 30] = [
    "max_size_bytes",
    "runs",
    "calls",
    "bytes",
    "errors",
    "wrong",
    "unsent",
    "bytes_per_second/median",
    "bytes_per_second/min",
    "bytes_per_second/max",
    "calls_per_second/median",
    "latency_seconds/p50",
    "latency_seconds/p99",
    "latency_seconds/p999",
    "latency_seconds/max",
    "server_cpu_seconds_per_byte/median",
    "lane_occupancy",
    "generator_bound",
    "saturation/calls_per_second/median",
    "saturation/limit",
    "simulated/simulator_bytes_per_second",
    "simulated/cycles_per_byte",
    "simulated/projected_hardware_bytes_per_second",
    "simulated/area_luts",
    "first_error",
    "server_cores/mean",
    "server_cores/peak",
    "simulated/clock_hz",
    "simulated/flip_flops",
    "simulated/chip",
];

/// With a line of headings.
pub fn csv(report: &Report) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = |cells: Vec<String>| writer.write_record(cells).expect("it writes to memory");
    write(
        CASE.iter()
            .chain(&FIGURES)
            .map(|path| path.replace('/', "_"))
            .collect(),
    );
    for row in &report.results {
        let row = serde_json::to_value(row).expect("a row has only string keys");
        let classes = row["classes"].as_array().into_iter().flatten();
        for figures in [&row].into_iter().chain(classes) {
            let case = CASE.iter().map(|path| cell(&row, path));
            write(
                case.chain(FIGURES.iter().map(|path| cell(figures, path)))
                    .collect(),
            );
        }
    }
    writer.into_inner().expect("it writes to memory")
}

fn cell(value: &Value, path: &str) -> String {
    match value.pointer(&format!("/{path}")) {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => as_text(text.clone()),
        Some(other) => other.to_string(),
    }
}

/// Keeps a spreadsheet from running a cell as a formula.
pub fn as_text(cell: String) -> String {
    match cell.trim_start().starts_with(['=', '+', '-', '@']) {
        true => format!("'{cell}"),
        false => cell,
    }
}
