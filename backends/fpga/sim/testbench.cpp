// Plays jobs through a wrapped core, and prints what comes out.
// tools/hardware/simulation.py drives it.
//
// Usage: testbench SEED STALL_PERCENT RESETS [WAVEFORM]
// Each input line is a job: LAST BYTES_BEFORE BLOCK_BYTES LENGTH_BYTES xSETTINGS xSTATE xDATA.
// Each output line is its result: CYCLES STATE. The last line is the count of all cycles.
// All of them are in hexadecimal.

#include <iomanip>
#include <iostream>
#include <random>
#include <vector>

#include "Vtop.h"
#include "axis_host.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

namespace {

// No block takes this long, however stalled.
constexpr uint64_t PatienceCyclesPerBlock = 20000;

// A reset has reached all of a circuit by then, and its assertions no longer see noise.
constexpr unsigned ResetCycles = 4;

struct Model : Vtop {
    using Vtop::Vtop;
#if VM_TRACE
    VerilatedVcdC waveform;
#endif

    void settle() {}

    void tick() {
        for (bool level : {false, true}) {
            clk_i = level;
            eval();
#if VM_TRACE
            waveform.dump(contextp()->time());
#endif
            contextp()->timeInc(5);
        }
    }
};

struct Case {
    hashlane_job job{};
    Format format;
    std::vector<uint8_t> state, data;
};

std::vector<uint8_t> read_bytes() {
    std::string hex;
    std::cin >> hex;
    std::vector<uint8_t> bytes;
    // So that even no bytes have an address.
    bytes.reserve(hex.size());
    for (size_t at = 1; at < hex.size(); at += 2)
        bytes.push_back(std::stoi(hex.substr(at, 2), nullptr, 16));
    return bytes;
}

std::vector<Case> read_cases() {
    std::vector<Case> cases;
    for (Case next; std::cin >> std::hex >> next.job.last >> next.job.bytes_before; next = {}) {
        std::cin >> next.format.block_bytes >> next.format.length_bytes;
        for (auto *bytes : {&next.format.settings, &next.state, &next.data}) *bytes = read_bytes();
        next.job.state_size = next.state.size();
        next.job.data = next.data.data();
        next.job.data_bytes = next.data.size();
        cases.push_back(std::move(next));
    }
    return cases;
}

}  // namespace

int main(int, char **argv) {
    std::mt19937 random(std::stoul(argv[1]));
    unsigned stall_percent = std::stoul(argv[2]), resets = std::stoul(argv[3]);
    std::vector<Case> cases = read_cases();

    // Registers start as noise, so that one which lacks its reset shows.
    VerilatedContext context;
    context.threads(1);
    context.randReset(2);
    context.randSeed(random() % 1000000 + 1);
    context.traceEverOn(true);
    Model model{&context};
#if VM_TRACE
    model.trace(&model.waveform, 99);
    model.waveform.open(argv[4]);
#endif
    context.assertOn(false);
    AxisHost<Model, SLOTS> host{model};
    for (unsigned cycle = 0; cycle < ResetCycles; cycle++) host.cycle(false, false);
    context.assertOn(true);

    // Stalls come in runs, so that both a single cycle's and a whole block's occur.
    bool offer = true, accept = true;
    auto play = [&](std::vector<Case> &jobs, uint64_t cycles) {
        uint64_t end = host.cycles() + cycles;
        for (auto next = jobs.begin(); next != jobs.end() || host.jobs() > 0;) {
            if (host.cycles() == end) return false;
            for (; next != jobs.end() && host.jobs() < SLOTS; next++) {
                next->job.state_bytes = next->state.data();
                host.submit(&next->job, next->format);
            }
            unsigned run = host.cycles() / 4096 % 2 ? 1 : 100;
            if (random() % run == 0) offer = random() % 100 >= stall_percent;
            if (random() % run == 0) accept = random() % 100 >= stall_percent;
            host.cycle(offer, accept);
        }
        return true;
    };

    uint64_t blocks = 0;
    for (const Case &each : cases) blocks += each.data.size() / each.format.block_bytes + 2;
    // The jobs so far have their results. Later ones are started, cut off by a reset, and redone.
    size_t share = cases.size() / (resets + 1) + 1;
    uint64_t start = host.cycles();
    for (size_t done = 0; done < cases.size(); done += share) {
        // The copies' jobs point to the data of the originals.
        std::vector<Case> some(&cases[done], cases.data() + std::min(cases.size(), done + share));
        if (resets > 0) {
            auto doomed = some;
            play(doomed, random() % 1000);
            host.reset();
        }
        if (!play(some, blocks * PatienceCyclesPerBlock)) {
            std::cerr << "the core hangs\n";
            return 1;
        }
        for (const Case &each : some) {
            if (each.job.status != 0) {
                std::cerr << "a result is malformed\n";
                return 1;
            }
            std::cout << std::hex << std::setfill('0') << each.job.cycles << ' ';
            for (unsigned byte : each.state) std::cout << std::setw(2) << byte;
            std::cout << '\n';
        }
    }
    std::cout << host.cycles() - start << '\n';
    model.final();
}
