// Verilated circuits as a hashlane plugin. The build writes circuit.h, which has a model and a
// description for each circuit, and lists the models as MODELS.

#include <deque>
#include <tuple>

#include "axis_host.h"
#include "verilated.h"

namespace {

// A family as the host sees it, and as its circuit does.
struct Family : hashlane_family {
    Format format;
};

// The RTL has run $stop, $finish or the like, or its logic does not settle.
struct Stopped {};
constexpr int StoppedStatus = 2;

}  // namespace

// By default these end the process, which is the server's.
#ifdef VL_USER_FATAL
void vl_fatal(const char *file, int line, const char *, const char *message) {
    VL_PRINTF("%s:%d: %s\n", file ? file : "", line, message);
    throw Stopped{};
}
void vl_stop(const char *file, int line, const char *scope) { vl_fatal(file, line, scope, "$stop"); }
void vl_finish(const char *file, int line, const char *scope) { vl_fatal(file, line, scope, "$finish"); }
#endif

#include "circuit.h"

namespace {

// A fraction of a millisecond.
constexpr unsigned CyclesPerPoll = 4096;

// A circuit has a clock of its own, which runs only while it holds a job.
template <class Model>
class Circuit {
  public:
    explicit Circuit(VerilatedContext *context) : model_{context} {}

    // Such a circuit is alone in its device.
    void list_whole_algorithms(std::vector<const char *> &list) const {
        list.insert(list.end(), whole_algorithms_.begin(), whole_algorithms_.end());
    }

    void list_families(std::vector<const hashlane_family *> &list) const {
        for (const Family &family : families_) list.push_back(&family);
    }

    void submit_if_ours(hashlane_job *job) {
        for (const Family &family : families_)
            if (job->named_family == &family) waiting_.push_back({job, family.format});
        for (size_t index = 0; index < whole_algorithms_.size(); index++) {
            if (job->algorithm != whole_algorithms_[index]) continue;
            // Within a format, only the sponges have several families, and each has one's name.
            auto family = std::find_if(families_.begin(), families_.end() - 1, [&](const Family &it) {
                return std::strstr(job->algorithm, it.name) == job->algorithm;
            });
            waiting_.push_back({job, family->format});
            waiting_.back().second.algorithm = index;
        }
    }

    hashlane_job *poll(uint64_t *busy_cycles) {
        try {
            if (failed_.empty()) return run(busy_cycles);
        } catch (const Stopped &) {
            failed_ = host_.held();
            for (; !waiting_.empty(); waiting_.pop_front()) failed_.push_back(waiting_.front().first);
            needs_reset_ = true;
        }
        if (failed_.empty()) return nullptr;
        hashlane_job *job = failed_.back();
        failed_.pop_back();
        job->status = StoppedStatus;
        return job;
    }

  private:
    [[gnu::flatten]] hashlane_job *run(uint64_t *busy_cycles) {
        if (needs_reset_) host_.reset();
        needs_reset_ = false;
        for (; !waiting_.empty() && host_.jobs() < Model::Slots; waiting_.pop_front())
            host_.submit(waiting_.front().first, waiting_.front().second);
        uint64_t start = host_.cycles();
        hashlane_job *finished = nullptr;
        while (host_.jobs() > 0 && !finished && host_.cycles() - start < CyclesPerPoll) {
            host_.run_while_nothing_moves(CyclesPerPoll);
            finished = host_.cycle(true, true);
        }
        *busy_cycles += host_.cycles() - start;
        return finished;
    }

    const std::vector<Family> families_ = Model::families();
    const std::vector<const char *> whole_algorithms_ = Model::whole_algorithms();
    Model model_;
    AxisHost<Model, Model::Slots> host_{model_, whole_algorithms_.empty() ? 0 : Model::StateBytes};
    // The plugin has the slots of its widest circuit, and this one may have fewer.
    std::deque<std::pair<hashlane_job *, Format>> waiting_;
    std::vector<hashlane_job *> failed_;
    bool needs_reset_ = false;
};

template <class... Model>
class DeviceOf {
  public:
    DeviceOf() {
        (std::get<Circuit<Model>>(circuits_).list_families(families_), ...);
        families_.push_back(nullptr);
        (std::get<Circuit<Model>>(circuits_).list_whole_algorithms(whole_algorithms_), ...);
        whole_algorithms_.push_back(nullptr);
    }

    void describe(hashlane_capabilities *capabilities) const {
        capabilities->name = Name;
        capabilities->kernel = Kernel;
        capabilities->slots = std::max({Model::Slots...});
        capabilities->simulated = 1;
        capabilities->projected_bytes_per_second = Sha512BytesPerSecond;
        capabilities->named_families = families_.data();
        if (whole_algorithms_[0]) capabilities->whole_algorithms = whole_algorithms_.data();
    }

    void submit(hashlane_job *job) { (std::get<Circuit<Model>>(circuits_).submit_if_ours(job), ...); }

    hashlane_job *poll(uint64_t *busy_cycles) {
        hashlane_job *finished = nullptr;
        ((finished = std::get<Circuit<Model>>(circuits_).poll(busy_cycles)) || ...);
        return finished;
    }

  private:
    // Otherwise the context starts a thread for each of the machine's cores, for nothing.
    struct Context : VerilatedContext {
        Context() { threads(1); }
    } context_;
    std::tuple<Circuit<Model>...> circuits_{(void(sizeof(Model)), &context_)...};
    std::vector<const hashlane_family *> families_;
    std::vector<const char *> whole_algorithms_;
};

using Device = DeviceOf<MODELS>;

void *open_device(hashlane_capabilities *capabilities, const char **error) {
    if (capabilities->size < sizeof *capabilities) {
        *error = "it was built for a newer hashlane";
        return nullptr;
    }
    try {
        auto *device = new Device;
        device->describe(capabilities);
        return device;
    } catch (const Stopped &) {
        *error = "its RTL stopped the simulation";
        return nullptr;
    }
}

void submit(void *device, hashlane_job *job) { static_cast<Device *>(device)->submit(job); }

hashlane_job *poll(void *device, uint64_t *busy_cycles) {
    return static_cast<Device *>(device)->poll(busy_cycles);
}

void close_device(void *device) { delete static_cast<Device *>(device); }

}  // namespace

extern "C" [[gnu::visibility("default")]] const hashlane_plugin *ENTRY(void) {
    static const hashlane_plugin plugin = {
        sizeof plugin, HASHLANE_ABI_VERSION, open_device, submit, poll, close_device};
    return &plugin;
}
