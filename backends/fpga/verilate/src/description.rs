//! Writes `circuit.h`, which tells `plugin.cpp` what the models are.

use std::{fs, path::Path};

use anyhow::{Result, ensure};

use crate::circuit::Circuit;

/// Those of `axis_ports.svh`.
const PORTS: &str = "clk_i rst_i s_tvalid_i s_tready_o s_tdata_i s_tkeep_i s_tlast_i s_tuser_i s_tid_i \
                     m_tvalid_o m_tready_i m_tdata_o m_tlast_o m_tid_o";

pub(crate) fn of_backend(name: &str, symbol: &str, circuits: &[Circuit]) -> String {
    let title = |(index, circuit): (usize, &Circuit)| match index {
        0 => circuit.title.clone(),
        _ => format!("{}: {}", circuit.format.title, circuit.title),
    };
    let titles: Vec<_> = circuits.iter().enumerate().map(title).collect();
    let sha512 = circuits
        .iter()
        .find(|circuit| circuit.algorithm == "sha512");
    format!(
        "#define ENTRY {symbol}
         #define MODELS {}
         constexpr const char *Name = {}, *Kernel = {};
         constexpr double Sha512BytesPerSecond = {:e};\n",
        list(
            circuits
                .iter()
                .map(|circuit| format!("{}_model", circuit.algorithm))
        ),
        string(name),
        string(&titles.join("; ")),
        sha512.map_or(0.0, |circuit| circuit.projected.bytes_per_second),
    )
}

/// `class` is the model that Verilator has written into `folder`.
pub(crate) fn of_model(circuit: &Circuit, class: &str, folder: &Path) -> Result<String> {
    let header = fs::read_to_string(folder.join(format!("{class}.h")))?;
    let has = |port: &&str| header.split(['&', ',', ')']).any(|word| word == *port);
    let missing: Vec<_> = PORTS.split(' ').filter(|port| !has(port)).collect();
    let top = &circuit.top;
    let missing = missing.join(", ");
    ensure!(
        missing.is_empty(),
        "module {top} lacks these ports: {missing}"
    );

    // A user's circuit may act on a falling edge, or answer an input within the cycle.
    let is_ours = circuit.user_files.is_none();
    let tick = one_evaluation(class, folder)
        .filter(|_| is_ours)
        .unwrap_or_else(|| "for (bool level : {false, true}) clk_i = level, eval();".into());
    let settle = if is_ours { "" } else { "clk_i = 0, eval();" };
    let Circuit {
        algorithm,
        format,
        projected,
        slots,
        ..
    } = circuit;
    let families = format.families.iter().map(|family| {
        format!(
            "{{{{sizeof(hashlane_family), 0, {}, {}, {:e}, {}}}, {{{}, {}, {{{}}}}}}}",
            string(&family.name),
            string(&circuit.title),
            projected.clock_hz,
            projected.area_luts,
            family.block_bytes,
            format.length_bytes,
            list(family.settings.iter().map(u8::to_string)),
        )
    });
    let whole = circuit.whole_messages.iter().flatten();
    Ok(format!(
        "#include \"{class}.h\"
         #include \"{class}___024root.h\"
         namespace {{ struct {algorithm}_model : {class} {{
             static constexpr unsigned Slots = {slots}, StateBytes = {};
             static std::vector<Family> families() {{ return {{{}}}; }}
             static std::vector<const char *> whole_algorithms() {{ return {{{}}}; }}
             explicit {algorithm}_model(VerilatedContext *context) : {class}(context) {{ eval(); }}
             auto &ports() {{ return *rootp; }}
             void settle() {{ {settle} }}
             void tick() {{ {tick} }}
         }}; }}\n",
        format.state_bytes,
        list(families),
        list(whole.map(|name| string(name))),
    ))
}

/// A clock cycle by Verilator's internal names, if this version has them. Nothing in these circuits
/// happens on a falling edge, so the model is only told that there was one. That, and leaving out
/// the bookkeeping for threads, saves a third of a cycle.
fn one_evaluation(class: &str, folder: &Path) -> Option<String> {
    let read = |name: String| fs::read_to_string(folder.join(name)).ok();
    let eval = format!("{class}___024root___eval");
    let members = read(format!("{class}___024root.h"))?;
    let clocks: Vec<_> = members
        .split([' ', ';'])
        .filter(|name| name.contains("prev") && name.contains("clk_i"))
        .collect();
    // Newer versions remember the clock twice, and only one of the two finds its edges.
    let [clock] = clocks[..] else { return None };
    read(format!("{class}.cpp"))?
        .contains(&format!(" {eval}("))
        .then(|| format!("auto *root = rootp; root->clk_i = 1; root->{clock} = 0; {eval}(root);"))
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// Every byte is escaped, so that a user's title stays text.
fn string(text: &str) -> String {
    let escaped: String = text.bytes().map(|byte| format!("\\{byte:03o}")).collect();
    format!("\"{escaped}\"")
}
