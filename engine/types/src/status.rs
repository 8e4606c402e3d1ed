/// A backend as users see it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BackendStatus {
    /// What requests call it.
    pub name: String,
    /// Why it cannot take requests now, if it cannot.
    pub unavailable_reason: Option<String>,
    /// Whether it is a model of hardware.
    pub simulated: bool,
    /// For a model: the hardware's speed by place and route, never the simulator's.
    pub projected_bytes_per_second: Option<f64>,
    /// For a model: the clock rate behind that figure.
    pub projected_clock_hz: Option<f64>,
    /// For a model: the clock rate for SHA-256 and SHA-224.
    pub projected_sha256_clock_hz: Option<f64>,
    /// The kernel or circuit that does the work.
    pub kernel: String,
    /// How many messages of its first family each worker advances together.
    pub lanes: usize,
    /// How many threads feed it.
    pub workers: usize,
    /// Its algorithms. Capital letters stand for a length in bits.
    pub algorithms: Vec<String>,
    /// How it runs each family.
    pub families: Vec<FamilyStatus>,
    /// Whether it cannot load a state, and so has no checkpoints, chunks or long messages.
    pub whole_messages_only: bool,
}

impl BackendStatus {
    /// The longest message for a backend that takes only whole ones. A slow model must finish it
    /// well within its watchdog's time.
    pub const MAX_WHOLE_MESSAGE_BYTES: usize = 4 << 20;
}

/// How a backend runs the algorithms of one family.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FamilyStatus {
    /// The family's name.
    pub name: String,
    /// The kernel or circuit.
    pub kernel: String,
    /// How many messages each worker advances together.
    pub lanes: usize,
    /// For a model: the circuit's clock rate by place and route.
    pub projected_clock_hz: Option<f64>,
    /// For a model: the circuit's area, in four-input LUTs.
    pub area_luts: Option<u64>,
    /// For a model: the circuit's flip-flops.
    pub flip_flops: Option<u64>,
    /// The chip, if those figures are from hashlane's own place and route. Otherwise they are stated
    /// by the circuit's author.
    pub chip: Option<String>,
}
