//! Steers nextpnr's placement. It reads no regions for an ECP5, but it keeps a cell where the netlist
//! puts it.

use serde_json::{Value, json};

const MEMBER: &str = "sha512_array_member";
/// The registers that take these signals follow no LUT, so nextpnr packs them with nothing else.
const ANCHORS: [&str; 2] = ["word_i", "u_core.early_constant_q"];
const COLUMNS: usize = 124;
const LAST_ROW: usize = 93;
const ROWS_WITHOUT_LUTS: [usize; 7] = [10, 22, 34, 46, 58, 70, 82];
/// Halfway between rows of block RAM and multipliers.
const CORE_ROWS: [usize; 2] = [28, 64];
const SLICES: [char; 4] = ['A', 'B', 'C', 'D'];

/// Gives each core of an array a part of the chip, by fixing two of its registers there. Left alone,
/// nextpnr starts with every core on one spot, and spreads each over much of the chip.
pub(super) fn pin_cores(netlist: &mut Value) -> Option<()> {
    let modules = &mut netlist["modules"];
    let cells = modules["shell"]["cells"].as_object()?.iter();
    let mut cores: Vec<_> = cells
        .filter(|(_, cell)| cell["type"] == MEMBER)
        .map(|(name, _)| name.clone())
        .collect();
    // By name, those of one feeder are neighbours.
    cores.sort();
    let width = COLUMNS.checked_div(cores.len().div_ceil(CORE_ROWS.len()))?;
    for (number, core) in cores.iter().enumerate() {
        let x = width * (number / CORE_ROWS.len()) + width / 2;
        let own_module = format!("{MEMBER}_{number}");
        modules[&own_module] = pinned(
            modules[MEMBER].clone(),
            x,
            CORE_ROWS[number % CORE_ROWS.len()],
        )?;
        modules["shell"]["cells"][core]["type"] = own_module.into();
    }
    Some(())
}

/// Each register lies along a row, eight bits to a tile, as a carry chain does.
fn pinned(mut member: Value, x: usize, y: usize) -> Option<Value> {
    for (row, anchor) in ANCHORS.into_iter().enumerate() {
        let bits = member["netnames"][anchor]["bits"].as_array()?.clone();
        for (index, bit) in bits.iter().enumerate() {
            let mut cells = member["cells"].as_object_mut()?.values_mut();
            let taker = cells.rfind(|cell| {
                cell["type"] == "TRELLIS_FF" && cell["connections"]["DI"][0] == *bit
            })?;
            let site = format!("SLICE{}.FF{}", SLICES[index % 8 / 2], index % 2);
            taker["attributes"]["BEL"] =
                format!("X{}/Y{}/{site}", x - 2 + index / 8, y - 1 + 2 * row).into();
        }
    }
    Some(member)
}

/// Takes every other row of LUTs out of use, and returns how many LUTs that is. nextpnr packs logic as
/// densely as it can, which leaves some circuits too few wires.
pub(super) fn space_out(netlist: &mut Value) -> u64 {
    let rows = (2..=LAST_ROW)
        .filter(|row| !ROWS_WITHOUT_LUTS.contains(row))
        .step_by(2);
    let mut count = 0;
    for x in 2..=COLUMNS {
        for y in rows.clone() {
            for (slice, lut) in SLICES
                .into_iter()
                .flat_map(|slice| [(slice, 0), (slice, 1)])
            {
                let place = format!("X{x}/Y{y}/SLICE{slice}.K{lut}");
                let spacer = json!({"type": "LUT4", "attributes": {"BEL": place}, "port_directions": {}, "connections": {}});
                netlist["modules"]["shell"]["cells"][format!("spacer {place}")] = spacer;
                count += 1;
            }
        }
    }
    count
}
