// Drives a wrapped core's AXI4-Stream ports, one clock cycle at a time. It only moves bytes:
// padding and hashing happen in the model.

#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "hashlane_plugin.h"

// What a circuit's description says about the jobs of one family.
struct Format {
    size_t block_bytes;
    // A header is the state, then the bits before the job in this many bytes, then the settings.
    size_t length_bytes;
    std::vector<uint8_t> settings;
    // For a circuit of whole messages: which of its algorithms, in place of the state.
    uint8_t algorithm = 0;
};

// `Model` is a Verilated core with a `tick` that runs one clock cycle, and a `settle` that lets its
// outputs follow its inputs. Ours come from registers, and need none.
template <class Model, unsigned Slots>
class AxisHost {
    static constexpr size_t BeatBytes = sizeof(Model::s_tdata_i);
    static_assert(BeatBytes <= 64 && sizeof(Model::m_tdata_o) == BeatBytes,
                  "s_tdata_i and m_tdata_o must have the same width, of at most 512 bits");
    // A faulty circuit might never end its result.
    static constexpr size_t MaxResultBytes = 4096;

    struct Slot {
        hashlane_job *job = nullptr;
        uint64_t start_cycle = 0;
        size_t block_bytes = 0;
        bool header_sent = false, all_sent = true;
        uint64_t data_sent = 0;
    };

  public:
    // For a circuit of whole messages, whose jobs have only a digest, give the size of its state.
    explicit AxisHost(Model &model, size_t whole_state_bytes = 0)
        : model_(model), whole_state_bytes_(whole_state_bytes) {
        reset();
    }

    // Drops every job.
    void reset() {
        slots_ = {};
        unit_ = nullptr;
        jobs_ = 0;
        result_.clear();
        model_.s_tvalid_i = 0;
        model_.rst_i = 1;
        clock();
        model_.rst_i = 0;
    }

    // Those that the circuit holds.
    std::vector<hashlane_job *> held() const {
        std::vector<hashlane_job *> jobs;
        for (const Slot &slot : slots_)
            if (slot.job) jobs.push_back(slot.job);
        return jobs;
    }

    unsigned jobs() const { return jobs_; }
    uint64_t cycles() const { return cycles_; }

    // Needs a free slot.
    void submit(hashlane_job *job, const Format &format) {
        auto slot = std::find_if(slots_.begin(), slots_.end(), [](auto &s) { return !s.job; });
        *slot = {job, cycles_, format.block_bytes, false, false, 0};
        auto &header = headers_[slot - slots_.begin()];
        if (whole_state_bytes_) {
            header.assign(whole_state_bytes_, 0);
            header[0] = format.algorithm;
        } else {
            header.assign(job->state_bytes, job->state_bytes + job->state_size);
        }
        auto bits = static_cast<unsigned __int128>(job->bytes_before) * 8;
        for (size_t byte = format.length_bytes; byte-- > 0;) header.push_back(bits >> 8 * byte);
        header.insert(header.end(), format.settings.begin(), format.settings.end());
        jobs_++;
    }

    // Runs one cycle, and returns the job that it finished, if any. A test bench stalls the two
    // streams with `offer` and `accept`.
    hashlane_job *cycle(bool offer, bool accept) {
        if (!model_.s_tvalid_i && offer) offer_beat();
        model_.m_tready_i = accept;
        model_.settle();
        bool taken = model_.s_tvalid_i && model_.s_tready_o;
        hashlane_job *finished = model_.m_tvalid_o && accept ? receive_beat() : nullptr;
        clock();
        if (taken) model_.s_tvalid_i = 0;
        return finished;
    }

    // Most cycles only wait for the core. Runs up to `limit` of them, with less to check in each.
    void run_while_nothing_moves(uint64_t limit) {
        if (!model_.s_tvalid_i) return;
        auto &ports = model_.ports();
        uint64_t count = 0;
        for (; count < limit && !(ports.s_tready_o | ports.m_tvalid_o); count++) model_.tick();
        cycles_ += count;
    }

  private:
    void clock() {
        model_.tick();
        cycles_++;
    }

    // The slots take turns, a header or a block each.
    bool begin_unit() {
        for (unsigned tried = 0; tried < Slots; tried++) {
            turn_ = (turn_ + 1) % Slots;
            Slot &slot = slots_[turn_];
            if (slot.all_sent) continue;
            if (slot.header_sent) {
                unit_ = slot.job->data + slot.data_sent;
                unit_left_ = std::min<uint64_t>(slot.block_bytes, slot.job->data_bytes - slot.data_sent);
                slot.data_sent += unit_left_;
                slot.all_sent = slot.data_sent == slot.job->data_bytes;
            } else {
                unit_ = headers_[turn_].data();
                unit_left_ = headers_[turn_].size();
                slot.header_sent = true;
            }
            return true;
        }
        return false;
    }

    void offer_beat() {
        if (!unit_ && !begin_unit()) return;
        size_t count = std::min(BeatBytes, unit_left_);
        if (count == BeatBytes) {
            std::memcpy(&model_.s_tdata_i, unit_, BeatBytes);
        } else {
            // The other bytes keep their old values, which the wrapper has to ignore.
            std::memcpy(&model_.s_tdata_i, unit_, count);
        }
        unit_left_ -= count;
        unit_ = unit_left_ ? unit_ + count : nullptr;
        model_.s_tvalid_i = 1;
        model_.s_tid_i = turn_;
        model_.s_tkeep_i = count ? ~uint64_t{0} >> (64 - count) : 0;
        model_.s_tlast_i = !unit_ && slots_[turn_].all_sent;
        model_.s_tuser_i = slots_[turn_].job->last != 0;
    }

    hashlane_job *receive_beat() {
        auto *beat = reinterpret_cast<const uint8_t *>(&model_.m_tdata_o);
        if (result_.size() < MaxResultBytes) result_.insert(result_.end(), beat, beat + BeatBytes);
        if (!model_.m_tlast_o) return nullptr;

        Slot &slot = slots_[model_.m_tid_o % Slots];
        hashlane_job *job = slot.job;
        // The data of a job that is answered too early may be freed at once.
        bool is_sending = unit_ && &slot == &slots_[turn_];
        if (is_sending) unit_ = nullptr;
        bool well_formed = job && slot.all_sent && !is_sending &&
                           result_.size() == std::max<size_t>(job->state_size, whole_state_bytes_);
        if (well_formed) std::copy_n(result_.begin(), job->state_size, job->state_bytes);
        result_.clear();
        if (!job) return nullptr;
        job->status = well_formed ? 0 : 1;
        job->cycles = cycles_ + 1 - slot.start_cycle;
        slot = {};
        jobs_--;
        return job;
    }

    Model &model_;
    const size_t whole_state_bytes_;
    std::array<Slot, Slots> slots_;
    std::array<std::vector<uint8_t>, Slots> headers_;
    unsigned jobs_ = 0, turn_ = 0;
    uint64_t cycles_ = 0;
    // What is left of the header or block that is being sent.
    const uint8_t *unit_ = nullptr;
    size_t unit_left_ = 0;
    std::vector<uint8_t> result_;
};
