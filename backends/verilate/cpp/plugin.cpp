// A Verilated core as a hashlane plugin. The build writes circuit.h, which names the model and
// gives its facts.

#include "axis_host.h"
#include "circuit.h"

namespace {

// A fraction of a millisecond.
constexpr unsigned CyclesPerPoll = 4096;

struct LeanModel : Model {
    explicit LeanModel(VerilatedContext *context) : Model(context) { eval(); }

#ifdef PREVIOUS_CLOCK
    // Nothing in these circuits happens on a falling edge, so the model is only told that there
    // was one. That, and leaving out Verilator's bookkeeping for threads, saves a third of a cycle.
    auto &ports() { return *rootp; }
    void tick() {
        auto *root = rootp;
        root->clk_i = 1;
        root->PREVIOUS_CLOCK = 0;
        EVAL(root);
    }
#else
    auto &ports() { return *this; }
    void tick() {
        for (bool level : {false, true}) clk_i = level, eval();
    }
#endif
};

struct Device {
    VerilatedContext context;
    // Otherwise the context starts a thread for each core, for nothing.
    LeanModel model{(context.threads(1), &context)};
    AxisHost<LeanModel, Slots> host{model};
};

void *open_device(hashlane_capabilities *capabilities, const char **) {
    capabilities->families = HASHLANE_FAMILY_SHA512;
    capabilities->name = Name;
    capabilities->kernel = Kernel;
    capabilities->slots = Slots;
    capabilities->simulated = 1;
    capabilities->projected_bytes_per_second = ProjectedBytesPerSecond;
    capabilities->projected_clock_hz = ProjectedClockHz;
    return new Device;
}

void submit(void *device, hashlane_job *job) { static_cast<Device *>(device)->host.submit(job); }

[[gnu::flatten]] hashlane_job *poll(void *device, uint64_t *busy_cycles) {
    auto &host = static_cast<Device *>(device)->host;
    uint64_t start = host.cycles();
    hashlane_job *finished = nullptr;
    while (!finished && host.cycles() - start < CyclesPerPoll) {
        host.run_while_nothing_moves(CyclesPerPoll);
        finished = host.cycle(true, true);
    }
    *busy_cycles += host.cycles() - start;
    return finished;
}

void close_device(void *device) { delete static_cast<Device *>(device); }

}  // namespace

extern "C" const hashlane_plugin *ENTRY(void) {
    static const hashlane_plugin plugin = {
        sizeof plugin, HASHLANE_ABI_VERSION, open_device, submit, poll, close_device};
    return &plugin;
}
