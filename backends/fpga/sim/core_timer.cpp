// Counts the cycles that a core takes without its wrapper, with its input always on offer.
// testbench.cpp checks the results.
//
// Usage: core_timer MESSAGES BLOCKS_EACH

#include <iostream>

#include "Vtop.h"
#include "verilated.h"

#if COMPILED
// Polyphony's names. It reads the flag of the waiting block through a port of its own.
#define clk_i clk
#define rst_i rst
#define state_valid_i start_valid
#define block_valid_i last_valid = core.block_valid
#define block_ready_o block_ready
#define block_last_i last_data
#define result_valid_o result_valid
#define result_ready_i result_ready
#endif

namespace {

struct Feeder {
    long messages, blocks_each;

#if SLOTS == 1
    long blocks_sent = 0;

    // Sets the inputs of one cycle, and returns whether a result is taken in it.
    bool drive(Vtop &core) {
        core.state_valid_i = core.block_valid_i = core.result_ready_i = 1;
        core.block_last_i = (blocks_sent + 1) % blocks_each == 0;
        blocks_sent += core.block_ready_o;
        return core.result_valid_o;
    }
#else
    // The interleaved core takes a header of 10 words or a block of 16, a word in each cycle,
    // and gives a result of 8.
    long units_sent[SLOTS] = {};
    unsigned full = 0, slot = 0, word = 0, result_words = 0;

    bool drive(Vtop &core) {
        full &= ~core.emptied_o;
        if (word == 0) slot = (slot + 1) % SLOTS;
        long unit = units_sent[slot] % (1 + blocks_each);
        bool has_more = units_sent[slot] < messages / SLOTS * (1 + blocks_each);
        core.word_valid_i = has_more && !(full >> slot & 1);
        core.word_slot_i = slot;
        core.word_index_i = word;
        core.word_ends_unit_i = word == (unit == 0 ? 9 : 15);
        core.word_ends_job_i = unit == blocks_each;
        if (core.word_valid_i && (word++, core.word_ends_unit_i))
            word = 0, full |= 1 << slot, units_sent[slot]++;
        return core.result_sent_i = core.result_valid_o && ++result_words % 8 == 0;
    }
#endif
};

}  // namespace

int main(int, char **argv) {
    Feeder feeder{std::stol(argv[1]), std::stol(argv[2])};
    VerilatedContext context;
    context.threads(1);
    Vtop core{&context};
    auto tick = [&] {
        for (bool level : {false, true}) core.clk_i = level, core.eval();
    };
    core.rst_i = 1;
    tick();
    core.rst_i = 0;

    long cycles = 0;
    for (long results = 0; results < feeder.messages; tick()) {
        results += feeder.drive(core);
        if (++cycles > 1000 * feeder.messages * feeder.blocks_each) {
            std::cerr << "the core hangs\n";
            return 1;
        }
    }
    std::cout << cycles << '\n';
}
